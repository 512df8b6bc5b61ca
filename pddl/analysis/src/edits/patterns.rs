//! How well edits keep the invariants of a domain, and the habits of its author.

use super::edit::{ActionEdit, Clause, EditKind};
use super::vocabulary::Vocabulary;
use crate::invariants::{Balance, Branch, Invariant, Invariants};
use crate::ranking::{Sign, Signs};
use bitvec::vec::BitVec;
use questlab_pddl::lifted::{
    Action, Atom, Effect, Formula, Model, SymbolId, TOTAL_COST, Term, Uses,
};
use std::collections::{BTreeMap, HashSet};

/// Two arguments of predicates that an action fills with one variable.
type Link = [(SymbolId, usize); 2];

/// The predicates in each part of an action, once for each atom.
struct Outline {
    required: Vec<SymbolId>,
    adds: Vec<SymbolId>,
    deletes: Vec<SymbolId>,
}

pub(crate) struct Patterns<'m> {
    model: &'m Model,
    pub(crate) vocabulary: Vocabulary<'m>,
    pub(crate) invariants: Invariants,
    changing: BitVec,
    /// The predicates that hold somewhere without any action, and those that the goal asks for.
    given: HashSet<SymbolId>,
    wanted: HashSet<SymbolId>,
    /// For each predicate, the atoms in conditions that read it.
    readers: Vec<usize>,
    /// Both by action.
    outlines: Vec<Outline>,
    links: Vec<HashSet<Link>>,
}

impl Outline {
    fn of(action: &Action) -> Self {
        let branches = Branch::all(action);
        let symbols = |atoms: Vec<&Atom>| {
            let mut distinct = Vec::new();
            for atom in atoms {
                if !distinct.contains(&atom) {
                    distinct.push(atom);
                }
            }
            distinct.iter().map(|atom| atom.symbol).collect()
        };
        Self {
            required: symbols(branches.iter().flat_map(|it| it.required.clone()).collect()),
            adds: symbols(branches.iter().flat_map(|it| it.adds.clone()).collect()),
            deletes: symbols(branches.iter().flat_map(|it| it.deletes.clone()).collect()),
        }
    }

    fn likeness(&self, other: &Self) -> f64 {
        overlap(&[
            [&self.required, &other.required],
            [&self.adds, &other.adds],
            [&self.deletes, &other.deletes],
        ])
    }

    fn inverseness(&self, other: &Self) -> f64 {
        overlap(&[[&self.adds, &other.deletes], [&self.deletes, &other.adds]])
    }
}

/// The Jaccard index over some pairs of multisets, squared so that only a near match counts.
fn overlap(pairs: &[[&Vec<SymbolId>; 2]]) -> f64 {
    let mut shared = 0;
    let mut total = 0;
    for [one, other] in pairs {
        let mut left = other.to_vec();
        for symbol in *one {
            if let Some(at) = left.iter().position(|it| it == symbol) {
                left.swap_remove(at);
                shared += 1;
            }
        }
        total += one.len() + left.len();
    }
    let index = f64::from(shared) / total.max(1) as f64;
    index * index
}

fn links_of(atom: &Atom, action: &Action) -> Vec<Link> {
    let mut links = Vec::new();
    for clause in Clause::all(action) {
        let Some(other) = clause.atom().filter(|&other| other != atom) else {
            continue;
        };
        for (position, term) in atom.terms.iter().enumerate() {
            let shared = other.terms.iter().enumerate().filter(|(_, it)| *it == term);
            links.extend(shared.map(|(at, _)| [(atom.symbol, position), (other.symbol, at)]));
        }
    }
    links
}

fn repeats_a_variable(atom: &Atom) -> bool {
    (1..atom.terms.len()).any(|at| atom.terms[..at].contains(&atom.terms[at]))
}

