//! What some steps show of two versions, by the validator's own rules.

use questlab_pddl::lifted::Model;
use questlab_pddl::{Situation, Step};
use serde::Serialize;
use std::collections::BTreeMap;

/// What differs at the end of a witness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DivergenceKind {
    /// Only one version allows the last step.
    Step,
    /// Only one has reached the goal.
    Goal,
    /// A fact or a value.
    State,
}

/// How two versions differ on some steps.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Divergence {
    /// What differs at the end.
    pub kind: DivergenceKind,
    /// The version that allows the last step or reaches the goal: 1 or 2.
    pub only_in: Option<usize>,
    /// The number of steps after which the states first differ, if they do.
    pub states_differ_after: Option<usize>,
    /// All this in words, a sentence to a line.
    pub reasons: Vec<String>,
}

const ORDINALS: [&str; 2] = ["first", "second"];

/// The facts and values of the symbols that the other version has too.
fn state(model: &Model, situation: &Situation<'_>, other: &Model) -> BTreeMap<String, String> {
    let facts = situation.facts().filter(|fact| {
        other
            .predicates
            .contains_key(model.predicate_name(fact.symbol))
    });
    let values = situation
        .values()
        .filter(|(it, _)| other.functions.contains_key(model.function_name(it.symbol)));
    let facts = facts.map(|fact| (model.fact_text(fact), "true".into()));
    facts
        .chain(values.map(|(fluent, value)| (model.fluent_text(fluent), value.to_string())))
        .collect()
}

/// The first fact or value that differs.
fn state_difference(versions: [&Model; 2], situations: &[Situation<'_>; 2]) -> Option<String> {
    let states = [0, 1].map(|own| state(versions[own], &situations[own], versions[1 - own]));
    let name = states
        .iter()
        .flat_map(BTreeMap::keys)
        .find(|&name| states[0].get(name) != states[1].get(name))?;
    let is_fact = states
        .iter()
        .any(|state| state.get(name).is_some_and(|value| value == "true"));
    let missing = if is_fact { "false" } else { "undefined" };
    let [first, second] = states
        .each_ref()
        .map(|state| state.get(name).map_or(missing, String::as_str));
    Some(format!(
        "{name} is {first} in the first version, and {second} in the second"
    ))
}

impl Divergence {
    /// `None` unless both versions allow all steps but the last, and differ at the end.
    pub fn shown_by(versions: [&Model; 2], steps: &[Step]) -> Option<Self> {
        let mut situations = versions.map(Situation::initial);
        let mut found = Self {
            kind: DivergenceKind::State,
            only_in: None,
            states_differ_after: None,
            reasons: Vec::new(),
        };
        for taken in 0..=steps.len() {
            if found.states_differ_after.is_none()
                && let Some(difference) = state_difference(versions, &situations)
            {
                let moment = if taken == 0 {
                    "At the start".into()
                } else {
                    format!("After step {taken}")
                };
                found.reasons.push(format!("{moment}, {difference}."));
                found.states_differ_after = Some(taken);
            }
            let Some(step) = steps.get(taken) else {
                break;
            };
            let (allowing, obstacle) =
                match situations.each_mut().map(|situation| situation.take(step)) {
                    [Ok(()), Ok(())] => continue,
                    [Ok(()), Err(obstacle)] => (0, obstacle),
                    [Err(obstacle), Ok(())] => (1, obstacle),
                    [Err(_), Err(_)] => return None,
                };
            found.reasons.push(format!(
                "Only the {} version allows step {}. In the {}, {}.",
                ORDINALS[allowing],
                taken + 1,
                ORDINALS[1 - allowing],
                obstacle.cause
            ));
            found.kind = DivergenceKind::Step;
            found.only_in = Some(allowing + 1);
            return (taken + 1 == steps.len()).then_some(found);
        }
        let is_reached = |own: usize| {
            versions[own]
                .goal
                .iter()
                .all(|goal| situations[own].is(true, goal, &mut Vec::new()))
        };
        if let Some(reaching) = (0..2).find(|&own| is_reached(own) && !is_reached(1 - own)) {
            found.reasons.push(format!(
                "Only the {} version reaches the goal.",
                ORDINALS[reaching]
            ));
            found.kind = DivergenceKind::Goal;
            found.only_in = Some(reaching + 1);
        }
        (!found.reasons.is_empty()).then_some(found)
    }
}
