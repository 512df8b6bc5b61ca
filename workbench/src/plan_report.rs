//! The result of planning, for every kind of task.

use crate::draw::PolicyGraph;
use crate::partial_order::PlanOrder;
use crate::reasons::{BECAUSE, MissingMotive, StepReason, annotated, motive_lines};
use crate::statistics::PlanStatistics;
use crate::validate::{as_cost, validate};
use questlab_analysis::Explanation;
use questlab_pddl::{Diagnostic, Model, PlanText, PolicyRules, Step, StoryText, list};
use questlab_search::alternatives::TopK;
use questlab_search::causal::PartialOrder;
use questlab_search::nondeterministic::Estimate;
use questlab_search::planner::{Limit, Limits, Statistics};
use questlab_task::Task;
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;

pub(crate) const NO_PROOF: &str = "There is no proof that this plan is the best by the metric.";
pub(crate) const NO_METRIC: &str = "The metric is undefined at the end of every plan.";

/// What is known of a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PlanStatus {
    /// It has a plan.
    Solved,
    /// It is proved to have none.
    Unsolvable,
    /// The time ran out first.
    OutOfTime,
    /// The memory ran out first.
    OutOfMemory,
    /// The search ended or was cancelled without a plan or a proof.
    GaveUp,
}

impl From<Limit> for PlanStatus {
    fn from(limit: Limit) -> Self {
        match limit {
            Limit::Time => Self::OutOfTime,
            Limit::Memory => Self::OutOfMemory,
            _ => Self::GaveUp,
        }
    }
}

/// How many plans to find.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum Wanted {
    /// One, by the search that is chosen.
    #[default]
    One,
    /// The cheapest.
    Cheapest(TopK),
    /// A cheapest, and others that differ much.
    Diverse(TopK),
}

/// One of several plans.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Alternative {
    /// Its steps.
    pub plan: Vec<String>,
    /// Their cost.
    #[serde(serialize_with = "as_cost")]
    pub cost: Option<f64>,
    /// In a story, the reasons for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasons: Option<Vec<StepReason>>,
    /// It as a plan file.
    #[serde(skip)]
    pub text: String,
}

/// The result of planning. As text it is a plan file, in which all but the steps is a comment.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PlanReport {
    /// How it ended.
    pub status: PlanStatus,
    /// The cost of the plan.
    #[serde(serialize_with = "as_cost")]
    pub cost: Option<f64>,
    /// Its metric in the final state, or without one its number of steps. Null if that is undefined.
    #[serde(serialize_with = "as_cost")]
    pub metric: Option<f64>,
    /// Whether it is proved that no plan is better.
    pub optimal: bool,
    /// The best plan found.
    pub plan: Option<Vec<String>>,
    /// For a hierarchical task, that plan with its tasks and methods, in the competition's format.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decomposition: Option<String>,
    /// Under chance, the rules of a strong cyclic policy. `plan` is then its play with the luckiest outcomes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<Vec<String>>,
    /// With probabilities, the policy's chance of reaching the goal. Without a policy, the best chance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal_probability: Option<Estimate>,
    /// With probabilities, what following the policy costs on average. Where that is exact, it is also `cost`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_cost: Option<Estimate>,
    /// In a story, why each character takes each step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasons: Option<Vec<StepReason>>,
    /// The steps of the continuations behind those reasons.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub non_executed: Vec<String>,
    /// Where there is a plan but no story, the goals with which there is one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_motives: Vec<MissingMotive>,
    /// That story.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub story_with_motives: Vec<String>,
    /// Where several were asked for, all that were found, cheapest first. If the status is not `solved`, there may be more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plans: Option<Vec<Alternative>>,
    /// Where it was asked for, what must come before what in the plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partial_order: Option<PlanOrder>,
    /// The states expanded.
    pub expanded: u64,
    /// The CPU time of the search, without grounding and explaining.
    pub search_seconds: f64,
    /// What the search counted.
    pub statistics: PlanStatistics,
    /// Why there is no plan.
    pub explanation: Option<Explanation>,
    /// What the result does not show, such as a proof that was asked for.
    pub caveats: Vec<String>,
    /// Why there is no explanation, although one was sought.
    #[serde(skip)]
    pub unexplained: Option<Diagnostic>,
    /// The plan's steps, by their parts.
    #[serde(skip)]
    pub(crate) steps: Vec<Step>,
    /// The policy, ready to draw, unless it is too large for that.
    #[serde(skip)]
    pub policy_graph: Option<PolicyGraph>,
    #[serde(skip)]
    pub(crate) has_unit_costs: bool,
}

impl PlanReport {
    /// A report with nothing but a status.
    pub fn bare(status: PlanStatus) -> Self {
        Self {
            status,
            cost: None,
            metric: None,
            optimal: false,
            caveats: Vec::new(),
            plan: None,
            decomposition: None,
            policy: None,
            goal_probability: None,
            expected_cost: None,
            policy_graph: None,
            reasons: None,
            non_executed: Vec::new(),
            missing_motives: Vec::new(),
            story_with_motives: Vec::new(),
            plans: None,
            partial_order: None,
            expanded: 0,
            search_seconds: 0.0,
            statistics: PlanStatistics::default(),
            explanation: None,
            unexplained: None,
            steps: Vec::new(),
            has_unit_costs: false,
        }
    }

    /// Whether a planner writes this comment into its plan files.
    pub fn writes_comment(comment: &str) -> bool {
        [
            "cost = ",
            "metric = ",
            "goal probability",
            "expected cost",
            PolicyRules::HEADING,
            PlanOrder::HEADING,
            BECAUSE,
            NO_PROOF,
            NO_METRIC,
        ]
        .iter()
        .any(|start| comment.starts_with(start))
    }