/// What a careful author seldom writes, counted in one action.
fn oddities(
    model: &Model,
    action: &Action,
    changing: &BitVec,
    needed_false: &HashSet<SymbolId>,
) -> [(Sign, usize); 7] {
    let branch = Branch::unconditional(action);
    let mut constrained = Uses::default();
    for formula in &action.precondition {
        constrained.formula(formula);
    }
    let all = || {
        branch
            .required
            .iter()
            .chain(&branch.forbidden)
            .chain(&branch.adds)
            .chain(&branch.deletes)
    };
    let is_changed = |slot| {
        all()
            .any(|atom| changing[atom.symbol.index()] && atom.terms.contains(&Term::Variable(slot)))
    };
    let frees = branch
        .lost()
        .any(|atom| needed_false.contains(&atom.symbol));
    let mut counts = false;
    for effect in &action.effects {
        effect.walk(&mut |it| counts |= matches!(it, Effect::Update(_, fluent, _) if &**model.function_name(fluent.symbol) != TOTAL_COST));
    }
    let slots = || 0..action.parameters.len();
    let is_idle = |atom: &&&Atom| branch.required.contains(atom) && !branch.deletes.contains(atom);
    [
        (
            Sign::RepeatedVariables,
            all().filter(|atom| repeats_a_variable(atom)).count(),
        ),
        (
            Sign::UnneededDeletes,
            branch
                .lost()
                .filter(|atom| !branch.required.contains(atom))
                .count(),
        ),
        (Sign::IdleAdds, branch.adds.iter().filter(is_idle).count()),
        (
            Sign::UndoneDeletes,
            branch.deletes.len() - branch.lost().count(),
        ),
        (
            Sign::FreeParameters,
            slots()
                .filter(|slot| !constrained.variables.contains(slot))
                .count(),
        ),
        (
            Sign::IdleParameters,
            slots().filter(|&slot| !is_changed(slot)).count(),
        ),
        (
            Sign::IdleActions,
            usize::from(branch.gained().next().is_none() && !frees && !counts),
        ),
    ]
}

fn show_change(signs: &mut Signs, before: &[(Sign, usize)], after: &[(Sign, usize)]) {
    for (&(sign, before), &(_, after)) in before.iter().zip(after) {
        signs.show(sign, after as f64 - before as f64);
    }
}

/// Each edit with the one that it pairs with, if there is one.
fn slips(edits: &[ActionEdit]) -> Vec<(&ActionEdit, Option<&ActionEdit>)> {
    let mut slips: Vec<(&ActionEdit, Option<&ActionEdit>)> = Vec::new();
    for edit in edits {
        match slips
            .iter_mut()
            .find(|(first, second)| second.is_none() && first.pairs_with(edit))
        {
            Some((_, second)) => *second = Some(edit),
            None => slips.push((edit, None)),
        }
    }
    slips
}

impl<'m> Patterns<'m> {
    pub(crate) fn new(model: &'m Model) -> Self {
        let all_links = |action| {
            let links = |clause: Clause| {
                clause
                    .atom()
                    .map_or(Vec::new(), |atom| links_of(atom, action))
            };
            Clause::all(action).flat_map(links).collect()
        };
        let mut wanted = Uses::default();
        for goal in &model.goal {
            wanted.formula(goal);
        }
        let mut readers = vec![0; model.predicates.len()];
        model.for_each_formula(|formula, _| {
            if let Formula::Atom(atom) = formula {
                readers[atom.symbol.index()] += 1;
            }
        });
        let derived = model.axioms.iter().map(|axiom| axiom.predicate);
        Self {
            model,
            vocabulary: Vocabulary::new(model),
            invariants: Invariants::of(model),
            changing: model.changing_predicates(),
            given: model
                .initial_facts()
                .map(|fact| fact.symbol)
                .chain(derived)
                .collect(),
            wanted: wanted.predicates,
            readers,
            outlines: model.actions.iter().map(Outline::of).collect(),
            links: model.actions.iter().map(all_links).collect(),
        }
    }

    /// All that the text of the domain tells of some edits.
    pub(crate) fn signs(&self, edits: &[ActionEdit]) -> Signs {
        let mut edited = BTreeMap::new();
        for edit in edits {
            let position = edit.action.index();
            edit.apply_to(
                edited
                    .entry(position)
                    .or_insert_with(|| self.model.actions[position].clone()),
            );
        }
        let mut signs = Signs::default();
        let slips = slips(edits);
        signs.show(Sign::FurtherSlip, slips.len().saturating_sub(1) as f64);
        for (edit, partner) in slips {
            self.show_kind(&mut signs, edit, partner.is_some());
            self.show_addition(&mut signs, edit, partner);
        }
        for edit in edits {
            self.show_familiarity(&mut signs, edit, &edited[&edit.action.index()]);
        }
        let outlines: BTreeMap<_, _> = edited
            .iter()
            .map(|(&at, action)| (at, Outline::of(action)))
            .collect();
        for (&position, action) in &edited {
            let before = oddities(
                self.model,
                &self.model.actions[position],
                &self.changing,
                &self.vocabulary.needed_false,
            );
            show_change(
                &mut signs,
                &before,
                &oddities(
                    self.model,
                    action,
                    &self.changing,
                    &self.vocabulary.needed_false,
                ),
            );
            let mut show_best = |sign, measure: fn(&Outline, &Outline) -> f64| {
                let best = |own: &Outline| {
                    let others = self
                        .outlines
                        .iter()
                        .enumerate()
                        .filter(|&(at, _)| at != position);
                    others
                        .map(|(_, other)| measure(own, other))
                        .fold(0.0, f64::max)
                };
                signs.show(
                    sign,
                    best(&outlines[&position]) - best(&self.outlines[position]),
                );
            };
            show_best(Sign::Twin, Outline::likeness);
            show_best(Sign::Inverse, Outline::inverseness);
        }
        let symbols: HashSet<_> = edits
            .iter()
            .filter_map(|edit| Some(edit.clause.atom()?.symbol))
            .collect();
        let before = self.predicate_oddities(&symbols, &BTreeMap::new());
        show_change(
            &mut signs,
            &before,
            &self.predicate_oddities(&symbols, &outlines),
        );
        self.show_invariants(&mut signs, &symbols, &edited);
        signs
    }

