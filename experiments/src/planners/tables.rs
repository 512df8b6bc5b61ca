//! One column of a benchmark by domain, and one planner against another by task.

use super::benchmark::{Benchmark, Row};
use super::patterns::MEASURED;
use super::scores::LEAST_SECONDS;
use super::settings::{Aggregate, DomainTable};
use indexmap::IndexMap;
use questlab_workbench::table::{Table, fixed};

fn number(value: Option<f64>) -> String {
    let is_whole = value.is_some_and(|value| value.fract() == 0.0);
    fixed(value, if is_whole { 0 } else { 3 })
}

impl DomainTable {
    pub(super) fn caption(&self) -> String {
        let aggregate = match self.aggregate {
            Aggregate::Sum => "sum",
            Aggregate::GeometricMean => "geometric mean",
        };
        format!(
            "{}: the {aggregate} over the tasks that all planners solve and give it for",
            self.attribute
        )
    }

    /// `None` without values, and for the geometric mean of a negative one.
    fn aggregated(&self, values: &[f64]) -> Option<f64> {
        let logarithm = |&value: &f64| match value {
            _ if self.attribute.ends_with("seconds") => libm::log(value.max(LEAST_SECONDS)),
            0.0 => 0.0,
            _ => libm::log(value),
        };
        match self.aggregate {
            _ if values.is_empty() => None,
            Aggregate::Sum => Some(values.iter().sum()),
            Aggregate::GeometricMean => {
                let mean = values.iter().map(logarithm).sum::<f64>() / values.len() as f64;
                Some(libm::exp(mean))
                    .filter(|mean| mean.is_finite())
                    .map(questlab_pddl::tidy)
            }
        }
    }
}

impl Benchmark<'_> {
    /// The columns that hold numbers.
    pub(super) fn attributes(&self) -> Vec<&str> {
        MEASURED
            .into_iter()
            .chain(self.statistics.iter().map(String::as_str))
            .collect()
    }

    pub(super) fn by_domain(&self, wanted: &DomainTable) -> Table {
        let figures = |row: &Row| -> Option<Vec<f64>> {
            row.cells
                .iter()
                .map(|cell| {
                    cell.attribute(&wanted.attribute)
                        .filter(|_| cell.is_solved())
                })
                .collect()
        };
        let mut domains = IndexMap::<&str, Vec<_>>::new();
        for row in &self.rows {
            domains
                .entry(&row.task.domain)
                .or_default()
                .extend(figures(row));
        }
        let all: Vec<_> = domains.values().flatten().cloned().collect();
        let mut table = self.with_planners(&["domain", "tasks"]);
        for (domain, tasks) in domains.into_iter().chain([("all", all)]) {
            let of_planner = |planner: usize| {
                let values: Vec<_> = tasks.iter().map(|figures| figures[planner]).collect();
                number(wanted.aggregated(&values))
            };
            let start = [domain.to_owned(), tasks.len().to_string()];
            table.push(
                start
                    .into_iter()
                    .chain((0..self.planners.len()).map(of_planner)),
            );
        }
        table
    }

    /// What changed from one planner to another: by domain, and then each task whose outcome or cost did.
    pub(super) fn comparison(&self, [before, after]: [usize; 2]) -> [Table; 2] {
        let mut domains = IndexMap::<&str, Vec<&Row>>::new();
        let rows = || {
            self.rows
                .iter()
                .filter(|row| row.cells[before].was_run() && row.cells[after].was_run())
        };
        for row in rows() {
            domains.entry(&row.task.domain).or_default().push(row);
        }
        let mut summary = Table::new([
            "domain",
            "tasks",
            "gained",
            "lost",
            "both",
            "time ratio",
            "cheaper",
            "dearer",
        ]);
        let time = DomainTable {
            attribute: "cpu_seconds".into(),
            aggregate: Aggregate::GeometricMean,
        };
        for (domain, rows) in domains.into_iter().chain([("all", rows().collect())]) {
            let pairs = || {
                rows.iter()
                    .map(|row| (&row.cells[before], &row.cells[after]))
            };
            let count = |solved| {
                pairs()
                    .filter(|(old, new)| (old.is_solved(), new.is_solved()) == solved)
                    .count()
            };
            let both = || pairs().filter(|(old, new)| old.is_solved() && new.is_solved());
            let (old, new): (Vec<_>, Vec<_>) = both()
                .map(|(old, new)| (old.seconds(), new.seconds()))
                .unzip();
            let ratio = time
                .aggregated(&new)
                .zip(time.aggregated(&old))
                .map(|(new, old)| new / old);
            let cheaper = both()
                .filter(|(old, new)| new.outcome.loss() < old.outcome.loss())
                .count();
            let dearer = both()
                .filter(|(old, new)| new.outcome.loss() > old.outcome.loss())
                .count();
            let counts = [
                rows.len(),
                count((false, true)),
                count((true, false)),
                count((true, true)),
            ];
            let cells = [domain.to_owned()]
                .into_iter()
                .chain(counts.map(|it| it.to_string()));
            summary.push(cells.chain([fixed(ratio, 2), cheaper.to_string(), dearer.to_string()]));
        }
        let mut changes = Table::new(["domain", "task", "before", "after"]);
        for row in rows() {
            let [old, new] = [before, after].map(|planner| match &row.cells[planner] {
                cell if cell.is_solved() => number(cell.outcome.figure()),
                cell => cell.status_text(),
            });
            if old != new {
                changes.push([row.task.domain.clone(), row.task.name.clone(), old, new]);
            }
        }
        [summary, changes]
    }
}
