//! A generated problem for a domain that is written by hand.

use questlab_pddl::{Error, Model, PlanText, ReadOptions, Source, Step, Verdict, list};
use std::collections::HashMap;

#[derive(Default)]
pub(crate) struct Problem {
    objects: String,
    facts: String,
    values: String,
}

impl Problem {
    pub(crate) fn object(&mut self, name: &str, ty: &str) {
        self.objects += &format!("\n    {name} - {ty}");
    }

    pub(crate) fn fact<const N: usize>(&mut self, predicate: &str, arguments: [&str; N]) {
        self.facts += &format!("\n    {}", list(predicate, arguments));
    }

    pub(crate) fn value<const N: usize>(
        &mut self,
        function: &str,
        arguments: [&str; N],
        value: f64,
    ) {
        self.values += &format!("\n    (= {} {value})", list(function, arguments));
    }

    /// `ending` has the goal, and any metric.
    pub(crate) fn text(&self, name: &str, domain: &str, ending: &str) -> String {
        let Self {
            objects,
            facts,
            values,
        } = self;
        format!(
            "(define (problem {name})\n  (:domain {domain})\n  (:objects{objects})\n  (:init{facts}{values})\n  {ending})\n"
        )
    }
}

/// The names and texts of a domain, its problem and its personas.
pub(crate) type WorldFiles = [(&'static str, String); 3];

pub(crate) fn model_of([domain, problem, _]: WorldFiles) -> Result<Model, Error> {
    let [domain, problem] = [domain, problem].map(|(name, text)| Source::new(name, text));
    Model::read(&domain, &problem, &ReadOptions::default())
}

/// Fails at the first step that does not apply. The plan need not reach the goal.
pub(crate) fn check_steps(model: &Model, plan: &PlanText) -> Result<(), Error> {
    match model.validate(plan) {
        Verdict::Invalid(failure) if failure.step.is_some() => Err(failure.diagnostic.into()),
        Verdict::Unknown(reason) => Err(reason.into()),
        _ => Ok(()),
    }
}

/// For each step of a plan that is one of `calls`, its position there.
pub(crate) fn steps_among(plan: &PlanText, calls: impl Iterator<Item = Step>) -> Vec<usize> {
    let positions: HashMap<_, _> = calls.zip(0..).collect();
    plan.steps()
        .iter()
        .filter_map(|call| positions.get(call).copied())
        .collect()
}
