//! The exact values of a projected game, for each number of steps left.
//!
//! A forgotten operator leaves the projection as it is, so here it is a wait, allowed whenever
//! the projection does not rule it out. And where no kept operator applies, the real game may be
//! at a dead end, so the player may stop. Every real episode thus has its twin here.

use crate::simulator::{Episode, Game, Utility};
use crate::worth::Worth;
use crate::{Registry, StateId};
use questlab_task::{OpId, Projection, State, Task};

/// The stored values and edges may each be this many times the budget of states.
const ENTRIES_PER_STATE: usize = 32;

pub(super) struct Bound {
    projection: Projection,
    /// In breadth-first order, so the states within so many steps of the start come first.
    states: Registry,
    /// By steps left, and then by state. The last layer also stands for all later ones.
    layers: Vec<Vec<Worth>>,
    is_exact: bool,
}

struct Vertex {
    depth: u32,
    at_end: Worth,
    may_stop: bool,
    /// Where its edges end.
    edges_end: usize,
}

impl Bound {
    pub(super) fn new<U: Utility<Task>>(
        game: Game<'_, Task, U>,
        projection: Projection,
        max_states: usize,
    ) -> Result<Self, TooManyStates> {
        let mut bound = Self {
            is_exact: (0..game.world().operators().len()).all(|op| projection.keeps(OpId::new(op))),
            projection,
            states: Registry::new(game.world().key_words()),
            layers: Vec::new(),
        };
        let (vertices, edges) = bound.explore(game, max_states)?;
        let mut values = 0;
        bound
            .layers
            .push(vertices.iter().map(|vertex| vertex.at_end).collect());
        for left in 1..=game.max_steps() {
            let reachable = vertices.partition_point(|v| v.depth <= game.max_steps() - left);
            let last = &bound.layers[left as usize - 1];
            let mut start = 0;
            let best = |vertex: &Vertex| {
                let edges =
                    &edges[std::mem::replace(&mut start, vertex.edges_end)..vertex.edges_end];
                let onward = edges.iter().map(|&(reward, to)| reward + last[to.index()]);
                onward
                    .chain(vertex.may_stop.then_some(vertex.at_end))
                    .max()
                    .unwrap_or(vertex.at_end)
            };
            let layer: Vec<_> = vertices[..reachable].iter().map(best).collect();
            values += reachable;
            if last.starts_with(&layer) {
                break;
            } else if values > max_states.saturating_mul(ENTRIES_PER_STATE) || game.is_cancelled() {
                return Err(TooManyStates);
            }
            bound.layers.push(layer);
        }
        Ok(bound)
    }

    #[expect(
        clippy::type_complexity,
        reason = "a graph is its vertices and its edges"
    )]
    fn explore<U: Utility<Task>>(
        &mut self,
        game: Game<'_, Task, U>,
        max_states: usize,
    ) -> Result<(Vec<Vertex>, Vec<(Worth, StateId)>), TooManyStates> {
        let task = game.world();
        let utility = game.utility();
        let projection = &self.projection;
        let all = (0..task.operators().len()).map(OpId::new);
        let waits: Vec<_> = all.filter(|&op| !projection.keeps(op)).collect();
        let mut current = game.start();
        let mut next = game.start();
        let mut key = vec![0; task.key_words()];
        let mut options = Vec::new();
        task.write_key(current.state.view(), &mut key);
        self.states.insert(&key);
        let mut vertices = Vec::new();
        let mut edges = Vec::new();
        let mut depths = vec![0];
        // Breadth first, so that a depth is the fewest steps to that state.
        while let Some(&depth) = depths.get(vertices.len()) {
            let id = StateId::new(vertices.len());
            task.restore(self.states.key(id), &mut current.state);
            (current.steps, current.earned) = (depth, 0.0);
            game.options(&current, &mut options);
            options.retain(|&op| projection.keeps(op));
            for &op in &options {
                next.clone_from(&current);
                game.step(&mut next, op);
                task.write_key(next.state.view(), &mut key);
                projection.apply(&mut key);
                let (to, is_new) = self.states.insert(&key);
                depths.extend(is_new.then_some(depth + 1));
                edges.push((Worth::new(next.earned, 1), to));
            }
            let state = &current.state;
            let is_possible = |op: &&OpId| {
                let mut needs = task.operator(**op).precondition().literals().iter();
                needs.all(|&need| !projection.decides(need) || state.view().satisfies(need))
            };
            // All waits lead to the same state, so only the best one matters.
            let rewards = waits
                .iter()
                .filter(is_possible)
                .map(|&op| utility.for_step(state, op));
            if let Some(best) = rewards
                .reduce(f64::max)
                .filter(|_| !game.is_stopped(&current))
            {
                edges.push((Worth::new(best + utility.for_state(state), 1), id));
            }
            let at_end = Worth::new(utility.for_end(state), 0);
            vertices.push(Vertex {
                depth,
                at_end,
                may_stop: options.is_empty(),
                edges_end: edges.len(),
            });
            if depths.len().max(edges.len() / ENTRIES_PER_STATE) > max_states || game.is_cancelled()
            {
                return Err(TooManyStates);
            }
        }
        Ok((vertices, edges))
    }

    /// Whether its values are the true ones, as they are where no operator is forgotten.
    pub(super) fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// At least what the rest of an episode of the game is worth.
    pub(super) fn at<U: Utility<Task>>(
        &self,
        game: Game<'_, Task, U>,
        episode: &Episode<State>,
    ) -> Worth {
        let mut key = vec![0; game.world().key_words()];
        game.world().write_key(episode.state.view(), &mut key);
        self.projection.apply(&mut key);
        let id = self
            .states
            .find(&key)
            .expect("every real episode has its twin");
        let left = (game.max_steps() - episode.steps) as usize;
        self.layers[left.min(self.layers.len() - 1)][id.index()]
    }
}

/// The search needed more states than it was allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooManyStates;
