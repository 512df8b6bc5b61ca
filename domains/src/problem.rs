//! A generated problem for a domain that is written by hand.

use questlab_pddl::lifted::{Atom, Typed};
use questlab_pddl::{Error, Model, PlanText, ReadOptions, Source, Verdict};
use std::collections::HashMap;

#[derive(Default)]
pub(crate) struct Problem {
    objects: Vec<Typed>,
    facts: Vec<Atom>,
    values: Vec<(Atom, f64)>,
}

impl Problem {
    pub(crate) fn object(&mut self, name: &str, ty: &str) {
        self.objects.push(Typed::new(name, ty));
    }

    pub(crate) fn fact<const N: usize>(&mut self, predicate: &str, arguments: [&str; N]) {
        self.facts.push(Atom::new(predicate, arguments));
    }

    pub(crate) fn value<const N: usize>(
        &mut self,
        function: &str,
        arguments: [&str; N],
        value: f64,
    ) {
        self.values.push((Atom::new(function, arguments), value));
    }

    /// `ending` has the goal, and any metric.
    pub(crate) fn text(&self, name: &str, domain: &str, ending: &str) -> String {
        let objects: String = self.objects.iter().map(|object| format!("\n    {object}")).collect();
        let facts = self.facts.iter().map(|fact| format!("\n    {fact}"));
        let values =
            self.values.iter().map(|(fluent, value)| format!("\n    (= {fluent} {value})"));
        let init: String = facts.chain(values).collect();
        format!(
            "(define (problem {name})\n  (:domain {domain})\n  (:objects{objects})\n  (:init{init})\n  {ending})\n"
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
pub(crate) fn steps_among(plan: &PlanText, calls: impl Iterator<Item = Atom>) -> Vec<usize> {
    let positions: HashMap<_, _> = calls.map(|call| call.to_string()).zip(0..).collect();
    plan.calls().iter().filter_map(|call| positions.get(call).copied()).collect()
}
