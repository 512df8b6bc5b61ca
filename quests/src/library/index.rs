//! `quests.toml`: its text, and the checks that need no grounding.

use super::definitions::{Compound, Goal, Operator, Order, Quest};
use indexmap::IndexMap;
use questlab_pddl::{Diagnostic, Error, Model, Query, QueryText, Source};
use serde::Deserialize;
use toml::Spanned;

pub(crate) const FORMAT: u32 = 1;
type Word = Spanned<String>;

/// A library of quests.
#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct IndexText {
    #[serde(rename = "format")]
    _format: Option<u32>,
    /// The quest that the story starts with.
    #[schemars(with = "String")]
    pub(crate) root: Word,
    /// The PDDL domain with every operator. The default is domain.pddl.
    pub(crate) domain: Option<String>,
    /// The PDDL problem with the objects and the initial state. The default is world.pddl.
    pub(crate) world: Option<String>,
    /// The planner's configuration, such as "astar,hadd,weight=5".
    #[schemars(with = "Option<String>")]
    pub(crate) search: Option<Word>,
    /// The states that the planner may expand for one goal.
    pub(crate) max_expansions: Option<u64>,
    /// Where actions have `:agents`, the one who is the player. The others act by themselves.
    #[schemars(with = "Option<String>")]
    player: Option<Word>,
    /// If given, each plan is drawn by the seed from those that cost up to so many times as much as the cheapest.
    #[schemars(with = "Option<f64>")]
    pub(crate) variety: Option<Spanned<f64>>,
    /// The actions that the player or the game may take outside the plan.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    mishaps: Vec<Word>,
    /// The assistant's words for each operator, with `{parameter}` for its arguments.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, String>")]
    texts: IndexMap<Word, Word>,
    /// The words for objects in those texts. The default is an object's own name.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, String>")]
    names: IndexMap<Word, String>,
    /// Each compound operator's sub-quest and arguments, such as "save-wife ?patient".
    #[serde(default)]
    #[schemars(with = "IndexMap<String, String>")]
    compounds: IndexMap<Word, Word>,
    #[schemars(with = "IndexMap<String, QuestText>")]
    quests: IndexMap<Word, QuestText>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct QuestText {
    /// Variables that the goals may use, such as "?patient - person".
    #[schemars(with = "Option<String>")]
    parameters: Option<Word>,
    /// The actions that its plans may use.
    #[schemars(with = "Vec<String>")]
    operators: Vec<Word>,
    /// If given, its plans use only these objects and its arguments.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    objects: Vec<Word>,
    /// Each goal as a PDDL formula.
    #[schemars(with = "IndexMap<String, String>")]
    goals: IndexMap<String, Word>,
    /// The author's words for each goal, once it is reached.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, String>")]
    endings: IndexMap<Word, String>,
    /// The first order whose condition holds applies. The default is the order of `goals`.
    #[serde(default)]
    orders: Vec<OrderText>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct OrderText {
    /// A condition on the player's scores. The default is always.
    #[schemars(with = "Option<String>")]
    when: Option<Word>,
    #[schemars(with = "Vec<String>")]
    goals: Spanned<Vec<Word>>,
}

/// The index with every name resolved.
pub(crate) struct Contents {
    pub(crate) root: usize,
    pub(crate) quests: IndexMap<String, Quest>,
    pub(crate) operators: IndexMap<String, Operator>,
    pub(crate) queries: Vec<Query>,
    pub(crate) names: IndexMap<String, String>,
    pub(crate) player: Option<String>,
}

struct Checker<'a> {
    source: &'a Source,
    text: &'a IndexText,
    model: &'a mut Model,
    operators: IndexMap<String, Operator>,
    objects: indexmap::IndexSet<String>,
    queries: Vec<Query>,
    errors: Vec<Diagnostic>,
}

