//! Finds a quote that would swallow rows. The `csv` crate reads on to the next quote or to the
//! end of the file, and never complains.

use questlab_pddl::{Diagnostic, Source};

/// With fewer columns, ordinary text too often looks like a row.
const TELLING_COLUMNS: usize = 4;

/// The position of the quote that closes a cell whose text starts at `start`.
fn closing_quote(text: &str, mut start: usize) -> Option<usize> {
    loop {
        let quote = start + text[start..].find('"')?;
        if !text[quote + 1..].starts_with('"') {
            return Some(quote);
        }
        start = quote + 2;
    }
}

/// Refuses a quoted cell that is never closed, or that takes in later lines which are not its own.
pub(super) fn check(source: &Source, delimiter: u8, columns: usize) -> Result<(), Diagnostic> {
    let text = source.text();
    let ends_cell = |byte: Option<u8>| byte.is_none_or(|byte| byte == delimiter || byte == b'\n');
    let mut from = 0;
    while let Some(open) = text[from..].find('"').map(|offset| from + offset) {
        from = open + 1;
        if !ends_cell(text[..open].bytes().last()) {
            continue;
        }
        let stray = |cause: &str| {
            Diagnostic::error(cause)
                .at(source.locate(open..open + 1))
                .with_help("close or remove it. Within a quoted cell, a quote is written twice")
        };
        let close = closing_quote(text, from).ok_or_else(|| stray("this quote is never closed"))?;
        from = close + 1;
        let Some((_, later_lines)) = text[open..close].split_once('\n') else {
            continue;
        };
        let is_row =
            |line: &str| line.bytes().filter(|&byte| byte == delimiter).count() + 1 == columns;
        if !ends_cell(text[from..].trim_start_matches(' ').bytes().next())
            || columns >= TELLING_COLUMNS && later_lines.split('\n').all(is_row)
        {
            let line = source.locate(close..close).line;
            return Err(stray(&format!(
                "this quote is not closed on its line, and takes in the rows up to line {line}"
            )));
        }
    }
    Ok(())
}
