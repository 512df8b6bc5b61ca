//! Finds landmarks: propositions, or small disjunctions of them, that every plan makes true.
//!
//! Labels give the single ones (Zhu and Givan 2003). Chaining back from their first achievers gives
//! the disjunctions, and what must hold just before each (Richter, Helmert and Westphal 2008).

use crate::planner::Limits;
use crate::planner::collections::lists::Lists;
use crate::planner::relaxation::{GOAL, Proposition, Relaxation, TRUE};
use indexmap::IndexSet;
use questlab_task::Task;
use std::collections::{BTreeMap, VecDeque};

const MAX_DISJUNCTS: usize = 4;
/// Labels grow with the square of a corridor's length. Past this much work they are dropped.
const MAX_LABEL_WORK: usize = 200_000_000;

pub(super) struct LandmarkGraph {
    /// The propositions of each landmark.
    pub(super) members: Lists,
    /// For each landmark, those that can first be reached only while it holds.
    pub(super) enables: Lists,
    pub(super) is_goal: Vec<bool>,
    /// The cheapest action that achieves each.
    pub(super) costs: Vec<u32>,
}

/// For each proposition that can be reached, those that are true at some time on every way to it.
/// Initial propositions are left out.
fn labels(
    relaxation: &Relaxation,
    is_initial: &[bool],
    limits: &Limits,
) -> Option<Vec<Option<Vec<Proposition>>>> {
    let mut labels: Vec<_> = is_initial.iter().map(|is| is.then(Vec::new)).collect();
    let mut unmet: Vec<_> = relaxation.preconditions.iter().map(<[_]>::len).collect();
    let mut agenda: VecDeque<_> = (0..)
        .zip(is_initial)
        .filter(|(_, is)| **is)
        .map(|(p, _)| p)
        .collect();
    let mut is_queued = is_initial.to_vec();
    let mut is_counted = vec![false; is_initial.len()];
    // The members of the current action's label are those stamped with its visit.
    let mut stamps = vec![0; is_initial.len()];
    let mut visit = 0_usize;
    let mut label = Vec::new();
    let mut work = 0;
    while let Some(proposition) = agenda.pop_front() {
        is_queued[proposition as usize] = false;
        let is_first = !std::mem::replace(&mut is_counted[proposition as usize], true);
        for &action in relaxation.consumers.get(proposition) {
            unmet[action as usize] -= usize::from(is_first);
            let can_shrink = |&effect: &u32| {
                labels[effect as usize]
                    .as_ref()
                    .is_none_or(|label| label.len() > 1)
            };
            if unmet[action as usize] > 0 || !relaxation.effects.get(action).iter().any(can_shrink)
            {
                continue;
            }
            visit += 1;
            label.clear();
            for &member in relaxation
                .preconditions
                .get(action)
                .iter()
                .flat_map(|&p| labels[p as usize].iter().flatten())
            {
                label.extend(
                    (std::mem::replace(&mut stamps[member as usize], visit) != visit)
                        .then_some(member),
                );
            }
            work += label.len();
            for &effect in relaxation.effects.get(action) {
                let has_changed = match &mut labels[effect as usize] {
                    Some(known) => {
                        let before = known.len();
                        known
                            .retain(|&member| member == effect || stamps[member as usize] == visit);
                        known.len() < before
                    }
                    unknown => {
                        work += 10 * label.len();
                        *unknown = Some([&label[..], &[effect]].concat());
                        true
                    }
                };
                if has_changed && !std::mem::replace(&mut is_queued[effect as usize], true) {
                    agenda.push_back(effect);
                }
            }
        }
        if work > MAX_LABEL_WORK || limits.is_cancelled() {
            return None;
        }
    }
    Some(labels)
}

