//! Finds the abstract state that a state falls in.

use crate::Registry;
use questlab_task::finite::VariableId;

/// A state as each variable's value, counted from its first, and as the set of those values' ids.
#[derive(Clone)]
pub(super) struct Values {
    pub(super) each: Vec<u32>,
    pub(super) set: Vec<u64>,
    /// Its key in the task, if any [`Shape::Listed`] may read it.
    pub(super) key: Vec<u64>,
}

/// One variable of a pattern. Its values count in steps of `stride`.
#[derive(Clone, Copy)]
pub(super) struct Digit {
    pub(super) variable: VariableId,
    pub(super) stride: u32,
}

/// A decision tree over variables, in one block. A node is its variable, then where each of that
/// variable's values leads: to another node, or with [`Tree::LEAF`] set to a state.
pub(super) struct Tree {
    /// A state with one of these values is the abstract goal, which is state 0.
    pub(super) beyond: Vec<u64>,
    pub(super) root: u32,
    pub(super) nodes: Vec<u32>,
    /// The variables of the nodes and of `beyond`.
    pub(super) variables: Vec<VariableId>,
}

pub(super) enum Shape {
    Pattern(Vec<Digit>),
    Cartesian(Tree),
    /// Keys within a mask, numbered from 1. Any other is 0.
    Listed {
        mask: Vec<u64>,
        states: Registry,
    },
}

pub(super) struct Locator {
    pub(super) shape: Shape,
    /// The state of the graph for each one that the shape tells apart. It may be dead.
    pub(super) numbers: Vec<u32>,
}

impl Tree {
    pub(super) const LEAF: u32 = 1 << 31;

    #[inline]
    fn leaf(&self, values: &Values) -> u32 {
        if self
            .beyond
            .iter()
            .zip(&values.set)
            .any(|(beyond, held)| beyond & held != 0)
        {
            return 0;
        }
        let mut at = self.root;
        while at & Self::LEAF == 0 {
            let variable = self.nodes[at as usize];
            at = self.nodes[(at + 1 + values.each[variable as usize]) as usize];
        }
        at & !Self::LEAF
    }
}

impl Locator {
    #[inline]
    pub(super) fn locate(&self, values: &Values) -> u32 {
        let place = match &self.shape {
            Shape::Pattern(digits) => {
                let part = |it: &Digit| values.each[it.variable.index()] * it.stride;
                digits.iter().map(part).sum()
            }
            Shape::Cartesian(tree) => tree.leaf(values),
            Shape::Listed { mask, states } => states
                .find_masked(&values.key, mask)
                .map_or(0, |id| id.index() as u32 + 1),
        };
        self.numbers[place as usize]
    }

    /// The variables that it reads.
    pub(super) fn variables(&self) -> Vec<VariableId> {
        match &self.shape {
            Shape::Pattern(digits) => digits.iter().map(|digit| digit.variable).collect(),
            Shape::Cartesian(tree) => tree.variables.clone(),
            Shape::Listed { .. } => Vec::new(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let own = match &self.shape {
            Shape::Pattern(_) => 0,
            Shape::Cartesian(tree) => size_of_val(&tree.nodes[..]),
            Shape::Listed { mask, states } => states.count() * (size_of_val(&mask[..]) + 8),
        };
        own + size_of_val(&self.numbers[..])
    }

    pub(super) fn renumber(&mut self, new: &[u32]) {
        for number in &mut self.numbers {
            *number = new.get(*number as usize).copied().unwrap_or(*number);
        }
    }
}
