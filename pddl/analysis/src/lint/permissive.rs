//! Actions that allow too much: all others keep a rule, and steps show that this one breaks it.
//!
//! Many a sound action makes something out of nothing. So a warning also needs the sign of a slip:
//! one forgotten atom, which the action mentions already, would keep the rule.

use super::{Linter, witness};
use crate::invariants::{Balance, Branch, Invariant, Invariants, Production};
use questlab_pddl::lifted::{
    Action, Arithmetic, Atom, Change, Effect, Formula, GroundAtom, Model, ObjectId, SymbolId,
};
use questlab_pddl::{Diagnostic, Printer};
use questlab_task::{FluentId, OpId, StateRef, Task};
use std::collections::{HashMap, HashSet};

const CODE: &str = "broken-invariant";
/// Each suspicion costs a search.
const MAX_SEARCHES: usize = 8;

/// The atom that an action lacks.
enum Omission<'a> {
    Delete(&'a Atom),
    Precondition(&'a Atom),
}

impl Omission<'_> {
    /// `None` if the atom has a quantifier's variable.
    fn advice(&self, model: &Model, action: &Action) -> Option<String> {
        let (Self::Delete(atom) | Self::Precondition(atom)) = *self;
        let mut slots = atom.terms.iter().filter_map(|term| term.slot());
        if slots.any(|slot| slot >= action.parameters.len()) {
            return None;
        }
        let text = Printer::within(model, &action.parameters).formula(&Formula::Atom(atom.clone()));
        Some(match self {
            Self::Delete(_) => format!("it needs {text}, and may lack the effect (not {text})"),
            Self::Precondition(_) => format!("it deletes {text}, and may lack that precondition"),
        })
    }
}

/// Whether the goal asks for two facts of one group, and so means them to hold together.
fn is_denied_by_goal(model: &Model, invariant: &Invariant) -> bool {
    let facts: HashSet<_> = (model.goal.iter())
        .filter_map(|goal| {
            if let Formula::Atom(atom) = goal {
                Some(atom.bind(&[]))
            } else {
                None
            }
        })
        .collect();
    let mut keys = HashSet::new();
    !facts
        .iter()
        .filter_map(|fact| invariant.key(fact))
        .all(|key| keys.insert(key))
}

/// Whether the other actions turn one predicate into the other, directly or in several steps.
fn is_moved_by_others(model: &Model, invariant: &Invariant, from: SymbolId, to: SymbolId) -> bool {
    let key = |atom: &Atom| {
        Some(
            invariant
                .candidate
                .part(atom.symbol.index())?
                .key(&atom.terms),
        )
    };
    let mut moves = Vec::new();
    for (action, balance) in model.actions.iter().zip(&invariant.balances) {
        for branch in Branch::all(action)
            .iter()
            .filter(|_| balance.moves && !balance.produces)
        {
            for old in branch.lost().filter(|old| key(old).is_some()) {
                let new = branch.gained().filter(|new| key(new) == key(old));
                moves.extend(new.map(|new| [old.symbol, new.symbol]));
            }
        }
    }
    let mut linked = HashSet::from([from]);
    for _ in invariant.candidate.parts() {
        for pair in &moves {
            if pair.iter().any(|symbol| linked.contains(symbol)) {
                linked.extend(pair);
            }
        }
    }
    linked.contains(&to)
}

fn omission<'a>(
    model: &Model,
    invariant: &Invariant,
    production: &Production<'a>,
) -> Option<Omission<'a>> {
    match (production.kept, production.unneeded) {
        (Some(kept), _) => {
            is_moved_by_others(model, invariant, kept.symbol, production.added.symbol)
                .then_some(Omission::Delete(kept))
        }
        (None, unneeded) => unneeded.map(Omission::Precondition),
    }
}

/// Finds two facts of one group in a state.
struct Doubling<'t> {
    task: &'t Task,
    invariant: &'t Invariant,
    /// By group, the facts that always hold. States leave those out.
    constant: HashMap<Vec<ObjectId>, &'t GroundAtom>,
}

impl<'t> Doubling<'t> {
    fn new(task: &'t Task, invariant: &'t Invariant) -> Self {
        let varying: HashSet<_> = task.facts().iter().collect();
        let constant = invariant
            .initial
            .iter()
            .filter(|(_, fact)| !varying.contains(fact));
        let constant = constant.map(|(key, fact)| (key.clone(), fact)).collect();
        Self {
            task,
            invariant,
            constant,
        }
    }

    fn find(&self, state: StateRef<'_>) -> Option<[&'t GroundAtom; 2]> {
        let mut groups = HashMap::new();
        let mut facts = state.facts().map(|fact| &self.task.facts()[fact.index()]);
        facts.find_map(|fact| {
            let key = self.invariant.key(fact)?;
            let other = self
                .constant
                .get(&key)
                .copied()
                .or(groups.insert(key, fact))?;
            Some([other, fact])
        })
    }
}

