//! A person walking through a world, one step at a time.

use crate::ground_planner::{bounded, take};
use crate::lifted_planner::{LiftedPlanner, is_too_large, small};
use crate::plan_report::PlanStatus;
use crate::request::PlanRequest;
use questlab_analysis::{goal_status, why, why_not};
use questlab_pddl::lifted::{ActionId, GroundAction};
use questlab_pddl::successors::{Successors, UNBOUND};
use questlab_pddl::{Diagnostic, Error, Model, PlanText, Source, Step, Verdict, counted};
use questlab_search::Seed;
use questlab_search::nondeterministic::{self, PolicyOutcome};
use questlab_search::planner::{Limits, Outcome, Preset, Strategy};
use questlab_task::{GroundOptions, OpId, State, Task};
use rand::RngExt;
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::BTreeSet;
use std::ops::ControlFlow;

/// Enough to prove the best plan of a small world, so that following hints goes nowhere twice.
const HINT_EXPANSIONS: u64 = 200_000;

/// In a world that is not grounded, the menu has so many steps of each action, and gives a join so many of its own to find them.
const LISTED_PER_ACTION: usize = 20;
const LISTING_JOIN_STEPS: usize = 1_000_000;

/// The whole world, which lists the applicable actions.
#[derive(Clone, Debug)]
struct Grounded {
    task: Task,
    /// Unlike the model, it also knows how the constraints stand.
    state: State,
}

/// A world, and the steps that were taken in it. It owns all its data.
#[derive(Clone, Debug)]
pub struct PlaySession {
    start: Model,
    options: GroundOptions,
    /// `None` if it is large.
    grounded: Option<Grounded>,
    steps: Vec<Step>,
    /// The task as it stands after the steps.
    now: Model,
    choices: Vec<String>,
    has_more_choices: bool,
    /// Of the dice. The same step in the same place has the same outcome, so undoing does not roll again.
    seed: Seed,
}

/// What some steps, or taking one back, did to the facts and values.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Changes {
    /// What no longer holds.
    pub removed: Vec<String>,
    /// What holds now and did not before.
    pub added: Vec<String>,
}

/// The planner's advice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Hint {
    /// These steps reach the goal. There are none if it is reached. Under chance they do so with luck, and no
    /// outcome puts it out of reach.
    Plan(Vec<String>),
    /// These outcomes reach the goal, and no way is known that is sure to.
    Gamble(Vec<String>),
    /// The goal cannot be reached from here.
    Unreachable,
    /// The planner found no plan within its limits.
    Unknown,
}

/// How a session stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PlayReport {
    /// The steps taken.
    pub plan: Vec<String>,
    /// Whether the goal holds after them.
    pub goal_reached: bool,
}

fn read_steps(text: &str) -> Result<PlanText, Error> {
    PlanText::read(&Source::new("input", text))
}

fn lines(model: &Model) -> Vec<String> {
    [model.initial_lines(), model.derived_lines()].concat()
}

/// Some steps that apply at a model's start, and whether there may be more.
fn lifted_choices(model: &Model) -> Result<(Vec<String>, bool), Error> {
    let mut successors = Successors::new(model)?;
    let start = successors.initial_state();
    let mut choices = Vec::new();
    let mut has_more = false;
    for (action, schema) in (0..).map(ActionId::new).zip(&model.actions) {
        let mut steps = BTreeSet::new();
        let mut join_steps = 0;
        let open = vec![UNBOUND; schema.parameters.len()];
        let flow = successors.instances(action, open, &start, &mut |answer| {
            join_steps += 1;
            if join_steps > LISTING_JOIN_STEPS
                || answer.is_some() && steps.len() == LISTED_PER_ACTION
            {
                return ControlFlow::Break(());
            }
            steps.extend(answer.map(|arguments| GroundAction {
                action,
                arguments: arguments.to_vec(),
            }));
            ControlFlow::Continue(())
        });
        has_more |= flow.is_break();
        steps.retain(|step| successors.take(step, &start).is_some());
        choices.extend(steps.iter().map(|step| model.step(step).to_string()));
    }
    choices.dedup();
    Ok((choices, has_more))
}

