//! Semi-naive evaluation, one tuple at a time.
//!
//! A clause sleeps until its ground atoms hold and its other relations have rows. It then joins
//! all that is visible, and from there on each new row joins with what came before it.

use super::budget::{Budget, Spent};
use super::join::{Binder, Checks, Column, Join};
use super::program::{Clause, Filter, Pattern, Program};
use super::relation::{NO_ROW, Relation};
use bitvec::vec::BitVec;
use questlab_pddl::Diagnostic;
use questlab_pddl::hash::SymbolMap;
use questlab_pddl::lifted::{Model, ObjectId, Term};
use std::collections::VecDeque;

/// The least model of a program.
pub(super) struct Reached {
    /// A predicate's initial facts are its first rows.
    pub(super) relations: Vec<Relation>,
    pub(super) initial_rows: Vec<u32>,
    pub(super) members: Vec<Vec<ObjectId>>,
}

/// A body atom of a waking clause. Its join is planned when first needed.
struct Trigger<'p> {
    clause: &'p Clause,
    atom: usize,
    join: Option<Join<'p>>,
}

/// The clauses that wait for one relation.
#[derive(Default)]
struct Waiting<'p> {
    for_any_row: Vec<&'p Clause>,
    for_row: SymbolMap<Vec<ObjectId>, Vec<&'p Clause>>,
    triggers: Vec<Trigger<'p>>,
}

struct Solver<'p, 'b, 'm> {
    program: &'p Program<'p>,
    budget: &'b mut Budget<'m>,
    relations: Vec<Relation>,
    members: Vec<Vec<ObjectId>>,
    is_member: Vec<BitVec>,
    waiting: Vec<Waiting<'p>>,
    /// The relation of each row that is not yet visible.
    agenda: VecDeque<u32>,
    binding: Vec<ObjectId>,
}

pub(super) fn solve(
    model: &Model,
    program: &Program<'_>,
    budget: &mut Budget<'_>,
) -> Result<Reached, Diagnostic> {
    let mut relations: Vec<_> = program
        .arities
        .iter()
        .map(|&arity| Relation::new(arity))
        .collect();
    for fact in model.initial_facts() {
        let relation = &mut relations[fact.symbol.index()];
        relation.insert(fact.objects.iter().copied());
        relation.reveal();
    }
    let initial_rows = relations.iter().map(Relation::len).collect();
    let members = model.objects_by_type();
    let as_set = |objects: &Vec<ObjectId>| {
        let mut set = BitVec::repeat(false, model.objects.len());
        for object in objects {
            set.set(object.index(), true);
        }
        set
    };
    let widest = program
        .clauses
        .iter()
        .map(|clause| clause.types.len())
        .max()
        .unwrap_or(0);
    let mut solver = Solver {
        program,
        budget,
        waiting: relations.iter().map(|_| Waiting::default()).collect(),
        relations,
        is_member: members.iter().map(as_set).collect(),
        members,
        agenda: VecDeque::new(),
        binding: vec![ObjectId::new(0); widest],
    };
    match solver.run() {
        Ok(()) => Ok(Reached {
            relations: solver.relations,
            initial_rows,
            members: solver.members,
        }),
        Err(Spent) => Err(solver.budget.explain()),
    }
}

pub(super) fn resolved<'a>(
    terms: &'a [Term],
    binding: &'a [ObjectId],
) -> impl Iterator<Item = ObjectId> + Clone + 'a {
    terms.iter().map(|term| term.resolve(binding))
}

impl<'p> Solver<'p, '_, '_> {
    fn run(&mut self) -> Result<(), Spent> {
        self.program
            .clauses
            .iter()
            .try_for_each(|clause| self.try_to_wake(clause))?;
        while let Some(relation) = self.agenda.pop_front() {
            let relation = relation as usize;
            let Some(row) = self.relations[relation].reveal() else {
                continue;
            };
            let mut triggers = std::mem::take(&mut self.waiting[relation].triggers);
            triggers
                .iter_mut()
                .try_for_each(|trigger| self.fire(trigger, relation, row))?;
            let waiting = &mut self.waiting[relation];
            waiting.triggers = triggers;
            let mut roused = std::mem::take(&mut waiting.for_any_row);
            roused.extend(
                waiting
                    .for_row
                    .swap_remove(self.relations[relation].row(row))
                    .unwrap_or_default(),
            );
            roused
                .into_iter()
                .try_for_each(|clause| self.try_to_wake(clause))?;
        }
        Ok(())
    }

    fn is_visible(&self, atom: &Pattern) -> bool {
        let relation = &self.relations[atom.relation];
        relation
            .find(resolved(&atom.terms, &self.binding))
            .is_some_and(|row| row < relation.visible())
    }

