//! A proof that looks at each rule once, and at no state.
//!
//! Suppose that the start meets a rule. Suppose too that each rule's conditions alone show that its step applies,
//! that every outcome meets the goal or some rule, and that one meets the goal or an earlier rule. Then
//! every state that is reached has a rule, and with luck the first rule that holds comes ever earlier.

use super::super::Situation;
use super::super::dice::Dice;
use super::table::{Row, Table};
use crate::lifted::{
    Change, Comparator, Effect, Expression, Formula, GroundAtom, ObjectId, Variable,
};
use bitvec::vec::BitVec;
use std::collections::{HashMap, HashSet};

/// The most facts and rules to look at: some seconds.
const MAX_WORK: u64 = 3_000_000_000;
/// Going through an effect takes as long as looking at so many rules.
const WORK_PER_EFFECT: u64 = 50;

/// What is known of a state, beyond what the policy never changes. `None` is not known, and NaN is undefined.
#[derive(Clone, Default)]
struct Knowledge {
    facts: HashMap<GroundAtom, Option<bool>>,
    values: HashMap<GroundAtom, Option<f64>>,
}

/// What a step does. Each part is marked with whether it is sure to happen.
#[derive(Default)]
struct Changes {
    literals: Vec<(GroundAtom, bool, bool)>,
    updates: Vec<(GroundAtom, Change, Option<f64>, bool)>,
}

struct Prover<'t> {
    table: &'t Table<'t>,
    start: Situation<'t>,
    derived: BitVec,
    /// What some step of the policy may change from how it starts.
    changing_facts: HashSet<GroundAtom>,
    changing_fluents: HashSet<GroundAtom>,
    work: std::cell::Cell<u64>,
}

/// The conjunction in Kleene's logic of three values.
fn all(parts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut whole = Some(true);
    for part in parts {
        match part {
            Some(false) => return part,
            Some(true) => {}
            None => whole = None,
        }
    }
    whole
}

fn any(parts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    all(parts.map(|part| part.map(|it| !it))).map(|it| !it)
}

