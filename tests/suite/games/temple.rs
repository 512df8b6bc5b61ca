//! The temple space: its shortest plans, and the mechanics of each gene.

use crate::support::{optimal_cost, task};
use questlab_domains::{Breeding, Genome, Space};
use questlab_pddl::{Model, PlanText, QueryText, Source, Verdict};
use questlab_personas::World;
use questlab_search::Seed;
use questlab_search::evolution::Variation;
use questlab_task::{GroundOptions, Policy, Task};
use std::sync::LazyLock;

pub(crate) static TEMPLE: LazyLock<Space> = LazyLock::new(|| Space::open("temple").unwrap());

pub(crate) const SHORTEST_PLANS: [(&str, Option<u32>); 11] = [
    ("-", Some(4)),
    ("t", Some(4)),
    ("k", Some(5)),
    ("l", Some(5)),
    ("r", Some(5)),
    ("pq", Some(5)),
    ("uv", Some(5)),
    ("qt", Some(6)),
    ("klr", Some(7)),
    ("q", None),
    ("u", None),
];

pub(crate) fn world(genome: &str) -> Model {
    TEMPLE
        .compose(&TEMPLE.parse_genome(genome).unwrap())
        .unwrap()
}

pub(crate) fn random_genomes(count: usize, gene_probability: f64) -> Vec<Genome> {
    let mut breeding = Breeding::new(&TEMPLE);
    let mut generator = Seed::new(1).generator();
    breeding.gene_probability = gene_probability;
    (0..count)
        .map(|_| breeding.random(&mut generator))
        .collect()
}

/// The fewest steps that make a formula true.
fn steps_to(genome: &str, formula: &str) -> Option<u32> {
    let mut model = world(genome);
    let mut text = QueryText::default();
    text.condition = Some(Source::new("goal", formula).into());
    let mut options = GroundOptions::from(Policy::Planning);
    options.goal = Some(model.read_query(&text).unwrap());
    optimal_cost(&Task::ground(&model, &[], &options).unwrap()).map(|cost| cost as u32)
}

#[test]
fn shortest_plans_follow_the_papers_description() {
    for (genome, steps) in SHORTEST_PLANS {
        assert_eq!(
            optimal_cost(&task(&world(genome))),
            steps.map(f64::from),
            "{genome}"
        );
    }
}

#[test]
fn ten_thousand_random_genomes_compose_and_ground() {
    for genome in random_genomes(10_000, 0.5) {
        let world = World::new(&TEMPLE.compose(&genome).unwrap(), TEMPLE.personas()).unwrap();
        assert!(!world.task().operators().is_empty());
        assert_eq!(
            TEMPLE.parse_genome(&TEMPLE.genome_text(&genome)).unwrap(),
            genome
        );
    }
}

#[test]
fn composed_worlds_print_as_clean_pddl() {
    assert_eq!(TEMPLE.warnings().count(), 0);
    for genome in random_genomes(50, 0.5) {
        let [domain, problem, _] = TEMPLE.world_files(&genome).unwrap();
        assert_eq!(crate::support::model(&domain.1, &problem.1).warnings(), []);
    }
}

#[test]
fn the_trap_and_the_quicksand_also_stop_a_swing() {
    for genome in ["pq", "pr"] {
        let plan = Source::new(
            "plan",
            "(move illinois entrance hallway) (swing illinois whip hallway pit-room)",
        );
        let verdict = world(genome).validate(&PlanText::read(&plan).unwrap());
        assert!(
            matches!(verdict, Verdict::Invalid(failure) if failure.step == Some(2)),
            "{genome}"
        );
    }
}

/// For each gene: genomes, formulas, and the fewest steps to each, counted on the paper's map.
macro_rules! mechanics {
    ($($name:ident: $($genome:literal $formula:literal => $steps:expr),+;)*) => {
        $(#[test]
        fn $name() {
            $(assert_eq!(steps_to($genome, $formula), $steps, "{} {}", $genome, $formula);)+
        })*

        #[test]
        fn every_gene_has_a_test() {
            let names: Vec<_> = TEMPLE.genes().iter().map(|gene| gene.name.replace('-', "_")).collect();
            assert_eq!(names, [$(stringify!($name)),*]);
        }
    };
}

