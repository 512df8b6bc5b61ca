//! Fits the weights that rank repairs, on synthetic slips, and says how well they do on families of
//! tasks that they were not fitted to. `QUESTLAB_SHARED` is the folder of outside data.

mod logit;
mod slips;
mod tasks;

use logit::{Case, fit};
use questlab_analysis::edits::DomainEdit;
use questlab_analysis::ranking::{Sign, Signs};
use questlab_analysis::repair::{Example, Expected, repair};
use questlab_analysis::{Effort, Repair, Trial, survey};
use questlab_pddl::{Model, PlanText, Situation, Step};
use questlab_search::Seed;
use questlab_search::planner::trials;
use questlab_task::{GroundOptions, Task};
use rand::Rng;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use slips::{Kind, Slip};
use std::path::Path;
use tasks::Family;

/// In facts and operators. Larger tasks would take the most time, and teach no more.
const MAX_SIZE: usize = 1_500;
const MAX_TRIALS: usize = 200;
const DRAWS_PER_SLIP: usize = 15;
const SAMPLE: usize = 100;
const FOLDS: usize = 5;
/// How many slips of each kind a task gets. A game gets three times as many in its `:init`.
const SLIPS: [(Kind, usize); 10] = [
    (Kind::ForgottenFact, 5),
    (Kind::TwoForgottenFacts, 1),
    (Kind::MistypedFact, 2),
    (Kind::WrongValue, 2),
    (Kind::ForgottenAdd, 3),
    (Kind::ExtraPrecondition, 2),
    (Kind::ExtraDelete, 2),
    (Kind::WrongVariable, 3),
    (Kind::ForgottenDelete, 2),
    (Kind::ForgottenPrecondition, 2),
];

/// What a repair is sought from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Setting {
    BeforeTrials,
    FaultInInit,
    FaultInDomain,
    PlanThatMustWork,
    PlanThatMustFail,
}

fn decide(model: &Model) -> Trial {
    let mut options = GroundOptions::default();
    options.max_size = 20 * MAX_SIZE;
    trials(model, &options).map_or(Trial::Undecided, |trial| trial(model, Effort::Quick))
}

/// The case of the repairs that work, and that of a sample of all edits. The second teaches which
/// edits are not worth a trial.
fn explained(slip: &Slip, setting: Setting, random: &mut impl Rng) -> Option<[(Setting, Case); 2]> {
    if decide(&slip.model) != Trial::Unsolvable {
        return None;
    }
    let options = GroundOptions::default();
    let trial = trials(&slip.model, &options).ok()?;
    let mut count = 0;
    let limited = |changed: &Model, _| {
        count += 1;
        if count > MAX_TRIALS {
            Trial::Spent
        } else {
            trial(changed, Effort::Quick)
        }
    };
    let found = survey(&slip.model, &options, limited).ok()?;
    let case = |repairs: Vec<&(Repair, Signs)>| Case {
        right: repairs
            .iter()
            .position(|(repair, _)| slip.is_undone_by(repair)),
        repairs: repairs
            .into_iter()
            .map(|(_, signs)| signs.clone())
            .collect(),
    };
    let (right, wrong): (Vec<_>, Vec<_>) = found
        .considered
        .iter()
        .partition(|(it, _)| slip.is_undone_by(it));
    let sample = right
        .first()
        .into_iter()
        .chain(wrong.sample(random, SAMPLE))
        .copied();
    Some([
        (setting, case(found.working.iter().collect())),
        (Setting::BeforeTrials, case(sample.collect())),
    ])
}

fn repaired(slip: &Slip, plans: &[(&[Step], Expected)]) -> Option<Case> {
    let example = |&(steps, expected): &(&[Step], Expected)| Example {
        model: slip.model.clone(),
        plan: PlanText::new(steps.to_vec()),
        expected,
    };
    let examples: Vec<_> = plans.iter().map(example).collect();
    if examples.iter().all(Example::is_met) {
        return None;
    }
    let found = repair(&examples, &|| true).ok()?.ranked;
    let right = found.iter().position(|it| {
        let edits: Vec<_> = it
            .edits
            .iter()
            .map(|edit| DomainEdit::new(&slip.model, edit))
            .collect();
        slip.is_undone_by_edits(&edits)
    });
    Some(Case {
        repairs: found.into_iter().map(|it| it.signs).collect(),
        right,
    })
}

/// A random walk in the lax domain, up to a step that the sound one refuses.
fn cheat(sound: &Model, lax: &Model, random: &mut impl Rng) -> Option<Vec<Step>> {
    let mut options = GroundOptions::default().for_playtesting();
    options.max_size = 20 * MAX_SIZE;
    let task = Task::ground(lax, &[], &options).ok()?;
    let mut state = task.initial_state();
    let mut situation = Situation::initial(sound);
    let mut applicable = Vec::new();
    let mut steps = Vec::new();
    for _ in 0..30 {
        task.applicable(state.view(), &mut applicable);
        let op = *applicable.choose(random)?;
        task.apply(&mut state, op);
        steps.push(task.step(op));
        if situation.take(&task.step(op)).is_err() {
            return Some(steps);
        }
    }
    None
}

