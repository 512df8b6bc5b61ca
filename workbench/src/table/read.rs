//! The one reader of users' tables.
//!
//! The header is the first row that, under some delimiter, names every wanted column. So title
//! rows, other delimiters, other column orders and further columns change nothing.

use super::FORMULA_STARTS;
use csv::StringRecord;
use questlab_pddl::{Diagnostic, Location, Source};

const DELIMITERS: [u8; 4] = *b",;\t|";
const MAX_TITLE_ROWS: usize = 50;

/// One value, with its place.
#[derive(Debug)]
pub struct Cell<'s> {
    source: &'s Source,
    offset: usize,
    column: &'static str,
    text: String,
}

fn records(source: &Source, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All);
    // Valid UTF-8 in memory, read with rows of any length, cannot fail.
    builder
        .from_reader(source.text().as_bytes())
        .into_records()
        .map_while(Result::ok)
}

/// Where the record's first line starts. The reader's own position is before any blank lines.
fn offset(source: &Source, record: &StringRecord) -> usize {
    let start = record
        .position()
        .map_or(0, |position| position.byte() as usize);
    source.text().len() - source.text()[start..].trim_start_matches('\n').len()
}

fn line_at(source: &Source, offset: usize) -> Location {
    let length = source.text()[offset..]
        .find('\n')
        .unwrap_or(source.text().len() - offset);
    source.locate(offset..offset + length)
}

fn is_heading(written: &str, column: &str) -> bool {
    let letters = |text: &str| {
        text.to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    letters(written) == letters(column)
}

/// The wanted cells of each row below the header. Blank rows and repeats of the header are skipped.
/// A column whose name ends in `?` may be absent, and its cells are then empty.
pub fn read_rows<'s, const N: usize>(
    source: &'s Source,
    columns: [&'static str; N],
) -> Result<Vec<[Cell<'s>; N]>, Diagnostic> {
    let (delimiter, header_row, header) = find_header(source, &columns);
    super::quotes::check(source, delimiter, header.len())?;
    let at_header =
        |diagnostic: Diagnostic| diagnostic.at(line_at(source, offset(source, &header)));
    let mut positions = [0; N];
    for (position, column) in positions.iter_mut().zip(columns) {
        let mut found = header
            .iter()
            .enumerate()
            .filter(|(_, written)| is_heading(written, column));
        *position = match (found.next(), found.next()) {
            (Some((at, _)), None) => at,
            (Some(_), Some(_)) => {
                return Err(at_header(Diagnostic::error(format!(
                    "two columns are named `{column}`"
                ))));
            }
            (None, _) if column.ends_with('?') => usize::MAX,
            (None, _) => {
                let missing = Diagnostic::error(format!("the table has no column `{column}`"));
                return Err(at_header(missing.with_help(format!(
                        "it needs {}",
                        columns
                            .map(|name| if name.ends_with('?') { "" } else { name })
                            .join(" ")
                            .trim_end()
                            .replace(' ', ", ")
                    ))));
            }
        };
    }
    let is_data =
        |record: &StringRecord| record.iter().any(|cell| !cell.is_empty()) && *record != header;
    let row = |record: StringRecord| {
        let offset = offset(source, &record);
        if record
            .iter()
            .skip(header.len())
            .any(|cell| !cell.is_empty())
        {
            let message = format!(
                "this row has {} cells, but the header has {}",
                record.len(),
                header.len()
            );
            let help = "put a value that holds the delimiter in double quotes";
            return Err(Diagnostic::error(message)
                .at(line_at(source, offset))
                .with_help(help));
        }
        let text = |at: usize| record.get(positions[at]).unwrap_or_default().to_owned();
        Ok(std::array::from_fn(|at| Cell {
            source,
            offset,
            column: columns[at].trim_end_matches('?'),
            text: text(at),
        }))
    };
    records(source, delimiter)
        .skip(header_row + 1)
        .filter(is_data)
        .map(row)
        .collect()
}

/// The delimiter, number and cells of the earliest row that names the most columns.
fn find_header(source: &Source, columns: &[&str]) -> (u8, usize, StringRecord) {
    let candidates = DELIMITERS.into_iter().flat_map(|delimiter| {
        let rows = records(source, delimiter).take(MAX_TITLE_ROWS).enumerate();
        rows.map(move |(row, record)| (delimiter, row, record))
    });
    let missing = |record: &StringRecord| {
        columns
            .iter()
            .filter(|column| !record.iter().any(|cell| is_heading(cell, column)))
            .count()
    };
    candidates
        .min_by_key(|(_, row, record)| (missing(record), *row))
        .unwrap_or_default()
}

/// Refuses labels that differ only in case or a final full stop. They may be one label or two, and
/// either guess would change the results unseen. Single characters are keys, where case counts.
pub fn spelt_alike<'c, 's: 'c>(
    cells: impl IntoIterator<Item = &'c Cell<'s>>,
) -> Result<(), Diagnostic> {
    let mut first_spellings = std::collections::HashMap::new();
    for cell in cells
        .into_iter()
        .filter(|cell| cell.text.chars().nth(1).is_some())
    {
        let first = *first_spellings
            .entry(cell.text.trim_end_matches('.').to_lowercase())
            .or_insert(cell);
        if first.text != cell.text {
            let doubt = cell.error(&format!(
                "`{}` is ambiguous beside `{}`",
                cell.text, first.text
            ));
            return Err(doubt
                .with_related(first.location(), "first spelt here")
                .with_help("spell them alike, or more differently"));
        }
    }
    Ok(())
}

