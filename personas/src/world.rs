//! A task grounded for play, with the personas' measures.

use crate::chance::{Gambler, Stakes};
use crate::endings::Ending;
use crate::engine::{Engine, EngineConfig};
use crate::file::{PersonaId, Personas};
use crate::player::{Attempt, Planning, Player, sampler};
use crate::utility::rewards;
use indexmap::IndexMap;
use questlab_pddl::lifted::{Expression, Formula, Query, Span};
use questlab_pddl::{Diagnostic, Error, Model, tidy};
use questlab_search::Seed;
use questlab_search::expected::{Forecast, Solver};
use questlab_search::simulator::{Game, Packed, Probe, Rewards};
use questlab_search::story::{Act, Cast};
use questlab_task::{GroundOptions, OpId, Policy, QueryInstance, Task};
use std::collections::HashMap;

/// So many of the last visits to the same facts are tried as the start of a loop.
const VISITS_TRIED: usize = 64;

/// A world that personas can play. Its task keeps every action, useful or not, and has the
/// personas' end condition for its goal.
pub struct World<'p> {
    task: Task,
    personas: &'p Personas,
    /// The task in the fastest form that holds it.
    stage: Option<Box<dyn Stage>>,
    has_chance: bool,
    /// For each operator, the steps that characters take after it. It is empty without characters.
    acts: Vec<Vec<CharacterStep>>,
}

/// A step that a character takes after one of the player's.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct CharacterStep {
    /// Who takes it.
    pub character: String,
    /// The step.
    pub action: String,
    /// What the character is after.
    pub goal: String,
}

/// How a persona played a world. Under chance, the utility and the measures are expected values, and the
/// steps and the ending are those of one play.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playthrough {
    /// The operators of [`World::task`] that it took.
    pub plan: Vec<OpId>,
    /// What that is worth to it.
    pub utility: f64,
    /// Whether the engine proved that no play is worth more.
    pub is_optimal: bool,
    /// What the engine proved that no play exceeds, if anything.
    pub bound: Option<f64>,
    /// Why it stopped.
    pub ending: Ending,
    /// Whether it repeats a loop that raises its utility, until `max_steps` leaves no room.
    pub is_unbounded: bool,
    /// The total of every measure, whether or not this persona weighs it.
    pub measures: IndexMap<String, f64>,
    /// Under chance, how its plays turn out.
    pub forecast: Option<Forecast>,
    /// Under chance, some plays, of which [`Self::plan`] is the first. Under one seed, all personas meet the same dice.
    pub samples: Vec<Vec<OpId>>,
}

/// Hides the size of a packed task.
trait Stage: Send + Sync {
    fn player<'w>(
        &'w self,
        persona: PersonaId,
        config: &'w EngineConfig,
        seed: Seed,
    ) -> Box<dyn Player + Send + 'w>;
}

struct PackedStage<const F: usize, const C: usize> {
    packed: Packed<F, C>,
    rewards: Vec<Rewards<(Probe<C>, f64)>>,
    max_steps: u32,
}

impl<const F: usize, const C: usize> PackedStage<F, C> {
    fn boxed(task: &Task, personas: &Personas) -> Option<Box<dyn Stage>> {
        let instances = || task.queries().iter().flatten();
        let values: Vec<_> = instances()
            .map(QueryInstance::constant_value)
            .collect::<Option<_>>()?;
        let conditions: Vec<_> = instances().map(QueryInstance::condition).collect();
        let (packed, probes) = Packed::<F, C>::new(task, &conditions)?;
        let gauges = || probes.iter().copied().zip(values.iter().copied());
        let rewards = personas
            .weights
            .values()
            .map(|w| rewards(task, personas, w, gauges()));
        Some(Box::new(Self {
            packed,
            rewards: rewards.collect(),
            max_steps: personas.max_steps,
        }))
    }
}

impl<const F: usize, const C: usize> Stage for PackedStage<F, C> {
    fn player<'w>(
        &'w self,
        persona: PersonaId,
        config: &'w EngineConfig,
        seed: Seed,
    ) -> Box<dyn Player + Send + 'w> {
        sampler(
            Game::new(&self.packed, &self.rewards[persona.0], self.max_steps),
            config,
            seed,
        )
    }
}

impl<'p> World<'p> {
    /// Grounds a model that the personas were read for, or one merged from it.
    pub fn new(model: &Model, personas: &'p Personas) -> Result<Self, Error> {
        Self::within(model, personas, GroundOptions::default())
    }

