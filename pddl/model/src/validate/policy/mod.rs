//! Whether a policy is strong cyclic: it has a step for each state that it can reach, and from each
//! some outcomes lead to the goal.
//!
//! The states can be too many to list, so it first tries an induction over the rules. Where that fails,
//! it lists them, which also finds the fault.

mod induction;
mod listing;
mod table;
mod verdict;

use crate::input::diagnostic::Diagnostic;
use crate::lifted::Model;
use crate::plan::PolicyRules;
use table::Table;
pub use verdict::PolicyVerdict;

impl Model {
    /// An error for what a policy cannot deal with, since it sees only the state and names only a step.
    pub fn check_for_policies(&self) -> Result<(), Diagnostic> {
        if let Some(action) = self
            .actions
            .iter()
            .find(|it| it.shown < it.parameters.len())
        {
            Err(
                Diagnostic::unsupported("a policy cannot choose the values of `:vars`")
                    .at(self.locate(action.span)),
            )
        } else if let Some(constraint) = self.constraints.first() {
            Err(
                Diagnostic::unsupported("a policy cannot keep to `:constraints`")
                    .at(self.locate(constraint.span)),
            )
        } else {
            Ok(())
        }
    }

    /// Checks a policy by the definitions, and without grounding.
    pub fn validate_policy(&self, policy: &PolicyRules) -> PolicyVerdict {
        let structure = self
            .check_structure()
            .map_err(|error| error.diagnostics()[0].clone());
        if let Err(reason) = structure.and_then(|()| self.check_for_policies()) {
            return PolicyVerdict::Unknown(reason);
        }
        match Table::new(self, policy) {
            Err(fault) => PolicyVerdict::Invalid(fault),
            Ok(table) if induction::proves(&table) => PolicyVerdict::Valid,
            Ok(table) => listing::judge(&table),
        }
    }
}
