//! Located S-expressions. Meaning comes in a second pass, which can then point at any node.
//! Words are lower-cased here, once, because PDDL ignores case.

use super::diagnostic::Diagnostic;
use super::look_alike::resemblance;
use super::source::{Piece, Source};
use grammar::{Grammar, Rule};
use pest::Parser;
use std::borrow::Cow;
use std::ops::Range;

mod grammar {
    #![allow(unreachable_pub)]
    #[derive(pest_derive::Parser)]
    #[grammar = "input/sexpr.pest"]
    pub(super) struct Grammar;
}

/// Later passes recurse over formulas, and this keeps them within any thread's stack.
pub(crate) const MAX_DEPTH: usize = 256;

/// pest holds about 100 bytes for each piece, so it gets the text in windows of this size.
const WINDOW: usize = 1 << 15;

/// A range of bytes in one of a model's sources.
///
/// All spans are equal: where a formula was written is no part of what it means.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    /// The position of the source among the model's.
    pub file: u32,
    /// The first byte.
    pub start: u32,
    /// The byte after the last.
    pub end: u32,
}

impl Span {
    /// Its bytes.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Eq for Span {}

impl std::hash::Hash for Span {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

impl PartialEq for Span {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Whether a word can be a name.
pub(crate) fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_alphanumeric() || first == '_')
        && !word.contains(|letter: char| letter.is_control() || "\",[]{}".contains(letter))
}

/// A word or a list.
#[derive(Debug)]
pub struct Node<'a> {
    /// Where it is written.
    pub span: Span,
    /// Which of the two it is.
    pub shape: Shape<'a>,
}

