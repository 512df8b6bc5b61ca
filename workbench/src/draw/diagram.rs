//! Boxes and labelled arrows, from left to right.
//!
//! An arrow has a place of its own in every column that it passes, and slants only between columns.
//! So it never runs through a box or a label. The layout crate orders and aligns those places.

use super::Svg;
use super::canvas::{Canvas, INK, MUTED, Pen, Point};
use rust_sugiyama::configure::{Config, RankingType};

const LINE: f64 = 14.0;
const LETTER: f64 = 6.3;
const TITLE_LETTER: f64 = 7.6;
const PADDING: f64 = 8.0;
/// Between two columns, and between two places in one.
const GAP: Point = (46.0, 12.0);
/// The level part at each end of an arrow.
const STUB: f64 = 12.0;
const LINE_LETTERS: usize = 40;
/// Among more places, swapping neighbours to save crossings takes too long.
const MOST_SWAPPED: usize = 400;

pub(crate) struct Node {
    pub(crate) title: String,
    pub(crate) details: Vec<String>,
    pub(crate) fill: &'static str,
}

pub(crate) struct Arrow {
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) label: Vec<String>,
}

/// A box, a label, or the passage of an arrow.
struct Place {
    column: usize,
    lines: Vec<String>,
    size: Point,
    middle: f64,
}

fn wrapped(texts: &[String]) -> Vec<String> {
    let mut lines = Vec::new();
    for text in texts {
        let mut line = String::new();
        for word in text.split_whitespace() {
            if line.is_empty() {
                line = word.into();
            } else if line.chars().count() + word.chars().count() < LINE_LETTERS {
                line.extend([" ", word]);
            } else {
                lines.push(std::mem::replace(&mut line, word.into()));
            }
        }
        lines.push(line);
    }
    lines
}

impl Place {
    fn new(column: usize, texts: &[String]) -> Self {
        let lines = wrapped(texts);
        let letters = lines
            .iter()
            .map(|line| line.chars().count())
            .max()
            .unwrap_or(0);
        let size = (LETTER * letters as f64, LINE * lines.len() as f64);
        Self {
            column,
            lines,
            size,
            middle: 0.0,
        }
    }

    fn for_box(column: usize, node: &Node) -> Self {
        let place = Self::new(column, &node.details);
        let width = place
            .size
            .0
            .max(TITLE_LETTER * node.title.chars().count() as f64);
        Self {
            size: (width + 2.0 * PADDING, place.size.1 + LINE + 2.0 * PADDING),
            ..place
        }
    }

    fn bottom(&self) -> f64 {
        self.middle + self.size.1 / 2.0
    }
}

/// For each node, the longest way to it from the first. An arrow that closes a loop does not count.
fn ranks(count: usize, arrows: &[Arrow]) -> Vec<usize> {
    let mut targets = vec![Vec::new(); count];
    for arrow in arrows {
        targets[arrow.from].push(arrow.to);
    }
    let mut is_seen = vec![false; count];
    let mut finished = Vec::new();
    let mut path = vec![(0, targets[0].iter())];
    is_seen[0] = true;
    while let Some((node, left)) = path.last_mut() {
        if let Some(&next) = left.find(|&&next| !is_seen[next]) {
            is_seen[next] = true;
            path.push((next, targets[next].iter()));
        } else {
            finished.push(*node);
            path.pop();
        }
    }
    let mut ranks = vec![0; count];
    let mut is_ranked = vec![false; count];
    for &node in finished.iter().rev() {
        is_ranked[node] = true;
        for &next in targets[node].iter().filter(|&&next| !is_ranked[next]) {
            ranks[next] = ranks[next].max(ranks[node] + 1);
        }
    }
    ranks
}

/// Gives each place its height on the page. Each route leads through neighbouring columns.
fn arrange(places: &mut [Place], routes: &[Vec<usize>]) {
    let sized = |(place, id): (&Place, u32)| (id, (place.size.1, 1.0));
    let vertices: Vec<_> = places.iter().zip(0..).map(sized).collect();
    let rightwards = |pair: &[usize]| {
        let [a, b] = [pair[0] as u32, pair[1] as u32];
        if places[pair[0]].column < places[pair[1]].column {
            (a, b)
        } else {
            (b, a)
        }
    };
    let mut edges: Vec<_> = routes
        .iter()
        .flat_map(|route| route.windows(2))
        .map(rightwards)
        .collect();
    edges.dedup();
    let config = Config {
        vertex_spacing: GAP.1,
        ranking_type: RankingType::Original,
        transpose: places.len() <= MOST_SWAPPED,
        ..Config::default()
    };
    for (layout, ..) in rust_sugiyama::from_vertices_and_edges(&vertices, &edges, &config) {
        for (place, (middle, _)) in layout {
            places[place].middle = middle;
        }
    }
    // The crate aligns places, and does not promise that they keep apart.
    let top = places
        .iter()
        .map(|place| place.middle - place.size.1 / 2.0)
        .fold(0.0, f64::min);
    let mut order: Vec<_> = places.iter_mut().collect();
    order.sort_by(|a, b| a.column.cmp(&b.column).then(a.middle.total_cmp(&b.middle)));
    for column in order.chunk_by_mut(|a, b| a.column == b.column) {
        let mut free = GAP.1;
        for place in column {
            place.middle = (place.middle - top + GAP.1).max(free + place.size.1 / 2.0);
            free = place.bottom() + GAP.1;
        }
    }
}

