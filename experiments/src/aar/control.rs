//! The worlds that a run's best are compared with.
//!
//! The *control* is yoked to the run: the same family tree is bred again, from new founders and with
//! new crossovers and mutations, and fitness has no say. A search with shuffled fitness would not
//! do. It never settles, so its worlds gather more mutations than those of a search that does, and
//! mutation alone makes worlds fuller or emptier.
//!
//! A world that survived is not a typical child of its parents even in what fitness ignores: it
//! was new, it was perhaps admitted for being winnable, and its mutation more likely hit a gene that
//! counts. So each control world is drawn again until it is like its counterpart in those ways.

use super::evolve::Archive;
use super::lab::{Cast, RunId, Winnability};
use super::{Lab, Subject};
use crate::experiment::Job;
use questlab_pddl::Error;
use questlab_personas::Engine;
use questlab_search::{Generator, Seed, parallel};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// The draws for one world. After that, the likest so far must do.
const MAX_DRAWS: usize = 400;
/// Those of them that the planner is asked about.
const MAX_CHECKS: usize = 20;
/// The edits that may be tried to bring a random world to a size.
const MAX_EDITS: usize = 2_000;

/// How a child differs from its forebears in the genes that fitness ignores.
#[derive(PartialEq, Eq)]
struct Drift {
    /// The genes in which it is like neither parent.
    mutated: usize,
    /// Whether no earlier member of the family has these genes as it has.
    is_new: bool,
}

/// Some members of a family tree, by their positions in the run's archive.
struct Family<'s, S: Subject> {
    space: &'s S,
    neutral_genes: &'s [usize],
    members: BTreeMap<usize, S::Genome>,
    genomes: HashSet<S::Genome>,
    neutral_parts: HashSet<Vec<u64>>,
}

impl<'s, S: Subject> Family<'s, S> {
    fn new(space: &'s S, neutral_genes: &'s [usize]) -> Self {
        Self {
            space,
            neutral_genes,
            members: Default::default(),
            genomes: Default::default(),
            neutral_parts: Default::default(),
        }
    }

    fn neutral_part(&self, genome: &S::Genome) -> Vec<u64> {
        let alleles = self.space.alleles(genome);
        self.neutral_genes
            .iter()
            .map(|&gene| alleles[gene])
            .collect()
    }

    /// `None` for a founder.
    fn drift(&self, child: &S::Genome, parents: Option<[usize; 2]>) -> Option<Drift> {
        let parents = parents?.map(|parent| self.neutral_part(&self.members[&parent]));
        let own = self.neutral_part(child);
        let is_mutated = |&gene: &usize| parents.iter().all(|parent| parent[gene] != own[gene]);
        Some(Drift {
            mutated: (0..own.len()).filter(is_mutated).count(),
            is_new: !self.neutral_parts.contains(&own),
        })
    }

    fn draw(&self, parents: Option<[usize; 2]>, generator: &mut Generator) -> S::Genome {
        match parents {
            Some(parents) => self
                .space
                .breed(parents.map(|at| &self.members[&at]), generator),
            None => self.space.random(generator),
        }
    }

    /// A child of `parents` that is as like the wanted one as can be found. Winnability comes first,
    /// then being new, and then drift.
    fn draw_like(
        &self,
        parents: Option<[usize; 2]>,
        drift: &Option<Drift>,
        has_winnability: impl Fn(&S::Genome) -> Result<bool, Error>,
        generator: &mut Generator,
    ) -> Result<S::Genome, Error> {
        let mut rejected = HashSet::new();
        let mut unlike = Vec::new();
        for _ in 0..MAX_DRAWS {
            let child = self.draw(parents, generator);
            if self.genomes.contains(&child) || self.drift(&child, parents) != *drift {
                unlike.push(child);
            } else if !rejected.contains(&child) && has_winnability(&child)? {
                return Ok(child);
            } else if rejected.insert(child) && rejected.len() == MAX_CHECKS {
                break;
            }
        }
        unlike.sort_by_key(|child| self.genomes.contains(child));
        for child in unlike.into_iter().take(MAX_CHECKS) {
            if has_winnability(&child)? {
                return Ok(child);
            }
        }
        Ok(self.draw(parents, generator))
    }

