//! The flags that say how to plan.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use questlab::pddl::Error;
use questlab::search::planner::{Config, Direction, HeuristicKind, Preset, Search};
use questlab::workbench::SearchChoice;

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

    pub(crate) fn choice(&self) -> SearchChoice {
        let mut choice = SearchChoice::default();
        choice.preset = self.preset.unwrap_or_default();
        choice.search = self.search;
        choice.heuristics.clone_from(&self.heuristic);
        choice.weight = self.weight;
        choice.direction = self.direction;
        choice.stages.clone_from(&self.stage);
        choice.threads = self.threads.into();
        choice
    }
}
