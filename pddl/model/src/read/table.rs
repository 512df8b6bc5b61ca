//! Predicates and functions are read alike, into two tables.

use crate::collections::hash::SymbolMap;
use crate::lifted::{Model, Name, Signature};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Table {
    Predicates,
    Functions,
}

impl Table {
    pub(super) fn of(self, model: &Model) -> &SymbolMap<Name, Signature> {
        match self {
            Self::Predicates => &model.predicates,
            Self::Functions => &model.functions,
        }
    }

    pub(super) fn of_mut(self, model: &mut Model) -> &mut SymbolMap<Name, Signature> {
        match self {
            Self::Predicates => &mut model.predicates,
            Self::Functions => &mut model.functions,
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Predicates {
            "predicate"
        } else {
            "function"
        })
    }
}
