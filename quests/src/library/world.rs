//! The world as it stands. It is grounded once, with every quest's operators and the mishaps, so
//! that monitoring is bit operations. Only a change that no action could make grounds it again.

use super::definitions::{Definitions, Order};
use super::undoing::Undoing;
use crate::Change;
use crate::scores::{COUNT, Scores, all_names, is_score};
use indexmap::IndexMap;
use questlab_pddl::hash::hash_words;
use questlab_pddl::{Diagnostic, Error, Model};
use questlab_search::story::Cast;
use questlab_task::{
    Condition, FactId, FluentId, GroundOptions, Literal, OpId, Policy, State, StateRef, Task,
};
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Debug)]
pub(crate) struct Grounding {
    pub(crate) model: Model,
    pub(crate) task: Task,
    /// Where actions have `:agents`. Its operators are the task's.
    pub(crate) cast: Option<Cast>,
    pub(crate) facts: HashMap<String, FactId>,
    pub(crate) fluents: HashMap<String, FluentId>,
    pub(crate) steps: HashMap<String, OpId>,
    /// For each step, its operator's position in the library.
    pub(crate) operator_of: Vec<usize>,
    /// The steps of each operator, by their last argument.
    by_operator: Vec<IndexMap<String, Vec<OpId>>>,
    pub(crate) mishaps: Vec<OpId>,
    pub(crate) undoing: Undoing,
    /// The fluent of each score that something reads.
    pub(crate) scores: [Option<FluentId>; COUNT],
}

#[derive(Clone, Debug)]
pub(crate) struct World {
    pub(crate) grounding: Arc<Grounding>,
    pub(crate) state: State,
    pub(crate) scores: Scores,
    pub(crate) added: Arc<Additions>,
}

/// What the game has brought in, beyond facts and values.
#[derive(Clone, Debug, Default)]
pub(crate) struct Additions {
    /// With their types.
    pub(crate) objects: IndexMap<String, String>,
    pub(crate) names: IndexMap<String, String>,
}

impl Grounding {
    /// Stands for a state by its names, so that it can be saved. It has 53 bits, which any reader of JSON keeps.
    pub(crate) fn digest(&self, state: StateRef<'_>) -> u64 {
        let of_name = |name: String| hash_words(name.bytes().map(u64::from));
        let facts = state.facts().map(|fact| of_name(self.task.fact_name(fact)));
        let fluents = (0..self.task.fluent_count()).map(FluentId::new);
        let values = fluents.filter_map(|it| {
            Some(hash_words([
                of_name(self.task.fluent_name(it)),
                state.value(it)?.to_bits(),
            ]))
        });
        facts.chain(values).fold(0, u64::wrapping_add) >> 11
    }

    pub(crate) fn new(
        mut model: Model,
        library: &Definitions,
        scores: &Scores,
    ) -> Result<Self, Error> {
        for (name, value) in scores.named() {
            // A library declares only the scores that it reads.
            let _ = model.set_value(&name, value);
        }
        let mut options = GroundOptions::from(Policy::Playtesting).with_chance();
        options.open_functions = all_names().map(String::from).into();
        let player = library
            .player
            .as_ref()
            .and_then(|name| model.object_named(name));
        let cast = model
            .is_story()
            .then(|| Cast::ground(&model, &library.queries, player, &options))
            .transpose()?;
        let task = match &cast {
            Some(cast) => cast.story().task().clone(),
            None => Task::ground(&model, &library.queries, &options)?,
        };
        let ops = || (0..task.operators().len()).map(OpId::new);
        let operator_of: Vec<_> = ops()
            .map(|op| {
                library
                    .operators
                    .get_index_of(task.action_name(op))
                    .expect("every action is listed")
            })
            .collect();
        let mut by_operator = vec![IndexMap::<_, Vec<_>>::new(); library.operators.len()];
        for op in ops() {
            by_operator[operator_of[op.index()]]
                .entry(
                    task.operator_arguments(op)
                        .last()
                        .unwrap_or_default()
                        .to_owned(),
                )
                .or_default()
                .push(op);
        }
        let fluents: HashMap<_, _> = (0..task.fluent_count())
            .map(FluentId::new)
            .map(|fluent| (task.fluent_name(fluent), fluent))
            .collect();
        let scores = all_names().map(|name| fluents.get(&format!("({name})")).copied());
        for op in ops() {
            let mut changed = task
                .operator(op)
                .effects()
                .iter()
                .flat_map(|effect| effect.fluents());
            let fault = match () {
                () if !task.is_certain(op)
                    && library.operators[operator_of[op.index()]]
                        .compound
                        .is_some() =>
                {
                    "has several outcomes, but is compound. Leave chance to the steps of its sub-quest"
                }
                () if task.operator(op).least_cost() < 0.0 => "has a negative cost",
                () if changed.any(|fluent| scores.contains(&Some(fluent))) => {
                    "changes a score of the player, which only the game may do"
                }
                () => continue,
            };
            return Err(
                Diagnostic::error(format!("{} {fault}", task.operator_name(op)))
                    .in_file(model.sources()[0].name())
                    .into(),
            );
        }
        Ok(Self {
            facts: (0..task.fact_count())
                .map(FactId::new)
                .map(|fact| (task.fact_name(fact), fact))
                .collect(),
            steps: ops().map(|op| (task.operator_name(op), op)).collect(),
            mishaps: ops()
                .filter(|op| library.operators[operator_of[op.index()]].is_mishap)
                .filter(|&op| cast.as_ref().is_none_or(|it| it.is_players(op)))
                .collect(),
            undoing: Undoing::new(library, &task, &operator_of),
            fluents,
            scores,
            operator_of,
            by_operator,
            model,
            task,
            cast,
        })
    }

