//! A map as tiles, with routes and heat maps.

use super::canvas::{Canvas, INK, Pen, Point, paint};
use questlab_domains::{TileMap, TileSpace};

/// The side of a tile in a small map, and the most that a panel may measure.
const TILE: f64 = 30.0;
const MOST_ACROSS: f64 = 900.0;
const FLOOR: &str = "#f4f1ea";
const SOLID: &str = "#4a525b";
const MARGIN: f64 = 8.0;

/// One player on a map. A tile is its position, row by row.
pub(crate) struct Panel {
    pub(crate) title: String,
    pub(crate) route: Vec<usize>,
    /// For each tile, the share of plays that come by it. Empty if there is only one.
    pub(crate) heat: Vec<f64>,
}

/// As `#rrggbb`, for a position in the legend.
pub fn tile_colour(space: &TileSpace, kind: usize) -> String {
    let own = &space.legend()[kind];
    own.colour.clone().unwrap_or_else(|| {
        if own.is_solid {
            SOLID.into()
        } else {
            paint(kind)
        }
    })
}

struct Board<'b> {
    space: &'b TileSpace,
    map: &'b TileMap,
    side: f64,
}

impl Board<'_> {
    fn corner(&self, tile: usize) -> Point {
        let [x, y] = [tile % self.map.width(), tile / self.map.width()]
            .map(|it| MARGIN + self.side * it as f64);
        (x, y)
    }

    fn middle(&self, tile: usize) -> Point {
        let (x, y) = self.corner(tile);
        (x + self.side / 2.0, y + self.side / 2.0)
    }

    fn thing(&self, canvas: &mut Canvas, kind: usize, middle: Point, side: f64) {
        canvas.dot(middle, 0.38 * side, &tile_colour(self.space, kind));
        canvas.text(
            middle,
            0.5 * side,
            INK,
            &self.space.legend()[kind].character.to_string(),
        );
    }

    fn panel(&self, Panel { route, heat, .. }: &Panel) -> Canvas {
        let Self { space, map, side } = *self;
        let size = (side * map.width() as f64, side * map.height() as f64);
        let mut canvas = Canvas::new((size.0 + 2.0 * MARGIN, size.1 + 2.0 * MARGIN));
        canvas.rectangle(self.corner(0), size, FLOOR, 0.0);
        for (tile, &share) in heat.iter().enumerate().filter(|&(_, &share)| share > 0.0) {
            let fade = |light: f64, strong: f64| (light + share * (strong - light)) as u8;
            canvas.rectangle(
                self.corner(tile),
                (side, side),
                &format!("#fd{:02x}{:02x}", fade(236.0, 174.0), fade(206.0, 97.0)),
                0.0,
            );
        }
        let tiles_of = |kind| {
            map.kinds()
                .enumerate()
                .filter(move |&(_, it)| it == kind)
                .map(|(tile, _)| tile)
        };
        let (solid, things): (Vec<_>, Vec<_>) =
            (0..space.legend().len()).partition(|&kind| space.legend()[kind].is_solid);
        for kind in solid {
            canvas.blocks(
                tiles_of(kind).map(|tile| (self.corner(tile), (side, side))),
                &tile_colour(self.space, kind),
            );
        }
        // The line drifts as the play goes on, so that a way back does not hide the way there.
        let drifting = |(step, &tile): (usize, &usize)| {
            let drift = side * 0.5 * (step as f64 / route.len() as f64 - 0.5);
            (self.middle(tile).0 + drift, self.middle(tile).1 + drift)
        };
        canvas.line(
            route.iter().enumerate().map(drifting),
            Pen::solid("#1f4e8c", (side / 14.0).max(1.0)),
        );
        for kind in things.into_iter().filter(|&kind| kind != space.floor()) {
            for tile in tiles_of(kind) {
                self.thing(&mut canvas, kind, self.middle(tile), side);
            }
        }
        canvas
    }

    fn key(&self, has_heat: bool) -> Canvas {
        const LINE: f64 = 24.0;
        let kinds = self
            .space
            .legend()
            .iter()
            .enumerate()
            .filter(|&(kind, it)| kind != self.space.floor() && !it.is_solid);
        let kinds: Vec<_> = kinds.collect();
        let mut canvas = Canvas::new((260.0, LINE * (kinds.len() + 2) as f64));
        for (row, &(kind, own)) in kinds.iter().enumerate() {
            let y = LINE * (row as f64 + 0.7);
            self.thing(&mut canvas, kind, (40.0, y), LINE);
            canvas.text((140.0, y), 14.0, INK, &own.name);
        }
        if has_heat {
            canvas.text(
                (130.0, LINE * (kinds.len() as f64 + 1.0)),
                13.0,
                INK,
                "The more orange, the more plays pass",
            );
        }
        canvas
    }
}

/// A panel for each player, or else the bare map, and a key.
pub(crate) fn tiles_svg(space: &TileSpace, map: &TileMap, panels: &[Panel]) -> String {
    let side = TILE.min(MOST_ACROSS / map.width().max(map.height()) as f64);
    let board = Board { space, map, side };
    let bare = [Panel {
        title: String::new(),
        route: Vec::new(),
        heat: Vec::new(),
    }];
    let shown = if panels.is_empty() { &bare } else { panels };
    let mut canvases: Vec<_> = shown
        .iter()
        .map(|panel| (panel.title.clone(), board.panel(panel)))
        .collect();
    canvases.push((
        "Key".into(),
        board.key(panels.iter().any(|panel| !panel.heat.is_empty())),
    ));
    let columns = (1_100.0 / (side * map.width() as f64).max(300.0)) as usize;
    Canvas::grid(canvases, columns.max(1)).finish().0
}
