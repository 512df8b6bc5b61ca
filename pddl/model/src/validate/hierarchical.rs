//! A hierarchical plan: its tree, its actions, and the preconditions of its methods.
//!
//! A method's precondition must hold in some state after all that comes before its task, and before
//! all of its subtasks. Times count the actions taken. The sooner a task is done, the more room it
//! leaves for the rest, so each task is asked only for its earliest end within a window of time.

use super::decomposition::{Fit, Tree};
use super::obstacle::Obstacle;
use super::situation::{Situation, guards};
use super::timeline::Timeline;
use super::{Evaluation, Failure, Verdict};
use crate::hierarchy::{Hierarchy, Network};
use crate::input::diagnostic::Diagnostic;
use crate::lifted::ObjectId;
use crate::plan::HierarchicalPlan;
use std::collections::HashMap;
use std::ops::ControlFlow;

/// The most fits of one task's subtasks that are scheduled from one time.
const MAX_FITS: usize = 2_000;
/// The stack for the formulas, and for each level of tasks.
const BASE_STACK: usize = 8 << 20;
const STACK_PER_LEVEL: usize = 4 << 10;

impl Situation<'_> {
    fn unmet_for(&self, network: &Network, named: &[ObjectId]) -> Option<Obstacle> {
        let free = &network.variables[network.named..];
        if free.is_empty() {
            return self.first_unmet(&network.precondition, named, "the precondition");
        }
        let mut needed = Vec::new();
        for formula in &network.precondition {
            guards(formula, true, &mut needed);
        }
        let search = self.each_binding(free, &needed, &mut named.to_vec(), &mut |binding| {
            let holds = network
                .precondition
                .iter()
                .all(|formula| self.is(true, formula, binding));
            if holds {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        search
            .is_continue()
            .then(|| Obstacle::no_value(free, network.span))
    }
}

/// The times between which a task must begin and end, both included.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Window {
    earliest: usize,
    deadline: usize,
}

/// A node whose precondition fails, and why.
type Fault = (usize, Obstacle);

struct Scheduler<'t, 'h> {
    tree: &'t Tree<'h>,
    timeline: Timeline<'h>,
    ends: HashMap<(usize, Window), Result<usize, Fault>>,
    /// Whether some fits were left untried.
    is_cut_short: bool,
}

/// The first of two successes that ends sooner, or else the first fault.
fn better(known: Option<Result<usize, Fault>>, new: Result<usize, Fault>) -> Result<usize, Fault> {
    match (known, new) {
        (Some(Ok(known)), new) => Ok(new.map_or(known, |new| new.min(known))),
        (Some(Err(fault)), Err(_)) => Err(fault),
        (_, new) => new,
    }
}

impl<'h> Scheduler<'_, 'h> {
    fn earliest_end(&mut self, node: usize, window: Window) -> Result<usize, Fault> {
        let Some(network) = self.tree.nodes[node].network else {
            return Ok(node + 1);
        };
        if let Some(known) = self.ends.get(&(node, window)) {
            return known.clone();
        }
        let end = self.search(node, network, window);
        self.ends.insert((node, window), end.clone());
        end
    }

    /// After a step that fails there is no state. The flat validator names that step.
    fn unmet(&mut self, network: &Network, fit: &Fit, time: usize) -> Option<Obstacle> {
        if network.precondition.is_empty() && network.named == network.variables.len() {
            return None;
        }
        self.timeline.at(time)?.unmet_for(network, &fit.binding)
    }

    fn search(
        &mut self,
        node: usize,
        network: &'h Network,
        window: Window,
    ) -> Result<usize, Fault> {
        let own = &self.tree.nodes[node];
        let last_begin = own.actions.map_or(window.deadline, |(first, _)| first);
        let is_ambiguous = self.tree.has_alike_subtasks(node);
        let mut best = None;
        let mut unmet = Obstacle::because("it comes before its turn".into());
        for begin in window.earliest..=last_begin {
            let window = Window {
                earliest: begin,
                ..window
            };
            let soonest = own.actions.map_or(begin, |(_, last)| last + 1);
            match self.unmet(network, &own.fit, begin) {
                Some(obstacle) => unmet = obstacle,
                None if !is_ambiguous => return self.schedule(network, &own.fit, window),
                None => best = Some(better(best, self.schedule(network, &own.fit, window))),
            }
            if is_ambiguous && !matches!(best, Some(Ok(end)) if end <= soonest) {
                best = self.try_other_fits(node, network, window, best);
            }
            // Without a precondition, nothing is gained by beginning later.
            if matches!(best, Some(Ok(end)) if end <= soonest)
                || best.is_some() && network.precondition.is_empty()
            {
                break;
            }
        }
        best.unwrap_or(Err((node, unmet)))
    }

    /// Improves on `best` with every fit whose precondition holds at the start of the window.
    fn try_other_fits(
        &mut self,
        node: usize,
        network: &'h Network,
        window: Window,
        mut best: Option<Result<usize, Fault>>,
    ) -> Option<Result<usize, Fault>> {
        let own = &self.tree.nodes[node];
        let soonest = own.actions.map_or(window.earliest, |(_, last)| last + 1);
        let has_order = network
            .subtasks
            .iter()
            .any(|subtask| !subtask.after.is_empty());
        let Ok(mut fitting) = self.tree.fitting(node) else {
            return best;
        };
        let mut scheduled = 0;
        while let Some(fit) = fitting.next_under(self.timeline.at(window.earliest)) {
            if self.unmet(network, &fit, window.earliest).is_some() {
                continue;
            }
            best = Some(better(best, self.schedule(network, &fit, window)));
            scheduled += 1;
            // Without an order, every fit gives each child the same window.
            if !has_order || matches!(best, Some(Ok(end)) if end <= soonest) {
                break;
            }
            // A child that fails with the whole window to itself fails in every fit.
            if scheduled == 2
                && fit
                    .children
                    .iter()
                    .any(|&child| self.earliest_end(child, window).is_err())
            {
                break;
            }
            if scheduled == MAX_FITS {
                self.is_cut_short = true;
                break;
            }
        }
        best
    }

    /// The earliest end of all the children, if the method begins at the start of the window.
    fn schedule(&mut self, network: &Network, fit: &Fit, window: Window) -> Result<usize, Fault> {
        let mut deadlines = vec![window.deadline; fit.children.len()];
        for (position, subtask) in network.subtasks.iter().enumerate().rev() {
            let actions = self.tree.nodes[fit.children[position]].actions;
            let last_begin = actions.map_or(deadlines[position], |(first, _)| first);
            for &earlier in &subtask.after {
                deadlines[earlier] = deadlines[earlier].min(last_begin);
            }
        }
        let mut ends = Vec::new();
        for ((subtask, &child), deadline) in
            network.subtasks.iter().zip(&fit.children).zip(deadlines)
        {
            let earliest = subtask
                .after
                .iter()
                .map(|&earlier| ends[earlier])
                .fold(window.earliest, usize::max);
            ends.push(self.earliest_end(child, Window { earliest, deadline })?);
        }
        Ok(ends.into_iter().fold(window.earliest, usize::max))
    }
}

