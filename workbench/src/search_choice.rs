//! A preset with changes, or a schedule, as a strategy for one task.

use questlab_pddl::{Diagnostic, Error};
use questlab_search::planner::{
    Config, Direction, HeuristicKind, PartKind, Preset, Recipe, Search, Strategy,
};
use questlab_task::Task;

/// How to plan. What is left unset comes from the preset.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SearchChoice {
    /// What to aim for.
    pub preset: Preset,
    /// The order of expansion.
    pub search: Option<Search>,
    /// Heuristics, pruning and an open list. Those of a kind replace the preset's of that kind.
    pub recipes: Vec<Recipe>,
    /// The heuristic that breaks ties.
    pub tie_breaker: Option<Recipe>,
    /// The weight of the heuristic in A*.
    pub weight: Option<f64>,
    /// Forward, or backward by regression.
    pub direction: Option<Direction>,
    /// A schedule, in place of all the above.
    pub stages: Vec<Config>,
    /// With two or more, so many configurations race.
    pub threads: usize,
    /// Never ground the task, however small it is.
    pub is_lifted: bool,
}

impl SearchChoice {
    pub(crate) fn wants_best(&self) -> bool {
        self.stages.is_empty()
            && matches!(
                self.preset,
                Preset::Optimal | Preset::Anytime | Preset::Blind
            )
    }

    /// The preset, unless something changes or replaces it.
    pub(crate) fn plain_preset(&self) -> Option<Preset> {
        (self.stages.is_empty() && !self.changes_the_preset()).then_some(self.preset)
    }

    fn changes_the_preset(&self) -> bool {
        self.search.is_some()
            || self.weight.is_some()
            || self.direction.is_some()
            || !self.recipes.is_empty()
            || self.tie_breaker.is_some()
    }

    pub(crate) fn strategy(&self, task: &Task) -> Result<Strategy, Error> {
        let preset = self.preset;
        let threads = self.threads.max(1);
        let mut strategy = Strategy::new(preset, task, threads);
        if !self.stages.is_empty() {
            strategy = Strategy::default();
            strategy.schedule = self.stages.clone();
            strategy.parallel = strategy
                .schedule
                .split_off(self.stages.len() + 1 - threads.min(self.stages.len()));
        } else if self.changes_the_preset() {
            // The first search of a preset may be another where it has more threads.
            let mut config = self.adjusted(
                Strategy::new(preset, task, 1)
                    .schedule
                    .pop()
                    .expect("a preset has a configuration"),
            );
            config.must_be_optimal = matches!(preset, Preset::Optimal | Preset::Blind);
            config.check(task)?;
            if self.weight.is_some() && matches!(config.search, Search::Greedy | Search::Lazy) {
                return Err(Diagnostic::unsupported(
                    "a weight needs the search `astar` or `lazy-astar`",
                )
                .into());
            }
            strategy.schedule = vec![config];
            strategy.remark = (strategy.threads() > 1).then(|| {
                "The other threads race the preset's own searches against this one.".into()
            });
            strategy.interleaved.clear();
            if !strategy.reserves_race {
                strategy.reserves.clear();
            }
        }
        Ok(strategy)
    }

    /// The preset's configuration under the flags, without the parts that they rule out.
    fn adjusted(&self, base: Config) -> Config {
        let is_backward = self.direction == Some(Direction::Backward);
        let is_eager = |search| matches!(search, Search::AStar | Search::Greedy);
        let search = self
            .search
            .or(self.weight.map(|_| Search::AStar))
            .unwrap_or(base.search);
        let has = |kind| self.recipes.iter().any(|recipe| recipe.kind() == kind);
        let has_heuristics = has(PartKind::Heuristic);
        let first = base
            .built_in()
            .next()
            .expect("a preset has a built-in heuristic");
        let leaves_lazy_search = is_eager(search) && !is_eager(base.search);
        let leaves_portfolio =
            base.portfolio && (has_heuristics || is_backward || has(PartKind::OpenList));
        let mut config = if leaves_lazy_search || leaves_portfolio {
            Config::weighted(first, 1.0)
        } else {
            base.clone()
        };
        config.recipes.retain(|recipe| !has(recipe.kind()));
        config.tie_breaker.clone_from(&self.tie_breaker);
        if is_backward
            && !has_heuristics
            && matches!(first, HeuristicKind::Ff | HeuristicKind::LmCut)
        {
            let substitute = if base.is_optimal() {
                HeuristicKind::H2
            } else {
                HeuristicKind::Hadd
            };
            config
                .recipes
                .retain(|recipe| recipe.kind() != PartKind::Heuristic);
            config.add(substitute.into());
        }
        for recipe in &self.recipes {
            config.add(recipe.clone());
        }
        config.search = search;
        config.weight = self.weight.unwrap_or(config.weight);
        config.direction = self.direction.unwrap_or(config.direction);
        config
    }
}
