//! Actions, their effects, and the rules of derived predicates.

use super::reader::Reader;
use super::sections::unsupported_feature;
use super::table::Table;
use crate::input::diagnostic::Diagnostic;
use crate::input::sexpr::Node;
use crate::lifted::number::Change;
use crate::lifted::{Action, Axiom, Effect, Formula};

const PARTS: [&str; 6] = [
    ":parameters",
    ":vars",
    ":precondition",
    ":effect",
    ":agents",
    ":consent",
];

impl Reader<'_> {
    pub(super) fn action(&mut self, node: &Node<'_>) -> Option<()> {
        let Some((_, [name_node, parts @ ..])) = node.form() else {
            return self.fail("syntax", node.span, "the action has no name");
        };
        let name = self.name(name_node)?;
        let [
            parameters,
            hidden,
            precondition,
            effect,
            consenting,
            skipped,
        ] = self.parts("an action", PARTS, parts)?;
        skipped.inspect(|it| self.skip_consent(it));
        let parameters = parameters.map_or(Some(&[][..]), |list| self.variable_list(list))?;
        let hidden = hidden.map_or(Some(&[][..]), |list| self.variable_list(list))?;
        let mut preferences = Vec::new();
        let mut agents = Vec::new();
        let read_body = |reader: &mut Self| {
            agents = consenting
                .and_then(|node| reader.agents(node))
                .unwrap_or_default();
            let precondition = precondition
                .and_then(|node| reader.formula_with_preferences(node, &mut preferences));
            let mut precondition = precondition.unwrap_or_default();
            let effects = effect.map(|node| reader.effects(node, &mut precondition));
            Some((precondition, effects.unwrap_or_default()))
        };
        let (shown, (hidden, (precondition, effects))) = self
            .with_variables(parameters, |reader| {
                reader.with_variables(hidden, read_body)
            })?;
        if let Some(first) = self
            .model
            .actions
            .iter()
            .find(|action| &*action.name == name)
        {
            let warning = Diagnostic::warning(format!("two actions are named `{name}`"))
                .with_code("duplicate-action")
                .with_related(self.model.locate(first.span), "the first one");
            self.report(name_node.span, warning);
        }
        self.model.actions.push(Action {
            name: name.into(),
            shown: shown.len(),
            parameters: [shown, hidden].concat(),
            precondition,
            preferences,
            effects,
            agents,
            span: name_node.span,
        });
        Some(())
    }

    /// The value after each of the keywords, where given.
    pub(super) fn parts<'n, 's, const N: usize>(
        &mut self,
        owner: &str,
        keywords: [&str; N],
        nodes: &'n [Node<'s>],
    ) -> Option<[Option<&'n Node<'s>>; N]> {
        let mut values = [None; N];
        for pair in nodes.chunks(2) {
            let key = &pair[0];
            let Some(keyword) = key.word() else {
                let message = format!(
                    "expected a keyword such as `:effect`, found {}",
                    key.describe()
                );
                let help = "join several conditions or effects with `(and ...)`";
                self.report(
                    key.span,
                    Diagnostic::error(message)
                        .with_code("syntax")
                        .with_help(help),
                );
                return None;
            };
            let part = keywords.iter().position(|&known| known == keyword);
            match (part, pair.get(1), unsupported_feature(keyword)) {
                (None, _, Some(feature)) => _ = self.unsupported::<()>(key.span, keyword, feature),
                (None, ..) => {
                    let unknown = Diagnostic::error(format!("{owner} has no part `{keyword}`"))
                        .with_code("unknown-section");
                    self.report(key.span, unknown.suggesting(keyword, keywords));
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

    /// Reads an effect as the list of its conjuncts. `needs` gains what must hold for the object
    /// fluents that it reads to have values.
    pub(super) fn effects(&mut self, node: &Node<'_>, needs: &mut Vec<Formula>) -> Vec<Effect> {
        match (node.form(), node.list()) {
            (Some(("and", parts)), _) | (_, Some(parts @ [])) => parts
                .iter()
                .flat_map(|part| self.effects(part, needs))
                .collect(),
            _ => self.effect(node, needs).unwrap_or_default(),
        }
    }

    fn effect(&mut self, node: &Node<'_>, needs: &mut Vec<Formula>) -> Option<Vec<Effect>> {
        // A negative probability has an error of its own.
        if !matches!(node.form(), Some(("probabilistic", _))) {
            self.check_notation(node)?;
        }
        let Some((head, operands)) = node.form() else {
            return self.expected("an effect such as `(at ?x ?y)` or `(and ...)`", node);
        };
        let is_predicate = self.model.predicates.contains_key(head)
            && operands.iter().all(|operand| operand.word().is_some());
        let change = Change::ALL
            .into_iter()
            .find(|change| change.keyword() == head);
        let add =
            |reader: &mut Self| Some(vec![Effect::Add(reader.atom(Table::Predicates, node)?)]);
        let mut inner_needs = Vec::new();
        match (head, change) {
            _ if is_predicate => self.simple_effect(needs, add),
            ("oneof", _) => self.one_of(node, operands, needs),
            ("probabilistic", _) => self.probabilistic(node, operands, needs),
            ("not", _) => {
                let [atom] = self.operands(node, "ATOM")?;
                self.simple_effect(needs, |reader| {
                    Some(vec![Effect::Delete(reader.atom(Table::Predicates, atom)?)])
                })
            }
            ("when", _) => {
                let [condition, effect] = self.operands(node, "CONDITION EFFECT")?;
                let condition = self.formula(condition);
                let effects = self.effects(effect, &mut inner_needs);
                let condition = condition?;
                needs.extend(
                    inner_needs
                        .into_iter()
                        .map(|need| Formula::Imply(Box::new([condition.clone(), need]))),
                );
                Some(vec![Effect::When(condition, effects)])
            }
            ("forall", _) => {
                let [variables, effect] = self.operands(node, "(VARIABLES) EFFECT")?;
                let variables = self.variable_list(variables)?;
                let (variables, effects) = self.with_variables(variables, |reader| {
                    Some(reader.effects(effect, &mut inner_needs))
                })?;
                needs.extend(
                    inner_needs
                        .into_iter()
                        .map(|need| Formula::Forall(variables.clone(), Box::new(need))),
                );
                Some(vec![Effect::Forall(variables, effects)])
            }
            (_, Some(change)) => {
                let [fluent, value] = self.operands(node, "FLUENT VALUE")?;
                self.simple_effect(needs, |reader| {
                    if change == Change::Assign && reader.object_fluent(fluent).is_some() {
                        return reader.assignment(fluent, value);
                    }
                    let fluent = reader.atom(Table::Functions, fluent);
                    let value = reader.expression(value);
                    Some(vec![Effect::Update(change, fluent?, value?)])
                })
            }
            ("or" | "imply" | "exists" | "=" | "<" | "<=" | ">" | ">=", _) => {
                let message = format!("`{head}` makes a condition, and cannot be an effect");
                let help = "effects are atoms, `not`, `when`, `forall`, `assign` and `increase`";
                self.report(
                    node.head_span(),
                    Diagnostic::error(message)
                        .with_code("condition-as-effect")
                        .with_help(help),
                );
                None
            }
            _ => self.simple_effect(needs, add),
        }
    }

    pub(super) fn axiom(&mut self, node: &Node<'_>) -> Option<()> {
        let [head, body] = self.operands(node, "(PREDICATE VARIABLES) CONDITION")?;
        let Some([name, parameters @ ..]) = head.list() else {
            return self.expected("a predicate with its variables", head);
        };
        let name = self.name(name)?;
        let (parameters, body) = self.with_variables(parameters, |reader| reader.formula(body))?;
        let predicate = self.symbol(Table::Predicates, name, parameters.len(), head);
        self.model.axioms.push(Axiom {
            predicate,
            parameters,
            body,
            span: head.span,
        });
        Some(())
    }
}