/// What a node is.
#[derive(Debug)]
pub enum Shape<'a> {
    /// In lower case.
    Word(Cow<'a, str>),
    /// What stands between a pair of parentheses.
    List(Box<[Node<'a>]>),
}

impl<'a> Node<'a> {
    /// Its text, if it is a word.
    pub fn word(&self) -> Option<&str> {
        match &self.shape {
            Shape::Word(word) => Some(word),
            Shape::List(_) => None,
        }
    }

    /// Its items, if it is a list.
    pub fn list(&self) -> Option<&[Node<'a>]> {
        match &self.shape {
            Shape::Word(_) => None,
            Shape::List(items) => Some(items),
        }
    }

    /// Splits `(head rest...)`.
    pub fn form(&self) -> Option<(&str, &[Node<'a>])> {
        let (head, rest) = self.list()?.split_first()?;
        Some((head.word()?, rest))
    }

    /// The first item of a list, which is the part to point at.
    pub fn head_span(&self) -> Span {
        self.list()
            .and_then(<[_]>::first)
            .map_or(self.span, |head| head.span)
    }

    /// A short quotation for messages.
    pub(crate) fn describe(&self) -> String {
        let short = |word: &str| word.chars().take(60).collect::<String>();
        match (self.word(), self.form()) {
            (Some(word), _) => format!("`{}`", short(word)),
            (_, Some((head, []))) => format!("`({})`", short(head)),
            (_, Some((head, _))) => format!("`({} ...)`", short(head)),
            _ => "a list".to_owned(),
        }
    }
}

pub(crate) fn for_each_piece(
    source: &Source,
    range: Range<usize>,
    mut take: impl FnMut(Piece, Range<usize>) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    let text = source.text();
    if let Some(tokens) = source.tokens().filter(|_| range.len() == text.len()) {
        return tokens
            .iter()
            .try_for_each(|token| take(token.piece, token.at.clone()));
    }
    let mut start = range.start;
    let mut size = WINDOW;
    while start < range.end {
        let end = text.floor_char_boundary(range.end.min(start + size));
        let pieces = Grammar::parse(Rule::pieces, &text[start..end]).map_err(|error| {
            Diagnostic::error(error.variant.message())
                .with_code("syntax")
                .at(source.locate(start..start))
        })?;
        let mut resume = end;
        for piece in pieces.filter(|piece| piece.as_rule() != Rule::EOI) {
            let at = start + piece.as_span().start()..start + piece.as_span().end();
            if at.end == end && end < range.end {
                // The window may have cut this piece short.
                resume = at.start;
                break;
            }
            match piece.as_rule() {
                Rule::open => take(Piece::Open, at)?,
                Rule::close => take(Piece::Close, at)?,
                Rule::word => take(Piece::Word, at)?,
                _ => {}
            }
        }
        size = if resume == start { size * 2 } else { WINDOW };
        start = resume;
    }
    Ok(())
}

/// Reads the expressions in `range`, under the source's mends. Their spans carry `file`.
pub fn parse(
    source: &Source,
    range: Range<usize>,
    file: usize,
) -> Result<Vec<Node<'_>>, Diagnostic> {
    if u32::try_from(source.text().len()).is_err() {
        return Err(Diagnostic::error("the file is over 4 GiB")
            .with_code("file-too-large")
            .in_file(source.name()));
    }
    let mut tree = Tree {
        source,
        file: file as u32,
        nodes: Vec::new(),
        open: Vec::new(),
    };
    let mut mends = source
        .mends()
        .iter()
        .filter(|mend| mend.at >= range.start)
        .peekable();
    for_each_piece(source, range.clone(), |piece, at| {
        while let Some(mend) = mends.next_if(|mend| mend.at == at.start) {
            if !mend.is_missing {
                return Ok(());
            }
            tree.add(Piece::Close, at.start..at.start)?;
        }
        tree.add(piece, at)
    })?;
    for _ in mends.filter(|mend| mend.is_missing).take(tree.open.len()) {
        tree.add(Piece::Close, range.end..range.end)?;
    }
    tree.finish()
}

struct Tree<'a> {
    source: &'a Source,
    file: u32,
    nodes: Vec<Node<'a>>,
    /// For each open list, its offset in the text and its first item in `nodes`.
    open: Vec<(usize, usize)>,
}

impl<'a> Tree<'a> {
    fn add(&mut self, piece: Piece, at: Range<usize>) -> Result<(), Diagnostic> {
        let error = |message: String| {
            Diagnostic::error(message)
                .with_code("syntax")
                .at(self.source.locate(at.clone()))
        };
        let (start, shape) = match piece {
            Piece::Open if self.open.len() == MAX_DEPTH => {
                return Err(error(format!(
                    "lists are nested over the limit of {MAX_DEPTH} deep"
                )));
            }
            Piece::Open => {
                self.open.push((at.start, self.nodes.len()));
                return Ok(());
            }
            Piece::Close => {
                let Some((start, first)) = self.open.pop() else {
                    return Err(self.explain_surplus(error("this `)` closes nothing".into())));
                };
                (start, Shape::List(self.nodes.drain(first..).collect()))
            }
            Piece::Word => {
                let word = &self.source.text()[at.clone()];
                let is_lower = word
                    .bytes()
                    .all(|b| b.is_ascii() && !b.is_ascii_uppercase());
                let is_parenthesis =
                    |c| resemblance(c).is_some_and(|plain| plain == "(" || plain == ")");
                if !is_lower
                    && let Some((offset, found)) =
                        word.char_indices().find(|&(_, c)| is_parenthesis(c))
                {
                    let start = at.start + offset;
                    let place = self.source.locate(start..start + found.len_utf8());
                    return Err(error("this is not a parenthesis".into())
                        .at(place)
                        .naming_look_alikes());
                }
                let word = if is_lower {
                    word.into()
                } else {
                    word.to_lowercase().into()
                };
                (at.start, Shape::Word(word))
            }
        };
        let span = Span {
            file: self.file,
            start: start as u32,
            end: at.end as u32,
        };
        self.nodes.push(Node { span, shape });
        Ok(())
    }

    /// The `)` too many is usually earlier: where a part of the definition first falls outside it.
    fn explain_surplus(&self, diagnostic: Diagnostic) -> Diagnostic {
        let Some(definition) = self.nodes.first() else {
            return diagnostic;
        };
        let parts = definition.list().unwrap_or_default();
        let stray = parts.iter().skip(1).find(|part| part.word().is_some());
        match stray.or(self.nodes.get(1)) {
            Some(node) => diagnostic.with_related(
                self.source.locate(node.head_span().range()),
                "a `)` too many may come just before this",
            ),
            None => diagnostic,
        }
    }

    fn finish(self) -> Result<Vec<Node<'a>>, Diagnostic> {
        let Some(&(innermost, first)) = self.open.last() else {
            return Ok(self.nodes);
        };
        let culprit = self.nodes[first..]
            .iter()
            .find_map(swallower)
            .map(|span| span.start);
        let start = culprit.map_or(innermost, |start| start as usize);
        Err(
            Diagnostic::error("this `(` is never closed: a `)` is missing")
                .with_code("syntax")
                .at(self.source.locate(start..start + 1)),
        )
    }
}

