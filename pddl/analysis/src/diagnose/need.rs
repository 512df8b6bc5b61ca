//! Conditions with their variables bound.

use super::Cause;
use questlab_pddl::Printer;
use questlab_pddl::lifted::{Formula, GroundAtom, Model, ObjectId};

/// A formula that has to have a truth value. It is never a negation.
#[derive(Clone, Debug)]
pub(crate) struct Need<'m> {
    pub(crate) formula: &'m Formula,
    pub(super) wanted: bool,
    pub(crate) binding: Vec<ObjectId>,
}

impl<'m> Need<'m> {
    pub(crate) fn new(formula: &'m Formula, wanted: bool, binding: &[ObjectId]) -> Self {
        match formula {
            Formula::Not(inner) => Self::new(inner, !wanted, binding),
            _ => Self {
                formula,
                wanted,
                binding: binding.to_vec(),
            },
        }
    }

    pub(crate) fn text(&self, model: &Model) -> String {
        let text = Printer::bound(model, &self.binding).formula(self.formula);
        if self.wanted {
            text
        } else {
            format!("(not {text})")
        }
    }

    pub(super) fn cause(&self, model: &Model, depth: usize, reason: String) -> Cause {
        let place = self.formula.span().map(|span| model.locate(span));
        Cause::new(depth, self.text(model), reason, place)
    }

    pub(super) fn atom(&self) -> Option<GroundAtom> {
        if let Formula::Atom(atom) = self.formula {
            Some(atom.bind(&self.binding))
        } else {
            None
        }
    }

    /// The same condition with no free variable.
    pub(crate) fn closed(&self) -> Formula {
        let formula = self.formula.bound(&self.binding);
        if self.wanted {
            formula
        } else {
            formula.negated()
        }
    }
}
