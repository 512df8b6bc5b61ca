//! PDDL as it comes from a chat, a web page or another notation.

use super::reader::Reader;
use crate::input::diagnostic::Diagnostic;
use crate::input::sexpr::{self, Node};
use crate::input::source::Source;
use std::ops::Range;

const OPERATORS: [&str; 10] = ["=", "<", "<=", ">", ">=", "+", "-", "*", "/", "^"];

/// What to write for an operator of another notation.
fn respelling(word: &str) -> Option<&'static str> {
    Some(match word {
        "=>" => "write `(imply A B)` for an implication, or `(>= A B)` to compare numbers",
        "->" | "-->" | "==>" => "write `(imply A B)`",
        "<=>" | "<->" => "write `(and (imply A B) (imply B A))`",
        "=<" => "write `(<= A B)`",
        "==" => "write `(= A B)`",
        "!=" | "<>" | "/=" => "write `(not (= A B))`",
        "&" | "&&" => "write `(and A B)`",
        "|" | "||" => "write `(or A B)`",
        "!" | "~" => "write `(not A)`",
        "+=" => "write `(increase FLUENT VALUE)`",
        "-=" => "write `(decrease FLUENT VALUE)`",
        ":=" => "write `(assign FLUENT VALUE)`",
        "**" => "write `(^ A B)`",
        _ => return None,
    })
}

/// PDDL's keyword for a word that people write in its place.
pub(super) fn keyword_meant(word: &str) -> Option<&'static str> {
    Some(match word {
        "implies" | "implied" | "implication" => "imply",
        "if" | "if-then" | "whenever" => "when",
        "for-all" | "for_all" | "foreach" | "for-each" | "all" | "every" => "forall",
        "exist" | "there-exists" | "some" | "any" => "exists",
        "increment" | "inc" => "increase",
        "decrement" | "dec" => "decrease",
        "set" => "assign",
        _ => return None,
    })
}

/// The stretches between Markdown fences that hold a definition, and the first fence.
fn fenced(text: &str) -> Option<(Vec<Range<usize>>, Range<usize>)> {
    let mut fences = Vec::new();
    for (at, _) in text.match_indices("```").chain(text.match_indices("~~~")) {
        let start = text[..at].trim_end_matches([' ', '\t']).len();
        if start == 0 || text[..start].ends_with('\n') {
            fences.push(at..text[at..].find('\n').map_or(text.len(), |end| at + end));
        }
    }
    fences.sort_by_key(|fence| fence.start);
    let first = fences.first()?.clone();
    let starts = [0].into_iter().chain(fences.iter().map(|fence| fence.end));
    let ends = fences.iter().map(|fence| fence.start).chain([text.len()]);
    let is_definition = |stretch: &Range<usize>| {
        let mut code = text[stretch.clone()]
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with(';'));
        code.next().is_some_and(|line| line.starts_with('('))
            && text[stretch.clone()].to_lowercase().contains("define")
    };
    let kept: Vec<_> = starts
        .zip(ends)
        .map(|(start, end)| start..end)
        .filter(is_definition)
        .collect();
    (!kept.is_empty()).then_some((kept, first))
}

/// Whether a node is `(define (KIND name) ...)`.
pub(super) fn defines(node: &Node<'_>, kind: &str) -> bool {
    matches!(node.form(), Some(("define", [header, ..])) if header.form().is_some_and(|(head, _)| head == kind))
}

impl Source {
    /// Whether it holds both a PDDL domain and a problem.
    pub fn holds_whole_task(&self) -> bool {
        let ranges = fenced(self.text()).map_or_else(
            || std::iter::once(0..self.text().len()).collect(),
            |(kept, _)| kept,
        );
        let nodes: Vec<_> = ranges
            .into_iter()
            .flat_map(|range| sexpr::parse(self, range, 0))
            .flatten()
            .collect();
        ["domain", "problem"]
            .iter()
            .all(|kind| nodes.iter().any(|node| defines(node, kind)))
    }
}

impl Reader<'_> {
    pub(super) fn parse_file<'s>(&mut self, source: &'s Source) -> Option<Vec<Node<'s>>> {
        let Some((ranges, fence)) = fenced(source.text()) else {
            self.note_commas(source, 0..source.text().len());
            return self.parse(source, 0..source.text().len());
        };
        let warning =
            Diagnostic::warning("the Markdown around the PDDL is ignored").with_code("markdown");
        self.record(
            warning
                .at(source.locate(fence))
                .with_help("other planners refuse it"),
        );
        self.model.sources.push(source.clone());
        let file = self.model.sources.len() - 1;
        for range in &ranges {
            self.note_commas(source, range.clone());
        }
        let parts = ranges
            .into_iter()
            .map(|range| sexpr::parse(source, range, file));
        let parts = parts
            .collect::<Result<Vec<_>, _>>()
            .map_err(|fault| self.record(fault))
            .ok()?;
        Some(parts.into_iter().flatten().collect())
    }

    /// Warns of the first comma that separates words.
    fn note_commas(&mut self, source: &Source, range: Range<usize>) {
        let text = &source.text()[range.clone()];
        if !text.contains(',') {
            return;
        }
        let mut start = range.start;
        for line in text.split_inclusive('\n') {
            let code = line.split(';').next().unwrap_or_default();
            let is_decimal = |at: usize| {
                code[..at].ends_with(|c: char| c.is_ascii_digit())
                    && code[at + 1..].starts_with(|c: char| c.is_ascii_digit())
            };
            if let Some((at, _)) = code.match_indices(',').find(|&(at, _)| !is_decimal(at)) {
                let warning = Diagnostic::warning("commas are read as spaces").with_code("comma");
                return self.record(
                    warning
                        .at(source.locate(start + at..start + at + 1))
                        .with_help("other planners refuse them"),
                );
            }
            start += line.len();
        }
    }

    /// Refuses a list with an operator that PDDL lacks, or with one between its operands.
    pub(super) fn check_notation(&mut self, node: &Node<'_>) -> Option<()> {
        let items = node.list().unwrap_or_default();
        for (position, item) in items.iter().enumerate() {
            // Most words are names, and this is on the path of every fact.
            let Some(word) = item
                .word()
                .filter(|word| !word.starts_with(char::is_alphanumeric))
            else {
                continue;
            };
            let (message, help) = if let Some(help) = respelling(word) {
                (format!("PDDL has no `{word}`"), help.to_owned())
            } else if position == 0 || !OPERATORS.contains(&word) {
                continue;
            } else if word == "-"
                && items
                    .get(position + 1)
                    .and_then(Node::word)
                    .is_some_and(|ty| self.model.types.contains_key(ty))
            {
                (
                    "a type has no place here".into(),
                    "give the type only where the variable or object is declared".into(),
                )
            } else {
                (
                    format!("`{word}` stands between its operands"),
                    format!("PDDL puts the operator first, in prefix form: write `({word} A B)`"),
                )
            };
            self.report(
                item.span,
                Diagnostic::error(message)
                    .with_code("notation")
                    .with_help(help),
            );
            return None;
        }
        Some(())
    }
}
