//! What a search counted, and how large its task was.

use questlab_search::planner::Statistics;
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;

/// The figures by which searches are compared. As text, one `name: value` to a line.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PlanStatistics {
    /// Whether the search did without a ground task, so that the next three are 0.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lifted: bool,
    /// The facts of the ground task, without those that never change or cannot matter.
    pub facts: usize,
    /// Its operators.
    pub operators: usize,
    /// The time that grounding took.
    pub ground_seconds: f64,
    /// The first heuristic's estimate of the start. Null if that is a dead end.
    pub initial_h: Option<f64>,
    /// The states expanded.
    pub expanded: u64,
    /// If A* found an optimal plan, those of them with `g + h` below its cost.
    pub expanded_before_last_layer: Option<u64>,
    /// The estimates of states.
    pub evaluated: u64,
    /// The successors built, known ones included.
    pub generated: u64,
    /// The most memory that the process has held. A front end fills it in.
    pub peak_memory_bytes: Option<u64>,
}

impl PlanStatistics {
    pub(crate) fn count(&mut self, expanded: u64, counts: Statistics) {
        self.initial_h = counts.initial_h;
        self.expanded = expanded;
        self.expanded_before_last_layer = counts.expanded_before_last_layer;
        self.evaluated = counts.evaluated;
        self.generated = counts.generated;
    }
}

impl fmt::Display for PlanStatistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let serde_json::Value::Object(figures) = serde_json::json!(self) else {
            return Ok(());
        };
        let known = figures.iter().filter(|(_, value)| !value.is_null());
        f.write_str(
            &known
                .map(|(name, value)| format!("{name}: {value}"))
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }
}