/// There must be a first node, from which arrows lead to all others.
pub(crate) fn draw(nodes: &[Node], arrows: &[Arrow]) -> Svg {
    let ranks = ranks(nodes.len(), arrows);
    let mut places: Vec<_> = nodes
        .iter()
        .zip(&ranks)
        .map(|(node, rank)| Place::for_box(2 * rank, node))
        .collect();
    let mut routes = Vec::new();
    for arrow in arrows {
        let start = 2 * ranks[arrow.from];
        let end = 2 * ranks[arrow.to];
        let columns: Vec<_> = match start.cmp(&end) {
            std::cmp::Ordering::Less => (start + 1..end).collect(),
            std::cmp::Ordering::Equal => vec![start + 1],
            std::cmp::Ordering::Greater => (end + 1..start).rev().collect(),
        };
        let mut route = vec![arrow.from];
        for &column in &columns {
            route.push(places.len());
            places.push(Place::new(
                column,
                if column == columns[0] {
                    &arrow.label
                } else {
                    &[]
                },
            ));
        }
        route.push(arrow.to);
        routes.push(route);
    }
    arrange(&mut places, &routes);

    let mut widths = vec![
        0.0;
        places
            .iter()
            .map(|place| place.column + 1)
            .max()
            .unwrap_or(0)
    ];
    for place in &places {
        widths[place.column] = place.size.0.max(widths[place.column]);
    }
    let mut lefts = vec![GAP.1];
    for (column, width) in widths.iter().enumerate() {
        lefts.push(lefts[column] + width + GAP.0);
    }
    let height = places.iter().map(Place::bottom).fold(0.0, f64::max) + GAP.1;
    let mut canvas = Canvas::new((lefts[widths.len()] - GAP.0 + GAP.1, height));
    for route in &routes {
        let mut points = Vec::new();
        for pair in route.windows(2) {
            let is_rightwards = places[pair[0]].column < places[pair[1]].column;
            // An arrow underlines its label.
            let end = |place: usize, is_right: bool| {
                let at = &places[place];
                let x = lefts[at.column] + if is_right { widths[at.column] } else { 0.0 };
                let y = if place < nodes.len() {
                    at.middle
                } else {
                    at.bottom() + 2.0
                };
                [
                    (x, y),
                    (
                        x + if is_right { STUB } else { -STUB } * f64::from(place < nodes.len()),
                        y,
                    ),
                ]
            };
            points.extend(end(pair[0], is_rightwards));
            points.extend(end(pair[1], !is_rightwards).into_iter().rev());
        }
        points.dedup();
        canvas.pointer(&points, Pen::solid(MUTED, 1.1));
    }
    for (index, place) in places.iter().enumerate() {
        let left = lefts[place.column];
        let width = widths[place.column];
        let mut y = place.middle - place.size.1 / 2.0;
        if let Some(node) = nodes.get(index) {
            canvas.rectangle((left, y), (width, place.size.1), node.fill, 6.0);
            canvas.text(
                (left + width / 2.0, y + PADDING + LINE / 2.0 - 1.0),
                13.0,
                INK,
                &node.title,
            );
            y += PADDING + LINE + 1.0;
        }
        for line in &place.lines {
            canvas.text((left + width / 2.0, y + LINE / 2.0), 11.0, MUTED, line);
            y += LINE;
        }
    }
    canvas.finish()
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::RngExt;

    fn numbers(text: &str) -> Vec<f64> {
        text.split(['"', ' '])
            .filter_map(|word| word.parse().ok())
            .collect()
    }

    #[test]
    fn no_arrow_of_a_random_diagram_runs_through_a_box_and_no_boxes_overlap() {
        for seed in 0..60 {
            let generator = &mut questlab_search::Seed::new(seed).generator();
            let count = generator.random_range(1..14_usize);
            let mut pairs: Vec<_> = (1..count)
                .map(|to| (generator.random_range(..to), to))
                .collect();
            pairs.extend((0..count).map(|from| (from, generator.random_range(..count))));
            let mut lines = || vec!["some words".to_owned(); generator.random_range(..4_usize)];
            let nodes: Vec<_> = (0..count)
                .map(|number| Node {
                    title: "n".repeat(number),
                    details: lines(),
                    fill: "red",
                })
                .collect();
            let arrows: Vec<_> = pairs
                .into_iter()
                .map(|(from, to)| Arrow {
                    from,
                    to,
                    label: lines(),
                })
                .collect();
            let Svg(svg) = draw(&nodes, &arrows);
            assert_eq!(svg, draw(&nodes, &arrows).0);
            let parts = |start: &str, end: char| -> Vec<_> {
                svg.split(start)
                    .skip(1)
                    .map(|rest| numbers(rest.split(end).next().unwrap()))
                    .collect()
            };
            let boxes = parts("<rect x=", '/');
            let paths = parts("<path d=\"M", '"');
            assert_eq!((boxes.len(), paths.len()), (count, arrows.len()));
            let boxes_at = |x: f64, y: f64| {
                let has = |at: &&Vec<f64>| {
                    (at[0] + 0.2..at[0] + at[2] - 0.2).contains(&x)
                        && (at[1]..at[1] + at[3]).contains(&y)
                };
                boxes.iter().filter(has).count()
            };
            assert!(
                boxes
                    .iter()
                    .all(|at| boxes_at(at[0] + 1.0, at[1] + 1.0) == 1),
                "seed {seed}"
            );
            for ends in paths.iter().flat_map(|path| path.windows(4).step_by(2)) {
                for share in (0..=50).map(|step| f64::from(step) / 50.0) {
                    let [x, y] =
                        [0, 1].map(|axis| ends[axis] + share * (ends[axis + 2] - ends[axis]));
                    assert_eq!(boxes_at(x, y), 0, "seed {seed}");
                }
            }
        }
    }
}