    fn show_kind(&self, signs: &mut Signs, edit: &ActionEdit, is_paired: bool) {
        let kind = match (edit.kind, &edit.clause) {
            _ if is_paired => Sign::ChangesArguments,
            (EditKind::Add, Clause::Precondition(_)) => Sign::AddsPrecondition,
            (EditKind::Add, Clause::Add(_)) => Sign::AddsAdd,
            (EditKind::Add, Clause::Delete(_)) => Sign::AddsDelete,
            (EditKind::Remove, Clause::Precondition(_)) => Sign::RemovesPrecondition,
            (EditKind::Remove, Clause::Add(_)) => Sign::RemovesAdd,
            (EditKind::Remove, Clause::Delete(_)) => Sign::RemovesDelete,
        };
        signs.show(kind, 1);
        // A compound or numeric condition is no likelier to be written by mistake than a static one.
        let is_changing = matches!(
            &edit.clause,
            Clause::Precondition(Formula::Atom(_) | Formula::Not(_))
        ) && edit
            .clause
            .atom()
            .is_some_and(|atom| self.changing[atom.symbol.index()]);
        signs.show(
            Sign::RemovesStatic,
            kind == Sign::RemovesPrecondition && !is_changing,
        );
        if let Some(atom) = edit
            .clause
            .atom()
            .filter(|_| kind == Sign::RemovesPrecondition)
        {
            signs.show(
                Sign::RemovesNegative,
                matches!(edit.clause, Clause::Precondition(Formula::Not(_))),
            );
            signs.show(Sign::LeavesUnread, self.readers[atom.symbol.index()] == 1);
            let others = self
                .outlines
                .iter()
                .enumerate()
                .filter(|&(at, _)| at != edit.action.index());
            let sharing = others
                .filter(|(_, other)| other.required.contains(&atom.symbol))
                .count();
            signs.show(
                Sign::BreaksHabit,
                sharing as f64 / (self.outlines.len() - 1).max(1) as f64,
            );
        }
    }

    /// What tells of an atom that is added to an action, perhaps in the place of its partner.
    fn show_addition(&self, signs: &mut Signs, edit: &ActionEdit, partner: Option<&ActionEdit>) {
        let atom_of = |kind| {
            let mut edits = [edit].into_iter().chain(partner);
            edits.find(|it| it.kind == kind)?.clause.atom()
        };
        let Some(added) = atom_of(EditKind::Add) else {
            return;
        };
        let constants = |atom: &Atom| {
            let is_constant = |term: &&Term| matches!(term, Term::Object(_));
            atom.terms.iter().filter(is_constant).count()
        };
        signs.show(
            Sign::AddsConstant,
            constants(added) > atom_of(EditKind::Remove).map_or(0, constants),
        );
        if partner.is_some() || matches!(edit.clause, Clause::Precondition(_)) {
            return;
        }
        let symbol = added.symbol;
        signs.show(
            Sign::ChangesStatic,
            !self.changing[symbol.index()] && self.given.contains(&symbol),
        );
        signs.show(
            Sign::SecondAchiever,
            matches!(edit.clause, Clause::Add(_))
                && self.wanted.contains(&symbol)
                && self.outlines.iter().any(|it| it.adds.contains(&symbol)),
        );
    }

