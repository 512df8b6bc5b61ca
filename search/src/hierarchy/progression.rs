//! The moves of a search through a hierarchy, without grounding it. A rule takes its subtasks in the
//! order of its network's list.
//!
//! A variable is bound as late as can be: by a condition that reads it, or by the subtask that it is
//! passed to. So a task may be called with some arguments open, and answers with all of them.

use super::composition::first_initial_predicate;
use super::goals::{Landmarks, deadlines};
use super::inference::{Inference, Literal};
use indexmap::IndexSet;
use questlab_pddl::hash::BuildWordHasher;
use questlab_pddl::hierarchy::{Callee, Hierarchy, MethodId, Network, Refinement, TaskId};
use questlab_pddl::lifted::{ActionId, Formula, GroundAtom, ObjectId, Term, Variable};
use questlab_pddl::successors::{
    Conjunction, Facts, LiftedState, Successors, UNBOUND, Visit, unify,
};
use questlab_pddl::{Diagnostic, Error};
use questlab_task::{self, FactId, FluentId, State, Task};
use std::collections::BTreeSet;
use std::ops::ControlFlow;

/// Is asked at every step of a join whether to go on.
pub(super) type GoOn<'g> = dyn FnMut() -> bool + 'g;

/// Whether a method is dropped as soon as a later subtask is bound to fail. See `inference`. That holds
/// only where nothing comes between its subtasks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lookahead {
    On,
    Off,
}

/// A method, or the initial network, ready to run.
struct Rule<'h> {
    network: &'h Network,
    head: &'h [Term],
    precondition: Conjunction,
    /// What to solve before each subtask, and at the end. The first has the precondition.
    queries: Vec<Conjunction>,
    /// For each variable, the first of those positions at which nothing reads it any more.
    spent_at: Vec<usize>,
}

pub(super) struct Progression<'h> {
    pub(super) hierarchy: &'h Hierarchy,
    successors: Successors<'h>,
    /// A state's number is its position here.
    states: IndexSet<LiftedState, BuildWordHasher>,
    state_bytes: usize,
    cost_per_step: f64,
    /// The methods, and last the initial network.
    rules: Vec<Rule<'h>>,
    rules_of: Vec<Vec<usize>>,
}

fn slots(terms: &[Term]) -> impl Iterator<Item = usize> {
    terms.iter().filter_map(|term| term.slot())
}

fn refuse_what_it_cannot_search(hierarchy: &Hierarchy) -> Result<(), Diagnostic> {
    let model = &hierarchy.model;
    let refusal =
        |what: &str| Diagnostic::unsupported(format!("hierarchical planning does not take {what}"));
    match () {
        () if model.has_constraints() => Err(refusal("constraints on states, or preferences")),
        () if model
            .actions
            .iter()
            .any(|it| it.shown < it.parameters.len()) =>
        {
            Err(refusal("`:vars`"))
        }
        () => Ok(()),
    }
}

impl<'h> Rule<'h> {
    /// `goals` are further hints, by position.
    fn new(
        network: &'h Network,
        head: &'h [Term],
        inference: Option<&Inference<'_>>,
        goals: &[Vec<Formula>],
    ) -> Self {
        let count = network.variables.len();
        let end = network.subtasks.len();
        let query = |position: usize| {
            let conjuncts = if position == 0 {
                &network.precondition[..]
            } else {
                &[]
            };
            let wanted = network
                .subtasks
                .get(position)
                .map_or(Vec::new(), |it| slots(&it.terms).collect());
            let hints = inference
                .map_or(Vec::new(), |it| it.before(network, position))
                .into_iter()
                .map(Literal::into_formula)
                .chain(goals.get(position).into_iter().flatten().cloned());
            let query = Conjunction::partial(count, conjuncts, &hints.collect::<Vec<_>>(), wanted);
            query.requiring(slots(head).filter(|_| position == end))
        };
        let mut spent_at = vec![0; count];
        for (position, terms) in network
            .subtasks
            .iter()
            .map(|it| &it.terms[..])
            .chain([head])
            .enumerate()
        {
            for slot in slots(terms) {
                spent_at[slot] = position + 1;
            }
        }
        Self {
            network,
            head,
            precondition: Conjunction::partial(count, &network.precondition, &[], Vec::new()),
            queries: (0..=end).map(query).collect(),
            spent_at,
        }
    }
}

/// The first answers to a query, since all of them may be millions where one will do.
pub(super) struct Answers {
    pub(super) bindings: Vec<Vec<ObjectId>>,
    pub(super) has_more: bool,
}

