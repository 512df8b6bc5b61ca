//! Conditions that contradict themselves, and effects that change nothing.

use super::Linter;
use questlab_pddl::lifted::{Action, Arithmetic, Change, Effect, Expression, Formula, Term};
use questlab_pddl::{Diagnostic, Printer};

/// Conjunctions longer than this are generated, and comparing all their pairs would be slow.
const MAX_CONJUNCTS: usize = 300;

fn conjuncts(parts: &[Formula]) -> Vec<&Formula> {
    parts
        .iter()
        .flat_map(|part| {
            if let Formula::And(inner) = part {
                conjuncts(inner)
            } else {
                vec![part]
            }
        })
        .take(MAX_CONJUNCTS)
        .collect()
}

fn is_false(formula: &Formula) -> bool {
    match formula {
        Formula::Equal([Term::Object(a), Term::Object(b)], _) => a != b,
        Formula::Not(inner) => matches!(**inner, Formula::Equal([a, b], _) if a == b),
        _ => false,
    }
}

fn excludes(first: &Formula, second: &Formula) -> bool {
    match (first, second) {
        (Formula::Not(inner), other) | (other, Formula::Not(inner)) if **inner == *other => true,
        (Formula::Compare(one, left, _), Formula::Compare(other, right, _))
            if left[0] == right[0] =>
        {
            let (&Expression::Number(a), &Expression::Number(b)) = (&left[1], &right[1]) else {
                return false;
            };
            let witnesses = [a, b, a.midpoint(b), a.min(b) - 1.0, a.max(b) + 1.0];
            !witnesses
                .iter()
                .any(|&value| one.holds(value, a) && other.holds(value, b))
        }
        _ => false,
    }
}

impl Linter<'_> {
    fn contradiction(&mut self, subject: &str, parts: &[Formula]) {
        let parts = conjuncts(parts);
        for (position, &part) in parts.iter().enumerate() {
            let other = parts[..position]
                .iter()
                .find(|earlier| excludes(earlier, part))
                .and_then(|other| other.span());
            if let Some(span) = part.span().filter(|_| other.is_some() || is_false(part)) {
                let found =
                    Diagnostic::warning(format!("{subject} is contradictory, and can never hold"));
                self.report(
                    "contradiction",
                    span,
                    match other {
                        Some(other) => found
                            .with_related(self.model.locate(other), "it contradicts this")
                            .with_help("remove one of the two"),
                        None => found.with_help("this part is always false"),
                    },
                );
            }
        }
        for part in parts {
            match part {
                Formula::Or(options) => {
                    for option in options.chunks(1) {
                        self.contradiction("this option", option);
                    }
                }
                Formula::Exists(_, body) | Formula::Forall(_, body) => {
                    self.contradiction("this condition", std::slice::from_ref(body))
                }
                _ => {}
            }
        }
    }

    pub(super) fn contradictions(&mut self) {
        let model = self.model;
        for action in &model.actions {
            self.contradiction(
                &format!("the precondition of `{}`", action.name),
                &action.precondition,
            );
        }
        model.for_each_effect(|effect| {
            if let Effect::When(condition, _) = effect {
                self.contradiction(
                    "the condition of this effect",
                    std::slice::from_ref(condition),
                );
            }
        });
        for axiom in &model.axioms {
            self.contradiction("this rule", std::slice::from_ref(&axiom.body));
        }
        self.contradiction("the goal", &model.goal);
    }

    pub(super) fn idle_effects(&mut self, action: &Action) {
        if action.effects.is_empty() {
            self.warn(
                "idle-effect",
                action.span,
                format!("action `{}` has no effect, and does nothing", action.name),
                "give it an `:effect`",
            );
        }
        let mut deleted = Vec::new();
        for effect in &action.effects {
            effect.walk(&mut |effect| {
                if let Effect::Delete(atom) = effect {
                    deleted.push(atom.symbol)
                }
            })
        }
        let required = conjuncts(&action.precondition);
        let mut printer = Printer::within(self.model, &action.parameters);
        for effect in action.effects.iter().take(MAX_CONJUNCTS) {
            let (atom, cause) = match effect {
                // A delete of the same predicate may hit this fact, and then the add restores it.
                Effect::Add(atom)
                    if required.contains(&&Formula::Atom(atom.clone()))
                        && !deleted.contains(&atom.symbol) =>
                {
                    (atom, "the precondition requires it already")
                }
                Effect::Delete(atom) if action.effects.contains(&Effect::Add(atom.clone())) => (
                    atom,
                    "the action also adds the fact, and an add beats a delete",
                ),
                Effect::Delete(atom)
                    if required.contains(&&Formula::Not(Box::new(Formula::Atom(atom.clone())))) =>
                {
                    (atom, "the precondition requires it already")
                }
                Effect::Update(
                    Change::By(Arithmetic::Multiply | Arithmetic::Divide),
                    atom,
                    Expression::Number(1.0),
                ) => (atom, "it scales by 1"),
                Effect::Update(change, atom, Expression::Number(0.0))
                    if change.sign().is_some()
                        && &**self.model.function_name(atom.symbol)
                            != questlab_pddl::lifted::TOTAL_COST =>
                {
                    (atom, "it changes the value by 0")
                }
                _ => continue,
            };
            let message = format!(
                "the effect {} of `{}` does nothing: {cause}",
                printer.effect(effect),
                action.name
            );
            self.warn(
                "idle-effect",
                atom.span,
                message,
                "check its arguments and its `not`, or remove it",
            );
        }
    }
}
