//! The atoms that an action could have.
//!
//! Many domains have no types, and say `(truck ?t)` in their place. So besides the declared types,
//! the objects that a parameter can take are compared with those that a predicate is used of.

use super::edit::{ActionEdit, Clause, EditKind};
use crate::invariants::Branch;
use bitvec::vec::BitVec;
use questlab_pddl::lifted::{
    Action, ActionId, Atom, Formula, GroundAtom, Model, ObjectId, SymbolId, Term,
};
use std::collections::HashSet;

/// A predicate with many arguments gives an action no more atoms than this.
const MAX_ATOMS: usize = 500;
/// The actions share this limit on the slips that are listed.
const MAX_SLIPS: usize = 20_000;

/// What the actions of one task could say.
pub struct Vocabulary<'m> {
    model: &'m Model,
    /// The predicates that rules or object fluents stand behind. No edit sets those.
    is_fixed: BitVec,
    /// The objects that each parameter of each action can take.
    values: Vec<Vec<BitVec>>,
    /// The objects that each predicate is used of, at each position.
    uses: Vec<Vec<BitVec>>,
    /// The predicates that some condition wants true, and false.
    needed_true: HashSet<SymbolId>,
    pub(super) needed_false: HashSet<SymbolId>,
}

impl<'m> Vocabulary<'m> {
    /// For a domain with its problem.
    pub fn new(model: &'m Model) -> Self {
        let none: BitVec = BitVec::repeat(false, model.objects.len());
        let mut uses: Vec<_> = (model.predicates.values())
            .map(|signature| vec![none.clone(); signature.parameters.len()])
            .collect();
        for fact in model.initial_facts() {
            for (objects, object) in uses[fact.symbol.index()].iter_mut().zip(&fact.objects) {
                objects.set(object.index(), true);
            }
        }
        let changing = model.changing_predicates();
        let members = model.objects_by_type();
        let mut values = Vec::new();
        for action in &model.actions {
            let mut own = vec![none.clone(); action.parameters.len()];
            for (objects, parameter) in own.iter_mut().zip(&action.parameters) {
                for object in &members[parameter.ty.index()] {
                    objects.set(object.index(), true);
                }
            }
            let branch = Branch::unconditional(action);
            for atom in branch
                .required
                .iter()
                .filter(|it| it.terms.len() == 1 && !changing[it.symbol.index()])
            {
                if let Term::Variable(slot) = atom.terms[0] {
                    own[slot] &= &uses[atom.symbol.index()][0];
                }
            }
            for atom in branch
                .adds
                .iter()
                .chain(&branch.required)
                .filter(|it| changing[it.symbol.index()])
            {
                for (objects, term) in uses[atom.symbol.index()].iter_mut().zip(&atom.terms) {
                    match *term {
                        Term::Variable(slot) => *objects |= &own[slot],
                        Term::Object(object) => objects.set(object.index(), true),
                    }
                }
            }
            values.push(own);
        }
        let mut is_fixed = model.derived_predicates();
        for (index, signature) in model.predicates.values().enumerate() {
            if signature.is_function {
                is_fixed.set(index, true);
            }
        }
        let mut needed_true = HashSet::new();
        let mut needed_false = HashSet::new();
        model.for_each_formula(|formula, is_positive| match formula {
            Formula::Atom(atom) if is_positive => _ = needed_true.insert(atom.symbol),
            Formula::Atom(atom) => _ = needed_false.insert(atom.symbol),
            _ => {}
        });
        Self {
            model,
            is_fixed,
            values,
            uses,
            needed_true,
            needed_false,
        }
    }

