//! One total order for each network, chosen by preconditions and effects (Wu, Lin, Behnke and
//! Bercher 2022). A plan for that hierarchy is one for the original, but it may have none where
//! the original does.

use questlab_pddl::hierarchy::{Callee, Decomposition, Hierarchy, Network, Refinement};
use questlab_pddl::lifted::{Effect, Formula, SymbolId};
use std::collections::{BTreeSet, HashMap};

/// The predicates that a task may need or change, each with the value.
#[derive(Clone, Default, PartialEq)]
struct Footprint {
    needs: BTreeSet<(SymbolId, bool)>,
    sets: BTreeSet<(SymbolId, bool)>,
}

struct Footprints {
    of_action: Vec<Footprint>,
    of_task: Vec<Footprint>,
}

impl Footprint {
    fn need(&mut self, conditions: &[Formula]) {
        for condition in conditions {
            condition.walk(true, &mut |part, value| {
                if let Formula::Atom(atom) = part {
                    self.needs.insert((atom.symbol, value));
                }
            });
        }
    }

    /// How much speaks for doing this before another: it supplies what that needs, that spoils what
    /// it needs, or that adds what it deletes.
    fn lead_over(&self, later: &Self) -> i64 {
        let supplied = self.sets.intersection(&later.needs).count();
        let spoilt = self
            .needs
            .iter()
            .filter(|&&(symbol, value)| later.sets.contains(&(symbol, !value)));
        let restored = self
            .sets
            .iter()
            .filter(|&&(symbol, value)| !value && later.sets.contains(&(symbol, true)));
        (supplied + spoilt.count() + restored.count()) as i64
    }
}

impl Footprints {
    fn new(hierarchy: &Hierarchy) -> Self {
        let mut of_action = Vec::new();
        for action in &hierarchy.model.actions {
            let mut footprint = Footprint::default();
            footprint.need(&action.precondition);
            for effect in &action.effects {
                effect.walk(&mut |effect| {
                    if let Effect::Add(atom) | Effect::Delete(atom) = effect {
                        footprint
                            .sets
                            .insert((atom.symbol, matches!(effect, Effect::Add(_))));
                    }
                });
            }
            of_action.push(footprint);
        }
        let mut this = Self {
            of_action,
            of_task: vec![Footprint::default(); hierarchy.networks.tasks.len()],
        };
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for method in hierarchy.networks.methods.values() {
                let mut whole = this.of_task[method.task.index()].clone();
                whole.need(&method.network.precondition);
                for subtask in &method.network.subtasks {
                    whole.needs.extend(&this.of(subtask.callee).needs);
                    whole.sets.extend(&this.of(subtask.callee).sets);
                }
                has_grown |= whole != this.of_task[method.task.index()];
                this.of_task[method.task.index()] = whole;
            }
        }
        this
    }

    fn of(&self, callee: Callee) -> &Footprint {
        match callee {
            Callee::Action(action) => &self.of_action[action.index()],
            Callee::Task(task) => &self.of_task[task.index()],
        }
    }

    /// Of the subtasks that are ready, it takes the one with most to speak for it, and among equals
    /// the first that is written.
    fn order(&self, network: &mut Network) {
        let mut counts = HashMap::<Callee, i64>::new();
        for subtask in &network.subtasks {
            *counts.entry(subtask.callee).or_default() += 1;
        }
        let lead = |own: Callee| -> i64 {
            let net = |other| {
                self.of(own).lead_over(self.of(other)) - self.of(other).lead_over(self.of(own))
            };
            counts
                .iter()
                .map(|(&other, count)| count * net(other))
                .sum()
        };
        let leads: HashMap<_, _> = counts
            .keys()
            .map(|&callee| (callee, lead(callee)))
            .collect();
        let followers = network.followers();
        let old = std::mem::take(&mut network.subtasks);
        let key = |position: usize| {
            (
                -leads[&old[position].callee],
                old[position].written_at,
                position,
            )
        };
        let mut waits: Vec<_> = old.iter().map(|subtask| subtask.after.len()).collect();
        let mut ready: BTreeSet<_> = (0..old.len())
            .filter(|&position| waits[position] == 0)
            .map(key)
            .collect();
        while let Some((.., position)) = ready.pop_first() {
            let mut subtask = old[position].clone();
            subtask.after = Vec::from_iter(network.subtasks.len().checked_sub(1));
            network.subtasks.push(subtask);
            for &follower in &followers[position] {
                waits[follower] -= 1;
                if waits[follower] == 0 {
                    ready.insert(key(follower));
                }
            }
        }
    }
}

pub(super) fn linearised(hierarchy: &Hierarchy) -> Hierarchy {
    let footprints = Footprints::new(hierarchy);
    let mut ordered = hierarchy.clone();
    let methods = ordered
        .networks
        .methods
        .values_mut()
        .map(|method| &mut method.network);
    for network in methods.chain([&mut ordered.root]) {
        footprints.order(network);
    }
    ordered
}

/// Puts the children of a plan for `ordered` into the order of the original's networks.
pub(super) fn restore(plan: &mut Decomposition, ordered: &Hierarchy, original: &Hierarchy) {
    for node in &mut plan.nodes {
        let [used, wanted] = match node.refinement {
            Refinement::Action(_) => continue,
            Refinement::Root => [&ordered.root, &original.root],
            Refinement::Method(method) => {
                [ordered, original].map(|it| &it.networks.methods[method.index()].network)
            }
        };
        let by_text: HashMap<_, _> = used
            .subtasks
            .iter()
            .map(|it| it.written_at)
            .zip(node.children.clone())
            .collect();
        node.children = wanted
            .subtasks
            .iter()
            .map(|subtask| by_text[&subtask.written_at])
            .collect();
    }
}
