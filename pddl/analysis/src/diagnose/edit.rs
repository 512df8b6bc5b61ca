//! One change to the initial state.

use super::Repair;
use questlab_pddl::Step;
use questlab_pddl::lifted::{GroundAtom, Model};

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

pub(super) fn edited(model: &Model, edits: &[Edit]) -> Model {
    let mut model = model.clone();
    for edit in edits.iter().cloned() {
        match edit {
            Edit::Fact(fact, value) => model.set_initial(fact, value),
            Edit::Value(fluent, value) => model.set_initial_value(fluent, value),
        }
    }
    model
}

pub(super) fn as_repair(model: &Model, edits: &[Edit], plan: &[Step]) -> Repair {
    let plan = plan.iter().map(Step::to_string).collect();
    let mut repair = Repair {
        add: Vec::new(),
        remove: Vec::new(),
        plan,
    };
    for edit in edits {
        match edit {
            Edit::Fact(fact, true) => repair.add.push(model.fact_text(fact)),
            Edit::Fact(fact, false) => repair.remove.push(model.fact_text(fact)),
            Edit::Value(fluent, value) => {
                let stating = |value: f64| format!("(= {} {value})", model.fluent_text(fluent));
                repair.add.push(stating(*value));
                repair
                    .remove
                    .extend(model.values.get(fluent).map(|old| stating(old.value)));
            }
        }
    }
    repair
}
