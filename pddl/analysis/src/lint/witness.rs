//! Steps from the start to a state that should not exist.

use indexmap::IndexSet;
use questlab_task::{OpId, State, StateRef, Task};

/// Each search stops after this many transitions, each weighed by the words of a state.
const EFFORT: usize = 1_500_000;

/// Which of the states that it has not met a breadth-first search keeps.
#[derive(Clone, Copy)]
enum Keeping {
    All,
    /// Those with a fact that no earlier one has (Lipovetzky and Geffner 2012). That goes much deeper.
    Novel,
}

/// The steps, and the state that they lead to. They are the fewest, unless the world is large.
/// `is_bad` sees each state with the operator that led to it.
pub(super) fn find(
    task: &Task,
    is_bad: impl Fn(OpId, StateRef<'_>) -> bool,
) -> Option<(Vec<OpId>, State)> {
    [Keeping::All, Keeping::Novel]
        .into_iter()
        .find_map(|keeping| breadth_first(task, keeping, &is_bad))
}

fn breadth_first(
    task: &Task,
    keeping: Keeping,
    is_bad: &impl Fn(OpId, StateRef<'_>) -> bool,
) -> Option<(Vec<OpId>, State)> {
    let mut successor = task.initial_state();
    let mut states = IndexSet::from([successor.clone()]);
    let mut parents: Vec<Option<(usize, OpId)>> = vec![None];
    let mut seen = successor.view().fact_words().to_vec();
    let mut applicable = Vec::new();
    let mut effort = 0;
    let mut next = 0;
    while let Some(state) = states.get_index(next).filter(|_| effort < EFFORT).cloned() {
        task.applicable(state.view(), &mut applicable);
        effort += applicable.len() * (4 + task.key_words());
        for &op in &applicable {
            successor.clone_from(&state);
            task.apply(&mut successor, op);
            if is_bad(op, successor.view()) {
                let way_back =
                    std::iter::successors(Some((next, op)), |&(parent, _)| parents[parent]);
                let mut steps: Vec<_> = way_back.map(|(_, op)| op).collect();
                steps.reverse();
                return Some((steps, successor));
            }
            let mut is_novel = false;
            for (seen, word) in seen.iter_mut().zip(successor.view().fact_words()) {
                is_novel |= word & !*seen != 0;
                *seen |= word;
            }
            if (is_novel || matches!(keeping, Keeping::All)) && !states.contains(&successor) {
                states.insert(successor.clone());
                parents.push(Some((next, op)));
            }
        }
        next += 1;
    }
    None
}
