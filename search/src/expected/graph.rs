//! The AND/OR graph, in which the player picks an option and chance picks its outcome.
//!
//! Counting the steps that are left would multiply the nodes, so a graph may ignore them. Each node then says how
//! many it takes for its bounds to hold, and by how much fewer could raise the upper one.

use super::layout::Position;
use super::options::{Event, Opportunity, Options};
use crate::guided::Ceiling;
use crate::simulator::{Reward, RewardGame, Utility};
use crate::{Registry, StateId};
use questlab_task::{OpId, QueryInstance, State};

/// The search is recursive, and this keeps it within any thread's stack.
const MAX_DEPTH: usize = 2_500;
/// A bound that moves by less than this share has not moved.
const NOISE: f64 = 1e-14;
/// So many states of a walk, or backups, take as long as making a node.
const WALKED_PER_NODE: usize = 4;
const BACKUPS_PER_NODE: usize = 8;
const UNEXPANDED: u32 = u32::MAX;
const CHANCE: u64 = 1 << 63;

pub(super) type NodeId = StateId;

#[derive(Clone, Copy)]
struct Node {
    /// What the rest is worth at most, with `overtime` steps or more left. Each step fewer may add its cost.
    upper: f64,
    /// What a known policy gets, with `span` steps or more left.
    lower: f64,
    /// At a choice, the most that stopping within a walk is worth. At an event, its expected reward.
    reward: f64,
    overtime: f32,
    span: u32,
    /// Where its children start in `links`.
    first: u32,
    /// At a choice its place, and at an event its step.
    source: u32,
    /// The pass in which it is being searched, or has met a loop.
    busy_in: u32,
    is_chance: bool,
}

/// The least and the most that a step can earn, and the same for the end.
struct Extremes {
    step: [f64; 2],
    end: [f64; 2],
}

pub(super) struct Graph<'g> {
    game: RewardGame<'g>,
    counts_steps: bool,
    options: Options<'g>,
    ceiling: Option<Ceiling<'g>>,
    extremes: Extremes,
    /// The facts or the event, the numbers, and the steps left if they count.
    keys: Registry,
    nodes: Vec<Node>,
    links: Vec<NodeId>,
    state: State,
    next: State,
    pass: u32,
    /// Bounds that are this close are close enough, for now.
    tolerance: f64,
    has_moved: bool,
    backups: usize,
    /// The work at which the search stops.
    limit: usize,
}

impl Extremes {
    fn new(game: RewardGame<'_>) -> Self {
        let rewards = game.utility();
        let total = |all: Vec<&Reward<&QueryInstance>>| {
            let ranges = game
                .world()
                .value_ranges(&Vec::from_iter(all.iter().map(|reward| reward.gauge)));
            let mut total = [0.0; 2];
            for (reward, range) in all
                .iter()
                .zip(ranges)
                .filter(|(_, range)| !range.is_empty())
            {
                let [one, other] = [range.low, range.high].map(|it| reward.weight * it);
                total = [
                    total[0] + one.min(other).min(0.0),
                    total[1] + one.max(other).max(0.0),
                ];
            }
            total
        };
        let running = total(rewards.running().collect());
        let certain = || rewards.per_operator.iter().copied();
        Self {
            step: [
                running[0] + certain().fold(0.0, f64::min),
                running[1] + certain().fold(0.0, f64::max),
            ],
            end: total(rewards.at_end.iter().collect()),
        }
    }

    fn over(&self, steps: u32) -> [f64; 2] {
        [0, 1].map(|side| self.end[side] + f64::from(steps) * self.step[side])
    }
}

impl<'g> Graph<'g> {
    /// One that ignores the steps needs a ceiling.
    pub(super) fn new(
        game: RewardGame<'g>,
        counts_steps: bool,
        ceiling: Option<Ceiling<'g>>,
    ) -> Self {
        Self {
            game,
            counts_steps,
            options: Options::new(game, !counts_steps),
            ceiling,
            extremes: Extremes::new(game),
            keys: Registry::new(2),
            nodes: Vec::new(),
            links: Vec::new(),
            state: game.world().initial_state(),
            next: game.world().initial_state(),
            pass: 0,
            tolerance: 0.0,
            has_moved: false,
            backups: 0,
            limit: 0,
        }
    }

    pub(super) fn work(&self) -> usize {
        self.nodes.len() + self.options.walked / WALKED_PER_NODE + self.backups / BACKUPS_PER_NODE
    }

