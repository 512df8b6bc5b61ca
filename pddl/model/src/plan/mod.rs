//! Plan files, as planners write them and people type them.

mod hierarchical;
mod line;
mod log;
mod policy;
mod step;
mod story;

pub(crate) use hierarchical::Entry;
pub use hierarchical::HierarchicalPlan;
pub use policy::{PolicyRule, PolicyRules};
pub use step::Step;
pub use story::StoryText;

use crate::input::diagnostic::{Diagnostic, Error, Location};
use crate::input::sexpr::Span;
use crate::input::source::Source;
use line::{Content, Form, Line};
use std::ops::Range;

/// The steps of a plan, read but not yet checked against a model.
#[derive(Clone, Debug)]
pub struct PlanText {
    source: Source,
    pub(crate) steps: Vec<Step>,
    /// Each run of two or more steps that share a time.
    pub(crate) simultaneous: Vec<Range<usize>>,
    warnings: Vec<Diagnostic>,
}

/// The warning that these lines are no part of the plan, if any of them has text.
fn skipped(source: &Source, before: &[Line<'_>], after: &[Line<'_>]) -> Option<Diagnostic> {
    let number = |line: &Line<'_>| source.locate(line.range.clone()).line;
    let stretch = |lines: &[Line<'_>]| {
        let first = number(lines.iter().find(|line| !line.is_blank())?);
        let last = number(lines.iter().rfind(|line| !line.is_blank())?);
        Some(if first == last {
            format!("line {first}")
        } else {
            format!("lines {first} to {last}")
        })
    };
    let stretches: Vec<_> = [before, after].into_iter().filter_map(stretch).collect();
    let first = before.iter().chain(after).find(|line| !line.is_blank())?;
    let warning = Diagnostic::warning(format!(
        "skipped as no part of the plan: {}",
        stretches.join(", and ")
    ));
    let warning = warning
        .with_code("skipped-lines")
        .at(source.locate(first.range.clone()));
    let has_earlier_plan = before.iter().any(|line| {
        line.form() == Some(Form::Call) || line.time.is_some() && line.form() == Some(Form::List)
    });
    Some(if has_earlier_plan {
        warning.with_help("of several plans, the last counts")
    } else {
        warning
    })
}

/// The same text with spaces for a terminal's colour codes, so that every place stays.
pub(crate) fn without_colours(source: &Source) -> Source {
    let mut parts = source.text().split("\u{1b}[");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        let rest = rest.strip_prefix('m').unwrap_or(rest);
        text += &" ".repeat(2 + part.len() - rest.len());
        text += rest;
    }
    Source::new(source.name(), text)
}

