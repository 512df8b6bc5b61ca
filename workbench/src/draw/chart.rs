//! The one chart module. Every chart has labelled axes and colours safe for colour-blind readers.

use super::Svg;
use plotters::prelude::*;
use std::ops::Range;

/// The palette of Okabe and Ito (2008), without its pale yellow.
const PALETTE: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

const WIDTH: u32 = 760;
const LEGEND_LEFT: i32 = 78;
const LEGEND_ROW: i32 = 22;

pub fn colour(index: usize) -> RGBColor {
    PALETTE[index % PALETTE.len()]
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Line,
    Dots,
    /// A grey stroke between the points of each pair.
    Links,
    /// From 0 up, in the colour of this number.
    Bars(usize),
}

pub struct Series {
    pub name: String,
    pub mark: Mark,
    pub points: Vec<(f64, f64)>,
}

pub struct Axis<'a> {
    label: &'a str,
    range: Range<f64>,
    ticks: usize,
    is_logarithmic: bool,
    /// If set, only the whole numbers up to this one are labelled.
    last: Option<f64>,
}

impl<'a> Axis<'a> {
    pub fn linear(label: &'a str, range: Range<f64>) -> Self {
        Self {
            label,
            range,
            ticks: 10,
            is_logarithmic: false,
            last: None,
        }
    }

    /// For positive values, with a tick at each power of ten.
    pub fn logarithmic(label: &'a str, range: Range<f64>) -> Self {
        let range = range.start.log10().floor()
            ..range
                .end
                .log10()
                .ceil()
                .max(range.start.log10().floor() + 1.0);
        Self {
            label,
            ticks: (range.end - range.start) as usize + 1,
            range,
            is_logarithmic: true,
            last: None,
        }
    }

    fn position(&self, value: f64) -> f64 {
        if self.is_logarithmic {
            value.log10().max(self.range.start)
        } else {
            value
        }
    }

    fn tick_text(&self, position: f64) -> String {
        let value = questlab_pddl::tidy(if self.is_logarithmic {
            10_f64.powf(position)
        } else {
            position
        });
        if self
            .last
            .is_some_and(|last| value.fract() != 0.0 || value > last)
        {
            String::new()
        } else {
            value.to_string()
        }
    }

    /// Whole numbers from 1.
    pub fn numbered(label: &'a str, last: usize) -> Self {
        Self {
            ticks: last.clamp(2, 10),
            last: Some(last as f64),
            ..Self::linear(label, 1.0..last.max(2) as f64)
        }
    }

    /// Whole numbers from 0.
    pub fn counting(label: &'a str, last: usize) -> Self {
        Self {
            ticks: (last + 1).clamp(2, 10),
            ..Self::linear(label, 0.0..last.max(1) as f64)
        }
    }

    /// With room for a bar at each whole number from 1.
    pub fn bars(label: &'a str, count: usize) -> Self {
        let last = count as f64;
        Self {
            last: Some(last),
            ticks: 15,
            ..Self::linear(label, 0.4..last + 0.6)
        }
    }
}

impl Series {
    fn colour(&self, index: usize) -> RGBColor {
        match self.mark {
            Mark::Bars(own) => colour(own),
            Mark::Links => RGBColor(150, 150, 150),
            Mark::Line | Mark::Dots => colour(index),
        }
    }
}

/// Where each series' entry in the legend begins. Entries fill rows above the plot.
fn legend_places(series: &[Series]) -> Vec<(i32, i32)> {
    let mut x = LEGEND_LEFT;
    let mut y = 6;
    let place = |one: &Series| {
        let width = 44 + 9 * one.name.chars().count() as i32;
        if x > LEGEND_LEFT && x + width > WIDTH as i32 {
            (x, y) = (LEGEND_LEFT, y + LEGEND_ROW);
        }
        x += width;
        (x - width, y)
    };
    series.iter().map(place).collect()
}

