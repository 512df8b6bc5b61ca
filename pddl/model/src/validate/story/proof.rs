//! Proves that steps are explained, from the definition, by tabled resolution.
//!
//! A step is explained for a character if a path that begins with it can be finished. A path can be finished if some step
//! finishes it or leaves it so that it can be, and that step is explained too. What no rule proves in the end is false.

use super::paths::{Path, Paths};
use super::world::Literal;
use crate::collections::hash::SymbolSet;
use crate::lifted::{GroundAction, Model, ObjectId};
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap, HashSet};

/// The most work for one story: some seconds, and some hundred MB.
const MAX_WORK: usize = 40_000_000;
/// What it costs to stray from the story: by a step that the file names or that adds to the path, by another of the
/// character's own, and by anyone else's. The cheapest continuations are tried first.
const LIKELY: u32 = 1;
const OWN: u32 = 2;
const FOREIGN: u32 = 4;
/// A step costs so much more if it makes nothing true for the first time under its path's link, as in width-based search.
const STALE: u32 = 12;
/// The most states from which one non-executed step is followed.
const MAX_BRANCHES: usize = 100;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Claim {
    Explained {
        state: usize,
        step: GroundAction,
        character: ObjectId,
    },
    /// `origin` is the claim that it would prove.
    Finishes {
        origin: usize,
        state: usize,
        path: Path,
    },
}

/// The head holds once all of the body does. That is asked for from its end.
struct Rule {
    head: usize,
    body: Vec<usize>,
    intention: usize,
}

#[derive(Default)]
struct Standing {
    /// The intention by which it is proved.
    proof: Option<usize>,
    /// The least cost at which it was asked for.
    cost: Option<u32>,
    waiting: Vec<Rule>,
    tried: [bool; 3],
}

/// The steps that are tried together, from the first to the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Round {
    Told,
    Own,
    Foreign,
}

pub(super) enum Answer {
    /// By this intention.
    Explained(usize),
    Unexplained,
    Unknown,
}

pub(super) struct Prover<'m> {
    pub(super) paths: Paths<'m>,
    /// The steps that the story takes from each of its states.
    pub(super) told: HashMap<usize, Vec<GroundAction>>,
    non_executed: HashSet<GroundAction>,
    /// Each origin, with an intention, a link, and a literal that was made true under those.
    novelties: HashSet<(usize, usize, Literal, Literal)>,
    claims: SymbolSet<Claim>,
    standings: Vec<Standing>,
    agenda: BinaryHeap<Reverse<(u32, usize, Round)>>,
}

impl<'m> Prover<'m> {
    pub(super) fn new(model: &'m Model) -> Self {
        Self {
            paths: Paths::new(model),
            told: HashMap::new(),
            non_executed: HashSet::new(),
            novelties: HashSet::new(),
            claims: SymbolSet::default(),
            standings: Vec::new(),
            agenda: BinaryHeap::new(),
        }
    }

    /// Takes steps that were not executed as further branches of the story. Each goes on from where the one before it
    /// has led, and from wherever that step is known to be taken.
    pub(super) fn suggest(&mut self, steps: Vec<GroundAction>) {
        let mut sources: HashMap<_, BTreeSet<_>> = HashMap::new();
        for (&state, own) in &self.told {
            own.iter()
                .for_each(|step| _ = sources.entry(step.clone()).or_default().insert(state));
        }
        let mut ends = BTreeSet::new();
        for step in steps {
            let known = sources.entry(step.clone()).or_default();
            for state in std::mem::take(&mut ends)
                .into_iter()
                .chain(known.clone())
                .take(MAX_BRANCHES)
            {
                if let Ok(happenings) = self.paths.world.take(state, &step) {
                    ends.insert(happenings[happenings.len() - 1].after);
                    if known.insert(state) {
                        self.told.entry(state).or_default().push(step.clone());
                    }
                }
            }
            self.non_executed.insert(step);
        }
    }

    fn claim(&mut self, claim: Claim) -> usize {
        self.paths.world.work += 20;
        let id = self.claims.insert_full(claim).0;
        self.standings
            .resize_with(self.claims.len(), Standing::default);
        id
    }

    fn ask(&mut self, claim: usize, cost: u32) {
        let cost = if matches!(self.claims[claim], Claim::Explained { .. }) {
            0
        } else {
            cost
        };
        if self.standings[claim].cost.is_none_or(|known| cost < known) {
            self.standings[claim].cost = Some(cost);
            self.agenda.push(Reverse((cost, claim, Round::Told)));
        }
    }

    fn add(&mut self, rule: Rule, cost: u32) {
        let mut rules = vec![rule];
        while let Some(mut rule) = rules.pop() {
            while rule
                .body
                .pop_if(|&mut it| self.standings[it].proof.is_some())
                .is_some()
            {}
            match rule.body.last() {
                _ if self.standings[rule.head].proof.is_some() => {}
                Some(&next) => {
                    self.standings[next].waiting.push(rule);
                    self.ask(next, cost);
                }
                None => {
                    self.standings[rule.head].proof = Some(rule.intention);
                    rules.append(&mut self.standings[rule.head].waiting);
                }
            }
        }
    }

