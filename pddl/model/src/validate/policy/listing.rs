//! Lists the states that a policy can reach.

use super::super::Situation;
use super::super::dice::Dice;
use super::table::Table;
use super::verdict::PolicyVerdict;
use crate::collections::hash::SymbolSet;
use crate::input::diagnostic::{Diagnostic, counted};
use crate::lifted::{Effect, Formula, GroundAtom, SymbolId};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashSet};

/// The most facts to look at, with so many rules counting as one: some seconds, and some hundred MB.
const MAX_WORK: usize = 40_000_000;
const RULES_PER_FACT: usize = 32;
/// A fault shows so many facts of its state, and so many steps of the way there.
const MOST_SHOWN: usize = 30;

/// How a state differs from the start, in what anything reads.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Difference {
    /// Positions in [`Listing::atoms`].
    flipped: BTreeSet<usize>,
    /// The bits of each value.
    values: BTreeMap<usize, u64>,
}

struct Visit {
    /// `None` where the goal holds.
    rule: Option<usize>,
    /// The first is the one that it was reached from.
    predecessors: Vec<usize>,
    is_expanded: bool,
}

struct Listing<'t> {
    table: &'t Table<'t>,
    start: Situation<'t>,
    /// The predicates and the functions that something reads.
    read: [HashSet<SymbolId>; 2],
    atoms: SymbolSet<GroundAtom>,
    /// It is moved from state to state.
    now: Situation<'t>,
    entered: Difference,
    states: SymbolSet<Difference>,
    visits: Vec<Visit>,
    work: usize,
}

fn symbols_read(table: &Table<'_>) -> [HashSet<SymbolId>; 2] {
    let mut predicates: HashSet<_> = table.facts.iter().map(|fact| fact.symbol).collect();
    let mut functions = HashSet::new();
    let mut visit = |formula: &Formula, _| match formula {
        Formula::Atom(atom) => _ = predicates.insert(atom.symbol),
        Formula::Compare(_, sides, _) => {
            for side in sides.iter() {
                side.for_each_fluent(&mut |atom| _ = functions.insert(atom.symbol));
            }
        }
        _ => {}
    };
    table.model.for_each_formula(&mut visit);
    for formula in table.rows.iter().flat_map(|row| &row.formulas) {
        formula.walk(true, &mut visit);
    }
    table.model.for_each_effect(|effect| {
        if let Effect::Update(_, _, operand) = effect {
            operand.for_each_fluent(&mut |atom| _ = functions.insert(atom.symbol));
        }
    });
    [predicates, functions]
}

fn shortened(mut items: Vec<String>) -> String {
    if items.len() > MOST_SHOWN {
        let more = format!("and {} more", items.len() - MOST_SHOWN);
        items.truncate(MOST_SHOWN);
        items.push(more);
    }
    items.join(" ")
}