/// The fluents that an action always decreases, each with whether its precondition looks at it.
fn decreased(action: &Action) -> Vec<(&Atom, bool)> {
    let mut read = Vec::new();
    for formula in &action.precondition {
        formula.walk(true, &mut |part, _| {
            if let Formula::Compare(_, sides, _) = part {
                for side in sides.iter() {
                    side.for_each_fluent(&mut |fluent| read.push(fluent));
                }
            }
        });
    }
    let mut found = Vec::new();
    for effect in &action.effects {
        if let Effect::Update(Change::By(Arithmetic::Subtract), fluent, _) = effect {
            found.push((fluent, read.contains(&fluent)));
        }
    }
    found
}

fn shown_by(task: &Task, steps: &[OpId]) -> String {
    format!(
        "these steps show it: {}",
        task.operator_names(steps).join(" ")
    )
}

impl Linter<'_> {
    /// `task` was grounded for playtesting.
    pub(super) fn broken_invariants(&mut self, task: &Task) {
        let model = self.model;
        let mut blamed = HashSet::new();
        let mut searches = 0;
        for invariant in Invariants::of(model).iter() {
            let Some(breaker) = invariant.breaker().filter(|it| !blamed.contains(it)) else {
                continue;
            };
            if invariant.balances.iter().any(|it| it.needs_two)
                || is_denied_by_goal(model, invariant)
            {
                continue;
            }
            let action = &model.actions[breaker];
            let branches = Branch::all(action);
            let productions = Balance::with_productions(&invariant.candidate, &branches, model).1;
            // One omission explains one added fact.
            let is_single = productions
                .iter()
                .all(|it| it.added == productions[0].added);
            let omission = omission(model, invariant, &productions[0]);
            let Some(advice) = omission
                .and_then(|it| it.advice(model, action))
                .filter(|_| is_single)
            else {
                continue;
            };
            searches += 1;
            if searches > MAX_SEARCHES {
                return;
            }
            let doubling = Doubling::new(task, invariant);
            let is_bad = |op, state: StateRef<'_>| {
                task.operator(op).action().index() == breaker && doubling.find(state).is_some()
            };
            let Some((steps, state)) = witness::find(task, is_bad) else {
                continue;
            };
            let [one, other] = doubling.find(state.view()).expect("the state is bad");
            let message = format!(
                "`{}` lets {} and {} hold together",
                action.name,
                model.fact_text(one),
                model.fact_text(other)
            );
            let group = invariant.group_text(model, &invariant.key(one).expect("it is a member"));
            let found = Diagnostic::warning(message)
                .with_help(format!(
                    "every other action keeps to at most one of {group}"
                ))
                .with_help(shown_by(task, &steps))
                .with_help(advice);
            self.report(CODE, action.span, found);
            blamed.insert(breaker);
        }
    }

    /// Actions that spend more than there is, where the others look first.
    pub(super) fn overdrafts(&mut self, task: &Task) {
        let model = self.model;
        let spending: Vec<_> = model.actions.iter().map(decreased).collect();
        let mut searches = 0;
        for (position, action) in model.actions.iter().enumerate() {
            for &(spent, _) in spending[position]
                .iter()
                .filter(|(_, is_guarded)| !is_guarded)
            {
                let mut others = (spending.iter().enumerate())
                    .filter(|&(other, _)| other != position)
                    .flat_map(|(_, fluents)| fluents)
                    .filter(|(fluent, _)| fluent.symbol == spent.symbol)
                    .peekable();
                let is_exception =
                    others.peek().is_some() && others.all(|&(_, is_guarded)| is_guarded);
                if !is_exception || searches == MAX_SEARCHES {
                    continue;
                }
                searches += 1;
                let overdrawn = |op: OpId, state: StateRef<'_>| {
                    let mut updated = task
                        .operator(op)
                        .effects()
                        .iter()
                        .flat_map(|effect| effect.fluents());
                    updated.find(|&fluent: &FluentId| {
                        let atom = &task.fluents()[fluent.index()];
                        atom.symbol == spent.symbol
                            && model.start_value(atom) >= 0.0
                            && state.value(fluent).is_some_and(|value| value < 0.0)
                    })
                };
                let is_bad = |op, state: StateRef<'_>| {
                    task.operator(op).action().index() == position && overdrawn(op, state).is_some()
                };
                let Some((steps, state)) = witness::find(task, is_bad) else {
                    continue;
                };
                let fluent =
                    overdrawn(steps[steps.len() - 1], state.view()).expect("the state is bad");
                let message = format!(
                    "`{}` spends more {} than there is",
                    action.name,
                    task.fluent_name(fluent)
                );
                let found = Diagnostic::warning(message)
                    .with_help("every other action that decreases it tests it first")
                    .with_help(shown_by(task, &steps));
                self.report(CODE, action.span, found);
            }
        }
    }
}
