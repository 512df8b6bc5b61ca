//! Valid PDDL that is probably not what its author meant.

mod hierarchy;
mod logic;
mod permissive;
mod reachability;
mod unused;
mod witness;

pub use hierarchy::hierarchy_lints;

use crate::diagnose::Reach;
use questlab_pddl::lifted::{Model, Query, Span};
use questlab_pddl::{Diagnostic, Error};
use questlab_task::{GroundOptions, Task};

struct Linter<'m> {
    model: &'m Model,
    queries: &'m [Query],
    found: Vec<(Span, Diagnostic)>,
}

/// Each requirement, with others that include it.
const INCLUDED_IN: [(&str, &[&str]); 10] = [
    (":constraints", &[":preferences"]),
    (":typing", &[":adl"]),
    (
        ":negative-preconditions",
        &[":adl", ":disjunctive-preconditions"],
    ),
    (":disjunctive-preconditions", &[":adl"]),
    (":equality", &[":adl"]),
    (
        ":existential-preconditions",
        &[":adl", ":quantified-preconditions"],
    ),
    (
        ":universal-preconditions",
        &[":adl", ":quantified-preconditions"],
    ),
    (":conditional-effects", &[":adl"]),
    (":numeric-fluents", &[":fluents"]),
    (":action-costs", &[":fluents", ":numeric-fluents"]),
];

/// Warnings of what is unused, idle, contradictory, unreachable or too permissive, in the order of the text.
/// `queries` are other readers of the world, such as personas. A domain without a problem gets
/// those lints that need none.
pub fn lints(model: &Model, queries: &[Query], options: &GroundOptions) -> Vec<Diagnostic> {
    let whole = options.for_playtesting().with_chance().with_stories();
    let has_problem = !model.problem_name.is_empty();
    lints_on(
        model,
        queries,
        has_problem
            .then(|| Task::ground(model, queries, &whole))
            .as_ref(),
    )
}

/// The same, for a caller that has tried to ground the model with the queries for playtesting.
pub fn lints_on(
    model: &Model,
    queries: &[Query],
    grounded: Option<&Result<Task, Error>>,
) -> Vec<Diagnostic> {
    let mut linter = Linter {
        model,
        queries,
        found: Vec::new(),
    };
    linter.missing_requirements();
    linter.unused_symbols();
    for action in &model.actions {
        linter.unused_parameters(action);
        linter.idle_effects(action);
    }
    linter.contradictions();
    let mut skipped = None;
    if let Some(grounded) = grounded {
        linter.unvalued_functions();
        match grounded {
            // A parameter that stands for a goal has no objects, so its action would seem never to apply.
            Ok(_) if model.expression_type().is_some() => {}
            Ok(task) => {
                let reach = Reach::of(model, task);
                linter.unvalued_fluents(task);
                linter.unreachable(&reach, model.actions.len());
                linter.unused_objects(&reach);
                // These show a plan, and a plan cannot pick outcomes, or leave events out.
                if !model.has_chance() && !model.is_story() {
                    linter.broken_invariants(task);
                    linter.overdrafts(task);
                }
            }
            Err(error) => skipped = Some(skipping(error)),
        }
    }
    linter.finish(skipped)
}

fn skipping(error: &Error) -> Diagnostic {
    let cause = error.diagnostics()[0].message();
    Diagnostic::warning(format!("what can be reached was not checked: {cause}"))
        .with_code("lints-skipped")
}

impl Linter<'_> {
    fn finish(mut self, skipped: Option<Diagnostic>) -> Vec<Diagnostic> {
        self.found.sort_by_key(|(span, _)| (span.file, span.start));
        self.found
            .into_iter()
            .map(|(_, found)| found)
            .chain(skipped)
            .collect()
    }

    fn warn(&mut self, code: &'static str, span: Span, message: String, help: impl Into<String>) {
        self.report(code, span, Diagnostic::warning(message).with_help(help));
    }

    fn report(&mut self, code: &'static str, span: Span, diagnostic: Diagnostic) {
        self.found
            .push((span, diagnostic.with_code(code).at(self.model.locate(span))));
    }

    fn missing_requirements(&mut self) {
        let declared = &self.model.requirements;
        let has = |flag: &&str| declared.iter().any(|(name, _)| **name == **flag);
        let first_action = self.model.actions.first().map(|action| action.span);
        let span = declared
            .first()
            .map(|&(_, span)| span)
            .or(first_action)
            .unwrap_or_default();
        for flag in self
            .model
            .requirements_in_use()
            .into_iter()
            .filter(|&flag| flag != ":strips" && !has(&flag))
        {
            if !INCLUDED_IN
                .iter()
                .any(|(part, wholes)| *part == flag && wholes.iter().any(has))
            {
                self.warn(
                    "missing-requirement",
                    span,
                    format!("the requirement `{flag}` is used but missing"),
                    format!("add `{flag}` to `(:requirements ...)`: other planners ask for it"),
                );
            }
        }
    }
}
