//! The cost of the player models, as games and levels grow.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use questlab::experiments::players::simulate;
use questlab::personas::behaviour::{Average, BehaviourModel, Tracker, Training};
use questlab::search::Seed;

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

criterion_group!(benches, behaviour);
criterion_main!(benches);
