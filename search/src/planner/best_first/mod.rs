//! The one best-first loop: eager or lazy, forward or backward.
//!
//! Every successor is in some queue, so empty queues prove that there is no plan.

pub(crate) mod features;
pub(crate) mod forward;
mod lazy;
pub(crate) mod novelty;
pub(crate) mod packing;
pub(crate) mod regression;
mod space;

pub(crate) use space::{Arrival, Space};

use super::config::Config;
use super::config::names::Search;
use super::outcome::{Limit, Limits, Outcome, Plan, Report, Statistics};
use super::parts::open_list::{Entry, Frontier, OpenList, Priority};
use crate::registry::hash;
use crate::{Generator, Registry, Seed, StateId};
use novelty::Novelty;
use questlab_pddl::Error;
use questlab_task::OpId;
use std::time::Instant;

/// The limits are looked at once in so many turns.
const TURNS_PER_CHECK: u64 = 16;

/// A longer jump would keep the search from looking at its limits.
const MAX_JUMP: u32 = 10_000;

const EFFORT_PER_LOOKUP: u64 = 50;

/// Costs that are closer than this are equal.
const TOLERANCE: f64 = 1e-9;

#[derive(Clone, Copy)]
struct Record {
    g: f64,
    parent: StateId,
    op: OpId,
}

const _: () = assert!(size_of::<Record>() == 16);

const START: StateId = StateId::new(0);

pub(crate) struct Searcher<'c, S> {
    space: S,
    config: &'c Config,
    /// Whether a cheaper path brings an expanded state back. Optimality and bounds need that.
    reopens: bool,
    registry: Registry,
    records: Vec<Record>,
    /// A path that costs this much improves on none, which saves looking its state up.
    highest_g: f64,
    is_closed: Vec<bool>,
    /// One queue for each heuristic, then the preferred ones, then that of novelty.
    open: Frontier<'c>,
    /// The operators that lazy entries point to.
    edges: Vec<OpId>,
    /// With jumps, how often each of those is to be taken.
    repeats: Vec<u32>,
    /// With the value that each state was filed under.
    novelty: Option<(Novelty, Vec<f32>)>,
    /// The end of the latest lookahead, which has the next turn.
    ahead: Option<StateId>,
    /// The nodes that wait to be estimated together, and how many it takes.
    batch: Vec<StateId>,
    batch_size: usize,
    lowest: Vec<f64>,
    generator: Generator,
    pub(crate) expanded: u64,
    statistics: Statistics,
    /// What the limits have been told of both.
    counted: (u64, Statistics),
    /// The highest priority that was expanded, and the expansions before the first such.
    pub(crate) layer: f64,
    before_layer: u64,
    /// The work so far, in the units of [`Space::effort`], and the heuristics' preparation within it.
    pub(crate) effort: u64,
    pub(crate) preparation: u64,
    table_bytes: usize,
    /// Its own time limit runs on while it waits for a turn.
    started: Instant,
    /// The length of a key.
    words: usize,
    /// The keys of the successors under way, with their records and hashes.
    keys: Vec<u64>,
    successors: Vec<(Record, u64)>,
    estimates: Vec<f64>,
    operators: Vec<OpId>,
    preferred: Vec<OpId>,
}

pub(crate) fn search<'c>(
    space: impl Space,
    config: &'c Config,
    own_list: Option<Box<dyn OpenList + 'c>>,
    limits: &Limits,
) -> Result<Report, Error> {
    let Some(mut searcher) = start(space, config, own_list) else {
        return Ok(Report::new(Outcome::Unsolvable));
    };
    let outcome = searcher.run(limits, u64::MAX)?.unwrap_or(Outcome::GaveUp);
    Ok(searcher.report(outcome))
}

