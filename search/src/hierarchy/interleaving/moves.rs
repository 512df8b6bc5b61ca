//! The moves from a state and a task network.

use super::network::{Bindings, Domains, Pending, TaskNetwork};
use crate::hierarchy::progression::{GoOn, Lookahead, Progression};
use questlab_pddl::Error;
use questlab_pddl::hierarchy::{Callee, Hierarchy, Refinement, TaskId};
use questlab_pddl::lifted::{ActionId, Formula, ObjectId, Term};
use questlab_pddl::successors::UNBOUND;
use std::ops::Range;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::hierarchy) struct Node {
    pub(in crate::hierarchy) state: u32,
    pub(in crate::hierarchy) network: TaskNetwork,
    /// The tasks that the next move must be in. A method whose precondition never changes can wait
    /// until just before the first move among its subtasks, so nothing need come between the two.
    pub(in crate::hierarchy) focus: Option<Range<usize>>,
}

pub(in crate::hierarchy) struct Move {
    pub(in crate::hierarchy) next: Node,
    /// The position of the task that is done or broken down, and how.
    pub(in crate::hierarchy) position: usize,
    pub(in crate::hierarchy) refinement: Refinement,
    pub(in crate::hierarchy) cost: f64,
    /// What each open argument has become.
    pub(in crate::hierarchy) outcomes: Vec<Term>,
}

pub(in crate::hierarchy) struct Mover<'h> {
    pub(in crate::hierarchy) moves: Progression<'h>,
    pub(in crate::hierarchy) domains: Domains,
    /// For each rule, the positions of the subtasks that no other waits for.
    last: Vec<Vec<usize>>,
    /// For each rule, whether its precondition is the same in every state.
    is_timeless: Vec<bool>,
}

fn known(term: Term) -> ObjectId {
    match term {
        Term::Object(object) => object,
        Term::Variable(_) => UNBOUND,
    }
}

impl<'h> Mover<'h> {
    pub(in crate::hierarchy) fn new(hierarchy: &'h Hierarchy) -> Result<Self, Error> {
        let changing = hierarchy.model.changing_predicates();
        let mut last = Vec::new();
        let mut is_timeless = Vec::new();
        for network in hierarchy.all_networks() {
            let followers = network.followers();
            last.push(
                (0..followers.len())
                    .filter(|&position| followers[position].is_empty())
                    .collect(),
            );
            let mut is_fixed = true;
            for condition in &network.precondition {
                condition.walk(true, &mut |part, _| match part {
                    Formula::Atom(atom) => is_fixed &= !changing[atom.symbol.index()],
                    Formula::Compare(..) => is_fixed = false,
                    _ => {}
                });
            }
            is_timeless.push(is_fixed);
        }
        Ok(Self {
            moves: Progression::new(hierarchy, Lookahead::Off)?,
            domains: Domains::default(),
            last,
            is_timeless,
        })
    }

    /// The node before the initial network is opened. Its one task stands for that network.
    pub(in crate::hierarchy) fn start() -> Node {
        let root = Pending {
            callee: Self::ROOT,
            terms: [].into(),
            waits_for: [].into(),
        };
        Node {
            state: Progression::START,
            network: TaskNetwork {
                tasks: vec![root],
                open: Vec::new(),
            },
            focus: None,
        }
    }

    pub(in crate::hierarchy) const ROOT: Callee = Callee::Task(TaskId::new(u32::MAX as usize));

    pub(in crate::hierarchy) fn is_goal(&self, node: &Node) -> bool {
        node.network.tasks.is_empty() && self.moves.open_goals(node.state) == 0
    }

    /// By the tasks' positions, and then by method as declared.
    pub(in crate::hierarchy) fn moves_from(
        &mut self,
        node: &Node,
        go_on: &mut GoOn<'_>,
    ) -> Vec<Move> {
        let mut found = Vec::new();
        for position in node.network.ready() {
            if node
                .focus
                .as_ref()
                .is_some_and(|focus| !focus.contains(&position))
            {
                continue;
            }
            match node.network.tasks[position].callee {
                Self::ROOT => {
                    _ = self.decompose(node, position, self.moves.root(), go_on, &mut found)
                }
                Callee::Action(action) => self.act(node, position, action, go_on, &mut found),
                Callee::Task(task) => {
                    for rule in self.moves.rules_of(task).to_vec() {
                        self.decompose(node, position, rule, go_on, &mut found);
                    }
                }
            }
        }
        found
    }

