//! Places the rooms so that distances on the page follow distances in steps: stress majorisation
//! (Gansner, Koren and North 2004), started from four far-apart rooms.

use crate::draw::canvas::Point;
use std::collections::VecDeque;

/// Rooms with no way between them count as one step further apart than any others.
fn distances(rooms: usize, links: impl Iterator<Item = [usize; 2]>) -> Vec<Vec<f64>> {
    let mut neighbours = vec![Vec::new(); rooms];
    for [a, b] in links {
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    let from = |start: usize| {
        let mut steps = vec![None; rooms];
        let mut queue = VecDeque::from([(start, 0_u16)]);
        while let Some((room, distance)) = queue.pop_front() {
            if steps[room].is_none() {
                steps[room] = Some(distance);
                queue.extend(neighbours[room].iter().map(|&next| (next, distance + 1)));
            }
        }
        steps
    };
    let all: Vec<_> = (0..rooms).map(from).collect();
    let beyond = all
        .iter()
        .flatten()
        .flatten()
        .max()
        .map_or(1, |most| most + 1);
    all.iter()
        .map(|row| {
            row.iter()
                .map(|steps| steps.unwrap_or(beyond).into())
                .collect()
        })
        .collect()
}

/// A link is about 1 long, and the least coordinates are 0. There must be a room.
pub(super) fn place(rooms: usize, links: impl Iterator<Item = [usize; 2]>) -> Vec<Point> {
    let apart = distances(rooms, links);
    let farthest = |far: &dyn Fn(usize) -> f64| {
        (0..rooms)
            .max_by(|&a, &b| far(a).total_cmp(&far(b)))
            .unwrap_or(0)
    };
    let east = farthest(&|room| apart[0][room]);
    let west = farthest(&|room| apart[east][room]);
    let north = farthest(&|room| apart[east][room].min(apart[west][room]));
    let south =
        farthest(&|room| apart[north][room] - (apart[east][room] - apart[west][room]).abs());
    let start = |room: usize| {
        // Twin rooms would start at one point and never part.
        let nudge = (room as f64 * 0.618).fract() / 4.0;
        let between = |low: usize, high: usize| (apart[low][room] - apart[high][room]) / 2.0;
        (
            between(west, east) + nudge * nudge,
            between(north, south) + nudge,
        )
    };
    let mut points: Vec<_> = (0..rooms).map(start).collect();
    for _ in 0..(20_000_000 / (rooms * rooms)).clamp(10, 300) {
        for room in (0..rooms).filter(|_| rooms > 1) {
            let here = points[room];
            let mut sum = (0.0, 0.0);
            let mut weights = 0.0;
            for (there, &wanted) in points.iter().zip(&apart[room]).filter(|(_, d)| **d > 0.0) {
                let dx = here.0 - there.0;
                let dy = here.1 - there.1;
                let weight = 1.0 / (wanted * wanted);
                let stretch = wanted / (dx * dx + dy * dy).sqrt().max(1e-6);
                sum = (
                    sum.0 + weight * (there.0 + dx * stretch),
                    sum.1 + weight * (there.1 + dy * stretch),
                );
                weights += weight;
            }
            points[room] = (sum.0 / weights, sum.1 / weights);
        }
    }
    let least = points
        .iter()
        .fold(points[0], |least, p| (least.0.min(p.0), least.1.min(p.1)));
    points
        .iter()
        .map(|point| (point.0 - least.0, point.1 - least.1))
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_corridor_lies_straight_and_twin_rooms_part() {
        let gap = |points: &[(f64, f64)], a: usize, b: usize| {
            (points[a].0 - points[b].0).hypot(points[a].1 - points[b].1)
        };
        let corridor = super::place(5, (0..4).map(|room| [room, room + 1]));
        assert!((gap(&corridor, 0, 4) - 4.0).abs() < 0.01);
        let star = super::place(6, (1..6).map(|room| [0, room]));
        assert!((1..6).all(|a| (0..a).all(|b| gap(&star, a, b) > 0.9)));
    }
}
