//! Partial states, and which variables a step and what follows it depend on.

use questlab_task::{Condition, FactId, FluentId, Literal, OpId, StateRef, Task, Test, Variable};

/// The values of some basic facts and some fluents.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PartialState {
    /// In ascending order.
    pub literals: Vec<Literal>,
    /// `None` is undefined.
    pub values: Vec<(FluentId, Option<f64>)>,
}

impl PartialState {
    /// Whether a state has these values.
    pub fn holds(&self, state: StateRef<'_>) -> bool {
        self.literals
            .iter()
            .all(|&literal| state.satisfies(literal))
            && self
                .values
                .iter()
                .all(|&(fluent, value)| state.value(fluent) == value)
    }

    /// Takes over a variable's value in a state. False if it has the variable already.
    pub(super) fn include(&mut self, variable: Variable, state: StateRef<'_>) -> bool {
        match variable {
            Variable::Fact(fact) => {
                let literal = Literal::new(fact, state.holds(fact));
                self.literals
                    .binary_search(&literal)
                    .map_err(|place| self.literals.insert(place, literal))
                    .is_err()
            }
            Variable::Fluent(fluent) => {
                let place = self
                    .values
                    .binary_search_by_key(&fluent, |&(known, _)| known);
                place
                    .map_err(|place| self.values.insert(place, (fluent, state.value(fluent))))
                    .is_err()
            }
        }
    }

    pub(super) fn variables(&self) -> Vec<Variable> {
        let facts = self
            .literals
            .iter()
            .map(|literal| Variable::Fact(literal.fact()));
        facts
            .chain(
                self.values
                    .iter()
                    .map(|&(fluent, _)| Variable::Fluent(fluent)),
            )
            .collect()
    }
}

pub(super) fn agree_on(variable: Variable, one: StateRef<'_>, other: StateRef<'_>) -> bool {
    match variable {
        Variable::Fact(fact) => one.holds(fact) == other.holds(fact),
        Variable::Fluent(fluent) => one.value(fluent) == other.value(fluent),
    }
}

/// Every list that it gives has only basic facts and fluents, perhaps with repeats.
pub(crate) struct Regression<'t> {
    task: &'t Task,
    /// By fact, what the bodies of its rules read.
    bodies: Vec<Vec<Variable>>,
}

/// Adds what makes a condition hold in a state. One part of a disjunction is enough.
fn witnesses(condition: &Condition, state: StateRef<'_>, out: &mut Vec<Variable>) {
    out.extend(
        condition
            .literals()
            .iter()
            .map(|literal| Variable::Fact(literal.fact())),
    );
    for test in condition.tests() {
        match test {
            Test::Any(options) => {
                let holding = options.iter().find(|option| option.holds(state));
                witnesses(holding.expect("the condition holds"), state, out);
            }
            Test::Compare(comparison) => {
                out.extend(comparison.fluents().into_iter().map(Variable::Fluent))
            }
        }
    }
}

impl<'t> Regression<'t> {
    pub(crate) fn new(task: &'t Task) -> Self {
        let mut bodies = vec![
            Vec::new();
            if task.rules().is_empty() {
                0
            } else {
                task.fact_count()
            }
        ];
        for rule in task.rules() {
            bodies[rule.head().index()].extend(rule.body().variables());
        }
        Self { task, bodies }
    }

    /// These variables, with those that decide a derived fact in its place.
    pub(crate) fn basic(&self, mut variables: Vec<Variable>) -> Vec<Variable> {
        let mut is_seen = vec![false; self.bodies.len()];
        let mut basic = Vec::new();
        while let Some(variable) = variables.pop() {
            match variable {
                Variable::Fact(fact) if self.task.is_derived(fact) => {
                    if is_seen
                        .get_mut(fact.index())
                        .is_some_and(|it| !std::mem::replace(it, true))
                    {
                        variables.extend(&self.bodies[fact.index()]);
                    }
                }
                _ => basic.push(variable),
            }
        }
        basic
    }

    /// What makes the goal hold in this state.
    pub(crate) fn of_goal(&self, state: StateRef<'_>) -> Vec<Variable> {
        let mut variables = Vec::new();
        witnesses(self.task.goal(), state, &mut variables);
        self.basic(variables)
    }

    /// What makes a step apply in this state, which includes that its numeric effects are defined.
    pub(crate) fn of_step(&self, op: OpId, state: StateRef<'_>) -> Vec<Variable> {
        let mut variables = Vec::new();
        witnesses(self.task.operator(op).precondition(), state, &mut variables);
        let effects = self
            .task
            .outcomes(op)
            .flat_map(|outcome| self.task.operator(outcome).effects());
        for effect in effects.filter(|effect| effect.is_numeric()) {
            variables.extend(effect.condition().variables());
            variables.extend(
                effect
                    .operands()
                    .into_iter()
                    .chain(effect.fluents())
                    .map(Variable::Fluent),
            );
        }
        self.basic(variables)
    }

    /// What decides these variables after an outcome, beyond what [`Self::of_step`] gives.
    pub(super) fn through(&self, outcome: OpId, later: &[Variable]) -> Vec<Variable> {
        let operator = self.task.operator(outcome);
        let sets = |literals: &[Literal], fact: FactId| {
            literals.iter().any(|literal| literal.fact() == fact)
        };
        let mut variables = Vec::new();
        for &variable in later {
            let Variable::Fact(fact) = variable else {
                variables.push(variable);
                continue;
            };
            if !sets(operator.literals(), fact) {
                variables.push(variable);
            }
            for effect in operator
                .effects()
                .iter()
                .filter(|effect| sets(effect.literals(), fact))
            {
                variables.extend(effect.condition().variables());
            }
        }
        self.basic(variables)
    }
}
