//! The persona file: named measures of an episode, and each persona's weights for them.

use indexmap::IndexMap;
use questlab_pddl::{Diagnostic, Error, Model, Query, QueryText, Source};
use serde::Deserialize;
use std::collections::BTreeSet;
use std::ops::Range;
use toml::Spanned;

const FORMAT: u32 = 1;
const DEFAULT_MAX_STEPS: u32 = 100;
/// Traces and trees grow with the step limit, so it has one of its own.
const HIGHEST_MAX_STEPS: u32 = 100_000;
/// Keeps every sum of rewards finite.
const HIGHEST_WEIGHT: f64 = 1e12;

type WeightsText = IndexMap<Spanned<String>, Spanned<f64>>;

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct FileText {
    #[serde(rename = "format")]
    _format: Option<u32>,
    #[schemars(with = "Option<String>")]
    end: Option<Spanned<String>>,
    #[schemars(with = "Option<u32>")]
    max_steps: Option<Spanned<u32>>,
    #[schemars(with = "Option<String>")]
    optional_objects: Option<Spanned<String>>,
    #[schemars(with = "Option<Vec<String>>")]
    optional_actions: Option<Spanned<Vec<String>>>,
    /// Where actions have `:agents`, the one who is the player. The others act by themselves.
    #[schemars(with = "Option<String>")]
    player: Option<Spanned<String>>,
    measures: IndexMap<String, MeasureText>,
    #[schemars(with = "IndexMap<String, IndexMap<String, f64>>")]
    personas: Spanned<IndexMap<String, WeightsText>>,
    #[serde(default)]
    #[schemars(with = "IndexMap<String, String>")]
    aliases: IndexMap<String, Spanned<String>>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct MeasureText {
    counted: Timing,
    #[serde(rename = "for")]
    #[schemars(with = "Option<String>")]
    variables: Option<Spanned<String>>,
    #[schemars(with = "Option<String>")]
    formula: Option<Spanned<String>>,
    #[schemars(with = "Option<String>")]
    value: Option<Spanned<String>>,
    #[schemars(with = "Option<String>")]
    action: Option<Spanned<String>>,
}

/// When a measure is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
pub(crate) enum Timing {
    #[serde(rename = "at-end")]
    End,
    #[serde(rename = "each-state")]
    State,
    /// In the state that the step starts from.
    #[serde(rename = "per-step")]
    Step,
}

#[derive(Clone, Debug)]
pub(crate) struct Measure {
    pub(crate) name: String,
    pub(crate) timing: Timing,
    /// Counts only the steps of this action.
    pub(crate) action: Option<String>,
}

/// One of the [`Personas`] of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PersonaId(pub(crate) usize);

/// The contents of a persona file, checked against a model.
#[derive(Clone, Debug)]
pub struct Personas {
    source: Source,
    /// The keys that [`Self::text_for`] rewrites, and where their values stand.
    optional: Vec<(&'static str, Range<usize>)>,
    pub(crate) end: Option<Query>,
    pub(crate) max_steps: u32,
    pub(crate) player: Option<String>,
    pub(crate) measures: Vec<Measure>,
    /// One for each measure.
    pub(crate) queries: Vec<Query>,
    /// Each persona's weight for each measure.
    pub(crate) weights: IndexMap<String, Vec<f64>>,
    /// Every name of every persona.
    names: IndexMap<String, PersonaId>,
}

/// Gathers every error in the file.
struct Checker<'a> {
    source: &'a Source,
    model: &'a mut Model,
    errors: Vec<Diagnostic>,
}

impl Checker<'_> {
    fn reject<T>(&mut self, value: &Spanned<T>, diagnostic: Diagnostic) {
        self.errors
            .push(diagnostic.at(self.source.locate(value.span())));
    }

    fn query(&mut self, parts: [&Option<Spanned<String>>; 3]) -> Option<Query> {
        let excerpt = |text: &Spanned<String>| self.source.excerpt(text.span(), text.get_ref());
        let mut text = QueryText::default();
        [text.variables, text.condition, text.value] = parts.map(|part| part.as_ref().map(excerpt));
        let query = self.model.read_query(&text);
        query
            .map_err(|error| self.errors.extend_from_slice(error.diagnostics()))
            .ok()
    }

    fn measure(&mut self, name: &str, text: &MeasureText, actions: &[String]) -> Measure {
        let action = text.action.as_ref().map(|written| {
            let action = written.get_ref().to_lowercase();
            if text.counted != Timing::Step {
                self.reject(
                    written,
                    Diagnostic::error("`action` needs `counted = \"per-step\"`"),
                );
            } else if !actions.contains(&action) {
                let unknown = Diagnostic::error(format!("there is no action `{action}`"));
                self.reject(
                    written,
                    unknown.suggesting(&action, actions.iter().map(|a| &**a)),
                );
            }
            action
        });
        Measure {
            name: name.to_owned(),
            timing: text.counted,
            action,
        }
    }

    fn weights(&mut self, given: &WeightsText, measures: &[Measure]) -> Vec<f64> {
        let mut weights = vec![0.0; measures.len()];
        for (name, weight) in given {
            match measures
                .iter()
                .position(|measure| measure.name == *name.get_ref())
            {
                Some(index) if weight.get_ref().abs() <= HIGHEST_WEIGHT => {
                    weights[index] = *weight.get_ref()
                }
                Some(_) => self.reject(
                    weight,
                    Diagnostic::error("a weight lies between -1e12 and 1e12"),
                ),
                None => {
                    let unknown = Diagnostic::error(format!("there is no measure `{name}`"));
                    self.reject(
                        name,
                        unknown.suggesting(name.get_ref(), measures.iter().map(|m| &*m.name)),
                    );
                }
            }
        }
        weights
    }
}

