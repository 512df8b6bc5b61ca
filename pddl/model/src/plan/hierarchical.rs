//! Plans in the format of the hierarchical competition: between `==>` and `<==`, the numbered
//! actions in order, the `root` line, and a line for each compound task with its method.

use super::{PlanText, Step, without_colours};
use crate::input::diagnostic::{Diagnostic, Error};
use crate::input::sexpr::Span;
use crate::input::source::Source;
use std::collections::HashMap;

/// The name that some planners give the initial network, as a task of its own.
const TOP: &str = "__top";

/// One numbered line.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) id: String,
    pub(crate) call: Step,
    /// `None` for an action.
    pub(crate) method: Option<String>,
    pub(crate) children: Vec<String>,
}

/// A hierarchical plan, read but not yet checked against a task.
#[derive(Clone, Debug)]
pub struct HierarchicalPlan {
    pub(crate) source: Source,
    /// The actions in order, and then the compound tasks.
    pub(crate) entries: Vec<Entry>,
    pub(crate) root: Entry,
    steps: PlanText,
}

/// Each line between the marks, with its place. All around them is a planner's log.
fn marked_lines(source: &Source) -> Result<Vec<(&str, Span)>, Diagnostic> {
    let mut start = 0;
    let mut lines = Vec::new();
    for line in source.text().split_inclusive(['\n', '\r']) {
        let code = line.split(';').next().unwrap_or_default();
        let from = start + code.len() - code.trim_start().len();
        lines.push((
            code.trim(),
            Span {
                file: 0,
                start: from as u32,
                end: (from + code.trim().len()) as u32,
            },
        ));
        start += line.len();
    }
    let Some(opening) = lines
        .iter()
        .rposition(|&(line, _)| line.split_whitespace().any(|word| word.ends_with("==>")))
    else {
        let missing =
            Diagnostic::error("a hierarchical plan begins with the line `==>`, and this has none");
        return Err(missing.with_code("syntax").at(source.locate(0..0)));
    };
    let tags = lines[opening]
        .0
        .split_whitespace()
        .take_while(|word| !word.ends_with("==>"))
        .count();
    let within = lines
        .drain(opening + 1..)
        .take_while(|&(line, _)| !line.contains("<=="));
    let mut within: Vec<_> = within.collect();
    // A logger may have put as many words before every line as before the mark.
    let is_tagged_root = |line: &str| {
        line.split_whitespace()
            .nth(tags)
            .is_some_and(|word| word.eq_ignore_ascii_case("root"))
    };
    if within.iter().any(|&(line, _)| is_tagged_root(line)) {
        for (line, _) in &mut within {
            for _ in 0..tags {
                *line = line
                    .split_once(char::is_whitespace)
                    .map_or("", |(_, rest)| rest.trim_start());
            }
        }
    }
    within.retain(|(line, _)| !line.is_empty());
    Ok(within)
}

fn entry(line: &str, span: Span) -> Option<Entry> {
    let words = |text: &str| -> Vec<_> {
        let words = text.split(|it: char| it.is_whitespace() || "()[],".contains(it));
        words
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect()
    };
    let (call, method) = line
        .split_once("->")
        .map_or((line, None), |(call, rest)| (call, Some(words(rest))));
    let mut call = words(call).into_iter();
    let id = call.next()?;
    let (action, method, children) = match method {
        None if id == "root" => (TOP.into(), Some(String::new()), call.by_ref().collect()),
        None => (call.next()?, None, Vec::new()),
        Some(rest) => (
            call.next()?,
            Some(rest.first()?.clone()),
            rest[1..].to_vec(),
        ),
    };
    let is_number = |id: &String| id.bytes().all(|digit| digit.is_ascii_digit());
    ((id == "root" || is_number(&id)) && children.iter().all(is_number)).then(|| Entry {
        id,
        call: Step {
            action,
            arguments: call.collect(),
            span,
        },
        method,
        children,
    })
}

impl HierarchicalPlan {
    /// Reads the last plan in a text. Case is ignored, as in PDDL.
    pub fn read(source: &Source) -> Result<Self, Error> {
        let source = &without_colours(source);
        let error = |span: Span, message: String| {
            Diagnostic::error(message)
                .with_code("syntax")
                .at(source.locate(span.range()))
        };
        let mut entries = Vec::new();
        let mut seen = HashMap::new();
        let mut end = Span::default();
        for (line, span) in marked_lines(source)? {
            let Some(entry) = entry(line, span) else {
                let expected = "expected `ID ACTION ARGUMENTS`, `root IDS` or `ID TASK ARGUMENTS -> METHOD IDS`";
                return Err(error(span, expected.into()).naming_look_alikes().into());
            };
            if let Some(first) = seen.insert(entry.id.clone(), span) {
                let twice = error(span, format!("two lines begin with `{}`", entry.id));
                return Err(twice
                    .with_related(source.locate(first.range()), "the first one")
                    .into());
            }
            entries.push(entry);
            end = span;
        }
        let Some(position) = entries.iter().position(|entry| entry.id == "root") else {
            return Err(error(
                end,
                "the plan has no line `root`, which lists its initial tasks".into(),
            )
            .into());
        };
        let mut root = entries.remove(position);
        let is_top = |entry: &Entry| entry.call.action == TOP && root.children == [&*entry.id];
        if let Some(top) = entries.iter().position(is_top) {
            root = Entry {
                id: root.id,
                ..entries.remove(top)
            };
        }
        entries.sort_by_key(|entry| entry.method.is_some());
        let actions = entries.iter().filter(|entry| entry.method.is_none());
        let steps = PlanText::of_steps(source, actions.map(|entry| entry.call.clone()).collect());
        Ok(Self {
            source: source.clone(),
            entries,
            root,
            steps,
        })
    }

    /// Its actions alone.
    pub fn steps(&self) -> &PlanText {
        &self.steps
    }
}
