//! What a player can do next, as *options*: a best walk, and then an *event*.
//!
//! A walk is made of steps that are certain, can be undone, change no number and earn nothing. Any other step
//! is an event. So the search never stops in a corridor, and most of its loops are gone.

use super::layout::{Layout, Position};
use crate::best_first::TotalOrder;
use crate::simulator::{RewardGame, Utility};
use crate::{Registry, StateId};
use indexmap::IndexMap;
use questlab_pddl::hash::{SymbolMap, hash_words};
use questlab_task::{FactId, Literal, OpId, State, Variable};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Where walks reach more states than this, each step is an event instead.
const MAX_WALKED: usize = 2_000;

/// A step from some facts. Steps that have the same outcomes are one event.
#[derive(Clone, Copy)]
pub(super) struct Event {
    pub(super) from: StateId,
    pub(super) op: OpId,
}

#[derive(Clone, Copy)]
pub(super) struct Opportunity {
    /// Of the walk.
    pub(super) reward: f64,
    pub(super) steps: u32,
    pub(super) event: u32,
}

/// What holds for some facts under every number of one signature.
pub(super) struct Place {
    pub(super) options: Box<[Opportunity]>,
    /// Facts that a walk can reach, one for each set of rewards that stopping there would earn.
    pub(super) stops: Box<[StateId]>,
}

#[derive(Clone, Copy)]
struct Label {
    reward: f64,
    steps: u32,
    /// The label before it, and the step from there.
    from: Option<(StateId, OpId)>,
    is_closed: bool,
}

/// All best walks from one state.
struct Walks {
    keys: Registry,
    labels: Vec<Label>,
    /// By event, the label and the step that it is best reached by.
    events: IndexMap<u32, (StateId, OpId)>,
    stops: Vec<(u64, StateId)>,
}

pub(super) struct Options<'g> {
    game: RewardGame<'g>,
    pub(super) layout: Layout<'g>,
    walks: bool,
    /// The least that a step of a walk costs.
    pub(super) step_cost: f64,
    /// The facts of a key that can change only one way.
    one_way: Vec<u64>,
    pub(super) events: SymbolMap<Box<[u64]>, Event>,
    place_keys: Registry,
    pub(super) places: Vec<Place>,
    /// The states that walks have gone through.
    pub(super) walked: usize,
}

impl<'g> Options<'g> {
    pub(super) fn new(game: RewardGame<'g>, walks: bool) -> Self {
        let task = game.world();
        let mut is_made = vec![false; 2 * task.fact_count()];
        for operator in task.operators() {
            let conditional = operator
                .effects()
                .iter()
                .flat_map(|effect| effect.literals());
            for literal in operator.literals().iter().chain(conditional) {
                is_made[literal.index()] = true;
            }
        }
        let is_one_way = |&fact: &FactId| {
            [false, true]
                .iter()
                .any(|&it| !is_made[Literal::new(fact, it).index()])
        };
        let costs = game
            .utility()
            .per_operator
            .iter()
            .filter(|&&reward| reward <= 0.0)
            .map(|reward| 0.0 - reward);
        Self {
            game,
            layout: Layout::new(game),
            walks,
            step_cost: costs.min_by(f64::total_cmp).unwrap_or(0.0),
            one_way: task.key_mask(
                (0..task.fact_count())
                    .map(FactId::new)
                    .filter(is_one_way)
                    .map(Variable::Fact),
            ),
            events: SymbolMap::default(),
            place_keys: Registry::new(2),
            places: Vec::new(),
            walked: 0,
        }
    }

    fn event(&mut self, state: &State, op: OpId, signature: u64) -> u32 {
        let task = self.game.world();
        let mut key = vec![signature];
        for outcome in task.outcomes(op) {
            key.push(self.layout.position_after(state, outcome).facts.index() as u64);
            key.push(task.probability(outcome).unwrap_or(0.0).to_bits());
            key.push(self.game.utility().for_step(state, outcome).to_bits());
            key.extend(
                self.layout
                    .changes(outcome, state)
                    .map(|kind| kind as u64)
                    .chain([u64::MAX]),
            );
        }
        let known = self.events.get_index_of(&key[..]);
        known.unwrap_or_else(|| {
            self.events
                .insert_full(
                    key.into(),
                    Event {
                        from: self.layout.position(state).facts,
                        op,
                    },
                )
                .0
        }) as u32
    }