pub fn plot(x: Axis<'_>, y: Axis<'_>, series: &[Series]) -> Svg {
    let places = legend_places(series);
    let legend_height = places.last().map_or(0, |&(_, y)| y + LEGEND_ROW) as u32;
    let mut svg = String::new();
    let mut draw = || -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let area =
            SVGBackend::with_string(&mut svg, (WIDTH, 370 + legend_height)).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin(14)
            .margin_top(legend_height + 8)
            .margin_right(30)
            .x_label_area_size(48)
            .y_label_area_size(64)
            .build_cartesian_2d(x.range.clone(), y.range.clone())?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style(("sans-serif", 16))
            .x_desc(x.label)
            .y_desc(y.label)
            .x_labels(x.ticks)
            .y_labels(y.ticks)
            .x_label_formatter(&|&position| x.tick_text(position))
            .y_label_formatter(&|&position| y.tick_text(position))
            .draw()?;
        for (index, (one, &(left, top))) in series.iter().zip(&places).enumerate() {
            let colour = one.colour(index);
            let points = one
                .points
                .iter()
                .map(|point| (x.position(point.0), y.position(point.1)));
            match one.mark {
                Mark::Line => chart.draw_series(LineSeries::new(points, colour.stroke_width(2)))?,
                Mark::Bars(_) => chart.draw_series(points.map(|(x, top)| {
                    Rectangle::new([(x - 0.4, 0.0), (x + 0.4, top)], colour.filled())
                }))?,
                Mark::Links => {
                    let ends: Vec<_> = points.collect();
                    let link = |pair: &[_]| PathElement::new(pair, colour.stroke_width(2));
                    chart.draw_series(ends.chunks(2).map(link))?
                }
                Mark::Dots => chart
                    .draw_series(points.map(|at| Circle::new(at, 4, colour.mix(0.75).filled())))?,
            };
            area.draw(&Rectangle::new(
                [(left, top + 4), (left + 16, top + 10)],
                colour.filled(),
            ))?;
            area.draw(&Text::new(&*one.name, (left + 22, top), ("sans-serif", 16)))?;
        }
        area.present()
    };
    draw().expect("drawing into memory cannot fail");
    Svg(svg)
}

/// From the lowest to the highest value of the series, and never empty.
pub fn span(series: &[Series]) -> Range<f64> {
    let values = || {
        series
            .iter()
            .flat_map(|series| &series.points)
            .map(|point| point.1)
    };
    let low = values().reduce(f64::min).unwrap_or(0.0);
    low..values().fold(low + 1e-6, f64::max)
}

/// One bar for each whole number from 1. Each layer is a name, a colour and its heights, lowest first.
pub fn stacked_bars(x: &str, y: &str, layers: &[(String, usize, Vec<f64>)]) -> Svg {
    let mut tops = vec![0.0; layers.first().map_or(0, |layer| layer.2.len())];
    let series = |(name, colour, heights): &(String, usize, Vec<f64>)| {
        for (top, height) in tops.iter_mut().zip(heights) {
            *top += height;
        }
        Series {
            name: name.clone(),
            mark: Mark::Bars(*colour),
            points: (1..).map(f64::from).zip(tops.iter().copied()).collect(),
        }
    };
    // Each layer is drawn over the taller ones.
    let mut series: Vec<_> = layers.iter().map(series).collect();
    series.reverse();
    plot(
        Axis::bars(x, tops.len()),
        Axis::linear(y, 0.0..1.05 * span(&series).end),
        &series,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_legend_ends_above_the_highest_point_however_many_series_there_are() {
        let one = |number| Series {
            name: format!("planner {number}"),
            mark: Mark::Dots,
            points: vec![(1.0, 1.0)],
        };
        let series: Vec<_> = (0..20).map(one).collect();
        let Svg(svg) = plot(
            Axis::linear("x", 0.0..1.0),
            Axis::linear("y", 0.0..1.0),
            &series,
        );
        let height: i32 = svg
            .split("cy=\"")
            .nth(1)
            .unwrap()
            .split('"')
            .next()
            .unwrap()
            .parse()
            .unwrap();
        let places = legend_places(&series);
        assert!(
            places[19].1 > places[0].1
                && places.iter().all(|&(x, y)| x < 660 && y + 16 < height - 4)
        );
    }
}
