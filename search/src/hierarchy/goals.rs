//! What the problem's goal says before the end: when each part must hold, and what must come first.

use questlab_pddl::hierarchy::{Callee, Hierarchy};
use questlab_pddl::lifted::{ActionId, Atom, Effect, Formula, GroundAtom, Model, SymbolId, Term};
use std::collections::{HashMap, HashSet};

/// A goal gets no more landmarks than this.
const MAX_LANDMARKS: usize = 200;
/// A task with more ways to change facts is not worth the inference.
const MAX_CHANGES: usize = 2_000;

/// A predicate, its new value, and each argument as one of the task's terms. `None` is any object.
type Change = (SymbolId, bool, Vec<Option<Term>>);

fn literal(formula: &Formula) -> Option<(&Atom, bool)> {
    match formula {
        Formula::Atom(atom) => Some((atom, true)),
        Formula::Not(inner) => literal(inner).map(|(atom, value)| (atom, !value)),
        _ => None,
    }
}

/// A subtask's change, over the terms of its network.
fn passed_up<'c>(
    (_, _, arguments): &'c Change,
    terms: &'c [Term],
) -> impl Iterator<Item = Option<Term>> {
    arguments.iter().map(|&argument| match argument? {
        Term::Variable(slot) => terms.get(slot).copied(),
        object => Some(object),
    })
}

/// The changes that each action and task may make. `None` if they are too many.
fn changes(
    hierarchy: &Hierarchy,
    symbols: &HashSet<SymbolId>,
) -> Option<HashMap<Callee, HashSet<Change>>> {
    let mut changes = HashMap::<_, HashSet<_>>::new();
    for (position, action) in hierarchy.model.actions.iter().enumerate() {
        let own = changes
            .entry(Callee::Action(ActionId::new(position)))
            .or_default();
        for effect in &action.effects {
            effect.walk(&mut |effect| match effect {
                Effect::Add(atom) | Effect::Delete(atom) if symbols.contains(&atom.symbol) => {
                    own.insert((
                        atom.symbol,
                        matches!(effect, Effect::Add(_)),
                        atom.terms.iter().copied().map(Some).collect(),
                    ));
                }
                _ => {}
            });
        }
    }
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for method in hierarchy.networks.methods.values() {
            let in_head = |term: Option<Term>| match term? {
                Term::Variable(_) => method
                    .terms
                    .iter()
                    .position(|&own| Some(own) == term)
                    .map(Term::Variable),
                object => Some(object),
            };
            let mut below = Vec::new();
            for subtask in &method.network.subtasks {
                for change in changes.get(&subtask.callee).into_iter().flatten() {
                    below.push((
                        change.0,
                        change.1,
                        passed_up(change, &subtask.terms).map(in_head).collect(),
                    ));
                }
            }
            let own = changes.entry(Callee::Task(method.task)).or_default();
            let before = own.len();
            own.extend(below);
            has_grown |= own.len() > before;
            if own.len() > MAX_CHANGES {
                return None;
            }
        }
    }
    Some(changes)
}

/// For each position of the initial network, the goals that nothing from there on can bring about.
/// Testing them there spares the search all the later tasks. The network's order must be total.
pub(super) fn deadlines(hierarchy: &Hierarchy) -> Vec<Vec<Formula>> {
    let Hierarchy { model, root, .. } = hierarchy;
    let derived = model.derived_predicates();
    let goals = model
        .goal
        .iter()
        .filter_map(|goal| Some((goal, literal(goal)?)));
    let goals: Vec<_> = goals
        .filter(|(_, (atom, _))| !derived[atom.symbol.index()])
        .collect();
    let mut due = vec![Vec::new(); root.subtasks.len() + 1];
    let Some(changes) = changes(
        hierarchy,
        &goals.iter().map(|(_, (atom, _))| atom.symbol).collect(),
    ) else {
        return due;
    };
    for (goal, (atom, value)) in goals {
        let last_chance = root.subtasks.iter().rposition(|subtask| {
            changes
                .get(&subtask.callee)
                .into_iter()
                .flatten()
                .any(|change| {
                    let mut pairs = passed_up(change, &subtask.terms).zip(&atom.terms);
                    (change.0, change.1) == (atom.symbol, value)
                        && pairs.all(|(own, wanted)| {
                            !matches!(own, Some(Term::Object(_))) || own == Some(*wanted)
                        })
                })
        });
        due[last_chance.map_or(0, |position| position + 1)].push(goal.clone());
    }
    due
}

/// Facts that must hold on the way to the goal, each with those that every way to it needs just before.
pub(super) struct Landmarks {
    /// The goals come first.
    facts: Vec<(GroundAtom, Vec<usize>)>,
    goals: usize,
}

/// The changing facts that every action which adds this one needs.
fn shared_needs(model: &Model, fact: &GroundAtom) -> Vec<GroundAtom> {
    let changing = model.changing_predicates();
    let mut shared: Option<Vec<GroundAtom>> = None;
    for action in &model.actions {
        for effect in &action.effects {
            effect.walk(&mut |effect| {
                let Effect::Add(atom) = effect else { return };
                let pairs = || atom.terms.iter().zip(&fact.objects);
                if atom.symbol != fact.symbol
                    || pairs()
                        .any(|(term, object)| matches!(term, Term::Object(own) if own != object))
                {
                    return;
                }
                let object = |term: &Term| match term {
                    Term::Object(object) => Some(*object),
                    _ => pairs()
                        .find(|&(own, _)| own == term)
                        .map(|(_, &object)| object),
                };
                let needed = action
                    .precondition
                    .iter()
                    .filter_map(literal)
                    .filter(|&(it, value)| value && changing[it.symbol.index()]);
                let ground = |(it, _): (&Atom, _)| {
                    Some(GroundAtom {
                        symbol: it.symbol,
                        objects: it.terms.iter().map(object).collect::<Option<_>>()?,
                    })
                };
                let needs: Vec<_> = needed.filter_map(ground).collect();
                shared
                    .get_or_insert_with(|| needs.clone())
                    .retain(|need| needs.contains(need));
            });
        }
    }
    shared.unwrap_or_default()
}

impl Landmarks {
    /// By chaining back from the goal on the lifted actions.
    pub(super) fn new(model: &Model) -> Self {
        let goals = model
            .goal
            .iter()
            .filter_map(literal)
            .filter(|&(_, value)| value);
        let mut facts: Vec<_> = goals
            .map(|(atom, _)| (atom.bind(&[]), Vec::new()))
            .collect();
        let goals = facts.len();
        let mut next = 0;
        while next < facts.len() && facts.len() < goals + MAX_LANDMARKS {
            for need in shared_needs(model, &facts[next].0) {
                if facts.iter().all(|(known, _)| *known != need) {
                    let position = facts.len();
                    facts[next].1.push(position);
                    facts.push((need, Vec::new()));
                }
            }
            next += 1;
        }
        Self { facts, goals }
    }

    /// Whether they say more than the goal does.
    pub(super) fn are_telling(&self) -> bool {
        self.facts.len() > self.goals
    }

    /// How many are still needed, where these facts hold.
    pub(super) fn count(&self, holds: impl Fn(&GroundAtom) -> bool) -> u32 {
        let mut open: Vec<_> = (0..self.goals).collect();
        let mut count = 0;
        while let Some(position) = open.pop() {
            let (fact, before) = &self.facts[position];
            if !holds(fact) {
                count += 1;
                open.extend(before);
            }
        }
        count
    }
}