impl Checker<'_> {
    fn reject<T>(&mut self, at: &Spanned<T>, diagnostic: Diagnostic) {
        self.errors
            .push(diagnostic.at(self.source.locate(at.span())));
    }

    fn unknown<'n>(
        &self,
        kind: &str,
        name: &str,
        at: &Word,
        known: impl Iterator<Item = &'n String>,
    ) -> Diagnostic {
        let unknown = Diagnostic::error(format!("there is no {kind} `{name}`"));
        unknown
            .suggesting(name, known.map(String::as_str))
            .at(self.source.locate(at.span()))
    }

    fn operator(&mut self, name: &Word) -> Option<usize> {
        let found = self.operators.get_index_of(&name.get_ref().to_lowercase());
        if found.is_none() {
            self.errors
                .push(self.unknown("action", name.get_ref(), name, self.operators.keys()));
        }
        found
    }

    fn object(&mut self, name: &Word) -> String {
        let object = name.get_ref().to_lowercase();
        if !self.objects.contains(&object) {
            self.errors
                .push(self.unknown("object", name.get_ref(), name, self.objects.iter()));
        }
        object
    }

    fn quest_named(&mut self, name: &str, at: &Word) -> Option<usize> {
        let found = self.text.quests.get_index_of(name);
        if found.is_none() {
            self.errors.push(self.unknown(
                "quest",
                name,
                at,
                self.text.quests.keys().map(Spanned::get_ref),
            ));
        }
        found
    }

    fn query(&mut self, variables: Option<&Word>, condition: Option<&Word>) -> usize {
        let mut text = QueryText::default();
        [text.variables, text.condition] = [variables, condition]
            .map(|part| part.map(|part| self.source.excerpt(part.span(), part.get_ref())));
        match self.model.read_query(&text) {
            Ok(query) => self.queries.push(query),
            Err(error) => self.errors.extend_from_slice(error.diagnostics()),
        }
        self.queries.len().saturating_sub(1)
    }

    fn quest(&mut self, name: &Word, text: &QuestText) -> Quest {
        if text.goals.is_empty() {
            self.reject(name, Diagnostic::error("a quest needs a goal"));
        }
        let mut goal_named = |name: &Word| {
            let found = text.goals.get_index_of(name.get_ref());
            if found.is_none() {
                self.errors
                    .push(self.unknown("goal", name.get_ref(), name, text.goals.keys()));
            }
            found
        };
        for name in text.endings.keys() {
            _ = goal_named(name);
        }
        let listed: Vec<Vec<_>> = text
            .orders
            .iter()
            .map(|order| {
                order
                    .goals
                    .get_ref()
                    .iter()
                    .filter_map(&mut goal_named)
                    .collect()
            })
            .collect();
        let mut orders = Vec::new();
        for (order, goals) in text.orders.iter().zip(listed) {
            if order.goals.get_ref().is_empty() {
                self.reject(
                    &order.goals,
                    Diagnostic::error("an order lists one goal or more"),
                );
            }
            orders.push(Order {
                condition: order.when.as_ref().map(|when| self.query(None, Some(when))),
                text: order.when.as_ref().map(|when| when.get_ref().clone()),
                goals,
            });
        }
        if orders.is_empty() {
            orders.push(Order {
                condition: None,
                text: None,
                goals: (0..text.goals.len()).collect(),
            });
        }
        let goal = |(name, formula): (&String, &Word)| Goal {
            name: name.clone(),
            query: self.query(text.parameters.as_ref(), Some(formula)),
            ending: text.endings.get(name.as_str()).cloned().unwrap_or_default(),
        };
        Quest {
            goals: text.goals.iter().map(goal).collect(),
            operators: text
                .operators
                .iter()
                .filter_map(|name| self.operator(name))
                .collect(),
            objects: text.objects.iter().map(|name| self.object(name)).collect(),
            orders,
            span: name.span(),
        }
    }

    fn compound(
        &mut self,
        name: &Word,
        call: &Word,
        quests: &IndexMap<String, Quest>,
    ) -> Option<()> {
        let operator = self.operator(name)?;
        let mut words = call.get_ref().trim_matches(['(', ')']).split_whitespace();
        let quest = self.quest_named(words.next().unwrap_or_default(), call)?;
        let mut arguments = Vec::new();
        for word in words.map(str::to_lowercase) {
            let parameters = &self.operators[operator].parameters;
            match parameters.iter().position(|parameter| *parameter == word) {
                Some(position) => arguments.push(position),
                None => self
                    .errors
                    .push(self.unknown("parameter", &word, call, parameters.iter())),
            }
        }
        let wanted = self
            .queries
            .get(quests[quest].goals.first()?.query)?
            .variables
            .len();
        if self.errors.is_empty() && wanted != arguments.len() {
            self.reject(
                call,
                Diagnostic::error(format!(
                    "the quest has {wanted} parameters, and this passes {}",
                    arguments.len()
                )),
            );
        }
        self.operators[operator].compound = Some(Compound {
            quest,
            arguments,
            span: call.span(),
        });
        Some(())
    }

    fn assistant_text(&mut self, name: &Word, text: &Word) -> Option<()> {
        let operator = self.operator(name)?;
        for (placeholder, _) in text
            .get_ref()
            .split('{')
            .skip(1)
            .filter_map(|rest| rest.split_once('}'))
        {
            let wanted = format!("?{placeholder}");
            let parameters = &self.operators[operator].parameters;
            if !parameters.contains(&wanted) {
                self.errors
                    .push(self.unknown("parameter", &wanted, text, parameters.iter()));
            }
        }
        self.operators[operator].text = Some(text.get_ref().clone());
        Some(())
    }
}

