//! A policy's rules with their facts numbered, so that finding the first that holds is quick.

use crate::collections::hash::SymbolSet;
use crate::input::diagnostic::Diagnostic;
use crate::lifted::{Formula, GroundAction, GroundAtom, Model};
use crate::plan::PolicyRules;

pub(super) struct Row<'m> {
    /// Each a position in [`Table::facts`], with the value that it must have.
    pub(super) literals: Vec<(usize, bool)>,
    /// The other conditions.
    pub(super) formulas: Vec<&'m Formula>,
    pub(super) undefined: &'m [GroundAtom],
    pub(super) step: GroundAction,
}

pub(super) struct Table<'m> {
    pub(super) model: &'m Model,
    pub(super) policy: &'m PolicyRules,
    pub(super) facts: SymbolSet<GroundAtom>,
    pub(super) rows: Vec<Row<'m>>,
}

fn literal(formula: &Formula) -> Option<(GroundAtom, bool)> {
    match formula {
        Formula::Atom(atom) => Some((atom.bind(&[]), true)),
        Formula::Not(inner) => literal(inner).map(|(fact, value)| (fact, !value)),
        _ => None,
    }
}

impl<'m> Table<'m> {
    /// An error if a step names what the model lacks.
    pub(super) fn new(model: &'m Model, policy: &'m PolicyRules) -> Result<Self, Diagnostic> {
        let mut table = Self {
            model,
            policy,
            facts: SymbolSet::default(),
            rows: Vec::new(),
        };
        for (position, rule) in policy.rules.iter().enumerate() {
            let step = model
                .resolve(&rule.step)
                .map_err(|fault| table.blame(position, fault))?;
            let mut row = Row {
                literals: Vec::new(),
                formulas: Vec::new(),
                undefined: &rule.undefined,
                step,
            };
            for condition in &rule.conditions {
                match literal(condition) {
                    Some((fact, value)) => {
                        row.literals.push((table.facts.insert_full(fact).0, value))
                    }
                    None => row.formulas.push(condition),
                }
            }
            table.rows.push(row);
        }
        Ok(table)
    }

    pub(super) fn blame(&self, rule: usize, fault: Diagnostic) -> Diagnostic {
        self.policy
            .locate(rule)
            .into_iter()
            .fold(fault, Diagnostic::at)
    }
}
