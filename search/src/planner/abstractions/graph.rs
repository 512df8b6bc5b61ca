//! An abstract state space, its goal distances, and the least costs that keep them.

use crate::planner::collections::cost_queue::CostQueue;
use crate::planner::collections::lists::Lists;

/// Costs and distances stop here, which stands in for infinity where an operator is on no plan.
pub(super) const CEILING: u32 = 1 << 28;
pub(super) const UNREACHED: u32 = u32::MAX;
/// The number of a state that is on no plan.
pub(super) const DEAD: u32 = u32::MAX;

/// A transition between two different states.
#[derive(Clone, Copy)]
pub(super) struct Transition {
    pub(super) source: u32,
    pub(super) target: u32,
    pub(super) label: u32,
}

#[derive(Clone, Copy, Default)]
struct Edge {
    source: u32,
    label: u32,
}

/// A *label* stands for operators that have the same transitions. One in no label loops everywhere.
#[derive(Default)]
pub(super) struct Graph {
    /// Where the edges into each state begin, and where the last end.
    starts: Vec<u32>,
    edges: Vec<Edge>,
    /// In ascending order.
    goals: Vec<u32>,
    pub(super) labels: Lists,
    /// Whether each label also leads from some state to itself.
    loops: Vec<bool>,
}

/// The buffers for one graph at a time, and the work that has been done with them.
pub(super) struct Solver {
    queue: CostQueue,
    label_costs: Vec<u32>,
    pub(super) distances: Vec<u32>,
    /// For each label, the least cost that keeps the distances. It may be below 0.
    pub(super) needed: Vec<i32>,
    pub(super) work: u64,
}

impl Graph {
    pub(super) fn new(
        states: usize,
        transitions: &[Transition],
        mut goals: Vec<u32>,
        labels: Lists,
        loops: Vec<bool>,
    ) -> Self {
        goals.sort_unstable();
        let mut starts = vec![0; states + 1];
        for transition in transitions {
            starts[transition.target as usize] += 1;
        }
        for state in 0..states {
            starts[state + 1] += starts[state];
        }
        let mut edges = vec![Edge::default(); transitions.len()];
        for &Transition {
            source,
            target,
            label,
        } in transitions
        {
            starts[target as usize] -= 1;
            edges[starts[target as usize] as usize] = Edge { source, label };
        }
        Self {
            starts,
            edges,
            goals,
            labels,
            loops,
        }
    }

    pub(super) fn state_count(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    pub(super) fn is_goal(&self, state: u32) -> bool {
        self.goals.binary_search(&state).is_ok()
    }

    pub(super) fn size(&self) -> u64 {
        (self.starts.len() + self.edges.len() + self.labels.total()) as u64
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Edge>() * self.size() as usize
    }

    #[inline]
    fn edges_into(&self, state: u32) -> &[Edge] {
        &self.edges[self.starts[state as usize] as usize..self.starts[state as usize + 1] as usize]
    }

    fn transitions(&self) -> impl Iterator<Item = Transition> {
        (0..self.state_count() as u32).flat_map(|target| {
            self.edges_into(target)
                .iter()
                .map(move |&Edge { source, label }| Transition {
                    source,
                    target,
                    label,
                })
        })
    }

    /// For each state, whether one of `targets` can be reached from it.
    fn leads_to(&self, targets: &[u32]) -> Vec<bool> {
        let mut is_reached = vec![false; self.state_count()];
        let mut open = targets.to_vec();
        while let Some(state) = open.pop() {
            if !std::mem::replace(&mut is_reached[state as usize], true) {
                let sources = self.edges_into(state).iter().map(|edge| edge.source);
                open.extend(sources.filter(|&source| !is_reached[source as usize]));
            }
        }
        is_reached
    }

    /// For each state, whether it can be reached from `start`, which may be dead.
    fn reached_from(&self, start: u32) -> Vec<bool> {
        let turned = |it: Transition| Transition {
            source: it.target,
            target: it.source,
            ..it
        };
        let reversed: Vec<_> = self.transitions().map(turned).collect();
        let reversed = Self::new(
            self.state_count(),
            &reversed,
            Vec::new(),
            Lists::default(),
            Vec::new(),
        );
        reversed.leads_to(&Vec::from_iter((start != DEAD).then_some(start)))
    }

    /// Only the states on a way to a goal, from `start` if there is one, and each old state's new number.
    pub(super) fn trimmed(self, start: Option<u32>) -> (Self, Vec<u32>) {
        let is_reachable = start.map_or(vec![true; self.state_count()], |start| {
            self.reached_from(start)
        });
        let mut numbers = vec![DEAD; self.state_count()];
        let mut count = 0;
        for (state, is_alive) in self.leads_to(&self.goals).into_iter().enumerate() {
            if is_alive && is_reachable[state] {
                numbers[state] = count;
                count += 1;
            }
        }
        if count as usize == numbers.len() {
            return (self, numbers);
        }
        let new = |state: u32| Some(numbers[state as usize]).filter(|&number| number != DEAD);
        let renumbered = |it: Transition| {
            Some(Transition {
                source: new(it.source)?,
                target: new(it.target)?,
                ..it
            })
        };
        let transitions: Vec<_> = self.transitions().filter_map(renumbered).collect();
        let goals = self.goals.iter().filter_map(|&goal| new(goal)).collect();
        (
            Self::new(count as usize, &transitions, goals, self.labels, self.loops),
            numbers,
        )
    }

    /// Takes what each label needs off the costs of its operators.
    pub(super) fn pay(&self, needed: &[i32], costs: &mut [u32]) {
        for (operators, &needed) in self
            .labels
            .iter()
            .zip(needed)
            .filter(|(_, needed)| **needed != 0)
        {
            for &op in operators {
                let cost = &mut costs[op as usize];
                if *cost < CEILING {
                    *cost = (*cost as i32 - needed).min(CEILING as i32) as u32;
                }
            }
        }
    }
}

impl Solver {
    pub(super) fn new() -> Self {
        Self {
            queue: CostQueue::new(),
            label_costs: Vec::new(),
            distances: Vec::new(),
            needed: Vec::new(),
            work: 0,
        }
    }