/// A search that has yet to expand anything. `None` if the task is plainly unsolvable.
pub(crate) fn start<'c, S: Space>(
    space: S,
    config: &'c Config,
    own_list: Option<Box<dyn OpenList + 'c>>,
) -> Option<Searcher<'c, S>> {
    let key = space.start()?;
    let heuristics = space.heuristic_count();
    let mut searcher = Searcher {
        batch: Vec::new(),
        batch_size: space.batch_size(),
        space,
        config,
        reopens: config.cost_bound.is_some()
            || config.search == Search::AStar && config.weight <= 1.0 && !config.is_consistent(),
        registry: Registry::new(key.len()),
        records: vec![Record {
            g: 0.0,
            parent: START,
            op: OpId::new(0),
        }],
        highest_g: 0.0,
        is_closed: vec![false],
        open: Frontier::new(own_list),
        edges: Vec::new(),
        repeats: Vec::new(),
        novelty: config.novelty.then(Default::default),
        ahead: None,
        generator: Seed::new(0).generator(),
        lowest: vec![f64::INFINITY; heuristics],
        expanded: 0,
        statistics: Statistics::default(),
        counted: Default::default(),
        layer: f64::NEG_INFINITY,
        before_layer: 0,
        effort: 0,
        preparation: 0,
        table_bytes: 0,
        started: Instant::now(),
        words: key.len(),
        keys: key,
        successors: Vec::new(),
        estimates: vec![0.0; heuristics],
        operators: Vec::new(),
        preferred: Vec::new(),
    };
    let kinds = [
        (false, heuristics),
        (true, heuristics * usize::from(config.preferred)),
        (false, config.novelty.into()),
    ];
    for (is_preferred, count) in kinds {
        for _ in 0..count {
            searcher.open.add_queue(is_preferred);
        }
    }
    searcher.registry.insert(&searcher.keys);
    if config.is_lazy() {
        searcher.ahead = Some(START);
    } else {
        searcher.queue(START);
    }
    Some(searcher)
}

