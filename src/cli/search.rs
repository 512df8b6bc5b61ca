//! The flags that say how to plan.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use questlab_pddl::Error;
use questlab_search::planner::{Catalog, Config, Direction, PartKind, Preset, Search};
use questlab_workbench::SearchChoice;

fn one_of<T: Clone + Send + Sync + 'static>(
    names: &'static [&str],
    named: fn(&str) -> Option<T>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(move |name| named(&name).ok_or("unknown name"))
}

/// Parts are looked up once the catalog is at hand, and a slip is still one of usage.
fn invalid(flag: &str, text: &str) -> impl Fn(Error) -> clap::Error {
    move |error| {
        let cause = super::one_line(&error.diagnostics()[0]);
        let message = format!("invalid value '{text}' for '{flag}': {cause}\n");
        clap::Error::raw(clap::error::ErrorKind::InvalidValue, message)
    }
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
    /// The heuristics, separated by commas, in place of the preset's: blind, hmax, hadd, h2, ff,
    /// landmarks, lmcut, distance, supplies, scp, or such as 'max(lmcut,scp)'
    #[arg(long)]
    heuristic: Vec<String>,
    /// A rule that drops successors, such as stubborn
    #[arg(long, value_name = "RULE")]
    pruning: Option<String>,
    /// A heuristic that breaks ties
    #[arg(long, value_name = "HEURISTIC")]
    ties: Option<String>,
    /// What picks the next state, such as lifo
    #[arg(long, value_name = "LIST")]
    open_list: Option<String>,
    /// The weight of the heuristic in A*
    #[arg(long, value_name = "W", value_parser = parse_weight)]
    weight: Option<f64>,
    /// Forward, or backward by regression
    #[arg(long, value_parser = one_of(Direction::NAMES, Direction::named))]
    direction: Option<Direction>,
    /// One stage of a schedule, such as astar,backward,h2,weight=5,seconds=10. May be repeated
    #[arg(long, value_name = "WORDS", 
          conflicts_with_all = ["preset", "search", "heuristic", "pruning", "ties", "open_list", "weight", "direction"])]
    stage: Vec<String>,
    /// Search without grounding, as is done anyway where the task is large
    #[arg(long)]
    lifted: bool,
    /// Race this many configurations. The plan may then differ from run to run
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=1024))]
    threads: u16,
}

impl SearchFlags {
    pub(crate) fn is_anytime(&self) -> bool {
        self.preset == Some(Preset::Anytime)
    }

    pub(crate) fn choice(&self, catalog: &Catalog) -> Result<SearchChoice, clap::Error> {
        let mut choice = SearchChoice::default();
        choice.preset = self.preset.unwrap_or_default();
        choice.search = self.search;
        let named = [
            ("--heuristic", PartKind::Heuristic, &self.heuristic[..]),
            ("--pruning", PartKind::Pruning, self.pruning.as_slice()),
            ("--open-list", PartKind::OpenList, self.open_list.as_slice()),
        ];
        for (flag, kind, texts) in named {
            for text in texts {
                choice
                    .recipes
                    .extend(catalog.recipes(text, kind).map_err(invalid(flag, text))?);
            }
        }
        if let Some(text) = &self.ties {
            choice.tie_breaker = Some(
                catalog
                    .recipe(text, PartKind::Heuristic)
                    .map_err(invalid("--ties", text))?,
            );
        }
        choice.weight = self.weight;
        choice.direction = self.direction;
        for text in &self.stage {
            choice
                .stages
                .push(Config::parse(text, catalog).map_err(invalid("--stage", text))?);
        }
        choice.threads = self.threads.into();
        choice.is_lifted = self.lifted;
        Ok(choice)
    }
}
