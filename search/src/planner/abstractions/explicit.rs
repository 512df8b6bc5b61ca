//! Projections that see numbers, derived facts and conditional effects. Their states cannot be
//! numbered by a formula, so they are listed from the start.
//!
//! A pattern begins at one goal. While its best plan fails in the task, it gains a variable that is
//! to blame (Rovner, Sievers and Helmert 2019).

use super::collection::Collection;
use super::dependencies::{Dependencies, Pattern, violated};
use super::graph::{Graph, Transition, UNREACHED};
use super::locator::{Locator, Shape};
use crate::planner::collections::lists::Lists;
use crate::planner::outcome::Limits;
use crate::{Generator, Registry, Seed, StateId};
use questlab_pddl::bits;
use questlab_task::finite::FiniteTask;
use questlab_task::{OpId, Task, Variable};
use rand::seq::IndexedRandom;
use std::collections::{HashSet, VecDeque};

/// A number can have endless values. All states that were not listed are this one, which counts as a goal.
const BEYOND: u32 = 0;
const START: u32 = 1;
/// A phase is shared among at least so many listings.
const LISTINGS_PER_PHASE: u64 = 4;
const MAX_WORK_PER_LISTING: u64 = 400_000_000;

struct Listing {
    mask: Vec<u64>,
    /// State `n` has the id `n - 1`.
    states: Registry,
    /// By source, in ascending order.
    transitions: Vec<Transition>,
    labels: Vec<Vec<OpId>>,
    graph: Graph,
    is_complete: bool,
}

pub(super) struct ExplicitProjections {
    dependencies: Dependencies,
    /// For each of the task's operators, its position among the finite task's, unless it is on no plan.
    positions: Vec<Option<u32>>,
    /// What the goals read that are open at the start. They take turns.
    goals: Vec<Variable>,
    turn: usize,
    /// The masks of the patterns that the collection has had.
    known: HashSet<Vec<u64>>,
    generator: Generator,
    pub(super) work: u64,
}

impl ExplicitProjections {
    pub(super) fn new(task: &Task, finite: &FiniteTask) -> Self {
        let mut positions = vec![None; task.operators().len()];
        for (position, operator) in (0..).zip(finite.operators()) {
            positions[operator.source.index()] = Some(position);
        }
        let dependencies = Dependencies::new(task, finite);
        let open = violated(task.goal(), task.initial_state().view());
        let goals = open
            .into_iter()
            .flat_map(|it| dependencies.nearest_forgotten(vec![it], &Pattern::default()));
        Self {
            goals: goals.collect::<Pattern>().into_iter().collect(),
            dependencies,
            positions,
            turn: 0,
            known: HashSet::new(),
            generator: Seed::new(0).generator(),
            work: 0,
        }
    }

    pub(super) fn task(&self) -> &Task {
        &self.dependencies.task
    }

    /// Lists states breadth-first, until the work or the room is spent.
    fn list(&mut self, pattern: &Pattern, most_work: u64, room: usize, limits: &Limits) -> Listing {
        let task = &self.dependencies.task;
        let mut changers = self.dependencies.changers(pattern);
        changers.retain(|op| self.positions[op.index()].is_some());
        let mut seen = task.through(&Vec::from_iter(pattern.iter().copied()), &changers);
        let most_work = seen.work + most_work;
        let mask = seen.mask().to_vec();
        let mut key = mask.clone();
        task.write_key(task.initial_state().view(), &mut key);
        bits::intersect(&mut key, &mask);
        let mut states = Registry::new(key.len());
        states.insert(&key);
        let mut transitions = Vec::new();
        let mut goals = vec![BEYOND];
        let mut is_complete = true;
        let mut source = START;
        while source as usize <= states.count() {
            let bytes = states.count() * (8 * key.len() + 150) + size_of_val(&transitions[..]);
            is_complete &= seen.work < most_work
                && bytes < room
                && !(source.is_multiple_of(1024) && limits.is_over());
            if is_complete {
                seen.enter(states.key(StateId::new((source - START) as usize)));
                seen.successors(|label, next| {
                    let target =
                        next.map_or(BEYOND, |key| states.insert(key).0.index() as u32 + START);
                    transitions.extend((target != source).then_some(Transition {
                        source,
                        target,
                        label: label as u32,
                    }));
                });
            }
            if !is_complete || seen.is_goal() {
                goals.push(source);
            }
            source += 1;
        }
        let mut labels = Lists::default();
        for operators in seen.labels() {
            labels.push(operators.iter().filter_map(|op| self.positions[op.index()]));
        }
        // Any label may loop in a state that was not listed.
        let loops = vec![true; labels.len()];
        let graph = Graph::new(states.count() + 1, &transitions, goals, labels, loops);
        self.work += seen.work + 10 * graph.size();
        Listing {
            mask,
            states,
            transitions,
            labels: seen.labels().to_vec(),
            graph,
            is_complete,
        }
    }

