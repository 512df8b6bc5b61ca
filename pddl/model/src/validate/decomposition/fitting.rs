//! Which id of a line stands for which subtask of its method. A plan need not say.
//!
//! This is a constraint problem, solved by backtracking. The subtasks with the fewest candidates
//! choose first, and each conjunct of a precondition is tested as soon as its variables have values.

use super::{Fit, Obstacle, Tree};
use crate::hierarchy::{Callee, Network, Subtask};
use crate::input::diagnostic::{Diagnostic, counted};
use crate::lifted::{Formula, ObjectId, Term, Uses};
use crate::validate::Situation;
use std::collections::HashMap;

/// One subtask's turn to choose.
struct Turn<'h> {
    subtask: usize,
    /// The variables that it is the first to bind.
    binds: Vec<usize>,
    /// The conjuncts of the precondition that can be tested from then on.
    tests: Vec<&'h Formula>,
}

/// The ways in which the children of a node fit its network, one after the other.
pub(in crate::validate) struct Fitting<'f, 'h> {
    tree: &'f Tree<'h>,
    network: &'h Network,
    turns: Vec<Turn<'h>>,
    followers: Vec<Vec<usize>>,
    /// The children, by their first actions.
    listed: Vec<usize>,
    /// Positions in `listed`.
    by_callee: HashMap<Callee, Vec<usize>>,
    by_call: HashMap<(Callee, &'f [ObjectId]), Vec<usize>>,
    /// In a total order, the children with actions are taken as they are listed.
    is_total: bool,
    taken_with_actions: usize,
    is_taken: Vec<bool>,
    /// For each subtask, a position in `listed`.
    chosen: Vec<Option<usize>>,
    binding: Vec<Option<ObjectId>>,
    /// For each turn so far, how many of its candidates it has tried.
    tried: Vec<usize>,
    /// The latest turn that was reached, and why its first candidate failed.
    furthest: (usize, Option<String>),
}

fn slots(subtask: &Subtask) -> impl Iterator<Item = usize> {
    subtask.terms.iter().filter_map(|term| match *term {
        Term::Variable(slot) => Some(slot),
        Term::Object(_) => None,
    })
}

/// The subtasks in the order of `preferred`, except that one comes as soon as its variables are bound.
fn bound_first(network: &Network, preferred: Vec<usize>, start: &[Option<ObjectId>]) -> Vec<usize> {
    let mut users = vec![Vec::new(); start.len()];
    let mut unbound = vec![0; preferred.len()];
    for (position, subtask) in network.subtasks.iter().enumerate() {
        for slot in slots(subtask).filter(|&slot| start[slot].is_none()) {
            users[slot].push(position);
            unbound[position] += 1;
        }
    }
    let mut order: indexmap::IndexSet<_> =
        (0..unbound.len()).filter(|&at| unbound[at] == 0).collect();
    for position in preferred {
        order.insert(position);
        for slot in slots(&network.subtasks[position]) {
            for user in std::mem::take(&mut users[slot]) {
                unbound[user] -= 1;
                if unbound[user] == 0 {
                    order.insert(user);
                }
            }
        }
    }
    order.into_iter().collect()
}

/// The conjuncts of the precondition over named variables alone, each with its variables.
fn testable(network: &Network) -> Vec<(&Formula, Vec<usize>)> {
    let with_variables = |formula| {
        let mut uses = Uses::default();
        uses.formula(formula);
        let own: Vec<_> = uses
            .variables
            .into_iter()
            .filter(|&slot| slot < network.variables.len())
            .collect();
        own.iter()
            .all(|&slot| slot < network.named)
            .then_some((formula, own))
    };
    network
        .precondition
        .iter()
        .filter_map(with_variables)
        .collect()
}

impl<'f, 'h> Fitting<'f, 'h> {
    /// `start` has what the node's own task says of the variables.
    pub(super) fn new(
        tree: &'f Tree<'h>,
        network: &'h Network,
        mut listed: Vec<usize>,
        start: Vec<Option<ObjectId>>,
    ) -> Self {
        listed.sort_by_key(|&child| tree.nodes[child].actions.map_or(usize::MAX, |ends| ends.0));
        let mut by_callee = HashMap::<_, Vec<_>>::new();
        let mut by_call = HashMap::<_, Vec<_>>::new();
        for (position, &child) in listed.iter().enumerate() {
            let (callee, objects) = tree.nodes[child]
                .call
                .as_ref()
                .expect("only the root has none");
            by_callee.entry(*callee).or_default().push(position);
            by_call
                .entry((*callee, &objects[..]))
                .or_default()
                .push(position);
        }
        let mut fitting = Self {
            tree,
            network,
            turns: Vec::new(),
            followers: network.followers(),
            by_callee,
            by_call,
            is_total: network.first_unordered().is_none(),
            taken_with_actions: 0,
            is_taken: vec![false; listed.len()],
            chosen: vec![None; listed.len()],
            listed,
            binding: start,
            tried: vec![0],
            furthest: (0, None),
        };
        fitting.turns = fitting.planned_turns();
        fitting
    }

