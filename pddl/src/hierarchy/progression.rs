//! The moves of a search through a totally ordered hierarchy, without grounding it.
//!
//! A variable is bound as late as can be: by a condition that reads it, or by the subtask that it is
//! passed to. So a task may be called with some arguments open, and answers with all of them.

use super::Hierarchy;
use super::facts::{Facts, value};
use super::inference::Inference;
use super::network::{Callee, Network};
use super::query::{Query, Visit, slots, unify};
use crate::diagnostic::{Diagnostic, Error};
use crate::ground::GroundOptions;
use crate::model::{Effect, Formula, GroundAtom, TOTAL_COST, Term};
use crate::task::{FactId, Literal, State, Task};
use std::fmt::Write;
use std::ops::ControlFlow;

pub use super::facts::UNBOUND;

/// Is asked at every step of a join whether to go on.
pub type GoOn<'g> = dyn FnMut() -> bool + 'g;

/// A method, or the initial network, ready to run.
struct Rule<'h> {
    network: &'h Network,
    head: &'h [Term],
    /// What to solve before each subtask, and at the end. The first has the precondition.
    queries: Vec<Query>,
    /// For each variable, the first of those positions at which nothing reads it any more.
    spent_at: Vec<usize>,
}

/// What a rule does at a position.
pub enum Next {
    Action(usize),
    Task(usize),
    End,
}

/// A task or an action of a plan. A task has its method, and the positions of its subtasks.
pub struct Done {
    pub what: Next,
    pub arguments: Vec<u32>,
    pub rule: usize,
    pub children: Vec<usize>,
}

pub struct Progression<'h> {
    hierarchy: &'h Hierarchy,
    facts: Facts,
    /// The methods, and last the initial network.
    rules: Vec<Rule<'h>>,
    rules_of: Vec<Vec<usize>>,
    actions: Vec<Query>,
}

fn refuse_what_it_cannot_search(hierarchy: &Hierarchy) -> Result<(), Diagnostic> {
    let model = &hierarchy.model;
    let networks = || {
        hierarchy.networks.methods.values().map(|method| &method.network).chain([&hierarchy.root])
    };
    let refusal =
        |what: &str| Diagnostic::unsupported(format!("hierarchical planning does not take {what}"));
    if let Some(subtask) = networks().find_map(Network::first_unordered) {
        let partial = refusal("a partial order, and this subtask is not ordered against another");
        return Err(partial
            .at(model.locate(subtask.span))
            .with_help("use `:ordered-subtasks`, or complete the `:ordering`"));
    }
    let mut has_numbers = false;
    let mut look = |formula: &Formula, _| has_numbers |= matches!(formula, Formula::Compare(..));
    model.for_each_formula(&mut look);
    networks()
        .flat_map(|network| &network.precondition)
        .for_each(|formula| formula.walk(true, &mut look));
    model.for_each_effect(|effect| {
        has_numbers |= matches!(effect, Effect::Update(_, fluent, _) if &**model.function_name(fluent.symbol) != TOTAL_COST);
    });
    match () {
        () if has_numbers => Err(refusal("numeric fluents")),
        () if !model.axioms.is_empty() => Err(refusal("derived predicates")),
        () if model.has_constraints() => Err(refusal("constraints on states, or preferences")),
        () if model.actions.iter().any(|it| it.shown < it.parameters.len()) => {
            Err(refusal("`:vars`"))
        }
        () => Ok(()),
    }
}

impl<'h> Rule<'h> {
    fn new(network: &'h Network, head: &'h [Term], inference: &Inference<'_>) -> Self {
        let (count, end) = (network.variables.len(), network.subtasks.len());
        let query = |position: usize| {
            let conjuncts = if position == 0 { &network.precondition[..] } else { &[] };
            let wanted =
                network.subtasks.get(position).map_or(Vec::new(), |it| slots(&it.terms).collect());
            let query = Query::new(count, conjuncts, &inference.before(network, position), wanted);
            query.requiring(slots(head).filter(|_| position == end))
        };
        let mut spent_at = vec![0; count];
        for (position, terms) in
            network.subtasks.iter().map(|it| &it.terms[..]).chain([head]).enumerate()
        {
            slots(terms).for_each(|slot| spent_at[slot] = position + 1);
        }
        Self { network, head, queries: (0..=end).map(query).collect(), spent_at }
    }
}