fn gather(
    solve: impl FnOnce(&mut Visit<'_>) -> ControlFlow<()>,
    most: usize,
    go_on: &mut GoOn<'_>,
) -> Answers {
    let mut bindings = Vec::new();
    let flow = solve(&mut |answer| {
        bindings.extend(answer.map(<[ObjectId]>::to_vec));
        if bindings.len() < most && go_on() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    Answers {
        bindings,
        has_more: flow.is_break(),
    }
}

impl<'h> Progression<'h> {
    /// The initial state.
    pub(super) const START: u32 = 0;

    pub(super) fn new(hierarchy: &'h Hierarchy, lookahead: Lookahead) -> Result<Self, Error> {
        refuse_what_it_cannot_search(hierarchy)?;
        let conditions: Vec<_> = hierarchy
            .all_networks()
            .flat_map(|it| &it.precondition)
            .collect();
        let successors = Successors::with_conditions(&hierarchy.model, &conditions)?;
        let inference =
            (lookahead == Lookahead::On).then(|| Inference::new(hierarchy, successors.facts()));
        let mut rules = Vec::new();
        let mut rules_of = vec![Vec::new(); hierarchy.networks.tasks.len()];
        for method in hierarchy.networks.methods.values() {
            rules_of[method.task.index()].push(rules.len());
            rules.push(Rule::new(
                &method.network,
                &method.terms,
                inference.as_ref(),
                &[],
            ));
        }
        let goals = inference
            .as_ref()
            .map_or(Vec::new(), |_| deadlines(hierarchy));
        rules.push(Rule::new(&hierarchy.root, &[], inference.as_ref(), &goals));
        let states = IndexSet::from_iter([successors.initial_state()]);
        Ok(Self {
            hierarchy,
            successors,
            cost_per_step: hierarchy.model.step_costs().per_step,
            state_bytes: states[0].bytes(),
            states,
            rules,
            rules_of,
        })
    }

    pub(super) fn root(&self) -> usize {
        self.rules.len() - 1
    }

    pub(super) fn network(&self, rule: usize) -> &'h Network {
        self.rules[rule].network
    }

    /// Whether some values of the open variables make all these conditions hold.
    pub(super) fn can_hold(
        &self,
        variables: &[Variable],
        conjuncts: &[Formula],
        binding: &[ObjectId],
        state: u32,
    ) -> bool {
        let query = Conjunction::partial(variables.len(), conjuncts, &[], Vec::new());
        let state = &self.states[state as usize];
        let solve = |visit: &mut Visit<'_>| {
            query.solve(
                self.successors.facts(),
                variables,
                binding.to_vec(),
                state,
                visit,
            )
        };
        !gather(solve, 1, &mut || true).bindings.is_empty()
    }

    pub(super) fn rules_of(&self, task: TaskId) -> &[usize] {
        &self.rules_of[task.index()]
    }

    pub(super) fn bytes(&self) -> usize {
        self.successors.facts().bytes() + self.state_bytes
    }

    /// How many conjuncts of the goal do not hold.
    pub(super) fn open_goals(&self, state: u32) -> usize {
        self.successors.open_goals(&self.states[state as usize])
    }

    /// How many landmarks are still needed.
    pub(super) fn open_landmarks(&self, landmarks: &Landmarks, state: u32) -> u32 {
        landmarks.count(|fact| self.facts().holds(fact, &self.states[state as usize]))
    }

    /// What it is to use a rule.
    pub(super) fn refinement(&self, rule: usize) -> Refinement {
        if rule == self.root() {
            Refinement::Root
        } else {
            Refinement::Method(MethodId::new(rule))
        }
    }

    /// Turns any state of the flattened task into this one, with so many initial tasks done.
    pub(super) fn write_state(&self, state: u32, done: u32, task: &Task, flat: &mut State) {
        let first = first_initial_predicate(self.hierarchy);
        let holds = |fact: &GroundAtom| match fact.symbol.index() {
            predicate if predicate < self.hierarchy.model.predicates.len() => self
                .successors
                .facts()
                .holds(fact, &self.states[state as usize]),
            predicate => (first..first + done as usize).contains(&predicate),
        };
        let facts = task.facts().iter().zip((0..).map(FactId::new));
        let basic = facts.filter(|&(_, id)| !task.is_derived(id));
        let literals: Vec<_> = basic
            .map(|(fact, id)| questlab_task::Literal::new(id, holds(fact)))
            .collect();
        let fluents = task.fluents().iter().zip((0..).map(FluentId::new));
        let value = |(fluent, id)| {
            Some((
                id,
                self.successors
                    .value(fluent, &self.states[state as usize])?,
            ))
        };
        task.overwrite(
            flat,
            &literals,
            &fluents.filter_map(value).collect::<Vec<_>>(),
        );
    }

    pub(super) fn facts(&self) -> &Facts<'h> {
        self.successors.facts()
    }

    /// The facts that hold in a state, and the values.
    pub(super) fn lines(&self, state: u32) -> Vec<String> {
        let model = &self.hierarchy.model;
        let state = &self.states[state as usize];
        let mut lines: Vec<_> = self
            .facts()
            .of(state)
            .map(|fact| model.fact_text(fact))
            .collect();
        let fluents: BTreeSet<_> = model.values.keys().chain(state.changed_fluents()).collect();
        for fluent in fluents {
            let stating = |value| format!("(= {} {value})", model.fluent_text(fluent));
            lines.extend(self.successors.value(fluent, state).map(stating));
        }
        lines.sort();
        lines
    }

    /// The ways to extend a binding so that a rule's precondition holds.
    pub(super) fn admit(
        &self,
        rule: usize,
        binding: Vec<ObjectId>,
        state: u32,
        go_on: &mut GoOn<'_>,
    ) -> Vec<Vec<ObjectId>> {
        let Rule {
            network,
            precondition,
            ..
        } = &self.rules[rule];
        let state = &self.states[state as usize];
        let solve = |visit: &mut Visit<'_>| {
            precondition.solve(self.facts(), &network.variables, binding, state, visit)
        };
        gather(solve, usize::MAX, go_on).bindings
    }

    /// The arguments of a rule's own task, over its variables.
    pub(super) fn head(&self, rule: usize) -> &'h [Term] {
        self.rules[rule].head
    }

    /// A rule's variables when it is called with these arguments, if it can be.
    pub(super) fn open(&self, rule: usize, arguments: &[ObjectId]) -> Option<Vec<ObjectId>> {
        let Rule { network, head, .. } = &self.rules[rule];
        let mut binding = vec![UNBOUND; network.variables.len()];
        let has_values = network
            .variables
            .iter()
            .all(|it| !self.successors.facts().members(it.ty).is_empty());
        (has_values
            && unify(
                self.successors.facts(),
                &network.variables,
                head,
                arguments,
                &mut binding,
            ))
        .then_some(binding)
    }

    /// What a rule asks for at a position. `None` at its end.
    pub(super) fn next(&self, (rule, position): (usize, usize)) -> Option<Callee> {
        self.rules[rule]
            .network
            .subtasks
            .get(position)
            .map(|subtask| subtask.callee)
    }

    /// The bindings with which the rule can go on from a position.
    pub(super) fn arrive(
        &self,
        (rule, position): (usize, usize),
        binding: &[ObjectId],
        state: u32,
        most: usize,
        go_on: &mut GoOn<'_>,
    ) -> Answers {
        let Rule {
            network,
            queries,
            spent_at,
            ..
        } = &self.rules[rule];
        let query = &queries[position];
        let state = &self.states[state as usize];
        let mut answers = gather(
            |visit| {
                query.solve(
                    self.successors.facts(),
                    &network.variables,
                    binding.to_vec(),
                    state,
                    visit,
                )
            },
            most,
            go_on,
        );
        // Forgetting what is spent lets the search see that two ways here are alike.
        for binding in &mut answers.bindings {
            for (object, _) in binding
                .iter_mut()
                .zip(spent_at)
                .filter(|(_, at)| **at <= position)
            {
                *object = UNBOUND;
            }
        }
        answers
    }

    /// Those of the subtask at a position, or at the end those of the rule's own task.
    pub(super) fn arguments(
        &self,
        (rule, position): (usize, usize),
        binding: &[ObjectId],
    ) -> Vec<ObjectId> {
        let Rule { network, head, .. } = &self.rules[rule];
        let terms = network
            .subtasks
            .get(position)
            .map_or(*head, |subtask| &subtask.terms);
        terms.iter().map(|&term| term.resolve(binding)).collect()
    }

    /// The binding once the subtask at a position has been done with these arguments, if they fit.
    pub(super) fn resume(
        &self,
        (rule, position): (usize, usize),
        binding: &[ObjectId],
        arguments: &[ObjectId],
    ) -> Option<Vec<ObjectId>> {
        let network = self.rules[rule].network;
        let subtask = &network.subtasks[position];
        let mut parameters = self
            .hierarchy
            .parameters(subtask.callee)
            .iter()
            .zip(arguments);
        let mut binding = binding.to_vec();
        (parameters
            .all(|(parameter, &object)| self.successors.facts().has_type(object, parameter.ty))
            && unify(
                self.successors.facts(),
                &network.variables,
                &subtask.terms,
                arguments,
                &mut binding,
            ))
        .then_some(binding)
    }

    /// The ways to complete an action's arguments so that it applies.
    pub(super) fn instances(
        &self,
        action: ActionId,
        arguments: Vec<ObjectId>,
        state: u32,
        most: usize,
        go_on: &mut GoOn<'_>,
    ) -> Answers {
        let state = &self.states[state as usize];
        gather(
            |visit| self.successors.instances(action, arguments, state, visit),
            most,
            go_on,
        )
    }

    /// The state after an instance of an action, and its cost. `None` if an effect is undefined.
    pub(super) fn apply(
        &mut self,
        action: ActionId,
        arguments: &[ObjectId],
        state: u32,
    ) -> Option<(u32, f64)> {
        if self.hierarchy.model.actions[action.index()]
            .effects
            .is_empty()
        {
            return Some((state, self.cost_per_step));
        }
        let (next, cost) =
            self.successors
                .apply(action, arguments, &self.states[state as usize])?;
        let bytes = next.bytes();
        let (number, is_new) = self.states.insert_full(next);
        if is_new {
            self.state_bytes += bytes;
        }
        Some((number as u32, cost))
    }
}