impl Personas {
    /// The JSON Schema of a persona file.
    pub fn schema() -> String {
        format!("{:#}\n", schemars::schema_for!(FileText).to_value())
    }

    /// Reads a persona file for a model.
    pub fn read(source: &Source, model: &mut Model) -> Result<Self, Error> {
        Self::read_for_space(source, model, &[])
    }

    /// Reads a persona file for the base of a space, whose fragments bring `more_actions`.
    pub fn read_for_space(
        source: &Source,
        model: &mut Model,
        more_actions: &[&str],
    ) -> Result<Self, Error> {
        let text: FileText = source.parse_toml(FORMAT)?;
        let actions = model.action_names().chain(more_actions.iter().copied());
        let optional_actions = text
            .optional_actions
            .iter()
            .flat_map(|names| names.get_ref());
        let actions = actions.chain(optional_actions.map(String::as_str));
        let actions: Vec<_> = actions.map(str::to_lowercase).collect();
        if let Some(objects) = &text.optional_objects {
            model.read_optional_objects(&source.excerpt(objects.span(), objects.get_ref()))?;
        }
        let mut checker = Checker {
            source,
            model,
            errors: Vec::new(),
        };
        let end = text
            .end
            .as_ref()
            .and_then(|_| checker.query([&None, &text.end, &None]));
        let mut measures = Vec::new();
        let mut queries = Vec::new();
        for (name, measure) in &text.measures {
            measures.push(checker.measure(name, measure, &actions));
            queries.extend(checker.query([&measure.variables, &measure.formula, &measure.value]));
        }
        let weights = text.personas.get_ref().iter();
        let weights = weights
            .map(|(name, given)| (name.clone(), checker.weights(given, &measures)))
            .collect();
        let own_names = text.personas.get_ref().keys().cloned();
        let mut names: IndexMap<_, _> = own_names.zip((0..).map(PersonaId)).collect();
        for (alias, target) in &text.aliases {
            match names
                .get(target.get_ref())
                .filter(|_| !names.contains_key(alias))
            {
                Some(&persona) => _ = names.insert(alias.clone(), persona),
                None => checker.reject(
                    target,
                    Diagnostic::error("an alias is a new name for a persona of this file"),
                ),
            }
        }
        if text.personas.get_ref().is_empty() {
            checker.reject(
                &text.personas,
                Diagnostic::error("the file defines no persona"),
            );
        }
        if let Some(steps) = &text.max_steps
            && !(1..=HIGHEST_MAX_STEPS).contains(steps.get_ref())
        {
            let message = format!("`max_steps` lies between 1 and {HIGHEST_MAX_STEPS}");
            checker.reject(steps, Diagnostic::error(message));
        }
        let player = text
            .player
            .as_ref()
            .map(|name| name.get_ref().to_lowercase());
        if let Some((name, written)) = player.as_ref().zip(text.player.as_ref())
            && checker.model.object_named(name).is_none()
        {
            let unknown = Diagnostic::error(format!("there is no object `{name}`"))
                .suggesting(name, checker.model.object_names());
            checker.reject(written, unknown);
        }
        Error::check(checker.errors)?;
        let max_steps = text
            .max_steps
            .map_or(DEFAULT_MAX_STEPS, Spanned::into_inner);
        let objects = text
            .optional_objects
            .map(|objects| ("optional_objects", objects.span()));
        let actions = text
            .optional_actions
            .map(|actions| ("optional_actions", actions.span()));
        Ok(Self {
            source: source.clone(),
            optional: objects.into_iter().chain(actions).collect(),
            end,
            max_steps,
            player,
            measures,
            queries,
            weights,
            names,
        })
    }