/// The innermost list that holds a keyword or section which belongs further out.
fn swallower(node: &Node<'_>) -> Option<Span> {
    let items = node.list()?;
    let is_keyword = |word: &str| word.starts_with(':');
    let is_section = |node: &Node<'_>| node.form().is_some_and(|(head, _)| is_keyword(head));
    items.iter().find_map(swallower).or_else(|| {
        let holds_keyword = items.iter().any(|item| item.word().is_some_and(is_keyword));
        (items.iter().any(is_section) || (holds_keyword && !is_section(node))).then_some(node.span)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error_line(text: &str) -> usize {
        let source = Source::new("f", text);
        parse(&source, 0..text.len(), 0)
            .unwrap_err()
            .location()
            .unwrap()
            .line
    }

    #[test]
    fn words_and_comments_survive_window_edges() {
        let text = format!(
            "; {}\n({})",
            "(".repeat(3 * WINDOW),
            "Élan ; )\n".repeat(WINDOW)
        );
        let source = Source::new("f", &text);
        let nodes = parse(&source, 0..text.len(), 0).unwrap();
        let words = nodes[0].list().unwrap();
        assert_eq!((nodes.len(), words.len()), (1, WINDOW));
        assert!(words.iter().all(|word| word.word() == Some("élan")));
    }

    /// The grammar's order is for speed, so this holds it to the plain rule.
    #[test]
    fn only_spaces_parentheses_comments_and_question_marks_end_a_word() {
        for between in ('\u{1}'..'\u{3100}').filter(|c| !['\u{85}', '\u{1680}'].contains(c)) {
            let source = Source::new("f", format!("1{between}2 {between}3"));
            let mut words = 0;
            for_each_piece(&source, 0..source.text().len(), |piece, _| {
                words += usize::from(piece == Piece::Word);
                Ok(())
            })
            .unwrap();
            let is_space = between.is_whitespace() || between == '\u{1a}';
            let expected = match between {
                // The Greek question mark is composed to a semicolon.
                ';' | '\u{37e}' => 1,
                _ if is_space || "()?".contains(between) => 3,
                _ => 2,
            };
            assert_eq!(words, expected, "{between:?}");
        }
    }

    #[test]
    fn a_missing_parenthesis_is_traced_to_its_list() {
        assert_eq!(
            error_line("(define\n(:action a\n:precondition (and (p)\n:effect (q)))"),
            3
        );
        assert_eq!(
            error_line("(define\n(:predicates (p)\n(:action a :effect (p)))"),
            2
        );
    }

    #[test]
    fn deep_nesting_is_refused() {
        assert_eq!(error_line(&"(\n".repeat(100_000)), MAX_DEPTH + 1);
    }
}
