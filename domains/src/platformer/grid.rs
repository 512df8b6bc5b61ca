//! Tiles in rows, in the legend of the Video Game Level Corpus with three tiles of our own.

use crate::tiles::{self, Tile as Written};
use questlab_pddl::{Diagnostic, Source};

pub(super) const MAX_WIDTH: usize = 5_000;
pub(super) const MAX_HEIGHT: usize = 100;
const LEGEND: &str =
    "- air, X S Q ? B b < > [ ] solid, o coin, E enemy, ^ spikes, C checkpoint, P start";

/// A column and a row, from 0. The sky goes on above row 0.
pub(super) type Cell = [i32; 2];

/// What a tile does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tile {
    /// Nothing.
    Air,
    /// It stops the player.
    Solid,
    /// It is collected by a touch.
    Coin,
    /// The home of an enemy.
    Enemy,
    /// Their lower half kills.
    Spikes,
    /// A player who has passed its column starts again from here.
    Checkpoint,
    /// Where the player starts.
    Start,
}

impl Tile {
    fn of(character: char) -> Option<Self> {
        Some(match character.to_ascii_uppercase() {
            '-' | '.' | ' ' => Self::Air,
            'X' | 'S' | 'Q' | '?' | 'B' | '<' | '>' | '[' | ']' => Self::Solid,
            'O' => Self::Coin,
            'E' => Self::Enemy,
            '^' => Self::Spikes,
            'C' => Self::Checkpoint,
            'P' => Self::Start,
            _ => return None,
        })
    }

    fn character(self) -> char {
        match self {
            Self::Air => '-',
            Self::Solid => 'X',
            Self::Coin => 'o',
            Self::Enemy => 'E',
            Self::Spikes => '^',
            Self::Checkpoint => 'C',
            Self::Start => 'P',
        }
    }
}

/// A level's tiles, which need not make a game.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    pub(super) width: i32,
    pub(super) height: i32,
    /// Each tile with the character that it was written as, so that a designer's pipes stay pipes.
    tiles: Vec<(Tile, u8)>,
}

/// The rows of a map without the blanks after each, and without blank rows around them.
pub(super) fn written_rows(source: &Source) -> Result<Vec<Vec<Written>>, Diagnostic> {
    let mut rows = tiles::trimmed_rows(source)?;
    rows.drain(..rows.iter().take_while(|row| row.is_empty()).count());
    Ok(rows)
}

/// Where air is drawn as `-`, a row of another length has slipped against the others.
fn check_lengths(source: &Source, rows: &[Vec<Written>]) -> Result<(), Diagnostic> {
    let has = |wanted| rows.iter().flatten().any(|tile| tile.0 == wanted);
    let mut lengths: Vec<_> = rows.iter().map(Vec::len).collect();
    lengths.sort_unstable();
    let usual = lengths[lengths.len() / 2];
    let Some(odd) = rows
        .iter()
        .position(|row| row.len() != usual)
        .filter(|_| has('-') && !has(' '))
    else {
        return Ok(());
    };
    let &(last, at) = rows[..=odd]
        .iter()
        .flatten()
        .next_back()
        .expect("the first row has tiles");
    let message = match rows[odd].len() {
        0 => "the blank line after this may or may not be a row of the map".into(),
        length => format!("this row has {length} tiles, where most have {usual}"),
    };
    Err(Diagnostic::error(message)
        .at(source.locate(at..at + last.len_utf8()))
        .with_help("fill the rows with `-` to one length"))
}

impl Grid {
    pub(super) fn of_air(width: usize, height: usize) -> Self {
        Self {
            width: width as i32,
            height: height as i32,
            tiles: vec![(Tile::Air, b'-'); width * height],
        }
    }

    /// Whether a text is mostly tiles, as a map with a few slips is and a table is not.
    pub fn is_drawn_in(source: &Source) -> bool {
        let marks = || {
            source
                .text()
                .chars()
                .filter(|&c| !c.is_whitespace() && !",;\"".contains(c))
        };
        5 * marks().filter(|&mark| Tile::of(mark).is_some()).count() > 4 * marks().count()
    }

    pub(super) fn read(source: &Source, rows: &[Vec<Written>]) -> Result<Self, Diagnostic> {
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        if !(2..=MAX_WIDTH).contains(&width) || rows.len() > MAX_HEIGHT {
            let message = format!(
                "a map is 2 to {MAX_WIDTH} tiles wide and at most {MAX_HEIGHT} high, and this is {width} by {}",
                rows.len()
            );
            return Err(Diagnostic::error(message).in_file(source.name()));
        }
        let mut grid = Self::of_air(width, rows.len());
        for (row, written) in rows.iter().enumerate() {
            for (column, &(character, at)) in written.iter().enumerate() {
                let tile = Tile::of(character).ok_or_else(|| {
                    Diagnostic::error(format!("unknown tile `{character}`"))
                        .at(source.locate(at..at + character.len_utf8()))
                        .with_help(LEGEND)
                })?;
                if tile != Tile::Air {
                    grid.tiles[row * width + column] = (tile, character as u8);
                }
            }
        }
        check_lengths(source, rows)?;
        Ok(grid)
    }

    pub(super) fn index(&self, [column, row]: Cell) -> Option<usize> {
        ((0..self.width).contains(&column) && (0..self.height).contains(&row))
            .then(|| (row * self.width + column) as usize)
    }

    /// The tile at a column and a row. There is a wall to the left, and air on the other sides.
    pub fn tile(&self, cell: [i32; 2]) -> Tile {
        match self.index(cell) {
            Some(index) => self.tiles[index].0,
            None if cell[0] < 0 => Tile::Solid,
            None => Tile::Air,
        }
    }

    /// Outside the grid it does nothing.
    pub(super) fn set(&mut self, cell: Cell, tile: Tile) {
        if let Some(index) = self.index(cell) {
            self.tiles[index] = (tile, tile.character() as u8);
        }
    }

    /// Copies a tile of another grid, as it was written.
    pub(super) fn copy(&mut self, to: Cell, other: &Self, from: Cell) {
        if let Some((to, from)) = self.index(to).zip(other.index(from)) {
            self.tiles[to] = other.tiles[from];
        }
    }

    /// The columns and the rows.
    pub fn size(&self) -> [i32; 2] {
        [self.width, self.height]
    }

    /// Every cell, column by column.
    pub(super) fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let height = self.height;
        (0..self.width).flat_map(move |column| (0..height).map(move |row| [column, row]))
    }

    /// The cells with this tile, column by column.
    pub fn cells_of(&self, tile: Tile) -> impl Iterator<Item = [i32; 2]> {
        self.cells().filter(move |&cell| self.tile(cell) == tile)
    }

    pub(super) fn is_solid(&self, cell: Cell) -> bool {
        self.tile(cell) == Tile::Solid
    }

    /// Whether the player can stand here, enemies aside.
    pub(super) fn is_standing(&self, [column, row]: Cell) -> bool {
        !matches!(self.tile([column, row]), Tile::Solid | Tile::Spikes)
            && self.is_solid([column, row + 1])
    }

    /// The text of its file.
    pub fn text(&self) -> String {
        let line = |row: &[(Tile, u8)]| {
            row.iter()
                .map(|tile| char::from(tile.1))
                .chain(['\n'])
                .collect::<String>()
        };
        self.tiles.chunks(self.width as usize).map(line).collect()
    }
}
