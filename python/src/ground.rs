//! A ground task, and the names of its parts. It keeps every action, whether or not the goal needs it.

use crate::task::Task;
use crate::waiting::grounding;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use questlab_pddl::hash::hash_words;
use questlab_pddl::{Error, Model};
use questlab_search::planner::Limits;
use questlab_task::{FactId, FluentId, Policy, StateRef};
use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;

pub(crate) struct Ground {
    pub(crate) source: Task,
    pub(crate) task: questlab_task::Task,
    names: OnceLock<Names>,
    identity: OnceLock<String>,
    /// One object, so that a pickle of many states holds it once.
    pub(crate) texts: PyOnceLock<Py<PyAny>>,
}

/// The grounder compiles away what never changes, but users still ask about it.
pub(crate) struct Names {
    pub(crate) facts: Vec<String>,
    /// `None` for one that always holds.
    pub(crate) ids: HashMap<String, Option<FactId>>,
    /// Those that always hold in this task, though some action changes facts of their predicate.
    pub(crate) lasting: Vec<String>,
    pub(crate) fluents: Vec<String>,
    pub(crate) constants: BTreeMap<String, f64>,
    /// A state's hash is a sum over its names, so it does not depend on how they were numbered.
    fact_hashes: Vec<u64>,
    fluent_hashes: Vec<u64>,
    constant_hash: u64,
}

fn hash_of(name: &String) -> u64 {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    hasher.finish()
}

impl Names {
    fn new(model: &Model, task: &questlab_task::Task) -> Self {
        let facts: Vec<_> = (0..task.fact_count())
            .map(|at| task.fact_name(FactId::new(at)))
            .collect();
        let stated = model.initial_facts().map(|fact| model.fact_text(fact));
        let at_start = stated.chain(model.derived_lines()).map(|name| (name, None));
        let changing = (0..)
            .zip(&facts)
            .map(|(at, name)| (name.clone(), Some(FactId::new(at))));
        let ids: HashMap<_, _> = at_start.chain(changing).collect();
        let can_change = model.changing_predicates();
        let changeable = model
            .initial_facts()
            .filter(|fact| can_change[fact.symbol.index()]);
        let fluents: Vec<_> = (0..task.fluent_count())
            .map(|at| task.fluent_name(FluentId::new(at)))
            .collect();
        let mut constants: BTreeMap<_, _> = model
            .values
            .iter()
            .map(|(fluent, stated)| (model.fluent_text(fluent), stated.value))
            .collect();
        for name in fluents.iter().map(String::as_str).chain(["(total-cost)"]) {
            constants.remove(name);
        }
        let of_facts = ids
            .iter()
            .filter(|(_, id)| id.is_none())
            .map(|(name, _)| hash_of(name));
        let of_values = constants
            .iter()
            .map(|(name, value)| hash_words([hash_of(name), value.to_bits()]));
        Self {
            lasting: changeable
                .map(|fact| model.fact_text(fact))
                .filter(|name| ids[name].is_none())
                .collect(),
            fact_hashes: facts.iter().map(hash_of).collect(),
            fluent_hashes: fluents.iter().map(hash_of).collect(),
            constant_hash: of_facts.chain(of_values).fold(0, u64::wrapping_add),
            facts,
            ids,
            fluents,
            constants,
        }
    }

    pub(crate) fn hash(&self, state: StateRef<'_>) -> u64 {
        let of_facts = state.facts().map(|fact| self.fact_hashes[fact.index()]);
        let of_value = |(at, &name)| {
            Some(hash_words([
                name,
                state.value(FluentId::new(at))?.to_bits(),
            ]))
        };
        let of_values = self.fluent_hashes.iter().enumerate().filter_map(of_value);
        of_facts
            .chain(of_values)
            .fold(self.constant_hash, u64::wrapping_add)
    }
}

impl Ground {
    pub(crate) fn new(source: Task, limits: &Limits) -> Result<Self, Error> {
        let options = grounding(Policy::Playtesting, limits).with_chance();
        Ok(Self {
            task: questlab_task::Task::ground(source.model()?, &[], &options)?,
            source,
            names: OnceLock::new(),
            identity: OnceLock::new(),
            texts: PyOnceLock::new(),
        })
    }

    pub(crate) fn model(&self) -> &Model {
        self.source.problem.model()
    }

    pub(crate) fn names(&self) -> &Names {
        self.names
            .get_or_init(|| Names::new(self.model(), &self.task))
    }

    /// All of the task but its start. Only states that agree in this can be equal.
    pub(crate) fn identity(&self) -> &str {
        self.identity.get_or_init(|| {
            let mut model = self.model().clone();
            model.init.clear();
            model.values.clear();
            model.domain_pddl() + &model.problem_pddl()
        })
    }

    /// Rows of 32-bit floats in this machine's order: each fact as 0 or 1, and then each fluent.
    pub(crate) fn write_row(&self, state: StateRef<'_>, out: &mut Vec<u8>) {
        let facts = (0..self.task.fact_count()).map(|at| f32::from(state.holds(FactId::new(at))));
        let values = (0..self.task.fluent_count()).map(|at| {
            state
                .value(FluentId::new(at))
                .map_or(f32::NAN, |it| it as f32)
        });
        out.extend(facts.chain(values).flat_map(f32::to_ne_bytes));
    }
}
