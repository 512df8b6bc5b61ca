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

pub(crate) fn colour(index: usize) -> RGBColor {
    PALETTE[index % PALETTE.len()]
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    Line,
    Dots,
}

pub(crate) struct Series {
    pub(crate) name: String,
    pub(crate) mark: Mark,
    pub(crate) points: Vec<(f64, f64)>,
}

pub(crate) struct Axis<'a> {
    label: &'a str,
    range: Range<f64>,
    ticks: usize,
    tick_text: fn(&f64) -> String,
}

impl<'a> Axis<'a> {
    pub(crate) fn linear(label: &'a str, range: Range<f64>) -> Self {
        Self { label, range, ticks: 10, tick_text: |value| questlab_pddl::tidy(*value).to_string() }
    }

    /// Whole numbers from 0.
    pub(crate) fn counting(label: &'a str, last: usize) -> Self {
        Self { ticks: (last + 1).clamp(2, 10), ..Self::linear(label, 0.0..last.max(1) as f64) }
    }
}

pub(crate) fn plot(
    x: Axis<'_>,
    y: Axis<'_>,
    legend: SeriesLabelPosition,
    series: &[Series],
) -> Svg {
    let mut svg = String::new();
    let draw = || -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let area = SVGBackend::with_string(&mut svg, (760, 380)).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin(14)
            .x_label_area_size(48)
            .y_label_area_size(64)
            .build_cartesian_2d(x.range, y.range)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style(("sans-serif", 16))
            .x_desc(x.label)
            .y_desc(y.label)
            .x_labels(x.ticks)
            .y_labels(y.ticks)
            .x_label_formatter(&x.tick_text)
            .y_label_formatter(&y.tick_text)
            .draw()?;
        for (index, Series { name, mark, points }) in series.iter().enumerate() {
            let (colour, points) = (colour(index), points.iter().copied());
            let drawn = match mark {
                Mark::Line => chart.draw_series(LineSeries::new(points, colour.stroke_width(2)))?,
                Mark::Dots => chart
                    .draw_series(points.map(|at| Circle::new(at, 4, colour.mix(0.75).filled())))?,
            };
            drawn.label(name).legend(move |(x, y)| {
                Rectangle::new([(x, y - 3), (x + 16, y + 3)], colour.filled())
            });
        }
        let mut labels = chart.configure_series_labels();
        labels
            .position(legend)
            .label_font(("sans-serif", 16))
            .background_style(WHITE.mix(0.85))
            .draw()?;
        area.present()
    };
    draw().expect("drawing into memory cannot fail");
    Svg(svg)
}
