//! One configuration of the search, and its text: `astar,backward,h2,weight=5`.

use super::recipe::{Catalog, PartKind, Recipe, words};
use questlab_pddl::{Diagnostic, Error};
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

/// An enum whose variants each have a name in text.
macro_rules! named {
    ($(#[$doc:meta])* $kind:ident { $($(#[$about:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $kind { $($(#[$about])* $variant,)* }

        impl $kind {
            /// The names that [`Config`]'s text uses.
            pub const NAMES: &[&str] = &[$($name),*];

            /// The one with this name.
            pub fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }

        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(Self::$variant => $name,)* })
            }
        }
    };
}

named! {
    /// The order in which states are expanded.
    Search {
        /// By `g + weight * h`. With weight 1 and admissible heuristics, plans are optimal.
        AStar = "astar",
        /// By `h` alone.
        Greedy = "greedy",
        /// By the parent's `h`: a state is built and evaluated only when its turn comes.
        Lazy = "lazy",
        /// The same, by the parent's `g + weight * h`.
        LazyAStar = "lazy-astar",
    }
}

named! {
    /// Where the search starts.
    Direction {
        /// From the initial state.
        Forward = "forward",
        /// From the goal, by regression with h2 mutex pruning. It needs a STRIPS task.
        Backward = "backward",
    }
}

named! {
    /// The built-in heuristics.
    HeuristicKind {
        /// The cheapest operator, or 0 in a goal state. Admissible.
        Blind = "blind",
        /// The dearest subgoal when deletes are ignored. Admissible.
        Hmax = "hmax",
        /// The sum of the subgoals when deletes are ignored.
        Hadd = "hadd",
        /// The dearest pair of subgoals. Admissible. It needs a STRIPS task.
        H2 = "h2",
        /// The cost of a plan that ignores deletes. It prefers that plan's operators.
        Ff = "ff",
        /// The landmarks that are still to reach.
        Landmarks = "landmarks",
        /// The landmark cut. Admissible. It needs a task without conditional effects.
        LmCut = "lmcut",
        /// The goal's missing facts, plus the gaps in its comparisons.
        Distance = "distance",
        /// `ff`, with the steps that replace what its plan uses up.
        Supplies = "supplies",
        /// Pattern databases and Cartesian abstractions under saturated cost partitioning, which
        /// grow with the search. Admissible.
        Scp = "scp",
    }
}

impl HeuristicKind {
    fn is_admissible(self) -> bool {
        matches!(self, Self::Blind | Self::Hmax | Self::H2 | Self::LmCut | Self::Scp)
    }
}

/// How to search.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Config {
    /// The order of expansion.
    pub search: Search,
    /// Where to start.
    pub direction: Direction,
    /// Each has a queue of its own, and the queues take turns.
    pub heuristics: Vec<HeuristicKind>,
    /// Further parts by name: heuristics, whose queues follow those, pruning, and an open list.
    pub recipes: Vec<Recipe>,
    /// The heuristic that breaks ties.
    pub tie_breaker: Option<Recipe>,
    /// Give each admissible heuristic an A* of its own, on the task less the operators that h2 rules
    /// out. The one that raises its bound with the least work gets the most.
    pub contest: bool,
    /// Refuse to search with parts that cannot promise a cheapest plan.
    pub must_be_optimal: bool,
    /// The weight of the heuristic.
    pub weight: f64,
    /// In a lazy search, add queues for the operators that the heuristics prefer.
    pub preferred: bool,
    /// In a lazy search, add a queue that puts states with new facts or pairs of facts first.
    pub novelty: bool,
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
            heuristics: vec![heuristic],
            recipes: Vec::new(),
            tie_breaker: None,
            contest: false,
            must_be_optimal: false,
            weight,
            preferred: false,
            novelty: false,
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
        let mut config =
            Self { heuristics: Vec::new(), ..Self::weighted(HeuristicKind::Hadd, 1.0) };
        for word in words(text)? {
            config.read_word(word, catalog)?;
        }
        if config.heuristics.is_empty() && !config.has_named(PartKind::Heuristic) {
            config.heuristics.push(HeuristicKind::Hadd);
        }
        Ok(config)
    }

    /// Adds a part. A built-in heuristic's plain name goes to `heuristics`.
    pub fn add(&mut self, recipe: Recipe) {
        match recipe.built_in() {
            Some(kind) => self.heuristics.push(kind),
            None => self.recipes.push(recipe),
        }
    }

    pub(super) fn has_named(&self, kind: PartKind) -> bool {
        self.recipes.iter().any(|recipe| recipe.kind() == kind)
    }

    /// Whether any plan that it finds is a cheapest one. Named parts say so only once they are made,
    /// so with those it answers for `must_be_optimal`, and [`Report`](super::Report) has the last word.
    pub fn is_optimal(&self) -> bool {
        let is_admissible = !self.unit_costs && self.heuristics.iter().all(|h| h.is_admissible());
        let has_one_queue = self.heuristics.len() == 1 || self.contest;
        self.is_plain_astar()
            && is_admissible
            && if self.recipes.is_empty() { has_one_queue } else { self.must_be_optimal }
    }

    pub(super) fn is_plain_astar(&self) -> bool {
        self.search == Search::AStar && self.weight <= 1.0
    }

    /// Whether what it promises would be false if a step could cost less than 0.
    pub(super) fn counts_on_costs(&self) -> bool {
        self.is_optimal() || self.cost_bound.is_some()
    }

    /// Whether A* expands each state first by its cheapest path.
    pub(super) fn is_consistent(&self) -> bool {
        let is_consistent =
            |kind: &HeuristicKind| !matches!(kind, HeuristicKind::LmCut | HeuristicKind::Scp);
        self.is_optimal() && self.recipes.is_empty() && self.heuristics.iter().all(is_consistent)
    }

    pub(super) fn is_lazy(&self) -> bool {
        matches!(self.search, Search::Lazy | Search::LazyAStar)
    }

    fn switches(&mut self) -> [(&'static str, &mut bool); 7] {
        [
            ("preferred", &mut self.preferred),
            ("novelty", &mut self.novelty),
            ("lookahead", &mut self.lookahead),
            ("jumps", &mut self.jumps),
            ("unit-costs", &mut self.unit_costs),
            ("contest", &mut self.contest),
            ("optimal", &mut self.must_be_optimal),
        ]
    }

    fn read_word(&mut self, word: &str, catalog: &Catalog) -> Result<(), Diagnostic> {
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
            let number = value.parse().ok().filter(|number| (0.0..=1e15).contains(number));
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
        words.extend(self.heuristics.iter().map(HeuristicKind::to_string));
        words.extend(self.recipes.iter().map(Recipe::to_string));
        words.extend(self.tie_breaker.iter().map(|recipe| format!("ties={recipe}")));
        words.extend(
            self.clone().switches().into_iter().filter(|(_, on)| **on).map(|(name, _)| name.into()),
        );
        words.extend((self.weight != 1.0).then(|| format!("weight={}", self.weight)));
        words.extend(self.max_expansions.map(|most| format!("expansions={most}")));
        words.extend(self.max_time.map(|most| format!("seconds={}", most.as_secs_f64())));
        f.write_str(&words.join(","))
    }
}
