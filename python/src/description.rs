//! A state by the names of its facts and values. It need not be one that the task can reach.

use crate::ground::Ground;
use questlab_pddl::{Diagnostic, Error, Model};
use questlab_task::{FluentId, Literal, State};
use std::collections::{BTreeMap, BTreeSet};

pub(crate) struct Description {
    /// All that hold among those of predicates that can change, and perhaps others.
    pub(crate) facts: BTreeSet<String>,
    /// The other fluents are as at the start.
    pub(crate) values: BTreeMap<String, f64>,
}

impl Description {
    /// Spells each name as the task does.
    pub(crate) fn read(
        ground: &Ground,
        facts: Vec<String>,
        values: BTreeMap<String, f64>,
    ) -> Result<Self, Error> {
        let model = ground.model();
        let fact = |text: String| {
            if ground.names().ids.contains_key(&text) {
                Ok(text)
            } else {
                model.fact_named(&text)
            }
        };
        let value = |(text, value): (String, f64)| {
            if !value.is_finite() {
                return Err(Diagnostic::error(format!(
                    "{text}: expected a finite number, and not {value}"
                ))
                .into());
            }
            Ok((model.fluent(&text)?.0, value))
        };
        Ok(Self {
            facts: facts.into_iter().map(fact).collect::<Result<_, Error>>()?,
            values: values
                .into_iter()
                .map(value)
                .collect::<Result<_, Error>>()?,
        })
    }

    /// `None` if it differs from the start in something that the grounder compiled away.
    pub(crate) fn within(&self, ground: &Ground) -> Option<State> {
        let names = ground.names();
        if !names.lasting.iter().all(|fact| self.facts.contains(fact)) {
            return None;
        }
        let mut state = ground.task.initial_state();
        let mut literals: Vec<_> = state
            .view()
            .facts()
            .map(|fact| Literal::new(fact, false))
            .collect();
        for fact in &self.facts {
            literals.extend(names.ids.get(fact)?.map(|id| Literal::new(id, true)));
        }
        let mut values = Vec::new();
        for (name, &value) in self
            .values
            .iter()
            .filter(|(name, value)| names.constants.get(*name) != Some(value))
        {
            values.push((
                FluentId::new(names.fluents.iter().position(|own| own == name)?),
                value,
            ));
        }
        ground.task.overwrite(&mut state, &literals, &values);
        Some(state)
    }

    /// The model, started in this state.
    pub(crate) fn model(&self, model: &Model) -> Result<Model, Error> {
        let mut model = model.clone();
        let can_change = model.changing_predicates();
        let is_derived = model.derived_predicates();
        model
            .init
            .retain(|fact, _| !can_change[fact.symbol.index()]);
        for text in &self.facts {
            let fact = model.read_fact(text)?;
            if !is_derived[fact.symbol.index()] {
                model.set_initial(fact, true);
            }
        }
        for (fluent, &value) in &self.values {
            model.set_value(fluent, value)?;
        }
        Ok(model)
    }
}