    /// Takes a plan and the sum of its steps' costs. Only a replay gives a metric that is not that sum.
    pub(crate) fn set_plan(&mut self, model: &Model, steps: Vec<Step>, cost: f64) {
        let text = PlanText::new(steps.clone());
        self.status = PlanStatus::Solved;
        self.plan = Some(text.calls());
        self.steps = steps;
        if model.has_additive_metric() {
            self.cost = Some(cost);
            self.metric = model.metric_at_cost(cost);
        } else {
            let checked = validate(model, &text);
            self.cost = checked.cost.or(Some(cost));
            self.metric = checked.metric;
        }
    }

    pub(crate) fn set_partial_order(&mut self, task: &Task, order: &PartialOrder) {
        self.partial_order = Some(PlanOrder::new(task, order));
    }

    /// Takes a report for each of the cheapest plans. False if it is proved that there are none.
    pub(crate) fn take_alternatives(
        &mut self,
        each: Vec<Self>,
        stopped_by: Option<Limit>,
        wanted: Wanted,
    ) -> bool {
        let alternative = |one: &Self| Alternative {
            plan: one.plan.clone().unwrap_or_default(),
            cost: one.cost,
            reasons: one.reasons.clone(),
            text: one.to_string(),
        };
        let plans = each.iter().map(alternative).collect();
        if let Some(best) = each.into_iter().next() {
            *self = Self {
                optimal: true,
                ..best
            };
        }
        if let Wanted::Cheapest(TopK { count, .. }) | Wanted::Diverse(TopK { count, .. }) = wanted {
            let found = self.plans.insert(plans).len();
            if stopped_by.is_none() && (1..count).contains(&found) {
                self.caveats
                    .push(format!("There are no more such plans than these {found}."));
            }
        }
        self.status = stopped_by.map_or(self.status, PlanStatus::from);
        stopped_by.is_some() || self.plan.is_some()
    }

    /// The policy or the partial order as SVG, if it has one that is small enough.
    pub fn picture(&self) -> Option<String> {
        let order = || {
            self.partial_order.as_ref()?.svg(
                self.plan.as_ref()?,
                self.reasons.as_deref().unwrap_or_default(),
            )
        };
        self.policy_graph
            .as_ref()
            .map(PolicyGraph::svg)
            .or_else(order)
    }

    /// Takes the counts so far from the limits of a search that is still going on.
    pub fn catch_up(&mut self, limits: &Limits) {
        self.count(limits.expanded(), limits.statistics());
    }

    pub(crate) fn count(&mut self, expanded: u64, counts: Statistics) {
        self.expanded = expanded;
        self.statistics.count(expanded, counts);
    }
}

fn in_words(figure: Estimate) -> String {
    if figure.is_exact() {
        format!("= {}", figure.value)
    } else {
        format!(
            "is about {}, between {} and {}",
            figure.value, figure.lower, figure.upper
        )
    }
}

impl fmt::Display for PlanReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let figures = [
            ("goal probability", self.goal_probability),
            ("expected cost", self.expected_cost),
        ];
        let figures = figures
            .into_iter()
            .filter_map(|(name, figure)| Some(format!("; {name} {}\n", in_words(figure?))));
        let figures: String = figures.collect();
        if let Some(plans) = self.plans.as_ref().filter(|it| !it.is_empty()) {
            for (number, plan) in (1..).zip(plans) {
                writeln!(f, "; plan {number}\n{}", plan.text)?;
            }
            if self.status != PlanStatus::Solved {
                writeln!(
                    f,
                    "; {}, so there may be more",
                    crate::table::name_of(&self.status)
                )?;
            }
            return self
                .caveats
                .iter()
                .try_for_each(|caveat| writeln!(f, "; {caveat}"));
        } else if let Some(rules) = &self.policy {
            writeln!(f, "; {}", PolicyRules::HEADING)?;
            for line in self
                .caveats
                .iter()
                .map(|caveat| format!("; {caveat}"))
                .chain(rules.iter().cloned())
            {
                writeln!(f, "{line}")?;
            }
            return f.write_str(&figures);
        } else if let Some(decomposition) = &self.decomposition {
            for caveat in &self.caveats {
                writeln!(f, "; {caveat}")?;
            }
            return f.write_str(decomposition);
        } else if let Some((steps, cost)) = self.plan.as_ref().zip(self.cost) {
            if let Some(metric) = self.metric.filter(|&metric| metric != cost) {
                writeln!(f, "; metric = {metric}")?;
            }
            self.caveats
                .iter()
                .try_for_each(|caveat| writeln!(f, "; {caveat}"))?;
            // Under some metrics the search counts steps, though they have costs of their own.
            let is_unit = self.has_unit_costs && cost == steps.len() as f64;
            let mut lines = annotated(steps, self.reasons.as_deref().unwrap_or_default());
            lines.extend(
                self.non_executed
                    .iter()
                    .map(|step| list(StoryText::NON_EXECUTED, [step])),
            );
            lines.extend(
                self.partial_order
                    .iter()
                    .flat_map(|it| it.lines(steps.len()))
                    .map(|line| format!("; {line}")),
            );
            return f.write_str(&PlanText::write(&lines, cost, is_unit));
        }
        write!(f, "; {}\n{figures}", crate::table::name_of(&self.status))?;
        self.caveats
            .iter()
            .try_for_each(|caveat| writeln!(f, "; {caveat}"))?;
        for line in motive_lines(&self.missing_motives, self.story_with_motives.len()) {
            writeln!(f, "; {line}")?;
        }
        let explanation = self
            .explanation
            .as_ref()
            .map(Explanation::to_string)
            .unwrap_or_default();
        explanation
            .lines()
            .try_for_each(|line| writeln!(f, "; {line}"))
    }
}