    fn add(&mut self, position: usize, genome: S::Genome) {
        self.neutral_parts.insert(self.neutral_part(&genome));
        self.genomes.insert(genome.clone());
        self.members.insert(position, genome);
    }
}

/// These members and all their ancestors, oldest first.
fn lineage(parents: &[Option<[usize; 2]>], members: &[usize]) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    let mut open = members.to_vec();
    while let Some(member) = open.pop() {
        if found.insert(member) {
            open.extend(parents[member].into_iter().flatten());
        }
    }
    found
}

impl<S: Subject> Lab<'_, S> {
    pub(super) fn winnability_of_member(
        &self,
        archive: &Archive<'_, S>,
        position: usize,
        job: &Job<'_>,
    ) -> Result<Winnability, Error> {
        let (genome, score) = &archive.members[position];
        score
            .winnability
            .map_or_else(|| self.winnability(genome, job), Ok)
    }

    /// The genes whose mutation in this world changes no utility that fitness counts.
    fn neutral_genes(&self, genome: &S::Genome) -> Result<Vec<usize>, Error> {
        // Under a sampler every mutation would seem to matter.
        let mut engine = self.study.settings.evolution.engine();
        engine.engine = Engine::Guided;
        let cast = Cast {
            personas: &self.study.fitness_personas,
            engine: &engine,
            seed: Seed::new(0),
        };
        let utilities = |genome: &S::Genome| -> Result<Vec<f64>, Error> {
            Ok(self
                .plays(cast, genome)?
                .iter()
                .map(|play| play.utility)
                .collect())
        };
        let own = utilities(genome)?;
        let if_neutral = |gene| {
            for mutant in self.space.mutants(genome, gene) {
                if utilities(&mutant)? != own {
                    return Ok(None);
                }
            }
            Ok(Some(gene))
        };
        let genes = 0..self.space.alleles(genome).len();
        Ok(parallel::try_map(genes, if_neutral)?
            .into_iter()
            .flatten()
            .collect())
    }

    /// The counterpart of each of the `chosen` members of the archive, which has the best first.
    pub(super) fn control(
        &self,
        archive: &Archive<'_, S>,
        chosen: &[usize],
        run: RunId,
        job: &Job<'_>,
    ) -> Result<Vec<S::Genome>, Error> {
        let Some(&best) = chosen.first() else {
            return Ok(Vec::new());
        };
        let neutral_genes = job.remember(&format!("{run}, neutral genes"), || {
            self.neutral_genes(&archive.members[best].0)
        })?;
        let mut evolved = Family::new(self.space, &neutral_genes);
        let mut control = Family::new(self.space, &neutral_genes);
        for position in lineage(&archive.parents, chosen) {
            let genome = &archive.members[position].0;
            let parents = archive.parents[position];
            let winnability = self.winnability_of_member(archive, position, job)?;
            let counterpart = control.draw_like(
                parents,
                &evolved.drift(genome, parents),
                |child| Ok(self.winnability(child, job)? == winnability),
                &mut run.stream("control").at(position).generator(),
            )?;
            evolved.add(position, genome.clone());
            control.add(position, counterpart);
        }
        Ok(chosen
            .iter()
            .map(|position| control.members[position].clone())
            .collect())
    }

    /// A random world, with edits that each take it nearer to `size`. It is winnable if one is found.
    pub(super) fn random_of_size(
        &self,
        size: usize,
        generator: &mut Generator,
        job: &Job<'_>,
    ) -> Result<S::Genome, Error> {
        let miss = |genome: &S::Genome| self.space.size(genome).abs_diff(size);
        let mut draw = || {
            let mut genome = self.space.random(generator);
            for _ in 0..MAX_EDITS {
                if miss(&genome) == 0 {
                    break;
                }
                let edited = self.space.edited(&genome, generator);
                if miss(&edited) < miss(&genome) {
                    genome = edited;
                }
            }
            genome
        };
        for _ in 1..MAX_CHECKS {
            let genome = draw();
            if self.winnability(&genome, job)? == Winnability::Winnable {
                return Ok(genome);
            }
        }
        Ok(draw())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lineage_has_every_ancestor_and_no_other_relative() {
        let parents = [None, None, None, Some([0, 2]), Some([1, 3]), Some([3, 3])];
        assert_eq!(Vec::from_iter(lineage(&parents, &[5])), [0, 2, 3, 5]);
    }
}