impl<S: Space> Searcher<'_, S> {
    /// Searches on until it has an outcome, or until its effort in all has reached `pause_at`.
    pub(crate) fn run(&mut self, limits: &Limits, pause_at: u64) -> Result<Option<Outcome>, Error> {
        let outcome = self.run_uncounted(limits, pause_at);
        self.count(limits);
        outcome
    }

    pub(crate) fn report(&self, outcome: Outcome) -> Report {
        let is_optimal = matches!(outcome, Outcome::Solved(_)) && self.is_optimal();
        let expanded_before_last_layer =
            (is_optimal && self.batch_size <= 1).then_some(self.before_layer);
        let statistics = Statistics {
            expanded_before_last_layer,
            ..self.statistics
        };
        Report {
            outcome,
            expanded: self.expanded,
            is_optimal,
            statistics,
        }
    }

    /// Whether any plan that it finds is a cheapest one.
    pub(crate) fn is_optimal(&self) -> bool {
        self.config.is_plain_astar()
            && self.estimates.len() == 1
            && self.space.is_admissible()
            && self.space.prunes_safely()
            && self.open.is_best_first()
    }

    fn count(&mut self, limits: &Limits) {
        let (expanded, known) =
            std::mem::replace(&mut self.counted, (self.expanded, self.statistics));
        let more = Statistics {
            evaluated: self.statistics.evaluated - known.evaluated,
            generated: self.statistics.generated - known.generated,
            ..self.statistics
        };
        limits.count(self.expanded - expanded, &more);
    }

    fn run_uncounted(&mut self, limits: &Limits, pause_at: u64) -> Result<Option<Outcome>, Error> {
        for turn in 0_u64.. {
            if turn.is_multiple_of(TURNS_PER_CHECK) || self.effort >= pause_at {
                self.count(limits);
                if let Err(limit) = limits.check(self.bytes()) {
                    return Ok(Some(Outcome::OutOfBudget(limit)));
                } else if limits.max_work.is_some_and(|most| self.effort >= most) {
                    return Ok(Some(Outcome::OutOfBudget(Limit::Work)));
                } else if self
                    .config
                    .max_time
                    .is_some_and(|most| self.started.elapsed() >= most)
                {
                    return Ok(Some(Outcome::GaveUp));
                } else if self.effort >= pause_at {
                    return Ok(None);
                }
            }
            let next = self
                .ahead
                .take()
                .map(|state| (Priority::default(), state, None));
            let Some((priority, mut id, edge)) = next.or_else(|| self.open.pop()) else {
                if self.batch.is_empty() {
                    break;
                }
                self.queue_batch();
                continue;
            };
            // A lazy entry is an edge, whose state is built only now.
            if let Some(edge) = edge {
                self.effort += self.effort_per_edge();
                self.space.enter(self.registry.key(id));
                let mut repeats = self.repeats.get(edge as usize).copied().unwrap_or(1);
                let Some(child) = self.reach(id, self.edges[edge as usize], &mut repeats)? else {
                    continue;
                };
                id = child;
            }
            if self.is_closed[id.index()] {
                continue;
            }
            self.space.enter(self.registry.key(id));
            if self.is_put_back(id, priority, limits) {
                continue;
            }
            // A cheaper plan may lead through a node of the batch, so a goal waits for those.
            if !self.batch.is_empty() && self.space.is_goal() {
                self.batch.push(id);
                self.queue_batch();
                continue;
            }
            self.is_closed[id.index()] = true;
            // A new layer of `g + h` begins. In A* no plan costs less than that.
            if priority.first() > self.layer + TOLERANCE {
                self.layer = priority.first();
                self.before_layer = self.expanded;
            }
            if self.space.is_goal() && self.is_within_bound(self.records[id.index()].g) {
                return Ok(Some(Outcome::Solved(self.plan_to(id)?)));
            } else if Some(self.expanded) == limits.max_expansions {
                return Ok(Some(Outcome::OutOfBudget(Limit::Expansions)));
            } else if Some(self.expanded) == self.config.max_expansions {
                return Ok(Some(Outcome::GaveUp));
            } else if self.config.is_lazy() {
                self.expand_lazily(id)?;
            } else {
                self.expand_eagerly(id)?;
            }
        }
        // Empty queues prove nothing if pruning or the open list may have dropped a plan.
        let is_proof = self.space.prunes_safely() && self.open.is_drained();
        Ok(Some(if is_proof {
            Outcome::Unsolvable
        } else {
            Outcome::GaveUp
        }))
    }

    #[inline]
    fn arrival(&self, id: StateId) -> Arrival {
        let Record { g, parent, op } = self.records[id.index()];
        Arrival {
            id,
            from: (id != START).then_some((parent, op)),
            g,
        }
    }

    /// Estimates a node, which is the entered one or else is read from its key.
    #[inline]
    fn evaluate(&mut self, id: StateId, is_entered: bool) -> bool {
        let key = (!is_entered).then(|| self.registry.key(id));
        let is_alive = self
            .space
            .evaluate(key, self.arrival(id), &mut self.estimates);
        if id == START && self.statistics.evaluated == 0 {
            self.statistics.initial_h = is_alive.then_some(self.estimates[0]);
        }
        self.statistics.evaluated += 1;
        self.effort += self.space.effort();
        is_alive
    }

    /// Lets the heuristics grow. If the entered node then looks worse than the priority that it was
    /// taken under, it waits again.
    #[inline]
    fn is_put_back(&mut self, id: StateId, priority: Priority, limits: &Limits) -> bool {
        let growth = self.space.grow(self.arrival(id), limits);
        self.effort += growth.effort;
        self.preparation += growth.effort;
        self.table_bytes = growth.bytes;
        if !growth.is_stale || self.config.is_lazy() || self.estimates.len() > 1 {
            return false;
        }
        let is_alive = self.evaluate(id, true);
        self.effort += EFFORT_PER_LOOKUP;
        let has_risen = self.priority(id, 0).first() > priority.first() + TOLERANCE;
        if is_alive && has_risen {
            self.push(id);
        }
        !is_alive || has_risen
    }

    fn effort_per_edge(&self) -> u64 {
        EFFORT_PER_LOOKUP + self.words as u64
    }

    pub(crate) fn bytes(&self) -> usize {
        // Ids and edge numbers have 32 bits, and memory is full before they run out.
        if self.records.len().max(self.edges.len()) > u32::MAX as usize / 2 {
            return usize::MAX;
        }
        let per_state = 8 * self.words + size_of::<Record>() + 8;
        self.records.len() * per_state
            + self.table_bytes
            + self.open.bytes()
            + size_of_val(&self.edges[..])
            + size_of_val(&self.repeats[..])
    }

    fn plan_to(&mut self, mut id: StateId) -> Result<Plan, Error> {
        let mut path = Vec::new();
        while id != START {
            let Record { parent, op, .. } = self.records[id.index()];
            path.push(op);
            if self.config.jumps {
                // A record does not say how far it jumped, so this counts the steps again.
                let key = &mut self.keys[..self.words];
                self.space.enter(self.registry.key(parent));
                self.space.follow(op, key)?;
                while key != self.registry.key(id) {
                    self.space.enter(key);
                    self.space.follow(op, key)?;
                    path.push(op);
                }
            }
            id = parent;
        }
        path.reverse();
        Ok(self.space.plan(path))
    }

    #[inline]
    fn is_within_bound(&self, cost: f64) -> bool {
        self.config
            .cost_bound
            .is_none_or(|bound| cost < bound - TOLERANCE)
    }

    /// Follows an edge of the entered node up to so many times, and counts them off. That may leave
    /// another node entered. `None` if that gives nothing new or better.
    #[inline]
    fn reach(
        &mut self,
        parent: StateId,
        op: OpId,
        repeats: &mut u32,
    ) -> Result<Option<StateId>, Error> {
        let key = &mut self.keys[..self.words];
        let mut g = self.records[parent.index()].g + self.space.follow(op, key)?;
        self.statistics.generated += 1;
        *repeats = (*repeats).clamp(1, MAX_JUMP) - 1;
        while *repeats > 0 {
            self.space.enter(key);
            if !self.space.allows(op) || self.space.is_goal() {
                break;
            }
            g += self.space.follow(op, key)?;
            *repeats -= 1;
        }
        Ok(self.admit(Record { g, parent, op }, 0, hash(&self.keys[..self.words])))
    }

    /// The same for the successor at a position of `keys`.
    #[inline]
    fn admit(&mut self, record: Record, position: usize, hash: u64) -> Option<StateId> {
        if !self.is_within_bound(record.g) {
            return None;
        }
        let (child, is_new) = self
            .registry
            .insert_hashed(&self.keys[position * self.words..][..self.words], hash);
        if is_new {
            self.highest_g = self.highest_g.max(record.g);
            self.records.push(record);
            self.is_closed.push(false);
        } else if (self.reopens || !self.is_closed[child.index()])
            && record.g < self.highest_g
            && record.g < self.records[child.index()].g - TOLERANCE
        {
            (self.records[child.index()], self.is_closed[child.index()]) = (record, false);
        } else if !self.config.lookahead || self.is_closed[child.index()] {
            return None;
        }
        Some(child)
    }

    #[inline]
    fn priority(&self, id: StateId, heuristic: usize) -> Priority {
        let estimate = self.estimates[heuristic];
        let (first, second) = match self.config.search {
            Search::Greedy | Search::Lazy => (estimate, 0.0),
            _ => (
                self.records[id.index()].g + self.config.weight * estimate,
                estimate,
            ),
        };
        Priority::new(first, self.space.tie_breaker().unwrap_or(second))
    }

    #[inline]
    fn queue(&mut self, id: StateId) {
        if self.evaluate(id, false) {
            self.push(id);
        }
    }

    fn queue_batch(&mut self) {
        let batch = std::mem::take(&mut self.batch);
        let keys: Vec<_> = batch.iter().map(|&id| self.registry.key(id)).collect();
        self.space.prepare(&keys);
        for id in batch {
            self.queue(id);
        }
    }

    /// Queues the node last evaluated, unless it cannot beat the bound.
    #[inline]
    fn push(&mut self, id: StateId) {
        if self.config.cost_bound.is_none()
            || !self.is_optimal()
            || self.is_within_bound(self.records[id.index()].g + self.estimates[0])
        {
            for heuristic in 0..self.estimates.len() {
                let entry = Entry {
                    state: id,
                    edges: 0..0,
                };
                self.open
                    .push(heuristic, self.priority(id, heuristic), entry);
            }
        }
    }

    fn expand_eagerly(&mut self, id: StateId) -> Result<(), Error> {
        self.expanded += 1;
        self.space.operators(&mut self.operators);
        self.space.prune(self.arrival(id), &mut self.operators);
        self.keys
            .resize(self.keys.len().max(self.operators.len() * self.words), 0);
        self.successors.clear();
        for (position, &op) in self.operators.iter().enumerate() {
            let key = &mut self.keys[position * self.words..][..self.words];
            let g = self.records[id.index()].g + self.space.follow(op, key)?;
            self.successors
                .push((Record { g, parent: id, op }, hash(key)));
        }
        self.registry
            .warm(self.successors.iter().map(|&(_, hash)| hash));
        for position in 0..self.successors.len() {
            let (record, hash) = self.successors[position];
            match self.admit(record, position, hash) {
                Some(child) if self.batch_size > 0 => self.batch.push(child),
                Some(child) => self.queue(child),
                None => {}
            }
        }
        if self.batch.len() >= self.batch_size.max(1) {
            self.queue_batch();
        }
        self.statistics.generated += self.successors.len() as u64;
        self.effort += self.successors.len() as u64 * self.effort_per_edge();
        Ok(())
    }
}
