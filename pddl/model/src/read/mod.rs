//! Gives S-expressions their meaning as PDDL.
//!
//! The reader records a problem and goes on, so one pass finds them all. A method that returns
//! `None` has already reported why. All declarations are read before any body, so the order of
//! sections does not matter.

mod action;
mod declarations;
mod formula;
mod hierarchy;
pub(crate) mod mend;
mod object_fluents;
mod pasted;
mod problem;
mod query;
mod sections;
mod symbols;
mod trajectory;
mod typed_list;
pub(crate) mod words;

pub use query::QueryText;
pub(crate) use sections::FileKind;

use crate::collections::hash::{SymbolMap, SymbolSet};
use crate::hierarchy::{Hierarchy, Networks, Problem};
use crate::input::diagnostic::{Diagnostic, Error, Severity};
use crate::input::sexpr::{self, Node, Span};
use crate::input::source::Source;
use crate::lifted::{
    Formula, GroundAtom, Model, Name, ObjectId, Stated, SymbolId, TypeId, Variable,
};
use symbols::Table;

/// Past this many, more diagnostics of a severity cost time and tell nothing new.
const MAX_DIAGNOSTICS: usize = 200;

/// How to read PDDL.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Repair undeclared names, wrong arities and wrong types, with a warning for each.
    pub lenient: bool,
}

impl Model {
    /// Reads and checks a domain and its problem.
    pub fn read(domain: &Source, problem: &Source, options: &ReadOptions) -> Result<Self, Error> {
        let files = [(domain, FileKind::Domain), (problem, FileKind::Problem)];
        Self::default().extended(&files, options)
    }

    /// Reads and checks a domain alone. The model has no initial facts and an empty goal.
    pub fn read_domain(domain: &Source, options: &ReadOptions) -> Result<Self, Error> {
        Self::default().extended(&[(domain, FileKind::Domain)], options)
    }

    pub(crate) fn extended(
        mut self,
        files: &[(&Source, FileKind)],
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        self.read_files(files, None, options)?;
        Ok(self)
    }

    /// HDDL is refused unless there are networks to fill.
    fn read_files(
        &mut self,
        files: &[(&Source, FileKind)],
        networks: Option<Networks>,
        options: &ReadOptions,
    ) -> Result<Option<Networks>, Error> {
        self.types.entry("object".into()).or_default();
        let mut reader = Reader { networks, ..Reader::new(self, options) };
        reader.lacks_problem = matches!(files, [(_, FileKind::Domain)]);
        let trees: Vec<_> = files.iter().map(|(source, _)| reader.parse_file(source)).collect();
        let definitions: Vec<_> = (trees.iter().zip(files))
            .filter_map(|(tree, &(source, kind))| reader.definition(source, tree.as_ref()?, kind))
            .collect();
        if definitions.len() == files.len() {
            reader.read_sections(&definitions);
        }
        let networks = reader.networks.take();
        self.warnings = reader.finish()?;
        Ok(networks)
    }
}

impl Problem {
    /// Reads and checks a domain and its problem, in PDDL or in HDDL.
    pub fn read(domain: &Source, problem: &Source, options: &ReadOptions) -> Result<Self, Error> {
        let files = [(domain, FileKind::Domain), (problem, FileKind::Problem)];
        let mut model = Model::default();
        let mut networks =
            model.read_files(&files, Some(Networks::default()), options)?.unwrap_or_default();
        Ok(match networks.root.take() {
            Some(root) => Self::Hierarchical(Box::new(Hierarchy { model, networks, root })),
            None => Self::Flat(Box::new(model)),
        })
    }

    /// Reads and checks a domain alone. It is hierarchical if it has tasks, and then asks for none of them.
    pub fn read_domain(domain: &Source, options: &ReadOptions) -> Result<Self, Error> {
        let mut model = Model::default();
        let networks =
            model.read_files(&[(domain, FileKind::Domain)], Some(Networks::default()), options)?;
        Ok(match networks.filter(|networks| !networks.tasks.is_empty()) {
            Some(networks) => Self::Hierarchical(Box::new(Hierarchy {
                model,
                networks,
                root: Default::default(),
            })),
            None => Self::Flat(Box::new(model)),
        })
    }

    /// Its model. That of a hierarchy lacks the tasks.
    pub fn model(&self) -> &Model {
        match self {
            Self::Flat(model) => model,
            Self::Hierarchical(hierarchy) => &hierarchy.model,
        }
    }
}

