//! Finds applicable operators without looking at each.
//!
//! Operators sit in a trie over their precondition literals, rarest literal first. The trie is
//! flat, in preorder, so a false literal skips its subtree with one jump. The first level is
//! entered from the state's true facts, so its width costs nothing.

use super::sieve::Sieve;
use super::state::facts_in_word;
use super::{Effect, Literal, OpId, StateRef, Task};

#[derive(Clone, Copy, Debug)]
enum Node {
    /// Goes on if the literal holds, and jumps to the index otherwise.
    Branch(Literal, u32),
    Applicable(OpId),
    /// Its literals hold, but it has tests or numeric effects too.
    Candidate(OpId),
}

const _: () = assert!(size_of::<Node>() == 12);

#[derive(Clone, Debug)]
pub(crate) struct SuccessorTree {
    nodes: Vec<Node>,
    /// The facts that open a subtree, as a bitset.
    openers: Vec<u64>,
    /// The nodes under each fact. The last entry holds the operators without a positive literal.
    subtrees: Vec<(u32, u32)>,
}

/// Whether its literals alone say when it applies.
pub(super) fn is_plain(operator: &super::Operator) -> bool {
    operator.precondition.tests.is_empty() && !operator.effects.iter().any(Effect::is_numeric)
}

#[derive(Clone, Debug)]
pub(crate) enum Successors {
    Small(Sieve),
    Large(SuccessorTree),
}

impl Task {
    /// Replaces `out` with the applicable operators, lowest id first.
    pub fn applicable(&self, state: StateRef<'_>, out: &mut Vec<OpId>) {
        let build = || {
            Sieve::new(self)
                .map_or_else(|| Successors::Large(SuccessorTree::new(self)), Successors::Small)
        };
        match self.successors.get_or_init(build) {
            Successors::Small(sieve) => sieve.applicable(self, state, out),
            Successors::Large(tree) => tree.applicable(self, state, out),
        }
    }
}

impl SuccessorTree {
    pub(super) fn new(task: &Task) -> Self {
        let rarity = rarity_ranks(task);
        let unkeyed = task.fact_count();
        let path = |(index, operator): (usize, &super::Operator)| {
            let mut path = operator.precondition.literals.clone();
            path.sort_by_key(|literal| (!literal.value(), rarity[literal.fact().index()]));
            let is_keyed = path.first().is_some_and(|first| first.value());
            let key = if is_keyed { path.remove(0).fact().index() } else { unkeyed };
            (key, path, OpId::new(index))
        };
        let mut paths: Vec<_> = task.operators.iter().enumerate().map(path).collect();
        paths.sort_unstable();
        let mut tree = Self {
            nodes: Vec::new(),
            openers: vec![0; unkeyed.div_ceil(64)],
            subtrees: vec![(0, 0); unkeyed + 1],
        };
        for group in paths.chunk_by(|a, b| a.0 == b.0) {
            let (key, start) = (group[0].0, tree.nodes.len() as u32);
            tree.add_subtree(task, group);
            tree.subtrees[key] = (start, tree.nodes.len() as u32);
            if key != unkeyed {
                tree.openers[key / 64] |= 1 << (key % 64);
            }
        }
        tree
    }

    fn add_subtree(&mut self, task: &Task, sorted: &[(usize, Vec<Literal>, OpId)]) {
        let mut open: Vec<(Literal, usize)> = Vec::new();
        for (_, path, op) in sorted {
            let shared = open.iter().zip(path).take_while(|((a, _), b)| a == *b).count();
            self.close(open.drain(shared..));
            for &literal in &path[shared..] {
                open.push((literal, self.nodes.len()));
                self.nodes.push(Node::Branch(literal, 0));
            }
            self.nodes.push(if is_plain(task.operator(*op)) {
                Node::Applicable(*op)
            } else {
                Node::Candidate(*op)
            });
        }
        self.close(open.into_iter());
    }

    fn close(&mut self, branches: impl Iterator<Item = (Literal, usize)>) {
        let end = self.nodes.len() as u32;
        branches.for_each(|(literal, at)| self.nodes[at] = Node::Branch(literal, end));
    }

    pub(super) fn applicable(&self, task: &Task, state: StateRef<'_>, out: &mut Vec<OpId>) {
        out.clear();
        for (index, (word, openers)) in state.fact_words().iter().zip(&self.openers).enumerate() {
            for fact in facts_in_word(index, word & openers) {
                self.walk(task, self.subtrees[fact.index()], state, out);
            }
        }
        self.walk(task, self.subtrees[task.fact_count()], state, out);
        out.sort_unstable();
    }

    #[inline]
    fn walk(
        &self,
        task: &Task,
        (mut at, end): (u32, u32),
        state: StateRef<'_>,
        out: &mut Vec<OpId>,
    ) {
        while at < end {
            let node = self.nodes[at as usize];
            at += 1;
            match node {
                Node::Branch(literal, _) if state.satisfies(literal) => {}
                Node::Branch(_, past_subtree) => at = past_subtree,
                Node::Applicable(op) => out.push(op),
                Node::Candidate(op) => {
                    out.extend(task.operator(op).passes_tests(state).then_some(op))
                }
            }
        }
    }
}

/// Guesses how often each fact is true from the share of its predicate's facts that start so.
fn rarity_ranks(task: &Task) -> Vec<u32> {
    let mut counts = vec![(1_u64, 1_u64); task.names.predicates.len()];
    task.facts.iter().for_each(|atom| counts[atom.symbol.index()].1 += 1);
    for fact in task.initial_state().view().facts() {
        counts[task.facts[fact.index()].symbol.index()].0 += 1;
    }
    let share = |(initially, all): (u64, u64)| ((initially << 24) / all) as u32;
    task.facts.iter().map(|atom| share(counts[atom.symbol.index()])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Model, Policy, ReadOptions, Source};

    #[test]
    fn the_tree_and_the_sieve_agree_with_a_scan() {
        let domain = "(define (domain d) (:predicates (on ?x) (link ?x ?y))
          (:action tie :parameters (?x ?y) :precondition (and (on ?x) (not (link ?x ?y)) (or (on ?y) (link ?y ?x)))
            :effect (and (link ?x ?y) (not (on ?x))))
          (:action cut :parameters (?x ?y ?z) :precondition (and (link ?x ?y) (on ?z)) :effect (not (link ?x ?y)))
          (:action light :parameters (?x) :precondition (not (on ?x)) :effect (on ?x)))";
        let problem = "(define (problem p) (:objects a b c d e f g h) (:goal (on a)))";
        let [domain, problem] = [domain, problem].map(|text| Source::new("pddl", text));
        let model = Model::read(&domain, &problem, &ReadOptions::default()).unwrap();
        let task = Task::ground(&model, &[], &Policy::Playtesting.into()).unwrap();
        let (tree, sieve) = (SuccessorTree::new(&task), Sieve::new(&task).unwrap());
        let (mut state, mut by_tree, mut by_sieve) = (task.initial_state(), Vec::new(), Vec::new());
        for step in 0..2_000 {
            let all = (0..task.operators.len()).map(OpId::new);
            let scanned: Vec<_> =
                all.filter(|&op| task.operator(op).is_applicable(state.view())).collect();
            tree.applicable(&task, state.view(), &mut by_tree);
            sieve.applicable(&task, state.view(), &mut by_sieve);
            assert_eq!((&by_tree, &by_sieve), (&scanned, &scanned));
            task.apply(
                &mut state,
                scanned[crate::hash::hash_words([step]) as usize % scanned.len()],
            );
        }
    }
}