    /// The file that they were read from.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The file's text for one world of a space, so that it works beside that world's own files.
    /// It lists the objects and actions that the personas name and the world lacks.
    pub fn text_for(&self, world: &Model) -> String {
        let objects = world.absent_objects();
        let named = self
            .measures
            .iter()
            .filter_map(|measure| measure.action.as_deref());
        let actions: BTreeSet<_> = named
            .filter(|&action| world.action_names().all(|known| known != action))
            .collect();
        let values = [
            (
                "optional_objects",
                (!objects.is_empty()).then(|| toml::Value::from(objects)),
            ),
            (
                "optional_actions",
                (!actions.is_empty()).then(|| Vec::from_iter(actions).into()),
            ),
        ];
        let edit = |(key, value): (&str, Option<toml::Value>)| {
            let value = value?;
            Some(
                match self.optional.iter().find(|(written, _)| *written == key) {
                    Some((_, old)) => (old.clone(), value.to_string()),
                    None => (0..0, format!("{key} = {value}\n")),
                },
            )
        };
        let mut edits: Vec<_> = values.into_iter().filter_map(edit).collect();
        edits.sort_by_key(|(range, _)| range.start);
        let mut text = self.source.text().to_owned();
        for (range, new) in edits.into_iter().rev() {
            text.replace_range(range, &new);
        }
        text
    }

    /// Whether these personas all rank every two plays alike, since their weights are in proportion.
    pub fn are_alike(&self, personas: &[PersonaId]) -> bool {
        let scaled = |persona: &PersonaId| {
            let weights = &self.weights[persona.0];
            let largest = weights
                .iter()
                .fold(f64::MIN_POSITIVE, |most, weight| weight.abs().max(most));
            weights.iter().map(move |weight| weight / largest)
        };
        let is_same = |pair: &[PersonaId]| {
            scaled(&pair[0])
                .zip(scaled(&pair[1]))
                .all(|(one, other)| (one - other).abs() < 1e-12)
        };
        personas.windows(2).all(is_same)
    }

    /// The formulas of the measures and of the end condition, for the lints.
    pub fn formulas(&self) -> Vec<Query> {
        self.queries.iter().chain(&self.end).cloned().collect()
    }

    /// A persona's name.
    pub fn name(&self, persona: PersonaId) -> &str {
        self.weights
            .get_index(persona.0)
            .expect("a persona of this file")
            .0
    }

    /// The personas with these names or aliases, or all of them if no name is given.
    pub fn select(&self, names: &[String]) -> Result<Vec<PersonaId>, Error> {
        if names.is_empty() {
            return Ok((0..self.weights.len()).map(PersonaId).collect());
        }
        let known = || self.names.keys().map(String::as_str);
        let find = |(position, name): (usize, &String)| match self.names.get(name) {
            Some(_) if names[..position].contains(name) => {
                Err(Diagnostic::error(format!("persona `{name}` is listed twice")).into())
            }
            Some(&persona) => Ok(persona),
            None => Err(Diagnostic::error(format!("there is no persona `{name}`"))
                .in_file(self.source.name())
                .suggesting(name, known())
                .with_help(format!(
                    "the personas are {}",
                    known().collect::<Vec<_>>().join(", ")
                ))
                .into()),
        };
        names.iter().enumerate().map(find).collect()
    }
}
