//! The choices of a configuration that are single words.

use std::fmt;

/// An enum whose variants each have a name in text.
macro_rules! named {
    ($(#[$doc:meta])* $kind:ident { $($(#[$about:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $kind { $($(#[$about])* $variant,)* }

        impl $kind {
            /// The names that `Config`'s text uses.
            pub const NAMES: &[&str] = &[$($name),*];

            /// Its name in text.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The one with this name.
            pub fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }

        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.name())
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
        /// The landmark cut. Admissible.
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
    pub(super) fn is_admissible(self) -> bool {
        matches!(
            self,
            Self::Blind | Self::Hmax | Self::H2 | Self::LmCut | Self::Scp
        )
    }
}
