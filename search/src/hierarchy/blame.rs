//! Why a hierarchy has no plan: the deepest task that cannot be done, and why each of its methods fails.
//!
//! A chart that has run out of items knows every call that has no answer, and how far each method
//! got in it. From the initial network, this follows the subtask at which each method got stuck.

use super::chart::{Agenda, Chart, ROOT_CALL, Step, Stop};
use super::order::{Order, Style};
use super::progression::{Lookahead, Progression};
use crate::planner::Limits;
use questlab_analysis::{Cause, Explanation};
use questlab_pddl::hierarchy::{Callee, Hierarchy, TaskId};
use questlab_pddl::lifted::{Formula, ObjectId, Span, Term, Variable};
use questlab_pddl::successors::UNBOUND;
use questlab_pddl::{Error, Printer, list};

/// The steps of joins that one chart may take: about a second.
const MAX_WORK: u64 = 4_000_000;
const MAX_CAUSES: usize = 40;

struct Blame<'b> {
    moves: &'b Progression<'b>,
    chart: &'b Chart<'b>,
    explanation: Explanation,
    /// The tasks that are being explained, from the top down, and the most that there have been.
    stack: Vec<TaskId>,
    deepest: usize,
    explained: Vec<u32>,
}

/// For a task that is proved to have no plan. Of a partial order it explains the written one.
pub fn explain(hierarchy: &Hierarchy, limits: &Limits) -> Result<Explanation, Error> {
    // Looking ahead drops a method long before the step that it would fail at, which tells less.
    for lookahead in [Lookahead::Off, Lookahead::On] {
        let mut moves = Progression::new(hierarchy, lookahead)?;
        let Some(chart) = exhausted(&mut moves, limits) else {
            continue;
        };
        let mut blame = Blame {
            moves: &moves,
            chart: &chart,
            explanation: Explanation::default(),
            stack: Vec::new(),
            deepest: 0,
            explained: Vec::new(),
        };
        blame.rule(ROOT_CALL, moves.root(), 0);
        blame.explanation.complete = true;
        return Ok(blame.explanation);
    }
    Ok(Explanation::default())
}

