//! A space's genomes: their text, and which of them its rules allow.

use super::genome::Genome;
use super::{Gene, Space};
use questlab_pddl::{Diagnostic, Error, did_you_mean};

/// The text of the genome with no gene on.
const BASE: &str = "(base)";

impl Space {
    /// Reads letters or names, separated by commas or spaces. A word that is a gene's name is
    /// that gene. An empty text, `-` or `(base)` is the base world.
    pub fn parse_genome(&self, text: &str) -> Result<Genome, Error> {
        let mut genome = Genome {
            copies: vec![Vec::new(); self.genes().len()],
        };
        let words = text.split(|c: char| c == ',' || c.is_whitespace());
        for word in words.filter(|word| !matches!(*word, "" | "-" | BASE)) {
            for (gene, place, count) in self.parse_word(word)? {
                let Gene {
                    name, count: most, ..
                } = &self.genes()[gene];
                if count > most - genome.count(gene) {
                    let message = format!("`{text}` has too many of `{name}`: the most is {most}");
                    return Err(Diagnostic::error(message).into());
                }
                genome.copies[gene].extend(std::iter::repeat_n(place, count));
            }
        }
        for copies in &mut genome.copies {
            copies.sort_unstable();
        }
        self.broken_rule(&genome)
            .map_or(Ok(genome), |rule| Err(Diagnostic::error(rule).into()))
    }

    /// The genes of one word, each with a place and a count.
    fn parse_word(&self, word: &str) -> Result<Vec<(usize, u16, usize)>, Diagnostic> {
        let (placed, count) = word.split_once('*').unwrap_or((word, "1"));
        let (name, place) = placed.split_once('@').unwrap_or((placed, ""));
        let Some(position) = self.genes().iter().position(|gene| gene.name == name) else {
            return Ok(self
                .parse_letters(word, name)?
                .into_iter()
                .map(|gene| (gene, 0, 1))
                .collect());
        };
        let not_a_count = |_| Diagnostic::error(format!("`{count}` in `{word}` is not a count"));
        let count = count.parse().map_err(not_a_count)?;
        let places = &self.genes()[position].places;
        match places.iter().position(|known| known == place) {
            Some(place) => Ok(vec![(position, place as u16, count)]),
            None if places.is_empty() && place.is_empty() => Ok(vec![(position, 0, count)]),
            None if places.is_empty() => Err(Diagnostic::error(format!("`{name}` has no places"))),
            None => Err(
                Diagnostic::error(format!("`{word}` does not name a place of `{name}`")).with_help(
                    format!("write {name}@PLACE, with one of {}", places.join(", ")),
                ),
            ),
        }
    }

    fn parse_letters(&self, word: &str, name: &str) -> Result<Vec<usize>, Diagnostic> {
        let names = || self.genes().iter().map(|gene| gene.name.as_str());
        let gene = |letter| {
            self.genes()
                .iter()
                .position(|gene| gene.letter == Some(letter))
        };
        let diagnostic = match word
            .chars()
            .map(|c| gene(c).ok_or(c))
            .collect::<Result<Vec<_>, _>>()
        {
            // A misspelt name can be a valid string of letters, but hardly one in order.
            Ok(genes)
                if genes.is_sorted() || name.len() < 5 || did_you_mean(name, names()).is_none() =>
            {
                return Ok(genes);
            }
            Ok(_) => Diagnostic::error(format!("there is no gene `{name}`"))
                .with_help("to have it read as letters, write them in the order of the index"),
            Err(letter) => Diagnostic::error(format!(
                "there is no gene `{name}`, and none has the letter `{letter}`"
            )),
        };
        Err(diagnostic.suggesting(name, names()))
    }

    fn broken_rule(&self, genome: &Genome) -> Option<String> {
        let is_on = |gene: usize| genome.count(gene) > 0;
        let mut active = self
            .genes()
            .iter()
            .enumerate()
            .filter(|&(position, _)| is_on(position));
        active.find_map(|(_, gene)| {
            let missing = gene
                .needs
                .iter()
                .find(|&&other| !is_on(other))
                .map(|o| ("requires", o));
            let present = gene
                .excludes
                .iter()
                .find(|&&other| is_on(other))
                .map(|o| ("excludes", o));
            let (rule, &other) = missing.or(present)?;
            Some(format!(
                "gene `{}` {rule} `{}`",
                gene.name,
                self.genes()[other].name
            ))
        })
    }

    /// Whether the genome has every gene predicted for the best worlds and none predicted against.
    /// `None` if the space makes no prediction.
    pub fn is_predicted(&self, genome: &Genome) -> Option<bool> {
        let genes = self.genes().iter().enumerate();
        let matches =
            genes.filter_map(|(at, gene)| Some(gene.predicted? == (genome.count(at) > 0)));
        matches.reduce(|all, one| all && one)
    }

    /// The genome as letters if its genes all have one, and as names otherwise.
    pub fn genome_text(&self, genome: &Genome) -> String {
        let active = self
            .genes()
            .iter()
            .zip(&genome.copies)
            .filter(|(_, copies)| !copies.is_empty());
        match active
            .map(|(gene, _)| gene.letter)
            .collect::<Option<String>>()
        {
            Some(letters) if letters.is_empty() => BASE.to_owned(),
            Some(letters) if self.genes().iter().all(|gene| gene.name != letters) => letters,
            _ => self.gene_names(genome).join(","),
        }
    }

    /// The genome's genes by name, with their places and counts.
    pub fn gene_names(&self, genome: &Genome) -> Vec<String> {
        let words = self
            .genes()
            .iter()
            .zip(&genome.copies)
            .flat_map(|(gene, copies)| {
                copies.chunk_by(u16::eq).map(|together| {
                    let place = gene
                        .places
                        .get(usize::from(together[0]))
                        .map(|place| format!("@{place}"));
                    let count = (together.len() > 1).then(|| format!("*{}", together.len()));
                    format!(
                        "{}{}{}",
                        gene.name,
                        place.unwrap_or_default(),
                        count.unwrap_or_default()
                    )
                })
            });
        words.collect()
    }
}