    fn planned_turns(&self) -> Vec<Turn<'h>> {
        let network = self.network;
        let tests = testable(network);
        let mut order: Vec<_> = (0..network.subtasks.len()).collect();
        if !self.is_total {
            let is_tested = |slot| tests.iter().any(|(_, own)| own.contains(&slot));
            order.sort_by_key(|&position| {
                let subtask = &network.subtasks[position];
                (
                    self.by_callee.get(&subtask.callee).map_or(0, Vec::len),
                    !slots(subtask).any(is_tested),
                )
            });
            order = bound_first(network, order, &self.binding);
        }
        let mut bound_in: Vec<_> = self.binding.iter().map(|value| value.map(|_| 0)).collect();
        let mut turns = Vec::new();
        for (turn, subtask) in order.into_iter().enumerate() {
            let binds: Vec<_> = slots(&network.subtasks[subtask])
                .filter(|&slot| bound_in[slot].is_none())
                .collect();
            for &slot in &binds {
                bound_in[slot] = Some(turn);
            }
            turns.push(Turn {
                subtask,
                binds,
                tests: Vec::new(),
            });
        }
        for (formula, own) in tests {
            let last = own
                .iter()
                .filter_map(|&slot| bound_in[slot])
                .max()
                .unwrap_or(0);
            if let Some(turn) = turns.get_mut(last) {
                turn.tests.push(formula);
            }
        }
        turns
    }

    /// The candidate of a turn with this rank, as a position in `listed`.
    fn candidate(&self, turn: usize, rank: usize) -> Option<usize> {
        let Turn { subtask, binds, .. } = &self.turns[turn];
        let Subtask { callee, terms, .. } = &self.network.subtasks[*subtask];
        if self.is_total {
            // The next child with actions, or else one of those without, which are listed last.
            let with_actions = self
                .listed
                .partition_point(|&child| self.tree.nodes[child].actions.is_some());
            let next = Some(self.taken_with_actions).filter(|&next| next < with_actions);
            return next
                .into_iter()
                .chain(with_actions..self.listed.len())
                .nth(rank);
        }
        let value = |term: &Term| match *term {
            Term::Variable(slot) => self.binding[slot],
            Term::Object(object) => Some(object),
        };
        let objects: Option<Vec<_>> = terms.iter().map(value).collect();
        let objects = objects.filter(|_| binds.is_empty());
        let by_call: &HashMap<(Callee, &[ObjectId]), _> = &self.by_call;
        let exact = objects
            .as_ref()
            .and_then(|objects| by_call.get(&(*callee, &objects[..])));
        exact.or(self.by_callee.get(callee))?.get(rank).copied()
    }

