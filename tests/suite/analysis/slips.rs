//! Each initial fact and value of two sound tasks, removed or altered in turn.

use crate::support::{model, repository, task};
use questlab_analysis::Repair;
use questlab_pddl::Model;
use questlab_pddl::lifted::{GroundAtom, ObjectId};
use questlab_search::planner::{Limits, Outcome, Preset, Strategy, explain};
use questlab_task::GroundOptions;
use std::collections::BTreeSet;

/// A statement of `:init`, and what was put in its place.
struct Slip {
    right: String,
    wrong: String,
    /// How a repair's `add` starts if it mends this.
    mended_by: String,
}

/// The fact with one argument changed to the next object of its type, for each argument.
fn altered(model: &Model, fact: &GroundAtom) -> Vec<String> {
    let alter = |position: usize| {
        let own = fact.objects[position].index();
        let mut others = (own + 1..model.objects.len()).chain(0..own);
        let other = others.find(|&other| model.objects[other].ty == model.objects[own].ty)?;
        let mut changed = fact.clone();
        changed.objects[position] = ObjectId::new(other);
        Some(model.fact_text(&changed))
    };
    (0..fact.objects.len()).filter_map(alter).collect()
}

fn slips(model: &Model) -> Vec<Slip> {
    let mut slips = Vec::new();
    for fact in model.initial_facts() {
        let right = model.fact_text(fact);
        for wrong in [String::new()].into_iter().chain(altered(model, fact)) {
            slips.push(Slip {
                right: right.clone(),
                wrong,
                mended_by: right.clone(),
            });
        }
    }
    for (fluent, value) in model.start().1 {
        let others = [0.0, (value / 2.0).floor(), 10.0 * value.max(1.0)];
        let others: BTreeSet<_> = others
            .iter()
            .filter(|&&other| other != value)
            .map(|other| format!("(= {fluent} {other})"))
            .collect();
        for wrong in [String::new()].into_iter().chain(others) {
            slips.push(Slip {
                right: format!("(= {fluent} {value})"),
                wrong,
                mended_by: format!("(= {fluent} "),
            });
        }
    }
    slips
}

impl Slip {
    /// It puts the statement back, with any value that works, and takes out no other.
    fn is_restored_by(&self, repair: &Repair) -> bool {
        matches!(&repair.add[..], [only] if only.starts_with(&self.mended_by))
            && repair.remove.iter().all(|removed| *removed == self.wrong)
    }
}

/// Of the slips that leave no plan, how many the first repair mends.
#[derive(Debug, Default)]
struct Score {
    unsolvable: usize,
    restored: usize,
    /// Those where, beyond that, no wrong fact is left behind.
    undone: usize,
}

fn score(name: &str) -> Score {
    let read =
        |file| std::fs::read_to_string(repository("tests/mistakes").join(name).join(file)).unwrap();
    let domain = read("domain.pddl");
    let problem = read("problem.pddl");
    let mut score = Score::default();
    for slip in slips(&model(&domain, &problem)) {
        let broken = model(&domain, &problem.replacen(&slip.right, &slip.wrong, 1));
        let task = task(&broken);
        let report = Strategy::new(Preset::First, &task, 1)
            .run(&task, &Limits::default(), |_| {})
            .unwrap();
        if report.outcome == Outcome::Unsolvable {
            let repairs = explain(&broken, &GroundOptions::default()).unwrap().repairs;
            let first = repairs.first().filter(|repair| slip.is_restored_by(repair));
            // A removal leaves nothing to take out, and nor does a change into a fact that was there.
            let is_clean =
                |repair: &Repair| problem.contains(&slip.wrong) || !repair.remove.is_empty();
            if !first.is_some_and(is_clean) {
                let offered: Vec<_> = repairs.iter().map(|one| one.to_string()).collect();
                println!("{} became `{}`: {offered:?}", slip.right, slip.wrong);
            }
            score.unsolvable += 1;
            score.restored += usize::from(first.is_some());
            score.undone += usize::from(first.is_some_and(is_clean));
        }
    }
    println!("{name}: {score:?}");
    score
}

#[test]
#[ignore = "takes minutes"]
fn the_first_repair_undoes_four_slips_in_five() {
    let [circuit, survival] = std::thread::scope(|scope| {
        ["no-mistake-circuit", "no-mistake-survival"]
            .map(|name| scope.spawn(|| score(name)))
            .map(|thread| thread.join().unwrap())
    });
    let unsolvable = circuit.unsolvable + survival.unsolvable;
    assert!(unsolvable > 50);
    assert!(
        5 * (circuit.undone + survival.undone) >= 4 * unsolvable,
        "{circuit:?} {survival:?}"
    );
}
