//! The positions in a model's tables.

use crate::index_type;
use std::sync::Arc;

/// A name in lower case. A variable's starts with `?`.
pub type Name = Arc<str>;

index_type!(
    /// A type.
    pub TypeId
);
index_type!(
    /// An object or a constant.
    pub ObjectId
);
index_type!(
    /// A predicate or a function, as the context says.
    pub SymbolId
);
index_type!(
    /// An action.
    pub ActionId
);

impl TypeId {
    /// `object`, the root of all types.
    pub const OBJECT: Self = Self::new(0);
}
