//! The rows of a map, as plain text or as a spreadsheet saves them.

use questlab_pddl::{Diagnostic, Source};

const SEPARATORS: [char; 3] = [';', ',', '\t'];

/// A tile's character, and where it stands in the text.
pub(crate) type Tile = (char, usize);

/// A piece of the text, and where it starts.
type Piece<'s> = (&'s str, usize);

fn split<'s>((text, mut start): Piece<'s>, separator: char) -> impl Iterator<Item = Piece<'s>> {
    text.split(separator).map(move |part| {
        let piece = (part, start);
        start += part.len() + 1;
        piece
    })
}

fn tiles((text, start): Piece<'_>) -> Vec<Tile> {
    let characters = text
        .char_indices()
        .filter(|&(_, character)| character != '"');
    characters
        .map(|(offset, character)| (character, start + offset))
        .collect()
}

/// Drops every second item if all of those are blank, as they are after double spacing.
fn undoubled<T>(rows: &mut [Vec<T>], is_blank: impl Fn(&T) -> bool) {
    if rows
        .iter()
        .all(|row| row.iter().skip(1).step_by(2).all(&is_blank))
    {
        for row in rows {
            *row = std::mem::take(row).into_iter().step_by(2).collect();
        }
    }
}

fn is_blank(tiles: &[Tile]) -> bool {
    tiles.iter().all(|&(character, _)| character == ' ')
}

fn plain(mut rows: Vec<Vec<Tile>>) -> Vec<Vec<Tile>> {
    undoubled(&mut rows, |&(character, _)| character == ' ');
    rows
}

/// One tile for each cell, where an empty cell is floor. A map may also sit whole in one column.
fn in_cells(
    source: &Source,
    lines: &[Piece<'_>],
    separator: char,
) -> Result<Vec<Vec<Tile>>, Diagnostic> {
    let cells = |&line| split(line, separator).enumerate();
    let filled = lines
        .iter()
        .flat_map(cells)
        .filter(|&(_, cell)| !is_blank(&tiles(cell)));
    let mut columns = filled.map(|(column, _)| column);
    if let Some(only) = columns
        .next()
        .filter(|&first| columns.all(|column| column == first))
    {
        let row = |line| {
            cells(line)
                .nth(only)
                .map(|(_, cell)| tiles(cell))
                .unwrap_or_default()
        };
        return Ok(plain(lines.iter().map(row).collect()));
    }
    let is_row = |(line, _): &&Piece<'_>| !line.trim().is_empty();
    let last_row = lines.iter().rposition(|line| is_row(&line)).unwrap_or(0);
    if let Some(&(_, start)) = lines[..last_row]
        .iter()
        .skip_while(|line| !is_row(line))
        .find(|line| !is_row(line))
    {
        return Err(
            Diagnostic::error("this blank line may or may not be a row of the map")
                .at(source.locate(start..start))
                .with_help("remove it, or give it the cells of a row of floor"),
        );
    }
    let tile = |(_, cell @ (text, start)): (usize, Piece<'_>)| {
        let mut written = tiles(cell)
            .into_iter()
            .filter(|(character, _)| !character.is_whitespace());
        match (written.next(), written.next()) {
            (only, None) => Ok(only.unwrap_or((' ', start))),
            _ => Err(Diagnostic::error(format!("the cell `{}` is not one tile", text.trim()))
                .at(source.locate(start..start + text.len()))
                .with_help(format!(
                    "this map has {separator:?} between its tiles, so each cell holds one character"
                ))),
        }
    };
    lines
        .iter()
        .map(|line| cells(line).map(tile).collect())
        .collect()
}

/// The tiles of each row. A space is floor.
pub(crate) fn rows(source: &Source) -> Result<Vec<Vec<Tile>>, Diagnostic> {
    let lines = split((source.text(), 0), '\n');
    let lines = lines.skip_while(|(line, _)| line.is_empty() || line.starts_with("sep="));
    let mut lines = [lines.collect::<Vec<_>>()];
    undoubled(&mut lines, |(line, _)| line.is_empty());
    let [lines] = lines;
    let is_used = |separator: &char| lines.iter().any(|(line, _)| line.contains(*separator));
    match SEPARATORS.into_iter().find(is_used) {
        Some(separator) => in_cells(source, &lines, separator),
        None => Ok(plain(lines.into_iter().map(tiles).collect())),
    }
}

/// The rows of a map without the blanks after each row, and without blank rows at the end.
pub(crate) fn trimmed_rows(source: &Source) -> Result<Vec<Vec<Tile>>, Diagnostic> {
    let mut rows = rows(source)?;
    for row in &mut rows {
        row.truncate(
            row.iter()
                .rposition(|tile| !tile.0.is_whitespace())
                .map_or(0, |last| last + 1),
        );
    }
    rows.truncate(
        rows.iter()
            .rposition(|row| !row.is_empty())
            .map_or(0, |last| last + 1),
    );
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(text: &str) -> Result<Vec<String>, Diagnostic> {
        let draw = |row: Vec<Tile>| {
            row.iter()
                .map(|tile| tile.0)
                .collect::<String>()
                .trim_end()
                .to_owned()
        };
        Ok(rows(&Source::new("map", text))?
            .into_iter()
            .map(draw)
            .filter(|row| !row.is_empty())
            .collect())
    }

    #[test]
    fn a_map_keeps_its_shape_however_it_is_saved() {
        for text in [
            "xxxx\nxp 0\n  xx\n",
            "x,x,x,x\nx,p,,0\n,,x,x",
            "x, x, x, x\nx, p, , 0\n, , x, x\n",
            "sep=;\n\"x\";\"x\";\"x\";\"x\";\nx;p;\"\";0;\n;;x;x;\n;;;;\n",
            "x\tx\tx\tx\r\nx\tp\t\t0\r\n\t\tx\tx\r\n",
            "x x x x\nx p   0\n    x x\n",
            "\"xxxx\",,\n\"xp 0\",,\n\"  xx\",,\n",
        ] {
            assert_eq!(drawn(text).unwrap(), ["xxxx", "xp 0", "  xx"], "{text}");
        }
        assert_eq!(
            rows(&Source::new("map", "xx\r\r\npx\r\r\n0x"))
                .unwrap()
                .len(),
            3
        );
    }

    #[test]
    fn a_cell_of_several_characters_and_a_blank_line_among_cells_are_refused() {
        assert_eq!(
            drawn("x,x\np,x\n \n0,x\n")
                .unwrap_err()
                .location()
                .unwrap()
                .line,
            3
        );
        let error = drawn("x,x,x\nx,p.,x\n").unwrap_err();
        assert_eq!(
            (error.location().unwrap().line, error.message()),
            (2, "the cell `p.` is not one tile")
        );
    }
}
