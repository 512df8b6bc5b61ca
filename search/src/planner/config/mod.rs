//! One configuration of the search, and its text: `astar,backward,h2,weight=5`.

pub(crate) mod builder;
pub(crate) mod check;
pub(crate) mod names;
pub(crate) mod recipe;

use names::{Direction, HeuristicKind, Search};
use questlab_pddl::{Diagnostic, Error};
use recipe::{Catalog, PartKind, Recipe, words};
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

/// How to search.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Config {
    /// The order of expansion.
    pub search: Search,
    /// Where to start.
    pub direction: Direction,
    /// Its heuristics, its pruning and its open list. Each heuristic has a queue of its own, and
    /// the queues take turns.
    pub recipes: Vec<Recipe>,
    /// The heuristic that breaks ties.
    pub tie_breaker: Option<Recipe>,
    /// Give each admissible heuristic an A* of its own, on the task less the operators that h2 rules
    /// out. The one that raises its bound with the least work gets the most.
    pub portfolio: bool,
    /// Refuse to search with parts that cannot promise a cheapest plan.
    pub must_be_optimal: bool,
    /// The weight of the heuristic.
    pub weight: f64,
    /// In a lazy search, add queues for the operators that the heuristics prefer.
    pub preferred: bool,
    /// In a lazy search, add a queue that puts states with new facts or pairs of facts first.
    pub novelty: bool,
    /// In a lazy search, add a queue that picks a random estimate and depth, and then a random state that has those.
    pub types: bool,
    /// In a lazy search, try the successors of a state in a random order.
    pub shuffled: bool,
    /// In a lazy search forward, also jump ahead along each relaxed plan.
    pub lookahead: bool,
    /// In a lazy search forward, also repeat a preferred operator as often as it looks worth it.
    pub jumps: bool,
    /// Let the heuristics count steps, and not costs.
    pub unit_costs: bool,
    /// Look only for plans that cost less than this.
    pub cost_bound: Option<f64>,
    /// Give up after so many expansions, so that a schedule can move on.
    pub max_expansions: Option<u64>,
    /// Give up after so long, likewise.
    pub max_time: Option<Duration>,
}

impl Config {
    /// Weighted A* forward with one heuristic.
    pub fn weighted(heuristic: HeuristicKind, weight: f64) -> Self {
        Self {
            search: Search::AStar,
            direction: Direction::Forward,
            recipes: vec![heuristic.into()],
            tie_breaker: None,
            portfolio: false,
            must_be_optimal: false,
            weight,
            preferred: false,
            novelty: false,
            types: false,
            shuffled: false,
            lookahead: false,
            jumps: false,
            unit_costs: false,
            cost_bound: None,
            max_expansions: None,
            max_time: None,
        }
    }

    /// Reads words separated by commas, which may name the catalog's parts.
    pub fn parse(text: &str, catalog: &Catalog) -> Result<Self, Error> {
        let mut config = Self {
            recipes: Vec::new(),
            ..Self::weighted(HeuristicKind::Hadd, 1.0)
        };
        for word in words(text)? {
            config.read_word(word, catalog)?;
        }
        if !config.has(PartKind::Heuristic) {
            config.add(HeuristicKind::Hadd.into());
        }
        Ok(config)
    }

    /// Adds a part. The queues of the built-in heuristics come first.
    pub fn add(&mut self, recipe: Recipe) {
        self.recipes.push(recipe);
        self.recipes
            .sort_by_key(|recipe| recipe.built_in().is_none());
    }

    /// The heuristics that it has by their plain names.
    pub fn built_in(&self) -> impl Iterator<Item = HeuristicKind> {
        self.recipes.iter().filter_map(Recipe::built_in)
    }

    /// Whether those are all its parts, so that their properties are known before they are made.
    pub(crate) fn is_all_built_in(&self) -> bool {
        self.built_in().count() == self.recipes.len()
    }

    pub(crate) fn has(&self, kind: PartKind) -> bool {
        self.recipes.iter().any(|recipe| recipe.kind() == kind)
    }

    /// Whether any plan that it finds is a cheapest one. Other parts than built-in heuristics say so
    /// only once they are made. With those it answers for `must_be_optimal`, and
    /// [`Report`](super::Report) has the last word.
    pub fn is_optimal(&self) -> bool {
        let has_one_queue = self.recipes.len() == 1 || self.portfolio;
        self.may_be_optimal()
            && if self.is_all_built_in() {
                has_one_queue
            } else {
                self.must_be_optimal
            }
    }

