//! A plan, executed from the initial state.

use super::step::Outcome;
use super::trajectory::Trajectory;
use super::{Evaluation, Failure, Obstacle, Situation, Verdict};
use crate::diagnostic::{Diagnostic, counted};
use crate::model::{Measure, Model};
use crate::number::tidy;
use crate::plan::{PlanText, Step};
use crate::print::list;
use std::collections::HashMap;

/// The most choices for `:vars` that are tried after the first has failed.
const MAX_RETRIES: usize = 10_000;

/// The first so many steps of a plan.
#[derive(Clone)]
struct Run<'m> {
    situation: Situation<'m>,
    trajectory: Trajectory<'m>,
    steps: usize,
    cost: f64,
    /// The violations of the preferences in preconditions.
    unmet_wishes: HashMap<&'m str, usize>,
    warnings: Vec<Diagnostic>,
}

impl<'m> Run<'m> {
    fn advance(&mut self, outcome: Outcome<'m>, plan: &PlanText) {
        let model = self.situation.model;
        let is_new = || self.warnings.iter().all(|known| known.code() != "assigned-twice");
        if let Some(fluent) = outcome.assigned_twice().filter(|_| is_new()) {
            let message =
                format!("step {} assigns {} twice", self.steps + 1, model.fluent_text(fluent));
            let twice = Diagnostic::warning(message)
                .with_code("assigned-twice")
                .at(plan.locate(&plan.steps[self.steps]));
            self.warnings.push(
                twice.with_help("the order makes no difference here, but VAL rejects such a step"),
            );
        }
        for &name in &outcome.unmet_wishes {
            *self.unmet_wishes.entry(name).or_default() += 1;
        }
        self.steps += 1;
        self.cost = tidy(self.cost + outcome.cost);
        self.situation.enter(outcome);
        self.trajectory.record(&self.situation);
    }

    /// Warns, once, if the next steps share a time and work only in the order of their lines.
    fn check_simultaneous(&mut self, plan: &PlanText) {
        const CODE: &str = "simultaneous-steps";
        let found = plan.simultaneous.binary_search_by_key(&self.steps, |group| group.start);
        let Ok(group) = found.map(|at| &plan.simultaneous[at]) else { return };
        let steps = &plan.steps[group.clone()];
        let works = |order: &mut dyn Iterator<Item = &Step>| {
            let mut situation = self.situation.clone();
            order.map(|step| situation.take(step)).all(|taken| taken.is_ok())
        };
        let is_known = self.warnings.iter().any(|warning| warning.code() == CODE);
        if !is_known && !works(&mut steps.iter().rev()) && works(&mut steps.iter()) {
            let (first, last) = (group.start + 1, group.end);
            let message = format!("steps {first} to {last} share a time, but their order matters");
            let warning = Diagnostic::warning(message).with_code(CODE).at(plan.locate(&steps[0]));
            self.warnings.push(warning.with_help("they were taken in the order of their lines"));
        }
    }

    /// Goes on to the end. Where a step has several outcomes, the others go to `untried`.
    fn finish(
        &mut self,
        plan: &PlanText,
        untried: &mut Vec<(Self, Vec<Outcome<'m>>)>,
    ) -> Result<(), Failure> {
        let model = self.situation.model;
        while let Some(step) = plan.steps.get(self.steps) {
            self.check_simultaneous(plan);
            let mut outcomes = self.situation.outcomes(step).map_err(|obstacle| {
                let call = list(&step.action, &step.arguments);
                let diagnostic =
                    obstacle.report(model, &format!("step {}, {call}", self.steps + 1));
                Failure {
                    step: Some(self.steps + 1),
                    diagnostic: diagnostic.at(plan.locate(step)).naming_look_alikes(),
                }
            })?;
            let first = outcomes.remove(0);
            if !outcomes.is_empty() {
                untried.push((self.clone(), outcomes));
            }
            self.advance(first, plan);
        }
        let after = |steps, obstacle: Obstacle| {
            obstacle.report(model, &format!("after {}", counted(steps, "step")))
        };
        if let Some((steps, obstacle)) = self.trajectory.first_broken(model) {
            return Err(Failure { step: None, diagnostic: after(steps, obstacle) });
        }
        match self.situation.first_unmet(&model.goal, &[], "the goal") {
            Some(obstacle) => Err(Failure { step: None, diagnostic: after(self.steps, obstacle) }),
            None => Ok(()),
        }
    }

    fn metric(&self) -> Option<f64> {
        let Some(metric) = &self.situation.model.metric else { return Some(self.steps as f64) };
        let value = metric.measure.evaluate(&|leaf| match leaf {
            Measure::Fluent(fluent) => *self.situation.values.get(fluent).unwrap_or(&f64::NAN),
            Measure::Violations(name) => {
                (self.trajectory.violations(name) + self.unmet_wishes.get(&**name).unwrap_or(&0))
                    as f64
            }
            _ => self.steps as f64,
        });
        (!value.is_nan()).then_some(value)
    }
}

impl Model {
    /// Executes the plan from the initial state, checks the goal and the constraints, and measures it.
    /// Where `:vars` leave a choice, the plan is valid if some choice works.
    pub fn evaluate(&self, plan: &PlanText) -> Evaluation {
        let situation = Situation::initial(self);
        let trajectory = Trajectory::new(self, &situation);
        let mut run = Run {
            situation,
            trajectory,
            steps: 0,
            cost: 0.0,
            unmet_wishes: HashMap::new(),
            warnings: Vec::new(),
        };
        let mut untried = Vec::new();
        let mut first_failure = None;
        for _ in 0..MAX_RETRIES {
            match run.finish(plan, &mut untried) {
                Ok(()) => {
                    return Evaluation {
                        verdict: Verdict::Valid(run.cost),
                        metric: run.metric(),
                        warnings: run.warnings,
                    };
                }
                Err(failure) => _ = first_failure.get_or_insert(failure),
            }
            let Some((earlier, mut outcomes)) = untried.pop() else { break };
            run = earlier.clone();
            run.advance(outcomes.remove(0), plan);
            untried.extend((!outcomes.is_empty()).then_some((earlier, outcomes)));
        }
        let mut failure: Failure = first_failure.expect("a run that does not return has failed");
        if !untried.is_empty() {
            failure.diagnostic = failure.diagnostic.with_help(
                "not every choice for `:vars` was tried: write their values into the steps",
            );
        }
        Evaluation { verdict: Verdict::Invalid(failure), metric: None, warnings: run.warnings }
    }
}
