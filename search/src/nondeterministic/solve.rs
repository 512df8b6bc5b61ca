//! The loop that closes a controller's open edges, until none is left or the start is a dead end.

use super::controller::{Controller, Edge, Target};
use super::dead_ends::DeadEnds;
use super::policy::StrongCyclicPolicy;
use super::weak::{self, Attempt, Finding};
use crate::planner::{Detour, Limit, Limits, Outcome};
use questlab_pddl::Error;
use questlab_task::{OpId, State, Task};

/// Every way that the search for a policy can end.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PolicyOutcome {
    /// A policy was found.
    Solved(StrongCyclicPolicy),
    /// It is proved that no outcomes at all lead to the goal.
    Unreachable,
    /// It is proved that every policy can strand the player. These outcomes do so for the first that was tried.
    Unsafe(Vec<OpId>),
    /// A limit was reached.
    OutOfBudget(Limit),
}

enum Stop {
    Limit(Limit),
    Error(Error),
}

struct Solver<'t> {
    task: &'t Task,
    limits: &'t Limits,
    controller: Controller<'t>,
    dead_ends: DeadEnds<'t>,
    lessons: usize,
    /// Of the searches. The controller counts its own.
    work: u64,
}

impl Solver<'_> {
    /// What is left of the limits.
    fn remaining(&self) -> Result<Limits, Stop> {
        self.limits
            .check(self.controller.bytes() + self.dead_ends.bytes())
            .map_err(Stop::Limit)?;
        let left = |most: Option<u64>, spent: u64, limit| {
            most.map(|most| most.checked_sub(spent).ok_or(Stop::Limit(limit)))
                .transpose()
        };
        let mut limits = self.limits.clone();
        limits.max_work = left(
            limits.max_work,
            self.work + self.controller.work.get(),
            Limit::Work,
        )?;
        limits.max_expansions = left(limits.max_expansions, limits.expanded(), Limit::Expansions)?;
        Ok(limits)
    }

    fn learn_partial(&mut self, state: &State) -> bool {
        self.work += 10 * self.dead_ends.relaxation().size();
        let is_learned = self.dead_ends.learn_partial(state, self.limits);
        self.lessons += usize::from(is_learned);
        is_learned
    }

    /// Gives a state a node, unless it is a dead end. `from` is the node that it comes after.
    fn plan(&mut self, start: &State, from: Option<usize>) -> Result<Option<Target>, Stop> {
        let mut key = vec![0; self.task.key_words()];
        self.task.write_key(start.view(), &mut key);
        if self.dead_ends.has(start.view(), &key) {
            return Ok(None);
        }
        let found = self.search(start, from)?;
        match found.outcome {
            Outcome::Solved(plan) => Ok(Some(self.controller.add(start, &plan.steps))),
            Outcome::Unsolvable => {
                if !self.learn_partial(start) {
                    self.dead_ends.learn_whole(&[key, found.expanded].concat());
                }
                Ok(None)
            }
            Outcome::OutOfBudget(limit) => Err(Stop::Limit(limit)),
            Outcome::GaveUp => Err(Stop::Limit(Limit::Work)),
        }
    }

    /// The cheap searches go first.
    fn search(&mut self, start: &State, from: Option<usize>) -> Result<Finding, Stop> {
        let controller = &self.controller;
        let detour = Detour {
            start,
            has_arrived: &|state| controller.covering(state).next().is_some(),
        };
        let mut attempt = from.map_or(Attempt::Quick, |node| {
            Attempt::Towards(controller.aim(node))
        });
        loop {
            let found = weak::search(
                self.task,
                &self.dead_ends,
                attempt,
                detour,
                &self.remaining()?,
            )
            .map_err(Stop::Error)?;
            self.work += found.work;
            attempt = match (attempt, &found.outcome) {
                (Attempt::Towards(_), Outcome::GaveUp) => Attempt::Quick,
                (Attempt::Quick, Outcome::GaveUp) => Attempt::Thorough,
                _ => return Ok(found),
            };
        }
    }

    /// False if the edge leads to a dead end.
    fn close(&mut self, edge: Edge) -> Result<bool, Stop> {
        self.remaining()?;
        let state = self.controller.state_after(edge);
        let target = match self.controller.entry(state.view()) {
            None => self.plan(&state, Some(edge.0))?,
            known => known,
        };
        // The plan may have come by the node's own state, and given it another step.
        if let Some(target) = target
            .filter(|_| self.controller.is_open(edge) && self.controller.state_after(edge) == state)
        {
            self.controller.close(edge, target);
        }
        Ok(target.is_some())
    }

    fn run(&mut self) -> Result<PolicyOutcome, Stop> {
        let mut mishap = None;
        let mut next_restart = 1;
        loop {
            // What was planned in ignorance leads the wrong way and back, so it starts afresh now and then.
            if self.lessons >= next_restart {
                next_restart *= 2;
                self.controller.clear();
            }
            let Some(root) = self.controller.root() else {
                if self.plan(&self.task.initial_state(), None)?.is_none() {
                    return Ok(mishap.map_or(PolicyOutcome::Unreachable, PolicyOutcome::Unsafe));
                }
                continue;
            };
            let open = self.controller.open_edges(root);
            if open.is_empty() {
                return Ok(PolicyOutcome::Solved(self.controller.policy(root)));
            }
            for edge in open {
                if self.controller.is_open(edge) && !self.close(edge)? {
                    mishap.get_or_insert_with(|| self.controller.way_through(root, edge));
                    self.controller.retire(edge.0);
                    break;
                }
            }
        }
    }
}

/// Searches for a strong cyclic policy: one that reaches the goal from every state that it can reach,
/// provided that no outcome fails to come for ever. `limits` also counts the work.
pub fn solve(task: &Task, limits: &Limits) -> Result<PolicyOutcome, Error> {
    if task.goal().holds(task.initial_state().view()) {
        return Ok(PolicyOutcome::Solved(StrongCyclicPolicy::default()));
    }
    let mut solver = Solver {
        task,
        limits,
        controller: Controller::new(task),
        dead_ends: DeadEnds::new(task),
        lessons: 0,
        work: 0,
    };
    match solver.run() {
        Ok(outcome) => Ok(outcome),
        Err(Stop::Limit(limit)) => Ok(PolicyOutcome::OutOfBudget(limit)),
        Err(Stop::Error(error)) => Err(error),
    }
}
