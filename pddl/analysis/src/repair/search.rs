//! A breadth-first search through sets of edits, which branches on conflicts.
//!
//! A wrong variable takes two edits to mend, and one of them is often enough for the plans. So each
//! smallest set is also tried with the other halves of its edits, and the ranking decides.

use super::conflict::Conflict;
use super::example::{Example, Expected, Run};
use crate::edits::{ActionEdit, EditKind, Patterns, plan_signs};
use crate::ranking::{Sign, Signs};
use questlab_pddl::lifted::{GroundAction, Model};
use questlab_pddl::{Diagnostic, Error};
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// In steps and initial facts gone through: a few seconds. A level may take a third.
const MAX_WORK: usize = 4_000_000;
/// Once a level has been cut short, only so many of its sets go on, those that get furthest.
const BEAM: usize = 3;
/// So many of the likeliest sets are tried with other halves.
const MAX_COMPLETED: usize = 60;

/// Edits that meet all the examples.
#[derive(Clone, Debug)]
pub struct Ranked {
    /// The edits.
    pub edits: Vec<ActionEdit>,
    /// What tells for them and against them.
    pub signs: Signs,
}

/// What a search for repairs found.
#[derive(Clone, Debug)]
pub struct Repairs {
    /// Likeliest first. If the examples are met already, there is one, without edits.
    pub ranked: Vec<Ranked>,
    /// False if the budget cut the search short: there may be others, and smaller ones.
    pub is_complete: bool,
}

/// Edits that leave something to mend.
struct Partial {
    edits: Vec<ActionEdit>,
    /// The examples that are met, in the order in which they are tried, and the steps of the next.
    progress: (usize, usize),
}

struct Search<'s> {
    /// The first example's, without edits.
    original: &'s Model,
    patterns: Patterns<'s>,
    /// With the edits that were last tried. Those that must work come first.
    examples: Vec<Example>,
    steps: Vec<Vec<GroundAction>>,
    work: usize,
    go_on: &'s dyn Fn() -> bool,
    /// Every edit that was met, so that a set can be named by numbers.
    known: Vec<ActionEdit>,
    seen: BTreeSet<BTreeSet<usize>>,
}

/// Searches while `go_on` says so. The examples are all of one domain.
pub fn repair(examples: &[Example], go_on: &dyn Fn() -> bool) -> Result<Repairs, Error> {
    let Some(first) = examples.first() else {
        return Err(Diagnostic::error("there is no plan that must work or fail").into());
    };
    first.model.refuse_chance("`repair`")?;
    first.model.refuse_story("`repair`")?;
    if examples
        .iter()
        .any(|example| example.model.actions != first.model.actions)
    {
        let refusal = Diagnostic::unsupported(
            "the actions name objects that the problems declare differently",
        );
        return Err(refusal.with_help("declare them under `:constants`").into());
    }
    let mut examples = examples.to_vec();
    examples.sort_by_key(|example| {
        (
            example.expected != Expected::Works,
            example.plan.steps().len(),
        )
    });
    let mut search = Search {
        original: &first.model,
        patterns: Patterns::new(&first.model),
        steps: examples
            .iter()
            .map(Example::resolve)
            .collect::<Result<_, _>>()?,
        examples,
        work: 0,
        go_on,
        known: Vec::new(),
        seen: BTreeSet::new(),
    };
    let (smallest, is_complete) = search.smallest();
    Ok(Repairs {
        ranked: search.ranked(smallest),
        is_complete,
    })
}

