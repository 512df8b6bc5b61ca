//! A plan, executed from the initial state.

use super::choices::Visited;
use super::obstacle::Obstacle;
use super::step::Transition;
use super::trajectory::Trajectory;
use super::{Evaluation, Failure, Situation, Verdict};
use crate::input::diagnostic::{Diagnostic, counted};
use crate::lifted::number::sum;
use crate::lifted::{Measure, Model};
use crate::plan::{PlanText, Step};
use std::collections::HashMap;

/// The work on further choices for `:vars`, in facts and steps gone through: a few seconds.
const MAX_WORK: usize = 20_000_000;

/// The search through the choices for `:vars`.
struct Backtracking<'m> {
    /// Each run before a step, with the outcomes of that step that are left.
    untried: Vec<(Run<'m>, Vec<Transition<'m>>)>,
    visited: Visited,
    work: usize,
}

/// The first so many steps of a plan.
#[derive(Clone)]
struct Run<'m> {
    situation: Situation<'m>,
    trajectory: Trajectory<'m>,
    steps: usize,
    cost: f64,
    /// The violations of the preferences in preconditions.
    violations: HashMap<&'m str, usize>,
    warnings: Vec<Diagnostic>,
}

impl<'m> Run<'m> {
    fn advance(&mut self, outcome: Transition<'m>, plan: &PlanText) {
        let model = self.situation.model;
        let is_new = || {
            self.warnings
                .iter()
                .all(|known| known.code() != "assigned-twice")
        };
        if let Some(fluent) = outcome.assigned_twice().filter(|_| is_new()) {
            let message = format!(
                "step {} assigns {} twice",
                self.steps + 1,
                model.fluent_text(fluent)
            );
            let twice = Diagnostic::warning(message)
                .with_code("assigned-twice")
                .at(plan.locate(&plan.steps[self.steps]));
            self.warnings.push(
                twice.with_help("the order makes no difference here, but VAL rejects such a step"),
            );
        }
        for &name in &outcome.violations {
            *self.violations.entry(name).or_default() += 1;
        }
        self.steps += 1;
        self.cost = sum(self.cost, outcome.cost);
        self.situation.enter(outcome);
        self.trajectory.record(&self.situation);
    }

    /// Warns, once, if the next steps share a time and work only in the order of their lines.
    fn check_simultaneous(&mut self, plan: &PlanText) {
        const CODE: &str = "simultaneous-steps";
        let found = plan
            .simultaneous
            .binary_search_by_key(&self.steps, |group| group.start);
        let Ok(group) = found.map(|at| &plan.simultaneous[at]) else {
            return;
        };
        let steps = &plan.steps[group.clone()];
        let works = |order: &mut dyn Iterator<Item = &Step>| {
            let mut situation = self.situation.clone();
            order
                .map(|step| situation.take(step))
                .all(|taken| taken.is_ok())
        };
        let is_known = self.warnings.iter().any(|warning| warning.code() == CODE);
        if !is_known && !works(&mut steps.iter().rev()) && works(&mut steps.iter()) {
            let first = group.start + 1;
            let last = group.end;
            let message = format!("steps {first} to {last} share a time, but their order matters");
            let warning = Diagnostic::warning(message)
                .with_code(CODE)
                .at(plan.locate(&steps[0]));
            self.warnings
                .push(warning.with_help("they were taken in the order of their lines"));
        }
    }

    /// Goes on to the end, and leaves the other outcomes of each step to `search`. It fails without a
    /// reason where it meets an earlier try.
    fn finish(
        &mut self,
        plan: &PlanText,
        search: &mut Backtracking<'m>,
    ) -> Result<(), Option<Failure>> {
        let model = self.situation.model;
        while let Some(step) = plan.steps.get(self.steps) {
            self.check_simultaneous(plan);
            let mut outcomes = self.situation.outcomes(step).map_err(|obstacle| {
                let call = step.to_string();
                let diagnostic =
                    obstacle.report(model, &format!("step {}, {call}", self.steps + 1));
                Failure {
                    step: Some(self.steps + 1),
                    diagnostic: diagnostic.at(plan.locate(step)).naming_look_alikes(),
                }
            })?;
            let first = outcomes.remove(0);
            search.work += 10 * (1 + outcomes.len());
            if !outcomes.is_empty() {
                search.work += self.size();
                if !search.visited.insert(self.steps, &self.situation) {
                    return Err(None);
                }
                search.untried.push((self.clone(), outcomes));
            }
            self.advance(first, plan);
        }
        let after = |steps, obstacle: Obstacle| {
            obstacle.report(model, &format!("after {}", counted(steps, "step")))
        };
        if let Some((steps, obstacle)) = self.trajectory.first_broken(model) {
            return Err(Some(Failure {
                step: None,
                diagnostic: after(steps, obstacle),
            }));
        }
        match self.situation.first_unmet(&model.goal, &[], "the goal") {
            Some(obstacle) => Err(Some(Failure {
                step: None,
                diagnostic: after(self.steps, obstacle),
            })),
            None => Ok(()),
        }
    }