    pub(super) fn node_for(&mut self, state: &State, steps_left: u32) -> NodeId {
        let position = self.options.layout.position(state);
        self.choice(
            position,
            if self.counts_steps {
                steps_left
            } else {
                self.game.max_steps()
            },
        )
    }

    fn key(first: usize, numbers: StateId, rest: u64) -> [u64; 2] {
        [(first as u64) << 32 | numbers.index() as u64, rest]
    }

    fn position_of(&self, id: NodeId) -> (Position, u32) {
        let key = self.keys.key(id);
        let [facts, numbers] =
            [key[0] >> 32, key[0] & u64::from(u32::MAX)].map(|it| StateId::new(it as usize));
        (Position { facts, numbers }, key[1] as u32)
    }

    fn choice(&mut self, position: Position, steps_left: u32) -> NodeId {
        let (id, is_new) = self.keys.insert(&Self::key(
            position.facts.index(),
            position.numbers,
            steps_left.into(),
        ));
        if is_new {
            self.options.layout.restore(position, &mut self.next);
            let [lower, upper] =
                if steps_left == 0 || self.game.world().goal().holds(self.next.view()) {
                    [self.game.utility().for_end(&self.next); 2]
                } else {
                    let [least, most] = self.extremes.over(steps_left);
                    [
                        least,
                        self.ceiling
                            .as_mut()
                            .map_or(most, |ceiling| ceiling.at(&self.next).min(most)),
                    ]
                };
            self.nodes.push(Node {
                upper,
                lower,
                reward: 0.0,
                overtime: 0.0,
                span: 0,
                first: UNEXPANDED,
                source: 0,
                busy_in: 0,
                is_chance: false,
            });
        }
        id
    }

    fn event(&mut self, event: u32, numbers: StateId, steps_left: u32) -> NodeId {
        let (id, is_new) = self.keys.insert(&Self::key(
            event as usize,
            numbers,
            CHANCE | u64::from(steps_left),
        ));
        if !is_new {
            return id;
        }
        let Event { from, op } = self.options.events[event as usize];
        let first = self.links.len() as u32;
        self.nodes.push(Node {
            upper: f64::INFINITY,
            lower: f64::NEG_INFINITY,
            reward: 0.0,
            overtime: 0.0,
            span: 0,
            first,
            source: op.index() as u32,
            busy_in: 0,
            is_chance: true,
        });
        let task = self.game.world();
        let rewards = self.game.utility();
        self.options.layout.restore(
            Position {
                facts: from,
                numbers,
            },
            &mut self.state,
        );
        for outcome in task.outcomes(op) {
            let position = self.options.layout.position_after(&self.state, outcome);
            let mut reward = rewards.for_step(&self.state, outcome);
            if !rewards.per_state.is_empty() {
                self.options.layout.restore(position, &mut self.next);
                reward += rewards.for_state(&self.next);
            }
            self.nodes[id.index()].reward += self.chance(outcome) * reward;
            let child = self.choice(position, steps_left - u32::from(self.counts_steps));
            self.links.push(child);
        }
        self.back_up_event(id);
        id
    }

    fn chance(&self, outcome: OpId) -> f64 {
        self.game
            .world()
            .probability(outcome)
            .expect("the task has probabilities")
    }

    fn expand(&mut self, id: NodeId) {
        let (position, steps_left) = self.position_of(id);
        self.options.layout.restore(position, &mut self.state);
        let place = self.options.place(position, &self.state);
        let mut best_stop = f64::NEG_INFINITY;
        for &facts in &self.options.places[place].stops {
            self.options
                .layout
                .restore(Position { facts, ..position }, &mut self.next);
            best_stop = best_stop.max(self.game.utility().for_end(&self.next));
        }
        self.options.layout.restore(position, &mut self.next);
        let count = self.options.places[place].options.len();
        let is_stuck = count == 0 && {
            let mut choices = Vec::new();
            self.game.world().choices(self.next.view(), &mut choices);
            choices.is_empty()
        };
        let first = self.links.len();
        self.links.resize(first + count, id);
        for option in 0..count {
            self.links[first + option] = self.event(
                self.options.places[place].options[option].event,
                position.numbers,
                steps_left,
            );
        }
        let node = &mut self.nodes[id.index()];
        node.first = first as u32;
        node.source = place as u32;
        node.reward = best_stop;
        if is_stuck {
            node.upper = best_stop;
            node.lower = best_stop;
        }
        self.has_moved = true;
    }

