//! Users' text, decoded once for every reader.
//!
//! Whatever the encoding and line endings on disk, a [`Source`] is composed UTF-8 with `\n`.

use super::diagnostic::{Diagnostic, Error, Location};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use std::borrow::Cow;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use unicode_normalization::UnicodeNormalization;

/// A named text. Clones share it.
#[derive(Clone, Debug)]
pub struct Source(Arc<Contents>);

#[derive(Debug)]
struct Contents {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
    /// `None` unless it is being edited.
    mended: Option<Mended>,
}

#[derive(Debug)]
struct Mended {
    mends: Vec<Mend>,
    /// Finding the mends took these, and finding them is most of the time that reading takes.
    tokens: Option<Vec<Token>>,
}

/// What a text is made of, comments aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    Open,
    Close,
    Word,
}

#[derive(Debug)]
pub(crate) struct Token {
    pub(crate) piece: Piece,
    pub(crate) at: Range<usize>,
}

/// A parenthesis that the reader takes as typed, or as not typed, so that it can go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mend {
    /// Whether a `)` is missing before `at`. Otherwise the one at `at` is a stray.
    pub is_missing: bool,
    /// The start of a word or a parenthesis, or the end of the text.
    pub at: usize,
    /// The parenthesis that lacks its partner.
    pub culprit: usize,
    /// Where the missing one would be typed.
    pub gap: usize,
    /// The section, or the part of one, whose meaning is therefore in doubt.
    pub stretch: Range<usize>,
}

/// A part of a source, such as a formula inside a TOML file.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub(crate) source: Source,
    pub(crate) range: Range<usize>,
}

impl Source {
    /// The default limit on the size of a file, in bytes.
    pub const DEFAULT_MAX_BYTES: u64 = 64 << 20;

    /// A source from text in memory. The name stands for the file in diagnostics.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text = text.into();
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        if !text.is_ascii() {
            text = text
                .nfc()
                .filter(|&character| character != '\u{feff}')
                .collect();
        }
        Self(Arc::new(Contents {
            name: name.into(),
            text,
            line_starts: OnceLock::new(),
            mended: None,
        }))
    }

    pub(crate) fn with_mends(&self, mends: Vec<Mend>, tokens: Option<Vec<Token>>) -> Self {
        let Contents {
            name,
            text,
            line_starts,
            ..
        } = &*self.0;
        let line_starts = line_starts.clone();
        Self(Arc::new(Contents {
            name: name.clone(),
            text: text.clone(),
            line_starts,
            mended: Some(Mended { mends, tokens }),
        }))
    }

    /// Whether it went through [`crate::mended`].
    #[doc(hidden)]
    pub fn is_mended(&self) -> bool {
        self.0.mended.is_some()
    }

    /// In the order of the text.
    #[doc(hidden)]
    pub fn mends(&self) -> &[Mend] {
        self.0.mended.as_ref().map_or(&[], |mended| &mended.mends)
    }

    /// Those of the whole text, if they are known.
    pub(crate) fn tokens(&self) -> Option<&[Token]> {
        self.0.mended.as_ref()?.tokens.as_deref()
    }

    /// Decodes UTF-8, Windows-1252, or UTF-16 with a byte-order mark.
    pub fn decode(name: impl Into<String>, bytes: &[u8]) -> Result<Self, Error> {
        let name = name.into();
        Ok(Self::new(&name, Self::as_typed(&name, bytes)?))
    }

    fn as_typed(name: &str, bytes: &[u8]) -> Result<String, Error> {
        match decode(bytes) {
            (text, false) if !text.contains('\0') => Ok(text.into()),
            _ => Err(Diagnostic::error(
                "this is not a text file, or it is UTF-16 without a byte-order mark",
            )
            .with_code("not-text")
            .in_file(name)
            .with_help("save it as plain text in UTF-8")
            .into()),
        }
    }

    /// Reads and decodes a file of at most [`Self::DEFAULT_MAX_BYTES`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read_at_most(path, Self::DEFAULT_MAX_BYTES)
    }

    /// Reads and decodes a file, and refuses one of more than `max_bytes`.
    pub fn read_at_most(path: impl AsRef<Path>, max_bytes: u64) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::decode(path.display().to_string(), &Self::bytes(path, max_bytes)?)
    }

    /// A file's text as an editor would show it, with its own line endings and accents.
    #[doc(hidden)]
    pub fn read_as_typed(path: &Path) -> Result<String, Error> {
        Self::as_typed(
            &path.display().to_string(),
            &Self::bytes(path, Self::DEFAULT_MAX_BYTES)?,
        )
    }

    fn bytes(path: &Path, max_bytes: u64) -> Result<Vec<u8>, Error> {
        let name = path.display().to_string();
        let unreadable = |cause| {
            Diagnostic::error(format!("cannot read the file: {cause}"))
                .with_code("unreadable-file")
                .in_file(&name)
        };
        let file = std::fs::File::open(path).map_err(unreadable)?;
        let stated_size = file.metadata().map_err(unreadable)?.len();
        let mut bytes = Vec::new();
        if stated_size <= max_bytes {
            // A pipe states no size, so the read has the same limit.
            file.take(max_bytes.saturating_add(1))
                .read_to_end(&mut bytes)
                .map_err(unreadable)?;
        }
        if stated_size.max(bytes.len() as u64) > max_bytes {
            let limit = max_bytes as f64 / f64::from(1 << 20);
            return Err(
                Diagnostic::error(format!("the file is over the limit of {limit} MiB"))
                    .with_code("file-too-large")
                    .in_file(name)
                    .into(),
            );
        }
        Ok(bytes)
    }

    /// The file's name as the user gave it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The decoded text.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The place of a range of bytes of [`Self::text`].
    pub fn locate(&self, range: Range<usize>) -> Location {
        let text = self.text();
        let starts = self.0.line_starts.get_or_init(|| {
            std::iter::once(0)
                .chain(text.match_indices('\n').map(|(at, _)| at + 1))
                .collect()
        });
        let start = text.floor_char_boundary(range.start);
        let line = starts.partition_point(|&line_start| line_start <= start);
        let line_start = starts[line - 1];
        let line_end = starts.get(line).map_or(text.len(), |next| next - 1);
        let end = text.floor_char_boundary(range.end.clamp(start, line_end));
        let marked = start - line_start..end - line_start;
        let mut location = Location::new(self.name(), line, &text[line_start..line_end], marked);
        let last = text.floor_char_boundary(range.end);
        if last > line_end {
            location.end_line = starts.partition_point(|&line_start| line_start <= last);
            location.end_column = text[starts[location.end_line - 1]..last].chars().count() + 1;
        }
        location
    }

    /// Finds a string value in the range of its quoted form, so that errors point into this file.
    /// A value written with escapes becomes a source of its own.
    pub fn excerpt(&self, quoted: Range<usize>, value: &str) -> Excerpt {
        match self
            .text()
            .get(quoted.clone())
            .and_then(|written| written.find(value))
        {
            Some(offset) => {
                let start = quoted.start + offset;
                Excerpt {
                    source: self.clone(),
                    range: start..start + value.len(),
                }
            }
            None => {
                let blank_lines = "\n".repeat(self.locate(quoted).line - 1);
                Source::new(self.name(), blank_lines + value).into()
            }
        }
    }
}

