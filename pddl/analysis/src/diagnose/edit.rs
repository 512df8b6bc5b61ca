//! One change to the initial state or to an action.

use super::Repair;
use crate::edits::{ActionEdit, DomainEdit};
use crate::ranking::Signs;
use questlab_pddl::Step;
use questlab_pddl::lifted::{GroundAtom, Model};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Edit {
    Fact(GroundAtom, bool),
    Value(GroundAtom, f64),
    Action(ActionEdit),
}

/// Edits that go together.
#[derive(Clone)]
pub(super) struct Candidate {
    pub(super) edits: Vec<Edit>,
    pub(super) signs: Signs,
}

impl Edit {
    /// Whether both change the same fact, fluent or clause.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Fact(own, _), Self::Fact(atom, _))
            | (Self::Value(own, _), Self::Value(atom, _)) => own == atom,
            _ => self == other,
        }
    }

    /// Whether both change the same predicate, function or action.
    pub(super) fn resembles(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Fact(own, _), Self::Fact(atom, _))
            | (Self::Value(own, _), Self::Value(atom, _)) => own.symbol == atom.symbol,
            (Self::Action(own), Self::Action(edit)) => own.action == edit.action,
            _ => false,
        }
    }

    pub(super) fn to_action(&self) -> Option<&ActionEdit> {
        match self {
            Self::Action(edit) => Some(edit),
            _ => None,
        }
    }
}

pub(super) fn edited(model: &Model, edits: &[Edit]) -> Model {
    let mut model = model.clone();
    for edit in edits.iter().cloned() {
        match edit {
            Edit::Fact(fact, value) => model.set_initial(fact, value),
            Edit::Value(fluent, value) => model.set_initial_value(fluent, value),
            Edit::Action(edit) => edit.apply(&mut model.actions),
        }
    }
    model
}

pub(super) fn as_repair(model: &Model, edits: &[Edit], plan: &[Step]) -> Repair {
    let plan = plan.iter().map(Step::to_string).collect();
    let mut repair = Repair {
        add: Vec::new(),
        remove: Vec::new(),
        edits: Vec::new(),
        plan,
    };
    for edit in edits {
        match edit {
            Edit::Fact(fact, true) => repair.add.push(model.fact_text(fact)),
            Edit::Fact(fact, false) => repair.remove.push(model.fact_text(fact)),
            Edit::Action(edit) => repair.edits.push(DomainEdit::new(model, edit)),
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
