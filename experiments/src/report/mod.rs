//! A report is data: one finding, then sections of text, tables and figures.
//! It is shown as a single offline HTML file, and its main sections as plain text.

pub(crate) use questlab_workbench::draw::{Svg, canvas, chart};

use askama::Template;
use questlab_workbench::table::Table;
use serde::{Deserialize, Serialize};

/// Tables and figures have a caption.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Block {
    Text(String),
    Table(String, Table),
    Figure(String, Svg),
}

impl Block {
    pub(crate) fn table(caption: impl Into<String>, table: Table) -> Self {
        Self::Table(caption.into(), table)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Section {
    heading: String,
    blocks: Vec<Block>,
    is_main: bool,
}

impl Section {
    /// A section that the terminal shows too.
    pub(crate) fn main(heading: &'static str, blocks: Vec<Block>) -> Self {
        Self { heading: heading.into(), blocks, is_main: true }
    }

    pub(crate) fn detail(heading: &'static str, blocks: Vec<Block>) -> Self {
        Self { heading: heading.into(), blocks, is_main: false }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Report {
    pub(crate) title: String,
    pub(crate) finding: String,
    pub(crate) sections: Vec<Section>,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'r> {
    report: &'r Report,
    manifest: &'r str,
    version: &'r str,
}

impl Report {
    pub(crate) fn html(&self, manifest: &str, version: &str) -> String {
        Page { report: self, manifest, version }.to_string()
    }

    pub(crate) fn text(&self) -> String {
        let blocks = self.sections.iter().filter(|section| section.is_main).flat_map(|s| &s.blocks);
        let paragraphs = blocks.filter_map(|block| match block {
            Block::Text(text) => Some(format!("{text}\n\n")),
            Block::Table(caption, table) => Some(format!("{caption}\n{table}\n")),
            Block::Figure(..) => None,
        });
        paragraphs.collect::<String>() + &self.finding + "\n"
    }
}