    /// The same, under the size limit and the deadline of `options`.
    pub fn within(
        model: &Model,
        personas: &'p Personas,
        mut options: GroundOptions,
    ) -> Result<Self, Error> {
        (options.policy, options.goal) = (Policy::Playtesting, personas.end.clone());
        if let Some(action) = model.first_without_probabilities() {
            let refusal = Diagnostic::unsupported(format!(
                "a persona needs probabilities, and the `oneof` in `{}` gives none",
                action.name
            ));
            return Err(refusal
                .at(model.locate(action.span))
                .with_help("write `(probabilistic 0.5 A 0.5 B)`")
                .into());
        } else if model.is_story() {
            return Self::with_characters(model, personas, &options);
        } else if model.has_chance() {
            // The last query says which plays are won.
            let goal = Query {
                condition: Formula::And(model.goal.clone()),
                ..Query::of_value(Expression::Number(1.0), Span::default())
            };
            let task = Task::ground(
                model,
                &[&personas.queries[..], &[goal]].concat(),
                &options.with_chance(),
            )?;
            return Ok(Self {
                task,
                personas,
                stage: None,
                has_chance: true,
                acts: Vec::new(),
            });
        }
        let task = Task::ground(model, &personas.queries, &options)?;
        let stage = PackedStage::<1, 1>::boxed(&task, personas)
            .or_else(|| PackedStage::<1, 2>::boxed(&task, personas))
            .or_else(|| PackedStage::<2, 4>::boxed(&task, personas));
        Ok(Self {
            task,
            personas,
            stage,
            has_chance: false,
            acts: Vec::new(),
        })
    }

    fn with_characters(
        model: &Model,
        personas: &'p Personas,
        options: &GroundOptions,
    ) -> Result<Self, Error> {
        let player = personas
            .player
            .as_ref()
            .and_then(|name| model.object_named(name));
        let cast = Cast::ground(model, &personas.queries, player, options)?;
        let (task, acts) = cast.as_game(personas.max_steps, options)?;
        if task.operators().is_empty() && player.is_none() {
            let idle = Diagnostic::error("every step is a character's, so the player has none")
                .in_file(personas.source().name());
            return Err(idle
                .with_help("name the player, as in `player = \"hero\"`")
                .into());
        }
        let in_words = |act: &Act| CharacterStep {
            character: model.object_name(act.character).to_string(),
            action: cast.story().task().operator_name(act.op),
            goal: cast.story().goal_text(act.goal),
        };
        let acts = acts
            .iter()
            .map(|own| own.iter().map(in_words).collect())
            .collect();
        Ok(Self {
            task: task.with_first_queries(personas.queries.len()),
            personas,
            stage: None,
            has_chance: false,
            acts,
        })
    }

    /// The steps that characters take after one of the player's.
    pub fn acts_after(&self, op: OpId) -> &[CharacterStep] {
        self.acts.get(op.index()).map_or(&[], |own| own)
    }

    /// A play's steps by name, with those of the characters between them.
    pub fn route(&self, plan: &[OpId]) -> Vec<String> {
        let with_acts = |&op: &OpId| {
            [self.task.operator_name(op)]
                .into_iter()
                .chain(self.acts_after(op).iter().map(|it| it.action.clone()))
        };
        plan.iter().flat_map(with_acts).collect()
    }

    /// The ground task.
    pub fn task(&self) -> &Task {
        &self.task
    }

    /// Whether its domain has effects of chance.
    pub fn has_chance(&self) -> bool {
        self.has_chance
    }