    fn plan(&mut self, clause: &'p Clause, trigger: Option<usize>) -> Join<'p> {
        let is_static = |relation: usize| {
            self.program
                .changing
                .get(relation)
                .is_some_and(|changes| !*changes)
        };
        Join::plan(
            clause,
            trigger,
            &mut self.relations,
            is_static,
            &self.members,
        )
    }

    fn try_to_wake(&mut self, clause: &'p Clause) -> Result<(), Spent> {
        for atom in &clause.body.atoms {
            if atom.is_ground() && !self.is_visible(atom) {
                let row = resolved(&atom.terms, &[]).collect();
                self.waiting[atom.relation]
                    .for_row
                    .entry(row)
                    .or_default()
                    .push(clause);
                return Ok(());
            } else if self.relations[atom.relation].visible() == 0 {
                self.waiting[atom.relation].for_any_row.push(clause);
                return Ok(());
            }
        }
        for (atom, pattern) in clause
            .body
            .atoms
            .iter()
            .enumerate()
            .filter(|(_, p)| !p.is_ground())
        {
            self.waiting[pattern.relation].triggers.push(Trigger {
                clause,
                atom,
                join: None,
            });
        }
        let join = self.plan(clause, None);
        self.start(clause, &join)
    }

    fn fire(&mut self, trigger: &mut Trigger<'p>, relation: usize, row: u32) -> Result<(), Spent> {
        let terms = &trigger.clause.body.atoms[trigger.atom].terms;
        let clashes = |(term, &found)| matches!(term, &Term::Object(wanted) if wanted != found);
        if terms
            .iter()
            .zip(self.relations[relation].row(row))
            .any(clashes)
        {
            return Ok(());
        }
        let join = trigger
            .join
            .get_or_insert_with(|| self.plan(trigger.clause, Some(trigger.atom)));
        if self.read_row(trigger.clause, &join.trigger, relation, row) {
            self.start(trigger.clause, join)?;
        }
        Ok(())
    }

    fn start(&mut self, clause: &Clause, join: &Join<'_>) -> Result<(), Spent> {
        self.budget.subject = clause.subject;
        if self.passes(&join.first_checks) {
            self.extend(clause, join, 0)?;
        }
        Ok(())
    }

    #[inline]
    fn read_row(&mut self, clause: &Clause, columns: &[Column], relation: usize, row: u32) -> bool {
        let row = self.relations[relation].row(row);
        columns.iter().all(|column| match *column {
            Column::Bind { column, slot } => {
                self.binding[slot] = row[column];
                self.is_member[clause.types[slot].index()][row[column].index()]
            }
            Column::Compare { column, term } => term.resolve(&self.binding) == row[column],
        })
    }

    #[inline]
    fn passes(&self, checks: &Checks<'_>) -> bool {
        checks.filters.iter().all(|filter| match filter {
            Filter::Equal([a, b], equal) => {
                (a.resolve(&self.binding) == b.resolve(&self.binding)) == *equal
            }
            Filter::Absent(atom) => !self.is_visible(atom),
        }) && checks.atoms.iter().all(|atom| self.is_visible(atom))
    }

    /// Runs the join from step `depth`, and says whether it found a match.
    fn extend(&mut self, clause: &Clause, join: &Join<'_>, depth: usize) -> Result<bool, Spent> {
        let Some((binder, checks)) = join.steps.get(depth) else {
            self.conclude(clause)?;
            return Ok(true);
        };
        let one_is_enough = depth >= join.heads_bound_at;
        match binder {
            Binder::Scan {
                atom,
                index,
                key,
                columns,
            } => {
                let key = resolved(key, &self.binding);
                let mut row = self.relations[atom.relation].first_match(*index, key);
                while row != NO_ROW {
                    self.budget.step()?;
                    if self.read_row(clause, columns, atom.relation, row)
                        && self.passes(checks)
                        && self.extend(clause, join, depth + 1)?
                        && one_is_enough
                    {
                        return Ok(true);
                    }
                    row = self.relations[atom.relation].next_match(*index, row);
                }
            }
            &Binder::Enumerate(slot) => {
                let ty = clause.types[slot].index();
                for member in 0..self.members[ty].len() {
                    self.budget.step()?;
                    self.binding[slot] = self.members[ty][member];
                    if self.passes(checks) {
                        self.extend(clause, join, depth + 1)?;
                    }
                }
            }
        }
        Ok(false)
    }

    fn conclude(&mut self, clause: &Clause) -> Result<(), Spent> {
        for (position, head) in clause.heads.iter().enumerate() {
            if self.relations[head.relation].insert(resolved(&head.terms, &self.binding)) {
                self.budget.store(head.terms.len())?;
                self.agenda.push_back(head.relation as u32);
            } else if position == 0 {
                break;
            }
        }
        Ok(())
    }
}