impl Prover<'_> {
    fn spend(&self, work: u64) -> Option<()> {
        self.work.set(self.work.get() + work);
        (self.work.get() < MAX_WORK).then_some(())
    }

    fn fact(&self, known: &Knowledge, fact: &GroundAtom) -> Option<bool> {
        match known.facts.get(fact) {
            Some(&value) => value,
            None if self.derived[fact.symbol.index()] || self.changing_facts.contains(fact) => None,
            None => Some(self.start.holds(fact)),
        }
    }

    fn first_value(&self, fluent: &GroundAtom) -> f64 {
        self.table.model.start_value(fluent)
    }

    fn fluent(&self, known: &Knowledge, fluent: &GroundAtom) -> Option<f64> {
        let constant =
            || (!self.changing_fluents.contains(fluent)).then(|| self.first_value(fluent));
        known.values.get(fluent).copied().unwrap_or_else(constant)
    }

    fn value(
        &self,
        known: &Knowledge,
        expression: &Expression,
        binding: &[ObjectId],
    ) -> Option<f64> {
        let mut is_known = true;
        expression.for_each_fluent(&mut |atom| {
            is_known &= self.fluent(known, &atom.bind(binding)).is_some()
        });
        is_known.then(|| {
            expression.evaluate(&|atom| self.fluent(known, &atom.bind(binding)).unwrap_or(f64::NAN))
        })
    }

    fn bindings(
        &self,
        binding: &[ObjectId],
        variables: &[Variable],
    ) -> impl Iterator<Item = Vec<ObjectId>> {
        let tuples = self
            .start
            .tuples(variables.iter().map(|it| it.ty).collect());
        tuples.map(move |tuple| [binding, &tuple].concat())
    }

    fn truth(&self, known: &Knowledge, formula: &Formula, binding: &[ObjectId]) -> Option<bool> {
        let of = |part: &Formula| self.truth(known, part, binding);
        let instances = |bound, body| {
            let mut is_spent = false;
            self.bindings(binding, bound).map_while(move |inner| {
                let was_spent =
                    std::mem::replace(&mut is_spent, self.spend(WORK_PER_EFFECT).is_none());
                (!was_spent).then(|| self.truth(known, body, &inner).filter(|_| !is_spent))
            })
        };
        match formula {
            Formula::Atom(atom) => self.fact(known, &atom.bind(binding)),
            Formula::Equal([a, b], _) => Some(a.resolve(binding) == b.resolve(binding)),
            Formula::Compare(comparator, sides, _) => {
                let [left, right] = sides
                    .each_ref()
                    .map(|side| self.value(known, side, binding).filter(|it| !it.is_nan()));
                Some(comparator.holds(left?, right?))
            }
            Formula::Not(inner) => of(inner).map(|it| !it),
            Formula::And(parts) => all(parts.iter().map(of)),
            Formula::Or(parts) => any(parts.iter().map(of)),
            Formula::Imply(sides) => any([of(&sides[0]).map(|it| !it), of(&sides[1])].into_iter()),
            Formula::Forall(bound, body) => all(instances(bound, body)),
            Formula::Exists(bound, body) => any(instances(bound, body)),
        }
    }

    fn all_hold<'f>(
        &self,
        known: &Knowledge,
        formulas: impl IntoIterator<Item = &'f Formula>,
        binding: &[ObjectId],
    ) -> bool {
        formulas
            .into_iter()
            .all(|formula| self.truth(known, formula, binding) == Some(true))
    }

    /// Without dice, every branch counts as one that may happen.
    fn collect(
        &self,
        known: &Knowledge,
        (effects, binding, is_sure): (&[Effect], &[ObjectId], bool),
        dice: &mut Option<Dice>,
        changes: &mut Changes,
    ) -> Option<()> {
        for effect in effects {
            self.spend(WORK_PER_EFFECT)?;
            match effect {
                Effect::Add(atom) => changes.literals.push((atom.bind(binding), true, is_sure)),
                Effect::Delete(atom) => changes.literals.push((atom.bind(binding), false, is_sure)),
                Effect::Update(change, fluent, operand) => {
                    changes.updates.push((
                        fluent.bind(binding),
                        *change,
                        self.value(known, operand, binding),
                        is_sure,
                    ));
                }
                Effect::When(condition, inner) => match self.truth(known, condition, binding) {
                    Some(false) => {}
                    truth => self.collect(
                        known,
                        (inner, binding, is_sure && truth.is_some()),
                        dice,
                        changes,
                    )?,
                },
                Effect::Forall(bound, inner) => {
                    for binding in self.bindings(binding, bound) {
                        self.collect(known, (inner, &binding, is_sure), dice, changes)?;
                    }
                }
                Effect::Chance(branches) => {
                    let rolled = dice.as_mut().map(|dice| dice.roll(branches.len()));
                    for branch in &branches[rolled.map_or(0..branches.len(), |it| it..it + 1)] {
                        self.collect(known, (&branch.effects, binding, is_sure), dice, changes)?;
                    }
                }
            }
        }
        Some(())
    }

    fn changes(
        &self,
        known: &Knowledge,
        row: &Row<'_>,
        dice: &mut Option<Dice>,
    ) -> Option<Changes> {
        let mut changes = Changes::default();
        let action = &self.table.model.actions[row.step.action.index()];
        self.collect(
            known,
            (&action.effects, &row.step.arguments, true),
            dice,
            &mut changes,
        )?;
        Some(changes)
    }

    /// Grows the sets of what changes, until no step changes anything else.
    fn find_what_changes(&mut self) -> Option<()> {
        loop {
            let before = self.changing_facts.len() + self.changing_fluents.len();
            for row in &self.table.rows {
                let changes = self.changes(&Knowledge::default(), row, &mut None)?;
                let flips = changes
                    .literals
                    .into_iter()
                    .filter(|(fact, value, _)| self.start.holds(fact) != *value);
                self.changing_facts.extend(flips.map(|(fact, ..)| fact));
                self.changing_fluents
                    .extend(changes.updates.into_iter().map(|(fluent, ..)| fluent));
            }
            if before == self.changing_facts.len() + self.changing_fluents.len() {
                return Some(());
            }
        }
    }

    /// `None` unless each change is sure to be defined, and in conflict with no other.
    fn after(&self, known: &Knowledge, changes: &Changes) -> Option<Knowledge> {
        let mut next = known.clone();
        next.facts
            .retain(|fact, _| !self.derived[fact.symbol.index()]);
        for pass in [false, true] {
            for (fact, _, is_sure) in changes
                .literals
                .iter()
                .filter(|(_, value, _)| *value == pass)
            {
                let is_so = *is_sure || self.fact(&next, fact) == Some(pass);
                next.facts.insert(fact.clone(), is_so.then_some(pass));
            }
        }
        let is_function =
            |fact: &GroundAtom| self.table.model.predicates[fact.symbol.index()].is_function;
        let assigned = changes
            .literals
            .iter()
            .filter(|(fact, value, _)| *value && is_function(fact));
        let mut owners = HashSet::new();
        for (fact, ..) in assigned {
            owners
                .insert((fact.symbol, &fact.objects[..fact.objects.len() - 1]))
                .then_some(())?;
        }
        for (fluent, change, operand, is_sure) in &changes.updates {
            let operand = operand.filter(|it| it.is_finite())?;
            let sharing = || changes.updates.iter().filter(|other| other.0 == *fluent);
            (sharing().count() == 1 || sharing().all(|other| other.1.sign().is_some()))
                .then_some(())?;
            let old = self.fluent(&next, fluent);
            // A fluent that has a value never loses it.
            let new = change.apply(old.unwrap_or_else(|| self.first_value(fluent)), operand);
            (!new.is_nan()).then_some(())?;
            let is_known = *is_sure && (old.is_some() || *change == Change::Assign);
            next.values.insert(fluent.clone(), is_known.then_some(new));
        }
        Some(next)
    }

    fn premises(&self, row: &Row<'_>) -> Knowledge {
        let mut known = Knowledge::default();
        known.facts.extend(
            row.literals
                .iter()
                .map(|&(fact, value)| (self.table.facts[fact].clone(), Some(value))),
        );
        known.values.extend(
            row.undefined
                .iter()
                .map(|fluent| (fluent.clone(), Some(f64::NAN))),
        );
        for formula in &row.formulas {
            if let Formula::Compare(Comparator::Equal, sides, _) = formula
                && let [Expression::Fluent(fluent), Expression::Number(value)] = &**sides
            {
                known.values.insert(fluent.bind(&[]), Some(*value));
            }
        }
        known
    }

    /// The first rule that is sure to hold. `constants` has what is known of each fact in any state.
    fn first_rule(&self, known: &Knowledge, constants: &[Option<bool>]) -> Option<usize> {
        let mut values = constants.to_vec();
        for (fact, &value) in &known.facts {
            if let Some(position) = self.table.facts.get_index_of(fact) {
                values[position] = value;
            }
        }
        self.spend(self.table.rows.len() as u64)?;
        self.table.rows.iter().position(|row| {
            row.literals
                .iter()
                .all(|&(fact, value)| values[fact] == Some(value))
                && self.all_hold(known, row.formulas.iter().copied(), &[])
                && row
                    .undefined
                    .iter()
                    .all(|fluent| self.fluent(known, fluent).is_some_and(f64::is_nan))
        })
    }

    fn check(&mut self) -> Option<()> {
        let Table {
            model, facts, rows, ..
        } = self.table;
        if self.start.first_unmet(&model.goal, &[], "").is_none() {
            return Some(());
        }
        // Until anything is found to change, all is known as it starts.
        let constants = |prover: &Self| -> Vec<_> {
            facts
                .iter()
                .map(|fact| prover.fact(&Knowledge::default(), fact))
                .collect()
        };
        self.first_rule(&Knowledge::default(), &constants(self))?;
        self.find_what_changes()?;
        let constants = constants(self);
        for (position, row) in rows.iter().enumerate() {
            let known = self.premises(row);
            let action = &model.actions[row.step.action.index()];
            self.all_hold(&known, &action.precondition, &row.step.arguments)
                .then_some(())?;
            let mut dice = Some(Dice::default());
            let mut makes_progress = false;
            loop {
                let next = self.after(&known, &self.changes(&known, row, &mut dice)?)?;
                makes_progress |= self.all_hold(&next, &model.goal, &[])
                    || self.first_rule(&next, &constants)? < position;
                if !dice.as_mut()?.advance() {
                    break;
                }
            }
            makes_progress.then_some(())?;
        }
        Some(())
    }
}

/// False says nothing of the policy.
pub(super) fn proves(table: &Table<'_>) -> bool {
    let mut prover = Prover {
        table,
        start: Situation::initial(table.model),
        derived: table.model.derived_predicates(),
        changing_facts: HashSet::new(),
        changing_fluents: HashSet::new(),
        work: Default::default(),
    };
    prover.check().is_some()
}
