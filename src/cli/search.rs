//! The flags that say how to plan.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use questlab::pddl::{Diagnostic, Error, Task};
use questlab::search::planner::{Config, Direction, HeuristicKind, Preset, Search, Strategy};

fn one_of<T: Clone + Send + Sync + 'static>(
    names: &'static [&str],
    named: fn(&str) -> Option<T>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(move |name| named(&name).ok_or("unknown name"))
}

fn parse_stage(text: &str) -> Result<Config, String> {
    text.parse().map_err(|error: Error| super::one_line(&error.diagnostics()[0]))
}

fn parse_weight(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|weight| (0.0..=1e15).contains(weight))
        .ok_or("expected a number from 0 up")
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub(crate) struct SearchFlags {
    /// What to aim for [default: first]
    #[arg(long, value_parser = super::named::<Preset>(&["first", "optimal", "anytime", "hsp2", "blind"]))]
    preset: Option<Preset>,
    /// The order of expansion, in place of the preset's
    #[arg(long, value_parser = one_of(Search::NAMES, Search::named))]
    search: Option<Search>,
    /// The heuristics, separated by commas, in place of the preset's
    #[arg(long, value_delimiter = ',', value_parser = one_of(HeuristicKind::NAMES, HeuristicKind::named))]
    heuristic: Vec<HeuristicKind>,
    /// The weight of the heuristic in A*
    #[arg(long, value_name = "W", value_parser = parse_weight)]
    weight: Option<f64>,
    /// Forward, or backward by regression
    #[arg(long, value_parser = one_of(Direction::NAMES, Direction::named))]
    direction: Option<Direction>,
    /// One stage of a schedule, such as astar,backward,h2,weight=5,seconds=10. May be repeated
    #[arg(long, value_name = "WORDS", value_parser = parse_stage,
          conflicts_with_all = ["preset", "search", "heuristic", "weight", "direction"])]
    stage: Vec<Config>,
    /// Race this many configurations. The plan may then differ from run to run
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=1024))]
    threads: u16,
}

impl SearchFlags {
    pub(crate) fn is_anytime(&self) -> bool {
        self.preset == Some(Preset::Anytime)
    }

    pub(crate) fn strategy(&self, task: &Task) -> Result<Strategy, Error> {
        let (preset, threads) = (self.preset.unwrap_or_default(), usize::from(self.threads));
        let mut strategy = Strategy::new(preset, task, threads);
        if !self.stage.is_empty() {
            strategy = Strategy::default();
            strategy.schedule = self.stage.clone();
            strategy.rivals =
                strategy.schedule.split_off(self.stage.len() + 1 - threads.min(self.stage.len()));
        } else if self.search.is_some()
            || self.weight.is_some()
            || self.direction.is_some()
            || !self.heuristic.is_empty()
        {
            let config =
                self.adjusted(strategy.schedule.pop().expect("a preset has a configuration"));
            if matches!(preset, Preset::Optimal | Preset::Blind) && !config.is_optimal() {
                let refusal =
                    Diagnostic::unsupported(format!("`{config}` cannot promise an optimal plan"));
                return Err(refusal
                    .with_help("that takes astar, weight 1, and one of blind, hmax, h2 and lmcut")
                    .into());
            } else if self.weight.is_some()
                && matches!(config.search, Search::Greedy | Search::Lazy)
            {
                return Err(Diagnostic::unsupported(
                    "a weight needs `--search astar` or `lazy-astar`",
                )
                .into());
            }
            (strategy.schedule, strategy.remark) = (vec![config], None);
        }
        Ok(strategy)
    }

    /// The preset's configuration under the flags, without the parts that they rule out.
    fn adjusted(&self, base: Config) -> Config {
        let is_backward = self.direction == Some(Direction::Backward);
        let is_eager = |search| matches!(search, Search::AStar | Search::Greedy);
        let search = self.search.or(self.weight.map(|_| Search::AStar)).unwrap_or(base.search);
        let mut config = base.clone();
        if is_eager(search) && !is_eager(base.search) {
            config = Config::weighted(base.heuristics[0], 1.0);
        }
        if !self.heuristic.is_empty() {
            config.heuristics.clone_from(&self.heuristic);
        } else if is_backward
            && matches!(config.heuristics[0], HeuristicKind::Ff | HeuristicKind::LmCut)
        {
            config.heuristics =
                vec![if base.is_optimal() { HeuristicKind::H2 } else { HeuristicKind::Hadd }];
        }
        config.search = search;
        config.weight = self.weight.unwrap_or(config.weight);
        config.direction = self.direction.unwrap_or(config.direction);
        config
    }
}