    /// The work of copying it.
    fn size(&self) -> usize {
        20 + self.situation.facts.len() + self.situation.values.len()
    }

    fn metric(&self) -> Option<f64> {
        let Some(metric) = &self.situation.model.metric else {
            return Some(self.steps as f64);
        };
        let value = metric.measure.evaluate(&|leaf| match leaf {
            Measure::Fluent(fluent) => *self.situation.values.get(fluent).unwrap_or(&f64::NAN),
            Measure::Violations(name) => {
                (self.trajectory.violations(name) + self.violations.get(&**name).unwrap_or(&0))
                    as f64
            }
            _ => self.steps as f64,
        });
        (!value.is_nan()).then_some(value)
    }

    fn into_valid(self) -> Evaluation {
        Evaluation {
            verdict: Verdict::Valid(self.cost),
            metric: self.metric(),
            warnings: self.warnings,
        }
    }
}

impl Model {
    /// Executes the plan from the initial state, checks the goal and the constraints, and measures it.
    /// Where `:vars` leave a choice, the plan is valid if some choice works.
    pub fn evaluate(&self, plan: &PlanText) -> Evaluation {
        if let Err(error) = self.check_structure() {
            return Evaluation::without_plan(Verdict::Unknown(error.diagnostics()[0].clone()));
        }
        if self.is_story() {
            return self.evaluate_story(&plan.clone().into()).0;
        }
        let has_chance = |step: &&Step| {
            self.actions
                .iter()
                .any(|it| *it.name == *step.action && it.has_chance())
        };
        if let Some(step) = plan.steps.iter().find(has_chance) {
            let reason = Diagnostic::gave_up(format!(
                "{step} has effects of chance, so only a policy can be judged"
            ));
            let reason = reason
                .at(plan.locate(step))
                .with_help("`questlab plan --plan-file` writes one");
            return Evaluation::without_plan(Verdict::Unknown(reason));
        }
        let situation = Situation::initial(self);
        let trajectory = Trajectory::new(self, &situation);
        let mut run = Run {
            situation,
            trajectory,
            steps: 0,
            cost: 0.0,
            violations: HashMap::new(),
            warnings: Vec::new(),
        };
        let mut search = Backtracking {
            untried: Vec::new(),
            visited: Visited::new(self),
            work: 0,
        };
        let Err(first_failure) = run.finish(plan, &mut search) else {
            return run.into_valid();
        };
        let failure = first_failure.expect("the first try meets no earlier one");
        // No choice mends a step that names what is not there.
        if failure
            .step
            .is_some_and(|step| self.resolve(&plan.steps[step - 1]).is_err())
        {
            search.untried.clear();
        }
        search.work = 0;
        while let Some((earlier, outcomes)) = search.untried.last_mut() {
            if search.work > MAX_WORK {
                return Evaluation::without_plan(Verdict::Unknown(too_many_choices(&failure)));
            }
            let mut retry = earlier.clone();
            retry.advance(outcomes.remove(0), plan);
            if outcomes.is_empty() {
                search.untried.pop();
            }
            search.work += retry.size();
            if retry.finish(plan, &mut search).is_ok() {
                return retry.into_valid();
            }
        }
        Evaluation {
            verdict: Verdict::Invalid(failure),
            metric: None,
            warnings: run.warnings,
        }
    }

    /// Whether each step names an action, with objects that fit it.
    pub fn knows_steps(&self, plan: &PlanText) -> bool {
        plan.steps.iter().all(|step| self.resolve(step).is_ok())
    }
}

fn too_many_choices(first: &Failure) -> Diagnostic {
    Diagnostic::gave_up("the steps leave too many choices for `:vars`")
        .with_help(format!(
            "under the first choices, {}",
            first.diagnostic.message()
        ))
        .with_help("write their values into the steps, after the other arguments")
}