/// The first answers to a query, since all of them may be millions where one will do.
pub struct Answers {
    pub bindings: Vec<Vec<u32>>,
    pub has_more: bool,
}

fn gather(
    solve: impl FnOnce(&mut Visit<'_>) -> ControlFlow<()>,
    most: usize,
    go_on: &mut GoOn<'_>,
) -> Answers {
    let mut bindings = Vec::new();
    let flow = solve(&mut |answer| {
        bindings.extend(answer.map(<[u32]>::to_vec));
        if bindings.len() < most && go_on() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    Answers { bindings, has_more: flow.is_break() }
}

impl<'h> Progression<'h> {
    /// The initial state.
    pub const START: u32 = 0;

    pub fn new(hierarchy: &'h Hierarchy) -> Result<Self, Error> {
        refuse_what_it_cannot_search(hierarchy)?;
        let facts = Facts::new(&hierarchy.model);
        let inference = Inference::new(hierarchy, &facts);
        let mut rules = Vec::new();
        let mut rules_of = vec![Vec::new(); hierarchy.networks.tasks.len()];
        for method in hierarchy.networks.methods.values() {
            rules_of[method.task].push(rules.len());
            rules.push(Rule::new(&method.network, &method.terms, &inference));
        }
        rules.push(Rule::new(&hierarchy.root, &[], &inference));
        let query = |action: &crate::model::Action| {
            Query::new(action.parameters.len(), &action.precondition, &[], Vec::new())
                .requiring(0..action.parameters.len())
        };
        let actions = hierarchy.model.actions.iter().map(query).collect();
        Ok(Self { hierarchy, facts, rules, rules_of, actions })
    }

    pub fn root(&self) -> usize {
        self.rules.len() - 1
    }

    pub fn rules_of(&self, task: usize) -> &[usize] {
        &self.rules_of[task]
    }

    pub fn bytes(&self) -> usize {
        self.facts.bytes
    }

    /// How many conjuncts of the goal do not hold.
    pub fn open_goals(&self, state: u32) -> usize {
        self.hierarchy
            .model
            .goal
            .iter()
            .filter(|goal| !self.facts.satisfies(goal, &mut Vec::new(), state))
            .count()
    }

    /// The hierarchy as a classical task, which allows more than it does.
    pub fn flattened(&self, options: &GroundOptions) -> Result<Task, Error> {
        Task::ground(&self.hierarchy.composition(), &[], options)
    }

    /// Turns any state of the flattened task into this one, with so many initial tasks done.
    pub fn write_state(&self, state: u32, done: u32, task: &Task, flat: &mut State) {
        let first = self.hierarchy.first_initial_predicate();
        let holds = |fact: &GroundAtom| match fact.symbol.index() {
            predicate if predicate < self.hierarchy.model.predicates.len() => {
                self.facts.has(fact, state)
            }
            predicate => (first..first + done as usize).contains(&predicate),
        };
        let literal = |(index, fact)| Literal::new(FactId::new(index), holds(fact));
        task.overwrite(flat, &task.facts.iter().enumerate().map(literal).collect::<Vec<_>>(), &[]);
    }

    /// A rule's variables when it is called with these arguments, if it can be.
    pub fn open(&self, rule: usize, arguments: &[u32]) -> Option<Vec<u32>> {
        let Rule { network, head, .. } = &self.rules[rule];
        let mut binding = vec![UNBOUND; network.variables.len()];
        let has_values =
            network.variables.iter().all(|it| !self.facts.members[it.ty.index()].0.is_empty());
        (has_values && unify(&self.facts, &network.variables, head, arguments, &mut binding))
            .then_some(binding)
    }

    pub fn next(&self, rule: usize, position: usize) -> Next {
        match self.rules[rule].network.subtasks.get(position).map(|subtask| subtask.callee) {
            Some(Callee::Action(action)) => Next::Action(action),
            Some(Callee::Task(task)) => Next::Task(task),
            None => Next::End,
        }
    }

    /// The bindings with which the rule can go on from a position.
    pub fn arrive(
        &self,
        (rule, position): (usize, usize),
        binding: &[u32],
        state: u32,
        most: usize,
        go_on: &mut GoOn<'_>,
    ) -> Answers {
        let Rule { network, queries, spent_at, .. } = &self.rules[rule];
        let query = &queries[position];
        let mut answers = gather(
            |visit| query.solve(&self.facts, &network.variables, binding.to_vec(), state, visit),
            most,
            go_on,
        );
        // Forgetting what is spent lets the search see that two ways here are alike.
        for binding in &mut answers.bindings {
            for (object, _) in binding.iter_mut().zip(spent_at).filter(|(_, at)| **at <= position) {
                *object = UNBOUND;
            }
        }
        answers
    }

    /// Those of the subtask at a position, or at the end those of the rule's own task.
    pub fn arguments(&self, (rule, position): (usize, usize), binding: &[u32]) -> Vec<u32> {
        let Rule { network, head, .. } = &self.rules[rule];
        let terms = network.subtasks.get(position).map_or(*head, |subtask| &subtask.terms);
        terms.iter().map(|&term| value(term, binding)).collect()
    }

    /// The binding once the subtask at a position has been done with these arguments, if they fit.
    pub fn resume(
        &self,
        (rule, position): (usize, usize),
        binding: &[u32],
        arguments: &[u32],
    ) -> Option<Vec<u32>> {
        let network = self.rules[rule].network;
        let subtask = &network.subtasks[position];
        let mut parameters = self.hierarchy.parameters(subtask.callee).iter().zip(arguments);
        let mut binding = binding.to_vec();
        (parameters.all(|(parameter, &object)| self.facts.has_type(object, parameter))
            && unify(&self.facts, &network.variables, &subtask.terms, arguments, &mut binding))
        .then_some(binding)
    }

    /// The ways to complete an action's arguments so that it applies.
    pub fn instances(
        &self,
        action: usize,
        arguments: Vec<u32>,
        state: u32,
        most: usize,
        go_on: &mut GoOn<'_>,
    ) -> Answers {
        let parameters = &self.hierarchy.model.actions[action].parameters;
        let fits = |(parameter, &object): (_, &u32)| {
            object == UNBOUND || self.facts.has_type(object, parameter)
        };
        if !parameters.iter().zip(&arguments).all(fits) {
            return Answers { bindings: Vec::new(), has_more: false };
        }
        gather(
            |visit| self.actions[action].solve(&self.facts, parameters, arguments, state, visit),
            most,
            go_on,
        )
    }

    pub fn apply(&mut self, action: usize, arguments: &[u32], state: u32) -> u32 {
        self.facts.after(
            &self.hierarchy.model.actions[action].effects,
            &mut arguments.to_vec(),
            state,
        )
    }

    /// A plan in the competition's format. The first of `done` is the root, and actions are in order.
    pub fn write(&self, done: &[Done]) -> String {
        let Hierarchy { model, networks, .. } = self.hierarchy;
        let mut actions = String::from("==>\n");
        let mut tasks = String::new();
        for (id, Done { what, arguments, rule, children }) in done.iter().enumerate() {
            let spelt = |span| self.hierarchy.spelling(span);
            let objects: String = arguments
                .iter()
                .flat_map(|&it| [" ", spelt(model.objects[it as usize].span)])
                .collect();
            let children: String = children.iter().map(|child| format!(" {child}")).collect();
            let _ = match *what {
                Next::End => writeln!(tasks, "root{children}"),
                Next::Action(action) => {
                    writeln!(actions, "{id} {}{objects}", spelt(model.actions[action].span))
                }
                Next::Task(task) => {
                    let method = spelt(networks.methods[*rule].network.span);
                    writeln!(
                        tasks,
                        "{id} {}{objects} -> {method}{children}",
                        spelt(networks.tasks[task].span)
                    )
                }
            };
        }
        actions + &tasks + "<==\n"
    }
}
