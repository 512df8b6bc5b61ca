//! A person who breaks tasks down and takes actions, one move at a time.

use super::interleaving::{Aim, Interleaving, Move, Mover, Node, Tree};
use super::solve::{HierarchyOutcome, solve};
use crate::planner::Limits;
use questlab_pddl::hierarchy::{Callee, Decomposition, Hierarchy, Refinement};
use questlab_pddl::lifted::Term;
use questlab_pddl::{Diagnostic, Error, list};
use std::collections::HashMap;
use std::ops::ControlFlow;

/// The steps of joins for the moves from one node: about a second.
const MAX_WORK: u64 = 1_000_000;

/// One task of the decomposition so far.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Branch {
    /// 0 for an initial task.
    pub depth: usize,
    /// The task or action. An open argument shows as `?` and a number.
    pub task: String,
    /// The method that has broken it down.
    pub method: Option<String>,
    /// Whether it is an action that was taken, or a task that was broken down.
    pub is_done: bool,
    /// Whether it is yet to be done, and waits for nothing.
    pub is_ready: bool,
}

/// What the planner says of the tasks that are left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Advice {
    /// These moves do them all.
    Moves(Vec<String>),
    /// They cannot be done from here.
    Stuck,
    /// It found no way within its limits.
    Unknown,
}

/// A hierarchy, and the moves that were made in it.
pub struct Stepper<'h> {
    search: Interleaving<'h>,
    /// The start, and where each move has led.
    trail: Vec<(Node, Tree)>,
    /// So many of them nobody chose.
    forced: usize,
    /// The moves from the last, each under its name.
    choices: Vec<(String, Move)>,
}

fn call_text(hierarchy: &Hierarchy, callee: Callee, terms: &[Term]) -> String {
    let word = |term: &Term| match *term {
        Term::Object(object) => hierarchy.model.object_name(object).to_string(),
        Term::Variable(slot) => format!("?{}", slot + 1),
    };
    list(hierarchy.name(callee), terms.iter().map(word))
}

/// The arguments of the task that a move does, after it.
fn bound_terms(node: &Node, made: &Move) -> Vec<Term> {
    let terms = node.network.tasks[made.position].terms.iter();
    terms
        .map(|&term| term.slot().map_or(term, |slot| made.outcomes[slot]))
        .collect()
}

fn method_name(hierarchy: &Hierarchy, refinement: Option<Refinement>) -> Option<String> {
    match refinement? {
        Refinement::Method(method) => Some(
            hierarchy.networks.methods.keys()[method.index()]
                .0
                .to_string(),
        ),
        _ => None,
    }
}

impl<'h> Stepper<'h> {
    /// At the start, with the initial tasks before it.
    pub fn new(hierarchy: &'h Hierarchy) -> Result<Self, Error> {
        let mut this = Self {
            search: Interleaving::new(hierarchy, Aim::Any, None)?,
            trail: vec![(Mover::start(), Tree::new())],
            forced: 1,
            choices: Vec::new(),
        };
        this.look()?;
        // Opening the initial network is a choice only where its constraints bind its variables.
        if this.choices.len() == 1 {
            this.take("")?;
            this.forced = 2;
        }
        Ok(this)
    }

