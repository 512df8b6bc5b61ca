//! A report is data: one finding, then sections of text, tables and figures.
//! It is shown as a single offline HTML file, and its main sections as plain text.

pub(crate) use questlab_workbench::draw::{Svg, canvas, chart};

use askama::Template;
use questlab_workbench::draw::Replay;
use questlab_workbench::table::Table;
use questlab_workbench::web;
use serde::{Deserialize, Serialize};

/// The folder of a report's figures.
pub(crate) const FIGURES: &str = "figures";

/// Tables and figures have a caption.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Block {
    Text(String),
    Table(String, Table),
    Figure(String, Svg),
    /// Worlds by name. A cell that has such a name opens it in the viewer.
    Replays(Vec<(String, Replay)>),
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
        Self {
            heading: heading.into(),
            blocks,
            is_main: true,
        }
    }

    pub(crate) fn detail(heading: &'static str, blocks: Vec<Block>) -> Self {
        Self {
            heading: heading.into(),
            blocks,
            is_main: false,
        }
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
    style: &'r str,
    script: String,
    replays: String,
}

impl Report {
    pub(crate) fn html(&self, manifest: &str, version: &str) -> String {
        let replays = self.blocks().flat_map(|block| match block {
            Block::Replays(replays) => &replays[..],
            _ => &[],
        });
        // In a script element, only `<` can end the data or begin markup.
        let replays = serde_json::json!(replays.collect::<Vec<_>>())
            .to_string()
            .replace('<', "\\u003c");
        let style = web::file("viewer.css").unwrap_or_default();
        Page {
            report: self,
            manifest,
            version,
            style,
            script: web::report_script(),
            replays,
        }
        .to_string()
    }

    fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.sections.iter().flat_map(|section| &section.blocks)
    }

    /// A file for each figure that is not among `files` already, numbered as on the page.
    pub(crate) fn figure_files(&self, files: &[(String, String)]) -> Vec<(String, String)> {
        let figures = self.blocks().filter_map(|block| match block {
            Block::Figure(_, svg) => Some(&svg.0),
            _ => None,
        });
        let new = (1..)
            .zip(figures)
            .filter(|(_, svg)| files.iter().all(|(_, text)| text != *svg));
        new.map(|(number, svg)| (format!("{FIGURES}/figure-{number:02}.svg"), svg.clone()))
            .collect()
    }

    pub(crate) fn text(&self) -> String {
        let blocks = self
            .sections
            .iter()
            .filter(|section| section.is_main)
            .flat_map(|s| &s.blocks);
        let paragraphs = blocks.filter_map(|block| match block {
            Block::Text(text) => Some(format!("{text}\n\n")),
            Block::Table(caption, table) => Some(format!("{caption}\n{table}\n")),
            Block::Figure(..) | Block::Replays(_) => None,
        });
        paragraphs.collect::<String>() + &self.finding + "\n"
    }
}
