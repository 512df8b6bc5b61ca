//! What a condition rests on in one state: for `why`, and to see how much of a world a plan uses.

use super::{Need, Reach};
use questlab_pddl::lifted::{Atom, Effect, Formula, Model, ObjectId, Term};
use questlab_pddl::{Error, Step};
use questlab_task::GroundOptions;
use std::collections::HashSet;

const MAX_LINES: usize = 40;
/// The most conditions that are looked at for one question or one plan.
const MAX_VISITS: usize = 200_000;

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    /// The initial facts and values that some step rests on.
    pub(super) statements: usize,
    /// The conditions that steps rest on through rules, counted for each step.
    pub(super) in_rules: f64,
}

/// A walk from conditions that hold, through their parts and rules, down to facts and comparisons.
struct Support<'m> {
    /// Each with its depth in rules, in preorder.
    found: Vec<(usize, Need<'m>)>,
    seen: HashSet<String>,
    visits: usize,
}

impl<'m> Support<'m> {
    fn new() -> Self {
        Self {
            found: Vec::new(),
            seen: HashSet::new(),
            visits: 0,
        }
    }

    fn follow(&mut self, reach: &Reach<'m>, need: Need<'m>) {
        let holds = |need: &Need<'m>| {
            reach
                .initial
                .is(need.wanted, need.formula, &mut need.binding.clone())
        };
        let mut open = vec![(0, need)];
        while let Some((depth, need)) = open.pop() {
            self.visits += 1;
            if self.visits > MAX_VISITS {
                return;
            }
            if let Some((_, parts)) = reach.parts(&need) {
                // That most things are not so, and never could be, explains nothing.
                let is_telling = |part: &Need<'m>| {
                    let is_absence = !part.wanted
                        || matches!(part.formula, Formula::Imply(_) | Formula::Equal(..));
                    holds(part)
                        && (!is_absence || reach.can_be(!part.wanted, part.formula, &part.binding))
                };
                open.extend(
                    parts
                        .into_iter()
                        .rev()
                        .filter(is_telling)
                        .map(|part| (depth, part)),
                );
            } else if self.seen.insert(need.text(reach.model)) {
                if let Some(fact) = need.atom() {
                    let rules = reach
                        .model
                        .axioms
                        .iter()
                        .rev()
                        .filter(|axiom| axiom.predicate == fact.symbol);
                    let bodies =
                        rules.map(|axiom| Need::new(&axiom.body, need.wanted, &fact.objects));
                    open.extend(bodies.filter(holds).map(|body| (depth + 1, body)));
                }
                self.found.push((depth, need));
            }
        }
    }

    fn follow_effects(&mut self, reach: &Reach<'m>, effects: &'m [Effect], binding: &[ObjectId]) {
        for effect in effects {
            self.visits += 1;
            match effect {
                Effect::When(condition, inner)
                    if reach.initial.is(true, condition, &mut binding.to_vec()) =>
                {
                    self.follow(reach, Need::new(condition, true, binding));
                    self.follow_effects(reach, inner, binding);
                }
                Effect::Chance(branches) => {
                    for branch in branches {
                        self.follow_effects(reach, &branch.effects, binding);
                    }
                }
                Effect::Forall(variables, inner) => {
                    let tuples = reach
                        .initial
                        .tuples(variables.iter().map(|one| one.ty).collect());
                    for tuple in tuples.take(MAX_VISITS.saturating_sub(self.visits)) {
                        self.follow_effects(reach, inner, &[binding, &tuple].concat());
                    }
                }
                _ => {}
            }
        }
    }
}

/// Why a fact holds at the start, or does not. A derived one is traced through its rules.
pub fn why(model: &Model, fact: &str, options: &GroundOptions) -> Result<String, Error> {
    let fact = model.read_fact(fact)?;
    let terms = fact.objects.iter().copied().map(Term::Object).collect();
    let formula = Formula::Atom(Atom {
        symbol: fact.symbol,
        terms,
        span: Default::default(),
    });
    let reach = Reach::explore(model, options)?;
    let holds = reach.initial.is(true, &formula, &mut Vec::new());
    let mut text = format!(
        "{} {}",
        model.fact_text(&fact),
        if holds { "holds" } else { "does not hold" }
    );
    let Some(rule) = model
        .axioms
        .iter()
        .find(|axiom| axiom.predicate == fact.symbol)
    else {
        return Ok(text + ". No rule derives it: only `:init` and actions set it.");
    };
    let mut support = Support::new();
    support.follow(&reach, Need::new(&formula, holds, &[]));
    let place = model.locate(rule.span);
    text += &format!(", by its rule [{}:{}]", place.file, place.line);
    if support.found.len() == 1 {
        return Ok(text + ", and nothing can change that.");
    }
    text += ", because";
    for (depth, need) in support.found.iter().skip(1).take(MAX_LINES) {
        let values = reach.initial.values_in(need.formula, &need.binding);
        text += &format!(
            "\n{:indent$}{}{values}",
            "",
            need.text(model),
            indent = 2 * depth.min(&12)
        );
    }
    Ok(if support.found.len() > MAX_LINES + 1 {
        text + "\n  and more"
    } else {
        text
    })
}

/// How much of `original` a plan for this model relies on.
pub(super) fn usage(model: &Model, original: &Model, plan: &[Step]) -> Usage {
    let mut reach = Reach::standing(model);
    let mut support = Support::new();
    for step in plan {
        let binding: Vec<_> = step
            .arguments
            .iter()
            .filter_map(|name| model.object_named(name))
            .collect();
        let action = model.actions.iter().find(|action| {
            *action.name == *step.action && action.parameters.len() == binding.len()
        });
        if let Some(action) = action {
            // A derived fact may rest on other things than it did a step ago.
            support.seen.clear();
            for formula in &action.precondition {
                support.follow(&reach, Need::new(formula, true, &binding));
            }
            support.follow_effects(&reach, &action.effects, &binding);
        }
        if reach.initial.take(step).is_err() {
            break;
        }
    }
    for formula in &model.goal {
        support.follow(&reach, Need::new(formula, true, &[]));
    }
    let needs = || support.found.iter().map(|(_, need)| need);
    let facts: HashSet<_> = needs()
        .filter_map(Need::atom)
        .filter(|fact| original.init.contains_key(fact))
        .collect();
    let values: HashSet<_> = needs()
        .flat_map(Need::fluents)
        .filter(|fluent| original.values.contains_key(fluent))
        .collect();
    let in_rules = support.found.iter().filter(|(depth, _)| *depth > 0).count();
    Usage {
        statements: facts.len() + values.len(),
        in_rules: in_rules as f64,
    }
}