/// `None` if the budget runs out first.
fn exhausted(moves: &mut Progression<'_>, limits: &Limits) -> Option<Chart<'static>> {
    let mut work = 0;
    let mut is_spent = false;
    let mut go_on = || {
        work += 1;
        is_spent |= work > MAX_WORK || work.is_multiple_of(1_024) && limits.is_over();
        !is_spent
    };
    let mut chart = Chart::new(
        moves,
        Agenda::Greedy(Order::new(Style::BreadthFirst, None)),
        &mut go_on,
    );
    loop {
        match chart.step(moves, &mut go_on) {
            _ if !go_on() => return None,
            Step::Going => {}
            Step::Exhausted => return Some(chart),
            Step::Solved(_) => return None,
        }
    }
}

impl Blame<'_> {
    fn note(&mut self, depth: usize, subject: String, reason: String, span: Span) {
        if self.explanation.causes.len() < MAX_CAUSES {
            let place = self.moves.hierarchy.model.locate(span);
            self.explanation
                .causes
                .push(Cause::new(depth, subject, reason, Some(place)));
        }
    }

    /// An argument that is still open shows as its parameter.
    fn call_text(&self, callee: Callee, arguments: &[ObjectId]) -> String {
        let hierarchy = self.moves.hierarchy;
        let name = |(&object, parameter): (&ObjectId, &Variable)| match object {
            UNBOUND => parameter.name.clone(),
            _ => hierarchy.model.object_name(object).clone(),
        };
        let names: Vec<_> = arguments
            .iter()
            .zip(hierarchy.parameters(callee))
            .map(name)
            .collect();
        list(hierarchy.name(callee), &names)
    }

    /// The first conjunct that cannot hold beside those before it, as a phrase, with its place.
    fn unmet(
        &self,
        variables: &[Variable],
        conjuncts: &[Formula],
        binding: &[ObjectId],
        state: u32,
    ) -> Option<(String, Option<Span>)> {
        let count = (1..=conjuncts.len()).find(|&count| {
            !self
                .moves
                .can_hold(variables, &conjuncts[..count], binding, state)
        })?;
        let mut formula = conjuncts[count - 1].clone();
        let mut is_open = false;
        formula.for_each_term_mut(
            &mut |term| match term.slot().and_then(|slot| binding.get(slot)) {
                Some(&UNBOUND) => is_open = true,
                Some(&object) => *term = Term::Object(object),
                None => {}
            },
        );
        let text = Printer::within(&self.moves.hierarchy.model, variables).formula(&formula);
        let is_possible_alone = is_open
            && self
                .moves
                .can_hold(variables, &conjuncts[count - 1..count], binding, state);
        let fault = match (is_open, is_possible_alone) {
            (false, _) => "does not hold then",
            (true, false) => "holds of nothing then",
            (true, true) => "does not hold beside the conditions before it",
        };
        Some((format!("needs {text}, which {fault}"), formula.span()))
    }

    /// Why a method, or the initial network, gets no further than it does in a call.
    fn rule(&mut self, call: u32, rule: usize, depth: usize) {
        let hierarchy = self.moves.hierarchy;
        let network = self.moves.network(rule);
        let subject = match hierarchy.networks.methods.get_index(rule) {
            Some(((name, _), _)) => format!("method `{name}`"),
            None => "`:htn`".into(),
        };
        let Some(stop) = self.chart.furthest(call, rule) else {
            let (_, state, arguments) = self.chart.call(call);
            let (reason, span) = match self.moves.open(rule, arguments) {
                None => (
                    "does not take these arguments, or a type of its parameters has no objects"
                        .into(),
                    None,
                ),
                Some(binding) => {
                    (self.unmet(&network.variables, &network.precondition, &binding, *state))
                        .unwrap_or((
                            "has a subtask whose needs nothing before it can bring about".into(),
                            None,
                        ))
                }
            };
            return self.note(depth, subject, reason, span.unwrap_or(network.span));
        };
        let Some(subtask) = network.subtasks.get(stop.position) else {
            let goal = self.unmet(&[], &hierarchy.model.goal, &[], stop.state);
            let (reason, span) = goal.expect("a chart that reaches the goal is solved");
            return self.note(
                depth,
                subject,
                format!("can be done, but the goal {reason}"),
                span.unwrap_or(network.span),
            );
        };
        let arguments = self.moves.arguments((rule, stop.position), &stop.binding);
        let text = self.call_text(subtask.callee, &arguments);
        let reason = format!(
            "gets no further than its subtask {}, {text}",
            stop.position + 1
        );
        self.note(depth, subject, reason, subtask.span);
        self.subtask(subtask.callee, arguments, &stop, depth + 1, subtask.span);
    }

    fn subtask(
        &mut self,
        callee: Callee,
        arguments: Vec<ObjectId>,
        stop: &Stop,
        depth: usize,
        span: Span,
    ) {
        let hierarchy = self.moves.hierarchy;
        let text = self.call_text(callee, &arguments);
        let task = match callee {
            Callee::Task(task) => task,
            Callee::Action(action) => {
                let action = &hierarchy.model.actions[action.index()];
                let (reason, at) = (self.unmet(
                    &action.parameters,
                    &action.precondition,
                    &arguments,
                    stop.state,
                ))
                .unwrap_or((
                    "has an argument of the wrong type, or does not let the method go on".into(),
                    None,
                ));
                return self.note(depth, text, reason, at.unwrap_or(span));
            }
        };
        let call = self.chart.call_of(task, stop.state, arguments);
        if self.chart.is_answered(call) {
            return self.note(
                depth,
                text,
                "can be done, but in no way that lets the method go on".into(),
                span,
            );
        } else if self.stack.contains(&task) || self.explained.contains(&call) {
            return self.note(depth, text, "cannot be done either".into(), span);
        }
        let rules = self.moves.rules_of(task);
        let reason = if rules.is_empty() {
            "has no method"
        } else {
            "cannot be done, because"
        };
        self.note(
            depth,
            text.clone(),
            reason.into(),
            hierarchy.networks.tasks[task.index()].span,
        );
        self.explained.push(call);
        self.stack.push(task);
        if self.stack.len() > self.deepest {
            self.deepest = self.stack.len();
            self.explanation.failed_task = Some(text);
        }
        for &rule in rules {
            if self.explanation.causes.len() < MAX_CAUSES {
                self.rule(call, rule, depth + 1);
            }
        }
        self.stack.pop();
    }
}
