//! The history of a Cartesian abstraction's splits, which says where a state belongs.

use super::locator::Tree;
use questlab_pddl::bits;
use questlab_task::finite::{FiniteTask, ValueId, VariableId};

enum Branch {
    State(u32),
    /// The values that are not wanted go on at `children`, and the others at the branch after it.
    Split {
        variable: VariableId,
        wanted: Vec<usize>,
        children: usize,
    },
}

pub(super) struct Splits {
    branches: Vec<Branch>,
    /// The branch of each state.
    leaves: Vec<usize>,
}

impl Splits {
    /// State 0 is the goal, which has no branch, and state 1 is all the rest.
    pub(super) fn new() -> Self {
        Self {
            branches: vec![Branch::State(1)],
            leaves: vec![0, 0],
        }
    }

    /// The wanted values, which are sorted, go to a new state.
    pub(super) fn split(&mut self, state: u32, variable: VariableId, wanted: Vec<usize>) {
        let children = self.branches.len();
        let old = std::mem::replace(&mut self.leaves[state as usize], children);
        self.branches[old] = Branch::Split {
            variable,
            wanted,
            children,
        };
        self.branches.extend([
            Branch::State(state),
            Branch::State(self.leaves.len() as u32),
        ]);
        self.leaves.push(children + 1);
    }

    /// Splits of one variable in a row become one node, which makes lookups several times as fast.
    pub(super) fn tree(&self, finite: &FiniteTask, within: &[u64]) -> Tree {
        let mut nodes = Vec::new();
        let mut targets = vec![None; self.branches.len()];
        let mut open = Vec::new();
        let mut target = |branch: usize, nodes: &mut Vec<u32>, open: &mut Vec<_>| {
            *targets[branch].get_or_insert_with(|| match self.branches[branch] {
                Branch::State(state) => Tree::LEAF | state,
                Branch::Split { variable, .. } => {
                    let at = nodes.len();
                    nodes.resize(
                        at + 1 + finite.domain(variable).len(),
                        variable.index() as u32,
                    );
                    open.push((branch, variable, at));
                    at as u32
                }
            })
        };
        let root = target(0, &mut nodes, &mut open);
        let outside = (0..finite.value_count()).filter(|&value| !bits::contains(within, value));
        let mut variables: Vec<_> = outside
            .map(|value| finite.variable(ValueId::new(value)))
            .collect();
        while let Some((first, own, at)) = open.pop() {
            variables.push(own);
            for (slot, value) in (at + 1..).zip(finite.domain(own)) {
                let mut branch = first;
                while let Branch::Split {
                    variable,
                    wanted,
                    children,
                } = &self.branches[branch]
                    && *variable == own
                {
                    branch = children + usize::from(wanted.binary_search(&value).is_ok());
                }
                nodes[slot] = target(branch, &mut nodes, &mut open);
            }
        }
        variables.sort_unstable();
        variables.dedup();
        Tree {
            beyond: within.iter().map(|word| !word).collect(),
            root,
            nodes,
            variables,
        }
    }
}