impl PlaySession {
    /// A session at the start of a task.
    pub fn new(model: Model, options: GroundOptions) -> Result<Self, Error> {
        let whole = options.for_playtesting().with_chance();
        let may_be_lifted = LiftedPlanner::takes(&model, &PlanRequest::default()).is_ok();
        let task = match Task::ground(
            &model,
            &[],
            &if may_be_lifted { small(&whole) } else { whole },
        ) {
            Err(error) if may_be_lifted && is_too_large(&error) => None,
            task => Some(task?),
        };
        let mut session = Self {
            now: model.clone(),
            start: model,
            options,
            grounded: task.map(|task| Grounded {
                state: task.initial_state(),
                task,
            }),
            steps: Vec::new(),
            choices: Vec::new(),
            has_more_choices: false,
            seed: Seed::new(1),
        };
        session.restart(&[])?;
        Ok(session)
    }

    /// The same, with other dice for the steps to come.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self {
            seed: Seed::new(seed),
            ..self
        }
    }

    /// The steps that can be taken now, once for each of their outcomes.
    pub fn outcomes(&self) -> Vec<String> {
        let Some(Grounded { task, state }) = &self.grounded else {
            return self.choices.clone();
        };
        let mut choices = Vec::new();
        task.choices(state.view(), &mut choices);
        choices
            .into_iter()
            .flat_map(|op| task.outcomes(op))
            .map(|op| task.operator_name(op))
            .collect()
    }

    /// A world with chance is always grounded.
    fn with_dice(&self) -> Option<&Grounded> {
        self.grounded.as_ref().filter(|_| self.start.has_chance())
    }

    /// Under chance: the steps with their outcomes, and where they lead from a state after so many others.
    fn rolled(
        &self,
        task: &Task,
        mut state: State,
        earlier: usize,
        steps: &[Step],
    ) -> Result<(Model, Vec<Step>), Error> {
        let mut rolled = Vec::new();
        for (position, step) in (earlier..).zip(steps) {
            let roll = |op| task.outcome_at(op, self.seed.at(position).generator().random());
            let Some(outcome) = task
                .find_applicable(state.view(), step)
                .or_else(|| task.find_choice(state.view(), step).map(roll))
            else {
                let choice = Step::new(
                    &step.action,
                    step.arguments.iter().filter(|word| !word.starts_with('#')),
                );
                if let Some(op) = task.find_choice(state.view(), &choice) {
                    let outcomes = counted(task.outcomes(op).len(), "outcome");
                    return Err(
                        Diagnostic::error(format!("{step}: that step has {outcomes}")).into(),
                    );
                }
                task.model_at(&self.start, state.view())
                    .after(&PlanText::new([choice]))?;
                return Err(Diagnostic::error(format!(
                    "{step}: one of its outcomes has an effect with no defined value"
                ))
                .into());
            };
            task.apply(&mut state, outcome);
            rolled.push(task.step(outcome));
        }
        Ok((task.model_at(&self.start, state.view()), rolled))
    }

    /// The task as it stands, as a model that starts here.
    pub fn now(&self) -> &Model {
        &self.now
    }

    /// The steps taken.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The steps that can be taken now.
    pub fn choices(&self) -> &[String] {
        &self.choices
    }

    /// Whether the world is so large that [`Self::choices`] may leave some out. They can be taken all the same.
    pub fn has_more_choices(&self) -> bool {
        self.has_more_choices
    }

    /// Takes the steps of a text, written as in a plan file. An error says what blocks one, and
    /// changes nothing. Under chance the dice decide, unless a step names its outcome, as in `(fight orc #2)`.
    pub fn take(&mut self, steps: &str) -> Result<Changes, Error> {
        let steps = read_steps(steps)?;
        if let Some(Grounded { task, state }) = self.with_dice() {
            let (next, steps) =
                self.rolled(task, state.clone(), self.steps.len(), steps.steps())?;
            return self.advance(next, &steps);
        }
        let next = self.now.after(&steps)?;
        self.advance(next, steps.steps())
    }

    /// Takes the last step back. `None` at the start.
    pub fn undo(&mut self) -> Result<Option<Changes>, Error> {
        let earlier = self.steps.split_last().map(|(_, earlier)| earlier.to_vec());
        earlier.map(|steps| self.restart(&steps)).transpose()
    }

    /// What keeps an action from being taken, in words. It may lack some arguments.
    pub fn why_not(&self, action: &str) -> Result<String, Error> {
        why_not(&self.now, &read_steps(action)?)
    }

    /// The facts and values as they stand, and then the derived facts.
    pub fn state(&self) -> Vec<String> {
        lines(&self.now)
    }

    /// Why a fact holds or does not, in words. A derived one is traced through its rules.
    pub fn why(&self, fact: &str) -> Result<String, Error> {
        why(&self.now, fact, &self.options)
    }

    /// Asks the planner within `limits`, through which another thread can cancel it.
    pub fn hint(&self, limits: &Limits) -> Result<Hint, Error> {
        let Some(Grounded { task, state }) = &self.grounded else {
            return self.lifted_hint(limits);
        };
        let operators: Vec<_> = (0..task.operators().len()).map(OpId::new).collect();
        let task = task
            .part(&operators, state.view(), task.goal())
            .for_planning();
        let mut limits = limits.clone();
        limits.max_expansions.get_or_insert(HINT_EXPANSIONS);
        if task.has_chance()
            && let PolicyOutcome::Solved(policy) = nondeterministic::solve(&task, &limits)?
        {
            return Ok(Hint::Plan(
                policy
                    .luckiest_play()
                    .into_iter()
                    .map(|op| task.choice(op).to_string())
                    .collect(),
            ));
        }
        let preset = if task.has_no_negative_costs() {
            Preset::Anytime
        } else {
            Preset::First
        };
        Ok(
            match Strategy::new(preset, &task, 1)
                .run(&task, &limits, |_| {})?
                .outcome
            {
                Outcome::Solved(plan) if task.has_chance() => {
                    Hint::Gamble(task.operator_names(&plan.steps))
                }
                Outcome::Solved(plan) => Hint::Plan(task.operator_names(&plan.steps)),
                Outcome::Unsolvable => Hint::Unreachable,
                _ => Hint::Unknown,
            },
        )
    }

    fn lifted_hint(&self, limits: &Limits) -> Result<Hint, Error> {
        let request = PlanRequest {
            explain_for: None,
            ..PlanRequest::default()
        };
        let found = LiftedPlanner::new(&self.now, request)?.run(&bounded(limits), &mut |_| {})?;
        Ok(match found.plan {
            Some(plan) => Hint::Plan(plan),
            None if found.status == PlanStatus::Unsolvable => Hint::Unreachable,
            None => Hint::Unknown,
        })
    }

    /// The steps taken, and whether they reach the goal.
    pub fn report(&self) -> PlayReport {
        let goal_reached = match &self.grounded {
            Some(Grounded { task, state }) => task.goal().holds(state.view()),
            None => goal_status(&self.now).iter().all(|&(_, holds)| holds),
        };
        PlayReport {
            plan: self.steps.iter().map(Step::to_string).collect(),
            goal_reached,
        }
    }

    /// The steps as a plan file, with their cost if they reach the goal.
    pub fn plan_text(&self) -> String {
        let plan = PlanText::new(self.steps.clone());
        match self.start.validate(&plan) {
            Verdict::Valid(cost) => PlanText::write(&plan.calls(), cost, !self.start.has_metric()),
            Verdict::Invalid(_) | Verdict::Unknown(_) => plan.calls().join("\n") + "\n",
        }
    }

    /// Makes these the steps taken.
    fn restart(&mut self, steps: &[Step]) -> Result<Changes, Error> {
        let next = match self.with_dice() {
            Some(Grounded { task, .. }) => self.rolled(task, task.initial_state(), 0, steps)?.0,
            None => self.start.after(&PlanText::new(steps.to_vec()))?,
        };
        self.steps.clear();
        if let Some(Grounded { task, state }) = &mut self.grounded {
            *state = task.initial_state();
        }
        self.advance(next, steps)
    }

    /// Adds steps, which lead to `next`.
    fn advance(&mut self, next: Model, steps: &[Step]) -> Result<Changes, Error> {
        let [before, after] = [&self.now, &next].map(|model| BTreeSet::from_iter(lines(model)));
        if let Some(Grounded { task, state }) = &mut self.grounded {
            for step in steps {
                take(task, state, step);
            }
            let mut applicable = Vec::new();
            task.choices(state.view(), &mut applicable);
            self.choices = applicable
                .into_iter()
                .map(|op| task.choice(op).to_string())
                .collect();
        } else {
            (self.choices, self.has_more_choices) = lifted_choices(&next)?;
        }
        self.now = next;
        self.steps.extend_from_slice(steps);
        Ok(Changes {
            removed: before.difference(&after).cloned().collect(),
            added: after.difference(&before).cloned().collect(),
        })
    }
}
