//! A lazy expansion queues a node's edges under the node's own estimates.

use super::{Arrival, MAX_JUMP, START, Searcher, Space};
use crate::StateId;
use crate::planner::parts::open_list::{Entry, Priority};
use questlab_pddl::Error;
use questlab_task::OpId;
use rand::seq::SliceRandom;

impl<S: Space> Searcher<'_, S> {
    pub(super) fn expand_lazily(&mut self, id: StateId) -> Result<(), Error> {
        let parent = (id != START).then_some(self.records[id.index()].parent);
        if !self.evaluate(id, true) {
            return Ok(());
        }
        self.expanded += 1;
        // As in LAMA, a new lowest estimate gives the preferred queues further turns.
        let mut is_progress = false;
        for (lowest, &estimate) in self.lowest.iter_mut().zip(&self.estimates) {
            is_progress |= estimate < *lowest;
            *lowest = lowest.min(estimate);
        }
        if is_progress {
            self.open.boost_preferred();
        }
        self.space.operators(&mut self.operators);
        self.space.prune(self.arrival(id), &mut self.operators);
        self.preferred.clear();
        self.space.preferred(&mut self.preferred);
        // A node's edges lie side by side, with the jumps and the preferred ones first. So one
        // queue entry is a range of them.
        let first = self.edges.len();
        self.edges.extend(
            self.preferred
                .iter()
                .filter(|op| self.operators.binary_search(op).is_ok()),
        );
        self.edges[first..].sort_unstable();
        self.operators
            .retain(|op| self.edges[first..].binary_search(op).is_err());
        if self.config.shuffled {
            self.edges[first..].shuffle(&mut self.generator);
            self.operators.shuffle(&mut self.generator);
        }
        if self.config.jumps {
            let is_repeated = |op: &OpId| self.space.repeats(*op) > 1;
            let jumps: Vec<_> = self.edges[first..]
                .iter()
                .copied()
                .filter(is_repeated)
                .collect();
            self.repeats.resize(first, 1);
            self.repeats
                .extend(jumps.iter().map(|&op| self.space.repeats(op)));
            self.edges.splice(first..first, jumps);
        }
        let preferred = first..self.edges.len();
        let heuristics = self.estimates.len();
        self.edges.extend(&self.operators);
        let entry = |end: usize| {
            (first < end).then_some(Entry {
                state: id,
                edges: first as u32..end as u32,
            })
        };
        let Some(all) = entry(self.edges.len()) else {
            return Ok(());
        };
        for heuristic in 0..heuristics {
            let priority = self.priority(id, heuristic);
            self.open.push(heuristic, priority, all.clone());
            if let Some(entry) = entry(preferred.end).filter(|_| self.config.preferred) {
                self.open.push(heuristics + heuristic, priority, entry);
            }
        }
        if self.config.types {
            let kind = Priority::new(self.estimates[0], self.records[id.index()].g);
            self.open.push_by_type(kind, all.clone());
        }
        // Novelty is measured among states with the same estimate (Lipovetzky and Geffner 2017). If
        // the parent is one of those, only facts that it lacks can be new.
        if let Some((novelty, values)) = &mut self.novelty {
            let value = self.estimates[heuristics - 1] as f32;
            values.resize(self.records.len(), f32::NAN);
            let known = parent
                .filter(|parent| values[parent.index()] == value)
                .map(|parent| self.registry.key(parent));
            let rank = match self.space.features() {
                Some(features) => {
                    novelty.of(value.into(), &features.bits, None, &features.distances)
                }
                None => novelty.of(value.into(), self.registry.key(id), known, &[]),
            };
            values[id.index()] = value;
            let priority =
                Priority::new(f64::from(rank) * 1e9 + f64::from(value), self.estimates[0]);
            self.open.push(
                heuristics * (1 + usize::from(self.config.preferred)),
                priority,
                all,
            );
        }
        if self.config.lookahead && is_progress {
            self.look_ahead(id)?;
        }
        Ok(())
    }

    /// Takes as many of the preferred operators as will apply, in their order (Vidal 2004).
    /// The states on the way stay open: the first is queued, and each leads to the next.
    fn look_ahead(&mut self, mut id: StateId) -> Result<(), Error> {
        let mut steps = 0;
        let repeats = |op| {
            if self.config.jumps {
                self.space.repeats(op)
            } else {
                1
            }
        };
        let mut wanted: Vec<_> = self.preferred.iter().map(|&op| (op, repeats(op))).collect();
        while !self.space.is_goal()
            && steps < MAX_JUMP
            && let Some(position) = wanted.iter().position(|&(op, _)| self.space.allows(op))
        {
            let (op, ref mut repeats) = wanted[position];
            let child = self.reach(id, op, repeats)?;
            if *repeats == 0 || child.is_none() {
                wanted.remove(position);
            }
            if self.config.jumps || child.is_some() {
                self.space.enter(self.registry.key(child.unwrap_or(id)));
            }
            if let Some(child) = child {
                // The node may be a known one, whose record has another parent.
                self.space.pass(Arrival {
                    from: Some((id, op)),
                    ..self.arrival(child)
                });
                (id, steps) = (child, steps + 1);
            }
        }
        self.ahead = (steps > 1).then_some(id);
        Ok(())
    }
}
