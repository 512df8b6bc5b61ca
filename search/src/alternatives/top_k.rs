//! The A* search that goes on past the first plan.

use super::explored::{Explored, Visit, rank};
use crate::StateId;
use crate::planner::{Config, Heuristic, Limit, Limits, Node, Plan, Statistics};
use crate::story::{Reasoner, StoryTask};
use questlab_pddl::lifted::sum;
use questlab_pddl::{Error, tidy};
use questlab_task::{Effect, OpId, Operator, State, Task};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// What an expansion costs in work, beside its estimates.
const WORK_PER_ARC: u64 = 60;

/// Which plans are wanted. No cost may be below 0.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TopK {
    /// How many, at most.
    pub count: usize,
    /// Whether each order of the same steps is a plan of its own.
    pub counts_reorderings: bool,
    /// They may cost so many times as much as the cheapest.
    pub cost_ratio: f64,
}

/// The cheapest plans.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Alternatives {
    /// Cheapest first. No plan that is left out costs less than the last.
    pub plans: Vec<Plan>,
    /// The limit that came first, if there may be more.
    pub stopped_by: Option<Limit>,
}

/// Replaces its list with the steps from a state, each with where it leads unless the task says that.
type Moves<'m> =
    dyn FnMut(&State, &mut Vec<(OpId, Option<State>)>) -> Result<Result<(), Limit>, Error> + 'm;

/// By `g + h`, then by `h`, and then the newest first. Each has the `g` that it was queued with.
type Entry = (u64, u64, Reverse<StateId>, u64);

struct Search<'s> {
    task: &'s Task,
    wanted: TopK,
    limits: &'s Limits,
    heuristic: Box<dyn Heuristic + 's>,
    graph: Explored,
    open: BinaryHeap<Reverse<Entry>>,
    /// For the state that is being estimated.
    scratch: State,
    work: u64,
}

/// Whether its precondition says that all its effects hold already, as in a move from a room to itself.
fn is_idle(operator: &Operator) -> bool {
    let needs = operator.precondition().literals();
    let changes_something =
        |effect: &Effect| !effect.updates().is_empty() || !effect.literals().is_empty();
    operator.literals().iter().all(|it| needs.contains(it))
        && !operator.effects().iter().any(changes_something)
}

impl Search<'_> {
    fn node(state: &State, id: StateId) -> Node<'_> {
        Node {
            id,
            ..Node::start(state.view())
        }
    }

    fn estimate(&mut self, id: StateId) -> f64 {
        self.task
            .restore(self.graph.states.key(id), &mut self.scratch);
        let estimate = self.heuristic.estimate(&Self::node(&self.scratch, id));
        self.work += self.heuristic.effort();
        estimate.unwrap_or(f64::INFINITY)
    }

    fn queue(&mut self, id: StateId) {
        let Visit { g, h, .. } = self.graph.visits[id.index()];
        if h.is_finite() {
            self.open
                .push(Reverse((rank(sum(g, h)), rank(h), Reverse(id), rank(g))));
        }
    }

    /// `None` if the first in the queue has been reached more cheaply since.
    fn pop(&mut self) -> Option<StateId> {
        let Reverse((_, _, Reverse(id), g)) = self.open.pop()?;
        (g == rank(self.graph.visits[id.index()].g)).then_some(id)
    }

    fn reach(&mut self, key: &[u64], g: f64, depth: u32) -> StateId {
        let (id, is_new) = self.graph.states.insert(key);
        if is_new {
            let h = self.estimate(id);
            self.graph.visits.push(Visit::new(h));
            self.graph
                .goals
                .extend(self.task.goal().holds(self.scratch.view()).then_some(id));
        }
        let visit = &mut self.graph.visits[id.index()];
        if g < visit.g {
            visit.g = g;
            visit.depth = depth;
            self.queue(id);
        }
        id
    }

    fn expand(
        &mut self,
        id: StateId,
        state: &State,
        steps: &[(OpId, Option<State>)],
        key: &mut [u64],
    ) {
        let visit = &mut self.graph.visits[id.index()];
        let is_first = !std::mem::replace(&mut visit.is_expanded, true);
        let Visit { g, depth, .. } = *visit;
        let known = self.graph.visits.len();
        for (op, next) in steps {
            match next {
                Some(next) => self.task.write_key(next.view(), key),
                None => self.task.write_successor_key(state.view(), *op, key),
            }
            let cost = self.task.operator(*op).cost(state.view());
            let to = self.reach(key, sum(g, cost), depth + 1);
            let is_step = to != id || !is_idle(self.task.operator(*op));
            if is_first && is_step && self.graph.visits[to.index()].h.is_finite() {
                self.graph.add_arc(id, *op, cost, to);
            }
        }
        self.work += WORK_PER_ARC * steps.len() as u64;
        let evaluated = (self.graph.visits.len() - known) as u64;
        self.limits.count(
            1,
            &Statistics {
                evaluated,
                generated: steps.len() as u64,
                ..Statistics::default()
            },
        );
    }

    /// Lets the heuristic grow. If the state then looks worse, it waits again.
    fn is_put_back(&mut self, id: StateId, state: &State) -> bool {
        let growth = self.heuristic.grow(&Self::node(state, id), self.limits);
        self.work += growth.effort;
        let h = if growth.is_stale {
            self.estimate(id)
        } else {
            0.0
        };
        let has_risen = h > self.graph.visits[id.index()].h;
        if has_risen {
            self.graph.visits[id.index()].h = h;
            self.queue(id);
        }
        has_risen
    }

    fn check(&self) -> Result<(), Limit> {
        self.limits.check(self.graph.bytes(self.task))?;
        if self.limits.max_work.is_some_and(|most| self.work > most) {
            return Err(Limit::Work);
        }
        Ok(())
    }

    fn run(
        &mut self,
        start: State,
        moves: &mut Moves<'_>,
        plans: &mut Vec<Plan>,
        observe: &mut dyn FnMut(&[Plan]),
    ) -> Result<Result<(), Limit>, Error> {
        let TopK {
            count,
            counts_reorderings,
            cost_ratio,
        } = self.wanted;
        let mut key = vec![0; self.task.key_words()];
        let mut state = start;
        let mut steps = Vec::new();
        self.task.write_key(state.view(), &mut key);
        self.reach(&key, 0.0, 0);
        let mut ceiling = f64::INFINITY;
        let mut next_reading = 0;
        for turn in 0.. {
            let promise = self
                .open
                .peek()
                .map_or(f64::INFINITY, |top| f64::from_bits(top.0.0));
            let is_last = self.open.is_empty() || promise > ceiling;
            if is_last || turn >= next_reading && !self.graph.goals.is_empty() {
                let (found, work) = match self.graph.plans(
                    self.task,
                    count,
                    promise.min(ceiling),
                    counts_reorderings,
                    self.limits,
                ) {
                    Ok(read) => read,
                    Err(limit) => return Ok(Err(limit)),
                };
                if let Some(best) = found.first().filter(|_| cost_ratio.is_finite()) {
                    ceiling = tidy(best.cost * cost_ratio);
                }
                if found.len() > plans.len() {
                    *plans = found.into_iter().filter(|it| it.cost <= ceiling).collect();
                    observe(plans);
                }
                if is_last || plans.len() == count {
                    break;
                }
                next_reading = turn + turn / 8 + work / 8 + 1;
            }
            let Some(id) = self.pop() else {
                continue;
            };
            self.task.restore(self.graph.states.key(id), &mut state);
            if self.is_put_back(id, &state) {
                continue;
            } else if let Err(limit) = self.check() {
                return Ok(Err(limit));
            } else if let Err(limit) = moves(&state, &mut steps)? {
                return Ok(Err(limit));
            }
            self.expand(id, &state, &steps, &mut key);
        }
        Ok(Ok(()))
    }
}

