//! Checks a story on the lifted model: that it is a plan, and that each character has a reason for each step.

mod paths;
mod proof;
mod world;

use super::obstacle::Obstacle;
use super::{Evaluation, Failure, Verdict};
use crate::input::diagnostic::{Diagnostic, counted};
use crate::lifted::number::sum;
use crate::lifted::{ActionId, GroundAction, Model, ObjectId};
use crate::plan::{PlanText, Step, StoryText};
use proof::{Answer, Prover};
pub use world::MAX_EVENTS;

/// Why a character takes a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    /// The step's number, from 1.
    pub step: usize,
    /// The character.
    pub agent: String,
    /// The goal that it serves.
    pub goal: String,
}

struct Judge<'m> {
    model: &'m Model,
    plan: &'m PlanText,
    prover: Prover<'m>,
    /// Each step, after the state that it is taken in.
    taken: Vec<(usize, GroundAction)>,
}

impl Judge<'_> {
    fn subject(&self, position: usize) -> String {
        format!("step {}, {}", position + 1, self.plan.steps[position])
    }

    fn fault(&self, position: usize, diagnostic: Diagnostic) -> Verdict {
        let diagnostic = diagnostic.at(self.plan.locate(&self.plan.steps[position]));
        Verdict::Invalid(Failure {
            step: Some(position + 1),
            diagnostic,
        })
    }

    /// The ground actions that a step could mean.
    fn meanings(&self, step: &Step) -> Vec<Result<GroundAction, Obstacle>> {
        let named = self
            .model
            .actions
            .iter()
            .enumerate()
            .filter(|(_, it)| *it.name == *step.action && !it.is_event());
        let ground = |(index, action)| {
            Ok(GroundAction {
                action: ActionId::new(index),
                arguments: self.model.arguments_for(action, step)?,
            })
        };
        named.map(ground).collect()
    }

    fn unknown(&self, step: &Step) -> Obstacle {
        if step.action.starts_with('(') {
            return Obstacle::because("no action takes such a goal: it must be a literal that some effect has, or a goal of the problem".into());
        }
        Obstacle::unknown(
            "action",
            &step.action,
            self.model
                .action_names()
                .filter(|it| !it.starts_with(['(', ':'])),
        )
    }

    /// Takes the steps and checks the goal. Gives their cost.
    fn execute(&mut self) -> Result<f64, Verdict> {
        let model = self.model;
        let after = |steps, obstacle: Obstacle| {
            Verdict::Invalid(Failure {
                step: None,
                diagnostic: obstacle.report(model, &format!("after {}", counted(steps, "step"))),
            })
        };
        let events = self
            .prover
            .paths
            .world
            .events(0)
            .map_err(|it| after(0, it))?;
        let mut state = events.last().map_or(0, |it| it.after);
        let mut cost = 0.0;
        for (position, step) in self.plan.steps.iter().enumerate() {
            let meanings = self.meanings(step).into_iter();
            let world = &mut self.prover.paths.world;
            let mut tries: Vec<_> = meanings
                .map(|it| it.and_then(|it| Ok((world.take(state, &it)?, it))))
                .collect();
            tries.push(Err(self.unknown(step)));
            let first = tries.swap_remove(tries.iter().position(Result::is_ok).unwrap_or(0));
            let (happenings, step) = first
                .map_err(|it| self.fault(position, it.report(model, &self.subject(position))))?;
            self.prover
                .told
                .entry(state)
                .or_default()
                .push(step.clone());
            self.taken.push((state, step));
            cost = sum(cost, happenings[0].cost);
            state = happenings[happenings.len() - 1].after;
        }
        let unmet = self
            .prover
            .paths
            .world
            .enter(state)
            .first_unmet(&model.goal, &[], "the goal");
        unmet.map_or(Ok(cost), |it| Err(after(self.taken.len(), it)))
    }

    fn no_reason(&self, position: usize, character: ObjectId) -> Verdict {
        let paths = &self.prover.paths;
        let name = self.model.object_name(character);
        let intentions = paths.intentions(self.taken[position].0, character);
        let goals: Vec<_> = intentions
            .into_iter()
            .filter_map(|it| self.model.goal_text(&paths.world.atoms[it]))
            .collect();
        let cause = match &goals[..] {
            [] => format!("{name} intends nothing then"),
            _ => format!(
                "{name} intends {}, and no plan for that begins with this step",
                goals.join(" and ")
            ),
        };
        let message = format!("{}: {name} has no reason for it", self.subject(position));
        self.fault(
            position,
            Diagnostic::error(message)
                .with_code("unexplained-step")
                .with_help(cause),
        )
    }

    fn reasons(&mut self) -> Result<Vec<Reason>, Verdict> {
        let mut consents = Vec::new();
        for (position, (state, step)) in self.taken.iter().enumerate() {
            for character in self.model.actions[step.action.index()].agents_under(&step.arguments) {
                // A step that can begin no path is refuted at once, and the search need not wear itself out on others.
                let paths = &mut self.prover.paths;
                let progress = paths
                    .world
                    .take(*state, step)
                    .map(|it| paths.begin(character, &it));
                if progress.is_ok_and(|it| it.open.is_empty() && it.fulfilled.is_none()) {
                    return Err(self.no_reason(position, character));
                }
                consents.push((position, character));
            }
        }
        let mut reasons = Vec::new();
        let mut verdict = None;
        // From the end, since a step's reason rests on those of later steps.
        for (position, character) in consents.into_iter().rev() {
            let (state, step) = &self.taken[position];
            let agent = self.model.object_name(character).to_string();
            match self.prover.explain(*state, step, character) {
                Answer::Explained(intention) => {
                    let goal = self
                        .model
                        .goal_text(&self.prover.paths.world.atoms[intention])
                        .unwrap_or_default();
                    reasons.push(Reason {
                        step: position + 1,
                        agent,
                        goal,
                    });
                }
                Answer::Unexplained => return Err(self.no_reason(position, character)),
                Answer::Unknown => {
                    let message = format!(
                        "{}: no reason for {agent} was found, and there are too many continuations to try",
                        self.subject(position)
                    );
                    let help = format!(
                        "add the steps that {agent} means to take, each as `({} STEP)`",
                        StoryText::NON_EXECUTED
                    );
                    verdict.get_or_insert(
                        Diagnostic::gave_up(message)
                            .at(self.plan.locate(&self.plan.steps[position]))
                            .with_help(help),
                    );
                }
            }
        }
        reasons.reverse();
        verdict.map_or(Ok(reasons), |it| Err(Verdict::Unknown(it)))
    }
}

impl Model {
    /// Checks a story by the definitions, and without grounding. A valid one comes with its reasons.
    pub fn evaluate_story(&self, story: &StoryText) -> (Evaluation, Vec<Reason>) {
        let structure = self
            .check_structure()
            .map_err(|error| error.diagnostics()[0].clone());
        let written_out = structure
            .and_then(|()| self.check_for_stories())
            .and_then(|()| self.with_goals_written_out());
        let judged = written_out.map_err(Verdict::Unknown).and_then(|model| {
            let mut judge = Judge {
                model: &model,
                plan: &story.plan,
                prover: Prover::new(&model),
                taken: Vec::new(),
            };
            let cost = judge.execute()?;
            let suggested = story
                .non_executed
                .iter()
                .flat_map(|it| judge.meanings(it))
                .flatten()
                .collect();
            judge.prover.suggest(suggested);
            Ok((cost, judge.reasons()?))
        });
        match judged {
            Ok((cost, reasons)) => (
                Evaluation {
                    verdict: Verdict::Valid(cost),
                    metric: self.metric_at_cost(cost),
                    warnings: Vec::new(),
                },
                reasons,
            ),
            Err(verdict) => (Evaluation::without_plan(verdict), Vec::new()),
        }
    }
}
