//! Errors and warnings that point at the user's text.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use std::fmt;
use std::ops::Range;

/// Whether a diagnostic stops the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The input cannot be used.
    Error,
    /// The input is used, but may not mean what its author thinks.
    Warning,
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file's name.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
    /// The line on which the range ends.
    pub end_line: usize,
    /// The character in that line just after the range.
    pub end_column: usize,
    shown: String,
    marked: Range<usize>,
}

impl Location {
    pub(crate) fn new(file: &str, line: usize, text: &str, marked: Range<usize>) -> Self {
        // Generated files can hold megabytes on one line.
        const CONTEXT: usize = 200;
        let from = text.floor_char_boundary(marked.start.saturating_sub(CONTEXT));
        let to = text.floor_char_boundary(marked.start + CONTEXT);
        Self {
            file: file.to_owned(),
            line,
            column: text[..marked.start].chars().count() + 1,
            end_line: line,
            end_column: text[..marked.end].chars().count() + 1,
            shown: text[from..to].to_owned(),
            marked: marked.start - from..marked.end.min(to) - from,
        }
    }

    /// The text of the range with a word replaced, if that word stands in it just once.
    fn replacing(&self, word: &str, by: &str) -> Option<String> {
        let text = &self.shown[self.marked.clone()];
        let is_whole =
            self.end_line == self.line && self.column + text.chars().count() == self.end_column;
        let is_gap = |c: char| c.is_whitespace() || "()\"'".contains(c);
        let mut replaced = String::new();
        let mut count = 0;
        for piece in text.split_inclusive(is_gap) {
            let written = piece.trim_end_matches(is_gap);
            let is_word = written.eq_ignore_ascii_case(word);
            count += usize::from(is_word);
            replaced.extend([if is_word { by } else { written }, &piece[written.len()..]]);
        }
        (is_whole && count == 1).then_some(replaced)
    }

    fn snippet<'a>(
        &'a self,
        kind: AnnotationKind,
        label: Option<&'a str>,
    ) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
        Snippet::source(&self.shown)
            .path(&self.file)
            .line_start(self.line)
            .fold(false)
            .annotation(kind.span(self.marked.clone()).label(label))
    }
}

/// An edit of one range of a file. The range is counted as in a [`Location`].
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Fix {
    /// What it does, for a menu.
    pub title: String,
    /// The file.
    pub file: String,
    /// The first line.
    pub line: usize,
    /// The first character in that line.
    pub column: usize,
    /// The last line.
    pub end_line: usize,
    /// The character in that line just after the range.
    pub end_column: usize,
    /// The text to put there.
    pub replacement: String,
}

/// One problem with the input: its cause, its place and, where known, its repair.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    severity: Severity,
    kind: ErrorKind,
    code: Option<&'static str>,
    message: String,
    file: Option<String>,
    location: Option<Location>,
    related: Vec<(Location, String)>,
    help: Vec<String>,
    /// A misspelt word, and the name that was probably meant.
    respelling: Option<(String, String)>,
    lenient_repair: Option<String>,
}

