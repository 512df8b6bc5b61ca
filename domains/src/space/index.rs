//! `space.toml`: the files of a space, its genes, and the rules between them.

use questlab_pddl::{Diagnostic, Error, Source};
use serde::Deserialize;
use toml::Spanned;

pub(super) const INDEX_FILE: &str = "space.toml";
const FORMAT: u32 = 1;
/// Each copy of a gene in each place is read when the space is opened.
const MAX_VARIANTS: usize = 1_000;

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct IndexText {
    #[serde(rename = "format")]
    _format: Option<u32>,
    domain: Option<String>,
    problem: Option<String>,
    personas: Option<String>,
    #[serde(default)]
    fitness_personas: Vec<String>,
    #[serde(default)]
    agreement_personas: Vec<String>,
    map: Option<MapText>,
    #[serde(default)]
    gene: Vec<GeneText>,
}

/// The predicates that mean "connected" and "at".
#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MapText {
    #[schemars(with = "Vec<String>")]
    pub(super) connected: Vec<Spanned<String>>,
    #[schemars(with = "Vec<String>")]
    pub(super) at: Vec<Spanned<String>>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct GeneText {
    #[schemars(with = "String")]
    name: Spanned<String>,
    #[schemars(with = "Option<char>")]
    letter: Option<Spanned<char>>,
    file: Option<String>,
    #[serde(default)]
    about: String,
    predicted: Option<bool>,
    count: Option<usize>,
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    places: Vec<Spanned<String>>,
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    requires: Vec<Spanned<String>>,
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    excludes: Vec<Spanned<String>>,
}

/// A fragment that a world may have, perhaps several times and in a choice of places.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gene {
    /// Its name.
    pub name: String,
    /// Its letter in a genome's short form.
    pub letter: Option<char>,
    /// What it adds, in the author's words.
    pub about: String,
    /// Whether the author expects the best worlds to have it, or to lack it.
    pub predicted: Option<bool>,
    /// The most copies that a world can have.
    pub count: usize,
    /// Where a copy can stand. Empty if the gene has no placement.
    pub places: Vec<String>,
    pub(super) file: String,
    /// Itself, and every gene that it requires directly or through others.
    pub(super) needs: Vec<usize>,
    /// The genes that it excludes, and those that exclude it.
    pub(super) excludes: Vec<usize>,
}

impl Gene {
    pub(super) fn placements(&self) -> usize {
        self.places.len().max(1)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Index {
    pub(super) domain: String,
    pub(super) problem: String,
    pub(super) personas: String,
    pub(super) fitness_personas: Vec<String>,
    pub(super) agreement_personas: Vec<String>,
    pub(super) map: Option<MapText>,
    pub(super) genes: Vec<Gene>,
}

struct Checker<'a> {
    source: &'a Source,
    genes: &'a [GeneText],
    errors: Vec<Diagnostic>,
}

/// Keeps clear of the characters that a genome's text uses.
fn is_plain(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_".contains(c))
}

impl Checker<'_> {
    fn require<T>(&mut self, holds: bool, value: &Spanned<T>, message: &str) {
        if !holds {
            self.errors
                .push(Diagnostic::error(message).at(self.source.locate(value.span())));
        }
    }

    fn references(&mut self, names: &[Spanned<String>]) -> Vec<usize> {
        let known = || self.genes.iter().map(|gene| gene.name.get_ref().as_str());
        let find = |name: &Spanned<String>| {
            let position = known().position(|known| known == name.get_ref());
            if position.is_none() {
                let unknown = Diagnostic::error(format!("there is no gene `{name}`"));
                let unknown = unknown.suggesting(name.get_ref(), known());
                self.errors
                    .push(unknown.at(self.source.locate(name.span())));
            }
            position
        };
        names.iter().filter_map(find).collect()
    }

