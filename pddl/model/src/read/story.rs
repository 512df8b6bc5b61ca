//! The dialect of the Glaive planner (Ware and Young 2014): `:agents`, `intends`, `delegated` and `:axiom`.

use super::reader::Reader;
use crate::input::diagnostic::Diagnostic;
use crate::input::sexpr::Node;
use crate::lifted::{Action, Atom, AttitudeKind, Term, TypeId};
use crate::story::EXPRESSION;

const FEATURE: &str = "stories, which HDDL does not have";

/// Whether a section has what only a story has.
pub(super) fn tells_of_story(node: &Node<'_>) -> bool {
    match node.form() {
        Some((":action", parts)) => parts.iter().any(|part| part.word() == Some(":agents")),
        _ => false,
    }
}

impl Reader<'_> {
    /// The kind of attitude that an atom is, unless it uses the word for a predicate of its own.
    pub(super) fn attitude_kind(&self, node: &Node<'_>) -> Option<AttitudeKind> {
        let (head, operands) = node.form()?;
        let kind = [AttitudeKind::Intends, AttitudeKind::Delegated]
            .into_iter()
            .find(|it| it.keyword() == head)?;
        let has_goal = operands.get(1).is_some_and(|goal| {
            goal.list().is_some() && self.object_fluent(goal).is_none()
                || self.goal_parameter(goal).is_some()
        });
        (has_goal || self.is_story && !self.model.predicates.contains_key(head)).then_some(kind)
    }

    fn goal_parameter(&self, node: &Node<'_>) -> Option<Term> {
        let slot = self
            .scope
            .iter()
            .rposition(|it| Some(&*it.name) == node.word())?;
        (Some(self.scope[slot].ty) == self.model.expression_type()).then_some(Term::Variable(slot))
    }

    pub(super) fn attitude(&mut self, kind: AttitudeKind, node: &Node<'_>) -> Option<Atom> {
        if self.is_hierarchical {
            return self.unsupported(node.head_span(), kind.keyword(), FEATURE);
        }
        let operands: &[_] = match kind {
            AttitudeKind::Intends => self.operands::<2>(node, "CHARACTER GOAL")?,
            AttitudeKind::Delegated => self.operands::<3>(node, "MASTER GOAL AGENT")?,
        };
        let characters: Vec<_> = operands
            .iter()
            .step_by(2)
            .map(|it| self.term(it, TypeId::OBJECT))
            .collect();
        let mut characters: Vec<_> = characters.into_iter().collect::<Option<_>>()?;
        let goal = &operands[1];
        if let Some(parameter) = self.goal_parameter(goal) {
            characters.insert(1, parameter);
            return Some(self.model.open_attitude_atom(kind, characters, node.span));
        } else if goal.list().is_none() {
            let wanted = format!(
                "a goal such as `(has hero lamp)`, or a parameter of the type `{EXPRESSION}`"
            );
            return self.expected(&wanted, goal);
        }
        let goal = self.formula(goal)?;
        Some(
            self.model
                .attitude_atom(kind, &characters, goal, self.scope.len(), node.span),
        )
    }

    pub(super) fn agents(&mut self, node: &Node<'_>) -> Option<Vec<Term>> {
        if self.is_hierarchical {
            return self.unsupported(node.span, ":agents", FEATURE);
        }
        let Some(items) = node.list() else {
            return self.expected("a list of characters such as `(?giver ?taker)`", node);
        };
        // A type after a character says nothing new.
        let items: Vec<_> = self
            .typed_list(items)?
            .into_iter()
            .flat_map(|group| group.items)
            .collect();
        Some(
            items
                .into_iter()
                .filter_map(|item| self.term(item, TypeId::OBJECT))
                .collect(),
        )
    }

    /// One of Glaive's own domains has this part, which Glaive skips.
    pub(super) fn skip_consent(&mut self, node: &Node<'_>) {
        let skipped = Diagnostic::warning("`:consent` is ignored").with_code("unknown-section");
        self.report(
            node.span,
            skipped.with_help("list the characters who must consent under `:agents`"),
        );
    }

    pub(super) fn event(&mut self, node: &Node<'_>) -> Option<()> {
        if self.is_hierarchical {
            return self.unsupported(node.head_span(), Action::EVENT, FEATURE);
        }
        let [variables, context, implies] = self.parts(
            "an axiom",
            [":vars", ":context", ":implies"],
            node.form()?.1,
        )?;
        let Some(implies) = implies else {
            return self.fail("syntax", node.head_span(), "the axiom has no `:implies`");
        };
        let variables = variables.map_or(Some(&[][..]), |list| self.variable_list(list))?;
        let (parameters, (precondition, effects)) = self.with_variables(variables, |reader| {
            let context = context.and_then(|it| reader.formula(it));
            let mut precondition = context.map(|it| it.into_conjuncts()).unwrap_or_default();
            let effects = reader.effects(implies, &mut precondition);
            Some((precondition, effects))
        })?;
        self.model.actions.push(Action {
            precondition,
            effects,
            span: node.head_span(),
            ..Action::new(Action::EVENT, parameters)
        });
        Some(())
    }
}
