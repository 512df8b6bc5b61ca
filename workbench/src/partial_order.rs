//! A plan's partial order, as data and as a picture.

use crate::draw::diagram::{Arrow, Node, draw};
use crate::reasons::StepReason;
use indexmap::IndexSet;
use questlab_search::causal::PartialOrder;
use questlab_task::Task;
use schemars::JsonSchema;
use serde::Serialize;

/// An arrow shows so many of its facts.
const FACTS_SHOWN: usize = 3;
/// One for each character, in turn.
const FILLS: [&str; 6] = [
    "#fde3c4", "#d9e8fb", "#ecdcf5", "#fbf3bf", "#f9d7dc", "#d3f0ee",
];

/// Steps are numbered from 1. Number 0 is the start, and the number after the last step is the goal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct CausalLink {
    /// What makes the fact true.
    pub from: usize,
    /// What needs it.
    pub to: usize,
    /// The fact, or its negation.
    pub fact: String,
}

/// What must come before what. Every order of the steps that keeps to it is a plan too.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PlanOrder {
    /// The causal links, without those by facts that never change.
    pub links: Vec<CausalLink>,
    /// The pairs from which all of the order follows, by the numbers of a link.
    pub orderings: Vec<[usize; 2]>,
}

impl PlanOrder {
    /// The most steps in a picture.
    pub const MAX_STEPS: usize = 300;
    /// What a comment on it starts with.
    pub(crate) const HEADING: &str = "order: ";

    pub(crate) fn new(task: &Task, order: &PartialOrder) -> Self {
        let link = |link: &questlab_search::causal::Link| {
            let fact = task.fact_name(link.literal.fact());
            CausalLink {
                from: link.from,
                to: link.to,
                fact: if link.literal.value() {
                    fact
                } else {
                    format!("(not {fact})")
                },
            }
        };
        Self {
            links: order.links.iter().map(link).collect(),
            orderings: order.orderings.clone(),
        }
    }

    fn facts(&self, pair: [usize; 2]) -> Vec<String> {
        self.links
            .iter()
            .filter(|it| [it.from, it.to] == pair)
            .map(|it| it.fact.clone())
            .collect()
    }

    /// One for each ordering between two of so many steps.
    pub(crate) fn lines(&self, steps: usize) -> impl Iterator<Item = String> {
        let line = |&[from, to]: &[usize; 2]| {
            let facts = self.facts([from, to]);
            let cause = if facts.is_empty() {
                String::new()
            } else {
                format!(", for {}", facts.join(" "))
            };
            format!("{}{from} before {to}{cause}", Self::HEADING)
        };
        self.orderings
            .iter()
            .filter(move |&&[from, to]| from > 0 && to <= steps)
            .map(line)
    }

    /// One SVG image, in which each character's steps have a colour, and say what they are for. `None` if it is too large.
    pub fn svg(&self, steps: &[String], reasons: &[StepReason]) -> Option<String> {
        let characters: IndexSet<_> = reasons.iter().map(|it| &it.agent).collect();
        let end = |title: &str| Node {
            title: title.into(),
            details: Vec::new(),
            fill: "#dcefe0",
        };
        let mut nodes = vec![end("start")];
        for (number, step) in (1..).zip(steps) {
            let own: Vec<_> = reasons.iter().filter(|it| it.step == number).collect();
            let character = own
                .first()
                .and_then(|it| characters.get_index_of(&it.agent));
            nodes.push(Node {
                title: format!("{number}. {step}"),
                details: own.iter().map(|it| it.intention()).collect(),
                fill: character.map_or("#e6edf5", |it| FILLS[it % FILLS.len()]),
            });
        }
        nodes.push(end("goal"));
        let arrow = |&[from, to]: &[usize; 2]| {
            let mut label = self.facts([from, to]);
            if label.len() > FACTS_SHOWN {
                let more = format!("and {} more", label.len() + 1 - FACTS_SHOWN);
                label.splice(FACTS_SHOWN - 1.., [more]);
            }
            Arrow { from, to, label }
        };
        // Links from the start would hide the rest.
        let between_steps = self
            .links
            .iter()
            .filter(|it| it.from > 0)
            .map(|it| [it.from, it.to]);
        let pairs: IndexSet<_> = self
            .orderings
            .iter()
            .copied()
            .chain(between_steps)
            .collect();
        (steps.len() <= Self::MAX_STEPS)
            .then(|| draw(&nodes, &Vec::from_iter(pairs.iter().map(arrow))).0)
    }
}