struct Reader<'m> {
    model: &'m mut Model,
    lenient: bool,
    /// Whether a lenient reading is on offer. It is for domains and problems only.
    offers_repairs: bool,
    lacks_problem: bool,
    /// The kind of file and of section being read.
    file_kind: FileKind,
    in_domain_body: bool,
    in_signature: bool,
    scope: Vec<Variable>,
    /// `None` where HDDL is refused.
    networks: Option<Networks>,
    /// Within a simple condition or effect, the facts that bind the values of object fluents.
    lookups: Option<Vec<Formula>>,
    /// The initial value of each object fluent.
    object_values: SymbolMap<GroundAtom, Stated<ObjectId>>,
    /// Symbols that some atom has used with their present arity.
    used: SymbolSet<(Table, SymbolId)>,
    /// Each undeclared type, with each file in which it was reported.
    guessed_types: SymbolSet<(Name, u32)>,
    /// The undeclared objects, whose types are those of their first uses.
    guessed_objects: SymbolSet<ObjectId>,
    /// The words of declarations that could not be read. That these are undeclared is no further error.
    unread_words: SymbolSet<Name>,
    /// Whether there are tasks, and so the customs of HDDL hold.
    is_hierarchical: bool,
    /// Types that were used as predicates.
    type_tests: Vec<(SymbolId, TypeId)>,
    /// The unsupported features that have been reported.
    refused: SymbolSet<&'static str>,
    diagnostics: Vec<Diagnostic>,
    errors: usize,
}

impl<'m> Reader<'m> {
    fn new(model: &'m mut Model, options: &ReadOptions) -> Self {
        Self {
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

    fn parse<'s>(
        &mut self,
        source: &'s Source,
        range: std::ops::Range<usize>,
    ) -> Option<Vec<Node<'s>>> {
        self.model.sources.push(source.clone());
        let parsed = sexpr::parse(source, range, self.model.sources.len() - 1);
        parsed.map_err(|diagnostic| self.record(diagnostic)).ok()
    }

    fn is_full(&self, severity: Severity) -> bool {
        match severity {
            Severity::Error => self.errors >= MAX_DIAGNOSTICS,
            Severity::Warning => self.diagnostics.len() - self.errors >= MAX_DIAGNOSTICS,
        }
    }

    fn record(&mut self, diagnostic: Diagnostic) {
        let severity = diagnostic.severity();
        if !self.is_full(severity) {
            self.errors += usize::from(severity == Severity::Error);
            self.diagnostics.push(diagnostic);
        }
    }

    fn report(&mut self, span: Span, diagnostic: Diagnostic) {
        if !self.is_full(diagnostic.severity()) {
            let is_error = diagnostic.severity() == Severity::Error;
            let diagnostic = diagnostic.at(self.model.locate(span));
            let is_typo = is_error || diagnostic.lenient_repair().is_some();
            self.record(if is_typo { diagnostic.naming_look_alikes() } else { diagnostic });
        }
    }

    fn warn(&mut self, code: &'static str, span: Span, message: String) {
        self.report(span, Diagnostic::warning(message).with_code(code));
    }

    fn fail<T>(&mut self, code: &'static str, span: Span, message: impl Into<String>) -> Option<T> {
        self.report(span, Diagnostic::error(message).with_code(code));
        None
    }

    fn expected<T>(&mut self, what: &str, found: &Node<'_>) -> Option<T> {
        self.fail("syntax", found.span, format!("expected {what}, found {}", found.describe()))
    }

    fn unsupported<T>(&mut self, span: Span, keyword: &str, feature: &'static str) -> Option<T> {
        if self.refused.insert(feature) {
            let message = format!("`{keyword}` is not supported: it belongs to {feature}");
            self.diagnostics.push(Diagnostic::unsupported(message).at(self.model.locate(span)));
            self.errors += 1;
        }
        None
    }

    /// Notes that an error has kept this node from declaring anything.
    fn leave_unread(&mut self, node: &Node<'_>) {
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
    fn slip(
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
    fn operands<'n, 's, const N: usize>(
        &mut self,
        node: &'n Node<'s>,
        shape: &str,
    ) -> Option<&'n [Node<'s>; N]> {
        let (head, operands) = node.form()?;
        operands.try_into().ok().or_else(|| {
            let wanted = crate::input::diagnostic::counted(N, "operand");
            let message = format!("`{head}` takes {wanted}, found {}", operands.len());
            let diagnostic = Diagnostic::error(message).with_code("wrong-arity");
            self.report(node.span, diagnostic.with_help(format!("write ({head} {shape})")));
            None
        })
    }

    /// The diagnostics, errors first, each kind in the order of the text.
    fn finish(mut self) -> Result<Vec<Diagnostic>, Error> {
        let mut is_cut = self.is_full(Severity::Error) || self.is_full(Severity::Warning);
        if !self.refused.is_empty() {
            // What was not read leaves names undeclared, so the other errors may be no errors at all.
            self.diagnostics.retain(|found| found.code() == "unsupported");
            is_cut = false;
        }
        let sources = &self.model.sources;
        self.diagnostics.sort_by_key(|found| {
            let file = sources.iter().position(|source| Some(source.name()) == found.file());
            let place = found.location().map(|place| (place.line, place.column));
            (found.severity() != Severity::Error, file, place)
        });
        if is_cut {
            let note = format!("only the first {MAX_DIAGNOSTICS} errors and warnings are listed");
            self.diagnostics.push(Diagnostic::warning(note).with_code("too-many-diagnostics"));
        }
        Error::check(self.diagnostics)
    }
}