mechanics! {
    cheap_artifact: "!" "(and (has illinois cheap-artifact) (at illinois bad-loot-room))" => Some(3);
    enemy: "$" "(and (vanquished enemy1) (at illinois bad-loot-room))" => Some(3);
    hidden_loot_room: "1" "(at illinois hidden-loot-room)" => Some(2),
        "1y" "(and (marked hidden-loot-room) (at illinois exit))" => Some(4);
    loop_room: "2" "(at illinois loop-room)" => Some(1),
        "2y" "(and (marked loop-room) (at illinois hallway))" => Some(3);
    dk_room: "3" "(at illinois dk-room)" => Some(1),
        "3y" "(and (marked dk-room) (at illinois hallway))" => Some(4);
    secret_room: "4" "(at illinois secret-room)" => Some(3);
    altar: "a" "(at holy-artifact bad-loot-room)" => Some(3), "a" "(has illinois holy-artifact)" => Some(4);
    beverage: "b" "(not (thirsty illinois))" => Some(1),
        "b" "(and (not (thirsty illinois)) (has illinois slurm))" => None;
    coffin: "c" "(has illinois coffin-artifact)" => Some(4),
        "c" "(and (closed coffin) (has illinois coffin-artifact))" => None;
    dog: "d" "(petted spot)" => Some(2);
    more_enemies: "e" "(vanquished enemy2)" => Some(2), "e" "(vanquished enemy3)" => Some(3);
    sandwich: "f" "(not (hungry illinois))" => Some(1),
        "f" "(and (not (hungry illinois)) (has illinois sandwich))" => None;
    force_field: "!g" "(has illinois cheap-artifact)" => None, "!g" "(has illinois pricey-artifact)" => Some(3);
    fedora: "h" "(has illinois fedora)" => Some(0);
    enemy_everywhere: "i" "(forall (?r - room) (at enemy1 ?r))" => Some(0), "i" "(vanquished enemy1)" => Some(1),
        "1i" "(at enemy1 hidden-loot-room)" => None;
    jail_cell: "$j" "(vanquished enemy1)" => None, "$ej" "(vanquished enemy3)" => Some(3);
    locked_exit: "k" "(at illinois exit)" => Some(4), "1k" "(at illinois exit)" => Some(4),
        "k" "(at illinois good-loot-room)" => Some(2);
    darkness: "l" "(lit entrance)" => Some(0), "l" "(has illinois pricey-artifact)" => Some(4);
    salesman: "mw" "(has illinois bootleg)" => Some(1), "w" "(has illinois bootleg)" => None;
    nap: "n" "(not (tired illinois))" => Some(1);
    phantoms: "o" "(exists (?e - enemy) (vanquished ?e))" => None,
        "o" "(and (at phantom1 hallway) (at phantom2 bad-loot-room) (at phantom3 good-loot-room))" => Some(0);
    pit_room: "p" "(vanquished pit-monster)" => Some(3),
        "p" "(and (vanquished pit-monster) (at illinois hallway))" => Some(4);
    quicksand: "q" "(at illinois bad-loot-room)" => None, "pq" "(at illinois bad-loot-room)" => Some(3),
        "pq" "(and (vanquished pit-monster) (at illinois bad-loot-room))" => Some(7);
    hallway_trap: "r" "(at illinois bad-loot-room)" => Some(3),
        "r" "(and (at illinois bad-loot-room) (has illinois rock))" => None;
    sandpit: "s" "(has illinois sandy-artifact)" => Some(3);
    secret_passage: "t" "(at illinois secret-passage)" => Some(2), "qt" "(at illinois good-loot-room)" => Some(4);
    unstable_artifacts: "u" "(exists (?a - artifact) (has illinois ?a))" => None,
        "uv" "(has illinois unstable-artifact)" => Some(3);
    stabilizer: "v" "(stable pricey-artifact)" => Some(3),
        "uv" "(and (has illinois unstable-artifact) (has illinois pricey-artifact))" => None;
    walkman: "w" "(heard mixtape)" => Some(1);
    xylophone: "x" "(played xylophone)" => Some(1);
    yarn: "y" "(and (marked entrance) (marked hallway))" => Some(3);
    charm: "$epz" "(exists (?e - enemy) (vanquished ?e))" => None, "$z" "(at enemy1 bad-loot-room)" => Some(0);
}
