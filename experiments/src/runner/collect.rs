//! From stored units to the files that people read. It needs nothing but the folder, and holds one
//! unit at a time.

use super::ownership::{MANIFEST_FILE, ORDER_FILE, is_inside};
use super::record::RunKey;
use super::store::Store;
use crate::experiment::{FORMAT, Kind, Results};
use crate::report::chart::{Axis, Mark, Series, plot, span};
use crate::report::{Block, Report, Section};
use questlab_pddl::{Diagnostic, Error};
use questlab_workbench::table::{Table, plain};
use questlab_workbench::writing::{Pending, write_atomically};
use serde_json::{Map, Value, json};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;

/// The report of a sweep shows so many units. `sweep.csv` has all.
const MAX_SHOWN: usize = 200;

/// What a finished run has to say.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Findings {
    /// The folder with `summary.json` and `report.html`.
    pub folder: PathBuf,
    /// The finding and the main tables, as plain text.
    pub text: String,
}

/// A unit's values in the sweep.
type Point = Map<String, Value>;
/// The same, after the unit's key.
type Entry = (String, Point);

fn text_of(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), String::from)
}

fn short(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| {
        if value.fract() == 0.0 {
            value.to_string()
        } else if value.abs() < 1e-3 {
            format!("{value:.2e}")
        } else {
            format!("{value:.3}")
        }
    })
}

/// What the report of a sweep keeps of its units.
#[derive(Default)]
struct Overview {
    shown: Vec<(Point, Vec<Option<f64>>)>,
    /// The lowest and the highest of the first headline, each with its unit's number.
    extremes: Option<[(f64, usize); 2]>,
}

impl Overview {
    fn add(&mut self, number: usize, point: Point, figures: Vec<Option<f64>>) {
        if let Some(new) = figures[0].map(|value| (value, number)) {
            let [low, high] = self.extremes.unwrap_or([new; 2]);
            self.extremes = Some([
                if new.0 < low.0 { new } else { low },
                if new.0 > high.0 { new } else { high },
            ]);
        }
        self.shown
            .extend((self.shown.len() < MAX_SHOWN).then_some((point, figures)));
    }

    fn chart(&self, key: &str, label: &str) -> Option<Block> {
        let points = self
            .shown
            .iter()
            .filter_map(|(point, figures)| Some((point[key].as_f64()?, figures[0]?)))
            .collect::<Vec<_>>();
        let low = points.iter().map(|point| point.0).reduce(f64::min)?;
        let high = points.iter().map(|point| point.0).reduce(f64::max)?;
        let series = [Series {
            name: "a unit".into(),
            mark: Mark::Dots,
            points,
        }];
        let padded = |low: f64, high: f64| {
            low - 0.1 * (high - low).max(1e-3)..high + 0.2 * (high - low).max(1e-3)
        };
        let figure = plot(
            Axis::linear(key, padded(low, high)),
            Axis::linear(label, padded(span(&series).start, span(&series).end)),
            &series,
        );
        Some(Block::Figure(format!("{label}, by {key}"), figure))
    }

    fn report(&self, labels: &[&str], units: usize) -> Report {
        let keys: Vec<_> = self
            .shown
            .iter()
            .take(1)
            .flat_map(|(point, _)| point.keys().map(String::as_str))
            .collect();
        let mut table = Table::new(["unit"].iter().chain(&keys).chain(labels).copied());
        for (number, (point, figures)) in (1..).zip(&self.shown) {
            table.push(
                [format!("{number}")]
                    .into_iter()
                    .chain(point.values().map(text_of))
                    .chain(figures.iter().copied().map(short)),
            );
        }
        let range = |[low, high]: [(f64, usize); 2]| {
            format!(
                ", \"{}\" runs from {} in unit {} to {} in unit {}",
                labels[0],
                short(Some(low.0)),
                low.1,
                short(Some(high.0)),
                high.1
            )
        };
        let caption = format!(
            "{} of {units} units. sweep.csv has all, and `report DIR --unit N` writes one unit's own report",
            self.shown.len()
        );
        let blocks = keys
            .iter()
            .filter_map(|key| self.chart(key, labels[0]))
            .chain([Block::table(caption, table)])
            .collect();
        Report {
            title: "A sweep".into(),
            question: "How does the result change with the settings that were varied?".into(),
            finding: format!(
                "Over {units} units{}.",
                self.extremes
                    .map_or(", there is no headline figure".into(), range)
            ),
            sections: vec![Section::main("Units", blocks)],
        }
    }
}

impl Store {
    fn order(&self) -> Result<impl Iterator<Item = Result<Entry, Error>>, Error> {
        let path = self.path.join(ORDER_FILE);
        let file = std::fs::File::open(&path).map_err(|cause| self.damaged(&path, cause))?;
        Ok(BufReader::new(file).lines().map(move |line| {
            line.and_then(|line| Ok(serde_json::from_str(&line)?))
                .map_err(|cause| self.damaged(&path, cause))
        }))
    }