impl TopK {
    /// So many, at any cost, where reorderings are one plan.
    pub fn new(count: usize) -> Self {
        Self {
            count,
            counts_reorderings: false,
            cost_ratio: f64::INFINITY,
        }
    }

    /// The estimates are those of `relaxed`, which has the same facts.
    fn search(
        self,
        [task, relaxed]: [&Task; 2],
        heuristic: &str,
        start: State,
        moves: &mut Moves<'_>,
        limits: &Limits,
        observe: &mut dyn FnMut(&[Plan]),
    ) -> Result<Alternatives, Error> {
        let mut search = Search {
            task,
            wanted: self,
            limits,
            heuristic: heuristic
                .parse::<Config>()?
                .parts(relaxed, limits)?
                .heuristics
                .remove(0),
            graph: Explored::new(task),
            open: BinaryHeap::new(),
            scratch: task.initial_state(),
            work: 0,
        };
        let mut plans = Vec::new();
        let stopped_by = search.run(start, moves, &mut plans, observe)?.err();
        Ok(Alternatives { plans, stopped_by })
    }

    /// The cheapest plans. A step that can never change anything is in none. `observe` sees them whenever there are more.
    pub fn plans(
        self,
        task: &Task,
        limits: &Limits,
        mut observe: impl FnMut(&[Plan]),
    ) -> Result<Alternatives, Error> {
        let mut applicable = Vec::new();
        let mut moves = |state: &State, steps: &mut Vec<_>| {
            task.applicable(state.view(), &mut applicable);
            steps.clear();
            steps.extend(applicable.iter().map(|&op| (op, None)));
            Ok(Ok(()))
        };
        // Abstractions are the stronger, where they see the whole task.
        let is_plain = task.rules().is_empty() && task.fluent_count() == 0;
        self.search(
            [task; 2],
            if is_plain { "scp" } else { "hmax" },
            task.initial_state(),
            &mut moves,
            limits,
            &mut observe,
        )
    }

    /// The same for stories, whose steps the reasoner explains.
    pub fn stories(
        self,
        story: &StoryTask,
        reasoner: &mut Reasoner<'_>,
        limits: &Limits,
        mut observe: impl FnMut(&[Plan]),
    ) -> Result<Alternatives, Error> {
        let mut candidates = Vec::new();
        let mut moves = |state: &State, steps: &mut Vec<_>| {
            story.candidates(state.view(), &mut candidates);
            steps.clear();
            for &op in &candidates {
                match reasoner.is_explained(state, op)? {
                    Ok(true) => steps.push((op, Some(story.after(state, op)?))),
                    Ok(false) => {}
                    Err(limit) => return Ok(Err(limit)),
                }
            }
            Ok(Ok(()))
        };
        self.search(
            [story.task(), &story.relaxed()],
            "hmax",
            story.start()?,
            &mut moves,
            limits,
            &mut observe,
        )
    }
}