    /// The transitions of a cheapest plan that has the fewest steps. None if there is no plan.
    fn best_plan(listing: &Listing, collection: &mut Collection) -> Vec<Transition> {
        collection
            .solver
            .measure(&listing.graph, &collection.costs, None);
        let solver = &collection.solver;
        let mut came_by: Vec<Option<Transition>> = vec![None; listing.graph.state_count()];
        let mut open = VecDeque::from([START]);
        while let Some(state) = open
            .pop_front()
            .filter(|&it| solver.distances[it as usize] != UNREACHED)
        {
            if listing.graph.is_goal(state) {
                let mut plan: Vec<_> = std::iter::successors(came_by[state as usize], |it| {
                    came_by[it.source as usize]
                })
                .collect();
                plan.reverse();
                return plan;
            }
            let first = listing.transitions.partition_point(|it| it.source < state);
            for &step in listing.transitions[first..]
                .iter()
                .take_while(|it| it.source == state)
            {
                if solver.is_on_cheapest_path(step)
                    && step.target != START
                    && came_by[step.target as usize].is_none()
                {
                    came_by[step.target as usize] = Some(step);
                    open.push_back(step.target);
                }
            }
        }
        Vec::new()
    }

    /// The variables to blame where a plan first fails in the task, and whether that is only at the goal.
    fn flaws(
        &self,
        listing: &Listing,
        plan: &[Transition],
        pattern: &Pattern,
    ) -> (Vec<Variable>, bool) {
        let task = self.task();
        let mut state = task.initial_state();
        let mut key = listing.mask.clone();
        for step in plan {
            let operators = listing.labels[step.label as usize].iter().copied();
            let cost = |op: OpId| task.operator(op).least_cost();
            let least = operators.clone().map(cost).fold(f64::INFINITY, f64::min);
            let lacks = |op: OpId| (op, violated(task.operator(op).precondition(), state.view()));
            let nearest = operators
                .filter(|&op| cost(op) == least)
                .map(lacks)
                .min_by_key(|(_, lacks)| lacks.len());
            let (op, lacks) = nearest.expect("a label has an operator");
            if !task.operator(op).is_applicable(state.view()) {
                return (lacks, false);
            }
            task.apply(&mut state, op);
            task.write_key(state.view(), &mut key);
            if listing
                .states
                .find_masked(&key, &listing.mask)
                .is_none_or(|id| id.index() as u32 + START != step.target)
            {
                return (self.dependencies.deciders(op, pattern), false);
            }
        }
        (violated(task.goal(), state.view()), true)
    }

    fn offer(&mut self, listing: Listing, collection: &mut Collection) {
        if self.known.insert(listing.mask.clone()) || !listing.is_complete {
            let (graph, numbers) = listing.graph.trimmed(None);
            let shape = Shape::Listed {
                mask: listing.mask,
                states: listing.states,
            };
            collection.add(Locator { shape, numbers }, graph, false);
        }
    }

    /// Grows a pattern from the next goal, and offers the last that was small enough. In the first
    /// pass over the goals, it stops at the pattern that settles its own.
    fn grow(&mut self, collection: &mut Collection, most_work: u64, room: usize, limits: &Limits) {
        let stays_with_its_goal = self.turn < self.goals.len();
        let mut pattern = Pattern::default();
        self.dependencies
            .add(&mut pattern, self.goals[self.turn % self.goals.len()]);
        self.turn += 1;
        let end = self.work + LISTINGS_PER_PHASE * most_work;
        let mut last = None;
        loop {
            let listing = self.list(&pattern, most_work, room, limits);
            // With a number it may never be complete, and still be the best to be had.
            let is_complete = listing.is_complete;
            if !is_complete && !pattern.iter().any(|it| matches!(it, Variable::Fluent(_))) {
                break;
            }
            let (flaws, is_at_goal) =
                self.flaws(&listing, &Self::best_plan(&listing, collection), &pattern);
            if is_complete {
                last = Some(listing);
            } else {
                self.offer(listing, collection);
            }
            let is_done = is_at_goal && (stays_with_its_goal || !is_complete);
            match self
                .dependencies
                .nearest_forgotten(flaws, &pattern)
                .choose(&mut self.generator)
            {
                Some(&flaw) if !is_done && self.work < end => {
                    self.dependencies.add(&mut pattern, flaw)
                }
                _ => break,
            }
        }
        if let Some(listing) = last {
            self.offer(listing, collection);
        }
    }

    /// Adds abstractions to the collection for about so much work.
    pub(super) fn round(&mut self, collection: &mut Collection, budget: u64, limits: &Limits) {
        let end = self.work + budget;
        // Beyond a pass over the goals, the patterns would mostly be the same again.
        for _ in 0..2 * self.goals.len() {
            let room = limits.table_memory().saturating_sub(collection.bytes()) / 4;
            if self.work >= end || room == 0 || limits.is_over() {
                break;
            }
            let shares = self.goals.len().saturating_sub(self.turn) as u64 + LISTINGS_PER_PHASE;
            self.grow(
                collection,
                (budget / shares).min(MAX_WORK_PER_LISTING),
                room,
                limits,
            );
        }
    }
}