    fn act(
        &mut self,
        node: &Node,
        position: usize,
        action: ActionId,
        go_on: &mut GoOn<'_>,
        found: &mut Vec<Move>,
    ) {
        let terms = &node.network.tasks[position].terms;
        let arguments = terms.iter().copied().map(known).collect();
        for instance in self
            .moves
            .instances(action, arguments, node.state, usize::MAX, go_on)
            .bindings
        {
            let mut bindings = Bindings::new(&node.network.open);
            let mut pairs = terms.iter().zip(&instance);
            if pairs.all(|(&term, &object)| {
                bindings
                    .unify(term, Term::Object(object), &mut self.domains)
                    .is_some()
            }) && go_on()
                && let Some((state, cost)) = self.moves.apply(action, &instance, node.state)
            {
                let (network, outcomes) = bindings.close(
                    node.network.replacing(position, Vec::new(), &[]),
                    &self.domains,
                );
                let next = Node {
                    state,
                    network,
                    focus: None,
                };
                found.push(Move {
                    next,
                    position,
                    refinement: Refinement::Action(action),
                    cost,
                    outcomes,
                });
            }
        }
    }

    /// `None` if the method does not fit the task's arguments.
    fn decompose(
        &mut self,
        node: &Node,
        position: usize,
        rule: usize,
        go_on: &mut GoOn<'_>,
        found: &mut Vec<Move>,
    ) -> Option<()> {
        let Self { moves, domains, .. } = self;
        let network = moves.network(rule);
        let mut bindings = Bindings::new(&node.network.open);
        let mut own = Vec::new();
        for variable in &network.variables {
            own.push(bindings.add(domains.of(moves.facts().member_set(variable.ty).to_vec())?));
        }
        let outer = |term: Term| term.slot().map_or(term, |slot| own[slot]);
        for (&head, &argument) in moves
            .head(rule)
            .iter()
            .zip(node.network.tasks[position].terms.iter())
        {
            bindings.unify(outer(head), argument, domains)?;
        }
        let mut subtasks = Vec::new();
        for (at, subtask) in network.subtasks.iter().enumerate() {
            for (&term, parameter) in subtask
                .terms
                .iter()
                .zip(moves.hierarchy.parameters(subtask.callee))
            {
                bindings.restrict(outer(term), moves.facts().member_set(parameter.ty), domains)?;
            }
            let mut distances: Vec<_> = subtask
                .after
                .iter()
                .map(|earlier| (at - earlier) as u32)
                .collect();
            distances.sort_unstable();
            subtasks.push(Pending {
                callee: subtask.callee,
                terms: subtask.terms.iter().copied().map(outer).collect(),
                waits_for: distances.into(),
            });
        }
        let focus = (self.is_timeless[rule] && !subtasks.is_empty())
            .then(|| position..position + subtasks.len());
        let tasks = node.network.replacing(position, subtasks, &self.last[rule]);
        let given = own
            .iter()
            .map(|&term| known(bindings.resolve(term)))
            .collect();
        for answer in moves.admit(rule, given, node.state, go_on) {
            let mut bindings = bindings.clone();
            let mut bound = own
                .iter()
                .zip(answer)
                .filter(|&(_, object)| object != UNBOUND);
            if bound.all(|(&term, object)| {
                bindings
                    .unify(term, Term::Object(object), domains)
                    .is_some()
            }) && go_on()
            {
                let (network, outcomes) = bindings.close(tasks.clone(), domains);
                let next = Node {
                    state: node.state,
                    network,
                    focus: focus.clone(),
                };
                found.push(Move {
                    next,
                    position,
                    refinement: moves.refinement(rule),
                    cost: 0.0,
                    outcomes,
                });
            }
        }
        Some(())
    }
}