impl Search<'_> {
    fn edit(&mut self, edits: &[ActionEdit]) {
        for example in &mut self.examples {
            // Most actions are as they were, and comparing is quicker than copying.
            for (action, original) in example.model.actions.iter_mut().zip(&self.original.actions) {
                if action != original {
                    action.clone_from(original);
                }
            }
            for edit in edits {
                edit.apply(&mut example.model.actions);
            }
        }
    }

    /// The first example that some edits do not meet, and how far its plan gets.
    fn first_fault(&mut self, edits: &[ActionEdit]) -> Option<(usize, Run)> {
        self.edit(edits);
        for (position, example) in self.examples.iter().enumerate() {
            let run = example.run();
            self.work +=
                5 * run.taken + example.model.init.len() + example.model.objects.len() + 20;
            if example.stops_early(run) || example.goes_too_far(run) {
                return Some((position, run));
            }
        }
        None
    }

    fn conflict(&mut self, edits: &[ActionEdit]) -> Vec<ActionEdit> {
        let Some((position, run)) = self.first_fault(edits) else {
            return Vec::new();
        };
        let example = &self.examples[position];
        let conflict = Conflict::new(example, &self.steps[position], &self.patterns.vocabulary);
        let mut found = if example.stops_early(run) {
            conflict.loosening(run.taken)
        } else {
            conflict.tightening()
        };
        found.retain(|edit| !edits.contains(edit));
        found
    }

    fn is_new(&mut self, edits: &[ActionEdit]) -> bool {
        let number = |edit: &ActionEdit| {
            self.known
                .iter()
                .position(|known| known == edit)
                .unwrap_or_else(|| {
                    self.known.push(edit.clone());
                    self.known.len() - 1
                })
        };
        let numbers = edits.iter().map(number).collect();
        self.seen.insert(numbers)
    }

    /// The sets of the first level that has any, and whether no level was cut short.
    fn smallest(&mut self) -> (Vec<Vec<ActionEdit>>, bool) {
        if self.first_fault(&[]).is_none() {
            return (vec![Vec::new()], true);
        }
        let mut level = vec![Partial {
            edits: Vec::new(),
            progress: (0, 0),
        }];
        let mut found = Vec::new();
        let mut is_complete = true;
        while found.is_empty() && !level.is_empty() {
            let most = self.work + MAX_WORK / 3;
            let mut next = Vec::new();
            'level: for partial in &level {
                for edit in self.conflict(&partial.edits) {
                    if self.work > most.min(MAX_WORK) || !(self.go_on)() {
                        is_complete = false;
                        break 'level;
                    }
                    let edits = [&partial.edits[..], &[edit]].concat();
                    if !self.is_new(&edits) {
                        continue;
                    }
                    match self.first_fault(&edits) {
                        Some((met, run)) => next.push(Partial {
                            edits,
                            progress: (met, run.taken),
                        }),
                        None => found.push(edits),
                    }
                }
            }
            // Where one edit is enough, a wrong variable that takes both its edits must still compete.
            if found.first().is_some_and(|edits| edits.len() == 1) {
                found.extend(self.pairs_among(&next));
            }
            next.sort_by_cached_key(|partial| {
                let cost = self.patterns.signs(&partial.edits).cost();
                (Reverse(partial.progress), (cost * 1e3) as i64)
            });
            self.work += 200 * next.len();
            if !is_complete {
                next.truncate(BEAM);
            }
            level = next;
        }
        (found, is_complete)
    }

    fn pairs_among(&mut self, singles: &[Partial]) -> Vec<Vec<ActionEdit>> {
        let mut pairs = Vec::new();
        for single in singles {
            pairs.extend(self.completions(&single.edits, 0));
        }
        pairs
    }

    /// The sets that meet all examples, and that have the other half of one of these edits too.
    fn completions(&mut self, edits: &[ActionEdit], position: usize) -> Vec<Vec<ActionEdit>> {
        let mut found = Vec::new();
        let is_paired = |edit: &ActionEdit| edits.iter().any(|other| edit.pairs_with(other));
        for partner in self.patterns.vocabulary.partners(&edits[position]) {
            if is_paired(&edits[position]) || self.work > 2 * MAX_WORK || !(self.go_on)() {
                break;
            }
            let whole = [edits, &[partner]].concat();
            if self.is_new(&whole) && self.first_fault(&whole).is_none() {
                found.push(whole);
            }
        }
        found
    }

    fn signs(&mut self, edits: &[ActionEdit]) -> Signs {
        let mut signs = self.patterns.signs(edits);
        self.edit(edits);
        let working = self
            .examples
            .iter()
            .filter(|it| it.expected == Expected::Works);
        signs.extend(&plan_signs(
            edits,
            working.map(|it| (&it.model, it.plan.steps())),
        ));
        for example in self
            .examples
            .iter()
            .filter(|it| it.expected != Expected::Works)
        {
            let length = example.plan.steps().len();
            let left = length.saturating_sub(example.run().taken + 1);
            signs.show(Sign::EarlyFailure, left as f64 / length.max(1) as f64);
        }
        signs
    }

    fn ranked(&mut self, mut sets: Vec<Vec<ActionEdit>>) -> Vec<Ranked> {
        sets.sort_by_cached_key(|edits| (self.patterns.signs(edits).cost() * 1e3) as i64);
        sets.truncate(MAX_COMPLETED);
        let mut ranked = Vec::new();
        for edits in sets {
            let size = edits.len();
            let mut best = Ranked {
                signs: self.signs(&edits),
                edits,
            };
            ranked.push(best.clone());
            // Each edit in turn gets its likeliest other half, if that is likelier than none.
            for position in 0..size {
                for edits in self.completions(&best.edits.clone(), position) {
                    let whole = Ranked {
                        signs: self.signs(&edits),
                        edits,
                    };
                    if whole.signs.cost() < best.signs.cost() {
                        best = whole.clone();
                    }
                    ranked.push(whole);
                }
            }
        }
        ranked.sort_by(|one, other| one.signs.cost().total_cmp(&other.signs.cost()));
        for repair in &mut ranked {
            repair
                .edits
                .sort_by_key(|edit| (edit.action, edit.kind == EditKind::Add));
        }
        ranked
    }
}
