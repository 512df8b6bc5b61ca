//! One precondition or unconditional effect, added to an action or removed from it.

use questlab_pddl::lifted::{Action, ActionId, Atom, Effect, Formula};
use serde::Serialize;

/// A part of an action, in the action's own variables.
#[derive(Clone, Debug, PartialEq)]
pub enum Clause {
    /// A conjunct of its precondition.
    Precondition(Formula),
    /// An add effect.
    Add(Atom),
    /// A delete effect.
    Delete(Atom),
}

/// Whether a clause comes or goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EditKind {
    /// It comes.
    Add,
    /// It goes.
    Remove,
}

/// An edit to one action.
#[derive(Clone, Debug, PartialEq)]
pub struct ActionEdit {
    /// The action.
    pub action: ActionId,
    /// What happens to the clause.
    pub kind: EditKind,
    /// The clause.
    pub clause: Clause,
}

impl Clause {
    /// Those of an action, the preconditions first.
    pub fn all(action: &Action) -> impl Iterator<Item = Self> {
        let effects = action.effects.iter().filter_map(|effect| match effect {
            Effect::Add(atom) => Some(Self::Add(atom.clone())),
            Effect::Delete(atom) => Some(Self::Delete(atom.clone())),
            _ => None,
        });
        action
            .precondition
            .iter()
            .cloned()
            .map(Self::Precondition)
            .chain(effects)
    }

    /// Its atom, unless it is a precondition that is no literal.
    pub fn atom(&self) -> Option<&Atom> {
        match self {
            Self::Add(atom) | Self::Delete(atom) | Self::Precondition(Formula::Atom(atom)) => {
                Some(atom)
            }
            Self::Precondition(Formula::Not(inner)) => match &**inner {
                Formula::Atom(atom) => Some(atom),
                _ => None,
            },
            Self::Precondition(_) => None,
        }
    }

    /// The same kind of clause, with another atom.
    #[must_use]
    pub fn with_atom(&self, atom: Atom) -> Self {
        match self {
            Self::Add(_) => Self::Add(atom),
            Self::Delete(_) => Self::Delete(atom),
            Self::Precondition(Formula::Not(_)) => {
                Self::Precondition(Formula::Atom(atom).negated())
            }
            Self::Precondition(_) => Self::Precondition(Formula::Atom(atom)),
        }
    }

    /// Whether an action has it.
    pub fn is_in(&self, action: &Action) -> bool {
        match self {
            Self::Precondition(formula) => action.precondition.contains(formula),
            _ => action.effects.iter().any(|effect| self.is_effect(effect)),
        }
    }

    fn is_effect(&self, effect: &Effect) -> bool {
        matches!((self, effect),
            (Self::Add(own), Effect::Add(atom)) | (Self::Delete(own), Effect::Delete(atom)) if own == atom)
    }

    /// Whether the two differ only as a slip of the hand would: in one argument, or by a swap.
    pub fn is_variant_of(&self, other: &Self) -> bool {
        let Some((own, atom)) = self.atom().zip(other.atom()) else {
            return false;
        };
        if own.symbol != atom.symbol || self.with_atom(atom.clone()) != *other {
            return false;
        }
        let differing: Vec<_> = own
            .terms
            .iter()
            .zip(&atom.terms)
            .filter(|(a, b)| a != b)
            .collect();
        match differing[..] {
            [_] => true,
            [(a, b), (c, d)] => a == d && b == c,
            _ => false,
        }
    }
}

impl ActionEdit {
    /// One that adds a clause.
    pub fn adding(action: ActionId, clause: Clause) -> Self {
        Self {
            action,
            kind: EditKind::Add,
            clause,
        }
    }

    /// One that removes a clause.
    pub fn removing(action: ActionId, clause: Clause) -> Self {
        Self {
            action,
            kind: EditKind::Remove,
            clause,
        }
    }

    /// Makes the edit, among the actions of a model.
    pub fn apply(&self, actions: &mut [Action]) {
        self.apply_to(&mut actions[self.action.index()]);
    }

    pub(crate) fn apply_to(&self, action: &mut Action) {
        match (self.kind, &self.clause) {
            (EditKind::Add, Clause::Precondition(formula)) => {
                action.precondition.push(formula.clone())
            }
            (EditKind::Add, Clause::Add(atom)) => action.effects.push(Effect::Add(atom.clone())),
            (EditKind::Add, Clause::Delete(atom)) => {
                action.effects.push(Effect::Delete(atom.clone()))
            }
            (EditKind::Remove, Clause::Precondition(formula)) => {
                action.precondition.retain(|own| own != formula)
            }
            (EditKind::Remove, clause) => action.effects.retain(|effect| !clause.is_effect(effect)),
        }
    }

    /// Whether the two together put a variant in the place of a clause, and so mend one slip.
    pub(crate) fn pairs_with(&self, other: &Self) -> bool {
        self.action == other.action
            && self.kind != other.kind
            && self.clause.is_variant_of(&other.clause)
    }
}
