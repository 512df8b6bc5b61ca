//! The state of one reading, and how it reports what it finds.

use super::file_kind::FileKind;
use super::table::Table;
use crate::collections::hash::{SymbolMap, SymbolSet};
use crate::hierarchy::Networks;
use crate::input::diagnostic::{Diagnostic, Error, Severity};
use crate::input::sexpr::{self, Node, Span};
use crate::input::source::Source;
use crate::lifted::{
    Formula, GroundAtom, Model, Name, ObjectId, Stated, SymbolId, TypeId, Variable,
};

/// Past this many, more diagnostics of a severity cost time and tell nothing new.
pub(super) const MAX_DIAGNOSTICS: usize = 200;

/// How to read PDDL.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Repair undeclared names, wrong arities and wrong types, with a warning for each.
    pub lenient: bool,
}

pub(super) struct Reader<'m> {
    pub(super) model: &'m mut Model,
    pub(super) lenient: bool,
    /// Whether a lenient reading is on offer. It is for domains and problems only.
    pub(super) offers_repairs: bool,
    pub(super) lacks_problem: bool,
    /// The kind of file and of section being read.
    pub(super) file_kind: FileKind,
    pub(super) in_domain_body: bool,
    pub(super) in_signature: bool,
    pub(super) scope: Vec<Variable>,
    /// `None` where HDDL is refused.
    pub(super) networks: Option<Networks>,
    /// Within a simple condition or effect, the facts that bind the values of object fluents.
    pub(super) lookups: Option<Vec<Formula>>,
    /// The initial value of each object fluent.
    pub(super) object_values: SymbolMap<GroundAtom, Stated<ObjectId>>,
    /// Symbols that some atom has used with their present arity.
    pub(super) used: SymbolSet<(Table, SymbolId)>,
    /// Each undeclared type, with each file in which it was reported.
    pub(super) guessed_types: SymbolSet<(Name, u32)>,
    /// The undeclared objects, whose types are those of their first uses.
    pub(super) guessed_objects: SymbolSet<ObjectId>,
    /// The words of declarations that could not be read. That these are undeclared is no further error.
    pub(super) unread_words: SymbolSet<Name>,
    /// Whether there are tasks, and so the customs of HDDL hold.
    pub(super) is_hierarchical: bool,
    /// Whether actions have `:agents`, and so the customs of stories hold.
    pub(super) is_story: bool,
    /// Types that were used as predicates.
    pub(super) type_tests: Vec<(SymbolId, TypeId)>,
    /// The unsupported features that have been reported.
    pub(super) refused: SymbolSet<&'static str>,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) errors: usize,
}

impl<'m> Reader<'m> {
    pub(super) fn new(model: &'m mut Model, options: &ReadOptions) -> Self {
        Self {
            is_story: model.is_story(),
            model,
            lenient: options.lenient,
            offers_repairs: false,
            lacks_problem: false,
            file_kind: FileKind::Problem,
            in_domain_body: false,
            in_signature: false,
            scope: Vec::new(),
            networks: None,
            lookups: None,
            object_values: SymbolMap::default(),
            used: SymbolSet::default(),
            refused: SymbolSet::default(),
            guessed_types: SymbolSet::default(),
            guessed_objects: SymbolSet::default(),
            unread_words: SymbolSet::default(),
            is_hierarchical: false,
            type_tests: Vec::new(),
            diagnostics: Vec::new(),
            errors: 0,
        }
    }

