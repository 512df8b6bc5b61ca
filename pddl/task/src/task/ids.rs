//! The numbers that stand for facts, fluents, operators and literals.

use questlab_pddl::index_type;

index_type!(
    /// A fact of a task.
    pub FactId
);
index_type!(
    /// A numeric fluent of a task.
    pub FluentId
);
index_type!(
    /// An operator of a task.
    pub OpId
);

/// A fact or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal(u32);

impl Literal {
    /// The literal that says `fact` has `value`.
    #[inline]
    pub fn new(fact: FactId, value: bool) -> Self {
        Self((fact.index() as u32) << 1 | u32::from(value))
    }

    /// The fact.
    #[inline]
    pub fn fact(self) -> FactId {
        FactId::new(self.0 as usize >> 1)
    }

    /// True for a fact, false for a negation.
    #[inline]
    pub fn value(self) -> bool {
        self.0 & 1 == 1
    }

    /// The opposite literal.
    #[inline]
    pub fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }

    /// A dense index, below twice the number of facts.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}
