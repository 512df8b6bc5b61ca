//! The cost of the player models, as games and levels grow.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use questlab_domains::platformer::{self, Profile};
use questlab_domains::zelda;
use questlab_experiments::players::simulate;
use questlab_personas::affect::Outlook;
use questlab_personas::agent::Fitting;
use questlab_personas::behaviour::{Average, BehaviourModel, Tracker, Training};
use questlab_search::Seed;
use questlab_search::evolution::Variation;

/// The features and the prediction for each window of 10 s. The throughput is in windows.
fn behaviour(criterion: &mut Criterion) {
    let model = BehaviourModel::train(&[], 10.0, &Training::default(), Seed::new(1));
    let mut group = criterion.benchmark_group("behaviour, by the seconds of a game");
    for seconds in [300, 3_000, 30_000] {
        let log = simulate(1, seconds, Seed::new(1)).0;
        let events = log.players().next().expect("one player").1;
        group.throughput(Throughput::Elements((seconds / 10).into()));
        group.bench_function(BenchmarkId::from_parameter(seconds), |bencher| {
            bencher.iter(|| {
                let mut tracker = Tracker::new(&model, Average::Mean).expect("the window is valid");
                let windows: usize = events
                    .iter()
                    .flat_map(|event| tracker.push(event, &model))
                    .map(|ended| ended.len())
                    .sum();
                assert_eq!(windows as u32, seconds / 10);
            });
        });
    }
}

/// The throughput is in challenges.
fn affect(criterion: &mut Criterion) {
    let mut player = Profile::Casual.player(Outlook::new(12).expect("a valid score"));
    // So able that every play reaches the end.
    for skill in player.skills.values_mut() {
        *skill = skill.max(60.0);
    }
    let mut group = criterion.benchmark_group("affect, by the challenges of a level");
    for challenges in [100, 1_000, 10_000] {
        let level = platformer::Level::generate(challenges, Seed::new(1));
        let route = || level.route(&player).expect("it has every skill");
        group.throughput(Throughput::Elements(challenges as u64));
        group.bench_function(BenchmarkId::new("exact", challenges), |bencher| {
            bencher.iter(|| player.forecast(&route()))
        });
        group.bench_function(BenchmarkId::new("100 plays", challenges), |bencher| {
            bencher.iter(|| player.simulate(&route(), 100, Seed::new(1)))
        });
    }
}

/// The throughput is in ticks. QUESTLAB_LEVEL names another map.
fn agents(criterion: &mut Criterion) {
    let level = zelda::Level::open(std::env::var_os("QUESTLAB_LEVEL").unwrap_or("keep".into()))
        .expect("the map is valid");
    let space = Fitting::default().search(zelda::PAPER_PARAMETERS.len()).0;
    let generator = &mut Seed::new(1).generator();
    let agents: Vec<_> = (0..20).map(|_| space.random(generator)).collect();
    let ticks = || {
        agents
            .iter()
            .map(|agent| level.play_agent(agent, 4_000).commands.len() as u64)
            .sum()
    };
    criterion
        .benchmark_group("agents")
        .throughput(Throughput::Elements(ticks()))
        .bench_function("20 episodes", |bencher| bencher.iter(ticks));
}

criterion_group!(benches, behaviour, affect, agents);
criterion_main!(benches);
