//! Any PDDL world as an arena. The agent knows the steps that it has seen applicable. Its targets
//! are the goal and, for each action, the nearest such step that it has not taken yet.

use super::{Arena, Survey};
use indexmap::{IndexMap, IndexSet};
use questlab_task::{OpId, State, Task};

/// The states that the agent thinks through before each step.
const MAX_FORESIGHT: usize = 500;

/// One episode in a task that was grounded for playtesting.
pub struct PddlArena<'t> {
    task: &'t Task,
    actions: &'t [String],
    max_steps: usize,
    state: State,
    /// Each known step, with how deep in the world it was first seen, and whether it was taken.
    known: IndexMap<OpId, (f64, bool)>,
    depth: f64,
    /// For each target of the last survey, the first step towards it. `None` is the goal.
    first_steps: IndexMap<Option<OpId>, OpId>,
    steps: Vec<OpId>,
}

impl<'t> PddlArena<'t> {
    /// The parameters are the goal's, one for each of `actions`, and that of exploration.
    pub fn new(task: &'t Task, actions: &'t [String], max_steps: usize) -> Self {
        Self {
            task,
            actions,
            max_steps,
            state: task.initial_state(),
            known: IndexMap::new(),
            depth: 0.0,
            first_steps: IndexMap::new(),
            steps: Vec::new(),
        }
    }

    /// The steps taken.
    pub fn steps(&self) -> &[OpId] {
        &self.steps
    }
}

impl Arena for PddlArena<'_> {
    type Target = Option<OpId>;

    fn survey(&mut self, survey: &mut Survey<Option<OpId>>) -> bool {
        let task = self.task;
        let mut applicable = Vec::new();
        task.applicable(self.state.view(), &mut applicable);
        for &op in &applicable {
            _ = self.known.entry(op).or_insert((self.depth + 1.0, false));
        }
        (survey.nearest, survey.position) = (vec![None; 1 + self.actions.len()], [self.depth, 0.0]);
        self.first_steps.clear();

        let mut states = IndexSet::from([self.state.clone()]);
        let mut routes = vec![(None, 1.0)];
        for next in 0..MAX_FORESIGHT {
            let Some((state, &(first, distance))) =
                states.get_index(next).cloned().zip(routes.get(next))
            else {
                break;
            };
            task.applicable(state.view(), &mut applicable);
            for (op, &(depth, is_taken)) in applicable
                .iter()
                .filter_map(|op| Some((*op, self.known.get(op)?)))
            {
                let first = first.unwrap_or(op);
                let mut after = state.clone();
                task.apply(&mut after, op);
                if task.goal().holds(after.view()) {
                    self.first_steps.entry(None).or_insert(first);
                    survey.nearest[0].get_or_insert((None, distance));
                } else if is_taken && states.insert(after) {
                    routes.push((Some(first), distance + 1.0));
                }
                if !is_taken && !self.first_steps.contains_key(&Some(op)) {
                    self.first_steps.insert(Some(op), first);
                    survey.frontier.push((Some(op), [depth, 0.0]));
                    let kind = self
                        .actions
                        .iter()
                        .position(|action| action == task.action_name(op));
                    if let Some(kind) = kind {
                        _ = survey.nearest[1 + kind].get_or_insert((Some(op), distance))
                    }
                }
            }
        }
        self.steps.len() < self.max_steps && !task.goal().holds(self.state.view())
    }

    fn pursue(&mut self, target: Option<OpId>) {
        let step = self.first_steps[&target];
        self.task.apply(&mut self.state, step);
        self.steps.push(step);
        self.depth = self.known[&step].0;
        self.known[&step].1 = true;
    }
}