impl Cell<'_> {
    pub fn location(&self) -> Location {
        line_at(self.source, self.offset)
    }

    pub fn error(&self, cause: &str) -> Diagnostic {
        Diagnostic::error(format!(
            "row {}, column `{}`: {cause}",
            self.location().line,
            self.column
        ))
        .at(self.location())
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// A measurement, in which a point or a comma always starts the decimals.
    pub fn decimal(&self, range: std::ops::RangeInclusive<f64>) -> Result<f64, Diagnostic> {
        let text = self.text()?;
        let value = text
            .replace(',', ".")
            .replace('\u{2212}', "-")
            .parse()
            .map_err(|_| self.error(&format!("`{text}` is not a number")))?;
        range.contains(&value).then_some(value).ok_or_else(|| {
            self.error(&format!(
                "`{text}` is out of the range {} to {}",
                range.start(),
                range.end()
            ))
        })
    }

    /// Yes or no. An empty cell is no.
    pub fn flag(&self) -> Result<bool, Diagnostic> {
        match &*self.text.to_lowercase() {
            "1" | "1.0" | "1,0" | "true" | "yes" | "y" | "x" => Ok(true),
            "" | "0" | "0.0" | "0,0" | "false" | "no" | "n" => Ok(false),
            other => Err(self.error(&format!("`{other}` is neither yes nor no"))),
        }
    }

    /// A whole answer on a scale.
    pub fn rating(&self, lowest: u8, highest: u8) -> Result<u8, Diagnostic> {
        let value = self.decimal(lowest.into()..=highest.into())?;
        (value.fract() == 0.0)
            .then_some(value as u8)
            .ok_or_else(|| self.error(&format!("`{value}` is not a whole number")))
    }

    /// One of an enum's names, in any case.
    pub fn choice<T: serde::de::DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        let name = self.text()?.to_lowercase().replace(['_', ' '], "-");
        serde_json::from_value(name.into())
            .map_err(|cause| self.error(&cause.to_string().replace("variant", "value")))
    }

    /// The text, without the apostrophe that guards it from a spreadsheet.
    pub fn text(&self) -> Result<&str, Diagnostic> {
        match self.text.strip_prefix('\'') {
            Some(guarded) if guarded.starts_with(FORMULA_STARTS) => Ok(guarded),
            _ if self.text.is_empty() => Err(self.error("the value is missing")),
            _ => Ok(&self.text),
        }
    }

    /// A number with a decimal point or comma.
    fn number(&self) -> Result<f64, Diagnostic> {
        let text = self.text()?;
        if let Some((whole, fraction)) = text.split_once([',', '.'])
            && (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
            && fraction.len() == 3
            && fraction.bytes().all(|digit| digit.is_ascii_digit())
        {
            let cause =
                format!("`{text}` is ambiguous: its mark may group thousands or start decimals");
            return Err(self
                .error(&cause)
                .with_help("write the number without the mark"));
        }
        let value = text
            .replace(',', ".")
            .parse()
            .ok()
            .filter(|value: &f64| value.is_finite());
        value.ok_or_else(|| self.error(&format!("`{text}` is not a number")))
    }

    /// A whole number from 0 up.
    pub fn count(&self) -> Result<u64, Diagnostic> {
        let value = self.number()?;
        let is_count = value.fract() == 0.0 && (0.0..=1e12).contains(&value);
        let cause = || {
            self.error(&format!(
                "`{}` is not a whole number from 0 to 1e12",
                self.text
            ))
        };
        is_count.then_some(value as u64).ok_or_else(cause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<(String, u64)>, Diagnostic> {
        let source = Source::new("t.csv", text);
        let rows = read_rows(&source, ["world", "agreed"])?;
        rows.iter()
            .map(|[world, agreed]| Ok((world.text()?.to_owned(), agreed.count()?)))
            .collect()
    }

    #[test]
    fn tables_as_people_save_them_read_alike() {
        for text in [
            "world,agreed\nab,3\nc,14\n",
            "sep=;\nMy results, 2023\n\n Agreed ;WORLD;note\n3,0;ab;x\n;;\n14;c\n",
            "\"world\"\t\"agreed\"\r\nab\t3.0\r\n\r\nc\t 14\t\r\n",
        ] {
            assert_eq!(
                read(text).unwrap(),
                [("ab".into(), 3), ("c".into(), 14)],
                "{text}"
            );
        }
    }

    #[test]
    fn a_quote_that_would_swallow_rows_is_refused_with_its_line() {
        let table =
            |first, third| format!("world,agreed,x,note\na,1,,{first}\nb,2,,\nc,3,,{third}\n");
        for (first, third) in [
            ("\"odd", ""),
            ("\"odd", "\"even"),
            ("\"odd", "5\""),
            ("\"a \"\"b", ""),
        ] {
            let error = read(&table(first, third)).unwrap_err();
            assert_eq!(error.location().unwrap().line, 2, "{error}");
        }
        for note in [
            "5\" nail",
            "\"two, or\nthree lines\"",
            "\"a \"\"b\"\"\"",
            "\"so\" to say",
            "\"\"",
        ] {
            assert_eq!(read(&table(note, note)).unwrap().len(), 3, "{note}");
        }
    }

    #[test]
    fn doubtful_cells_are_refused_with_their_line() {
        for (row, cause) in [
            ("a,1.000", "ambiguous"),
            ("a,1,000", "3 cells"),
            ("a,2.5", "whole number"),
            ("a,", "missing"),
            ("a,many", "not a number"),
        ] {
            let error = read(&format!("world,agreed\n\n{row}\n")).unwrap_err();
            assert!(error.message().contains(cause), "{error}");
            assert_eq!(error.location().unwrap().line, 3);
        }
    }
}