    pub(crate) fn may_be_optimal(&self) -> bool {
        self.is_plain_astar()
            && !self.unit_costs
            && self.built_in().all(HeuristicKind::is_admissible)
    }

    pub(crate) fn is_plain_astar(&self) -> bool {
        self.search == Search::AStar && self.weight <= 1.0
    }

    /// Whether what it promises would be false if a step could cost less than 0.
    pub(crate) fn counts_on_costs(&self) -> bool {
        self.is_optimal() || self.cost_bound.is_some()
    }

    /// Whether A* expands each state first by its cheapest path.
    pub(crate) fn is_consistent(&self) -> bool {
        let is_consistent = |kind| !matches!(kind, HeuristicKind::LmCut | HeuristicKind::Scp);
        self.is_optimal() && self.is_all_built_in() && self.built_in().all(is_consistent)
    }

    pub(crate) fn is_lazy(&self) -> bool {
        matches!(self.search, Search::Lazy | Search::LazyAStar)
    }

    fn switches(&mut self) -> [(&'static str, &mut bool); 9] {
        [
            ("preferred", &mut self.preferred),
            ("novelty", &mut self.novelty),
            ("types", &mut self.types),
            ("shuffled", &mut self.shuffled),
            ("lookahead", &mut self.lookahead),
            ("jumps", &mut self.jumps),
            ("unit-costs", &mut self.unit_costs),
            ("portfolio", &mut self.portfolio),
            ("optimal", &mut self.must_be_optimal),
        ]
    }

    fn read_word(&mut self, word: &str, catalog: &Catalog) -> Result<(), Diagnostic> {
        // Stored manifests may have this spelling.
        let word = if word == "contest" { "portfolio" } else { word };
        let name = word.split('(').next().unwrap_or(word).trim();
        if let Some(search) = Search::named(word) {
            self.search = search;
        } else if let Some(direction) = Direction::named(word) {
            self.direction = direction;
        } else if catalog.names(None).contains(&name) {
            self.add(catalog.read(word, None)?);
        } else if let Some(heuristic) = word.strip_prefix("ties=") {
            self.tie_breaker = Some(catalog.read(heuristic, Some(PartKind::Heuristic))?);
        } else if let Some((_, switch)) =
            self.switches().into_iter().find(|(name, _)| *name == word)
        {
            *switch = true;
        } else {
            let (key, value) = name.split_once('=').unwrap_or((name, ""));
            let number = value
                .parse()
                .ok()
                .filter(|number| (0.0..=1e15).contains(number));
            let number = number.ok_or_else(|| {
                Diagnostic::error(format!("`{key}` takes a number from 0 up, as in `{key}=5`"))
            });
            match key {
                "weight" => self.weight = number?,
                "expansions" => self.max_expansions = Some(number? as u64),
                "seconds" => self.max_time = Some(Duration::from_secs_f64(number?.min(1e9))),
                _ => {
                    let others = self.switches().map(|(name, _)| name);
                    let known = [
                        Search::NAMES,
                        Direction::NAMES,
                        &catalog.names(None),
                        &others,
                        &["weight=", "expansions=", "seconds=", "ties="],
                    ]
                    .concat();
                    let listed = format!("the words are {}", known.join(", "));
                    return Err(Diagnostic::error(format!("unknown word `{key}`"))
                        .suggesting(key, known)
                        .with_help(listed));
                }
            }
        }
        Ok(())
    }
}

/// Reads words separated by commas. The defaults are `astar`, `forward`, `hadd` and `weight=1`.
impl FromStr for Config {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text, &Catalog::default())
    }
}

impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words = vec![self.search.to_string(), self.direction.to_string()];
        words.extend(self.recipes.iter().map(Recipe::to_string));
        words.extend(
            self.tie_breaker
                .iter()
                .map(|recipe| format!("ties={recipe}")),
        );
        words.extend(
            self.clone()
                .switches()
                .into_iter()
                .filter(|(_, on)| **on)
                .map(|(name, _)| name.into()),
        );
        words.extend((self.weight != 1.0).then(|| format!("weight={}", self.weight)));
        words.extend(self.max_expansions.map(|most| format!("expansions={most}")));
        words.extend(
            self.max_time
                .map(|most| format!("seconds={}", most.as_secs_f64())),
        );
        f.write_str(&words.join(","))
    }
}