fn cases_of_slip(
    model: &Model,
    plan: &[Step],
    kind: Kind,
    slip: &Slip,
    random: &mut impl Rng,
) -> Vec<(Setting, Case)> {
    let works = (plan, Expected::Works);
    let mut cases = Vec::new();
    match kind {
        Kind::ForgottenFact | Kind::TwoForgottenFacts | Kind::MistypedFact | Kind::WrongValue => {
            cases.extend(
                explained(slip, Setting::FaultInInit, random)
                    .into_iter()
                    .flatten(),
            );
        }
        Kind::ForgottenDelete | Kind::ForgottenPrecondition => {
            let steps = cheat(model, &slip.model, random);
            let case =
                steps.and_then(|steps| repaired(slip, &[works, (&steps, Expected::Refused)]));
            cases.extend(case.map(|case| (Setting::PlanThatMustFail, case)));
        }
        _ => {
            cases.extend(
                explained(slip, Setting::FaultInDomain, random)
                    .into_iter()
                    .flatten(),
            );
            cases.extend(repaired(slip, &[works]).map(|case| (Setting::PlanThatMustWork, case)));
        }
    }
    cases
}

fn cases_of_task(model: &Model, is_game: bool, seed: Seed) -> Vec<(Setting, Case)> {
    let mut options = GroundOptions::default().for_playtesting();
    options.max_size = MAX_SIZE;
    let is_small = Task::ground(model, &[], &options).is_ok();
    let Some(Trial::Solved(plan)) = is_small.then(|| decide(model)) else {
        return Vec::new();
    };
    let mut random = seed.generator();
    let mut cases = Vec::new();
    for (position, (kind, count)) in SLIPS.into_iter().enumerate() {
        let wanted = if is_game && position < 4 {
            3 * count
        } else {
            count
        };
        let mut drawn: Vec<Slip> = Vec::new();
        let mut made = 0;
        for _ in 0..DRAWS_PER_SLIP * wanted {
            let slip = Slip::draw(model, kind, &mut random).filter(|_| made < wanted);
            if let Some(slip) = slip.filter(|slip| drawn.iter().all(|known| !known.is_like(slip))) {
                let found = cases_of_slip(model, &plan, kind, &slip, &mut random);
                made += usize::from(!found.is_empty());
                cases.extend(found);
                drawn.push(slip);
            }
        }
    }
    cases
}

fn main() {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut families = tasks::games(repository);
    // `cargo test` runs this too, without `--bench`.
    if std::env::args().any(|argument| argument == "--bench") {
        let shared = std::env::var("QUESTLAB_SHARED").expect("QUESTLAB_SHARED is set");
        families.extend(tasks::competitions(&Path::new(&shared).join("data")));
    } else {
        families.drain(..families.len() - 1);
    }
    let of_family = |family: &Family| -> Vec<_> {
        let seed = Seed::new(1).named(&family.name);
        let tasks = family.tasks.iter().zip(0..);
        let per_task =
            tasks.map(|(model, number)| cases_of_task(model, family.is_game, seed.at(number)));
        let most = if family.is_game { usize::MAX } else { 1 };
        let cases: Vec<_> = per_task
            .filter(|cases| !cases.is_empty())
            .take(most)
            .flatten()
            .collect();
        eprintln!("{}: {} cases", family.name, cases.len());
        cases
    };
    let mut by_family: Vec<_> = families.par_iter().with_max_len(1).map(of_family).collect();
    by_family.retain(|cases| !cases.is_empty());
    let fitted = |left_out: Option<usize>| {
        let kept = by_family
            .iter()
            .enumerate()
            .filter(|(family, _)| Some(family % FOLDS) != left_out);
        fit(&kept
            .flat_map(|(_, cases)| cases)
            .map(|(_, case)| case)
            .collect::<Vec<_>>())
    };
    let by_fold: Vec<_> = (0..FOLDS)
        .into_par_iter()
        .map(|fold| fitted(Some(fold)))
        .collect();
    println!(
        "{} families. Each is ranked by weights that were fitted to others.",
        by_family.len()
    );
    println!("setting\tslips\tfound\tfirst\tin three");
    use Setting::{FaultInDomain, FaultInInit, PlanThatMustFail, PlanThatMustWork};
    for setting in [
        FaultInInit,
        FaultInDomain,
        PlanThatMustWork,
        PlanThatMustFail,
    ] {
        let mut places = Vec::new();
        for (family, cases) in by_family.iter().enumerate() {
            let own = cases.iter().filter(|(it, _)| *it == setting);
            places.extend(own.map(|(_, case)| case.place(&by_fold[family % FOLDS])));
        }
        let within = |most| {
            places
                .iter()
                .flatten()
                .filter(|&&place| place < most)
                .count()
        };
        assert!(
            within(usize::MAX) > 0,
            "no repair undid a slip of {setting:?}"
        );
        println!(
            "{setting:?}\t{}\t{}\t{}\t{}",
            places.len(),
            within(usize::MAX),
            within(1),
            within(3)
        );
    }
    println!("\nsign\tfitted to all\tin use");
    for (sign, weight) in Sign::ALL.iter().zip(fitted(None)) {
        println!("{sign:?}\t{weight:.1}\t{:.1}", sign.weight());
    }
}
