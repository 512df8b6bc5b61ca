//! One version of one file, and its places as an editor counts them.
//!
//! The reader sees composed characters and `\n`. The editor keeps the text as it was typed, and counts
//! in UTF-16. Both have the same lines.

use crate::editor::syntax::{Definition, Index};
use crate::subject::is_toml;
use questlab_pddl::{Location, Source, mended};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// A problem says within so many bytes which domain it is for, unless its comments are long.
const HEAD_BYTES: usize = 1 << 13;

/// A line and a count of UTF-16 units, both from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The units before it in that line.
    pub character: usize,
}

/// A file's text at one moment. All else is worked out when it is first needed.
#[derive(Debug)]
pub struct Document {
    path: PathBuf,
    /// The editor's count of its changes, if it is open.
    pub version: Option<i64>,
    typed: Lines,
    plain: Source,
    plain_starts: Vec<usize>,
    source: OnceLock<Source>,
    index: OnceLock<Index>,
    head: OnceLock<Option<Definition>>,
}

#[derive(Debug)]
struct Lines {
    text: String,
    starts: Vec<usize>,
}

/// Some bytes of a document's source.
#[derive(Clone, Debug)]
pub struct Place {
    /// The document.
    pub document: Arc<Document>,
    /// The bytes.
    pub at: Range<usize>,
}

/// New text for a place.
#[derive(Clone, Debug)]
pub struct Edit {
    /// What goes.
    pub place: Place,
    /// What comes.
    pub text: String,
}

fn line_starts(text: &str) -> Vec<usize> {
    let ends = text
        .match_indices(['\n', '\r'])
        .filter(|&(at, _)| !text[at..].starts_with("\r\n"));
    std::iter::once(0)
        .chain(ends.map(|(at, _)| at + 1))
        .collect()
}

fn line_of<'t>(text: &'t str, starts: &[usize], line: usize) -> &'t str {
    let [start, end] = [line, line + 1].map(|line| starts.get(line).copied().unwrap_or(text.len()));
    text[start..end].trim_end_matches(['\n', '\r'])
}

fn composed_length(typed: &str) -> usize {
    Source::new("", typed).text().len()
}

impl Document {
    pub(super) fn new(path: &Path, text: String, version: Option<i64>) -> Arc<Self> {
        let plain = Source::new(path.display().to_string(), &text);
        Arc::new(Self {
            path: path.into(),
            version,
            typed: Lines {
                starts: line_starts(&text),
                text,
            },
            plain_starts: line_starts(plain.text()),
            plain,
            source: OnceLock::new(),
            index: OnceLock::new(),
            head: OnceLock::new(),
        })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn text(&self) -> &str {
        self.plain.text()
    }

    /// With its parentheses mended.
    pub(super) fn source(&self) -> &Source {
        if is_toml(&self.path) {
            &self.plain
        } else {
            self.source.get_or_init(|| mended(&self.plain))
        }
    }

    pub(super) fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(self.source()))
    }

    /// The kind and the domain of its first definition, which cost little even in a large problem.
    pub(super) fn head(&self) -> Option<&Definition> {
        let first = || {
            let start = &self.text()[..self.text().floor_char_boundary(HEAD_BYTES)];
            let found = Index::of(&mended(&Source::new("", start)))
                .definitions
                .into_iter()
                .next();
            let is_whole = |found: &Definition| found.sections.len() > 1;
            found
                .filter(is_whole)
                .or_else(|| self.index().definitions.first().cloned())
        };
        self.head.get_or_init(first).as_ref()
    }

    pub(super) fn definition(&self, kind: &str) -> Option<&Definition> {
        self.index()
            .definitions
            .iter()
            .find(|definition| definition.kind == kind)
    }

    /// The bytes of the line that has this offset.
    pub(super) fn line_around(&self, offset: usize) -> Range<usize> {
        let line = self.plain_starts.partition_point(|&start| start <= offset) - 1;
        let start = self.plain_starts[line];
        start..start + line_of(self.text(), &self.plain_starts, line).len()
    }

    /// From a line and a column in characters, both from 1.
    pub(super) fn offset_of(&self, line: usize, column: usize) -> usize {
        let Some(&start) = self.plain_starts.get(line - 1) else {
            return self.text().len();
        };
        let text = line_of(self.text(), &self.plain_starts, line - 1);
        start
            + text
                .char_indices()
                .nth(column - 1)
                .map_or(text.len(), |(at, _)| at)
    }

    pub(super) fn range_of(&self, place: &Location) -> Range<usize> {
        self.offset_of(place.line, place.column)..self.offset_of(place.end_line, place.end_column)
    }

    /// The byte of the source at an editor's position.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.plain_starts.get(position.line) else {
            return self.text().len();
        };
        let typed = line_of(&self.typed.text, &self.typed.starts, position.line);
        let mut units = 0;
        let is_past = |&(_, letter): &(usize, char)| {
            units += letter.len_utf16();
            units > position.character
        };
        let end = typed
            .char_indices()
            .find(is_past)
            .map_or(typed.len(), |(at, _)| at);
        self.text()
            .floor_char_boundary(start + composed_length(&typed[..end]))
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.plain_starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.text()[self.plain_starts[line]..offset];
        let typed = line_of(&self.typed.text, &self.typed.starts, line);
        let mut end = before.len();
        if !typed.starts_with(before) {
            // The shortest start that composes to the same, with any accents that still follow.
            let ends: Vec<_> = typed
                .char_indices()
                .map(|(at, _)| at)
                .chain([typed.len()])
                .collect();
            let last = ends.partition_point(|&end| composed_length(&typed[..end]) <= before.len());
            end = ends[last.saturating_sub(1)];
        }
        let character = if typed[..end].is_ascii() {
            end
        } else {
            typed[..end].encode_utf16().count()
        };
        Position { line, character }
    }

    pub(super) fn place(self: &Arc<Self>, at: Range<usize>) -> Place {
        Place {
            document: Arc::clone(self),
            at,
        }
    }

    pub(super) fn edit(self: &Arc<Self>, at: Range<usize>, text: impl Into<String>) -> Edit {
        Edit {
            place: self.place(at),
            text: text.into(),
        }
    }
}

impl Place {
    /// Its start and its end.
    pub fn positions(&self) -> [Position; 2] {
        [self.at.start, self.at.end].map(|offset| self.document.position(offset))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_the_text_as_it_was_typed() {
        let document = Document::new(
            Path::new("f"),
            "\u{feff}a\r\n(𝄞 cafe\u{301} b)\rc".into(),
            None,
        );
        for (word, line, start, end) in [
            ("a", 0, 1, 2),
            ("café", 1, 4, 9),
            ("b", 1, 10, 11),
            ("c", 2, 0, 1),
        ] {
            let at = if word == "a" {
                0
            } else {
                document.text().rfind(word).unwrap()
            };
            let [first, last] = document.place(at..at + word.len()).positions();
            assert_eq!((last.line, last.character), (line, end), "{word}");
            assert_eq!(document.offset(last), at + word.len());
            assert_eq!(
                document.offset(Position {
                    line,
                    character: start
                }),
                at
            );
            assert_eq!(document.offset(first), at);
        }
    }
}
