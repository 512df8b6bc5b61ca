//! What the fuzzer and the seeded mutation tests do with an input.

use questlab_analysis::lints;
use questlab_pddl::{Model, PlanText, ReadOptions, Source};
use questlab_task::GroundOptions;

/// Reads, prints, lints and validates as far as the input allows. True if it is a task.
pub(crate) fn exercise(bytes: &[u8]) -> bool {
    let mut parts = bytes.split(|&byte| byte == b'\x0c');
    let [domain, problem, plan] = ["domain", "problem", "plan"]
        .map(|name| Source::decode(name, parts.next().unwrap_or_default()));
    let plan = plan
        .and_then(|source| PlanText::read(&source))
        .map_err(|error| error.to_string());
    let (Ok(domain), Ok(problem)) = (domain, problem) else {
        return false;
    };
    let mut options = ReadOptions::default();
    options.lenient = bytes.len().is_multiple_of(2);
    let Ok(model) = Model::read(&domain, &problem, &options).map_err(|error| error.to_string())
    else {
        return false;
    };

    let ([domain, problem], _) = model.standard_pddl();
    let printed = Model::read(
        &Source::new("domain", domain),
        &Source::new("problem", problem),
        &options,
    );
    printed.unwrap_or_else(|error| panic!("an export does not load: {error}"));
    let mut limit = GroundOptions::default();
    limit.max_size = 2_000;
    for lint in &lints(&model, &[], &limit) {
        _ = lint.to_string();
    }
    if let Ok(plan) = &plan {
        _ = model.validate(plan);
    }
    true
}
