//! Algorithms that know no game. Results depend on the input and a [`Seed`] alone, never on the
//! number of threads.

pub use questlab_search::{Generator, Registry, Seed, StateId};

/// Heuristic search for plans. [`solve`](planner::solve) runs one configuration, and a
/// [`Strategy`](planner::Strategy) several. A [`Catalog`](planner::Catalog) names your own parts.
pub mod planner {
    pub use questlab_search::planner::{
        Arguments, Catalog, Combined, Config, Direction, Growth, Heuristic, HeuristicKind,
        LiftedReport, LiftedSearch, Limit, Limits, Node, OpenList, Outcome, PartKind, Parts, Plan,
        Preset, Priority, Pruning, Recipe, Report, Search, Statistics, Waiting, explain, solve,
        solve_with, solve_with_parts,
    };

    /// ```
    /// use questlab::pddl::{GroundOptions, Task};
    /// use questlab::search::planner::{Limits, Outcome, Preset, Strategy};
    ///
    /// let temple = questlab::domains::Space::open("temple")?;
    /// let model = temple.compose(&temple.parse_genome("klr")?)?;
    /// let task = Task::ground(&model, &[], &GroundOptions::default())?;
    /// let report = Strategy::new(Preset::Optimal, &task, 1).run(&task, &Limits::default(), |_| {})?;
    /// assert!(matches!(report.outcome, Outcome::Solved(plan) if plan.cost == 7.0));
    /// # Ok::<(), questlab::pddl::Error>(())
    /// ```
    pub use questlab_search::planner::Strategy;
}

/// Best-first search over a graph of your own.
pub mod best_first {
    pub use questlab_search::best_first::{Frontier, Graph, START, TotalOrder, best_first};
}

/// Every state of a small task, with its distance to the goal.
pub mod state_space {
    pub use questlab_search::state_space::{StateSpace, Transition};
}

/// Plans for HDDL.
pub mod hierarchy {
    pub use questlab_search::hierarchy::{
        Advice, Branch, HierarchyOutcome, Stepper, solve_optimally,
    };

    /// ```
    /// use questlab::pddl::hierarchy::Problem;
    /// use questlab::pddl::{ReadOptions, Source};
    /// use questlab::search::hierarchy::{HierarchyOutcome, solve};
    ///
    /// let domain = "(define (domain d) (:task greet) (:action wave)
    ///                 (:method twice :task (greet) :ordered-subtasks (and (wave) (wave))))";
    /// let problem = "(define (problem p) (:domain d) (:htn :subtasks (greet)))";
    /// let [domain, problem] = [domain, problem].map(|text| Source::new("text", text));
    /// let Problem::Hierarchical(task) = Problem::read(&domain, &problem, &ReadOptions::default())? else {
    ///     panic!("it has an `:htn`");
    /// };
    /// let outcome = solve(&task, &Default::default())?;
    /// assert!(matches!(outcome, HierarchyOutcome::Solved(plan) if plan.actions().count() == 2));
    /// # Ok::<(), questlab::pddl::Error>(())
    /// ```
    pub use questlab_search::hierarchy::solve;
}

/// Plans in which each character has a reason for each step.
pub mod story {
    pub use questlab_search::story::{
        Act, Cast, GoalId, Reason, Reasoner, Story, StoryOutcome, StoryTask, tell,
    };
}

/// Many plans for one task, and the partial order of one.
pub mod alternatives {
    pub use questlab_search::alternatives::{Alternatives, TopK, distance, diverse};
    pub use questlab_search::causal::{Link, PartialOrder};
}

/// Policies for tasks with chance, which must be grounded with `GroundOptions::with_chance`.
pub mod nondeterministic {
    pub use questlab_search::expected::Forecast;
    pub use questlab_search::nondeterministic::{
        Estimate, PartialState, PolicyOutcome, Rule, StrongCyclicPolicy, cheapest, expected_cost,
        goal_probability, solve,
    };
}

/// What a game must say for personas to play it. `docs/own-game.md` has an example.
pub mod simulator {
    pub use questlab_search::simulator::{Episode, Game, Simulator, Trace, Utility};
}

/// Monte Carlo tree search.
pub mod mcts {
    pub use questlab_search::mcts::{Mcts, MctsConfig, Uct};
}

/// Evolution of any genome.
pub mod evolution {
    pub use questlab_search::evolution::{
        EvolutionConfig, Maximise, Objective, Strategy, Variation,
    };

    /// ```
    /// use questlab::domains::{Breeding, Genome, Space};
    /// use questlab::search::Seed;
    /// use questlab::search::evolution::{Evolution, EvolutionConfig, Maximise};
    ///
    /// let temple = Space::open("temple")?;
    /// let size = Maximise(|genome: &Genome| temple.gene_names(genome).len() as f64);
    /// let mut evolution =
    ///     Evolution::new(Breeding::new(&temple), size, EvolutionConfig::default(), Seed::new(1));
    /// for _ in 0..10 {
    ///     evolution.step()?;
    /// }
    /// let (_, &most_genes) = evolution.member(evolution.population()[0]);
    /// assert!(most_genes > 8.0);
    /// # Ok::<(), questlab::pddl::Error>(())
    /// ```
    pub use questlab_search::evolution::Evolution;
}

/// Hierarchical quests, planned while they are played.
pub mod quest {
    pub use questlab_quests::{
        Abandonment, ActionKind, Change, CheckOptions, CheckReport, Coverage, DeadEnd, Detour,
        Event, Input, LegalAction, Library, Objective, Saved, Scores, Status, Story, StoryOutcome,
        Stranding,
    };

    /// ```
    /// use questlab::search::quest::{Input, Manager, Scores};
    ///
    /// let library = questlab::domains::quests::open("zombie")?;
    /// let (mut manager, _) = Manager::start(&library, Scores::default())?;
    /// while let Some(objective) = manager.objective() {
    ///     manager.handle(&Input::Event { action: objective.action })?;
    /// }
    /// assert!(manager.ending().is_some());
    /// # Ok::<(), questlab::pddl::Error>(())
    /// ```
    pub use questlab_quests::Manager;
}
