//! A grid with one kind of tile in each place.

use super::legend::Legend;
use crate::tiles::trimmed_rows;
use questlab_pddl::{Diagnostic, Source, counted};

const MAX_TILES: usize = 40_000;

/// A map of a tile space, which is also its genome. A tile is its position, row by row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TileMap {
    width: usize,
    /// Positions in the legend.
    pub(super) tiles: Vec<u8>,
}

impl TileMap {
    /// A space or an empty cell is floor. An editor may strip those from the ends of rows.
    pub(super) fn read(source: &Source, legend: &Legend) -> Result<Self, Diagnostic> {
        let rows = trimmed_rows(source)?;
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        if !(1..=MAX_TILES).contains(&(width * rows.len())) {
            return Err(Diagnostic::error(format!(
                "a map has 1 to {MAX_TILES} tiles, and this has {}",
                width * rows.len()
            ))
            .in_file(source.name()));
        }
        let has_blanks = rows.iter().flatten().any(|tile| tile.0 == ' ');
        let mut tiles = Vec::new();
        for (number, row) in (1..).zip(&rows) {
            if row.len() < width && !has_blanks {
                let short = Diagnostic::error(format!(
                    "row {number} has {}, and the longest has {width}",
                    counted(row.len(), "tile")
                ));
                return Err(row
                    .last()
                    .map_or(short.clone().in_file(source.name()), |&(_, at)| {
                        short.at(source.locate(at..at))
                    }));
            }
            for &(character, at) in row {
                let kind = legend
                    .kinds
                    .iter()
                    .position(|kind| kind.character == character)
                    .or((character == ' ').then_some(legend.floor));
                let unknown = || {
                    let known: String = legend.kinds.iter().map(|kind| kind.character).collect();
                    let fault = Diagnostic::error(format!("the legend has no tile {character:?}"))
                        .with_help(format!("it has `{known}`"));
                    fault.at(source.locate(at..at + character.len_utf8()))
                };
                tiles.push(kind.ok_or_else(unknown)? as u8);
            }
            tiles.resize(number * width, legend.floor as u8);
        }
        Ok(Self { width, tiles })
    }

    pub(super) fn text(&self, legend: &Legend) -> String {
        let characters = |row: &[u8]| {
            row.iter()
                .map(|&kind| legend.kinds[usize::from(kind)].character)
                .chain(['\n'])
                .collect::<String>()
        };
        self.tiles.chunks(self.width).map(characters).collect()
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.tiles.len() / self.width
    }

    /// For each tile, the position of its kind in the legend.
    pub fn kinds(&self) -> impl Iterator<Item = usize> {
        self.tiles.iter().map(|&kind| kind.into())
    }

    /// The object of a tile: its column and its row, from 0.
    pub(super) fn name(&self, tile: usize) -> String {
        format!("t{}-{}", tile % self.width, tile / self.width)
    }

    pub(super) fn beside(&self, tile: usize, [across, down]: [isize; 2]) -> Option<usize> {
        let column = (tile % self.width)
            .checked_add_signed(across)
            .filter(|&it| it < self.width)?;
        let row = (tile / self.width)
            .checked_add_signed(down)
            .filter(|&it| it < self.height())?;
        Some(row * self.width + column)
    }

    /// The tiles of one kind.
    pub fn tiles_of(&self, kind: usize) -> Vec<usize> {
        self.kinds()
            .enumerate()
            .filter(|&(_, it)| it == kind)
            .map(|(tile, _)| tile)
            .collect()
    }
}
