//! What can matter to the goal or to a query, by working back from them.

use super::draft::Draft;
use crate::task::{Condition, FluentId, Literal, Operator, Outcome};

/// A flag for each literal, fluent and operator.
pub(super) struct Relevance {
    pub(super) literals: Vec<bool>,
    pub(super) fluents: Vec<bool>,
    pub(super) operators: Vec<bool>,
}

/// What has been found to matter, and not yet followed up.
#[derive(Default)]
struct Agenda {
    literals: Vec<Literal>,
    fluents: Vec<FluentId>,
    operators: Vec<u32>,
}

impl Agenda {
    /// A plan may need the condition to have this truth value.
    fn want(&mut self, condition: &Condition, value: bool) {
        condition.for_each_literal(&mut |literal| {
            self.literals
                .push(if value { literal } else { literal.negated() })
        });
        condition.for_each_comparison(&mut |comparison| self.fluents.extend(comparison.fluents()));
    }

    fn use_operator(&mut self, operator: &Operator, draft: &Draft) {
        self.want(&operator.precondition, true);
        for effect in &operator.effects {
            // A plan may have to set an effect off, or to keep it from happening.
            self.want(&effect.condition, true);
            self.want(&effect.condition, false);
            self.fluents.extend(effect.operands());
            // A change that may be undefined can block its step.
            let may_block = effect.updates.iter().filter(|update| {
                update.change.sign().is_none()
                    || !update.operand.constant().is_some_and(f64::is_finite)
                    || draft.fluents[update.fluent.index()].1.is_nan()
            });
            self.fluents.extend(may_block.map(|update| update.fluent));
        }
    }
}

impl Relevance {
    pub(super) fn of(draft: &Draft) -> Self {
        let mut makers: Vec<Vec<u32>> = vec![Vec::new(); 2 * draft.facts.len()];
        let mut changers: Vec<Vec<u32>> = vec![Vec::new(); draft.fluents.len()];
        let mut bodies: Vec<Vec<&Condition>> = vec![Vec::new(); draft.facts.len()];
        let mut agenda = Agenda::default();
        for rule in &draft.rules {
            bodies[rule.head.index()].push(&rule.body);
        }
        for (index, operator) in (0..).zip(&draft.operators) {
            let conditional = operator.effects.iter().flat_map(|effect| &effect.literals);
            for literal in operator.literals.iter().chain(conditional) {
                makers[literal.index()].push(index);
            }
            for fluent in operator.effects.iter().flat_map(|effect| effect.fluents()) {
                changers[fluent.index()].push(index);
            }
            // A step that may lower the metric is worth taking for that alone.
            if operator.cost < 0.0 || !operator.has_constant_cost() {
                agenda.operators.push(index);
            }
        }
        agenda.want(&draft.goal, true);
        for instance in draft.queries.iter().flatten() {
            agenda.want(&instance.condition, true);
            agenda.want(&instance.condition, false);
            agenda.fluents.extend(instance.value_fluents());
        }
        let mut found = Self {
            literals: vec![false; makers.len()],
            fluents: vec![false; changers.len()],
            operators: vec![false; draft.operators.len()],
        };
        loop {
            if let Some(literal) = agenda.literals.pop() {
                if !std::mem::replace(&mut found.literals[literal.index()], true) {
                    agenda.operators.append(&mut makers[literal.index()]);
                    for body in &bodies[literal.fact().index()] {
                        agenda.want(body, literal.value());
                    }
                }
            } else if let Some(fluent) = agenda.fluents.pop() {
                found.fluents[fluent.index()] = true;
                agenda.operators.append(&mut changers[fluent.index()]);
            } else if let Some(index) = agenda.operators.pop() {
                if !std::mem::replace(&mut found.operators[index as usize], true) {
                    let operator = &draft.operators[index as usize];
                    agenda.use_operator(operator, draft);
                    // Whoever takes a step gets any of its outcomes, so each calls in the next.
                    let Outcome {
                        position, count, ..
                    } = operator.outcome;
                    agenda
                        .operators
                        .extend((count > 1).then(|| index - position + (position + 1) % count));
                }
            } else {
                return found;
            }
        }
    }
}