    /// Why a step that applies is not the player's to take, if it is not.
    pub(crate) fn objection(&self, state: &State, step: OpId) -> Option<String> {
        let cast = self.cast.as_ref()?;
        let name = self.task.operator_name(step);
        if !cast.is_players(step) {
            return Some(format!(
                "{name} is a character's step, which only the manager takes"
            ));
        }
        let objector = self.model.object_name(cast.objector(state, step)?);
        Some(format!("{objector} has no reason to agree to {name}"))
    }

    /// The steps that a quest's plans may use, lowest id first.
    pub(crate) fn steps_of(
        &self,
        library: &Definitions,
        quest: usize,
        arguments: &[String],
    ) -> Vec<OpId> {
        let quest = &library.quests[quest];
        let mut steps: Vec<OpId> = Vec::new();
        for by_argument in quest
            .operators
            .iter()
            .map(|&operator| &self.by_operator[operator])
        {
            if quest.objects.is_empty() {
                steps.extend(by_argument.values().flatten());
            } else {
                let scope = quest
                    .objects
                    .iter()
                    .chain(arguments)
                    .map(String::as_str)
                    .chain([""]);
                let is_in_scope = |name: &str| {
                    quest.objects.contains(name)
                        || arguments.iter().any(|argument| argument == name)
                };
                steps.extend(
                    scope
                        .filter_map(|name| by_argument.get(name))
                        .flatten()
                        .filter(|&&op| self.task.operator_arguments(op).all(is_in_scope)),
                );
            }
        }
        steps.retain(|&op| self.cast.as_ref().is_none_or(|it| it.is_players(op)));
        steps.sort_unstable();
        steps.dedup();
        steps
    }

    /// A goal or an order's condition. `None` if it can never hold.
    pub(crate) fn condition(&self, query: usize, arguments: &[String]) -> Option<&Condition> {
        let mut instances = self.task.queries()[query].iter();
        instances
            .find(|instance| arguments.is_empty() || self.task.arguments_of(instance) == arguments)
            .map(|instance| instance.condition())
    }

    pub(crate) fn order_in(&self, orders: &[Order], state: StateRef<'_>) -> Option<usize> {
        orders.iter().position(|order| {
            order.condition.is_none_or(|query| {
                self.condition(query, &[])
                    .is_some_and(|when| when.holds(state))
            })
        })
    }

    pub(crate) fn write_scores(&self, scores: &Scores, state: &mut State) {
        let values: Vec<_> = self
            .scores
            .iter()
            .zip(scores.0)
            .filter_map(|(fluent, value)| Some(((*fluent)?, value)))
            .collect();
        self.task.overwrite(state, &[], &values);
    }

    pub(crate) fn literal_text(&self, literal: Literal) -> String {
        let fact = self.task.fact_name(literal.fact());
        if literal.value() {
            fact
        } else {
            format!("(not {fact})")
        }
    }