    fn gene(&mut self, position: usize) -> Gene {
        const PLAIN: &str = "a name has only letters, digits, `-` and `_`";
        let earlier = &self.genes[..position];
        let text = &self.genes[position];
        let name = text.name.get_ref();
        self.require(is_plain(name), &text.name, PLAIN);
        self.require(
            earlier.iter().all(|e| e.name != text.name),
            &text.name,
            "two genes have this name",
        );
        for (at, place) in text.places.iter().enumerate() {
            self.require(is_plain(place.get_ref()), place, PLAIN);
            self.require(
                !text.places[..at].contains(place),
                place,
                "this place is listed twice",
            );
        }
        let count = text.count.unwrap_or(1);
        let variants = count.saturating_mul(text.places.len().max(1));
        let limit = format!("`count` times the number of places lies between 1 and {MAX_VARIANTS}");
        self.require((1..=MAX_VARIANTS).contains(&variants), &text.name, &limit);
        if let Some(letter) = &text.letter {
            let is_free =
                !letter.get_ref().is_whitespace() && !",@*-()".contains(*letter.get_ref());
            self.require(
                is_free,
                letter,
                "a letter cannot be a space or one of `,@*-()`",
            );
            self.require(
                earlier.iter().all(|e| e.letter != text.letter),
                letter,
                "two genes have this letter",
            );
            let is_toggle = count == 1 && text.places.is_empty();
            self.require(
                is_toggle,
                letter,
                "a gene with a `count` or `places` has no letter",
            );
        }
        Gene {
            name: name.clone(),
            letter: text.letter.as_ref().map(|letter| *letter.get_ref()),
            about: text.about.clone(),
            predicted: text.predicted,
            count,
            places: text
                .places
                .iter()
                .map(|place| place.get_ref().clone())
                .collect(),
            file: text
                .file
                .clone()
                .unwrap_or_else(|| format!("fragments/{name}.pddl")),
            needs: [vec![position], self.references(&text.requires)].concat(),
            excludes: self.references(&text.excludes),
        }
    }
}

/// Makes `needs` transitive and `excludes` symmetric.
fn close_rules(genes: &mut [Gene]) {
    for gene in 0..genes.len() {
        let mut next = 0;
        while let Some(&needed) = genes[gene].needs.get(next) {
            let mut further = genes[needed].needs.clone();
            further.retain(|other| !genes[gene].needs.contains(other));
            genes[gene].needs.extend(further);
            next += 1;
        }
        genes[gene].needs.sort_unstable();
        genes[gene].needs.dedup();
        for excluded in genes[gene].excludes.clone() {
            if !genes[excluded].excludes.contains(&gene) {
                genes[excluded].excludes.push(gene);
            }
        }
    }
}

impl Index {
    pub(super) fn read(source: &Source) -> Result<Self, Error> {
        let text: IndexText = source.parse_toml(FORMAT)?;
        let mut checker = Checker {
            source,
            genes: &text.gene,
            errors: Vec::new(),
        };
        let mut genes: Vec<_> = (0..text.gene.len())
            .map(|position| checker.gene(position))
            .collect();
        close_rules(&mut genes);
        for (gene, text) in genes.iter().zip(&text.gene) {
            let mut excluded = gene
                .needs
                .iter()
                .flat_map(|&needed| &genes[needed].excludes);
            let can_be_on = !excluded.any(|excluded| gene.needs.contains(excluded));
            checker.require(
                can_be_on,
                &text.name,
                "this gene requires genes that exclude each other",
            );
        }
        Error::check(checker.errors)?;
        Ok(Self {
            domain: text.domain.unwrap_or_else(|| "domain.pddl".into()),
            problem: text.problem.unwrap_or_else(|| "problem.pddl".into()),
            personas: text.personas.unwrap_or_else(|| "personas.toml".into()),
            fitness_personas: text.fitness_personas,
            agreement_personas: text.agreement_personas,
            map: text.map,
            genes,
        })
    }
}
