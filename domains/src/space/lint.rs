//! Lints for a whole space. What is idle in one world may matter in another, so a lint counts only
//! if it holds in every sampled world that has its file.

use super::{Genome, Space};
use questlab_analysis::lints;
use questlab_pddl::{Diagnostic, Error};
use questlab_task::GroundOptions;
use std::collections::HashSet;

impl Space {
    /// The base world, and for each gene and place the least world with it and a fullest one,
    /// which has every copy of its genes.
    fn sample_worlds(&self) -> Vec<Genome> {
        let base = Genome {
            copies: vec![Vec::new(); self.genes().len()],
        };
        let mut worlds = vec![base.clone()];
        for (position, gene) in self.genes().iter().enumerate() {
            let least = self.flipped(&base, position);
            let mut fullest = (0..self.genes().len()).fold(least.clone(), |world, other| {
                let grown = self.flipped(&world, other);
                let keeps_all =
                    (0..self.genes().len()).all(|gene| grown.count(gene) >= world.count(gene));
                if keeps_all { grown } else { world }
            });
            for (copies, gene) in fullest.copies.iter_mut().zip(self.genes()) {
                if let Some(&place) = copies.last() {
                    copies.resize(gene.count, place);
                }
            }
            for (place, mut world) in (0..gene.placements())
                .flat_map(|place| [(place, least.clone()), (place, fullest.clone())])
            {
                world.copies[position].fill(place as u16);
                if !worlds.contains(&world) {
                    worlds.push(world);
                }
            }
        }
        worlds
    }

    /// The lints of the base world, the fragments and the personas. An error means that two
    /// fragments cannot be merged.
    pub fn lints(&self, options: &GroundOptions) -> Result<Vec<Diagnostic>, Error> {
        let place = |found: &Diagnostic| {
            (
                found.file().map(String::from),
                found.location().map(|at| (at.line, at.column)),
            )
        };
        let mut worlds = Vec::new();
        for genome in self.sample_worlds() {
            let world = self.compose(&genome)?;
            let files: HashSet<_> = world
                .sources()
                .iter()
                .map(|source| source.name().to_owned())
                .collect();
            worlds.push((files, lints(&world, &self.personas.formulas(), options)));
        }
        let is_everywhere = |found: &Diagnostic| {
            let mut with_file = worlds
                .iter()
                .filter(|(files, _)| found.file().is_none_or(|file| files.contains(file)));
            with_file.all(|(_, lints)| lints.iter().any(|other| place(other) == place(found)))
        };
        let mut seen = HashSet::new();
        let lints = worlds.iter().flat_map(|(_, lints)| lints);
        Ok(lints
            .filter(|found| seen.insert(place(found)) && is_everywhere(found))
            .cloned()
            .collect())
    }
}