impl Diagnostic {
    fn new(severity: Severity, kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details {
            severity,
            kind,
            code: None,
            message,
            file: None,
            location: None,
            related: Vec::new(),
            help: Vec::new(),
            respelling: None,
            lenient_repair: None,
        }))
    }

    /// An error in the input.
    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, ErrorKind::Invalid, message.into())
    }

    /// Valid input that is not supported.
    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, ErrorKind::Unsupported, message.into())
    }

    /// A budget ran out before there was an answer.
    pub fn gave_up(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, ErrorKind::GaveUp, message.into())
    }

    /// A warning.
    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, ErrorKind::Invalid, message.into())
    }

    /// The time ran out before there was an answer.
    pub fn out_of_time() -> Self {
        Self::new(
            Severity::Error,
            ErrorKind::OutOfTime,
            "the time limit was reached".into(),
        )
    }

    /// Sets the code. See [`Self::code`].
    pub fn with_code(mut self, code: &'static str) -> Self {
        self.0.code = Some(code);
        self
    }

    /// Sets the place.
    pub fn at(mut self, location: Location) -> Self {
        self.0.file = Some(location.file.clone());
        self.0.location = Some(location);
        self
    }

    /// Names a look-alike character in the marked text, or in the name that was suggested for it.
    pub(crate) fn naming_look_alikes(mut self) -> Self {
        let marked = self
            .location()
            .map_or("", |place| &place.shown[place.marked.clone()]);
        let suggested = self.0.respelling.as_ref().map_or("", |(_, meant)| meant);
        let advice = [marked, suggested]
            .into_iter()
            .find_map(super::look_alike::advice);
        self.0.help.extend(advice);
        self
    }

    /// Sets the file, for a problem that has no line.
    pub fn in_file(mut self, file: impl Into<String>) -> Self {
        self.0.file = Some(file.into());
        self
    }

    /// Adds a second place that bears on the problem.
    pub fn with_related(mut self, location: Location, label: impl Into<String>) -> Self {
        self.0.related.push((location, label.into()));
        self
    }

    /// Adds a line of advice.
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help.push(help.into());
        self
    }

    /// Suggests the known name nearest to a misspelt one, if any is near.
    pub fn suggesting<'a>(
        mut self,
        written: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let Some(name) = did_you_mean(written, known) else {
            return self;
        };
        self.0.respelling = Some((written.to_owned(), name.to_owned()));
        self.with_help(format!("did you mean `{name}`?"))
    }

    pub(crate) fn with_lenient_repair(mut self, repair: &str) -> Self {
        self.0.lenient_repair = Some(repair.to_owned());
        self
    }

    /// The kind of problem, such as `unused-object`. Messages may be reworded, but a code stays.
    /// Only the general codes `bad-input` and `warning` may give way to a more exact one.
    pub fn code(&self) -> &'static str {
        self.0.code.unwrap_or(match (self.0.severity, self.0.kind) {
            (Severity::Warning, _) => "warning",
            (_, ErrorKind::Invalid) => "bad-input",
            (_, ErrorKind::Unsupported) => "unsupported",
            (_, ErrorKind::OutOfTime) => "out-of-time",
            (_, ErrorKind::GaveUp) => "gave-up",
        })
    }

    /// An edit that probably repairs it.
    pub fn fix(&self) -> Option<Fix> {
        let (written, meant) = self.0.respelling.as_ref()?;
        let Location {
            file,
            line,
            column,
            end_line,
            end_column,
            ..
        } = self.location()?.clone();
        let replacement = self.location()?.replacing(written, meant)?;
        let title = format!("Change `{written}` to `{meant}`");
        Some(Fix {
            title,
            file,
            line,
            column,
            end_line,
            end_column,
            replacement,
        })
    }

    /// What a lenient reader does about it, such as "declaring it".
    pub fn lenient_repair(&self) -> Option<&str> {
        self.0.lenient_repair.as_deref()
    }

    /// Error or warning.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The cause, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file, if the problem lies in one.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The place, if the problem has one.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// Further places that bear on it, each with a label.
    pub fn related(&self) -> &[(Location, String)] {
        &self.0.related
    }

    /// The advice.
    pub fn help(&self) -> &[String] {
        &self.0.help
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = match self.severity() {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(self.message()));
        if let Some(location) = self.location() {
            group = group.element(location.snippet(AnnotationKind::Primary, None));
        } else if let Some(file) = self.file() {
            group = group.element(Origin::path(file));
        }
        for (location, label) in &self.0.related {
            group = group.element(location.snippet(AnnotationKind::Context, Some(label)));
        }
        let group = group.elements(self.help().iter().map(|help| Level::HELP.message(help)));
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

/// One problem with the input.
#[derive(serde::Serialize, schemars::JsonSchema)]
struct DiagnosticData<'d> {
    severity: Severity,
    code: &'static str,
    file: Option<&'d str>,
    line: Option<usize>,
    column: Option<usize>,
    end_line: Option<usize>,
    end_column: Option<usize>,
    message: &'d str,
    help: &'d [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<Fix>,
}

impl serde::Serialize for Diagnostic {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let place = self.location();
        let data = DiagnosticData {
            severity: self.severity(),
            code: self.code(),
            file: self.file(),
            line: place.map(|place| place.line),
            column: place.map(|place| place.column),
            end_line: place.map(|place| place.end_line),
            end_column: place.map(|place| place.end_column),
            message: self.message(),
            help: self.help(),
            fix: self.fix(),
        };
        data.serialize(serializer)
    }
}

impl schemars::JsonSchema for Diagnostic {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Diagnostic".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        DiagnosticData::json_schema(generator)
    }
}

/// Why work stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is wrong.
    Invalid,
    /// The input is valid, but beyond what the program or its configuration handles.
    Unsupported,
    /// The caller's deadline passed.
    OutOfTime,
    /// A budget ran out before there was an answer.
    GaveUp,
}

/// Everything found wrong with an input, warnings included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Vec<Diagnostic>);

impl Error {
    /// Returns the diagnostics if all are warnings, and an error that holds them otherwise.
    pub fn check(diagnostics: Vec<Diagnostic>) -> Result<Vec<Diagnostic>, Self> {
        let failed = diagnostics
            .iter()
            .any(|found| found.severity() == Severity::Error);
        if failed {
            Err(Self(diagnostics))
        } else {
            Ok(diagnostics)
        }
    }

    /// An unsupported feature outranks other errors, which often follow from it.
    pub fn kind(&self) -> ErrorKind {
        let mut kinds = self.0.iter().map(|diagnostic| diagnostic.0.kind);
        kinds
            .find(|&kind| kind != ErrorKind::Invalid)
            .unwrap_or(ErrorKind::Invalid)
    }

    /// The diagnostics, of which at least one is an error.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<String> = self.0.iter().map(Diagnostic::to_string).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

impl std::error::Error for Error {}

/// The known name nearest to `written`, if it is near enough to be a slip of the hand.
pub fn did_you_mean<'a>(
    written: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let written = written.to_lowercase();
    let allowed = (written.chars().count() / 3).clamp(1, 4);
    known
        .into_iter()
        .filter(|name| name.len().abs_diff(written.len()) <= allowed && name.len() < 200)
        .map(|name| (strsim::osa_distance(&written, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, name)| name)
}

/// "1 argument", "2 arguments".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
