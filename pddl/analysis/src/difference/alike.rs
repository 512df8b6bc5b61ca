//! Equality up to the order of conjuncts, disjuncts and commuting operands.

use questlab_pddl::lifted::{Arithmetic, Comparator, Effect, Expression, Formula};

/// Whether each item of one list is like another of the other.
pub(super) fn lists<T>(one: &[T], other: &[T], is_alike: impl Fn(&T, &T) -> bool) -> bool {
    let mut left: Vec<_> = other.iter().collect();
    one.len() == other.len()
        && one.iter().all(|item| {
            let found = left.iter().position(|other| is_alike(item, other));
            found.map(|at| left.swap_remove(at)).is_some()
        })
}

fn sides(one: &[Expression; 2], other: &[Expression; 2], commute: bool) -> bool {
    expressions(&one[0], &other[0]) && expressions(&one[1], &other[1])
        || commute && expressions(&one[0], &other[1]) && expressions(&one[1], &other[0])
}

fn expressions(one: &Expression, other: &Expression) -> bool {
    match (one, other) {
        (Expression::Binary(own, left), Expression::Binary(arithmetic, right)) => {
            own == arithmetic
                && sides(
                    left,
                    right,
                    matches!(own, Arithmetic::Add | Arithmetic::Multiply),
                )
        }
        _ => one == other,
    }
}

pub(super) fn formulas(one: &Formula, other: &Formula) -> bool {
    use Formula::{And, Compare, Equal, Exists, Forall, Imply, Not, Or};
    match (one, other) {
        (And(one), And(other)) | (Or(one), Or(other)) => lists(one, other, formulas),
        (Not(one), Not(other)) => formulas(one, other),
        (Imply(one), Imply(other)) => formulas(&one[0], &other[0]) && formulas(&one[1], &other[1]),
        (Exists(own, one), Exists(bound, other)) | (Forall(own, one), Forall(bound, other)) => {
            own == bound && formulas(one, other)
        }
        (Equal(one, _), Equal(other, _)) => lists(one, other, PartialEq::eq),
        (Compare(own, one, _), Compare(comparator, other, _)) => {
            own == comparator && sides(one, other, *own == Comparator::Equal)
        }
        _ => one == other,
    }
}

pub(super) fn effects(one: &Effect, other: &Effect) -> bool {
    match (one, other) {
        (Effect::When(own, one), Effect::When(condition, other)) => {
            formulas(own, condition) && lists(one, other, effects)
        }
        (Effect::Forall(own, one), Effect::Forall(bound, other)) => {
            own == bound && lists(one, other, effects)
        }
        (Effect::Update(own, target, one), Effect::Update(change, fluent, other)) => {
            (own, target) == (change, fluent) && expressions(one, other)
        }
        _ => one == other,
    }
}
