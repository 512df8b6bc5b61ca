//! Finds applicable operators without looking at each.
//!
//! Operators sit in a trie over their precondition literals, rarest literal first. The trie is
//! flat, in preorder, so a false literal skips its subtree with one jump. The first level is
//! entered from the state's true facts, so its width costs nothing.

use super::sieve::Sieve;
use super::state::facts_in_word;
use super::{Literal, OpId, Operator, StateRef};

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

#[derive(Clone, Debug)]
pub(crate) enum Successors {
    /// Each operator is tested, which takes no preparation.
    Scan,
    Small(Sieve),
    Large(SuccessorTree),
}

impl SuccessorTree {
    /// `rarity` has a rank for each fact, lowest for the one that is least often true.
    pub(super) fn new(operators: &[Operator], rarity: &[u32]) -> Self {
        let unkeyed = rarity.len();
        let path = |(index, operator): (usize, &Operator)| {
            let mut path = operator.precondition.literals.clone();
            path.sort_by_key(|literal| (!literal.value(), rarity[literal.fact().index()]));
            let is_keyed = path.first().is_some_and(|first| first.value());
            let key = if is_keyed {
                path.remove(0).fact().index()
            } else {
                unkeyed
            };
            (key, path, OpId::new(index))
        };
        let mut paths: Vec<_> = operators.iter().enumerate().map(path).collect();
        paths.sort_unstable();
        let mut tree = Self {
            nodes: Vec::new(),
            openers: vec![0; unkeyed.div_ceil(64)],
            subtrees: vec![(0, 0); unkeyed + 1],
        };
        for group in paths.chunk_by(|a, b| a.0 == b.0) {
            let key = group[0].0;
            let start = tree.nodes.len() as u32;
            tree.add_subtree(operators, group);
            tree.subtrees[key] = (start, tree.nodes.len() as u32);
            if key != unkeyed {
                tree.openers[key / 64] |= 1 << (key % 64);
            }
        }
        tree
    }

    fn add_subtree(&mut self, operators: &[Operator], sorted: &[(usize, Vec<Literal>, OpId)]) {
        let mut open: Vec<(Literal, usize)> = Vec::new();
        for (_, path, op) in sorted {
            let shared = open
                .iter()
                .zip(path)
                .take_while(|((a, _), b)| a == *b)
                .count();
            self.close(open.drain(shared..));
            for &literal in &path[shared..] {
                open.push((literal, self.nodes.len()));
                self.nodes.push(Node::Branch(literal, 0));
            }
            self.nodes.push(if operators[op.index()].is_plain() {
                Node::Applicable(*op)
            } else {
                Node::Candidate(*op)
            });
        }
        self.close(open.into_iter());
    }

    fn close(&mut self, branches: impl Iterator<Item = (Literal, usize)>) {
        let end = self.nodes.len() as u32;
        for (literal, at) in branches {
            self.nodes[at] = Node::Branch(literal, end);
        }
    }

    pub(super) fn applicable(
        &self,
        operators: &[Operator],
        state: StateRef<'_>,
        out: &mut Vec<OpId>,
    ) {
        out.clear();
        for (index, (word, openers)) in state.fact_words().iter().zip(&self.openers).enumerate() {
            for fact in facts_in_word(index, word & openers) {
                self.walk(operators, self.subtrees[fact.index()], state, out);
            }
        }
        self.walk(
            operators,
            self.subtrees[self.subtrees.len() - 1],
            state,
            out,
        );
        out.sort_unstable();
    }

    #[inline]
    fn walk(
        &self,
        operators: &[Operator],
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
                    out.extend(operators[op.index()].passes_tests(state).then_some(op))
                }
            }
        }
    }
}
