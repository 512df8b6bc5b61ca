//! The planner's own best-first loop against the generic one, both as blind search.

use criterion::Criterion;
use questlab_search::best_first::{Frontier, Graph, TotalOrder, best_first};
use questlab_search::planner::{Config, HeuristicKind, Limits, solve};
use questlab_search::{Registry, StateId};
use questlab_task::{OpId, State, Task};
use std::ops::ControlFlow;

const EXPANSIONS: u64 = 200_000;

struct Blind<'t> {
    task: &'t Task,
    registry: Registry,
    state: State,
    key: Vec<u64>,
    applicable: Vec<OpId>,
    expanded: u64,
}

impl Graph for Blind<'_> {
    type Edge = OpId;
    type Cost = f64;
    type Priority = TotalOrder;
    type Answer = ();

    fn expand(
        &mut self,
        node: StateId,
        TotalOrder(g): TotalOrder,
        frontier: &mut Frontier<Self>,
    ) -> ControlFlow<()> {
        self.task.restore(self.registry.key(node), &mut self.state);
        let state = self.state.view();
        if self.task.goal().holds(state) || self.expanded == EXPANSIONS {
            return ControlFlow::Break(());
        }
        self.expanded += 1;
        self.task.applicable(state, &mut self.applicable);
        for &op in &self.applicable {
            self.task.write_successor_key(state, op, &mut self.key);
            let (child, _) = self.registry.insert(&self.key);
            let g = g + self.task.operator(op).cost(state);
            if frontier.reach(child, g, node, op) {
                frontier.push(child, TotalOrder(g));
            }
        }
        ControlFlow::Continue(())
    }
}

fn generic(task: &Task) -> u64 {
    let state = task.initial_state();
    let mut key = vec![0; task.key_words()];
    task.write_key(state.view(), &mut key);
    let mut registry = Registry::new(key.len());
    registry.insert(&key);
    let mut blind = Blind {
        task,
        registry,
        state,
        key,
        applicable: Vec::new(),
        expanded: 0,
    };
    best_first(&mut blind, 0.0, TotalOrder(0.0));
    blind.expanded
}

pub(crate) fn compare(criterion: &mut Criterion, task: &Task) {
    let mut limits = Limits::default();
    limits.max_expansions = Some(EXPANSIONS);
    let config = Config::weighted(HeuristicKind::Blind, 1.0);
    let planner = || solve(task, &config, &limits).unwrap().expanded;
    assert_eq!((planner(), generic(task)), (EXPANSIONS, EXPANSIONS));
    let mut group = criterion.benchmark_group("best-first");
    group.bench_function("planner", |bench| bench.iter(planner));
    group.bench_function("generic", |bench| bench.iter(|| generic(task)));
}
