//! Weak plans: those that reach the policy so far if the outcomes suit them, by steps that risk no known dead end.

use super::dead_ends::DeadEnds;
use super::partial::PartialState;
use crate::planner::{
    Config, Detour, Ff, Heuristic, Limits, Node, Outcome, Parts, Pruning, solve_detour,
};
use questlab_pddl::Error;
use questlab_task::{OpId, State, Task};
use std::cell::RefCell;
use std::rc::Rc;

/// An outcome mostly leaves the player a few steps from where the plan was heading.
const LOCAL: &str = "greedy,unit-costs,expansions=200";
/// This one uses a relaxation that is already built.
const QUICK: &str = "lazy,ff,preferred,unit-costs,expansions=500";
const THOROUGH: &str = "lazy,ff,landmarks,preferred,novelty,unit-costs";

#[derive(Clone, Copy)]
pub(super) enum Attempt<'a> {
    Towards(&'a PartialState),
    Quick,
    Thorough,
}

/// What one search gave.
pub(super) struct Finding {
    pub(super) outcome: Outcome,
    /// The keys of the states that it expanded, side by side. If there is no plan, all are dead ends.
    pub(super) expanded: Vec<u64>,
    pub(super) work: u64,
}

struct Unmet<'a>(&'a PartialState);

impl Heuristic for Unmet<'_> {
    fn estimate(&mut self, node: &Node<'_>) -> Option<f64> {
        let literals = self
            .0
            .literals
            .iter()
            .filter(|&&literal| !node.state.satisfies(literal));
        let values = self
            .0
            .values
            .iter()
            .filter(|&&(fluent, value)| node.state.value(fluent) != value);
        Some((literals.count() + values.count()) as f64)
    }
}

struct Caution<'a> {
    task: &'a Task,
    dead_ends: &'a DeadEnds<'a>,
    expanded: &'a RefCell<Vec<u64>>,
    key: Vec<u64>,
    next: State,
}

impl Pruning for Caution<'_> {
    fn prune(&mut self, node: &Node<'_>, operators: &mut Vec<OpId>) {
        let Self {
            task,
            dead_ends,
            key,
            next,
            ..
        } = self;
        task.write_key(node.state, key);
        self.expanded.borrow_mut().extend(&*key);
        let mut is_safe = |outcome: OpId| {
            dead_ends.is_empty() || {
                task.write_successor_key(node.state, outcome, key);
                task.restore(key, next);
                !dead_ends.has(next.view(), key)
            }
        };
        let all = std::mem::take(operators);
        for of_step in all.chunk_by(|&a, &b| task.first_outcome(a) == task.first_outcome(b)) {
            if of_step.len() == task.outcomes(of_step[0]).len()
                && of_step.iter().all(|&outcome| is_safe(outcome))
            {
                operators.extend(of_step);
            }
        }
    }

    fn is_safe(&self) -> bool {
        true
    }
}

pub(super) fn search(
    task: &Task,
    dead_ends: &DeadEnds<'_>,
    attempt: Attempt<'_>,
    detour: Detour<'_>,
    limits: &Limits,
) -> Result<Finding, Error> {
    let expanded = RefCell::default();
    let from_there;
    let (config, mut parts, work_per_state) = match attempt {
        Attempt::Towards(aim) => {
            let heuristics: Vec<Box<dyn Heuristic>> = vec![Box::new(Unmet(aim))];
            (
                LOCAL.parse()?,
                Parts {
                    heuristics,
                    ..Parts::default()
                },
                50 + aim.literals.len() as u64,
            )
        }
        Attempt::Quick => {
            let heuristics: Vec<Box<dyn Heuristic>> = vec![Box::new(Ff::new(
                task,
                Rc::clone(dead_ends.relaxation()),
                false,
            ))];
            (
                QUICK.parse()?,
                Parts {
                    heuristics,
                    ..Parts::default()
                },
                dead_ends.relaxation().size(),
            )
        }
        Attempt::Thorough => {
            let config: Config = THOROUGH.parse()?;
            let all: Vec<_> = (0..task.operators().len()).map(OpId::new).collect();
            from_there = dead_ends
                .stricter()
                .part(&all, detour.start.view(), task.goal());
            let parts = config.parts(&from_there, limits)?;
            (config, parts, dead_ends.relaxation().size())
        }
    };
    parts.pruning.push(Box::new(Caution {
        task,
        dead_ends,
        expanded: &expanded,
        key: vec![0; task.key_words()],
        next: task.initial_state(),
    }));
    let report = solve_detour(task, &config, parts, detour, limits)?;
    Ok(Finding {
        outcome: report.outcome,
        expanded: expanded.take(),
        work: (1 + report.statistics.evaluated) * work_per_state,
    })
}
