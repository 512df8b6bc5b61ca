//! A space of worlds: a base world, and genes that each add a fragment to it.
//! All files are read and checked once, so composing a world parses nothing.

mod breeding;
mod genes;
mod genome;
mod index;
mod lint;

pub use breeding::Breeding;
pub use genome::Genome;
pub use index::Gene;

use crate::folder::Folder;
use index::{INDEX_FILE, Index};
use questlab_pddl::{Diagnostic, Disk, Error, Files, Fragment, Model, ReadOptions, Source};
use questlab_personas::Personas;
use std::path::Path;

const BUNDLED: [&str; 3] = ["temple", "heist", "station"];

/// A base world with its genes and personas.
#[derive(Clone, Debug)]
pub struct Space {
    index: Index,
    base: Model,
    /// For each gene, a fragment for each copy in each place, copy by copy.
    fragments: Vec<Vec<Fragment>>,
    personas: Personas,
}

impl Space {
    /// The JSON Schema of `space.toml`.
    pub fn schema() -> String {
        format!("{:#}\n", schemars::schema_for!(index::IndexText).to_value())
    }

    /// The names of the bundled spaces.
    pub fn bundled() -> &'static [&'static str] {
        &BUNDLED
    }

    /// Opens a folder that holds a `space.toml`, or the bundled space of that name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_in(&Disk, path.as_ref())
    }

    /// The same among `files`.
    pub fn open_in(files: &dyn Files, path: &Path) -> Result<Self, Error> {
        let folder = Folder::find(files, path, INDEX_FILE, &BUNDLED)?;
        let index_source = folder.read(INDEX_FILE)?;
        let index = Index::read(&index_source)?;
        let domain = folder.read(&index.domain)?;
        let problem = folder.read(&index.problem)?;
        let mut base = Model::read(&domain, &problem, &ReadOptions::default())?;
        let mut fragments = vec![Vec::new(); index.genes.len()];
        let mut errors = Vec::new();
        // A gene requires more genes than those it requires do, so this reads them first.
        let mut order: Vec<_> = (0..index.genes.len()).collect();
        order.sort_by_key(|&gene| index.genes[gene].needs.len());
        for position in order {
            let gene = &index.genes[position];
            let required = gene
                .needs
                .iter()
                .filter_map(|&needed| fragments[needed].first());
            match base
                .merge(required)
                .and_then(|context| read_fragments(&folder, gene, &context))
            {
                Ok(read) => fragments[position] = read,
                Err(error) => errors.extend_from_slice(error.diagnostics()),
            }
        }
        Error::check(errors)?;
        for name in index
            .map
            .iter()
            .flat_map(|map| map.connected.iter().chain(&map.at))
        {
            if let Err(unknown) = base.atom_query(name.get_ref())
                && !fragments
                    .iter()
                    .flatten()
                    .any(|fragment| fragment.has_predicate(name.get_ref()))
            {
                return Err(unknown.diagnostics()[0]
                    .clone()
                    .at(index_source.locate(name.span()))
                    .into());
            }
        }
        let personas = read_personas(&folder.read(&index.personas)?, &mut base, &fragments)?;
        Ok(Self {
            index,
            base,
            fragments,
            personas,
        })
    }

    /// The files of the space at `path`, read but not checked.
    pub fn sources(path: impl AsRef<Path>) -> Result<Vec<Source>, Error> {
        Self::sources_in(&Disk, path.as_ref())
    }

    /// The same among `files`.
    pub fn sources_in(files: &dyn Files, path: &Path) -> Result<Vec<Source>, Error> {
        let folder = Folder::find(files, path, INDEX_FILE, &BUNDLED)?;
        let Index {
            domain,
            problem,
            personas,
            genes,
            ..
        } = Index::read(&folder.read(INDEX_FILE)?)?;
        [INDEX_FILE, &domain, &problem, &personas]
            .into_iter()
            .chain(genes.iter().map(|gene| &*gene.file))
            .map(|file| folder.read(file))
            .collect()
    }

    /// This space with another persona file.
    pub fn with_personas(mut self, source: &Source) -> Result<Self, Error> {
        self.personas = read_personas(source, &mut self.base, &self.fragments)?;
        (self.index.fitness_personas, self.index.agreement_personas) = Default::default();
        Ok(self)
    }

    /// The genes, in the order of the index.
    pub fn genes(&self) -> &[Gene] {
        &self.index.genes
    }

    /// The personas, which can play every world of the space.
    pub fn personas(&self) -> &Personas {
        &self.personas
    }

    /// The personas that score worlds, unless a manifest names others. Empty means all.
    pub fn fitness_personas(&self) -> &[String] {
        &self.index.fitness_personas
    }

    /// The personas whose agreement is measured, unless a manifest names others. Empty means all.
    pub fn agreement_personas(&self) -> &[String] {
        &self.index.agreement_personas
    }

    /// Those of the index's "connected" and "at" predicates that a world of this space has.
    pub fn map_predicates(&self, world: &Model) -> Option<[Vec<String>; 2]> {
        let map = self.index.map.as_ref()?;
        Some([&map.connected, &map.at].map(|names| {
            let names = names.iter().map(|name| name.get_ref().clone());
            names
                .filter(|name| world.atom_query(name).is_ok())
                .collect()
        }))
    }

    /// The slips that were forgiven in the base world and the fragments.
    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        let first_copies = self.fragments.iter().filter_map(|copies| copies.first());
        self.base
            .warnings()
            .iter()
            .chain(first_copies.flat_map(Fragment::warnings))
    }

    /// The base world with the genome's fragments.
    pub fn compose(&self, genome: &Genome) -> Result<Model, Error> {
        let genes = self.genes().iter().zip(&self.fragments).zip(&genome.copies);
        self.base
            .merge(genes.flat_map(|((gene, fragments), copies)| {
                let placed = copies.iter().enumerate();
                placed
                    .map(|(copy, &place)| &fragments[copy * gene.placements() + usize::from(place)])
            }))
    }

    /// The names and texts of the files that make up a composed world.
    pub fn world_files(&self, genome: &Genome) -> Result<[(&'static str, String); 3], Error> {
        let world = self.compose(genome)?;
        Ok([
            ("domain.pddl", world.domain_pddl()),
            ("problem.pddl", world.problem_pddl()),
            ("personas.toml", self.personas.text_for(&world)),
        ])
    }
}