    /// The personas.
    pub fn personas(&self) -> &'p Personas {
        self.personas
    }

    /// Has a persona play. Each persona has a random stream of its own under `seed`.
    pub fn play(
        &self,
        persona: PersonaId,
        config: &EngineConfig,
        seed: Seed,
    ) -> Result<Playthrough, Error> {
        let rewards = self.rewards(persona);
        let attempt = self.player(persona, &rewards, config, seed)?.play()?;
        Ok(self.review(persona, attempt))
    }

    /// For each position along `history`, the last included, every action that loses the persona
    /// no utility. The exact engine finds them, within `config.max_states`.
    pub fn optimal_actions(
        &self,
        persona: PersonaId,
        config: &EngineConfig,
        history: &[OpId],
    ) -> Result<Vec<Vec<OpId>>, Error> {
        let rewards = self.rewards(persona);
        let name = self.personas.name(persona);
        let game = Game::new(&self.task, &rewards, self.personas.max_steps);
        let mut episode = game.start();
        let mut options = Vec::new();
        for (step, op) in (1..).zip(history) {
            game.options(&episode, &mut options);
            if !options.contains(op) {
                return Err(Diagnostic::error(format!("step {step} cannot be played")).into());
            }
            game.step(&mut episode, *op);
        }
        let exact = EngineConfig {
            engine: Engine::Exact,
            ..config.clone()
        };
        exact.check()?;
        if self.has_chance {
            let sets = Solver::new(
                game.until(&exact.cancellation),
                exact.nodes(exact.iterations),
            )
            .optimal_actions(history);
            return exact
                .unless_cancelled(sets)?
                .map_err(|_| exact.out_of_states(name).into());
        }
        Planning::new(game, &exact, name, Seed::new(0)).optimal_actions(history)
    }

    pub(crate) fn rewards_for(&self, weights: &[f64]) -> Rewards<&QueryInstance> {
        rewards(
            &self.task,
            self.personas,
            weights,
            self.task.queries().iter().flatten(),
        )
    }

    pub(crate) fn rewards(&self, persona: PersonaId) -> Rewards<&QueryInstance> {
        self.rewards_for(&self.personas.weights[persona.0])
    }

    pub(crate) fn player<'w>(
        &'w self,
        persona: PersonaId,
        rewards: &'w Rewards<&'w QueryInstance>,
        config: &'w EngineConfig,
        seed: Seed,
    ) -> Result<Box<dyn Player + Send + 'w>, Error> {
        config.check()?;
        let name = self.personas.name(persona);
        let game = Game::new(&self.task, rewards, self.personas.max_steps);
        Ok(match &self.stage {
            _ if self.has_chance => Box::new(Gambler::new(
                game,
                self.stakes(seed),
                config,
                name,
                seed.named(name),
            )),
            _ if config.engine.can_prove() => {
                Box::new(Planning::new(game, config, name, seed.named(name)))
            }
            Some(stage) => stage.player(persona, config, seed.named(name)),
            None => sampler(game, config, seed.named(name)),
        })
    }

    /// For each measure, the rewards of a persona that cares for it alone.
    fn each_measure(&self) -> Vec<Rewards<&QueryInstance>> {
        let count = self.personas.measures.len();
        let only = |chosen| {
            (0..count)
                .map(|at| f64::from(at == chosen))
                .collect::<Vec<_>>()
        };
        (0..count)
            .map(|measure| self.rewards_for(&only(measure)))
            .collect()
    }

    /// Of a world with chance.
    pub(crate) fn stakes(&self, seed: Seed) -> Stakes<'_> {
        let win = self.task.queries()[self.personas.queries.len()]
            .first()
            .map(QueryInstance::condition);
        Stakes {
            measures: self.each_measure(),
            win,
            dice: seed.named("(dice)"),
        }
    }

    /// A function from a play to the total of each measure.
    pub(crate) fn totaller(&self) -> impl Fn(&[OpId]) -> Vec<f64> {
        let alone = self.each_measure();
        move |play| {
            let games = alone
                .iter()
                .map(|rewards| Game::new(&self.task, rewards, self.personas.max_steps));
            games.map(|game| game.score(&game.replay(play))).collect()
        }
    }

    /// Scores a finished plan on the task itself, whichever form the search used.
    pub(crate) fn review(&self, persona: PersonaId, attempt: Attempt) -> Playthrough {
        let Attempt {
            plan,
            is_optimal,
            bound,
            forecast,
            samples,
        } = attempt;
        let Personas {
            measures,
            max_steps,
            ..
        } = self.personas;
        let rewards = self.rewards(persona);
        let game = Game::new(&self.task, &rewards, *max_steps);
        let episode = game.replay(&plan);
        let ending = if self.task.goal().holds(episode.state.view()) {
            Ending::End
        } else if episode.steps == *max_steps {
            Ending::StepLimit
        } else {
            Ending::DeadEnd
        };
        let (utility, totals) = match &forecast {
            Some(forecast) => (forecast.utility.value, forecast.measures.clone()),
            None => (tidy(game.score(&episode)), self.totaller()(&plan)),
        };
        let names = measures.iter().map(|measure| measure.name.clone());
        let measures = names.zip(totals.into_iter().map(tidy)).collect();
        Playthrough {
            // A loop that paid once under chance may lose on average.
            is_unbounded: plan.iter().all(|&op| self.task.is_certain(op))
                && self.has_gainful_loop(persona, &plan),
            forecast,
            samples,
            plan,
            utility,
            is_optimal,
            bound: if is_optimal {
                Some(utility)
            } else {
                bound.map(tidy)
            },
            ending,
            measures,
        }
    }

    /// Whether the plan comes back to the same facts with more utility, by a loop too long to
    /// take once more.
    fn has_gainful_loop(&self, persona: PersonaId, plan: &[OpId]) -> bool {
        let rewards = self.rewards(persona);
        let max_steps = self.personas.max_steps;
        let spare = max_steps as usize - plan.len();
        if spare >= plan.len() {
            return false;
        }
        // Twice the limit leaves room for that one more round.
        let game = Game::new(&self.task, &rewards, 2 * max_steps + 1);
        let mut episode = game.start();
        let mut by_facts = HashMap::<_, Vec<_>>::new();
        let mut by_state = HashMap::new();
        for step in 0..=plan.len() {
            let score = tidy(game.score(&episode));
            // A loop that refills something gains once, and no more.
            let gains_again = |then: usize| {
                let mut again = episode.clone();
                for &op in &plan[then..step] {
                    if !self.task.operator(op).is_applicable(again.state.view()) {
                        return false;
                    }
                    game.step(&mut again, op);
                }
                tidy(game.score(&again)) > score
            };
            // Where numbers change, a loop can pass through the same facts many times.
            let same_facts = by_facts
                .entry(episode.state.view().fact_words().to_vec())
                .or_default();
            let same_state = by_state.insert(episode.state.clone(), (step, score));
            let mut visits = same_facts
                .iter()
                .rev()
                .take(VISITS_TRIED)
                .copied()
                .chain(same_state);
            if visits
                .any(|(then, earlier)| score > earlier && step - then > spare && gains_again(then))
            {
                return true;
            }
            same_facts.push((step, score));
            if let Some(&op) = plan.get(step) {
                game.step(&mut episode, op);
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use questlab_pddl::{ReadOptions, Source};

    #[test]
    fn the_packed_task_plays_exactly_as_the_task_does() {
        let domain = "(define (domain d) (:predicates (on ?x) (seen ?x) (done))
          (:action flip :parameters (?x ?y) :precondition (not (seen ?y))
            :effect (and (when (on ?x) (not (on ?x))) (when (not (on ?x)) (on ?x))
                         (when (or (on ?y) (seen ?x)) (seen ?y))))
          (:action stop :parameters (?x) :precondition (on ?x) :effect (done)))";
        let personas = r#"
            max_steps = 9
            measures.lit = { counted = "each-state", formula = "(exists (?x) (and (on ?x) (not (seen ?x))))" }
            measures.seen = { counted = "at-end", for = "?x", formula = "(seen ?x)", value = "3" }
            measures.flips = { counted = "per-step", action = "flip", formula = "(on a)" }
            personas.P = { lit = 0.25, seen = 1, flips = -0.5 }"#;
        for objects in ["a b c", "a b c d e", "a b c d e f g h i j"] {
            let problem = format!("(define (problem p) (:objects {objects}) (:goal (done)))");
            let [domain, problem] = [domain, &problem].map(|text| Source::new("pddl", text));
            let mut model = Model::read(&domain, &problem, &ReadOptions::default()).unwrap();
            let personas = Personas::read(&Source::new("toml", personas), &mut model).unwrap();
            let packed = World::new(&model, &personas).unwrap();
            let plain = World {
                stage: None,
                has_chance: false,
                acts: Vec::new(),
                task: packed.task.clone(),
                personas: &personas,
            };
            assert!(packed.stage.is_some(), "{objects}");
            for (seed, engine) in (0..6)
                .map(Seed::new)
                .zip([Engine::Uct, Engine::Mcts].repeat(3))
            {
                let config = EngineConfig {
                    iterations: 300,
                    ..EngineConfig::new(engine)
                };
                let play = |world: &World<'_>| world.play(PersonaId(0), &config, seed).unwrap();
                assert_eq!(play(&packed), play(&plain));
            }
        }
    }
}