    fn hierarchy(&self) -> &'h Hierarchy {
        self.search.mover.moves.hierarchy
    }

    fn now(&self) -> &(Node, Tree) {
        self.trail.last().expect("the start stays")
    }

    fn name(&self, node: &Node, made: &Move) -> String {
        let hierarchy = self.hierarchy();
        let task = &node.network.tasks[made.position];
        let count = made.next.network.tasks.len() + 1 - node.network.tasks.len();
        let subtasks = made.next.network.tasks[made.position..][..count].iter();
        let subtasks: String = subtasks
            .map(|it| format!(" {}", call_text(hierarchy, it.callee, &it.terms)))
            .collect();
        if made.refinement == Refinement::Root {
            return format!("begin with{subtasks}");
        }
        let text = call_text(hierarchy, task.callee, &bound_terms(node, made));
        match method_name(hierarchy, Some(made.refinement)) {
            Some(method) if count == 0 => format!("{text} by {method}"),
            Some(method) => format!("{text} by {method}:{subtasks}"),
            None => text,
        }
    }

    /// The moves from a node. Those that would share a name, as for two tasks that are alike, get a number.
    fn named_moves(&mut self, node: &Node) -> Result<Vec<(String, Move)>, Error> {
        let mut work = 0;
        let moves = self.search.mover.moves_from(
            &Node {
                focus: None,
                ..node.clone()
            },
            &mut || {
                work += 1;
                work < MAX_WORK
            },
        );
        if work >= MAX_WORK {
            return Err(Diagnostic::gave_up("there are too many moves to list").into());
        }
        let mut named: Vec<_> = moves
            .into_iter()
            .map(|made| (self.name(node, &made), made))
            .collect();
        named.sort_by(|one, other| (one.1.position, &one.0).cmp(&(other.1.position, &other.0)));
        named.dedup_by(|one, other| one.0 == other.0 && one.1.next == other.1.next);
        let mut counts = HashMap::<String, usize>::new();
        for (name, _) in &mut named {
            let count = counts.entry(name.clone()).or_default();
            *count += 1;
            if *count > 1 {
                *name += &format!(" #{count}");
            }
        }
        Ok(named)
    }

    fn look(&mut self) -> Result<(), Error> {
        self.choices = self.named_moves(&self.now().0.clone())?;
        Ok(())
    }

    /// The moves that can be made now: actions, and tasks with a method.
    pub fn choices(&self) -> Vec<String> {
        self.choices.iter().map(|(name, _)| name.clone()).collect()
    }

    /// Makes the move of this name, or the only one whose name begins so. An error changes nothing.
    pub fn take(&mut self, name: &str) -> Result<(), Error> {
        let words = |text: &str| -> Vec<_> {
            let words = text.split(|letter: char| letter.is_whitespace() || "():".contains(letter));
            words
                .filter(|word| !word.is_empty())
                .map(str::to_lowercase)
                .collect()
        };
        let wanted = words(name);
        let begun: Vec<_> = self
            .choices
            .iter()
            .filter(|(own, _)| words(own).starts_with(&wanted))
            .collect();
        let made = match (
            begun.iter().find(|(own, _)| words(own) == wanted),
            &begun[..],
        ) {
            (Some((_, made)), _) | (None, [(_, made)]) => made,
            (None, []) => {
                return Err(
                    Diagnostic::error(format!("`{name}` is no move that can be made now")).into(),
                );
            }
            _ => {
                return Err(Diagnostic::error(format!(
                    "{} moves begin with `{name}`",
                    begun.len()
                ))
                .into());
            }
        };
        let mut tree = self.now().1.clone();
        tree.follow(made);
        let next = made.next.clone();
        self.choices = self.named_moves(&next)?;
        self.trail.push((next, tree));
        Ok(())
    }

    /// Takes the last move back. False at the start.
    pub fn undo(&mut self) -> Result<bool, Error> {
        if self.trail.len() == self.forced {
            return Ok(false);
        }
        self.trail.pop();
        self.look().map(|()| true)
    }

    /// The facts that hold now, and the values.
    pub fn state(&self) -> Vec<String> {
        self.search.mover.moves.lines(self.now().0.state)
    }

    /// The actions that were taken.
    pub fn actions(&self) -> Vec<String> {
        let tree = &self.now().1;
        let done = tree.order.iter().map(|&node| &tree.nodes[node]);
        let actions = done.filter(|node| matches!(node.callee, Callee::Action(_)));
        actions
            .map(|node| call_text(self.hierarchy(), node.callee, &node.terms))
            .collect()
    }

    /// The decomposition so far, in preorder.
    pub fn branches(&self) -> Vec<Branch> {
        let (now, tree) = self.now();
        let ready: Vec<_> = now
            .network
            .ready()
            .map(|position| tree.pending[position])
            .collect();
        let mut open: Vec<_> = tree.nodes[0]
            .children
            .iter()
            .rev()
            .map(|&child| (child, 0))
            .collect();
        let mut branches = Vec::new();
        while let Some((position, depth)) = open.pop() {
            let node = &tree.nodes[position];
            branches.push(Branch {
                depth,
                task: call_text(self.hierarchy(), node.callee, &node.terms),
                method: method_name(self.hierarchy(), node.refinement),
                is_done: node.refinement.is_some(),
                is_ready: ready.contains(&position),
            });
            open.extend(node.children.iter().rev().map(|&child| (child, depth + 1)));
        }
        branches
    }

    /// The plan, once no task is left and the goal holds.
    pub fn plan(&self) -> Option<Decomposition> {
        let (now, tree) = self.now();
        tree.decomposition()
            .filter(|_| self.search.mover.is_goal(now))
    }

    /// The moves from the start that make a plan of [`solve`], whose nodes are in the order of theirs.
    fn moves_of(&mut self, plan: &Decomposition) -> Result<Option<Vec<String>>, Error> {
        let mut node = Mover::start();
        let mut pending = vec![0];
        let mut names = Vec::new();
        for (number, wanted) in plan.nodes.iter().enumerate() {
            let Some(position) = pending.iter().position(|&it| it == number) else {
                return Ok(None);
            };
            pending.splice(position..=position, wanted.children.iter().copied());
            let agrees = |terms: &[Term], number: usize| {
                let mut pairs = terms.iter().zip(&plan.nodes[number].arguments);
                pairs.all(|(&term, &object)| term.slot().is_some() || term == Term::Object(object))
            };
            let is_wanted = |(_, made): &(String, Move)| {
                (made.position, made.refinement) == (position, wanted.refinement)
                    && (!matches!(made.refinement, Refinement::Action(_))
                        || agrees(&bound_terms(&node, made), number))
                    && made
                        .next
                        .network
                        .tasks
                        .iter()
                        .zip(&pending)
                        .all(|(task, &it)| agrees(&task.terms, it))
            };
            let Some((name, made)) = self.named_moves(&node)?.into_iter().find(is_wanted) else {
                return Ok(None);
            };
            names.push(name);
            node = made.next;
        }
        Ok(Some(names.split_off(self.forced - 1)))
    }

    /// Searches for moves that do all the tasks which are left. At the start it has all of the
    /// planner's searches, and later only progression.
    pub fn advise(&mut self, limits: &Limits) -> Result<Advice, Error> {
        if self.trail.len() == self.forced {
            return Ok(match solve(self.hierarchy(), limits)? {
                HierarchyOutcome::Solved(plan) => {
                    self.moves_of(&plan)?.map_or(Advice::Unknown, Advice::Moves)
                }
                HierarchyOutcome::Unsolvable => Advice::Stuck,
                HierarchyOutcome::OutOfBudget(_) => Advice::Unknown,
            });
        }
        let mut node = Node {
            focus: None,
            ..self.now().0.clone()
        };
        self.search.restart(node.clone());
        let path = loop {
            let mut work = 0;
            let flow = self.search.expand(&mut || {
                work += 1;
                work < MAX_WORK
            });
            match flow {
                _ if work >= MAX_WORK || limits.check(self.search.bytes()).is_err() => {
                    return Ok(Advice::Unknown);
                }
                ControlFlow::Continue(()) => {}
                ControlFlow::Break(None) => return Ok(Advice::Stuck),
                ControlFlow::Break(Some(path)) => break path,
            }
        };
        let mut names = Vec::new();
        for made in path {
            let mut choices = self.named_moves(&node)?.into_iter();
            names.extend(
                choices
                    .find(|(_, it)| it.next == made.next && it.position == made.position)
                    .map(|it| it.0),
            );
            node = made.next;
        }
        Ok(Advice::Moves(names))
    }
}
