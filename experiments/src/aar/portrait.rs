//! A close look at the best worlds: the plays that the tables count, and what each gene is worth.

use super::Study;
use crate::report::{Block, Section, Svg};
use questlab_workbench::draw::Replay;
use questlab_workbench::table::Table;

#[derive(Default)]
pub(super) struct Portrait {
    /// Each as SVG with its caption, and first that of the plays that scored the best world.
    pub(super) maps: Vec<(String, String)>,
    /// `None` in a space without genes.
    pub(super) effects: Option<Vec<GeneEffect>>,
    /// Whether every utility behind the effects is proved.
    pub(super) is_exact: bool,
    /// The worlds that the report's tables list, by name.
    pub(super) replays: Vec<(String, Replay)>,
    /// The worlds, by their paths in the run folder.
    pub(super) files: Vec<(String, String)>,
}

pub(super) struct GeneEffect {
    pub(super) gene: String,
    pub(super) is_on: bool,
    /// For each persona, its utility with the gene less that without.
    pub(super) gains: Vec<f64>,
}

impl Portrait {
    pub(super) fn table(&self, study: &Study, number: fn(f64) -> String) -> Option<Table> {
        let personas = study.settings.evolution.personas.iter().map(String::as_str);
        let mut table = Table::new(["gene", "in the best world"].into_iter().chain(personas));
        for GeneEffect { gene, is_on, gains } in self.effects.as_ref()? {
            let head = [gene.clone(), if *is_on { "yes" } else { "no" }.to_owned()];
            table.push(head.into_iter().chain(gains.iter().copied().map(number)));
        }
        Some(table)
    }

    pub(super) fn section(&self, study: &Study) -> Section {
        let engine = if self.is_exact {
            "the exact engine"
        } else {
            "the exact engine, not all proved"
        };
        let figure =
            |(caption, svg): &(String, String)| Block::Figure(caption.clone(), Svg(svg.clone()));
        let mut blocks: Vec<_> = self.maps.iter().map(figure).collect();
        let caption = format!(
            "Each gene's effect here: the best utility with it less that without, by {engine}"
        );
        let table = self.table(study, |gain| {
            if gain == 0.0 {
                String::new()
            } else {
                format!("{gain:+.2}")
            }
        });
        blocks.extend(table.map(|table| Block::table(caption, table)));
        blocks.push(Block::Replays(self.replays.clone()));
        Section::detail("The best world", blocks)
    }
}
