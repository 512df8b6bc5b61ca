//! Tables of results, for the terminal, the report and CSV files.

mod latex;
mod quotes;
mod read;

pub use read::{Cell, read_rows, spelt_alike};

use std::fmt;

/// Rows of text under column headings.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Table {
    columns: Vec<String>,
    rows: Vec<Vec<String>>,
}

/// A spreadsheet runs a cell that starts with one of these.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

impl Table {
    /// A table with no rows.
    pub fn new(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            columns: columns.into_iter().map(Into::into).collect(),
            rows: Vec::new(),
        }
    }

    /// Adds a row. Cells beyond the columns are dropped, and missing ones are empty.
    pub fn push(&mut self, cells: impl IntoIterator<Item = String>) {
        let cells = cells.into_iter().chain(std::iter::repeat(String::new()));
        self.rows.push(cells.take(self.columns.len()).collect());
    }

    /// The headings.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The rows, each with a cell for each column.
    pub fn rows(&self) -> &[Vec<String>] {
        &self.rows
    }

    /// Moves the first column to the end, where long text does not push the figures off the page.
    pub fn with_first_column_last(mut self) -> Self {
        for row in self.rows.iter_mut().chain([&mut self.columns]) {
            row.rotate_left(1);
        }
        self
    }

    /// Whether a column holds numbers, which line up on the right.
    pub fn is_numeric(&self, column: usize) -> bool {
        let starts_as_number = |cell: &str| {
            let first = cell.split([' ', '/', '%']).next().unwrap_or_default();
            matches!(first, "" | "-") || first.parse::<f64>().is_ok()
        };
        column > 0 && self.rows.iter().all(|row| starts_as_number(&row[column]))
    }

    /// CSV in which text that looks like a formula has an apostrophe in front.
    pub fn csv(&self) -> String {
        let harmless = |cell: &String| {
            let is_formula = cell.starts_with(FORMULA_STARTS) && cell.parse::<f64>().is_err();
            if is_formula {
                format!("'{cell}")
            } else {
                cell.clone()
            }
        };
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in std::iter::once(&self.columns).chain(&self.rows) {
            writer
                .write_record(row.iter().map(harmless))
                .expect("rows have one length");
        }
        String::from_utf8_lossy(&writer.into_inner().expect("memory takes any write")).into_owned()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = || std::iter::once(&self.columns).chain(&self.rows);
        let layout = |column: usize| {
            (
                lines()
                    .map(|row| row[column].chars().count())
                    .max()
                    .unwrap_or(0),
                self.is_numeric(column),
            )
        };
        let layouts: Vec<_> = (0..self.columns.len()).map(layout).collect();
        for row in lines() {
            let padded = row
                .iter()
                .zip(&layouts)
                .map(|(cell, &(width, is_numeric))| {
                    let cell = cell.replace(char::is_control, " ");
                    if is_numeric {
                        format!("{cell:>width$}")
                    } else {
                        format!("{cell:<width$}")
                    }
                });
            writeln!(f, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}

pub const ENDING_COLUMNS: [&str; 3] = ["reached the end", "dead end", "step limit"];

/// The cells under [`ENDING_COLUMNS`].
pub fn ending_cells(endings: questlab_personas::Endings) -> [String; 3] {
    [endings.end, endings.dead_end, endings.step_limit].map(|count| count.to_string())
}

/// An enum's name, as files spell it.
pub fn name_of(choice: &impl serde::Serialize) -> String {
    serde_json::json!(choice)
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

/// A number with so many decimals, or a dash where there is none.
pub fn fixed(value: impl Into<Option<f64>>, decimals: usize) -> String {
    value
        .into()
        .map_or("-".into(), |value| format!("{value:.decimals$}"))
}

/// What follows a share that is only known to lie between two values. It is empty if they are equal.
pub fn range(lower: Option<f64>, upper: Option<f64>) -> String {
    match lower.zip(upper) {
        Some((lower, upper)) if lower < upper => format!(" ({lower:.3} to {upper:.3})"),
        _ => String::new(),
    }
}

/// A number in full for a CSV file, or nothing where there is none.
pub fn plain(value: Option<f64>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// A p-value to three significant digits.
pub fn probability(value: Option<f64>) -> String {
    match value {
        Some(p) if p < 1e-4 => format!("{p:.2e}"),
        Some(p) => fixed(p, (2.0 - p.log10().floor()) as usize),
        None => "-".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_a_spreadsheet_and_reads_back() {
        let mut table = Table::new(["name", "value"]);
        table.push(["=1+1".into(), "-0.5".into()]);
        assert_eq!(table.csv(), "name,value\n'=1+1,-0.5\n");
        let source = questlab_pddl::Source::new("t.csv", table.csv());
        assert_eq!(
            read_rows(&source, ["name"]).unwrap()[0][0].text().unwrap(),
            "=1+1"
        );
    }
}
