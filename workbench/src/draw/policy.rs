//! A policy as boxes and arrows: each rule, and where each outcome of its step leads.

use super::diagram::{Arrow, Node, draw};
use indexmap::IndexMap;
use questlab_pddl::{Model, tidy};
use questlab_search::nondeterministic::StrongCyclicPolicy;
use questlab_task::Task;

/// A box lists so many of its rule's conditions.
const CONDITIONS_SHOWN: usize = 5;

/// A policy that is small enough to draw.
#[derive(Clone, Debug)]
pub struct PolicyGraph {
    /// The start is the first, and the goal the last.
    boxes: Vec<(String, Vec<String>)>,
    arrows: IndexMap<[usize; 2], Vec<String>>,
}

impl PolicyGraph {
    /// The most rules in a picture.
    pub const MAX_RULES: usize = 300;

    pub(crate) fn new(model: &Model, task: &Task, policy: &StrongCyclicPolicy) -> Option<Self> {
        let count = Some(policy.rules.len()).filter(|&count| count <= Self::MAX_RULES)?;
        let mut graph = Self {
            boxes: vec![("start".into(), Vec::new())],
            arrows: IndexMap::new(),
        };
        let box_of = |rule: Option<usize>| 1 + rule.unwrap_or(count);
        graph
            .arrows
            .insert([0, box_of((count > 0).then_some(policy.start))], Vec::new());
        for (position, (rule, lifted)) in policy
            .rules
            .iter()
            .zip(policy.lifted(task).rules)
            .enumerate()
        {
            let mut details = lifted.condition_texts(model);
            if details.len() > CONDITIONS_SHOWN {
                let more = format!("and {} more", details.len() + 1 - CONDITIONS_SHOWN);
                details.splice(CONDITIONS_SHOWN - 1.., [more]);
            }
            for (number, (outcome, &next)) in (1..).zip(task.outcomes(rule.op).zip(&rule.next)) {
                let chance = task
                    .probability(outcome)
                    .map(|it| format!(" ({}%)", tidy((1e4 * it).round() / 100.0)));
                let label = (!task.is_certain(outcome))
                    .then(|| format!("#{number}{}", chance.unwrap_or_default()));
                if next == Some(position) {
                    details.extend(label.map(|label| format!("again after {label}")));
                } else {
                    graph
                        .arrows
                        .entry([1 + position, box_of(next)])
                        .or_default()
                        .extend(label);
                }
            }
            graph
                .boxes
                .push((format!("{}. {}", position + 1, lifted.step), details));
        }
        graph.boxes.push(("goal".into(), Vec::new()));
        Some(graph)
    }

    /// One SVG image. An arrow leads to a rule that is sure to hold, though an earlier one may hold too.
    pub fn svg(&self) -> String {
        let node = |(position, (title, details)): (usize, &(String, Vec<String>))| {
            let is_end = position == 0 || position + 1 == self.boxes.len();
            Node {
                title: title.clone(),
                details: details.clone(),
                fill: if is_end { "#dcefe0" } else { "#e6edf5" },
            }
        };
        let arrow = |(&[from, to], labels): (&[usize; 2], &Vec<String>)| Arrow {
            from,
            to,
            label: Vec::from_iter((!labels.is_empty()).then(|| labels.join(", "))),
        };
        draw(
            &Vec::from_iter(self.boxes.iter().enumerate().map(node)),
            &Vec::from_iter(self.arrows.iter().map(arrow)),
        )
        .0
    }
}