    fn show_familiarity(&self, signs: &mut Signs, edit: &ActionEdit, edited: &Action) {
        let Some(atom) = edit.clause.atom() else {
            return;
        };
        let links = links_of(atom, edited);
        let is_familiar = |link: &&Link| {
            let mut others = self
                .links
                .iter()
                .enumerate()
                .filter(|&(at, _)| at != edit.action.index());
            others.any(|(_, links)| links.contains(*link))
        };
        let share = links.iter().filter(is_familiar).count() as f64 / links.len().max(1) as f64;
        signs.show(
            if edit.kind == EditKind::Add {
                Sign::AddsFamiliar
            } else {
                Sign::RemovesFamiliar
            },
            share,
        );
    }

    /// Counted among some predicates, with some actions replaced.
    fn predicate_oddities(
        &self,
        symbols: &HashSet<SymbolId>,
        replaced: &BTreeMap<usize, Outline>,
    ) -> [(Sign, usize); 5] {
        let outlines = || {
            self.outlines
                .iter()
                .enumerate()
                .map(|(at, own)| replaced.get(&at).unwrap_or(own))
        };
        let is_added = |symbol| outlines().any(|it| it.adds.contains(symbol));
        let is_deleted = |symbol| outlines().any(|it| it.deletes.contains(symbol));
        let is_needed = |symbol| {
            !self.wanted.contains(symbol) && outlines().any(|it| it.required.contains(symbol))
        };
        let never_true = || {
            symbols
                .iter()
                .filter(|it| !is_added(it) && !self.given.contains(it))
        };
        [
            (
                Sign::NeverTrueGoal,
                never_true().filter(|it| self.wanted.contains(it)).count(),
            ),
            (
                Sign::NeverTrue,
                never_true().filter(|it| is_needed(it)).count(),
            ),
            (
                Sign::OnlyDeleted,
                symbols
                    .iter()
                    .filter(|it| is_deleted(it) && !is_added(it))
                    .count(),
            ),
            (
                Sign::OnlyAdded,
                symbols
                    .iter()
                    .filter(|it| is_added(it) && !is_deleted(it))
                    .count(),
            ),
            (
                Sign::Changing,
                symbols
                    .iter()
                    .filter(|it| is_added(it) || is_deleted(it))
                    .count(),
            ),
        ]
    }

    fn show_invariants(
        &self,
        signs: &mut Signs,
        symbols: &HashSet<SymbolId>,
        edited: &BTreeMap<usize, Action>,
    ) {
        let branches: Vec<_> = edited
            .iter()
            .map(|(&at, action)| (at, Branch::all(action)))
            .collect();
        let mut changes = Vec::new();
        for old in self.invariants.iter() {
            if symbols
                .iter()
                .any(|symbol| old.candidate.part(symbol.index()).is_some())
            {
                let mut balances = old.balances.clone();
                for (position, branches) in &branches {
                    balances[*position] = Balance::of(&old.candidate, branches, self.model);
                }
                changes.push((
                    old,
                    Invariant {
                        candidate: old.candidate.clone(),
                        balances,
                        initial: Default::default(),
                    },
                ));
            }
        }
        let mut shown = Vec::new();
        let mut contradictions = 0;
        for (old, new) in &changes {
            // Where a larger invariant holds, so does this one, whatever its own balance says.
            let is_implied =
                |(_, larger): &(_, Invariant)| larger.is_kept() && larger.includes(old);
            if old.is_kept() && !changes.iter().any(is_implied) {
                let mut others = old
                    .balances
                    .iter()
                    .enumerate()
                    .filter(|(at, _)| !edited.contains_key(at));
                let is_borne_out =
                    old.candidate.parts().len() == 1 || others.any(|(_, balance)| balance.moves);
                let is_broken =
                    new.breaker().is_some() && is_borne_out && !old.counts_objects(self.model);
                shown.push(if is_broken {
                    Sign::BreaksInvariant
                } else {
                    Sign::LosesInvariant
                });
            }
            let is_exact = |it: &Invariant| it.is_exact() && !old.initial.is_empty();
            shown.extend((new.is_kept() && !old.is_kept()).then_some(Sign::GainsInvariant));
            shown.extend((is_exact(new) && !is_exact(old)).then_some(Sign::GainsExactness));
            shown.extend((is_exact(old) && !is_exact(new)).then_some(Sign::LosesExactness));
            contradictions += i32::from(new.is_contradicted()) - i32::from(old.is_contradicted());
        }
        // Invariants overlap, so several that change together count as one.
        for sign in shown {
            if !signs.has(sign) {
                signs.show(sign, 1);
            }
        }
        signs.show(Sign::Contradictions, contradictions.signum());
    }
}
