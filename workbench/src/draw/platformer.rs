//! Routes on a map of the platformer.

use super::canvas::{Canvas, FAINT, INK, Pen, Point, paint};
use questlab_domains::platformer::{Map, TILE, Tile};

/// What [`routes_svg`] draws, for a caption.
pub const KEY: &str = "Enemies are purple squares on their beats, coins orange dots and spikes black teeth. \
    A green flag is a checkpoint";
const ENEMY: &str = "#7b52ab";
const WIDTH: f64 = 920.0;
/// Long maps grow wider, so that a tile keeps this side.
const LEAST_SIDE: f64 = 6.0;
const MOST_SIDE: f64 = 16.0;
/// The rows of sky above the map, into which a jump may reach.
const SKY: f64 = 2.0;

fn sketch(map: &Map, trail: &[[i32; 2]]) -> Canvas {
    let grid = map.grid();
    let [columns, rows] = grid.size().map(f64::from);
    let side = (WIDTH / columns).clamp(LEAST_SIDE, MOST_SIDE);
    let within = |[column, row]: [i32; 2], (x, y): Point| {
        (
            side * (f64::from(column) + x),
            side * (f64::from(row) + y + SKY),
        )
    };
    let mut canvas = Canvas::new((side * columns, side * (rows + SKY)));
    canvas.blocks(
        grid.cells_of(Tile::Solid)
            .map(|cell| (within(cell, (0.0, 0.0)), (side, side))),
        FAINT,
    );
    for beat in map.beats() {
        let ends = [
            within([beat.left, beat.row], (0.1, 0.8)),
            within([beat.right, beat.row], (0.9, 0.8)),
        ];
        canvas.line(ends, Pen::solid(ENEMY, 1.0));
    }
    for cell in grid.cells_of(Tile::Enemy) {
        canvas.rectangle(
            within(cell, (0.15, 0.3)),
            (0.7 * side, 0.7 * side),
            ENEMY,
            1.0,
        );
    }
    for cell in grid.cells_of(Tile::Spikes) {
        let teeth = [(0.0, 1.0), (0.25, 0.5), (0.5, 1.0), (0.75, 0.5), (1.0, 1.0)];
        canvas.line(teeth.map(|point| within(cell, point)), Pen::solid(INK, 1.2));
    }
    for cell in grid.cells_of(Tile::Checkpoint) {
        let flag = [(0.3, 1.0), (0.3, -0.6), (1.0, -0.25), (0.3, 0.1)];
        canvas.line(
            flag.map(|point| within(cell, point)),
            Pen::solid(&paint(2), 1.5),
        );
    }
    for cell in grid.cells_of(Tile::Coin) {
        canvas.dot(within(cell, (0.5, 0.5)), 0.3 * side, &paint(1));
    }
    let in_tiles = |pixels: i32| f64::from(pixels) / f64::from(TILE);
    let points = trail
        .iter()
        .map(|&[x, y]| within([0, 0], (in_tiles(x), in_tiles(y) - 0.3)));
    canvas.line(points, Pen::solid(&paint(0), 1.6));
    canvas
}

/// A panel for each of these named trails.
pub fn routes_svg(map: &Map, trails: &[(&str, &[[i32; 2]])]) -> String {
    let panels = trails
        .iter()
        .map(|&(name, trail)| (name.to_owned(), sketch(map, trail)));
    Canvas::grid(panels.collect(), 1).finish().0
}