impl Listing<'_> {
    fn enter(&mut self, state: usize) {
        let old = std::mem::replace(&mut self.entered, self.states[state].clone());
        for &atom in old.flipped.symmetric_difference(&self.entered.flipped) {
            let fact = &self.atoms[atom];
            self.now.set(fact, !self.now.holds(fact));
        }
        for &atom in old.values.keys() {
            let fluent = &self.atoms[atom];
            match self.start.values.get(fluent) {
                Some(&value) => self.now.values.insert(fluent.clone(), value),
                None => self.now.values.remove(fluent),
            };
        }
        let values = self.entered.values.iter();
        self.now
            .values
            .extend(values.map(|(&atom, &bits)| (self.atoms[atom].clone(), f64::from_bits(bits))));
        self.now.derive();
        self.work +=
            20 + self.entered.flipped.len() + self.entered.values.len() + self.now.derived.len();
    }

    /// Names the state, and a way to it.
    fn fault(&mut self, state: usize, fault: Diagnostic) -> PolicyVerdict {
        self.enter(state);
        let Table { model, policy, .. } = self.table;
        let changing = model.changing_predicates();
        let facts = self
            .now
            .facts()
            .filter(|fact| changing[fact.symbol.index()] && self.read[0].contains(&fact.symbol));
        let mut lines: Vec<_> = facts.map(|fact| model.fact_text(fact)).collect();
        lines.sort();
        let value = |(&atom, &bits)| {
            format!(
                "(= {} {})",
                model.fluent_text(&self.atoms[atom]),
                f64::from_bits(bits)
            )
        };
        lines.splice(0..0, self.entered.values.iter().map(value));
        let earlier = |&state: &usize| {
            self.visits[state]
                .predecessors
                .first()
                .copied()
                .filter(|_| state > 0)
        };
        let rules = std::iter::successors(earlier(&state), earlier)
            .filter_map(|state| self.visits[state].rule);
        let mut steps: Vec<_> = rules
            .map(|rule| policy.rules[rule].step.to_string())
            .collect();
        steps.reverse();
        let way = match steps.len() {
            0 => "that is the start".into(),
            length => format!(
                "it can come after {}: {}",
                counted(length, "step"),
                shortened(steps)
            ),
        };
        let state = if lines.is_empty() {
            "no changing fact".into()
        } else {
            shortened(lines)
        };
        let message = format!("{}, in the state with {state}", fault.message());
        let fault = fault
            .location()
            .cloned()
            .into_iter()
            .fold(Diagnostic::error(message), Diagnostic::at);
        PolicyVerdict::Invalid(fault.with_code("invalid-policy").with_help(way))
    }

    /// Notes a state, and gives its number if it is new and wants a step.
    fn arrive(
        &mut self,
        state: Difference,
        from: Option<usize>,
    ) -> Result<Option<usize>, PolicyVerdict> {
        let (number, is_new) = self.states.insert_full(state);
        if !is_new {
            self.visits[number].predecessors.extend(from);
            return Ok(None);
        }
        self.visits.push(Visit {
            rule: None,
            predecessors: Vec::from_iter(from),
            is_expanded: false,
        });
        self.enter(number);
        let Self { table, now, .. } = &*self;
        if table
            .model
            .goal
            .iter()
            .all(|goal| now.is(true, goal, &mut Vec::new()))
        {
            return Ok(None);
        }
        let values: Vec<_> = table.facts.iter().map(|fact| now.holds(fact)).collect();
        let rule = table.rows.iter().position(|row| {
            row.literals
                .iter()
                .all(|&(fact, value)| values[fact] == value)
                && row
                    .formulas
                    .iter()
                    .all(|formula| now.is(true, formula, &mut Vec::new()))
                && row
                    .undefined
                    .iter()
                    .all(|fluent| !now.values.contains_key(fluent))
        });
        self.work += values.len() + rule.unwrap_or(0) / RULES_PER_FACT;
        self.visits[number].rule = rule;
        match rule {
            Some(_) => Ok(Some(number)),
            None => Err(self.fault(number, Diagnostic::error("no rule says what to do"))),
        }
    }

    fn successors(&mut self, state: usize, rule: usize) -> Result<Vec<Difference>, PolicyVerdict> {
        self.enter(state);
        let table = self.table;
        let step = &table.rows[rule].step;
        let mut dice = Dice::default();
        let mut successors = Vec::new();
        while self.work < MAX_WORK {
            let outcome = self.now.outcome_under(
                &table.model.actions[step.action.index()],
                step.arguments.clone(),
                &mut dice,
            );
            let outcome = outcome.map_err(|obstacle| {
                let fault =
                    obstacle.report(table.model, &table.policy.rules[rule].step.to_string());
                self.fault(state, table.blame(rule, fault))
            })?;
            let (deletes, adds, values) = outcome.parts();
            let mut next = self.entered.clone();
            for (facts, value) in [(deletes, false), (adds, true)] {
                for fact in facts
                    .iter()
                    .filter(|fact| self.read[0].contains(&fact.symbol))
                {
                    let atom = self.atoms.insert_full(fact.clone()).0;
                    if self.start.holds(fact) == value {
                        next.flipped.remove(&atom)
                    } else {
                        next.flipped.insert(atom)
                    };
                }
            }
            for (fluent, value) in values {
                let first = self.start.values.get(fluent);
                let atom = self.atoms.insert_full(fluent.clone()).0;
                // Of a counter that nothing reads, it matters only that it has a value.
                let value = if self.read[1].contains(&fluent.symbol) {
                    value
                } else {
                    first.unwrap_or(&0.0)
                };
                if first == Some(value) {
                    next.values.remove(&atom)
                } else {
                    next.values.insert(atom, value.to_bits())
                };
            }
            self.work += 20 + next.flipped.len();
            successors.push(next);
            if !dice.advance() {
                self.visits[state].is_expanded = true;
                break;
            }
        }
        Ok(successors)
    }

    /// The states whose rules have been used least go first, so that a fault in any rule is soon met.
    fn explore(&mut self) -> Result<(), PolicyVerdict> {
        let mut uses = vec![0_u32; self.table.rows.len()];
        let mut open = BinaryHeap::from_iter(
            self.arrive(Difference::default(), None)?
                .map(|state| Reverse((0, state))),
        );
        while let Some(Reverse((_, state))) = open.pop() {
            for next in self.successors(state, self.visits[state].rule.expect("it is no goal"))? {
                if let Some(new) = self.arrive(next, Some(state))? {
                    let used = &mut uses[self.visits[new].rule.expect("it is no goal")];
                    *used += 1;
                    open.push(Reverse((*used, new)));
                }
            }
        }
        Ok(())
    }

    /// The last state from which no outcomes lead to the goal, or to a state that was not looked into.
    fn trap(&self) -> Option<usize> {
        let mut has_way_out: Vec<_> = self.visits.iter().map(|visit| !visit.is_expanded).collect();
        let mut agenda: Vec<_> = (0..has_way_out.len())
            .filter(|&state| has_way_out[state])
            .collect();
        while let Some(state) = agenda.pop() {
            let earlier = self.visits[state].predecessors.iter();
            agenda.extend(earlier.filter(|&&it| !std::mem::replace(&mut has_way_out[it], true)));
        }
        has_way_out.iter().rposition(|&it| !it)
    }
}

pub(super) fn judge(table: &Table<'_>) -> PolicyVerdict {
    let start = Situation::initial(table.model);
    let mut listing = Listing {
        table,
        now: start.clone(),
        start,
        read: symbols_read(table),
        atoms: SymbolSet::default(),
        entered: Difference::default(),
        states: SymbolSet::default(),
        visits: Vec::new(),
        work: 0,
    };
    if let Err(verdict) = listing.explore() {
        verdict
    } else if let Some(state) = listing.trap() {
        let rule = listing.visits[state].rule.expect("it is no goal");
        let message = format!(
            "the policy goes round for ever, whatever the outcomes, once it takes {}",
            table.policy.rules[rule].step
        );
        listing.fault(state, table.blame(rule, Diagnostic::error(message)))
    } else if listing
        .visits
        .iter()
        .all(|visit| visit.is_expanded || visit.rule.is_none())
    {
        PolicyVerdict::Valid
    } else {
        let message = format!(
            "the policy reaches too many states to list, and the first {} show no fault",
            listing.visits.len()
        );
        PolicyVerdict::Unknown(Diagnostic::gave_up(message))
    }
}
