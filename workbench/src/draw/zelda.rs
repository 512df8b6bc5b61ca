//! Routes and heat maps on a level of the Zelda-like game.

use super::canvas::{Canvas, FAINT, INK, Pen, Point, paint};
use questlab_domains::zelda::{Command, Kind, Level, TILE, ZeldaGame, ZeldaOutcome};
use std::collections::BTreeMap;

/// From the player's corner to its middle.
const MIDDLE: i32 = 15;
/// What [`Sketch`] draws, for a caption.
pub const KEY: &str = "Ghosts are purple squares, coins orange dots and health red crosses. The green ring is the goal";
const PANEL_WIDTH: f64 = 460.0;
const HEALTH: &str = "#c0392b";
const GHOST: &str = "#7b52ab";

pub struct Sketch<'l> {
    level: &'l Level,
    canvas: Canvas,
    corner: [i32; 2],
    scale: f64,
}

impl<'l> Sketch<'l> {
    pub fn new(level: &'l Level, width: f64) -> Self {
        let objects = || {
            let kinds = [Kind::Goal, Kind::Coin, Kind::Health, Kind::Ghost].into_iter();
            kinds.flat_map(|kind| level.corners_of(kind).map(move |corner| (kind, corner)))
        };
        let tiles: Vec<_> = level
            .walls()
            .chain(objects().map(|(_, at)| at))
            .chain([[0, 0]])
            .collect();
        let corner =
            [0, 1].map(|axis| tiles.iter().map(|tile| tile[axis]).min().unwrap_or(0) - TILE);
        let size = [0, 1].map(|axis| {
            f64::from(
                tiles.iter().map(|tile| tile[axis]).max().unwrap_or(0) + 2 * TILE - corner[axis],
            )
        });
        let mut sketch = Self {
            level,
            canvas: Canvas::new((width, width * size[1] / size[0])),
            corner,
            scale: width / size[0],
        };
        let walls: Vec<_> = level.walls().collect();
        let runs = walls
            .chunk_by(|a, b| *b == [a[0] + TILE, a[1]])
            .map(|run| (sketch.place(run[0]), sketch.tiles(run.len())));
        let runs: Vec<_> = runs.collect();
        sketch.canvas.blocks(runs, FAINT);
        for (kind, corner) in objects() {
            sketch.object(kind, corner);
        }
        sketch
    }

    fn object(&mut self, kind: Kind, corner: [i32; 2]) {
        let (x, y) = self.place(corner.map(|side| side + TILE / 2));
        let size = (0.55 * self.tiles(1).0).clamp(2.2, 9.0);
        match kind {
            Kind::Goal => {
                self.canvas.dot((x, y), 1.6 * size, &paint(2));
                self.canvas.dot((x, y), 0.8 * size, "#fff");
            }
            Kind::Ghost => {
                self.canvas
                    .rectangle((x - size, y - size), (2.0 * size, 2.0 * size), GHOST, 1.0)
            }
            Kind::Health => {
                self.canvas.line(
                    [(x - size, y), (x + size, y)],
                    Pen::solid(HEALTH, 0.6 * size),
                );
                self.canvas.line(
                    [(x, y - size), (x, y + size)],
                    Pen::solid(HEALTH, 0.6 * size),
                );
            }
            _ => self.canvas.dot((x, y), 0.8 * size, &paint(1)),
        }
    }

    fn place(&self, [x, y]: [i32; 2]) -> Point {
        (
            f64::from(x - self.corner[0]) * self.scale,
            f64::from(y - self.corner[1]) * self.scale,
        )
    }

    fn tiles(&self, across: usize) -> Point {
        (
            across as f64 * f64::from(TILE) * self.scale,
            f64::from(TILE) * self.scale,
        )
    }

    fn mark_death(&mut self, game: &ZeldaGame<'_>, colour: &str) {
        let (x, y) = self.place(game.position.map(|side| side + MIDDLE));
        for slope in [-3.0, 3.0]
            .into_iter()
            .filter(|_| game.outcome == ZeldaOutcome::Death)
        {
            self.canvas.line(
                [(x - 3.0, y - slope), (x + 3.0, y + slope)],
                Pen::solid(colour, 1.5),
            );
        }
    }

    /// A cross marks a death.
    pub fn route(&mut self, commands: &[Command], colour: usize, width: f64) {
        let (mut positions, game) = ZeldaGame::replay(self.level, commands);
        positions.push(game.position);
        positions.dedup();
        let step = |from: [i32; 2], to: [i32; 2]| [to[0] - from[0], to[1] - from[1]];
        let turns = positions
            .windows(3)
            .filter(|three| step(three[0], three[1]) != step(three[1], three[2]))
            .map(|three| three[1]);
        let points: Vec<_> = [[0, 0]]
            .into_iter()
            .chain(turns)
            .chain([game.position])
            .map(|corner| self.place(corner.map(|side| side + MIDDLE)))
            .collect();
        self.canvas.line(points, Pen::solid(&paint(colour), width));
        self.mark_death(&game, &paint(colour));
    }

    pub fn finish(self) -> Canvas {
        self.canvas
    }
}

/// Darker tiles were visited for longer, on a scale of doublings. Crosses mark deaths.
pub fn heat_map<'c>(
    level: &Level,
    games: impl Iterator<Item = &'c [Command]>,
    width: f64,
) -> Canvas {
    let mut sketch = Sketch::new(level, width);
    let mut ticks = BTreeMap::<_, u32>::new();
    let mut ends = Vec::new();
    for (positions, game) in games.map(|commands| ZeldaGame::replay(level, commands)) {
        for corner in &positions {
            *ticks
                .entry(corner.map(|side| (side + MIDDLE).div_euclid(TILE) * TILE))
                .or_default() += 1
        }
        ends.push(game);
    }
    let shades = ticks.values().max().map_or(1, |most| most.ilog2() + 1);
    for shade in 0..shades {
        let tiles: Vec<_> = ticks
            .iter()
            .filter(|(_, count)| count.ilog2() == shade)
            .map(|(&tile, _)| (sketch.place(tile), sketch.tiles(1)))
            .collect();
        sketch.canvas.blocks(
            tiles,
            &format!(
                "{}{:02x}",
                paint(0),
                255 * (shade + 1) * (shade + 1) / (shades * shades)
            ),
        );
    }
    for game in &ends {
        sketch.mark_death(game, INK);
    }
    sketch.finish()
}

/// A panel for each of these named games.
pub fn routes_svg(level: &Level, games: &[(&str, &[Command])]) -> String {
    population_svg(level, &[], games)
}

/// The same after a heat map of a crowd's games, if there are any.
pub fn population_svg(level: &Level, crowd: &[&[Command]], games: &[(&str, &[Command])]) -> String {
    let panel = |&(name, commands): &(&str, &[Command])| {
        let mut sketch = Sketch::new(level, PANEL_WIDTH);
        sketch.route(commands, 0, 1.6);
        (name.to_owned(), sketch.finish())
    };
    let heat = (!crowd.is_empty()).then(|| {
        (
            "The population: a cross is a death".into(),
            heat_map(level, crowd.iter().copied(), PANEL_WIDTH),
        )
    });
    Canvas::grid(heat.into_iter().chain(games.iter().map(panel)).collect(), 2)
        .finish()
        .0
}
