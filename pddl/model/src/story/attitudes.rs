//! What a story adds to a model: consent, events, and characters' attitudes to goals.
//!
//! `(intends ?who (has ?who lamp))` is an atom like any other. Its predicate is that of all intentions of this
//! form, is named `(intends ? (has ? ?))`, and has a parameter for each `?`.

use crate::input::diagnostic::Diagnostic;
use crate::input::sexpr::Span;
use crate::lifted::{
    Action, Atom, Attitude, AttitudeKind, Effect, Formula, GroundAtom, Model, ObjectId, Signature,
    SymbolId, Term, TypeId, Variable,
};
use crate::print::{HOLE, Printer, list};

/// The type of a parameter that stands for a goal.
pub(crate) const EXPRESSION: &str = "expression";

impl Action {
    /// The name of every event. No plan can name it.
    pub const EVENT: &str = ":axiom";

    /// Whether it is an `:axiom`, which nobody takes: it happens whenever it would change something.
    pub fn is_event(&self) -> bool {
        &*self.name == Self::EVENT
    }

    /// The characters who must consent to it under these arguments, each once.
    pub fn agents_under(&self, arguments: &[ObjectId]) -> Vec<ObjectId> {
        let mut agents = Vec::new();
        for agent in self.agents.iter().map(|term| term.resolve(arguments)) {
            if !agents.contains(&agent) {
                agents.push(agent);
            }
        }
        agents
    }
}

impl Model {
    /// Whether it has `:agents`, `:axiom` or `intends`, so that only a story solves it.
    pub fn is_story(&self) -> bool {
        self.story_span().is_some()
    }

    fn story_span(&self) -> Option<Span> {
        let action = self
            .actions
            .iter()
            .find(|it| it.is_event() || !it.agents.is_empty());
        let attitude = || self.predicates.values().find(|it| it.attitude.is_some());
        action.map(|it| it.span).or_else(|| Some(attitude()?.span))
    }

    /// An error if it is a story. `part` names what does not take one.
    pub fn refuse_story(&self, part: &str) -> Result<(), Diagnostic> {
        self.story_span().map_or(Ok(()), |span| {
            let message =
                format!("this has `:agents`, `:axiom` or `intends`, which {part} does not take");
            Err(Diagnostic::unsupported(message).at(self.locate(span)).with_help("a story can be planned, validated and checked, or played by personas and in quests"))
        })
    }

    /// An error for what a story cannot have.
    pub fn check_for_stories(&self) -> Result<(), Diagnostic> {
        self.refuse_chance("a story")?;
        let has_vars = |action: &&Action| action.shown < action.parameters.len();
        let (lack, span) = if let Some(action) = self.actions.iter().find(has_vars) {
            ("`:vars` in an action", action.span)
        } else if self.has_constraints() {
            (
                "constraints or preferences",
                self.watched_formulas()
                    .find_map(Formula::span)
                    .unwrap_or_default(),
            )
        } else if let Some(metric) = self.metric.as_ref().filter(|_| !self.has_additive_metric()) {
            ("a metric other than a sum of costs", metric.span)
        } else {
            return Ok(());
        };
        Err(Diagnostic::unsupported(format!("a story cannot have {lack}")).at(self.locate(span)))
    }

    /// What a predicate means, if it is an attitude.
    pub fn attitude(&self, predicate: SymbolId) -> Option<&Attitude> {
        self.predicates[predicate.index()].attitude.as_ref()
    }

    /// The goal of an intention or a delegation, as PDDL.
    pub fn goal_text(&self, fact: &GroundAtom) -> Option<String> {
        let goal = self.attitude(fact.symbol)?.goal.as_ref()?;
        Some(Printer::bound(self, &fact.objects).formula(goal))
    }

    fn attitude_predicate(
        &mut self,
        attitude: Attitude,
        goal_text: &str,
        arity: usize,
        span: Span,
    ) -> SymbolId {
        let agent = (attitude.kind == AttitudeKind::Delegated).then_some(HOLE);
        let name = list(
            attitude.kind.keyword(),
            [HOLE, goal_text].into_iter().chain(agent),
        );
        let entry = self.predicates.entry(name.into());
        let symbol = SymbolId::new(entry.index());
        let parameter = |position| Variable::new(&format!("?x{position}"), TypeId::OBJECT);
        entry.or_insert_with(|| Signature {
            attitude: Some(attitude),
            span,
            ..Signature::new((0..arity).map(parameter).collect())
        });
        symbol
    }

    /// The atom for an attitude to a goal, where `scope` variables are in scope. `characters` are the one who has it,
    /// and for a delegation the agent.
    pub fn attitude_atom(
        &mut self,
        kind: AttitudeKind,
        characters: &[Term],
        mut goal: Formula,
        scope: usize,
        span: Span,
    ) -> Atom {
        let is_free = |term: &Term| term.slot().is_none_or(|slot| slot < scope);
        let arity = characters.len() + goal.terms().into_iter().filter(is_free).count();
        let mut terms = vec![characters[0]];
        goal.for_each_term_mut(&mut |term| {
            *term = Term::Variable(match *term {
                Term::Variable(slot) if slot >= scope => slot - scope + arity,
                free => {
                    terms.push(free);
                    terms.len() - 1
                }
            });
        });
        terms.extend(&characters[1..]);
        let text = Printer::with_holes(self, arity).formula(&goal);
        let attitude = Attitude {
            kind,
            goal: Some(goal),
        };
        let symbol = self.attitude_predicate(attitude, &text, arity, span);
        Atom {
            symbol,
            terms,
            span,
        }
    }

    /// The same where the goal is a parameter. `terms` are in the order of the text.
    pub(crate) fn open_attitude_atom(
        &mut self,
        kind: AttitudeKind,
        terms: Vec<Term>,
        span: Span,
    ) -> Atom {
        let symbol =
            self.attitude_predicate(Attitude { kind, goal: None }, HOLE, terms.len(), span);
        Atom {
            symbol,
            terms,
            span,
        }
    }

    /// Gives a character a goal at the start: that a fact has this truth.
    pub fn add_motive(
        &mut self,
        character: ObjectId,
        fact: &GroundAtom,
        holds: bool,
    ) -> GroundAtom {
        let atom = Formula::Atom(Atom::new(
            fact.symbol,
            fact.objects.iter().copied().map(Term::Object),
        ));
        let goal = if holds { atom } else { atom.negated() };
        let motive = self.attitude_atom(
            AttitudeKind::Intends,
            &[Term::Object(character)],
            goal,
            0,
            Span::default(),
        );
        self.set_initial(motive.bind(&[]), true);
        motive.bind(&[])
    }
}

impl Effect {
    /// The atom that it adds or deletes, with the truth that it gives it.
    pub fn literal(&self) -> Option<(&Atom, bool)> {
        match self {
            Self::Add(atom) => Some((atom, true)),
            Self::Delete(atom) => Some((atom, false)),
            _ => None,
        }
    }
}