    /// Finds the goal distances under some costs. With `rim`, none is higher than that state's,
    /// which is the *perimeter* saturator. Says whether any is above 0 and finite.
    pub(super) fn measure(&mut self, graph: &Graph, costs: &[u32], rim: Option<u32>) -> bool {
        let Self {
            queue,
            label_costs,
            distances,
            work,
            ..
        } = self;
        label_costs.clear();
        let cheapest = |operators: &[u32]| operators.iter().map(|&op| costs[op as usize]).min();
        label_costs.extend(
            graph
                .labels
                .iter()
                .map(|operators| cheapest(operators).unwrap_or(0)),
        );
        distances.clear();
        distances.resize(graph.state_count(), UNREACHED);
        *work +=
            30 + (graph.labels.total() + 2 * graph.labels.len() + graph.state_count() / 4) as u64;
        queue.clear();
        for &goal in &graph.goals {
            distances[goal as usize] = 0;
            queue.push(0, goal);
        }
        let mut highest = 0;
        while let Some((distance, state)) = queue.pop() {
            if distance > distances[state as usize] {
                continue;
            }
            highest = distance;
            if rim.is_some_and(|rim| distances[rim as usize] <= distance) {
                for other in distances.iter_mut() {
                    *other = distance.min(*other);
                }
                break;
            }
            let edges = graph.edges_into(state);
            *work += 8 + 3 * edges.len() as u64 / 2;
            for &Edge { source, label } in edges {
                let through = (distance + label_costs[label as usize]).min(CEILING);
                if through < distances[source as usize] {
                    distances[source as usize] = through;
                    queue.push(through, source);
                }
            }
        }
        highest > 0
    }

    /// Whether a transition of the graph last measured brings the goal nearer by all that it costs.
    pub(super) fn is_on_cheapest_path(
        &self,
        Transition {
            source,
            target,
            label,
        }: Transition,
    ) -> bool {
        self.distances[target as usize].checked_add(self.label_costs[label as usize])
            == Some(self.distances[source as usize])
    }

    /// Fills `needed` for the distances last measured, in a graph that has been trimmed.
    pub(super) fn saturate(&mut self, graph: &Graph) {
        let Self {
            needed, distances, ..
        } = self;
        needed.clear();
        needed.extend(
            graph
                .loops
                .iter()
                .map(|&loops| if loops { 0 } else { -(CEILING as i32) }),
        );
        for (target, &after) in (0..).zip(distances.iter()) {
            for &Edge { source, label } in graph.edges_into(target) {
                let drop = distances[source as usize] as i32 - after as i32;
                needed[label as usize] = needed[label as usize].max(drop);
            }
        }
        self.work += graph.size() + 2 * graph.state_count() as u64;
    }
}
