//! Genomes and their text: letters (`!$acepst`) or names (`dog,coin*2,guard@vault`).

/// One world of a [`Space`](crate::Space). It always obeys the space's rules.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Genome {
    /// For each gene, the place of each copy, in ascending order.
    pub(super) copies: Vec<Vec<u16>>,
}

impl Genome {
    /// How many copies it has of the gene at this position of
    /// [`Space::genes`](crate::Space::genes).
    pub fn count(&self, gene: usize) -> usize {
        self.copies[gene].len()
    }
}
