//! Plan files, as planners write them and people type them.

use crate::diagnostic::{Diagnostic, Error, Location};
use crate::sexpr::{self, Node, Span};
use crate::source::Source;

/// The steps of a plan, read but not yet checked against a model.
#[derive(Clone, Debug)]
pub struct PlanText {
    source: Source,
    pub(crate) steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(crate) action: String,
    pub(crate) arguments: Vec<String>,
    pub(crate) span: Span,
}

/// Step numbers, times and durations: `3:`, `1.`, `0.000:`, `[1.0]`, `step`.
fn is_decoration(word: &str) -> bool {
    word == "step" || word.chars().all(|c| c.is_ascii_digit() || ".:[]".contains(c))
}

impl PlanText {
    /// Reads one `(action arguments)` a step. Case, comments, step numbers and durations are
    /// ignored. A file without parentheses has one step a line.
    pub fn read(source: &Source) -> Result<Self, Error> {
        let nodes = sexpr::parse(source, 0..source.text().len(), 0)?;
        let steps = if nodes.iter().any(|node| node.list().is_some()) {
            let steps = nodes.iter().filter(|node| !node.word().is_some_and(is_decoration));
            steps.map(|node| (node.list().unwrap_or_default(), node)).collect()
        } else {
            bare_lines(source, &nodes)
        };
        let step = |(words, node): (&[Node<'_>], &Node<'_>)| {
            let words: Option<Vec<_>> = words.iter().map(|w| w.word().map(String::from)).collect();
            match words.as_deref() {
                Some([action, arguments @ ..]) => Ok(Step {
                    action: action.clone(),
                    arguments: arguments.into(),
                    span: node.span,
                }),
                _ => Err(Diagnostic::error(format!(
                    "expected a step such as `(move hall cave)`, found {}",
                    node.describe()
                ))
                .with_code("syntax")
                .at(source.locate(node.span.range()))),
            }
        };
        let steps = steps.into_iter().map(step).collect::<Result<_, _>>()?;
        Ok(Self { source: source.clone(), steps })
    }

    /// The text of a plan file: one step a line, and then the cost.
    pub fn write(steps: &[String], cost: f64, is_unit_cost: bool) -> String {
        let lines: String = steps.iter().flat_map(|step| [step, "\n"]).collect();
        let kind = if is_unit_cost { "unit" } else { "general" };
        format!("{lines}; cost = {cost} ({kind} cost)\n")
    }

    /// Each step as `(action arguments)`.
    pub fn calls(&self) -> Vec<String> {
        self.steps.iter().map(|step| crate::print::list(&step.action, &step.arguments)).collect()
    }

    /// The number of steps.
    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    pub(crate) fn locate(&self, step: &Step) -> Location {
        self.source.locate(step.span.range())
    }
}

/// The words of each line after its step number, with the node to point at.
fn bare_lines<'n, 's>(
    source: &Source,
    nodes: &'n [Node<'s>],
) -> Vec<(&'n [Node<'s>], &'n Node<'s>)> {
    let on_one_line = |left: &Node<'_>, right: &Node<'_>| {
        !source.text()[left.span.end as usize..right.span.start as usize].contains('\n')
    };
    let without_number = |line: &'n [Node<'s>]| {
        let first = line.iter().position(|node| !node.word().is_some_and(is_decoration))?;
        Some((&line[first..], &line[first]))
    };
    nodes.chunk_by(on_one_line).filter_map(without_number).collect()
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
        ] {
            let plan = PlanText::read(&Source::new("plan", text)).unwrap();
            assert_eq!(plan.calls(), ["(go a b)", "(rest)"], "{text}");
        }
    }

    #[test]
    fn a_step_without_its_parentheses_is_not_skipped() {
        let error = PlanText::read(&Source::new("plan", "(go a b)\nrest\n")).unwrap_err();
        assert_eq!(error.diagnostics()[0].location().unwrap().line, 2);
    }
}
