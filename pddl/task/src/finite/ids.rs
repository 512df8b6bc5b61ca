//! The ids of variables and values, and the measure of work on them.

use questlab_pddl::index_type;

/// Is told of work that has been done, in basic steps, and says whether to go on.
pub(super) type Meter<'m> = dyn FnMut(u64) -> bool + 'm;

index_type!(
    /// A variable of a finite-domain task.
    pub VariableId
);
index_type!(
    /// One variable with one of its values. A variable's values have ids in a row.
    pub ValueId
);
