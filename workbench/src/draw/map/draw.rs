//! Draws a map: one panel with what is where at the start, and one for each route.

use super::{Route, WorldMap, layout};
use crate::draw::Svg;
use crate::draw::canvas::{Canvas, FAINT, INK, MUTED, Pen, Point, paint};

/// Larger maps have dots for rooms, and no labels.
const MAX_LABELLED_ROOMS: usize = 60;
const MAX_NOTES: usize = 5;

struct Drawing<'m> {
    map: &'m WorldMap,
    points: Vec<Point>,
    size: Point,
    has_labels: bool,
}

impl WorldMap {
    #[doc(hidden)]
    pub fn draw(&self) -> Svg {
        let has_labels = self.rooms.len() <= MAX_LABELLED_ROOMS;
        let (unit, margin) = if has_labels {
            ((150.0, 115.0), (75.0, 24.0))
        } else {
            ((18.0, 18.0), (14.0, 14.0))
        };
        let points = layout::place(self.rooms.len(), self.links.keys().copied());
        let points: Vec<_> = points
            .iter()
            .map(|(x, y)| (margin.0 + x * unit.0, margin.1 + y * unit.1))
            .collect();
        let far = points.iter().fold((0.0_f64, 0.0_f64), |far, p| {
            (far.0.max(p.0), far.1.max(p.1))
        });
        let size = (far.0 + margin.0, far.1 + 4.0 * margin.1);
        let drawing = Drawing {
            map: self,
            points,
            size,
            has_labels,
        };
        let mut things = vec![Vec::new(); self.rooms.len()];
        for (thing, room) in self.seen_in(&self.task.initial_state()) {
            things[room].push(thing.to_owned());
        }
        let mut panels = vec![(
            "At the start".to_owned(),
            drawing.with_rooms(drawing.links(), &things, MUTED),
        )];
        let routes = self.routes.iter().enumerate();
        panels.extend(
            routes.map(|(index, route)| (route.title.clone(), drawing.route(route, &paint(index)))),
        );
        Canvas::grid(panels, if size.0 < 800.0 { 2 } else { 1 }).finish()
    }
}

impl Drawing<'_> {
    /// A link that opens later is dashed, and one that goes one way has an arrow.
    fn links(&self) -> Canvas {
        let mut canvas = Canvas::new(self.size);
        for (&[from, to], &is_open) in &self.map.links {
            let a = self.points[from];
            let b = self.points[to];
            let pen = Pen {
                colour: FAINT,
                width: 2.0,
                is_dashed: !is_open,
            };
            if !self.map.links.contains_key(&[to, from]) {
                canvas.arrow([a, ((a.0 + b.0) / 2.0, (a.1 + b.1) / 2.0), b], pen);
            } else if from < to {
                canvas.line([a, b], pen);
            }
        }
        canvas
    }

    fn route(&self, route: &Route, colour: &str) -> Canvas {
        let mut canvas = self.links();
        for (&[from, to], steps) in &route.moves {
            let a = self.points[from];
            let b = self.points[to];
            // Each direction bends to its own side, so that a way there and back shows as two.
            let aside = ((b.1 - a.1) / 4.0, (a.0 - b.0) / 4.0);
            let via = ((a.0 + b.0) / 2.0 + aside.0, (a.1 + b.1) / 2.0 + aside.1);
            if self.has_labels {
                let (x, y) = canvas.arrow([a, via, b], Pen::solid(colour, 2.5));
                let numbers: Vec<_> = steps.iter().map(usize::to_string).collect();
                canvas.text(
                    (x + aside.0 / 2.2, y + aside.1 / 2.2),
                    13.0,
                    colour,
                    &shortened(&numbers).join(", "),
                );
            } else {
                canvas.line([a, b], Pen::solid(colour, 4.0));
            }
        }
        self.with_rooms(canvas, &route.deeds, colour)
    }

    fn with_rooms(&self, mut canvas: Canvas, notes: &[Vec<String>], colour: &str) -> Canvas {
        for ((name, &(x, y)), notes) in self.map.rooms.iter().zip(&self.points).zip(notes) {
            if !self.has_labels {
                let (radius, fill) = if notes.is_empty() {
                    (2.5, FAINT)
                } else {
                    (5.0, colour)
                };
                canvas.dot((x, y), radius, fill);
                continue;
            }
            let width = 14.0 + 7.2 * name.chars().count() as f64;
            canvas.rectangle((x - width / 2.0, y - 12.0), (width, 24.0), "#e4eaf0", 8.0);
            canvas.text((x, y), 13.0, INK, name);
            for (line, note) in (0..).zip(shortened(notes)) {
                canvas.text((x, y + 21.0 + 13.0 * f64::from(line)), 12.0, colour, &note);
            }
        }
        canvas
    }
}

fn shortened(items: &[String]) -> Vec<String> {
    if items.len() <= MAX_NOTES {
        return items.to_vec();
    }
    [
        &items[..MAX_NOTES - 1],
        &[format!("and {} more", items.len() + 1 - MAX_NOTES)],
    ]
    .concat()
}