    /// Dijkstra's search from a state that is not the end. `None` if it reaches too many.
    fn explore(&mut self, start: &State, signature: u64, may_walk: bool) -> Option<Walks> {
        let task = self.game.world();
        let rewards = self.game.utility();
        let first = Label {
            reward: 0.0,
            steps: 0,
            from: None,
            is_closed: false,
        };
        let mut walks = Walks {
            keys: Registry::new(task.key_words()),
            labels: vec![first],
            events: IndexMap::new(),
            stops: Vec::new(),
        };
        let mut key = vec![0; task.key_words()];
        task.write_key(start.view(), &mut key);
        walks.keys.insert(&key);
        let mut state = start.clone();
        let mut next = start.clone();
        let mut choices = Vec::new();
        let mut open = BinaryHeap::from([(TotalOrder(0.0), Reverse(0), Reverse(StateId::new(0)))]);
        while let Some((_, _, Reverse(id))) = open.pop() {
            let label = walks.labels[id.index()];
            if std::mem::replace(&mut walks.labels[id.index()].is_closed, true) {
                continue;
            } else if walks.labels.len() > MAX_WALKED {
                return None;
            }
            self.walked += 1;
            task.restore(walks.keys.key(id), &mut state);
            task.choices(state.view(), &mut choices);
            if let Some((before, op)) = label
                .from
                .filter(|_| choices.is_empty() || task.goal().holds(state.view()))
            {
                // The step that ends the play is an event after all.
                task.restore(walks.keys.key(before), &mut state);
                walks
                    .events
                    .entry(self.event(&state, op, signature))
                    .or_insert((before, op));
                continue;
            }
            let holding = rewards
                .at_end
                .iter()
                .map(|reward| u64::from(reward.gauge.condition().holds(state.view())));
            let earned = hash_words(holding);
            if walks.stops.iter().all(|&(known, _)| known != earned) {
                walks
                    .stops
                    .push((earned, self.layout.position(&state).facts));
            }
            for &op in &choices {
                let mut reward = f64::INFINITY;
                if may_walk
                    && task.is_certain(op)
                    && self.layout.changes(op, &state).next().is_none()
                {
                    task.write_successor_key(state.view(), op, &mut key);
                    self.layout.forget(&mut key);
                    let words = key.iter().zip(walks.keys.key(id)).zip(&self.one_way);
                    if words
                        .into_iter()
                        .all(|((new, old), one_way)| (new ^ old) & one_way == 0)
                    {
                        reward = rewards.for_step(&state, op);
                    }
                    if !rewards.per_state.is_empty() {
                        task.restore(&key, &mut next);
                        reward += rewards.for_state(&next);
                    }
                }
                if reward > -self.step_cost {
                    walks
                        .events
                        .entry(self.event(&state, op, signature))
                        .or_insert((id, op));
                    continue;
                }
                let further = Label {
                    reward: label.reward + reward,
                    steps: label.steps + 1,
                    from: Some((id, op)),
                    is_closed: false,
                };
                let (to, is_new) = walks.keys.insert(&key);
                if is_new {
                    walks.labels.push(further);
                }
                let known = &mut walks.labels[to.index()];
                if is_new || further.reward > known.reward {
                    *known = further;
                    open.push((
                        TotalOrder(further.reward),
                        Reverse(further.steps),
                        Reverse(to),
                    ));
                }
            }
        }
        Some(walks)
    }

    fn walks_from(&mut self, state: &State, signature: u64, may_walk: bool) -> Walks {
        self.explore(state, signature, may_walk).unwrap_or_else(|| {
            self.walks = false;
            self.explore(state, signature, false)
                .expect("it stays in one state")
        })
    }

    /// The position in [`Self::places`] for a position that is not the end. `state` is that of the position.
    pub(super) fn place(&mut self, position: Position, state: &State) -> usize {
        let signature = self.layout.signature(position, state);
        let (id, is_new) = self
            .place_keys
            .insert(&[position.facts.index() as u64, signature]);
        if is_new {
            let Walks {
                labels,
                events,
                stops,
                ..
            } = self.walks_from(state, signature, self.walks);
            let option = |(event, (id, _)): (u32, (StateId, OpId))| Opportunity {
                reward: labels[id.index()].reward,
                steps: labels[id.index()].steps,
                event,
            };
            self.places.push(Place {
                options: events.into_iter().map(option).collect(),
                stops: stops.into_iter().map(|(_, facts)| facts).collect(),
            });
        }
        id.index()
    }

    /// The steps of one of a position's options.
    pub(super) fn route(
        &mut self,
        position: Position,
        state: &State,
        option: Opportunity,
    ) -> Vec<OpId> {
        let signature = self.layout.signature(position, state);
        let walks = self.walks_from(state, signature, option.steps > 0);
        let last = walks.events[&option.event];
        let mut steps: Vec<_> =
            std::iter::successors(Some(last), |&(id, _)| walks.labels[id.index()].from)
                .map(|(_, op)| op)
                .collect();
        steps.reverse();
        steps
    }
}
