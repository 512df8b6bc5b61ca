//! Whether a configuration can be sound for a task, and the making of its parts.

use super::Config;
use super::builder::HeuristicBuilder;
use super::names::{Direction, HeuristicKind};
use super::recipe::{PartKind, Recipe};
use crate::planner::outcome::Limits;
use crate::planner::parts::Parts;
use crate::planner::relaxation::strips;
use questlab_pddl::{Diagnostic, Error};
use questlab_task::{OpId, Task};

impl Config {
    /// Makes its parts for a task, to add to or to try by themselves.
    pub fn parts<'t>(&self, task: &'t Task, limits: &Limits) -> Result<Parts<'t>, Error> {
        let mut builder = HeuristicBuilder::new(task, limits, self.unit_costs);
        builder.orders_plans = self.lookahead;
        self.parts_from(&builder)
    }

    pub(crate) fn parts_from<'t>(
        &self,
        builder: &HeuristicBuilder<'t>,
    ) -> Result<Parts<'t>, Error> {
        let mut parts = Parts {
            tie_breaker: self
                .tie_breaker
                .as_ref()
                .map(|it| it.heuristic(builder))
                .transpose()?,
            ..Parts::default()
        };
        for recipe in &self.recipes {
            recipe.add_to(&mut parts, builder)?;
        }
        Ok(parts)
    }

    /// Why a plan that is found with these need not be a cheapest one, if there is a reason.
    pub(crate) fn doubt(&self, parts: &Parts<'_>) -> Option<&'static str> {
        if !self.is_plain_astar() {
            Some("that takes astar with weight 1")
        } else if parts.heuristics.len() > 1 {
            Some("that takes one heuristic; `max(a,b)` makes one of two")
        } else if !parts
            .heuristics
            .iter()
            .all(|heuristic| heuristic.is_admissible())
        {
            Some(
                "the heuristic does not say that it is admissible, as blind, hmax, h2, lmcut and scp do",
            )
        } else if !Parts::prunes_safely(&parts.pruning) {
            Some("that takes at most one pruning rule, which says that it is safe")
        } else if parts
            .open_list
            .as_ref()
            .is_some_and(|list| !list.is_best_first())
        {
            Some("the open list does not say that it is best-first")
        } else {
            None
        }
    }

    pub(crate) fn check_parts(&self, task: &Task, parts: &Parts<'_>) -> Result<(), Error> {
        match self.doubt(parts) {
            Some(doubt) if self.must_be_optimal => Err(self.not_optimal(doubt).into()),
            Some(_) => Ok(()),
            None => check_costs(task),
        }
    }

    pub(crate) fn not_optimal(&self, doubt: &str) -> Diagnostic {
        let plain = Self {
            must_be_optimal: false,
            ..self.clone()
        };
        Diagnostic::unsupported(format!("`{plain}` cannot promise an optimal plan"))
            .with_help(doubt)
    }

    pub(crate) fn check_search(&self) -> Result<(), Diagnostic> {
        let reason = if !(0.0..=1e15).contains(&self.weight) {
            "the weight lies between 0 and 1e15"
        } else if (self.preferred
            || self.novelty
            || self.types
            || self.shuffled
            || self.lookahead
            || self.jumps)
            && !self.is_lazy()
        {
            "preferred operators, novelty, types, shuffling, lookahead and jumps need a lazy search"
        } else {
            return Ok(());
        };
        Err(Diagnostic::unsupported(reason))
    }

    /// Says why the configuration cannot be sound for a task, if it cannot.
    pub fn check(&self, task: &Task) -> Result<(), Error> {
        use HeuristicKind::{Blind, H2, Hadd, Hmax};
        self.check_search()?;
        let is_backward = self.direction == Direction::Backward;
        let goes_backward =
            |recipe: &&Recipe| matches!(recipe.built_in(), Some(Blind | Hmax | Hadd | H2));
        let mut forward_only = self
            .recipes
            .iter()
            .filter(|recipe| !goes_backward(recipe))
            .chain(&self.tie_breaker);
        let reason = if !self.has(PartKind::Heuristic) {
            "a search needs a heuristic".to_owned()
        } else if is_backward && let Some(part) = forward_only.next() {
            format!("regression takes blind, hmax, hadd or h2, and not {part}")
        } else if is_backward && let Some(obstacle) = strips::obstacle(task) {
            format!("regression needs a STRIPS task, and this one has {obstacle}")
        } else if self.portfolio && (is_backward || self.has(PartKind::OpenList)) {
            "a portfolio goes forward, with the built-in open list".to_owned()
        } else if self.portfolio && !self.may_be_optimal() {
            "a portfolio takes astar, weight 1, and admissible heuristics".to_owned()
        } else if self.must_be_optimal && self.is_all_built_in() && !self.is_optimal() {
            return Err(self
                .not_optimal(
                    "that takes astar, weight 1, and one of blind, hmax, h2, lmcut and scp, or `max(a,b)` of them",
                )
                .into());
        } else {
            return Ok(self.built_in().try_for_each(|kind| kind.check(task))?);
        };
        Err(Diagnostic::unsupported(reason).into())
    }
}

pub(crate) fn check_costs(task: &Task) -> Result<(), Error> {
    match task.operators().iter().position(|op| op.least_cost() < 0.0) {
        Some(op) => Err(negative_cost(task, OpId::new(op))),
        None => Ok(()),
    }
}

pub(crate) fn negative_cost(task: &Task, op: OpId) -> Error {
    let name = task.operator_name(op);
    let message = format!(
        "this search cannot promise its result with negative costs: {name} lowers the metric"
    );
    Diagnostic::unsupported(message)
        .with_code("negative-cost")
        .into()
}