impl PlanText {
    /// Reads steps as `(action arguments)`, `action(arguments)` or, one a line, without
    /// parentheses. Case, comments and durations are ignored. Where every step has a time, the times
    /// give the order. A planner's log around the plan is skipped, with a warning.
    pub fn read(source: &Source) -> Result<Self, Error> {
        let source = &without_colours(source);
        let text = source.text();
        let lines = line::lines(text);
        let range = log::plan_lines(text, &lines);
        if let Some(line) = log::denial(text, &lines, &range) {
            let denial = Diagnostic::error("the file says that the planner found no plan")
                .with_code("no-plan");
            return Err(denial.at(source.locate(line.range.clone())).into());
        }
        let warnings = skipped(source, &lines[..range.start], &lines[range.end..])
            .into_iter()
            .collect();
        let stated_length = log::stated_length(text, &lines[range.end..]);
        let mut lines: Vec<_> = lines
            .into_iter()
            .take(range.end)
            .skip(range.start)
            .filter(|line| !line.is_blank())
            .collect();
        let has_lists = lines.iter().any(|line| line.form() == Some(Form::List));
        let is_stray = |line: &&Line<'_>| {
            line.form()
                .is_none_or(|form| has_lists && form == Form::Bare)
        };
        if let Some(stray) = lines.iter().find(is_stray) {
            let found: String = text[stray.range.clone()]
                .chars()
                .take_while(|&c| c != '\n')
                .take(60)
                .collect();
            let message = format!("expected a step such as `(move hall cave)`, found `{found}`");
            return Err(Diagnostic::error(message)
                .with_code("syntax")
                .at(source.locate(stray.range.clone()))
                .naming_look_alikes()
                .into());
        }
        if lines.iter().all(|line| line.time.is_some()) {
            lines.sort_by(|a, b| {
                a.time
                    .unwrap_or_default()
                    .total_cmp(&b.time.unwrap_or_default())
            });
        }
        let mut steps = Vec::new();
        let mut times = Vec::new();
        for line in lines {
            if let Content::Steps(_, own) = line.content {
                steps.extend(own);
                times.resize(steps.len(), line.time);
            }
        }
        if let Some((length, line)) = stated_length.filter(|&(length, _)| length != steps.len()) {
            let message = format!(
                "the log says that the plan has {length} steps, but {} could be read",
                steps.len()
            );
            return Err(Diagnostic::error(message)
                .with_code("syntax")
                .at(source.locate(line))
                .into());
        }
        let mut simultaneous = Vec::new();
        let mut start = 0;
        for run in times.chunk_by(|a, b| a.is_some() && a == b) {
            simultaneous.extend((run.len() > 1).then_some(start..start + run.len()));
            start += run.len();
        }
        Ok(Self {
            source: source.clone(),
            steps,
            simultaneous,
            warnings,
        })
    }

    /// A plan that a program has made. A diagnostic shows it with one step a line.
    pub fn new(steps: impl IntoIterator<Item = Step>) -> Self {
        let mut steps: Vec<_> = steps.into_iter().collect();
        let mut text = String::new();
        for step in &mut steps {
            let start = text.len() as u32;
            text += &step.to_string();
            step.span = Span {
                file: 0,
                start,
                end: text.len() as u32,
            };
            text.push('\n');
        }
        Self::of_steps(&Source::new("plan", text), steps)
    }

    pub(crate) fn of_steps(source: &Source, steps: Vec<Step>) -> Self {
        Self {
            source: source.clone(),
            steps,
            simultaneous: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Which lines were skipped, if any were.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The text of a plan file: one step a line, and then the cost.
    pub fn write(steps: &[String], cost: f64, is_unit_cost: bool) -> String {
        let lines: String = steps.iter().flat_map(|step| [step, "\n"]).collect();
        let kind = if is_unit_cost { "unit" } else { "general" };
        format!("{lines}; cost = {cost} ({kind} cost)\n")
    }

    /// Each step as `(action arguments)`.
    pub fn calls(&self) -> Vec<String> {
        self.steps.iter().map(Step::to_string).collect()
    }

    /// The steps, in order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Where each step stands in the text.
    pub fn locations(&self) -> impl Iterator<Item = Location> {
        self.steps.iter().map(|step| self.locate(step))
    }

    pub(crate) fn locate(&self, step: &Step) -> Location {
        self.source.locate(step.span.range())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_case_and_comments_change_nothing() {
        for text in [
            "(go a b)\n(rest)\n; cost = 2 (unit cost)",
            "0.000: (GO A B) [1.000]\n1.000: (REST ) [1.000]",
            "step 0: GO A B\n     1: REST ; at last",
            "1. (go a b)\n2. (rest)",
            "(go a\n  b) (rest)",
            "[go(a, b), rest()]",
            "[go(a, b), rest]",
            "SequentialPlan([go(a, b), rest])",
            "go[a,b]\nrest[]",
            "\u{1b}[1;32m[INFO]\u{1b}[0m (go a b)\n\u{1b}[32m(rest)\u{1b}[0m",
            "(go a, b)\n(rest)",
            "['(go a b)', '(rest)']",
            "[planner-1] go a b\n[planner-1] rest",
            "[INFO] [17.2] [node]: 0.0: (go a b) [1.0]\n[INFO] [17.3] [node]: 1.0: (rest) [1.0]",
            "2026-01-31 12:00:01,123 - solver - INFO - (go a b)\n2026-01-31 12:00:01,124 - solver - INFO - (rest)",
            "INFO:root:go(a, b)\nINFO:root:rest()",
            "planner_1  | go a b (1)\nplanner_1  | rest (1)",
            "step\u{A0}0:\u{A0}GO\u{A0}A B\n1: REST",
        ] {
            let plan = PlanText::read(&Source::new("plan", text)).unwrap();
            assert_eq!(plan.calls(), ["(go a b)", "(rest)"], "{text}");
        }
    }

    fn read(text: &str) -> Result<PlanText, Error> {
        PlanText::read(&Source::new("plan", text))
    }

    #[test]
    fn times_give_the_order_and_equal_ones_keep_that_of_the_lines() {
        let plan = read("10: (d)\n2.5: (b)\n2.5: (c)\n0:(a)").unwrap();
        assert_eq!(plan.calls().concat(), "(a)(b)(c)(d)");
    }

    #[test]
    fn a_plan_is_found_in_its_log_and_the_skipped_lines_are_named() {
        for (text, lines) in [
            (
                "ff: parsing domain file\ndomain 'D' defined\n ... done.\n\nCueing down from goal distance:    2 into depth [1]\n\nff: found legal plan as follows\n\nstep    0: GO A B\n        1: REST\n     \ntime spent:    0.00 seconds instantiating 2 easy, 0 hard action templates\n    0.00 seconds total time",
                "lines 1 to 7, and lines 12 to 13",
            ),
            (
                "Plan computed:\n   Time: (ACTION) [action Duration; action Cost]\n 0.0000: (GO A B) [D:1.00; C:1.00]\n 1.0000: (REST) [D:1.00; C:1.00]\n\nSolution number: 1",
                "lines 1 to 2, and line 6",
            ),
            (
                "b (2.000 | 0.000)\n; Plan found with metric 3\n0.000: (go a c)  [0.001]\n0.001: (go c b)  [0.001]\n; Plan found with metric 2\n0.000: (go a b)  [0.001]\n0.001: (rest)  [0.001]",
                "lines 1 to 4",
            ),
            (
                "(Pre Simplification) - |A|: 2\n g(n)= 1.0 h(n)=1.0\nProblem Solved\n0.0: (go a b)\n1.0: (rest)\nPlan-Length:2",
                "lines 1 to 3, and line 6",
            ),
            (
                "status: SOLVED_SATISFICING\nplan: SequentialPlan:\n    go(a, b)\n    rest\n",
                "lines 1 to 2",
            ),
            (
                "[t=0.1s] Solution found!\ngo a b (1)\nrest  (1)\n[t=0.1s] Plan length: 2 step(s).",
                "line 1, and line 4",
            ),
            (
                "Here it is:\n```lisp\n(go a b)\n(rest)\n```",
                "lines 1 to 2, and line 5",
            ),
        ] {
            let plan = read(text).unwrap();
            assert_eq!(plan.calls(), ["(go a b)", "(rest)"], "{text}");
            assert_eq!(
                plan.warnings()[0].message(),
                format!("skipped as no part of the plan: {lines}")
            );
        }
    }

    #[test]
    fn a_damaged_step_is_never_taken_for_log() {
        for (text, line) in [
            ("Found Plan:\n0: (go a b)\n1: (rest", 3),
            ("Found Plan:\n0: (go a b)\n1: go b a)\n2: (rest)", 3),
            ("Plan:\n(go a b)\nrest", 3),
            ("Plan:\n(go a b\n(rest)", 2),
            ("Problem unsolvable: no plan", 1),
            ("; LPG\nno solution", 2),
            (
                "[a] Solution found!\n[a] go a b\n[a] Plan length: 1 step(s).",
                3,
            ),
        ] {
            assert_eq!(
                read(text).unwrap_err().diagnostics()[0]
                    .location()
                    .unwrap()
                    .line,
                line,
                "{text}"
            );
        }
    }

    #[test]
    fn a_step_without_its_parentheses_is_not_skipped() {
        let error = PlanText::read(&Source::new("plan", "(go a b)\nrest\n")).unwrap_err();
        assert_eq!(error.diagnostics()[0].location().unwrap().line, 2);
    }
}
