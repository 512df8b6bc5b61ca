//! Which lines of a file are the plan, and which are the log around it.
//!
//! A line is skipped only before or after the plan, and never if it could be a step of it.

use super::line::{Content, Form, Line};
use std::ops::Range;

/// What planners print when they have a plan, which may be empty.
const HEADINGS: [&str; 4] = [
    "sequentialplan:",
    "found plan:",
    "the empty plan solves it",
    "solution found",
];
/// What they print when they have none.
const DENIALS: [&str; 3] = ["no solution", "no plan", "unsolvable"];

impl Line<'_> {
    fn says_one_of(&self, text: &str, phrases: &[&str]) -> bool {
        let said = format!("{} {}", &text[self.range.clone()], self.comment).to_lowercase();
        phrases.iter().any(|phrase| said.contains(phrase))
    }

    pub(super) fn form(&self) -> Option<Form> {
        if let Content::Steps(form, _) = self.content {
            Some(form)
        } else {
            None
        }
    }

    pub(super) fn is_blank(&self) -> bool {
        matches!(self.content, Content::Blank)
    }

    fn is_timed_step(&self) -> bool {
        self.time.is_some() && (self.form().is_some() || matches!(self.content, Content::Broken))
    }

    /// Whether a planner that prints several plans says here that the next begins.
    fn announces_plan(&self) -> bool {
        let comment = self.comment.to_lowercase();
        comment.contains("plan found") || comment.contains("solution found")
    }
}

/// The last plan with times. An earlier one ends where, after some log, the times start again.
fn last_timed(lines: &[Line<'_>]) -> Option<Range<usize>> {
    let mut plan: Option<Range<usize>> = None;
    for (at, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.is_timed_step())
    {
        let is_same_plan = |plan: &Range<usize>| {
            let is_log =
                |line: &Line<'_>| line.announces_plan() || matches!(line.content, Content::Other);
            line.time > lines[plan.start].time || !lines[plan.end..at].iter().any(is_log)
        };
        plan = Some(plan.filter(is_same_plan).map_or(at, |plan| plan.start)..at + 1);
    }
    plan
}

/// From the first to the last line of this form, within the last plan that a heading announces.
fn last_of_form(text: &str, lines: &[Line<'_>], form: Form) -> Option<Range<usize>> {
    let is_step = |line: &Line<'_>| line.form() == Some(form);
    let end = lines.iter().rposition(is_step)? + 1;
    let is_heading = |line: &Line<'_>| {
        !is_step(line) && (line.announces_plan() || line.says_one_of(text, &HEADINGS))
    };
    let after_heading = lines[..end]
        .iter()
        .rposition(is_heading)
        .map_or(0, |heading| heading + 1);
    Some(after_heading + lines[after_heading..].iter().position(is_step)?..end)
}

/// The number of steps that the log gives after the plan, and its line.
pub(super) fn stated_length(text: &str, after: &[Line<'_>]) -> Option<(usize, Range<usize>)> {
    after.iter().rev().find_map(|line| {
        let said = text[line.range.clone()].to_lowercase().replace('-', " ");
        let rest = said.split_once("plan length:")?.1;
        Some((
            rest.split_whitespace().next()?.parse().ok()?,
            line.range.clone(),
        ))
    })
}

/// The lines from the first step of the plan to the last. All of them, if there is no sign of a log.
pub(super) fn plan_lines(text: &str, lines: &[Line<'_>]) -> Range<usize> {
    if !lines
        .iter()
        .any(|line| matches!(line.content, Content::Other) || line.announces_plan())
    {
        return 0..lines.len();
    }
    let is_heading = |line: &Line<'_>| line.says_one_of(text, &HEADINGS);
    let listed = || {
        let heading = lines
            .iter()
            .rposition(|line| text[line.range.clone()].ends_with("SequentialPlan:"))?;
        let steps = lines[heading + 1..]
            .iter()
            .take_while(|line| line.form().is_some())
            .count();
        Some(heading + 1..heading + 1 + steps)
    };
    let found = listed()
        .or_else(|| last_timed(lines))
        .or_else(|| last_of_form(text, lines, Form::List))
        .or_else(|| last_of_form(text, lines, Form::Call));
    let Some(Range { mut start, mut end }) = found else {
        return if lines.iter().any(is_heading) {
            0..0
        } else {
            0..lines.len()
        };
    };
    // What touches the plan and looks like a step belongs to it, if only to be refused.
    let is_timed = lines[start..end].iter().any(Line::is_timed_step);
    let is_like_step = |line: &Line<'_>| match line.content {
        Content::Steps(Form::Bare, ref steps) => !is_timed && steps[0].arguments.is_empty(),
        Content::Steps(..) => true,
        Content::Broken => !is_timed,
        Content::Blank | Content::Other => false,
    };
    while start > 0 && is_like_step(&lines[start - 1]) {
        start -= 1;
    }
    while lines.get(end).is_some_and(is_like_step) {
        end += 1;
    }
    start..end
}

/// The line that says that there is no plan, in a file that has none. `plan` is that of [`plan_lines`].
pub(super) fn denial<'l>(
    text: &str,
    lines: &'l [Line<'l>],
    plan: &Range<usize>,
) -> Option<&'l Line<'l>> {
    let denies = |line: &&Line<'_>| {
        line.says_one_of(text, &DENIALS) && line.form().is_none_or(|form| form == Form::Bare)
    };
    let has_step = lines[plan.clone()]
        .iter()
        .any(|line| line.form().is_some() && !denies(&line));
    let has_empty_plan = lines.iter().any(|line| {
        line.comment.trim().starts_with("cost =")
            || line.says_one_of(text, &HEADINGS) && !denies(&line)
    });
    lines
        .iter()
        .find(denies)
        .filter(|_| !has_step && !has_empty_plan)
}
