//! Actions, their effects, and the rules of derived predicates.

use super::Reader;
use super::sections::unsupported_feature;
use super::symbols::Table;
use crate::diagnostic::Diagnostic;
use crate::model::{Action, Axiom, Effect, Formula};
use crate::number::Change;
use crate::sexpr::Node;

const PARTS: [&str; 3] = [":parameters", ":precondition", ":effect"];

impl Reader<'_> {
    pub(super) fn action(&mut self, node: &Node<'_>) -> Option<()> {
        let Some((_, [name_node, parts @ ..])) = node.form() else {
            return self.fail("syntax", node.span, "the action has no name");
        };
        let name = self.name(name_node)?;
        let [parameters, precondition, effect] = self.action_parts(parts)?;
        let parameters = parameters.map_or(Some(&[][..]), |list| self.variable_list(list))?;
        let (parameters, (precondition, effects)) = self.with_variables(parameters, |reader| {
            let precondition = precondition.and_then(|node| reader.formula(node));
            let effects = effect.map(|node| reader.effects(node));
            Some((precondition.map(Formula::into_conjuncts), effects))
        })?;
        if let Some(first) = self.model.actions.iter().find(|action| &*action.name == name) {
            let warning = Diagnostic::warning(format!("two actions are named `{name}`"))
                .with_code("duplicate-action")
                .with_related(self.model.locate(first.span), "the first one");
            self.report(name_node.span, warning);
        }
        self.model.actions.push(Action {
            name: name.into(),
            parameters,
            precondition: precondition.unwrap_or_default(),
            effects: effects.unwrap_or_default(),
            span: name_node.span,
        });
        Some(())
    }

    /// The value of each of [`PARTS`], where given.
    fn action_parts<'n, 's>(&mut self, nodes: &'n [Node<'s>]) -> Option<[Option<&'n Node<'s>>; 3]> {
        let mut values = [None; 3];
        for pair in nodes.chunks(2) {
            let key = &pair[0];
            let Some(keyword) = key.word() else {
                let message =
                    format!("expected a keyword such as `:effect`, found {}", key.describe());
                let help = "join several conditions or effects with `(and ...)`";
                self.report(
                    key.span,
                    Diagnostic::error(message).with_code("syntax").with_help(help),
                );
                return None;
            };
            let part = PARTS.iter().position(|&known| known == keyword);
            match (part, pair.get(1), unsupported_feature(keyword)) {
                (_, _, Some(feature)) => _ = self.unsupported::<()>(key.span, keyword, feature),
                (None, ..) => {
                    let unknown = Diagnostic::error(format!("an action has no part `{keyword}`"))
                        .with_code("unknown-section");
                    self.report(key.span, unknown.suggesting(keyword, PARTS));
                    return None;
                }
                (_, None, _) => {
                    return self.fail("syntax", key.span, format!("`{keyword}` has no value"));
                }
                (Some(part), value, _) => {
                    if std::mem::replace(&mut values[part], value).is_some() {
                        return self.fail(
                            "repeated-section",
                            key.span,
                            format!("`{keyword}` is given twice"),
                        );
                    }
                }
            }
        }
        Some(values)
    }

    /// Reads an effect as the list of its conjuncts.
    fn effects(&mut self, node: &Node<'_>) -> Vec<Effect> {
        match (node.form(), node.list()) {
            (Some(("and", parts)), _) | (_, Some(parts @ [])) => {
                parts.iter().flat_map(|part| self.effects(part)).collect()
            }
            _ => self.effect(node).into_iter().collect(),
        }
    }

    fn effect(&mut self, node: &Node<'_>) -> Option<Effect> {
        let Some((head, operands)) = node.form() else {
            return self.expected("an effect such as `(at ?x ?y)` or `(and ...)`", node);
        };
        let is_predicate = self.model.predicates.contains_key(head)
            && operands.iter().all(|operand| operand.word().is_some());
        let change = Change::ALL.into_iter().find(|change| change.keyword() == head);
        Some(match (head, change) {
            _ if is_predicate => Effect::Add(self.atom(Table::Predicates, node)?),
            ("not", _) => {
                let [atom] = self.operands(node, "ATOM")?;
                Effect::Delete(self.atom(Table::Predicates, atom)?)
            }
            ("when", _) => {
                let [condition, effect] = self.operands(node, "CONDITION EFFECT")?;
                let (condition, effects) = (self.formula(condition), self.effects(effect));
                Effect::When(condition?, effects)
            }
            ("forall", _) => {
                let [variables, effect] = self.operands(node, "(VARIABLES) EFFECT")?;
                let variables = self.variable_list(variables)?;
                let (variables, effects) =
                    self.with_variables(variables, |reader| Some(reader.effects(effect)))?;
                Effect::Forall(variables, effects)
            }
            (_, Some(change)) => {
                let [fluent, value] = self.operands(node, "FLUENT VALUE")?;
                let (fluent, value) = (self.atom(Table::Functions, fluent), self.expression(value));
                Effect::Update(change, fluent?, value?)
            }
            ("or" | "imply" | "exists" | "=" | "<" | "<=" | ">" | ">=", _) => {
                let message = format!("`{head}` makes a condition, and cannot be an effect");
                let help = "effects are atoms, `not`, `when`, `forall`, `assign` and `increase`";
                self.report(
                    node.head_span(),
                    Diagnostic::error(message).with_code("condition-as-effect").with_help(help),
                );
                return None;
            }
            _ => Effect::Add(self.atom(Table::Predicates, node)?),
        })
    }

    pub(super) fn axiom(&mut self, node: &Node<'_>) -> Option<()> {
        let [head, body] = self.operands(node, "(PREDICATE VARIABLES) CONDITION")?;
        let Some([name, parameters @ ..]) = head.list() else {
            return self.expected("a predicate with its variables", head);
        };
        let name = self.name(name)?;
        let (parameters, body) = self.with_variables(parameters, |reader| reader.formula(body))?;
        let predicate = self.symbol(Table::Predicates, name, parameters.len(), head);
        self.model.axioms.push(Axiom { predicate, parameters, body, span: head.span });
        Some(())
    }
}
