//! `summary.json`. It holds no time and no path, so one manifest and seed give one file.
//! The verdict covers every run. The paper's tables describe the first run of the first seed under the
//! first engine, and `engines` that of every seed under each.

use super::comparison::Comparison;
use super::effect::{ArmTotals, Effect};
use super::lab::Winnability;
use super::opening::given_difference;
use super::portrait::{GeneEffect, Portrait};
use super::run::Arm;
use super::verdict::{Conclusion, Verdict};
use super::{Replicate, Study};
use crate::experiment::FORMAT;
use crate::stats::{Group, Interval, ProportionTest};
use questlab_workbench::agreement::Cell;
use questlab_workbench::table::name_of;
use serde_json::{Map, Value, json};

/// The cumulative test under one engine, over all seeds.
pub(super) struct AcrossSeeds {
    pub(super) evolved: Interval,
    pub(super) random: Interval,
    pub(super) difference: Interval,
    /// The seeds on which it is significant.
    pub(super) significant: usize,
}

impl Study {
    /// Bonferroni's correction over the personas' tests and the cumulative one.
    pub(super) fn threshold(&self) -> f64 {
        questlab_pddl::tidy(
            self.settings.agreement.alpha / (self.agreement_personas.len() + 1) as f64,
        )
    }

    pub(super) fn is_significant(&self, test: &ProportionTest) -> bool {
        test.p_value.is_some_and(|p| p < self.threshold())
    }

    pub(super) fn across_seeds(&self, replicates: &[Replicate], engine: usize) -> AcrossSeeds {
        let tests = || {
            replicates
                .iter()
                .map(|run| run.comparisons[engine].analysis.cumulative())
        };
        AcrossSeeds {
            evolved: Interval::of_shares(tests().filter_map(|test| test.p1)),
            random: Interval::of_shares(tests().filter_map(|test| test.p2)),
            difference: Interval::of(tests().filter_map(|test| Some(test.p1? - test.p2?)))
                .within(-1.0, 1.0),
            significant: tests().filter(|test| self.is_significant(test)).count(),
        }
    }
}

fn by_name<T: Into<Value>>(names: &[String], value: impl Fn(usize) -> T) -> Map<String, Value> {
    names
        .iter()
        .enumerate()
        .map(|(at, name)| (name.clone(), value(at).into()))
        .collect()
}

fn group(comparison: &Comparison, group: Group) -> Value {
    let counts = &comparison.counts;
    let matrix = |part: fn(Cell) -> Option<f64>| {
        let row = |row| {
            by_name(&counts.personas, |column| {
                part(comparison.cell(group, row, column))
            })
        };
        by_name(&counts.personas, row)
    };
    json!({
        "worlds": counts.of(group).map(|world| &world.name).collect::<Vec<_>>(),
        "mean_size": Interval::of(comparison.worlds(group).map(|world| world.size as f64)).mean,
        "matrix": matrix(|cell| cell.share.mean),
        "matrix_lower": matrix(|cell| cell.lower),
        "matrix_upper": matrix(|cell| cell.upper),
        "self_agreement": counts.self_agreement(group),
        "fresh_self_agreement": comparison.fresh_self_agreement(group),
        "unwinnable": comparison.count(group, Winnability::Unwinnable),
        "unsettled": comparison.count(group, Winnability::Unsettled),
        "endings": comparison.endings(group, Winnability::Winnable),
        "endings_where_unwinnable": comparison.endings(group, Winnability::Unwinnable),
    })
}

fn by_group(comparison: &Comparison, winnability: Winnability) -> Value {
    let [evolved, random] = Group::BOTH.map(|group| comparison.count(group, winnability));
    json!({ "evolved": evolved, "random": random })
}

fn effect(effect: &Effect) -> Value {
    let mut value = json!(effect.test);
    value["runs"] = json!(effect.differences.len());
    value["at_worst"] = json!(effect.at_worst);
    value["at_best"] = json!(effect.at_best);
    value
}

