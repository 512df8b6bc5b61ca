//! Which id of a line stands for which subtask of its method. A plan need not say.

use super::{Listing, Obstacle, Tree};
use crate::hierarchy::network::Network;
use crate::model::ObjectId;

/// The most attempts to fit the ids of one line to subtasks that they are not listed like.
const MAX_ATTEMPTS: usize = 20_000_000;

/// A child for one subtask, and what follows from it.
struct Choice {
    /// Its place among the subtask's candidates, and in the list.
    attempt: usize,
    listed_at: usize,
    binding: Vec<Option<ObjectId>>,
    /// The last action of this subtask and of all before it.
    latest: Option<usize>,
}

/// A search for children that fit the subtasks, one after the other.
pub(super) struct Fitting<'f, 'h> {
    tree: &'f Tree<'h>,
    network: &'h Network,
    listed: &'f [usize],
    start: Vec<Option<ObjectId>>,
    /// In a total order, the first actions of the children, in the order that they must come.
    firsts: Option<Vec<usize>>,
    chosen: Vec<Choice>,
    is_taken: Vec<bool>,
    with_actions: usize,
}

impl<'f, 'h> Fitting<'f, 'h> {
    pub(super) fn new(
        tree: &'f Tree<'h>,
        network: &'h Network,
        listed: &'f [usize],
        start: Vec<Option<ObjectId>>,
    ) -> Self {
        let mut firsts: Vec<_> =
            listed.iter().filter_map(|&child| Some(tree.nodes[child].actions?.0)).collect();
        firsts.sort_unstable();
        let firsts = network.first_unordered().is_none().then_some(firsts);
        Self {
            tree,
            network,
            listed,
            start,
            firsts,
            chosen: Vec::new(),
            is_taken: vec![false; listed.len()],
            with_actions: 0,
        }
    }

    /// `Ok(None)` if the child is of another task or action altogether.
    fn choose(&self, attempt: usize) -> Result<Option<Choice>, String> {
        let subtask = &self.network.subtasks[self.chosen.len()];
        let likeliest = match self.tree.listing {
            Listing::AsDone => self.chosen.len(),
            Listing::AsWritten => subtask.written_at,
        };
        let listed_at = (likeliest + attempt) % self.listed.len();
        let child = &self.tree.nodes[self.listed[listed_at]];
        let Some((_, objects)) = child
            .call
            .as_ref()
            .filter(|(callee, _)| *callee == subtask.callee && !self.is_taken[listed_at])
        else {
            return Ok(None);
        };
        let blame = |cause: String| {
            format!("{} does not fit: {cause}", self.tree.subject(self.listed[listed_at]))
        };
        let mut binding = self.chosen.last().map_or(&self.start, |choice| &choice.binding).clone();
        self.tree.unify(self.network, &subtask.terms, objects, &mut binding).map_err(blame)?;
        let before = subtask.after.iter().filter_map(|&earlier| self.chosen[earlier].latest).max();
        if let Some((first, _)) = child.actions {
            let is_next =
                self.firsts.as_ref().is_none_or(|firsts| firsts[self.with_actions] == first);
            if !is_next || before >= Some(first) {
                return Err(blame("its actions are out of order".into()));
            }
        }
        Ok(Some(Choice {
            attempt,
            listed_at,
            binding,
            latest: child.actions.map(|ends| ends.1).or(before),
        }))
    }

    fn mark(&mut self, listed_at: usize, is_taken: bool) {
        self.is_taken[listed_at] = is_taken;
        if self.tree.nodes[self.listed[listed_at]].actions.is_some() {
            self.with_actions =
                if is_taken { self.with_actions + 1 } else { self.with_actions - 1 };
        }
    }

    /// On failure it blames the furthest subtask that it got to.
    pub(super) fn run(mut self) -> Result<(Vec<usize>, Vec<ObjectId>), Obstacle> {
        let mut furthest = (0, None);
        let mut attempt = 0;
        for _ in 0..MAX_ATTEMPTS {
            if self.chosen.len() == self.listed.len() {
                let children =
                    self.chosen.iter().map(|choice| self.listed[choice.listed_at]).collect();
                let binding = self.chosen.last().map_or(&self.start, |choice| &choice.binding);
                return Ok((children, binding.iter().flatten().copied().collect()));
            } else if attempt == self.listed.len() {
                let Some(last) = self.chosen.pop() else { break };
                self.mark(last.listed_at, false);
                attempt = last.attempt + 1;
                continue;
            }
            if self.chosen.len() > furthest.0 {
                furthest = (self.chosen.len(), None);
            }
            match self.choose(attempt) {
                Ok(Some(choice)) => {
                    self.mark(choice.listed_at, true);
                    self.chosen.push(choice);
                    attempt = 0;
                    continue;
                }
                Err(cause) if self.chosen.len() == furthest.0 => {
                    _ = furthest.1.get_or_insert(cause)
                }
                _ => {}
            }
            attempt += 1;
        }
        let subtask = &self.network.subtasks[furthest.0];
        let missing =
            || format!("no subtask is left for `{}`", self.tree.hierarchy.name(subtask.callee));
        Err(Obstacle {
            span: Some(subtask.span),
            ..Obstacle::because(furthest.1.unwrap_or_else(missing))
        })
    }
}