/// A fault stands only if every way around it was tried.
fn verdict_on(fault: Diagnostic, is_certain: bool) -> Verdict {
    if is_certain {
        return Verdict::Invalid(Failure {
            step: None,
            diagnostic: fault,
        });
    }
    let open = Diagnostic::gave_up("the plan can be read in more ways than could be tried");
    Verdict::Unknown(open.with_help(format!("in the first, {}", fault.message())))
}

impl Hierarchy {
    /// `None` if the methods are in order.
    fn fault_in_methods(&self, plan: &HierarchicalPlan) -> Option<Verdict> {
        let mut tree = Tree::new(self, plan);
        if let Err(fault) = tree.build() {
            return Some(verdict_on(fault, !tree.is_spent()));
        }
        let stack = BASE_STACK + STACK_PER_LEVEL * tree.depth;
        let check = move || {
            let steps = &plan.steps().steps;
            let timeline = Timeline::new(&self.model, steps);
            let mut scheduler = Scheduler {
                tree: &tree,
                timeline,
                ends: HashMap::new(),
                is_cut_short: false,
            };
            let whole = Window {
                earliest: 0,
                deadline: steps.len(),
            };
            let (node, obstacle) = scheduler.earliest_end(tree.nodes.len() - 1, whole).err()?;
            let is_open =
                scheduler.is_cut_short || scheduler.timeline.has_guessed || tree.is_spent();
            Some(verdict_on(tree.blame(node, obstacle), !is_open))
        };
        // A recursive method makes the tree as deep as the plan is long.
        std::thread::scope(|scope| {
            match std::thread::Builder::new()
                .stack_size(stack)
                .spawn_scoped(scope, check)
            {
                Ok(thread) => thread.join().expect("the check does not panic"),
                Err(cause) => Some(Verdict::Unknown(Diagnostic::gave_up(format!(
                    "the tasks are nested too deeply: {cause}"
                )))),
            }
        })
    }

    /// Checks that the plan breaks the initial tasks down by the methods, that its actions can be
    /// taken, and that they reach the goal.
    pub fn evaluate(&self, plan: &HierarchicalPlan) -> Evaluation {
        match self.fault_in_methods(plan) {
            Some(verdict) => Evaluation::without_plan(verdict),
            None => self.model.evaluate(plan.steps()),
        }
    }
}