    fn begin(&mut self, head: usize, state: usize, step: &GroundAction, character: ObjectId) {
        let Ok(happenings) = self.paths.world.take(state, step) else {
            return;
        };
        let progress = self.paths.begin(character, &happenings);
        if let Some(intention) = progress.fulfilled {
            return self.add(
                Rule {
                    head,
                    body: Vec::new(),
                    intention,
                },
                0,
            );
        }
        for path in progress.open {
            let intention = path.intention;
            let state = happenings[happenings.len() - 1].after;
            let body = vec![self.claim(Claim::Finishes {
                origin: head,
                state,
                path,
            })];
            self.add(
                Rule {
                    head,
                    body,
                    intention,
                },
                0,
            );
        }
    }

    fn go_on(&mut self, head: usize, round: Round) {
        let Claim::Finishes {
            origin,
            state,
            path,
        } = self.claims[head].clone()
        else {
            unreachable!("only such a claim has rounds");
        };
        let model = self.paths.world.model;
        let own = self.paths.world.atoms[path.intention].objects[0];
        let actor = self.paths.actor(&path);
        let steps = match round {
            Round::Told => self
                .told
                .get(&state)
                .into_iter()
                .flatten()
                .cloned()
                .collect(),
            _ => self.paths.world.steps(state),
        };
        let so_far = self.standings[head].cost.unwrap_or_default();
        for step in steps.iter() {
            let agents = model.actions[step.action.index()].agents_under(&step.arguments);
            let is_named = self.non_executed.contains(step);
            let is_due = round == Round::Told
                || (round == Round::Own) == (is_named || agents.contains(&actor));
            // A character who intends nothing has no reason for anything.
            if !is_due
                || agents
                    .iter()
                    .any(|&it| self.paths.intentions(state, it).is_empty())
            {
                continue;
            }
            let Ok(happenings) = self.paths.world.take(state, step) else {
                continue;
            };
            let progress = self.paths.follow(&path, agents.contains(&own), &happenings);
            if progress.open.is_empty() && progress.fulfilled.is_none() {
                continue;
            }
            let explained = |&character: &ObjectId| {
                self.claim(Claim::Explained {
                    state,
                    step: step.clone(),
                    character,
                })
            };
            let consents: Vec<_> = agents.iter().map(explained).collect();
            let intention = path.intention;
            if progress.fulfilled.is_some() {
                self.add(
                    Rule {
                        head,
                        body: consents,
                        intention,
                    },
                    0,
                );
                continue;
            }
            for next in progress.open {
                let cost = match round {
                    Round::Told => 0,
                    Round::Own if is_named || next != path => LIKELY,
                    Round::Own => OWN,
                    Round::Foreign => FOREIGN,
                };
                let made = happenings.iter().flat_map(|it| &it.made);
                let novel = made
                    .filter(|&&it| self.novelties.insert((origin, intention, next.link, it)))
                    .count();
                let cost = cost + if novel == 0 && cost > 0 { STALE } else { 0 };
                let rest = self.claim(Claim::Finishes {
                    origin,
                    state: happenings[happenings.len() - 1].after,
                    path: next,
                });
                // The step's own reasons are sought only once the path is known to go through.
                self.add(
                    Rule {
                        head,
                        body: [&consents[..], &[rest]].concat(),
                        intention,
                    },
                    so_far + cost,
                );
            }
        }
    }

    pub(super) fn explain(
        &mut self,
        state: usize,
        step: &GroundAction,
        character: ObjectId,
    ) -> Answer {
        let root = self.claim(Claim::Explained {
            state,
            step: step.clone(),
            character,
        });
        self.ask(root, 0);
        loop {
            if let Some(intention) = self.standings[root].proof {
                return Answer::Explained(intention);
            }
            let Some(Reverse((cost, claim, round))) = self.agenda.pop() else {
                return Answer::Unexplained;
            };
            if self.paths.world.work > MAX_WORK && cost > 0 {
                self.agenda.push(Reverse((cost, claim, round)));
                return Answer::Unknown;
            }
            let is_settled = |claim: usize| self.standings[claim].proof.is_some();
            let is_needless =
                matches!(self.claims[claim], Claim::Finishes { origin, .. } if is_settled(origin));
            if is_settled(claim)
                || is_needless
                || std::mem::replace(&mut self.standings[claim].tried[round as usize], true)
            {
                continue;
            } else if let Claim::Explained {
                state,
                step,
                character,
            } = self.claims[claim].clone()
            {
                self.begin(claim, state, &step, character);
                continue;
            } else if round == Round::Told {
                self.agenda
                    .push(Reverse((cost + LIKELY, claim, Round::Own)));
                self.agenda
                    .push(Reverse((cost + FOREIGN, claim, Round::Foreign)));
            }
            self.go_on(claim, round);
        }
    }
}