impl From<Source> for Excerpt {
    fn from(source: Source) -> Self {
        Self {
            range: 0..source.text().len(),
            source,
        }
    }
}

/// The text, and whether any bytes did not fit. A byte-order mark overrules the guess.
fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // A few accents say little, so the hint of a country settles them for Western Europe.
    let encoding: &encoding_rs::Encoding = detector.guess(Some(b"fr"), Utf8Detection::Allow);
    let (text, _, has_errors) = encoding.decode(bytes);
    (text, has_errors)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(bytes).collect()
        };
        let saved = [
            "\u{feff}(café)\r\n".as_bytes().to_vec(),
            "(cafe\u{301})\r".as_bytes().to_vec(),
            b"(caf\xe9)\r\n".to_vec(),
            utf16("\u{feff}(café)\r\n", u16::to_le_bytes),
            utf16("\u{feff}(café)\n", u16::to_be_bytes),
        ];
        for bytes in saved {
            assert_eq!(Source::decode("f", &bytes).unwrap().text(), "(café)\n");
        }
        let unmarked = Source::decode("f", &utf16("(café)\n", u16::to_le_bytes)).unwrap_err();
        assert!(
            unmarked
                .to_string()
                .contains("UTF-16 without a byte-order mark")
        );
    }

    #[test]
    fn a_few_western_accents_are_never_taken_for_another_alphabet() {
        for text in [
            "naïve",
            "Zoë,5",
            "Müller;Größe",
            "niño",
            "; à la crème",
            "Søren Åberg",
            "São João",
            "é",
            "±5°",
        ] {
            let bytes: Vec<_> = text.chars().map(|letter| letter as u8).collect();
            assert_eq!(Source::decode("f", &bytes).unwrap().text(), text);
        }
    }

    #[test]
    fn a_range_ends_after_its_last_character_on_whichever_line() {
        let source = Source::new("f", "é (a\n  bé)\n");
        let ends = |place: Location| [place.line, place.column, place.end_line, place.end_column];
        assert_eq!(ends(source.locate(4..5)), [1, 4, 1, 5]);
        assert_eq!(ends(source.locate(3..12)), [1, 3, 2, 6]);
    }

    #[test]
    fn binary_data_is_refused() {
        let error = Source::decode("f.xlsx", b"PK\x03\x04\0\0").unwrap_err();
        assert!(error.to_string().contains("not a text file"));
    }
}
