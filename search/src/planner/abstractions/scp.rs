//! The heuristic itself: it looks states up, samples them, and prepares when that is due.

use super::cartesian::Refiner;
use super::collection::Collection;
use super::explicit::ExplicitProjections;
use super::locator::Values;
use super::pace::Pace;
use super::selection::{Round, Selector};
use super::subgoals::{Subgoal, Subgoals};
use crate::StateId;
use crate::planner::heuristics::{Growth, Heuristic, Node};
use crate::planner::outcome::Limits;
use crate::planner::relaxation::cost_scale;
use questlab_pddl::tidy;
use questlab_task::Task;
use questlab_task::finite::FiniteTask;
use std::rc::Rc;

/// What the search spends on a state beside its estimate.
const WORK_PER_STATE: u64 = 250;
/// One expanded state in so many is a sample, and so many of the latest are kept.
const SAMPLING: u64 = 16;
const SAMPLES: usize = 64;
const MAX_WORK_PER_SUBGOAL: u64 = 100_000_000;

/// Which abstractions to use.
#[derive(Clone, Copy)]
pub(crate) struct Sources {
    pub(crate) patterns: bool,
    pub(crate) cartesian: bool,
    pub(crate) explicit: bool,
}

impl Default for Sources {
    fn default() -> Self {
        Self {
            patterns: true,
            cartesian: true,
            explicit: true,
        }
    }
}

pub(crate) struct Scp {
    finite: Rc<FiniteTask>,
    scale: f64,
    sources: Sources,
    collection: Collection,
    selector: Selector,
    subgoals: Subgoals,
    /// Only where the finite task leaves something out.
    explicit: Option<ExplicitProjections>,
    /// The subgoals that are worth refining further, each with its abstraction's number.
    unfinished: Vec<(Subgoal, Option<usize>)>,
    pace: Pace,
    samples: Vec<Values>,
    /// The samples from before the latest phase, with their estimates then.
    witnesses: Vec<(Values, u32)>,
    expansions: u64,
    /// States from this one on have been estimated since the tables last changed.
    first_fresh: StateId,
    newest: StateId,
}

impl Scp {
    pub(crate) fn new(
        task: &Task,
        finite: Rc<FiniteTask>,
        sources: Sources,
        limits: &Limits,
    ) -> Self {
        let scale = cost_scale(task);
        let cost = |op| tidy(task.operator(op).least_cost() * scale) as u32;
        let costs = finite
            .operators()
            .iter()
            .map(|operator| cost(operator.source))
            .collect();
        let mut collection = Collection::new(&finite, costs);
        let explicit = (sources.explicit && !finite.is_exact())
            .then(|| ExplicitProjections::new(task, &finite));
        if explicit.is_some() {
            let key = &mut collection.tables.values.key;
            key.resize(task.key_words(), 0);
            task.write_key(task.initial_state().view(), key);
        }
        let start = collection.tables.values.clone();
        let mut scp = Self {
            selector: Selector::new(&finite, start.clone()),
            subgoals: Subgoals::new(Rc::clone(&finite)),
            explicit,
            unfinished: Vec::new(),
            finite,
            scale,
            sources,
            collection,
            pace: Pace::new(),
            samples: vec![start],
            witnesses: Vec::new(),
            expansions: 0,
            first_fresh: StateId::new(0),
            newest: StateId::new(0),
        };
        if !scp.finite.is_unsolvable() {
            scp.prepare(limits);
        }
        scp
    }

    fn work(&self) -> u64 {
        let explicit = self.explicit.as_ref().map_or(0, |it| it.work);
        self.collection.solver.work + self.selector.work() + self.subgoals.work + explicit
    }

    fn bytes(&self) -> usize {
        self.collection.bytes() + self.selector.projector.bytes
    }

