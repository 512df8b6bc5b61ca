//! The relaxed composition heuristic (Höller et al. 2018), with hadd.
//!
//! One relaxed exploration gives the cost of every task from a state, so it serves all networks in
//! that state. A task with open arguments costs what its cheapest instance does.

use super::moves::{Mover, Node};
use crate::hierarchy::composition::callee_of;
use crate::planner::{Exploration, Relaxation, UNREACHED};
use indexmap::IndexMap;
use questlab_pddl::hash::BuildWordHasher;
use questlab_pddl::hierarchy::{Callee, Hierarchy};
use questlab_pddl::lifted::{GroundAtom, Term};
use questlab_task::{FactId, Literal, State, Task};
use std::collections::HashMap;

/// Beyond so many costs in all, the states that were explored are forgotten.
const MAX_COSTS: usize = 30_000_000;

pub(in crate::hierarchy) struct Composition<'t> {
    task: &'t Task,
    relaxation: Relaxation,
    exploration: Exploration,
    flat: State,
    /// The facts that say that an instance of a task is done, each with its position among the costs.
    instances: HashMap<Callee, Vec<(&'t GroundAtom, usize)>>,
    /// Their propositions.
    propositions: Vec<usize>,
    /// The positions of the instances that match a task, whose variables are all 0.
    matches: IndexMap<(Callee, Vec<Term>), Vec<usize>, BuildWordHasher>,
    /// By state: the cost of the problem's goal, and then of each instance.
    costs: HashMap<u32, (u32, Vec<u32>), BuildWordHasher>,
    /// Since this was last taken.
    pub(super) effort: u64,
}

impl<'t> Composition<'t> {
    /// `task` is the flattened hierarchy.
    pub(in crate::hierarchy) fn new(hierarchy: &Hierarchy, task: &'t Task) -> Self {
        let relaxation = Relaxation::new(task, true);
        let mut instances = HashMap::<_, Vec<_>>::new();
        let mut propositions = Vec::new();
        for (index, fact) in task.facts().iter().enumerate() {
            let proposition = relaxation.proposition(Literal::new(FactId::new(index), true));
            if let Some((callee, proposition)) = callee_of(hierarchy, fact.symbol).zip(proposition)
            {
                instances
                    .entry(callee)
                    .or_default()
                    .push((fact, propositions.len()));
                propositions.push(proposition as usize);
            }
        }
        Self {
            task,
            exploration: Exploration::new(&relaxation),
            relaxation,
            flat: task.initial_state(),
            instances,
            propositions,
            matches: IndexMap::default(),
            costs: HashMap::default(),
            effort: 0,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        4 * self.costs.len() * (20 + self.propositions.len()) + 100 * self.matches.len()
    }

    fn explore(&mut self, mover: &Mover<'_>, state: u32) {
        if self.costs.len() * self.propositions.len() > MAX_COSTS {
            self.costs.clear();
        }
        // With the initial tasks done, the goal is only the problem's.
        let all = mover.moves.hierarchy.root.subtasks.len() as u32;
        mover
            .moves
            .write_state(state, all, self.task, &mut self.flat);
        let goal = self
            .exploration
            .run::<true>(&self.relaxation, self.flat.view(), true);
        let costs = self
            .propositions
            .iter()
            .map(|&it| self.exploration.costs[it])
            .collect();
        self.costs.insert(state, (goal.unwrap_or(UNREACHED), costs));
        self.effort += self.relaxation.size() + 4 * self.task.fact_count() as u64;
    }

    /// `None` if it is proved that the node leads to no plan.
    pub(super) fn estimate(&mut self, mover: &Mover<'_>, node: &Node) -> Option<f64> {
        if !self.costs.contains_key(&node.state) {
            self.explore(mover, node.state);
        }
        let (goal, costs) = &self.costs[&node.state];
        let mut total = f64::from(Some(*goal).filter(|&cost| cost != UNREACHED)?);
        for task in &node.network.tasks {
            let pattern = task
                .terms
                .iter()
                .map(|&term| term.slot().map_or(term, |_| Term::Variable(0)));
            let matching = self
                .matches
                .entry((task.callee, pattern.collect()))
                .or_insert_with(|| {
                    let all = self
                        .instances
                        .get(&task.callee)
                        .map_or(&[][..], Vec::as_slice);
                    self.effort += all.len() as u64;
                    let fits = |fact: &GroundAtom| {
                        task.terms
                            .iter()
                            .zip(&fact.objects)
                            .all(|(&term, &object)| {
                                term.slot().is_some() || term == Term::Object(object)
                            })
                    };
                    all.iter()
                        .filter(|(fact, _)| fits(fact))
                        .map(|&(_, position)| position)
                        .collect()
                });
            self.effort += 8 + matching.len() as u64;
            total += f64::from(
                matching
                    .iter()
                    .map(|&position| costs[position])
                    .min()
                    .filter(|&cost| cost != UNREACHED)?,
            );
        }
        Some(total)
    }
}
