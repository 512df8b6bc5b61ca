//! Random genomes, crossover and mutation, all within the space's rules.
//!
//! The paper does not give its operators. These are uniform crossover and one changed gene.

use super::{Genome, Space};
use crate::{Built, WorldSpace};
use questlab_pddl::Error;
use questlab_personas::Personas;
use questlab_search::Generator;
use questlab_search::evolution::{Variation, either};
use rand::RngExt;
use rand::seq::SliceRandom;
use std::borrow::Cow;

/// The moves of an evolution through a space.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Breeding<'s> {
    space: &'s Space,
    /// The chance of each copy of each gene in a random genome.
    pub gene_probability: f64,
    /// The chance that a child mixes two parents and does not copy one.
    pub crossover_probability: f64,
    /// The genes changed in each child.
    pub mutations: usize,
}

impl<'s> Breeding<'s> {
    /// Genes on with probability 1/4, crossover always, and one mutation.
    pub fn new(space: &'s Space) -> Self {
        Self {
            space,
            gene_probability: 0.25,
            crossover_probability: 1.0,
            mutations: 1,
        }
    }

    /// The space that it moves through.
    pub fn space(&self) -> &'s Space {
        self.space
    }

    fn random_place(&self, gene: usize, generator: &mut Generator) -> u16 {
        generator.random_range(..self.space.genes()[gene].placements()) as u16
    }

    /// Adds, removes or moves one copy. For a plain gene this is a flip.
    fn mutate(&self, gene: usize, copies: &mut Vec<u16>, generator: &mut Generator) {
        let placements = self.space.genes()[gene].placements();
        let slot = generator.random_range(..self.space.genes()[gene].count);
        if slot >= copies.len() {
            copies.push(self.random_place(gene, generator));
        } else {
            let step = generator.random_range(..placements);
            let moved = (usize::from(copies.remove(slot)) + step) % placements;
            copies.extend((step > 0).then_some(moved as u16));
        }
    }

    fn repaired(
        &self,
        copies: Vec<Vec<u16>>,
        changed: Option<usize>,
        generator: &mut Generator,
    ) -> Genome {
        let mut order: Vec<_> = (0..copies.len()).collect();
        order.shuffle(generator);
        self.space.within_rules(copies, changed, &order, |gene| {
            self.random_place(gene, generator)
        })
    }
}

impl Space {
    /// The genome without a gene that it has, or with one copy, in the first place, of a gene that
    /// it lacks. Other genes change only as far as the rules demand.
    pub fn flipped(&self, genome: &Genome, gene: usize) -> Genome {
        let mut copies = genome.copies.clone();
        copies[gene] = if copies[gene].is_empty() {
            vec![0]
        } else {
            Vec::new()
        };
        let order: Vec<_> = (0..copies.len()).collect();
        self.within_rules(copies, Some(gene), &order, |_| 0)
    }

    /// Admits genes in `order`, each with what it requires, unless a rule forbids it.
    /// The `changed` gene keeps its state.
    fn within_rules(
        &self,
        mut copies: Vec<Vec<u16>>,
        changed: Option<usize>,
        order: &[usize],
        mut place: impl FnMut(usize) -> u16,
    ) -> Genome {
        let genes = self.genes();
        let turned_off = changed.filter(|&gene| copies[gene].is_empty());
        let mut is_on = vec![false; genes.len()];
        for &gene in changed
            .iter()
            .chain(order)
            .filter(|&&gene| !copies[gene].is_empty())
        {
            let is_barred = |&needed: &usize| {
                Some(needed) == turned_off || genes[needed].excludes.iter().any(|&e| is_on[e])
            };
            if !genes[gene].needs.iter().any(is_barred) {
                for &needed in &genes[gene].needs {
                    is_on[needed] = true;
                }
            }
        }
        for (gene, copies) in copies.iter_mut().enumerate() {
            match (is_on[gene], copies.is_empty()) {
                (false, _) => copies.clear(),
                (true, true) => copies.push(place(gene)),
                (true, false) => copies.sort_unstable(),
            }
        }
        Genome { copies }
    }
}

impl WorldSpace for Breeding<'_> {
    fn personas(&self) -> &Personas {
        self.space.personas()
    }

    fn name(&self, genome: &Genome) -> String {
        self.space.genome_text(genome)
    }

    fn build(&self, genome: &Genome) -> Result<Built<'_>, Error> {
        Ok(Built::new(
            self.space.compose(genome)?,
            Cow::Borrowed(self.personas()),
        ))
    }

    fn files(&self, genome: &Genome) -> Result<[(&'static str, String); 3], Error> {
        self.space.world_files(genome)
    }
}

impl Variation for Breeding<'_> {
    type Genome = Genome;

    fn random(&self, generator: &mut Generator) -> Genome {
        let mut copies = vec![Vec::new(); self.space.genes().len()];
        for (position, gene) in self.space.genes().iter().enumerate() {
            for _ in 0..gene.count {
                if generator.random::<f64>() < self.gene_probability {
                    copies[position].push(self.random_place(position, generator));
                }
            }
        }
        self.repaired(copies, None, generator)
    }

    fn breed(&self, parents: [&Genome; 2], generator: &mut Generator) -> Genome {
        let genes = self.space.genes().len();
        let is_mixed = generator.random::<f64>() < self.crossover_probability;
        let inherit = |gene: usize| {
            let parent = if is_mixed {
                either(parents, generator)
            } else {
                parents[0]
            };
            parent.copies[gene].clone()
        };
        let mut copies: Vec<_> = (0..genes).map(inherit).collect();
        let mut changed = None;
        for _ in (0..self.mutations).filter(|_| genes > 0) {
            let gene = *changed.insert(generator.random_range(..genes));
            self.mutate(gene, &mut copies[gene], generator);
        }
        self.repaired(copies, changed, generator)
    }
}