    fn outcomes(&self, node: Node) -> impl Iterator<Item = (f64, NodeId)> {
        let outcomes = self.game.world().outcomes(OpId::new(node.source as usize));
        outcomes
            .map(|outcome| self.chance(outcome))
            .zip(self.links[node.first as usize..].iter().copied())
    }

    fn options_of(&self, node: Node) -> impl Iterator<Item = (Opportunity, NodeId)> {
        let options = self.options.places[node.source as usize]
            .options
            .iter()
            .copied();
        options.zip(self.links[node.first as usize..].iter().copied())
    }

    fn tighten(&mut self, id: NodeId, (upper, overtime): (f64, f32), (lower, span): (f64, u32)) {
        let node = &mut self.nodes[id.index()];
        self.backups += 1;
        if upper < node.upper {
            self.has_moved |= node.upper - upper > NOISE * upper.abs().max(1.0);
            node.upper = upper;
            node.overtime = overtime;
        }
        if lower > node.lower {
            self.has_moved |= lower - node.lower > NOISE * lower.abs().max(1.0);
            node.lower = lower;
            node.span = span;
        }
    }

    fn back_up_event(&mut self, id: NodeId) {
        let node = self.nodes[id.index()];
        let mut upper = (node.reward, 0.0_f32);
        let mut lower = (node.reward, 0);
        for (chance, child) in self.outcomes(node) {
            let child = &self.nodes[child.index()];
            upper = (upper.0 + chance * child.upper, upper.1.max(child.overtime));
            lower = (lower.0 + chance * child.lower, lower.1.max(child.span));
        }
        self.tighten(id, upper, lower);
    }

    /// Gives the option that may be best, unless that is to walk until the steps run out.
    fn back_up_choice(&mut self, id: NodeId) -> Option<(Opportunity, NodeId)> {
        let node = self.nodes[id.index()];
        let cost = self.options.step_cost;
        let idling = if self.counts_steps {
            f64::NEG_INFINITY
        } else {
            node.reward - cost * f64::from(self.game.max_steps())
        };
        let mut upper = idling;
        let mut hope = None;
        let mut lower = (f64::NEG_INFINITY, 0);
        // The most that the rest could be worth with no steps left, if steps were refunded.
        let mut refunded = if self.counts_steps {
            f64::NEG_INFINITY
        } else {
            node.reward
        };
        for (option, child) in self.options_of(node) {
            let event = &self.nodes[child.index()];
            let most = option.reward + event.upper;
            if most > upper || most == upper && hope.is_none() {
                upper = most;
                hope = Some((option, child));
            }
            if event.overtime > 0.0 {
                refunded = refunded.max(event.upper + cost * (1.0 + f64::from(event.overtime)));
            }
            let known = (
                option.reward + event.lower,
                event.span.saturating_add(option.steps + 1),
            );
            if is_better(known, lower) {
                lower = known;
            }
        }
        let overtime = if refunded > upper {
            ((refunded - upper) / cost) as f32
        } else {
            0.0
        };
        self.tighten(id, (upper, overtime), lower);
        hope
    }

    fn is_settled(&self, id: NodeId, target: f64) -> bool {
        let node = &self.nodes[id.index()];
        node.upper <= target || node.upper - node.lower <= self.tolerance
    }

    /// Searches until the node's bounds are close enough, or its upper one is down to `target`. False if
    /// a loop or the limit comes first, and then the node is not entered again in this pass.
    fn improve(&mut self, id: NodeId, target: f64, depth: usize) -> bool {
        if self.is_settled(id, target) {
            return true;
        } else if self.nodes[id.index()].busy_in == self.pass
            || depth > MAX_DEPTH
            || self.work() >= self.limit
            || self.game.is_cancelled()
        {
            return false;
        }
        self.nodes[id.index()].busy_in = self.pass;
        if self.nodes[id.index()].is_chance {
            self.improve_event(id, target, depth);
        } else {
            self.improve_choice(id, target, depth);
        }
        let is_settled = self.is_settled(id, target);
        if is_settled {
            self.nodes[id.index()].busy_in = 0;
        }
        is_settled
    }

    fn improve_choice(&mut self, id: NodeId, target: f64, depth: usize) {
        if self.nodes[id.index()].first == UNEXPANDED {
            self.expand(id);
        }
        let mut tried = None;
        while !self.is_settled(id, target) {
            let hope = self
                .back_up_choice(id)
                .filter(|&(_, child)| tried != Some(child));
            let Some((option, child)) = hope.filter(|_| !self.is_settled(id, target)) else {
                return;
            };
            // An option only has to be shown no better than the best that is known.
            let enough = target.max(self.nodes[id.index()].lower + self.tolerance / 2.0);
            self.improve(
                child,
                enough - option.reward - NOISE * enough.abs().max(1.0),
                depth + 1,
            );
            tried = Some(child);
        }
    }