/// What all of `actions` need: single propositions, and disjunctions within one predicate.
fn shared_needs(
    relaxation: &Relaxation,
    actions: &[u32],
    families: &[Option<usize>],
) -> Vec<Vec<Proposition>> {
    let needs = |action: &u32| relaxation.preconditions.get(*action);
    let Some(first) = actions.first() else {
        return Vec::new();
    };
    let is_shared = |p: &Proposition| {
        actions
            .iter()
            .all(|action| needs(action).binary_search(p).is_ok())
    };
    let singles: Vec<_> = needs(first).iter().copied().filter(is_shared).collect();
    // For each family: its propositions, and the number of actions in a row that need one.
    let mut groups = BTreeMap::<usize, (Vec<Proposition>, usize)>::new();
    for (position, action) in actions.iter().enumerate() {
        for &need in needs(action)
            .iter()
            .filter(|need| singles.binary_search(need).is_err())
        {
            let Some(family) = families[need as usize] else {
                continue;
            };
            let (members, covered) = groups.entry(family).or_default();
            *covered += usize::from(*covered == position);
            members.extend(
                (members.len() <= MAX_DISJUNCTS && !members.contains(&need)).then_some(need),
            );
        }
    }
    let groups = groups
        .into_values()
        .filter(|(members, covered)| *covered == actions.len() && members.len() <= MAX_DISJUNCTS);
    singles
        .into_iter()
        .map(|single| vec![single])
        .chain(groups.map(|(members, _)| members))
        .collect()
}

impl LandmarkGraph {
    pub(super) fn new(task: &Task, relaxation: &Relaxation, limits: &Limits) -> Self {
        let count = relaxation.proposition_count();
        let mut is_initial = vec![false; count];
        relaxation.for_each_true(task.initial_state().view(), &mut [], |p| {
            is_initial[p as usize] = true
        });
        let labels = labels(relaxation, &is_initial, limits)
            .unwrap_or_else(|| vec![Some(Vec::new()); count]);
        let achievers = relaxation.effects.inverted(count);
        let families = relaxation.families(task);
        let goals = achievers
            .get(GOAL)
            .iter()
            .flat_map(|&action| relaxation.preconditions.get(action));
        // The goals come first, and then all that the label of the goal holds.
        let mut found: IndexSet<_> = goals
            .filter(|&&p| p != TRUE)
            .map(|&goal| vec![goal])
            .collect();
        let goal_count = found.len();
        found.extend(
            labels[GOAL as usize]
                .iter()
                .flatten()
                .filter(|&&p| p != GOAL)
                .map(|&p| vec![p]),
        );
        let mut is_used = vec![false; count];
        for single in &found {
            is_used[single[0] as usize] = true;
        }
        let mut needs = Lists::default();
        let mut costs = Vec::new();
        // Chains back from each landmark, including those that this adds.
        while let Some(members) = found.get_index(needs.len()).cloned() {
            let all = || {
                members
                    .iter()
                    .flat_map(|&member| achievers.get(member))
                    .copied()
            };
            costs.push(
                all()
                    .map(|action| relaxation.costs[action as usize])
                    .min()
                    .unwrap_or(0),
            );
            // A first achiever needs nothing that can come only after the landmark.
            let is_before = |need: &u32| {
                labels[*need as usize]
                    .as_ref()
                    .is_some_and(|label| !members.iter().any(|m| label.contains(m)))
            };
            let is_pending = !members.iter().any(|&member| is_initial[member as usize]);
            let first: Vec<_> = all()
                .filter(|&action| {
                    is_pending && relaxation.preconditions.get(action).iter().all(is_before)
                })
                .collect();
            // A new disjunction must share no proposition with another landmark, or a step would
            // count twice.
            let admit = |mut need: Vec<Proposition>| {
                need.sort_unstable();
                let is_free = |&p: &u32| !is_used[p as usize] && !is_initial[p as usize];
                let is_wanted = found.contains(&need)
                    || matches!(need[..], [single] if single != TRUE)
                    || need.iter().all(is_free);
                is_wanted.then(|| {
                    for &p in &need {
                        is_used[p as usize] = true;
                    }
                    found.insert_full(need).0 as u32
                })
            };
            needs.push(
                shared_needs(relaxation, &first, &families)
                    .into_iter()
                    .filter_map(admit),
            );
        }
        let mut members = Lists::default();
        for landmark in &found {
            members.push(landmark.iter().copied());
        }
        let is_goal = (0..found.len())
            .map(|landmark| landmark < goal_count)
            .collect();
        Self {
            members,
            enables: needs.inverted(found.len()),
            is_goal,
            costs,
        }
    }
}
