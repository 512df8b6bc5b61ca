//! `summary.json`. It holds no time and no path, so one manifest and seed give one file.
//! The top level describes the first seed and engine; `engines` covers them all.

use super::comparison::Comparison;
use super::portrait::{GeneEffect, Portrait};
use super::verdict::{Control, Verdict};
use super::{Replicate, Study};
use crate::experiment::FORMAT;
use crate::stats::{Group, Interval, ProportionTest};
use serde_json::{Map, Value, json};

/// The cumulative test under one engine, over all seeds.
pub(super) struct AcrossSeeds {
    pub(super) evolved: Interval,
    pub(super) random: Interval,
    pub(super) difference: Interval,
    /// The seeds on which it is significant.
    pub(super) significant: usize,
    /// The seeds with that verdict.
    pub(super) supported: usize,
    pub(super) inconclusive: usize,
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
        let tests = || replicates.iter().map(|run| run.comparisons[engine].analysis.cumulative());
        let verdicts: Vec<_> =
            replicates.iter().map(|run| self.verdict(&run.comparisons[engine])).collect();
        AcrossSeeds {
            supported: verdicts.iter().filter(|&one| *one == Verdict::Supported).count(),
            inconclusive: verdicts.iter().filter_map(Verdict::doubt).count(),
            evolved: Interval::of_shares(tests().filter_map(|test| test.p1)),
            random: Interval::of_shares(tests().filter_map(|test| test.p2)),
            difference: Interval::of(tests().filter_map(|test| Some(test.p1? - test.p2?)))
                .within(-1.0, 1.0),
            significant: tests().filter(|test| self.is_significant(test)).count(),
        }
    }
}

fn by_name<T: Into<Value>>(names: &[String], value: impl Fn(usize) -> T) -> Map<String, Value> {
    names.iter().enumerate().map(|(at, name)| (name.clone(), value(at).into())).collect()
}

fn group(comparison: &Comparison, group: Group) -> Value {
    let counts = &comparison.counts;
    let row = |row| by_name(&counts.personas, |column| counts.pooled(group, row, column).value());
    json!({
        "worlds": counts.of(group).map(|world| &world.name).collect::<Vec<_>>(),
        "matrix": by_name(&counts.personas, row),
        "self_agreement": counts.self_agreement(group),
        "fresh_self_agreement": comparison.fresh_self_agreement(group),
        "unwinnable": comparison.unwinnable(group),
        "endings": comparison.endings(group, true),
        "endings_where_unwinnable": comparison.endings(group, false),
    })
}

fn engine(study: &Study, replicates: &[Replicate], engine: usize) -> Value {
    let seeds = replicates.iter().map(|Replicate { seed, evolved, comparisons, is_won }| {
        json!({
            "seed": seed,
            "best_genome": evolved.best().name,
            "best_is_predicted": evolved.best().is_predicted,
            "baseline": evolved.baseline,
            "won_in_engine": is_won,
            "cumulative": comparisons[engine].analysis.cumulative(),
            "permutation": comparisons[engine].analysis.permutation,
            "matched": comparisons[engine].is_matched,
            "verdict": study.verdict(&comparisons[engine]).to_string(),
            "finish_rate": comparisons[engine].finish_rate(),
            "control": Control::new(&comparisons[engine]),
            "unwinnable": {
                "evolved": comparisons[engine].unwinnable(Group::Evolved),
                "random": comparisons[engine].unwinnable(Group::Random),
            },
            "winnable": {
                "cumulative": comparisons[engine].winnable.cumulative(),
                "permutation": comparisons[engine].winnable.permutation,
            },
        })
    });
    let AcrossSeeds { evolved, random, difference, significant, supported, inconclusive } =
        study.across_seeds(replicates, engine);
    json!({
        "engine": study.settings.agreement.engines[engine],
        "evolved": evolved,
        "random": random,
        "difference": difference,
        "significant_seeds": significant,
        "supported_seeds": supported,
        "inconclusive_seeds": inconclusive,
        "seeds": seeds.collect::<Vec<_>>(),
    })
}

pub(super) fn summary(study: &Study, replicates: &[Replicate], portrait: &Portrait) -> Value {
    let Replicate { seed, evolved, comparisons, is_won } = &replicates[0];
    let (best, comparison) = (evolved.best(), &comparisons[0]);
    let population = evolved.population.iter().map(|&member| &evolved.worlds[member].name);
    let effect = |GeneEffect { gene, gains, .. }: &GeneEffect| {
        (gene.clone(), by_name(&study.settings.evolution.personas, |at| gains[at]).into())
    };
    let verdict = study.verdict(comparison);
    json!({
        "format": FORMAT,
        "kind": "aar",
        "seed": seed,
        "verdict": verdict.to_string(),
        "doubt": verdict.doubt(),
        "finish_rate": comparison.finish_rate(),
        "evolution": {
            "best_genome": best.name,
            "best_fitness": best.fitness,
            "best_generation": best.generation,
            "best_utilities": by_name(&study.settings.evolution.personas, |at| best.utilities[at]),
            "best_is_predicted": best.is_predicted,
            "best_measured": best.measured,
            "baseline": evolved.baseline,
            "won_in_engine": is_won,
            "finish_rate": comparison.scoring_plays.finish_rate(),
            "worlds_evaluated": evolved.worlds.len(),
            "generations": evolved.curve.len() - 1,
            "population": population.collect::<Vec<_>>(),
            "gene_effects": portrait.effects.iter().flatten().map(effect).collect::<Map<_, _>>(),
            "gene_effects_are_exact": portrait.is_exact,
        },
        "agreement": {
            "engine": comparison.engine,
            "evolved": group(comparison, Group::Evolved),
            "random": group(comparison, Group::Random),
            "draws": comparison.draws,
            "matched": comparison.is_matched,
        },
        "tests": comparison.analysis.tests,
        "permutation": comparison.analysis.permutation,
        "control": Control::new(comparison),
        "winnable": comparison.winnable,
        "threshold": study.threshold(),
        "engines": (0..comparisons.len()).map(|at| engine(study, replicates, at)).collect::<Vec<_>>(),
    })
}
