//! Intentional paths, followed from one happening to the next.

use super::world::{Happening, Literal, World};
use crate::lifted::{Action, AttitudeKind, Effect, Formula, Model, ObjectId, SymbolId, Term};
use std::collections::{BTreeSet, HashMap, HashSet};

/// A path that has begun, and has not reached its goal.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Path {
    /// The fact that the character intends the goal.
    pub(super) intention: usize,
    /// What its last step made true, for the next to need. If that is a delegation, it waits for the delegated goal.
    pub(super) link: Literal,
    /// The atoms that label its links so far.
    labels: BTreeSet<usize>,
}

/// What becomes of some paths.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) open: Vec<Path>,
    /// The intention of one that reaches its goal.
    pub(super) fulfilled: Option<usize>,
}

type Kinds = HashSet<(SymbolId, bool)>;

pub(super) struct Paths<'m> {
    pub(super) world: World<'m>,
    /// By the predicate of an intention and the character.
    leads: HashMap<(SymbolId, ObjectId), Option<Kinds>>,
}

fn add_kinds(formula: &Formula, kinds: &mut Kinds) {
    formula.walk(true, &mut |part, truth| {
        if let Formula::Atom(atom) = part {
            kinds.insert((atom.symbol, truth));
        }
    });
}

/// The predicates, each with a truth, from which a chain of links could lead to a goal. `None` if any could.
fn leads(model: &Model, goal: &Formula, character: ObjectId) -> Option<Kinds> {
    if !model.axioms.is_empty() || goal.has_comparison() {
        return None;
    }
    let may_consent = |action: &&Action| {
        let may_be_character = |term: &Term| match *term {
            Term::Object(object) => object == character,
            Term::Variable(slot) => model.is_subtype(
                model.objects[character.index()].ty,
                action.parameters[slot].ty,
            ),
        };
        action.is_event() || action.agents.iter().any(may_be_character)
    };
    let mut kinds = Kinds::new();
    add_kinds(goal, &mut kinds);
    let mut known = None;
    while known.replace(kinds.len()) != Some(kinds.len()) {
        for (index, signature) in model.predicates.values().enumerate() {
            let delegated = signature
                .attitude
                .as_ref()
                .filter(|it| it.kind == AttitudeKind::Delegated);
            let mut reached = Kinds::new();
            delegated
                .and_then(|it| it.goal.as_ref())
                .inspect(|goal| add_kinds(goal, &mut reached));
            if !reached.is_disjoint(&kinds) {
                kinds.insert((SymbolId::new(index), true));
            }
        }
        for action in model.actions.iter().filter(may_consent) {
            let mut needs = Kinds::new();
            let mut is_useful = false;
            action
                .precondition
                .iter()
                .for_each(|it| add_kinds(it, &mut needs));
            for effect in &action.effects {
                effect.walk(&mut |effect| match effect {
                    Effect::When(condition, _) => add_kinds(condition, &mut needs),
                    _ => {
                        is_useful |= effect
                            .literal()
                            .is_some_and(|(atom, truth)| kinds.contains(&(atom.symbol, truth)))
                    }
                });
            }
            kinds.extend(needs.into_iter().filter(|_| is_useful));
        }
    }
    Some(kinds)
}

impl<'m> Paths<'m> {
    pub(super) fn new(model: &'m Model) -> Self {
        Self {
            world: World::new(model),
            leads: HashMap::new(),
        }
    }

    fn kind(&self, atom: usize) -> Option<AttitudeKind> {
        Some(
            self.world
                .model
                .attitude(self.world.atoms[atom].symbol)?
                .kind,
        )
    }

    /// Who is to act next on a path: its character, or the agent whom it waits for.
    pub(super) fn actor(&self, path: &Path) -> ObjectId {
        let objects = &self.world.atoms[path.link.0].objects;
        match self.kind(path.link.0) {
            Some(AttitudeKind::Delegated) => objects[objects.len() - 1],
            _ => self.world.atoms[path.intention].objects[0],
        }
    }

    /// The facts that say what a character intends in a state.
    pub(super) fn intentions(&self, state: usize, character: ObjectId) -> Vec<usize> {
        let is_own = |&atom: &usize| {
            self.kind(atom) == Some(AttitudeKind::Intends)
                && self.world.atoms[atom].objects[0] == character
        };
        self.world
            .facts(state)
            .iter()
            .copied()
            .filter(is_own)
            .collect()
    }

