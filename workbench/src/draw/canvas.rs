//! Free drawing, for maps. All text is escaped here, so callers cannot forget to.

use super::Svg;
use super::chart::colour;
use askama::filters::{Html, escape};

pub type Point = (f64, f64);

pub const INK: &str = "#1d2329";
pub const MUTED: &str = "#5b6570";
pub const FAINT: &str = "#b6bec7";

/// The chart colour with this number.
pub fn paint(index: usize) -> String {
    let plotters::style::RGBColor(red, green, blue) = colour(index);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

#[derive(Clone, Copy)]
pub struct Pen<'a> {
    pub colour: &'a str,
    pub width: f64,
    pub is_dashed: bool,
}

impl<'a> Pen<'a> {
    pub fn solid(colour: &'a str, width: f64) -> Self {
        Self {
            colour,
            width,
            is_dashed: false,
        }
    }
}

#[derive(Clone)]
pub struct Canvas {
    size: Point,
    body: String,
}

impl Canvas {
    pub fn new(size: Point) -> Self {
        Self {
            size,
            body: String::new(),
        }
    }

    fn path(
        &mut self,
        outline: &str,
        Pen {
            colour,
            width,
            is_dashed,
        }: Pen<'_>,
    ) {
        let dashes = if is_dashed {
            r#" stroke-dasharray="6 5""#
        } else {
            ""
        };
        self.body += &format!(
            r#"<path d="{outline}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-linejoin="round"{dashes}/>"#
        );
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, pen: Pen<'_>) {
        let points: Vec<_> = points
            .into_iter()
            .map(|(x, y)| format!("{x:.1} {y:.1}"))
            .collect();
        if points.len() > 1 {
            self.path(&format!("M{}", points.join(" ")), pen);
        }
    }

    /// A curve that bends towards `via`, with a head at its middle. Returns the middle.
    pub fn arrow(&mut self, [from, via, to]: [Point; 3], pen: Pen<'_>) -> Point {
        let [a, b, c] = [from, via, to].map(|(x, y)| format!("{x:.1} {y:.1}"));
        self.path(&format!("M{a}Q{b} {c}"), pen);
        let x = (from.0 + to.0) / 4.0 + via.0 / 2.0;
        let y = (from.1 + to.1) / 4.0 + via.1 / 2.0;
        let dx = to.0 - from.0;
        let dy = to.1 - from.1;
        let scale = 5.0 / (dx * dx + dy * dy).sqrt().max(1.0);
        let dx = dx * scale;
        let dy = dy * scale;
        let head = [
            (x - dx - dy, y - dy + dx),
            (x + dx, y + dy),
            (x - dx + dy, y - dy - dx),
        ];
        self.line(
            head,
            Pen {
                is_dashed: false,
                ..pen
            },
        );
        (x, y)
    }

    /// A line with a solid head at its end, where it must run level.
    pub fn pointer(&mut self, points: &[Point], pen: Pen<'_>) {
        let [.., before, (x, y)] = *points else {
            return;
        };
        let back = x + 8.0_f64.copysign(before.0 - x);
        self.line(points.iter().copied(), pen);
        self.body += &format!(
            r#"<polygon points="{x:.1},{y:.1} {back:.1},{:.1} {back:.1},{:.1}" fill="{}"/>"#,
            y - 4.0,
            y + 4.0,
            pen.colour
        );
    }

    pub fn rectangle(&mut self, (x, y): Point, (width, height): Point, fill: &str, radius: f64) {
        self.body += &format!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="{radius}" fill="{fill}"/>"#
        );
    }

    /// Many rectangles of one colour, each a corner and a size, as one element.
    pub fn blocks(&mut self, blocks: impl IntoIterator<Item = (Point, Point)>, fill: &str) {
        let outline: String = blocks
            .into_iter()
            .map(|((x, y), (width, height))| {
                format!("M{x:.1} {y:.1}h{width:.1}v{height:.1}H{x:.1}z")
            })
            .collect();
        self.body += &format!(r#"<path d="{outline}" fill="{fill}"/>"#);
    }

    pub fn dot(&mut self, (x, y): Point, radius: f64, fill: &str) {
        self.body += &format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{fill}"/>"#);
    }

    /// Centred on the point, with a halo that keeps it legible over lines.
    pub fn text(&mut self, (x, y): Point, size: f64, fill: &str, text: &str) {
        let Ok(text) = escape(text.replace(char::is_control, " "), Html);
        self.body += &format!(
            r##"<text x="{x:.1}" y="{:.1}" font-size="{size}" fill="{fill}" stroke="#fff" stroke-opacity=".8" stroke-width="3" paint-order="stroke">{text}</text>"##,
            y + 0.35 * size
        );
    }

    /// Panels in rows, each under its title.
    pub fn grid(panels: Vec<(String, Self)>, columns: usize) -> Self {
        const TITLE: f64 = 30.0;
        let most = |side: fn(&Self) -> f64| {
            panels
                .iter()
                .map(|(_, panel)| side(panel))
                .fold(0.0, f64::max)
        };
        let longest_title = panels
            .iter()
            .map(|(title, _)| title.chars().count())
            .max()
            .unwrap_or(0);
        let width = most(|panel| panel.size.0).max(9.0 * longest_title as f64);
        let height = most(|panel| panel.size.1) + TITLE;
        let across = columns.min(panels.len());
        let down = panels.len().div_ceil(columns);
        let mut whole = Self::new((width * across as f64, height * down as f64));
        for (index, (title, panel)) in panels.into_iter().enumerate() {
            let x = width * (index % columns) as f64;
            let y = height * (index / columns) as f64;
            whole.text((x + width / 2.0, y + TITLE * 0.6), 16.0, INK, &title);
            let x = x + (width - panel.size.0) / 2.0;
            let y = y + TITLE;
            whole.body += &format!(
                "\n<g transform=\"translate({x:.1} {y:.1})\">{}</g>",
                panel.body
            );
        }
        whole
    }

    pub fn finish(self) -> Svg {
        let Self {
            size: (width, height),
            body,
        } = self;
        Svg(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" \
             viewBox=\"0 0 {width:.0} {height:.0}\" font-family=\"sans-serif\" text-anchor=\"middle\">\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>{body}</svg>\n"
        ))
    }
}
