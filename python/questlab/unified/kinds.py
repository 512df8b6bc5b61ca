"""The problems that the engines take."""

from typing import Any

from unified_planning.model import ProblemKind
from unified_planning.model.problem_kind_versioning import LATEST_PROBLEM_KIND_VERSION

_LOGIC = {
    "FLAT_TYPING",
    "HIERARCHICAL_TYPING",
    "NEGATIVE_CONDITIONS",
    "DISJUNCTIVE_CONDITIONS",
    "EQUALITIES",
    "EXISTENTIAL_CONDITIONS",
    "UNIVERSAL_CONDITIONS",
    "CONDITIONAL_EFFECTS",
    "FORALL_EFFECTS",
    "OBJECT_FLUENTS",
    "FLUENTS_IN_BOOLEAN_ASSIGNMENTS",
    "STATIC_FLUENTS_IN_BOOLEAN_ASSIGNMENTS",
    "FLUENTS_IN_OBJECT_ASSIGNMENTS",
    "STATIC_FLUENTS_IN_OBJECT_ASSIGNMENTS",
}
_NUMBERS = {
    "SIMPLE_NUMERIC_PLANNING",
    "GENERAL_NUMERIC_PLANNING",
    "INT_FLUENTS",
    "REAL_FLUENTS",
    "BOUNDED_TYPES",
    "INCREASE_EFFECTS",
    "DECREASE_EFFECTS",
    "FLUENTS_IN_NUMERIC_ASSIGNMENTS",
    "STATIC_FLUENTS_IN_NUMERIC_ASSIGNMENTS",
    "UNDEFINED_INITIAL_NUMERIC",
}
_METRICS = {
    "PLAN_LENGTH",
    "FINAL_VALUE",
    "ACTIONS_COST",
    "FLUENTS_IN_ACTIONS_COST",
    "STATIC_FLUENTS_IN_ACTIONS_COST",
    "INT_NUMBERS_IN_ACTIONS_COST",
    "REAL_NUMBERS_IN_ACTIONS_COST",
    "OVERSUBSCRIPTION",
    "INT_NUMBERS_IN_OVERSUBSCRIPTION",
    "REAL_NUMBERS_IN_OVERSUBSCRIPTION",
}
_NETWORKS = {
    "HIERARCHICAL",
    "METHOD_PRECONDITIONS",
    "TASK_NETWORK_CONSTRAINTS",
    "INITIAL_TASK_NETWORK_VARIABLES",
    "TASK_ORDER_TOTAL",
}

FLAT = {"ACTION_BASED", "STATE_INVARIANTS", "TRAJECTORY_CONSTRAINTS"} | _LOGIC | _NUMBERS | _METRICS
OPTIMAL = {name for name in FLAT if name != "FINAL_VALUE" and "OVERSUBSCRIPTION" not in name}
# The writer gives networks as total orders, and asks for any plan.
HIERARCHICAL = _NETWORKS | _LOGIC


def is_flat(kind: Any) -> bool:
    """A bound is a condition on every state, which a fluent without a value would break."""
    is_both = kind.has_bounded_types() and kind.has_undefined_initial_numeric()
    return bool(kind <= kind_of(FLAT)) and not is_both


def kind_of(features: set[str]) -> Any:
    """As a `ProblemKind`."""
    return ProblemKind(features, version=LATEST_PROBLEM_KIND_VERSION)
