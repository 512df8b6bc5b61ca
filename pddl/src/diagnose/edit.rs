//! One change to the initial state.

use super::Repair;
use crate::lifted::{GroundAtom, Model};
use crate::plan::Step;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Edit {
    Fact(GroundAtom, bool),
    Value(GroundAtom, f64),
}

impl Edit {
    pub(super) fn atom(&self) -> (&GroundAtom, bool) {
        match self {
            Self::Fact(atom, _) => (atom, true),
            Self::Value(atom, _) => (atom, false),
        }
    }
}

impl Model {
    pub(super) fn edited(&self, edits: &[Edit]) -> Self {
        let mut model = self.clone();
        for edit in edits.iter().cloned() {
            match edit {
                Edit::Fact(fact, value) => model.set_initial(fact, value),
                Edit::Value(fluent, value) => model.set_initial_value(fluent, value),
            }
        }
        model
    }

    pub(super) fn repair(&self, edits: &[Edit], plan: &[Step]) -> Repair {
        let plan = plan.iter().map(Step::to_string).collect();
        let mut repair = Repair { add: Vec::new(), remove: Vec::new(), plan };
        for edit in edits {
            match edit {
                Edit::Fact(fact, true) => repair.add.push(self.fact_text(fact)),
                Edit::Fact(fact, false) => repair.remove.push(self.fact_text(fact)),
                Edit::Value(fluent, value) => {
                    let stating = |value: f64| format!("(= {} {value})", self.fluent_text(fluent));
                    repair.add.push(stating(*value));
                    repair.remove.extend(self.values.get(fluent).map(|old| stating(old.value)));
                }
            }
        }
        repair
    }
}