    fn action(&self, action: ActionId) -> &'m Action {
        &self.model.actions[action.index()]
    }

    /// The parameters and constants that have the type of a predicate's argument.
    fn terms(&self, action: ActionId, predicate: SymbolId, position: usize) -> Vec<Term> {
        let model = self.model;
        let wanted = model.predicates[predicate.index()].parameters[position].ty;
        let action = self.action(action);
        let parameters = (action.parameters[..action.shown].iter().enumerate())
            .filter(|(_, parameter)| model.is_subtype(parameter.ty, wanted))
            .map(|(slot, _)| Term::Variable(slot));
        let constants = (model.objects.values().enumerate())
            .filter(|(_, object)| object.is_constant && model.is_subtype(object.ty, wanted))
            .map(|(index, _)| Term::Object(ObjectId::new(index)));
        parameters.chain(constants).collect()
    }

    fn can_stand(
        &self,
        action: ActionId,
        predicate: SymbolId,
        position: usize,
        term: Term,
    ) -> bool {
        let used = &self.uses[predicate.index()][position];
        used.not_any()
            || match term {
                Term::Variable(slot) => self.values[action.index()][slot]
                    .iter_ones()
                    .any(|object| used[object]),
                Term::Object(object) => used[object.index()],
            }
    }

    /// Whether a predicate is used of each of a fact's objects, or of none at all.
    pub(crate) fn fits_fact(&self, fact: &GroundAtom) -> bool {
        let mut places = self.uses[fact.symbol.index()].iter().zip(&fact.objects);
        places.all(|(used, object)| used[object.index()] || used.not_any())
    }

    /// The well-typed atoms of a predicate, whose argument at each position passes a test.
    pub(crate) fn atoms_where(
        &self,
        action: ActionId,
        predicate: SymbolId,
        passes: impl Fn(usize, Term) -> bool,
    ) -> Vec<Atom> {
        let mut lists = vec![Vec::new()];
        for position in 0..self.uses[predicate.index()].len() {
            let mut terms = self.terms(action, predicate, position);
            terms.retain(|&term| passes(position, term));
            let extend = |list: &Vec<Term>| {
                terms
                    .iter()
                    .map(|&term| [&list[..], &[term]].concat())
                    .collect::<Vec<_>>()
            };
            lists = lists.iter().flat_map(extend).take(MAX_ATOMS).collect();
        }
        lists
            .into_iter()
            .map(|terms| Atom::new(predicate, terms))
            .collect()
    }

    /// The atoms that fit an action, of every predicate.
    pub fn atoms(&self, action: ActionId) -> Vec<Atom> {
        let of_predicate = |predicate| {
            self.atoms_where(action, predicate, |position, term| {
                self.can_stand(action, predicate, position, term)
            })
        };
        (0..self.uses.len())
            .map(SymbolId::new)
            .flat_map(of_predicate)
            .collect()
    }

    /// Whether an edit can be made, and written.
    pub(crate) fn allows(&self, edit: &ActionEdit) -> bool {
        let is_function = |atom: &Atom| self.model.predicates[atom.symbol.index()].is_function;
        let is_writable = match &edit.clause {
            Clause::Add(atom) | Clause::Delete(atom) => !self.is_fixed[atom.symbol.index()],
            Clause::Precondition(formula) => {
                let mut is_plain = true;
                formula.walk(true, &mut |part, _| {
                    is_plain &= !matches!(part, Formula::Atom(atom) if is_function(atom));
                });
                is_plain
            }
        };
        is_writable
            && edit.clause.is_in(self.action(edit.action)) == (edit.kind == EditKind::Remove)
    }

    /// The edits that would each make a pair with this one: see [`Clause::is_variant_of`].
    pub fn partners(&self, edit: &ActionEdit) -> Vec<ActionEdit> {
        let action = edit.action;
        let Some(atom) = edit.clause.atom() else {
            return Vec::new();
        };
        let mut partners: Vec<_> = match edit.kind {
            EditKind::Add => Clause::all(self.action(action))
                .map(|clause| ActionEdit::removing(action, clause))
                .collect(),
            EditKind::Remove => {
                let fits = |position, term| self.can_stand(action, atom.symbol, position, term);
                let atoms = self.atoms_where(action, atom.symbol, fits).into_iter();
                atoms
                    .map(|atom| ActionEdit::adding(action, edit.clause.with_atom(atom)))
                    .collect()
            }
        };
        partners.retain(|partner| edit.pairs_with(partner) && self.allows(partner));
        partners
    }

    /// Every way to mend one slip that makes the domain too strict.
    pub(crate) fn loosenings(&self) -> Vec<Vec<ActionEdit>> {
        let Self {
            needed_true,
            needed_false,
            ..
        } = self;
        let mut found = Vec::new();
        for (index, schema) in self.model.actions.iter().enumerate() {
            let action = ActionId::new(index);
            let mut singles = Vec::new();
            let mut pairs = Vec::new();
            for clause in Clause::all(schema) {
                let removal = ActionEdit::removing(action, clause);
                let partners = self.partners(&removal).into_iter();
                pairs.extend(partners.map(|partner| vec![removal.clone(), partner]));
                if !matches!(&removal.clause, Clause::Add(atom) if !needed_false.contains(&atom.symbol))
                {
                    singles.push(removal);
                }
            }
            for atom in self.atoms(action) {
                if needed_false.contains(&atom.symbol) {
                    singles.push(ActionEdit::adding(action, Clause::Delete(atom.clone())));
                }
                if needed_true.contains(&atom.symbol) {
                    singles.push(ActionEdit::adding(action, Clause::Add(atom)));
                }
            }
            let singles = singles
                .into_iter()
                .filter(|edit| self.allows(edit))
                .map(|edit| vec![edit]);
            pairs.retain(|pair| self.allows(&pair[0]));
            found.extend(
                singles
                    .chain(pairs)
                    .take(MAX_SLIPS / self.model.actions.len()),
            );
        }
        found
    }
}
