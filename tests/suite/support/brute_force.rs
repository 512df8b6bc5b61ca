//! The utility of a persona straight from its definition, by trying every episode.

use questlab_task::{OpId, State, Task};
use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Counted {
    AtEnd,
    EachState,
    PerStep,
    PerStepOf(&'static str),
}

pub(crate) struct BruteForce<'t> {
    task: &'t Task,
    /// One for each of the task's queries.
    measures: Vec<(Counted, f64)>,
    known: HashMap<(State, u32), (f64, u32)>,
}

impl<'t> BruteForce<'t> {
    pub(crate) fn new(task: &'t Task, measures: Vec<(Counted, f64)>) -> Self {
        Self {
            task,
            measures,
            known: HashMap::new(),
        }
    }

    fn reward(&self, state: &State, counts: impl Fn(Counted) -> bool) -> f64 {
        let mut total = 0.0;
        for (&(counted, weight), instances) in self.measures.iter().zip(self.task.queries()) {
            for one in instances
                .iter()
                .filter(|one| one.condition().holds(state.view()))
            {
                if counts(counted) {
                    total += weight * one.value(state.view()).unwrap_or(0.0);
                }
            }
        }
        total
    }

    /// Each option, with the best utility and the fewest steps for it from there on.
    fn options(&mut self, state: &State, left: u32) -> Vec<(OpId, f64, u32)> {
        let mut options = Vec::new();
        if left > 0 && !self.task.goal().holds(state.view()) {
            self.task.applicable(state.view(), &mut options);
        }
        let worth = |op| {
            let mut next = state.clone();
            self.task.apply(&mut next, op);
            let earned = self.reward(state, |counted| match counted {
                Counted::PerStepOf(action) => action == self.task.action_name(op),
                other => other == Counted::PerStep,
            });
            let (rest, steps) = self.best(&next, left - 1);
            (op, earned + rest, steps + 1)
        };
        options.into_iter().map(worth).collect()
    }

    /// The best utility, and the fewest steps that earn it. Weights must add up without rounding.
    pub(crate) fn best(&mut self, state: &State, left: u32) -> (f64, u32) {
        if let Some(&known) = self.known.get(&(state.clone(), left)) {
            return known;
        }
        let options = self
            .options(state, left)
            .into_iter()
            .map(|(_, worth, steps)| (worth, steps));
        let onward = options.max_by(|a, b| a.0.partial_cmp(&b.0).unwrap().then(b.1.cmp(&a.1)));
        let (rest, steps) = onward.unwrap_or((self.reward(state, |c| c == Counted::AtEnd), 0));
        let best = (
            self.reward(state, |counted| counted == Counted::EachState) + rest,
            steps,
        );
        self.known.insert((state.clone(), left), best);
        best
    }

    /// The options that lose no utility, and all options.
    pub(crate) fn choices(&mut self, state: &State, left: u32) -> [Vec<OpId>; 2] {
        let options = self.options(state, left);
        let best = options
            .iter()
            .filter(|option| options.iter().all(|other| other.1 <= option.1));
        [
            best.map(|option| option.0).collect(),
            options.iter().map(|option| option.0).collect(),
        ]
    }
}
