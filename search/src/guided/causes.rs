//! Which variables depend on which, through the operators that matter.

use questlab_pddl::Cancellation;
use questlab_task::{Condition, Literal, OpId, Operator, Task, Variable};
use std::collections::BTreeSet;

pub(super) type Variables = BTreeSet<Variable>;

#[derive(Clone, Default)]
pub(super) struct Links {
    pub(super) writers: Vec<OpId>,
    /// The operators whose precondition reads it.
    pub(super) readers: Vec<OpId>,
    /// What decides its next value. No abstraction may keep it without these.
    inputs: Vec<Variable>,
}

pub(super) struct Causes<'t> {
    pub(super) task: &'t Task,
    /// The operators that matter, lowest id first.
    pub(super) operators: Vec<OpId>,
    /// Those of the facts, and then those of the fluents.
    links: Vec<Links>,
    /// For each literal, whether some operator may make it true.
    is_made: Vec<bool>,
    /// The game's, for all that is built from these causes.
    cancellation: Option<&'t Cancellation>,
}

/// The literals that an operator may make true.
pub(super) fn made_by(operator: &Operator) -> impl Iterator<Item = Literal> {
    let conditional = operator
        .effects()
        .iter()
        .flat_map(|effect| effect.literals());
    operator.literals().iter().chain(conditional).copied()
}

pub(super) fn written_by(operator: &Operator) -> impl Iterator<Item = Variable> {
    let facts = made_by(operator).map(|literal| Variable::Fact(literal.fact()));
    let fluents = operator
        .effects()
        .iter()
        .flat_map(|effect| effect.fluents());
    facts.chain(fluents.map(Variable::Fluent))
}

impl<'t> Causes<'t> {
    pub(super) fn is_cancelled(&self) -> bool {
        self.cancellation.is_some_and(Cancellation::is_cancelled)
    }

    pub(super) fn new(
        task: &'t Task,
        operators: Vec<OpId>,
        cancellation: Option<&'t Cancellation>,
    ) -> Self {
        let links = vec![Links::default(); task.fact_count() + task.fluent_count()];
        let is_made = vec![false; 2 * task.fact_count()];
        let mut causes = Self {
            task,
            operators: Vec::new(),
            links,
            is_made,
            cancellation,
        };
        for &op in &operators {
            let operator = task.operator(op);
            for variable in operator.precondition().variables() {
                causes.links_mut(variable).readers.push(op);
            }
            for literal in made_by(operator) {
                causes.is_made[literal.index()] = true;
            }
            for variable in written_by(operator) {
                causes.links_mut(variable).writers.push(op);
            }
            for effect in operator.effects() {
                let mut inputs = effect.condition().variables();
                inputs.extend(effect.operands().into_iter().map(Variable::Fluent));
                let facts = effect
                    .literals()
                    .iter()
                    .map(|literal| Variable::Fact(literal.fact()));
                for variable in facts.chain(effect.fluents().map(Variable::Fluent)) {
                    causes.links_mut(variable).inputs.extend(&inputs);
                }
            }
        }
        for rule in task.rules() {
            causes
                .links_mut(Variable::Fact(rule.head()))
                .inputs
                .extend(rule.body().variables());
        }
        for links in &mut causes.links {
            links.readers.dedup();
            links.writers.dedup();
            links.inputs.sort_unstable();
            links.inputs.dedup();
        }
        causes.operators = operators;
        causes
    }

    fn index(&self, variable: Variable) -> usize {
        match variable {
            Variable::Fact(fact) => fact.index(),
            Variable::Fluent(fluent) => self.task.fact_count() + fluent.index(),
        }
    }

    pub(super) fn links(&self, variable: Variable) -> &Links {
        &self.links[self.index(variable)]
    }

    fn links_mut(&mut self, variable: Variable) -> &mut Links {
        let index = self.index(variable);
        &mut self.links[index]
    }

    pub(super) fn precondition(&self, op: OpId) -> &'t Condition {
        self.task.operator(op).precondition()
    }

    /// What an operator both needs and changes, and so what keeps it from repeating.
    pub(super) fn guards(&self, op: OpId) -> Vec<Variable> {
        let mut guards = self.precondition(op).variables();
        guards.retain(|&read| self.links(read).writers.binary_search(&op).is_ok());
        guards
    }

    /// What an operator needs and undoes, and nothing restores. So it applies only once.
    pub(super) fn used_up(&self, op: OpId) -> impl Iterator<Item = Literal> {
        let needs = self.precondition(op).literals().iter().copied();
        let effects = self.task.operator(op).literals();
        needs.filter(|need| !self.is_made[need.index()] && effects.contains(&need.negated()))
    }

    /// The variables of those.
    pub(super) fn one_way_guards(&self, op: OpId) -> Vec<Variable> {
        self.used_up(op)
            .map(|need| Variable::Fact(need.fact()))
            .collect()
    }

    /// The seeds, their inputs, and what `behind` gives for their writers, again and again.
    /// It leaves out `known`, and gives up past `most` variables.
    pub(super) fn closure(
        &self,
        seeds: impl IntoIterator<Item = Variable>,
        known: &Variables,
        most: usize,
        behind: impl Fn(OpId) -> Vec<Variable>,
    ) -> Option<Variables> {
        let mut agenda: Vec<_> = seeds.into_iter().collect();
        let mut closure = Variables::new();
        let mut seen = BTreeSet::new();
        while let Some(variable) = agenda.pop() {
            if known.contains(&variable) || !closure.insert(variable) {
                continue;
            } else if closure.len() > most {
                return None;
            }
            let links = self.links(variable);
            agenda.extend(&links.inputs);
            for &op in links.writers.iter().filter(|&&op| seen.insert(op)) {
                agenda.extend(behind(op));
            }
        }
        Some(closure)
    }

    /// The least set around the seeds that an abstraction may add to `known`.
    pub(super) fn with_inputs(
        &self,
        seeds: impl IntoIterator<Item = Variable>,
        known: &Variables,
    ) -> Variables {
        self.closure(seeds, known, usize::MAX, |_| Vec::new())
            .unwrap_or_default()
    }

    /// All that can affect the seeds, apart from `known`, unless that is more than `most`.
    pub(super) fn upstream(
        &self,
        seeds: impl IntoIterator<Item = Variable>,
        known: &Variables,
        most: usize,
    ) -> Option<Variables> {
        self.closure(seeds, known, most, |op| self.precondition(op).variables())
    }
}