    pub(super) fn parse<'s>(
        &mut self,
        source: &'s Source,
        range: std::ops::Range<usize>,
    ) -> Option<Vec<Node<'s>>> {
        self.model.sources.push(source.clone());
        let parsed = sexpr::parse(source, range, self.model.sources.len() - 1);
        parsed.map_err(|diagnostic| self.record(diagnostic)).ok()
    }

    pub(super) fn is_full(&self, severity: Severity) -> bool {
        match severity {
            Severity::Error => self.errors >= MAX_DIAGNOSTICS,
            Severity::Warning => self.diagnostics.len() - self.errors >= MAX_DIAGNOSTICS,
        }
    }

    pub(super) fn record(&mut self, diagnostic: Diagnostic) {
        let severity = diagnostic.severity();
        if !self.is_full(severity) {
            self.errors += usize::from(severity == Severity::Error);
            self.diagnostics.push(diagnostic);
        }
    }

    pub(super) fn report(&mut self, span: Span, diagnostic: Diagnostic) {
        if !self.is_full(diagnostic.severity()) {
            let is_error = diagnostic.severity() == Severity::Error;
            let diagnostic = diagnostic.at(self.model.locate(span));
            let is_typo = is_error || diagnostic.lenient_repair().is_some();
            self.record(if is_typo {
                diagnostic.naming_look_alikes()
            } else {
                diagnostic
            });
        }
    }

    pub(super) fn warn(&mut self, code: &'static str, span: Span, message: String) {
        self.report(span, Diagnostic::warning(message).with_code(code));
    }

    pub(super) fn fail<T>(
        &mut self,
        code: &'static str,
        span: Span,
        message: impl Into<String>,
    ) -> Option<T> {
        self.report(span, Diagnostic::error(message).with_code(code));
        None
    }

    pub(super) fn expected<T>(&mut self, what: &str, found: &Node<'_>) -> Option<T> {
        self.fail(
            "syntax",
            found.span,
            format!("expected {what}, found {}", found.describe()),
        )
    }

    pub(super) fn unsupported<T>(
        &mut self,
        span: Span,
        keyword: &str,
        feature: &'static str,
    ) -> Option<T> {
        if self.refused.insert(feature) {
            let message = format!("`{keyword}` is not supported: it belongs to {feature}");
            self.diagnostics
                .push(Diagnostic::unsupported(message).at(self.model.locate(span)));
            self.errors += 1;
        }
        None
    }

    /// Notes that an error has kept this node from declaring anything.
    pub(super) fn leave_unread(&mut self, node: &Node<'_>) {
        // Without an error the reading could succeed, and no name may then pass in silence.
        if self.errors > 0 {
            self.unread_words.extend(node.word().map(Name::from));
            for item in node.list().unwrap_or_default() {
                self.leave_unread(item);
            }
        }
    }

    /// Reports a likely typo. The caller repairs it either way, which keeps one slip from causing
    /// more errors; only a lenient reader then accepts the result.
    pub(super) fn slip(
        &mut self,
        code: &'static str,
        span: Span,
        cause: String,
        repair: &str,
        advise: impl FnOnce(&Model, Diagnostic) -> Diagnostic,
    ) {
        let diagnostic = if self.lenient {
            Diagnostic::warning(format!("{cause}; repaired by {repair}"))
        } else {
            Diagnostic::error(cause)
        };
        if self.is_full(diagnostic.severity()) {
            return;
        }
        let mut diagnostic = advise(self.model, diagnostic.with_code(code));
        if self.offers_repairs {
            diagnostic = diagnostic.with_lenient_repair(repair);
        }
        self.report(span, diagnostic);
    }

    /// The operands of `node`, if there are exactly `N`.
    pub(super) fn operands<'n, 's, const N: usize>(
        &mut self,
        node: &'n Node<'s>,
        shape: &str,
    ) -> Option<&'n [Node<'s>; N]> {
        let (head, operands) = node.form()?;
        operands.try_into().ok().or_else(|| {
            let wanted = crate::input::diagnostic::counted(N, "operand");
            let message = format!("`{head}` takes {wanted}, found {}", operands.len());
            let diagnostic = Diagnostic::error(message).with_code("wrong-arity");
            self.report(
                node.span,
                diagnostic.with_help(format!("write ({head} {shape})")),
            );
            None
        })
    }

    /// The diagnostics, errors first, each kind in the order of the text.
    pub(super) fn finish(mut self) -> Result<Vec<Diagnostic>, Error> {
        let mut is_cut = self.is_full(Severity::Error) || self.is_full(Severity::Warning);
        if !self.refused.is_empty() {
            // What was not read leaves names undeclared, so the other errors may be no errors at all.
            self.diagnostics
                .retain(|found| found.code() == "unsupported");
            is_cut = false;
        }
        let sources = &self.model.sources;
        self.diagnostics.sort_by_key(|found| {
            let file = sources
                .iter()
                .position(|source| Some(source.name()) == found.file());
            let place = found.location().map(|place| (place.line, place.column));
            (found.severity() != Severity::Error, file, place)
        });
        if is_cut {
            let note = format!("only the first {MAX_DIAGNOSTICS} errors and warnings are listed");
            self.diagnostics
                .push(Diagnostic::warning(note).with_code("too-many-diagnostics"));
        }
        Error::check(self.diagnostics)
    }
}
