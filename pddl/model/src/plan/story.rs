//! The file of a story: steps that happen, and steps that a character only meant to take.

use super::{PlanText, Step};
use crate::input::diagnostic::{Diagnostic, Error};
use crate::input::sexpr::{self, Node};
use crate::input::source::Source;
use crate::print::{HOLE, list};

/// A story, read but not yet checked against a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StoryText {
    /// The steps that happen.
    pub plan: PlanText,
    /// Those that are marked `non-executed`. The validator tries them first, and takes nothing on trust.
    pub non_executed: Vec<Step>,
}

impl From<PlanText> for StoryText {
    fn from(plan: PlanText) -> Self {
        Self {
            plan,
            non_executed: Vec::new(),
        }
    }
}

/// A list with a hole for each object. The objects go to `arguments`.
fn form(node: &Node<'_>, arguments: &mut Vec<String>) -> Option<String> {
    if let Some(word) = node.word() {
        arguments.push(word.into());
        return Some(HOLE.into());
    }
    let (head, operands) = node.form()?;
    let operands: Option<Vec<_>> = operands.iter().map(|it| form(it, arguments)).collect();
    Some(list(head, operands?))
}

fn step(source: &Source, node: &Node<'_>) -> Result<Step, Diagnostic> {
    let mut arguments = Vec::new();
    let Some(((head, operands), form)) = node.form().zip(form(node, &mut arguments)) else {
        let message = format!(
            "expected a step such as `(move hall cave)`, found {}",
            node.describe()
        );
        return Err(Diagnostic::error(message)
            .with_code("syntax")
            .at(source.locate(node.span.range())));
    };
    let has_goal = operands.iter().any(|it| it.list().is_some());
    Ok(Step {
        action: if has_goal { form } else { head.into() },
        arguments,
        span: node.span,
    })
}

impl StoryText {
    /// What marks a step that does not happen.
    pub const NON_EXECUTED: &str = "non-executed";

    /// Reads Glaive's `(define (plan NAME) (:steps …))`, its steps alone, or any other plan file.
    pub fn read(source: &Source) -> Result<Self, Error> {
        let has_lists = |node: &Node<'_>| {
            node.form()
                .is_some_and(|(_, rest)| rest.iter().any(|it| it.list().is_some()))
        };
        let nodes = match sexpr::parse(source, 0..source.text().len(), 0) {
            Ok(nodes) if nodes.iter().any(has_lists) => nodes,
            Err(fault) if source.text().to_lowercase().contains("(:steps") => {
                return Err(fault.into());
            }
            _ => return Ok(PlanText::read(source)?.into()),
        };
        let is_definition = |node: &&Node<'_>| matches!(node.form(), Some(("define", _)));
        let mut items = &nodes[..];
        if let Some(definition) = nodes.iter().find(is_definition) {
            let mut sections = definition
                .list()
                .unwrap_or_default()
                .iter()
                .filter_map(Node::form);
            let lack = || {
                Diagnostic::error("the plan has no `(:steps ...)`")
                    .with_code("missing-section")
                    .at(source.locate(definition.head_span().range()))
            };
            items = sections.find(|it| it.0 == ":steps").ok_or_else(lack)?.1;
        }
        let mut steps = Vec::new();
        let mut non_executed = Vec::new();
        for item in items {
            match item.form() {
                Some((Self::NON_EXECUTED, [meant])) => non_executed.push(step(source, meant)?),
                _ => steps.push(step(source, item)?),
            }
        }
        Ok(Self {
            plan: PlanText::of_steps(source, steps),
            non_executed,
        })
    }
}