impl IndexText {
    pub(crate) fn resolve(&self, source: &Source, model: &mut Model) -> Result<Contents, Error> {
        let operator = |name: &str| {
            let parameters = model
                .parameters_of(name)
                .unwrap_or_default()
                .into_iter()
                .map(String::from)
                .collect();
            (
                name.to_owned(),
                Operator {
                    parameters,
                    text: None,
                    compound: None,
                    is_mishap: false,
                },
            )
        };
        let operators = model.action_names().map(operator).collect();
        let objects = model.object_names().map(String::from).collect();
        let mut checker = Checker {
            source,
            text: self,
            model,
            operators,
            objects,
            queries: Vec::new(),
            errors: Vec::new(),
        };
        let quests = self
            .quests
            .iter()
            .map(|(name, text)| (name.get_ref().clone(), checker.quest(name, text)))
            .collect();
        for (name, call) in &self.compounds {
            _ = checker.compound(name, call, &quests);
        }
        for (name, text) in &self.texts {
            _ = checker.assistant_text(name, text);
        }
        for name in &self.mishaps {
            match checker
                .operator(name)
                .map(|operator| &mut checker.operators[operator])
            {
                Some(Operator {
                    compound: Some(_), ..
                }) => checker.reject(
                    name,
                    Diagnostic::error("a mishap cannot be a compound operator"),
                ),
                Some(operator) => operator.is_mishap = true,
                None => {}
            }
        }
        let names = self
            .names
            .iter()
            .map(|(name, words)| (checker.object(name), words.clone()))
            .collect();
        let root = checker
            .quest_named(self.root.get_ref(), &self.root)
            .unwrap_or_default();
        let player = self.player.as_ref().map(|name| checker.object(name));
        if let Some(ratio) = self.variety.as_ref().filter(|it| *it.get_ref() < 1.0) {
            checker.reject(
                ratio,
                Diagnostic::error("`variety` is a ratio of costs from 1 up, such as 1.5"),
            );
        }
        Error::check(checker.errors)?;
        Ok(Contents {
            root,
            quests,
            operators: checker.operators,
            queries: checker.queries,
            names,
            player,
        })
    }
}
