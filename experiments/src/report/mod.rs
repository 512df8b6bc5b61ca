//! A report is data: a question and its finding, then sections of text, tables and figures.
//! It is shown as a single offline HTML file, and its main sections as plain text.

mod terms;

pub(crate) use questlab_workbench::draw::{Svg, canvas, chart};

use askama::Template;
use questlab_workbench::draw::Replay;
use questlab_workbench::table::Table;
use questlab_workbench::web;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// The folder of a report's figures.
pub(crate) const FIGURES: &str = "figures";

/// In pixels.
const LEAST_FONT_SIZE: f64 = 11.0;

/// Tables and figures have a caption.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Block {
    Text(String),
    Table(String, Table),
    /// A table whose order is its meaning, so that the page does not sort it.
    Sequence(String, Table),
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
    /// What was asked, for a reader who has not seen the manifest.
    #[serde(default)]
    pub(crate) question: String,
    pub(crate) finding: String,
    pub(crate) sections: Vec<Section>,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'r> {
    report: &'r Report,
    /// The first figure stands below the finding.
    lead: Option<&'r Block>,
    sections: Vec<(&'r str, Vec<&'r Block>)>,
    terms: Vec<(&'static str, &'static str)>,
    manifest: &'r str,
    version: &'r str,
    style: &'r str,
    script: String,
    replays: String,
}

/// A figure may shrink only as far as its labels stay legible, and scrolls beyond that.
fn least_width(svg: &Svg) -> u32 {
    let values = |attribute| {
        svg.0
            .split(attribute)
            .skip(1)
            .filter_map(|rest| rest.split('"').next()?.parse::<f64>().ok())
    };
    let width = values(" width=\"").next().unwrap_or(0.0);
    let smallest = values(" font-size=\"").fold(f64::INFINITY, f64::min);
    (width * LEAST_FONT_SIZE / smallest).ceil() as u32
}

impl Report {
    /// The sections without the lead, and without a figure that has been shown.
    fn shown_sections(&self, lead: Option<&Block>) -> Vec<(&str, Vec<&Block>)> {
        fn picture(block: &Block) -> Option<&str> {
            if let Block::Figure(_, svg) = block {
                Some(&svg.0)
            } else {
                None
            }
        }
        let mut shown: HashSet<_> = lead.and_then(picture).into_iter().collect();
        let mut sections = Vec::new();
        for Section {
            heading, blocks, ..
        } in &self.sections
        {
            let blocks: Vec<_> = blocks
                .iter()
                .filter(|block| picture(block).is_none_or(|svg| shown.insert(svg)))
                .collect();
            sections.extend((!blocks.is_empty()).then_some((&**heading, blocks)));
        }
        sections
    }

    /// All that a reader sees as text, apart from the cells of tables.
    fn words(&self) -> String {
        let of_blocks = self.blocks().map(|block| match block {
            Block::Text(text) | Block::Figure(text, _) => text.clone(),
            Block::Table(caption, table) | Block::Sequence(caption, table) => {
                format!("{caption} {}", table.columns().join(" "))
            }
            Block::Replays(_) => String::new(),
        });
        let top = [&self.title, &self.question, &self.finding].map(String::clone);
        top.into_iter()
            .chain(of_blocks)
            .collect::<Vec<_>>()
            .join(" ")
    }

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
        let lead = self
            .blocks()
            .find(|block| matches!(block, Block::Figure(..)));
        Page {
            report: self,
            lead,
            sections: self.shown_sections(lead),
            terms: terms::used_in(&self.words()),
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
            Block::Table(caption, table) | Block::Sequence(caption, table) => {
                Some(format!("{caption}\n{table}\n"))
            }
            Block::Figure(..) | Block::Replays(_) => None,
        });
        paragraphs.collect::<String>() + &self.finding + "\n"
    }
}
