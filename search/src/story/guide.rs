//! Relaxed plans for the story's goal, and for finishing a path.
//!
//! A path needs more than its goal: a chain of its character's steps must link the two. So its relaxed plan is the cheapest
//! such chain, with all that the chain's steps need.

use super::paths::Path;
use super::task::{GoalId, StoryTask};
use crate::planner::{Exploration, GOAL, Proposition, Relaxation, RelaxedPlan, UNREACHED};
use bitvec::vec::BitVec;
use questlab_pddl::lifted::ObjectId;
use questlab_task::{Literal, OpId, StateRef};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

/// The size of a relaxed plan, and its operators.
pub(super) type Estimate = (usize, Vec<OpId>);

pub(super) struct Guide<'s> {
    story: &'s StoryTask,
    relaxation: Relaxation,
    exploration: Exploration,
    /// Reading a plan back uses up the exploration's own.
    supporters: Vec<u32>,
    plan: RelaxedPlan,
    /// One for each operator's precondition, and then one for each goal.
    targets: Vec<Proposition>,
}

/// How a chain came to a literal.
#[derive(Clone, Copy)]
struct Arrival {
    from: Literal,
    /// `None` for a delegated goal.
    op: Option<OpId>,
}

impl<'s> Guide<'s> {
    pub(super) fn new(story: &'s StoryTask) -> Self {
        let preconditions = story
            .motivated
            .operators()
            .iter()
            .map(|it| it.precondition());
        let conditions = preconditions.chain(story.goals.iter().map(|it| &it.condition));
        let conditions: Vec<_> = conditions.map(|it| vec![it]).collect();
        let (relaxation, targets) = Relaxation::with_targets(&story.motivated, true, &conditions);
        Self {
            story,
            exploration: Exploration::new(&relaxation),
            supporters: Vec::new(),
            plan: RelaxedPlan::new(story.task()),
            relaxation,
            targets,
        }
    }

    /// About the basic steps of one estimate.
    pub(super) fn effort(&self) -> u64 {
        500 + 2 * self.relaxation.size()
    }

    /// The estimates that follow are for this state.
    pub(super) fn enter(&mut self, state: StateRef<'_>) {
        self.exploration.run::<true>(&self.relaxation, state, true);
        self.supporters.clone_from(&self.exploration.supporters);
    }

    fn cost(&self, proposition: Proposition) -> Option<u64> {
        Some(self.exploration.costs[proposition as usize])
            .filter(|&it| it != UNREACHED)
            .map(u64::from)
    }

    fn of_goal(&self, goal: GoalId) -> Proposition {
        self.targets[self.story.agents.len() + goal]
    }

    fn plan_for(&mut self, wanted: &[Proposition], mut steps: Vec<OpId>) -> Estimate {
        self.plan.clear();
        self.exploration.supporters.clone_from(&self.supporters);
        self.plan
            .support(&self.relaxation, &mut self.exploration, wanted);
        steps.retain(|op| self.plan.repeats[op.index()] == 0);
        let size = self.plan.cost as usize + steps.len();
        steps.extend(self.plan.steps.iter().map(|it| it.op));
        (size, steps)
    }

    /// Whether a character could come to have a reason for an operator, by steps that could come to apply.
    fn may_be_explained(
        &self,
        op: OpId,
        character: ObjectId,
        leads: &mut HashMap<GoalId, BitVec>,
    ) -> bool {
        let story = self.story;
        let makes = &story.may_make[op.index()];
        let serves = |&id: &GoalId| {
            let goal = &story.goals[id];
            let is_usable = |op: OpId| self.cost(self.targets[op.index()]).is_some();
            self.cost(self.of_goal(id)).is_some()
                && (goal.is_opaque()
                    || makes.iter().any(|&it| goal.may_follow_from(it)) && {
                        let leads = leads
                            .entry(id)
                            .or_insert_with(|| story.leads_to(goal, is_usable));
                        makes.iter().any(|it| leads[it.index()])
                    })
        };
        story
            .intentions
            .get(&character)
            .into_iter()
            .flatten()
            .any(serves)
    }

    /// `None` if no story goes on from the state that was entered. It plans again without the steps that can have no reason.
    pub(super) fn for_story(&mut self, state: StateRef<'_>) -> Option<Estimate> {
        let mut leads = HashMap::new();
        let mut barred = Vec::new();
        let estimate = loop {
            if self.cost(GOAL).is_none() {
                break None;
            }
            let (size, steps) = self.plan_for(&[GOAL], Vec::new());
            let is_hopeless = |&&op: &&OpId| {
                !self
                    .story
                    .agents(op)
                    .iter()
                    .all(|&it| self.may_be_explained(op, it, &mut leads))
            };
            let hopeless: Vec<_> = steps
                .iter()
                .filter(is_hopeless)
                .map(|&op| Some(op))
                .collect();
            if hopeless.is_empty() {
                break Some((size, steps));
            }
            let actions = (0..)
                .zip(&self.relaxation.operators)
                .filter(|(_, op)| hopeless.contains(op));
            for (action, _) in actions {
                self.exploration.set_barred(action, true);
                barred.push(action);
            }
            self.enter(state);
        };
        barred
            .into_iter()
            .for_each(|action| self.exploration.set_barred(action, false));
        estimate
    }

    /// `None` if the path cannot be finished.
    pub(super) fn for_path(&mut self, id: GoalId, path: &Path) -> Option<Estimate> {
        let story = self.story;
        let goal = &story.goals[id];
        self.cost(self.of_goal(id))?;
        let mut wanted = vec![self.of_goal(id)];
        if goal.is_opaque() {
            return Some(self.plan_for(&wanted, Vec::new()));
        }
        // Dijkstra's algorithm over the links. The path's own link counts as an end only if a step makes it anew.
        let ends = goal.literals();
        let mut arrivals = HashMap::new();
        let mut open = BinaryHeap::from([Reverse((0, path.link, None, None))]);
        let mut end = None;
        while let Some(Reverse((cost, literal, from, op))) = open.pop() {
            let arrival = from.map(|from| Arrival { from, op });
            if arrival.is_some() && ends.contains(&literal) {
                end = arrival;
                break;
            } else if arrivals.contains_key(&literal)
                || arrival.is_some() && path.labels.contains(&literal.fact())
            {
                continue;
            }
            arrivals.insert(literal, arrival);
            let mut reach = |literals: &[Literal], more: u64, op| {
                let useful = literals.iter().filter(|&&it| goal.may_follow_from(it));
                open.extend(useful.map(|&next| Reverse((cost + more, next, Some(literal), op))));
            };
            if let Some(&delegated) = story.delegations.get(&literal) {
                self.cost(self.of_goal(delegated))
                    .inspect(|&more| reach(&story.goals[delegated].literals(), more, None));
                continue;
            }
            for &op in story.readers[literal.index()]
                .iter()
                .filter(|&&op| story.may_carry(op, goal.character))
            {
                self.cost(self.targets[op.index()])
                    .inspect(|more| reach(&story.may_make[op.index()], 1 + more, Some(op)));
            }
        }
        let mut steps = Vec::new();
        for Arrival { from, op } in std::iter::successors(Some(end?), |it| arrivals[&it.from]) {
            wanted.push(op.map_or_else(
                || self.of_goal(story.delegations[&from]),
                |op| self.targets[op.index()],
            ));
            steps.extend(op);
        }
        // The chain's last step brings about a plain goal by itself.
        let skipped = usize::from(ends.len() == 1);
        Some(self.plan_for(&wanted[skipped..], steps))
    }
}