fn effect_of_selection(study: &Study, conclusion: &Conclusion, replicates: &[Replicate]) -> Value {
    let mut value = effect(&conclusion.effect);
    if !study.settings.worlds.evolved.is_empty() {
        value["difference"] = json!(given_difference(replicates).1.difference);
    }
    let sensitivity = match conclusion.verdict {
        Verdict::NotSupported(sensitivity) => sensitivity,
        _ => None,
    };
    value["smallest_detectable"] = json!(sensitivity.map(|found| found.smallest_effect));
    value["runs_to_halve"] = json!(sensitivity.map(|found| found.pairs_to_halve));
    value
}

fn engine(study: &Study, replicates: &[Replicate], engine: usize) -> Value {
    let seeds = replicates.iter().map(
        |Replicate {
             seed,
             evolved,
             comparisons,
             is_won,
         }| {
            json!({
                "seed": seed,
                "best_genome": evolved.best().name,
                "best_is_predicted": evolved.best().is_predicted,
                "baseline": evolved.baseline,
                "won_in_engine": is_won,
                "cumulative": comparisons[engine].analysis.cumulative(),
                "permutation": comparisons[engine].analysis.permutation,
                "finish_rate": comparisons[engine].finish_rate(),
                "control": comparisons[engine].twins(),
                "unwinnable": by_group(&comparisons[engine], Winnability::Unwinnable),
                "unsettled": by_group(&comparisons[engine], Winnability::Unsettled),
                "winnable": {
                    "cumulative": comparisons[engine].winnable.cumulative(),
                    "permutation": comparisons[engine].winnable.permutation,
                },
            })
        },
    );
    let AcrossSeeds {
        evolved,
        random,
        difference,
        significant,
    } = study.across_seeds(replicates, engine);
    json!({
        "engine": study.settings.agreement.engines[engine],
        "evolved": evolved,
        "random": random,
        "difference": difference,
        "significant_seeds": significant,
        "seeds": seeds.collect::<Vec<_>>(),
    })
}

pub(super) fn summary(
    study: &Study,
    conclusion: &Conclusion,
    replicates: &[Replicate],
    portrait: &Portrait,
) -> Value {
    let Replicate {
        seed,
        evolved,
        comparisons,
        is_won,
    } = &replicates[0];
    let best = evolved.best();
    let comparison = &comparisons[0];
    let population = evolved
        .population
        .iter()
        .map(|&member| &evolved.worlds[member].name);
    let gene_effect = |GeneEffect { gene, gains, .. }: &GeneEffect| {
        (
            gene.clone(),
            by_name(&study.settings.evolution.personas, |at| gains[at]).into(),
        )
    };
    let Conclusion {
        verdict,
        runs,
        same_size,
        ..
    } = conclusion;
    let arms = Arm::ALL.map(|arm| (name_of(&arm), json!(ArmTotals::new(runs, arm))));
    let unsettled = evolved
        .worlds
        .iter()
        .filter(|world| world.winnability == Some(Winnability::Unsettled));
    json!({
        "format": FORMAT,
        "kind": "aar",
        "seed": seed,
        "verdict": verdict.to_string(),
        "doubt": verdict.doubt(),
        "effect": effect_of_selection(study, conclusion, replicates),
        "same_size": effect(same_size),
        "arms": Map::from_iter(arms),
        "finish_rate": comparison.finish_rate(),
        "evolution": {
            "best_genome": best.name,
            "best_fitness": best.fitness,
            "best_utilities": by_name(&study.settings.evolution.personas, |at| best.utilities[at]),
            "best_is_predicted": best.is_predicted,
            "best_measured": best.measured,
            "baseline": evolved.baseline,
            "won_in_engine": is_won,
            "finish_rate": comparison.scoring_plays.finish_rate(),
            "worlds_evaluated": evolved.worlds.len(),
            "unsettled": unsettled.count(),
            "generations": evolved.curve.len() - 1,
            "population": population.collect::<Vec<_>>(),
            "gene_effects": portrait.effects.iter().flatten().map(gene_effect).collect::<Map<_, _>>(),
            "gene_effects_are_exact": portrait.is_exact,
        },
        "agreement": {
            "engine": comparison.engine,
            "evolved": group(comparison, Group::Evolved),
            "random": group(comparison, Group::Random),
        },
        "tests": comparison.analysis.tests,
        "permutation": comparison.analysis.permutation,
        "control": comparison.twins(),
        "winnable": comparison.winnable,
        "engines": (0..comparisons.len()).map(|at| engine(study, replicates, at)).collect::<Vec<_>>(),
    })
}
