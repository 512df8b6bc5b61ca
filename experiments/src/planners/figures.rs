//! The charts of a benchmark.

use super::benchmark::{Benchmark, Row};
use super::scores::LEAST_SECONDS;
use super::settings::Scatter;
use crate::report::Svg;
use crate::report::chart::{Axis, Mark, Series, plot};

impl Benchmark<'_> {
    pub(super) fn cactus(&self) -> Svg {
        let limit = self.settings.seconds().max(10.0 * LEAST_SECONDS);
        let line = |(planner, name): (usize, &String)| {
            let solved = self
                .rows
                .iter()
                .map(|row| &row.cells[planner])
                .filter(|cell| cell.is_solved());
            let mut seconds: Vec<_> = solved
                .map(|cell| cell.seconds().min(limit))
                .chain([limit])
                .collect();
            seconds.sort_by(f64::total_cmp);
            let steps = seconds
                .windows(2)
                .zip(1_u32..)
                .flat_map(|(span, solved)| [(span[0], solved.into()), (span[1], solved.into())]);
            Series {
                name: name.clone(),
                mark: Mark::Line,
                points: steps.collect(),
            }
        };
        plot(
            Axis::logarithmic("CPU seconds", LEAST_SECONDS..limit),
            Axis::counting("tasks solved", self.rows.len()),
            &self
                .planners
                .iter()
                .enumerate()
                .map(line)
                .collect::<Vec<_>>(),
        )
    }

    /// Those of the manifest, or else time and expansions against the first planner.
    pub(super) fn scatters(&self) -> Vec<Scatter> {
        if !self.settings.plots.is_empty() {
            return self.settings.plots.clone();
        }
        let against = |name: &String| {
            ["cpu_seconds", "expanded"].map(|it| Scatter {
                attribute: it.into(),
                x: self.planners[0].clone(),
                y: name.clone(),
            })
        };
        self.planners[1..].iter().flat_map(against).collect()
    }

    /// `None` if one of the two never has the attribute.
    pub(super) fn scatter(&self, Scatter { attribute, x, y }: &Scatter) -> Option<Svg> {
        let position = |name: &String| self.planners.iter().position(|planner| planner == name);
        let pair = [position(x)?, position(y)?];
        let values = |row: &Row| {
            pair.map(|it| {
                row.cells[it]
                    .attribute(attribute)
                    .filter(|_| row.cells[it].is_solved())
            })
        };
        let points: Vec<_> = self
            .rows
            .iter()
            .map(values)
            .filter(|point| *point != [None, None])
            .collect();
        if (0..2).any(|axis| points.iter().all(|point| point[axis].is_none())) {
            return None;
        }
        let known = || points.iter().flatten().flatten().copied();
        let lowest = known().reduce(f64::min)?;
        let highest = known().reduce(f64::max)?;
        let least_positive = known().filter(|&value| value > 0.0).fold(highest, f64::min);
        let is_logarithmic = lowest >= 0.0 && highest > 20.0 * least_positive;
        let (low, edge) = if is_logarithmic {
            (
                10_f64.powf(least_positive.log10().floor()),
                10_f64.powf((2.0 * highest).log10().ceil()),
            )
        } else {
            (
                lowest.min(0.0),
                highest + 0.1 * (highest - lowest.min(0.0)).max(f64::MIN_POSITIVE.sqrt()),
            )
        };
        let dots = |name: &str, is_whole: bool| {
            let chosen = points
                .iter()
                .filter(|point| point.iter().all(Option::is_some) == is_whole);
            let points = chosen
                .map(|[x, y]| (x.unwrap_or(edge), y.unwrap_or(edge)))
                .collect();
            Series {
                name: name.into(),
                mark: Mark::Dots,
                points,
            }
        };
        let diagonal = Series {
            name: "equal".into(),
            mark: Mark::Line,
            points: vec![(low, low), (edge, edge)],
        };
        let mut series = vec![
            dots("both solve it", true),
            dots("one does, and the other is at the edge", false),
            diagonal,
        ];
        series.retain(|one| !one.points.is_empty());
        let labels = [x, y].map(|name| format!("{attribute} of {name}"));
        let axis = if is_logarithmic {
            Axis::logarithmic
        } else {
            Axis::linear
        };
        Some(plot(
            axis(&labels[0], low..edge),
            axis(&labels[1], low..edge),
            &series,
        ))
    }
}