    fn actions_of(&self, subtask: usize) -> Option<(usize, usize)> {
        self.tree.nodes[self.listed[self.chosen[subtask]?]].actions
    }

    /// Gives a turn this child. `Ok(false)` if that is taken, or of another task or action altogether.
    fn take(&mut self, turn: usize, position: usize) -> Result<bool, String> {
        let own = self.turns[turn].subtask;
        let subtask = &self.network.subtasks[own];
        let child = &self.tree.nodes[self.listed[position]];
        let (callee, objects) = child.call.as_ref().expect("only the root has none");
        if *callee != subtask.callee || self.is_taken[position] {
            return Ok(false);
        }
        self.chosen[own] = Some(position);
        self.is_taken[position] = true;
        self.taken_with_actions += usize::from(child.actions.is_some());
        self.tree
            .unify(self.network, &subtask.terms, objects, &mut self.binding)?;
        let overlap = |earlier, later| {
            self.actions_of(earlier)
                .zip(self.actions_of(later))
                .is_some_and(|(a, b)| a.1 >= b.0)
        };
        if subtask.after.iter().any(|&earlier| overlap(earlier, own))
            || self.followers[own].iter().any(|&later| overlap(own, later))
        {
            return Err("its actions are out of order".into());
        }
        Ok(true)
    }

    fn give_back(&mut self, turn: usize) {
        let Turn { subtask, binds, .. } = &self.turns[turn];
        let Some(position) = self.chosen[*subtask].take() else {
            return;
        };
        self.is_taken[position] = false;
        self.taken_with_actions -=
            usize::from(self.tree.nodes[self.listed[position]].actions.is_some());
        for &slot in binds {
            self.binding[slot] = None;
        }
    }

    fn passes(&self, turn: usize, situation: &Situation<'_>) -> bool {
        self.turns[turn].tests.iter().all(|formula| {
            // A test reads no variable that lacks a value, so any object can stand there.
            let mut binding: Vec<_> = self
                .binding
                .iter()
                .map(|value| value.unwrap_or(ObjectId::new(0)))
                .collect();
            binding.resize(self.network.variables.len(), ObjectId::new(0));
            situation.is(true, formula, &mut binding)
        })
    }

    /// The first subtask that begins too soon. A subtask without actions passes the order on.
    fn first_too_soon(&self) -> Option<usize> {
        let mut latest: Vec<Option<usize>> = Vec::new();
        for (position, subtask) in self.network.subtasks.iter().enumerate() {
            let before = subtask
                .after
                .iter()
                .filter_map(|&earlier| latest[earlier])
                .max();
            let actions = self.actions_of(position);
            if actions.is_some_and(|(first, _)| before >= Some(first)) {
                return Some(position);
            }
            latest.push(actions.map(|ends| ends.1).or(before));
        }
        None
    }

    fn note(&mut self, turn: usize, position: usize, cause: &str) {
        if turn == self.furthest.0 && self.furthest.1.is_none() {
            let child = self.tree.subject(self.listed[position]);
            self.furthest.1 = Some(format!("{child} does not fit: {cause}"));
        }
    }

    /// The next fit, if one is found before the tree's attempts are spent. Under a situation it passes
    /// over those that a conjunct of the precondition rules out.
    pub(in crate::validate) fn next_under(
        &mut self,
        situation: Option<&Situation<'_>>,
    ) -> Option<Fit> {
        while let Some(turn) = self.tried.len().checked_sub(1) {
            if turn == self.turns.len() {
                self.tried.pop();
                let Some(early) = self.first_too_soon() else {
                    return Some(self.fit());
                };
                self.note(
                    turn - 1,
                    self.chosen[early]?,
                    "its actions are out of order",
                );
                continue;
            }
            if turn > self.furthest.0 {
                self.furthest = (turn, None);
            }
            self.give_back(turn);
            let Some(position) = self.candidate(turn, self.tried[turn]) else {
                self.tried.pop();
                continue;
            };
            self.tried[turn] += 1;
            if !self.is_taken[position] && !self.tree.spend_attempt() {
                return None;
            }
            match self.take(turn, position) {
                Ok(true) if situation.is_none_or(|now| self.passes(turn, now)) => {
                    self.tried.push(0)
                }
                Ok(_) => {}
                Err(cause) => self.note(turn, position, &cause),
            }
        }
        None
    }