    /// What a condition that fails is missing, in words that follow "needs".
    pub(crate) fn lack(&self, condition: &Condition, state: StateRef<'_>) -> String {
        let mut unmet = condition
            .literals()
            .iter()
            .filter(|&&literal| !state.satisfies(literal));
        let mut lack = unmet.next().map(|&literal| self.literal_text(literal));
        condition.for_each_comparison(&mut |comparison| {
            if let Some(&fluent) = comparison
                .fluents()
                .first()
                .filter(|_| lack.is_none() && !comparison.holds(state))
            {
                let value = state
                    .value(fluent)
                    .map_or("undefined".into(), |value| value.to_string());
                lack = Some(format!(
                    "another {}, which by then is {value}",
                    self.task.fluent_name(fluent)
                ));
            }
        });
        lack.unwrap_or_else(|| "a condition that does not hold".into())
    }
}

impl World {
    pub(crate) fn new(grounding: Arc<Grounding>, scores: Scores) -> Self {
        let mut state = grounding.task.initial_state();
        grounding.write_scores(&scores, &mut state);
        Self {
            grounding,
            state,
            scores,
            added: Arc::default(),
        }
    }

    pub(crate) fn model(&self) -> Model {
        self.grounding
            .task
            .model_at(&self.grounding.model, self.state.view())
    }

    /// Makes the change. True if that took a new grounding, with other ids.
    pub(crate) fn change(&mut self, change: &Change, library: &Definitions) -> Result<bool, Error> {
        let grown = self.add_objects(change)?;
        let Grounding {
            model,
            task,
            facts,
            fluents,
            ..
        } = &*self.grounding;
        let model = grown.as_ref().unwrap_or(model);
        let stated = || {
            change
                .remove
                .iter()
                .map(|fact| (fact, false))
                .chain(change.add.iter().map(|fact| (fact, true)))
        };
        let mut literals = Vec::new();
        let mut values = Vec::new();
        let mut is_foreseen = grown.is_none();
        for (text, value) in stated() {
            let (name, constant) = model.fact(text)?;
            literals.extend(facts.get(&name).map(|&fact| Literal::new(fact, value)));
            is_foreseen &= facts.contains_key(&name) || constant == value;
        }
        for (text, &value) in &change.set {
            let (name, constant) = model.fluent(text)?;
            if is_score(&name) || !value.is_finite() {
                return Err(Diagnostic::error(format!("{name} cannot be set to {value} here: values are finite, and scores have their own message")).into());
            }
            values.extend(fluents.get(&name).map(|&fluent| (fluent, value)));
            is_foreseen &= fluents.contains_key(&name) || constant == Some(value);
        }
        if is_foreseen {
            task.overwrite(&mut self.state, &literals, &values);
        } else {
            let mut model = task.model_at(model, self.state.view());
            stated().try_for_each(|(fact, value)| model.set_fact(fact, value))?;
            change
                .set
                .iter()
                .try_for_each(|(fluent, &value)| model.set_value(fluent, value))?;
            let grounding = Arc::new(Grounding::new(model, library, &self.scores)?);
            *self = Self {
                added: Arc::clone(&self.added),
                ..Self::new(grounding, self.scores)
            };
        }
        Ok(!is_foreseen)
    }

    /// Notes the objects and names of a change, and gives the model with them if it has objects.
    fn add_objects(&mut self, change: &Change) -> Result<Option<Model>, Error> {
        let mut grown = None;
        for (name, ty) in &change.objects {
            let name = grown
                .get_or_insert_with(|| self.grounding.model.clone())
                .ensure_object(name, ty)?;
            Arc::make_mut(&mut self.added)
                .objects
                .insert(name, ty.clone());
        }
        let model = grown.as_ref().unwrap_or(&self.grounding.model);
        for (name, words) in &change.names {
            let object = name.to_lowercase();
            if !model.object_names().any(|known| known == object) {
                let unknown = Diagnostic::error(format!("there is no object `{name}`"));
                return Err(unknown.suggesting(&object, model.object_names()).into());
            }
            Arc::make_mut(&mut self.added)
                .names
                .insert(object, words.clone());
        }
        Ok(grown)
    }

    /// Whether a fact holds, by name.
    pub(crate) fn holds(&self, fact: &str) -> bool {
        match self.grounding.facts.get(fact) {
            Some(&fact) => self.state.view().holds(fact),
            None => self
                .grounding
                .model
                .fact(fact)
                .is_ok_and(|(_, holds)| holds),
        }
    }

    pub(crate) fn value(&self, fluent: &str) -> Option<f64> {
        match self.grounding.fluents.get(fluent) {
            Some(&fluent) => self.state.view().value(fluent),
            None => self.grounding.model.fluent(fluent).ok()?.1,
        }
    }
}
