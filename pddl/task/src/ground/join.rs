//! Chooses the order in which a clause binds its variables.
//!
//! Greedy: next comes the atom with the fewest expected matches, and each test runs as soon as
//! its variables are bound. Only variables that no atom mentions are enumerated.

use super::program::{Clause, Filter, Pattern};
use super::relation::Relation;
use questlab_pddl::lifted::{ObjectId, Term};

pub(super) enum Binder<'p> {
    /// The visible rows of a relation that agree with the bound terms in `key`.
    Scan {
        atom: &'p Pattern,
        index: usize,
        key: Vec<Term>,
        columns: Vec<Column>,
    },
    /// Every object of the variable's type.
    Enumerate(usize),
}

/// What to do with one column of a matching row.
#[derive(Clone, Copy)]
pub(super) enum Column {
    Bind { column: usize, slot: usize },
    Compare { column: usize, term: Term },
}

#[derive(Default)]
pub(super) struct Checks<'p> {
    pub(super) filters: Vec<&'p Filter>,
    pub(super) atoms: Vec<&'p Pattern>,
}

pub(super) struct Join<'p> {
    /// How to read the row that set the join off, if one did.
    pub(super) trigger: Vec<Column>,
    pub(super) first_checks: Checks<'p>,
    pub(super) steps: Vec<(Binder<'p>, Checks<'p>)>,
    /// From this step on, the heads are fixed and one match is enough.
    pub(super) heads_bound_at: usize,
}

struct JoinOrder<'p> {
    bound: Vec<bool>,
    atoms: Vec<&'p Pattern>,
    filters: Vec<&'p Filter>,
}

impl Filter {
    fn terms(&self) -> &[Term] {
        match self {
            Self::Equal(terms, _) => terms,
            Self::Absent(pattern) => &pattern.terms,
        }
    }
}

impl Pattern {
    pub(super) fn is_ground(&self) -> bool {
        self.terms
            .iter()
            .all(|term| matches!(term, Term::Object(_)))
    }
}

fn is_bound(bound: &[bool], term: Term) -> bool {
    !matches!(term, Term::Variable(slot) if !bound[slot])
}

impl<'p> JoinOrder<'p> {
    fn unbound(&self, terms: &[Term]) -> Option<usize> {
        terms.iter().find_map(|term| match *term {
            Term::Variable(slot) if !self.bound[slot] => Some(slot),
            _ => None,
        })
    }

    fn read_columns(&mut self, atom: &Pattern, skipped: &[usize]) -> Vec<Column> {
        let read = |(column, &term): (usize, &Term)| match term {
            Term::Variable(slot) if !std::mem::replace(&mut self.bound[slot], true) => {
                Column::Bind { column, slot }
            }
            _ => Column::Compare { column, term },
        };
        atom.terms
            .iter()
            .enumerate()
            .filter(|(at, _)| !skipped.contains(at))
            .map(read)
            .collect()
    }

    fn ready_checks(&mut self) -> Checks<'p> {
        let is_ready = |terms: &[Term]| terms.iter().all(|&term| is_bound(&self.bound, term));
        Checks {
            filters: self
                .filters
                .extract_if(.., |filter| is_ready(filter.terms()))
                .collect(),
            atoms: self
                .atoms
                .extract_if(.., |atom| is_ready(&atom.terms))
                .collect(),
        }
    }

    fn scan(&mut self, atom: &'p Pattern, relation: &mut Relation) -> Binder<'p> {
        let columns = 0..atom.terms.len();
        let keyed: Vec<_> = columns
            .filter(|&at| is_bound(&self.bound, atom.terms[at]))
            .collect();
        let key = keyed.iter().map(|&at| atom.terms[at]).collect();
        let columns = self.read_columns(atom, &keyed);
        Binder::Scan {
            atom,
            index: relation.index_on(keyed),
            key,
            columns,
        }
    }
}

impl<'p> Join<'p> {
    /// Plans the join that follows a new row for body atom `trigger`, or with none the whole join.
    /// Ground atoms are left out: the clause sleeps until they hold.
    pub(super) fn plan(
        clause: &'p Clause,
        trigger: Option<usize>,
        relations: &mut [Relation],
        is_static: impl Fn(usize) -> bool,
        members: &[Vec<ObjectId>],
    ) -> Self {
        let atoms = clause.body.atoms.iter().enumerate();
        let atoms = atoms.filter(|&(at, atom)| Some(at) != trigger && !atom.is_ground());
        let mut order = JoinOrder {
            bound: vec![false; clause.types.len()],
            atoms: atoms.map(|(_, atom)| atom).collect(),
            filters: clause.body.filters.iter().collect(),
        };
        let trigger = trigger.map(|at| order.read_columns(&clause.body.atoms[at], &[]));
        let mut join = Self {
            trigger: trigger.unwrap_or_default(),
            first_checks: order.ready_checks(),
            steps: Vec::new(),
            heads_bound_at: 0,
        };
        loop {
            let missing = order.unbound(&clause.heads[0].terms);
            let expected_matches = |atom: &Pattern| {
                let mut keys = 1.0;
                let mut free = 1.0;
                for &term in &atom.terms {
                    let values = match term {
                        Term::Variable(slot) => members[clause.types[slot].index()].len().max(1),
                        Term::Object(_) => 2,
                    };
                    *(if is_bound(&order.bound, term) {
                        &mut keys
                    } else {
                        &mut free
                    }) *= values as f64;
                }
                let rows = f64::from(relations[atom.relation].len());
                // A relation that is still growing may come to hold any share of its tuples.
                let rows = if is_static(atom.relation) {
                    rows
                } else {
                    rows.max(keys * free / 2.0)
                };
                (rows / keys).min(free)
            };
            let costs = order
                .atoms
                .iter()
                .map(|atom| expected_matches(atom))
                .enumerate();
            let binder = match (costs.min_by(|a, b| a.1.total_cmp(&b.1)), missing) {
                (Some((cheapest, _)), _) => {
                    let atom = order.atoms.remove(cheapest);
                    order.scan(atom, &mut relations[atom.relation])
                }
                (None, Some(slot)) => {
                    order.bound[slot] = true;
                    Binder::Enumerate(slot)
                }
                (None, None) => return join,
            };
            join.steps.push((binder, order.ready_checks()));
            if missing.is_some() {
                join.heads_bound_at = join.steps.len();
            }
        }
    }
}