    fn improve_event(&mut self, id: NodeId, target: f64, depth: usize) {
        let mut may_go_on = true;
        loop {
            self.back_up_event(id);
            let node = self.nodes[id.index()];
            let is_open = |&(_, child): &(f64, NodeId)| !self.is_settled(child, f64::NEG_INFINITY);
            let open: Vec<_> = self.outcomes(node).filter(is_open).collect();
            if !may_go_on || open.is_empty() || self.is_settled(id, target) {
                return;
            }
            // Each outcome that is open is asked to come down by as much.
            let total = node.reward
                + self
                    .outcomes(node)
                    .map(|(chance, child)| chance * self.nodes[child.index()].upper)
                    .sum::<f64>();
            let fall = (total - target) / open.iter().map(|&(chance, _)| chance).sum::<f64>()
                + self.tolerance / 4.0;
            let aims: Vec<_> = open
                .iter()
                .map(|&(_, child)| (child, self.nodes[child.index()].upper - fall))
                .collect();
            for (child, aim) in aims {
                may_go_on &= self.improve(
                    child,
                    if aim.is_nan() { f64::NEG_INFINITY } else { aim },
                    depth + 1,
                );
            }
        }
    }

    /// Halves the gap between a node's bounds again and again, down to `precision`. False if the work ran out.
    pub(super) fn solve(&mut self, id: NodeId, precision: f64, work: usize) -> bool {
        self.limit = self.work().saturating_add(work);
        loop {
            let Node { upper, lower, .. } = self.nodes[id.index()];
            let least = precision
                * if lower.is_finite() {
                    lower.abs().max(1.0)
                } else {
                    1.0
                };
            if upper - lower <= least {
                return true;
            } else if self.work() >= self.limit || self.game.is_cancelled() {
                return false;
            }
            if let Some(ceiling) = &mut self.ceiling {
                ceiling.keep_up_with(self.nodes.len() / 8);
            }
            self.tolerance = ((upper - lower) / 2.0).clamp(least, f64::MAX);
            self.pass += 1;
            self.has_moved = false;
            if !self.improve(id, f64::NEG_INFINITY, 0) && !self.has_moved {
                return self.work() < self.limit;
            }
        }
    }

    /// From below and from above, with so many steps left.
    pub(super) fn bounds(&self, id: NodeId, steps_left: u32) -> [f64; 2] {
        let node = self.nodes[id.index()];
        let missing = (f64::from(node.overtime) - f64::from(steps_left)).max(0.0);
        [
            if node.span <= steps_left {
                node.lower
            } else {
                f64::NEG_INFINITY
            },
            node.upper + self.options.step_cost * missing,
        ]
    }

    /// The steps of the best option that is known, or else of the most hopeful. There are none if it has no option.
    pub(super) fn route(&mut self, id: NodeId) -> Vec<OpId> {
        if self.nodes[id.index()].first == UNEXPANDED {
            self.expand(id);
        }
        let node = self.nodes[id.index()];
        let (position, steps_left) = self.position_of(id);
        let mut best = (self.extremes.over(steps_left)[0], u32::MAX);
        let hope = |&(option, child): &(Opportunity, NodeId)| {
            option.reward + self.nodes[child.index()].upper
        };
        let mut chosen = self
            .options_of(node)
            .max_by(|a, b| hope(a).total_cmp(&hope(b)))
            .map(|(option, _)| option);
        for (option, child) in self.options_of(node) {
            let event = &self.nodes[child.index()];
            let known = (
                option.reward + event.lower,
                event.span.saturating_add(option.steps + 1),
            );
            if known.0.is_finite() && is_better(known, best) {
                best = known;
                chosen = Some(option);
            }
        }
        self.options.layout.restore(position, &mut self.state);
        chosen
            .map(|option| self.options.route(position, &self.state, option))
            .unwrap_or_default()
    }
}

/// Of two values with their spans. Among equals the shorter wins, or a policy might go round for ever.
fn is_better((value, span): (f64, u32), (other, other_span): (f64, u32)) -> bool {
    let is_tie = value.is_finite() && (value - other).abs() <= 10.0 * NOISE * value.abs().max(1.0);
    if is_tie {
        span < other_span
    } else {
        value > other
    }
}
