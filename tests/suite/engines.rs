//! The exact engine against brute force, and the other engines against it.

use crate::random_task::{DIALECTS, RandomTask};
use crate::support::model;
use crate::temple::{TEMPLE, random_genomes};
use questlab::domains::Genome;
use questlab::pddl::{OpId, Source, State, Task};
use questlab::personas::{Engine, EngineConfig, Personas, World};
use questlab::search::Seed;
use rand::seq::IndexedRandom;
use std::collections::HashMap;

/// Tries every episode of a task whose queries are counted at the end, in each state, per step,
/// and per step of action `b`.
struct BruteForce<'t> {
    task: &'t Task,
    weights: [f64; 4],
    known: HashMap<(State, u32), f64>,
}

impl BruteForce<'_> {
    fn reward(&self, measure: usize, state: &State) -> f64 {
        let holding =
            self.task.queries()[measure].iter().filter(|one| one.condition().holds(state.view()));
        self.weights[measure] * holding.filter_map(|one| one.value(state.view())).sum::<f64>()
    }

    fn options(&mut self, state: &State, left: u32) -> Vec<(OpId, f64)> {
        let mut options = Vec::new();
        if left > 0 && !self.task.goal().holds(state.view()) {
            self.task.applicable(state.view(), &mut options);
        }
        let worth = |op| {
            let mut next = state.clone();
            self.task.apply(&mut next, op);
            let special =
                if self.task.action_name(op) == "b" { self.reward(3, state) } else { 0.0 };
            (op, self.reward(2, state) + special + self.best(&next, left - 1))
        };
        options.into_iter().map(worth).collect()
    }

    fn best(&mut self, state: &State, left: u32) -> f64 {
        if let Some(&known) = self.known.get(&(state.clone(), left)) {
            return known;
        }
        let onward = self.options(state, left).into_iter().map(|(_, worth)| worth).reduce(f64::max);
        let best = self.reward(1, state) + onward.unwrap_or_else(|| self.reward(0, state));
        self.known.insert((state.clone(), left), best);
        best
    }
}

#[test]
fn the_exact_engine_agrees_with_brute_force() {
    let (mut long_plays, mut real_choices) = (0, 0);
    for seed in 0..1_500 {
        let (mut random, mut generator) =
            (RandomTask::new(seed, DIALECTS[seed as usize % 4]), Seed::new(seed).generator());
        let (domain, problem) = random.texts();
        let weights =
            [(); 4].map(|()| *[0.0, 0.0, 0.0, 1.0, -0.25, 2.0].choose(&mut generator).unwrap());
        let [end, state, step] = [(); 3].map(|()| random.formula(1));
        let [value, steps] = [["1", "(level k)"], ["(and)", &step]]
            .map(|texts| *texts.choose(&mut generator).unwrap());
        let max_steps = 1 + seed as u32 % 7;
        let file = format!(
            "max_steps = {max_steps}
             measures.a = {{ counted = 'at-end', formula = '{end}', value = '{value}' }}
             measures.b = {{ counted = 'each-state', formula = '{state}' }}
             measures.c = {{ counted = 'per-step', formula = '{steps}' }}
             measures.d = {{ counted = 'per-step', action = 'b' }}
             personas.P = {{ a = {}, b = {}, c = {}, d = {} }}",
            weights[0], weights[1], weights[2], weights[3]
        );
        let mut model = model(&domain, &problem);
        let personas = Personas::read(&Source::new("personas", file), &mut model).unwrap();
        let (world, persona) =
            (World::new(&model, &personas).unwrap(), personas.select(&[]).unwrap()[0]);
        let (task, config) = (world.task(), EngineConfig::new(Engine::Exact));
        let mut brute = BruteForce { task, weights, known: HashMap::new() };
        let play = world.play(persona, &config, Seed::new(0)).unwrap();
        assert_eq!(play.utility, brute.best(&task.initial_state(), max_steps), "seed {seed}");
        long_plays += usize::from(play.plan.len() > 2);
        // A random walk reaches states that no best play does.
        let (mut state, mut walk, mut expected) = (task.initial_state(), Vec::new(), Vec::new());
        loop {
            let options = brute.options(&state, max_steps - walk.len() as u32);
            let is_best = |option: &&(OpId, f64)| options.iter().all(|other| other.1 <= option.1);
            let optimal: Vec<_> = options.iter().filter(is_best).map(|option| option.0).collect();
            real_choices += usize::from(optimal.len() < options.len());
            expected.push(optimal);
            let Some(&(op, _)) = options.choose(&mut generator) else { break };
            task.apply(&mut state, op);
            walk.push(op);
        }
        assert_eq!(
            world.optimal_actions(persona, &config, &walk).unwrap(),
            expected,
            "seed {seed}"
        );
    }
    assert!(long_plays > 300 && real_choices > 500, "{long_plays} plays, {real_choices} choices");
}

fn utilities(genome: &Genome, names: &[String], engine: Engine) -> Vec<f64> {
    let world = World::new(&TEMPLE.compose(genome).unwrap(), TEMPLE.personas()).unwrap();
    let play =
        |persona| world.play(persona, &EngineConfig::new(engine), Seed::new(1)).unwrap().utility;
    TEMPLE.personas().select(names).unwrap().into_iter().map(play).collect()
}

#[test]
fn flipping_a_gene_of_the_predicted_world_hurts_exactly_as_the_paper_predicts() {
    let best = TEMPLE.parse_genome("!$acepst").unwrap();
    let optima = |genome: &Genome| utilities(genome, TEMPLE.fitness_personas(), Engine::Exact);
    let own = optima(&best);
    // 4 enemies, 5 artifacts, nobody met, and 4 steps.
    assert_eq!(own, [3.0 + 4.0, 3.0 + 5.0, 3.0, 3.0 - 0.4]);
    let mut harmful = String::new();
    for (position, gene) in TEMPLE.genes().iter().enumerate() {
        let flipped = optima(&TEMPLE.flipped(&best, position));
        if flipped.iter().zip(&own).any(|(flipped, own)| flipped < own) {
            harmful.extend(gene.letter);
        } else {
            assert_eq!(flipped, own, "{}", gene.name);
        }
    }
    assert_eq!(harmful, "!$acegijklopqrstuz");
}

#[test]
fn mcts_nearly_always_finds_the_optimum_and_never_more() {
    let found = |genome: &Genome| {
        let [exact, mcts] =
            [Engine::Exact, Engine::Mcts].map(|engine| utilities(genome, &[], engine));
        assert!(mcts.iter().zip(&exact).all(|(mcts, exact)| mcts <= exact));
        mcts.iter().zip(&exact).filter(|(mcts, exact)| mcts == exact).count()
    };
    let optimal: usize = random_genomes(20, 0.25).iter().map(found).sum();
    assert!(optimal * 10 >= 20 * 7 * 9, "{optimal} of 140");
}