    fn may_lead_to(&mut self, intention: usize, (atom, truth): Literal) -> bool {
        let World { model, atoms, .. } = &self.world;
        let symbol = atoms[intention].symbol;
        let character = atoms[intention].objects[0];
        let make = || leads(model, model.attitude(symbol)?.goal.as_ref()?, character);
        let kinds = self.leads.entry((symbol, character)).or_insert_with(make);
        kinds
            .as_ref()
            .is_none_or(|kinds| kinds.contains(&(atoms[atom].symbol, truth)))
    }

    /// The literals by which an attitude's goal comes true in a happening. `None` if it does not.
    fn coming_true(&mut self, attitude: usize, happening: &Happening) -> Option<Vec<Literal>> {
        let support = self.world.goal_support(happening.after, attitude)?;
        self.world
            .goal_support(happening.before, attitude)
            .is_none()
            .then_some(support)
    }

    /// Carries a path on to what a happening made. Of that, only `share` is its doing if it was delegated.
    fn carry_on(
        &mut self,
        intention: usize,
        labels: &BTreeSet<usize>,
        happening: &Happening,
        share: Option<&[Literal]>,
        progress: &mut Progress,
    ) {
        let made: Vec<_> = happening
            .made
            .iter()
            .copied()
            .filter(|it| share.is_none_or(|share| share.contains(it)))
            .collect();
        let is_its_doing =
            |support: Vec<Literal>| share.is_none() || made.iter().any(|it| support.contains(it));
        if self
            .coming_true(intention, happening)
            .is_some_and(is_its_doing)
        {
            progress.fulfilled.get_or_insert(intention);
        }
        for link in made {
            if !labels.contains(&link.0) && self.may_lead_to(intention, link) {
                progress.open.push(Path {
                    intention,
                    link,
                    labels: labels.clone(),
                });
            }
        }
    }

    fn pass(
        &mut self,
        paths: Vec<Path>,
        happening: &Happening,
        role: Role,
        progress: &mut Progress,
    ) {
        for path in paths {
            if role != Role::Event && !self.world.holds(happening.before, (path.intention, true)) {
                continue;
            }
            if path.link.1 && self.kind(path.link.0) == Some(AttitudeKind::Delegated) {
                match self.coming_true(path.link.0, happening) {
                    Some(share) => self.carry_on(
                        path.intention,
                        &path.labels,
                        happening,
                        Some(&share),
                        progress,
                    ),
                    None => progress.open.push(path),
                }
                continue;
            }
            if role != Role::Other && happening.needs.contains(&path.link) {
                let mut labels = path.labels.clone();
                labels.extend((role == Role::Own).then_some(path.link.0));
                self.carry_on(path.intention, &labels, happening, None, progress);
            }
            if self.world.holds(happening.after, path.link) {
                progress.open.push(path);
            }
        }
    }

    fn pass_events(&mut self, events: &[Happening], mut progress: Progress) -> Progress {
        for event in events {
            self.pass(
                std::mem::take(&mut progress.open),
                event,
                Role::Event,
                &mut progress,
            );
        }
        progress
    }

    /// The paths of a character that begin with a step. `happenings` are that step and its events.
    pub(super) fn begin(&mut self, character: ObjectId, happenings: &[Happening]) -> Progress {
        let mut progress = Progress::default();
        for intention in self.intentions(happenings[0].before, character) {
            self.carry_on(
                intention,
                &BTreeSet::new(),
                &happenings[0],
                None,
                &mut progress,
            );
        }
        self.pass_events(&happenings[1..], progress)
    }

    /// A path after a further step, to which its character may consent.
    pub(super) fn follow(
        &mut self,
        path: &Path,
        consents: bool,
        happenings: &[Happening],
    ) -> Progress {
        let mut progress = Progress::default();
        self.pass(
            vec![path.clone()],
            &happenings[0],
            if consents { Role::Own } else { Role::Other },
            &mut progress,
        );
        self.pass_events(&happenings[1..], progress)
    }
}

/// What a happening is to a path's character.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Own,
    Other,
    Event,
}
