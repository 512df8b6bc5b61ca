//! Stops grounding before it exhausts memory or patience, and says what is to blame.

use super::options::GroundOptions;
use questlab_pddl::Diagnostic;
use questlab_pddl::lifted::{Model, Span};

/// A join can try many bindings and keep none, so effort has a limit too: this many steps for
/// each unit of size.
const STEPS_PER_UNIT: u64 = 100;

/// Each is an operator, and independent effects of chance multiply them.
const MAX_OUTCOMES: usize = 4_096;

/// What is being grounded.
#[derive(Clone, Copy, Debug)]
pub(super) enum Subject {
    Action(usize),
    Axiom(usize),
    Formula(Option<Span>),
}

/// The budget has run out. [`Budget::explain`] says how.
pub(super) struct Spent;

pub(super) struct Budget<'m> {
    model: &'m Model,
    options: &'m GroundOptions,
    pub(super) subject: Subject,
    /// In quarters of a unit.
    size: usize,
    steps: u64,
    has_too_many_outcomes: bool,
}

impl<'m> Budget<'m> {
    pub(super) fn new(model: &'m Model, options: &'m GroundOptions) -> Self {
        Self {
            model,
            options,
            subject: Subject::Formula(None),
            size: 0,
            steps: 0,
            has_too_many_outcomes: false,
        }
    }

    /// Accounts for a stored tuple. A wide one counts as several, to bound memory.
    #[inline]
    pub(super) fn store(&mut self, width: usize) -> Result<(), Spent> {
        self.size += width.max(4);
        if self.size / 4 > self.options.max_size {
            Err(Spent)
        } else {
            Ok(())
        }
    }

    #[inline]
    pub(super) fn step(&mut self) -> Result<(), Spent> {
        self.steps += 1;
        let most = (self.options.max_size as u64).saturating_mul(STEPS_PER_UNIT);
        let is_due = self.steps.is_multiple_of(1 << 14);
        if is_due && (self.steps > most || self.options.is_over()) {
            Err(Spent)
        } else {
            Ok(())
        }
    }

    /// Accounts for a further outcome of a step that has so many.
    pub(super) fn outcome(&mut self, known: usize) -> Result<(), Spent> {
        self.has_too_many_outcomes = known >= MAX_OUTCOMES;
        if self.has_too_many_outcomes {
            Err(Spent)
        } else {
            self.step()
        }
    }

    pub(super) fn explain(&self) -> Diagnostic {
        if self.options.is_over() {
            return Diagnostic::out_of_time();
        }
        let model = self.model;
        let (subject, span) = match self.subject {
            Subject::Action(index) => {
                let action = &model.actions[index];
                (format!("action `{}`", action.name), Some(action.span))
            }
            Subject::Axiom(index) => {
                let axiom = &model.axioms[index];
                let name = model.predicate_name(axiom.predicate);
                (format!("derived predicate `{name}`"), Some(axiom.span))
            }
            Subject::Formula(span) => ("this formula".to_owned(), span),
        };
        let limit = self.options.max_size;
        let diagnostic = if self.has_too_many_outcomes {
            Diagnostic::unsupported(format!(
                "a step of {subject} has more than {MAX_OUTCOMES} outcomes"
            ))
            .with_help("spread its independent effects of chance over several steps")
        } else {
            Diagnostic::unsupported(format!(
                "{subject} has too many instances: the ground task passes the size limit of {limit}"
            ))
            .with_help("give it fewer variables, narrower types or more static preconditions")
            .with_code("ground-size-limit")
        };
        match span {
            Some(span) => diagnostic.at(model.locate(span)),
            None => diagnostic,
        }
    }
}
