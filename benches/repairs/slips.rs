//! Synthetic slips: a sound task with one thing changed at random, and the repair that undoes it.

use questlab_analysis::Repair;
use questlab_analysis::edits::{ActionEdit, Clause, DomainEdit, EditKind, Vocabulary};
use questlab_pddl::lifted::{ActionId, Formula, GroundAtom, Model};
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, RngExt};

/// What an author may get wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    ForgottenFact,
    TwoForgottenFacts,
    MistypedFact,
    WrongValue,
    ForgottenAdd,
    ExtraPrecondition,
    ExtraDelete,
    WrongVariable,
    ForgottenDelete,
    ForgottenPrecondition,
}

pub(crate) struct Slip {
    pub(crate) model: Model,
    /// How each statement that goes back into `:init` begins. Any value that works will do.
    add: Vec<String>,
    /// The facts that come out of it.
    remove: Vec<String>,
    edits: Vec<DomainEdit>,
}

impl Slip {
    fn of(model: &Model) -> Self {
        Self {
            model: model.clone(),
            add: Vec::new(),
            remove: Vec::new(),
            edits: Vec::new(),
        }
    }

    pub(crate) fn is_like(&self, other: &Self) -> bool {
        (&self.add, &self.remove, &self.edits) == (&other.add, &other.remove, &other.edits)
    }

    pub(crate) fn is_undone_by_edits(&self, edits: &[DomainEdit]) -> bool {
        edits.len() == self.edits.len() && edits.iter().all(|edit| self.edits.contains(edit))
    }

    pub(crate) fn is_undone_by(&self, repair: &Repair) -> bool {
        let removed_facts = repair.remove.iter().filter(|it| !it.starts_with("(= "));
        self.is_undone_by_edits(&repair.edits)
            && removed_facts.eq(&self.remove)
            && repair.add.len() == self.add.len()
            && self
                .add
                .iter()
                .all(|start| repair.add.iter().any(|it| it.starts_with(start)))
    }

    fn forget(&mut self, fact: &GroundAtom) {
        self.add.push(self.model.fact_text(fact));
        self.model.init.shift_remove(fact);
    }

    /// `None` if this draw gives none.
    pub(crate) fn draw(model: &Model, kind: Kind, random: &mut impl Rng) -> Option<Self> {
        let mut slip = Self::of(model);
        match kind {
            Kind::WrongValue => slip.change_value(random)?,
            Kind::ForgottenFact | Kind::TwoForgottenFacts | Kind::MistypedFact => {
                slip.change_fact(model, kind, random)?
            }
            _ => slip.change_action(model, kind, random)?,
        }
        Some(slip)
    }

    fn change_fact(&mut self, model: &Model, kind: Kind, random: &mut impl Rng) -> Option<()> {
        // The predicate is drawn first, or a large map would get all the slips.
        let predicate = (0..model.predicates.len()).choose(random)?;
        let fellows: Vec<_> = model
            .initial_facts()
            .filter(|it| it.symbol.index() == predicate)
            .collect();
        let fact = *fellows.choose(random)?;
        self.forget(fact);
        if kind == Kind::TwoForgottenFacts {
            self.forget(fellows.choose(random).filter(|&&other| other != fact)?);
        } else if kind == Kind::MistypedFact {
            let position = (0..fact.objects.len()).choose(random)?;
            let ty = model.objects[fact.objects[position].index()].ty;
            let mut wrong = fact.clone();
            wrong.objects[position] = match model.types.len() {
                1 => fellows.choose(random)?.objects[position],
                _ => *model.objects_by_type()[ty.index()].choose(random)?,
            };
            if model.init.contains_key(&wrong) {
                return None;
            }
            self.remove.push(model.fact_text(&wrong));
            self.model.set_initial(wrong, true);
        }
        Some(())
    }

    fn change_value(&mut self, random: &mut impl Rng) -> Option<()> {
        let (fluent, stated) = self.model.values.iter().choose(random)?;
        let fluent = fluent.clone();
        let old = stated.value;
        self.add
            .push(format!("(= {} ", self.model.fluent_text(&fluent)));
        match *[
            None,
            Some(0.0),
            Some((old / 2.0).floor()),
            Some(10.0 * old.max(1.0)),
        ]
        .choose(random)?
        {
            Some(value) => self.model.set_initial_value(fluent, value),
            None => _ = self.model.values.shift_remove(&fluent),
        }
        Some(())
    }

    fn change_action(&mut self, model: &Model, kind: Kind, random: &mut impl Rng) -> Option<()> {
        let action = ActionId::new(random.random_range(0..model.actions.len()));
        let schema = &model.actions[action.index()];
        let vocabulary = Vocabulary::new(model);
        let changing = model.changing_predicates() & !model.derived_predicates();
        let mut atoms = vocabulary.atoms(action);
        atoms.retain(|atom| {
            changing[atom.symbol.index()]
                && (1..atom.terms.len()).all(|at| !atom.terms[..at].contains(&atom.terms[at]))
        });
        let own = Clause::all(schema).choose(random)?;
        let edits = match (kind, &own) {
            (Kind::ForgottenAdd, Clause::Add(_))
            | (Kind::ForgottenDelete, Clause::Delete(_))
            | (Kind::ForgottenPrecondition, Clause::Precondition(Formula::Atom(_))) => {
                vec![ActionEdit::removing(action, own)]
            }
            (Kind::ExtraPrecondition, _) => {
                let mut formula = Formula::Atom(atoms.choose(random)?.clone());
                if model
                    .requirements_in_use()
                    .contains(&":negative-preconditions")
                    && random.random_bool(0.25)
                {
                    formula = formula.negated();
                }
                vec![ActionEdit::adding(action, Clause::Precondition(formula))]
            }
            // Half of the time, it is something that the action only needs.
            (Kind::ExtraDelete, Clause::Precondition(Formula::Atom(needed))) => {
                let atom = if random.random() {
                    needed
                } else {
                    atoms.choose(random)?
                };
                atoms
                    .contains(atom)
                    .then(|| vec![ActionEdit::adding(action, Clause::Delete(atom.clone()))])?
            }
            (Kind::WrongVariable, _) => {
                let removal = ActionEdit::removing(action, own);
                let partner = vocabulary.partners(&removal).choose(random)?.clone();
                vec![removal, partner]
            }
            _ => return None,
        };
        for edit in &edits {
            if edit.kind == EditKind::Add && edit.clause.is_in(schema) {
                return None;
            }
            edit.apply(&mut self.model.actions);
        }
        for mut edit in edits {
            edit.kind = if edit.kind == EditKind::Add {
                EditKind::Remove
            } else {
                EditKind::Add
            };
            self.edits.push(DomainEdit::new(&self.model, &edit));
        }
        Some(())
    }
}