    fn fit(&self) -> Fit {
        Fit {
            children: self
                .chosen
                .iter()
                .flatten()
                .map(|&position| self.listed[position])
                .collect(),
            binding: self.binding.iter().flatten().copied().collect(),
        }
    }

    /// Why nothing fits. It blames the furthest subtask that it got to.
    pub(super) fn obstacle(self) -> Obstacle {
        let (turn, cause) = self.furthest;
        let subtask = &self.network.subtasks[self.turns[turn].subtask];
        let mut same_callee = self.by_callee.get(&subtask.callee).into_iter().flatten();
        let earlier =
            |other: &&Turn<'_>| self.network.subtasks[other.subtask].callee == subtask.callee;
        let unexplained =
            || match same_callee.nth(self.turns[..turn].iter().filter(earlier).count()) {
                Some(&late) if self.is_total => {
                    format!(
                        "{} does not fit: its actions are out of order",
                        self.tree.subject(self.listed[late])
                    )
                }
                _ => format!(
                    "no subtask is left for `{}`",
                    self.tree.hierarchy.name(subtask.callee)
                ),
            };
        Obstacle {
            span: Some(subtask.span),
            ..Obstacle::because(cause.unwrap_or_else(unexplained))
        }
    }
}

impl<'h> Tree<'h> {
    /// Links the lines, and fits each task to its method, preconditions aside.
    pub(in crate::validate) fn build(&mut self) -> Result<(), Diagnostic> {
        for node in 0..self.plan.entries.len() {
            let call = self
                .resolve(&self.plan.entries[node])
                .map_err(|it| self.blame(node, it))?;
            self.nodes[node].call = Some(call);
        }
        let mut heights = vec![0; self.nodes.len()];
        for node in self.link()?.into_iter().rev() {
            let children = self.nodes[node].fit.children.iter();
            heights[node] = 1 + children.map(|&child| heights[child]).max().unwrap_or(0);
            self.depth = heights[node];
            if self.entry(node).method.is_some() {
                self.fit(node)
                    .map_err(|obstacle| self.blame(node, obstacle))?;
            } else {
                self.nodes[node].actions = Some((node, node));
            }
        }
        Ok(())
    }

    /// The ways to give each subtask of the node's network one of its children.
    pub(in crate::validate) fn fitting(&self, node: usize) -> Result<Fitting<'_, 'h>, Obstacle> {
        let (network, binding) = self.network_of(node)?;
        let listed = &self.nodes[node].fit.children;
        if listed.len() != network.subtasks.len() {
            let cause = format!(
                "there must be {}, found {}",
                counted(network.subtasks.len(), "subtask"),
                listed.len()
            );
            return Err(Obstacle {
                span: Some(network.span),
                ..Obstacle::because(cause)
            });
        }
        Ok(Fitting::new(self, network, listed.clone(), binding))
    }

    fn fit(&mut self, node: usize) -> Result<(), Obstacle> {
        let mut fitting = self.fitting(node)?;
        let Some(fit) = fitting.next_under(None) else {
            return Err(fitting.obstacle());
        };
        let ends = || {
            fit.children
                .iter()
                .filter_map(|&child| self.nodes[child].actions)
        };
        let actions = ends()
            .map(|ends| ends.0)
            .min()
            .zip(ends().map(|ends| ends.1).max());
        self.nodes[node].network = Some(self.network_of(node)?.0);
        self.nodes[node].actions = actions;
        self.nodes[node].fit = fit;
        Ok(())
    }
}