    /// Checks that the list of units is the one that the record stands for, and that each is there.
    pub(super) fn check_complete(&self) -> Result<(), Error> {
        let mut listed = RunKey::new(self.record.is_sweep);
        let mut missing = None;
        for entry in self.order()? {
            let (key, _) = entry?;
            listed.add(&key);
            missing = missing.or_else(|| (!self.has(&key)).then_some(key));
        }
        if listed.0 != self.record.key {
            let cause = format!("this is not the list of its {} units", self.record.units);
            return Err(self.damaged(&self.path.join(ORDER_FILE), cause));
        }
        missing.map_or(Ok(()), |key| {
            Err(self.damaged(&self.unit_file(&key), "this unit is missing"))
        })
    }

    /// Writes one unit's files under `prefix`.
    fn unpack(&mut self, key: &str, prefix: &str, kind: &Kind) -> Result<Findings, Error> {
        let Results {
            settings,
            summary,
            report,
            mut files,
        } = self.get(key, kind)?;
        let manifest = settings.to_string();
        files.extend(report.figure_files(&files));
        files.extend([
            (
                "report.html".into(),
                report.html(&manifest, &self.record.version),
            ),
            (MANIFEST_FILE.into(), manifest),
            ("summary.json".into(), summary),
        ]);
        self.write_files(
            files
                .into_iter()
                .map(|(name, text)| (format!("{prefix}{name}"), text))
                .collect(),
        )?;
        Ok(Findings {
            folder: self.path.join(prefix),
            text: report.text(),
        })
    }

    /// A manifest with the same settings stays as it is.
    fn write_files(&mut self, mut files: Vec<(String, String)>) -> Result<(), Error> {
        files.retain(|(name, text)| {
            is_inside(name) && !(name.ends_with(MANIFEST_FILE) && self.has_manifest(name, text))
        });
        self.announce(
            &files
                .iter()
                .map(|(name, _)| name.as_str())
                .collect::<Vec<_>>(),
        )?;
        files
            .iter()
            .try_for_each(|(name, text)| write_atomically(&self.path.join(name), text))
    }

    fn summarise_sweep(&mut self, kind: &Kind) -> Result<Findings, Error> {
        let names = ["summary.json", "sweep.csv"];
        self.announce(&names)?;
        let [summary_path, csv_path] = names.map(|name| self.path.join(name));
        let mut summary = Pending::new(&summary_path)?;
        let mut csv = Pending::new(&csv_path)?;
        let mut overview = Overview::default();
        let labels: Vec<_> = kind
            .headlines
            .iter()
            .map(|headline| headline.label)
            .collect();
        summary.write(&format!(
            "{{\"format\":{FORMAT},\"kind\":{},\"units\":[",
            json!(self.record.kind)
        ))?;
        for (number, entry) in (1..).zip(self.order()?) {
            let (key, point) = entry?;
            let results = self.get(&key, kind)?;
            let own: Value = serde_json::from_str(&results.summary).unwrap_or_default();
            let figures: Vec<_> = kind
                .headlines
                .iter()
                .map(|headline| own.pointer(headline.pointer).and_then(Value::as_f64))
                .collect();
            if number == 1 {
                csv.write(
                    &Table::new(
                        ["unit"]
                            .into_iter()
                            .chain(point.keys().map(String::as_str))
                            .chain(labels.iter().copied())
                            .chain(["finding"]),
                    )
                    .csv(),
                )?;
            }
            let cells = [number.to_string()]
                .into_iter()
                .chain(point.values().map(text_of))
                .chain(figures.iter().copied().map(plain));
            csv.write(&Table::new(cells.chain([results.report.finding])).csv())?;
            summary.write(&format!(
                "{}\n{}",
                if number == 1 { "" } else { "," },
                json!({ "unit": number, "settings": point, "summary": own })
            ))?;
            overview.add(number, point, figures);
        }
        summary.write("\n]}\n")?;
        let report = overview.report(&labels, self.record.units);
        let mut files = report.figure_files(&[]);
        files.push((
            "report.html".into(),
            report.html(&self.record.manifest, &self.record.version),
        ));
        files.push((MANIFEST_FILE.into(), self.record.manifest.clone()));
        self.write_files(files)?;
        csv.finish().and(summary.finish()).map(|()| Findings {
            folder: self.path.clone(),
            text: report.text(),
        })
    }

    pub(super) fn write_results(
        &mut self,
        unit: Option<usize>,
        kind: &Kind,
    ) -> Result<Findings, Error> {
        self.check_complete()?;
        let units = self.record.units;
        let nth = |number: usize| {
            self.order()?
                .nth(number.wrapping_sub(1))
                .unwrap_or_else(|| {
                    Err(Diagnostic::error(format!("the units are 1 to {units}")).into())
                })
        };
        let findings = match unit {
            Some(number) => self.unpack(&nth(number)?.0, &format!("unit-{number}/"), kind),
            None if self.record.is_sweep => self.summarise_sweep(kind),
            None => self.unpack(&nth(1)?.0, "", kind),
        }?;
        self.seal().map(|()| findings)
    }
}