    /// Shares the budget among the subgoals. Each one's new abstraction replaces its last.
    fn refine(&mut self, budget: u64, limits: &Limits) {
        let end = self.work() + budget;
        let more = self.subgoals.more(budget / 4);
        let mut waiting = std::mem::take(&mut self.unfinished);
        waiting.extend(more.into_iter().map(|subgoal| (subgoal, None)));
        let costs = Rc::clone(&self.collection.costs);
        while let Some((subgoal, coarser)) = waiting.pop() {
            let room = limits.table_memory().saturating_sub(self.bytes()) as u64;
            let share = end.saturating_sub(self.work()) / (waiting.len() as u64 + 1);
            if share.min(room) == 0 || limits.is_over() {
                self.unfinished.push((subgoal, coarser));
                continue;
            }
            let mut refiner = Refiner::new(
                &self.finite,
                &self.selector.projector.changers,
                &costs,
                &subgoal,
            );
            let is_finished = refiner.refine(share.min(room).min(MAX_WORK_PER_SUBGOAL), limits);
            self.collection.solver.work += refiner.work;
            let (locator, graph) = refiner.finish();
            self.collection.solver.work += 20 * graph.size();
            let number = self.collection.add(locator, graph, false);
            if let Some(coarser) = coarser {
                self.collection.retire(coarser);
            }
            if !is_finished && share < MAX_WORK_PER_SUBGOAL {
                self.unfinished.push((subgoal, Some(number)));
            }
        }
        self.unfinished.reverse();
    }

    /// The share of the witnesses whose estimates have risen. The samples then take their place.
    fn raised(&mut self) -> f64 {
        let tables = &self.collection.tables;
        let has_risen =
            |(values, old): &&(Values, u32)| tables.peek(values).is_none_or(|new| new > *old);
        let share = self.witnesses.iter().filter(has_risen).count() as f64
            / self.witnesses.len().max(1) as f64;
        self.witnesses = self
            .samples
            .iter()
            .filter_map(|it| Some((it.clone(), tables.peek(it)?)))
            .collect();
        share
    }

    fn prepare(&mut self, limits: &Limits) {
        let began = self.work();
        let budget = self.pace.budget();
        let raised = self.raised();
        if self.sources.patterns {
            let collection = &mut self.collection;
            self.selector.round(&mut Round {
                collection,
                samples: &mut self.samples,
                budget,
                limits,
            });
        }
        // Refining starts over each time, so it takes longer strides.
        if self.sources.cartesian && self.pace.phase.is_multiple_of(2) {
            self.refine(budget, limits);
        }
        if let Some(explicit) = &mut self.explicit {
            explicit.round(&mut self.collection, budget, limits);
        }
        self.collection.settle();
        self.collection.improve(limits);
        self.pace.after_phase(self.work() - began, raised);
    }

    /// Keeps the state that was last looked up.
    fn sample(&mut self) {
        let tables = &mut self.collection.tables;
        tables.credit();
        match self
            .samples
            .get_mut((self.expansions / SAMPLING) as usize % SAMPLES)
        {
            Some(sample) => sample.clone_from(&tables.values),
            None => self.samples.push(tables.values.clone()),
        }
    }
}

impl Heuristic for Scp {
    #[inline]
    fn estimate(&mut self, node: &Node<'_>) -> Option<f64> {
        if self.finite.is_unsolvable() {
            return None;
        }
        if let Some(explicit) = &self.explicit {
            explicit
                .task()
                .write_key(node.state, &mut self.collection.tables.values.key);
        }
        let estimate = self.collection.tables.look_up(&self.finite, node.state);
        self.pace
            .count_search(WORK_PER_STATE + self.collection.tables.work);
        self.newest = self.newest.max(node.id);
        Some(f64::from(estimate?) / self.scale)
    }

    fn is_admissible(&self) -> bool {
        true
    }

    fn effort(&self) -> u64 {
        self.collection.tables.work + WORK_PER_STATE / 2
    }

    fn grow(&mut self, node: &Node<'_>, limits: &Limits) -> Growth {
        let began = self.work();
        self.expansions += 1;
        let is_due = self.pace.is_phase_due() || self.pace.is_order_due();
        if (is_due || self.expansions.is_multiple_of(SAMPLING)) && self.estimate(node).is_some() {
            self.sample();
            let mut has_changed = self.pace.is_phase_due();
            if has_changed {
                self.prepare(limits);
            } else if is_due {
                has_changed = self.collection.improve(limits);
                self.pace.after_order(self.work() - began, has_changed);
            }
            if has_changed {
                self.first_fresh = StateId::new(self.newest.index() + 1);
            }
        }
        Growth {
            is_stale: node.id < self.first_fresh,
            effort: self.work() - began,
            bytes: self.bytes(),
        }
    }
}