/// Reads the gene's file once for each copy and place, with `{n}` and `{place}` filled in.
fn read_fragments(
    folder: &Folder<'_>,
    gene: &Gene,
    context: &Model,
) -> Result<Vec<Fragment>, Error> {
    let template = folder.read(&gene.file)?;
    let needed = [
        ("count", "{n}", gene.count > 1),
        ("places", "{place}", !gene.places.is_empty()),
    ];
    for (key, placeholder, is_needed) in needed {
        if is_needed && !template.text().contains(placeholder) {
            let message = format!(
                "gene `{}` sets `{key}`, but never uses `{placeholder}`",
                gene.name
            );
            return Err(Diagnostic::error(message).in_file(template.name()).into());
        }
    }
    let variants =
        (1..=gene.count).flat_map(|n| (0..gene.placements()).map(move |place| (n, place)));
    let read = |(n, place): (usize, usize)| {
        let mut text = template.text().replace("{n}", &n.to_string());
        if let Some(place) = gene.places.get(place) {
            text = text.replace("{place}", place);
        }
        let mut copy = Source::new(template.name(), text);
        if template.is_mended() {
            copy = questlab_pddl::mended(&copy);
        }
        Fragment::read(format!("{} {n:04}", gene.name), &copy, context)
    };
    variants.map(read).collect()
}

fn read_personas(
    source: &Source,
    base: &mut Model,
    fragments: &[Vec<Fragment>],
) -> Result<Personas, Error> {
    for fragment in fragments.iter().flatten() {
        base.borrow_vocabulary(fragment, source.text())?;
    }
    let actions: Vec<_> = fragments
        .iter()
        .flatten()
        .flat_map(Fragment::action_names)
        .collect();
    Personas::read_for_space(source, base, &actions)
}
