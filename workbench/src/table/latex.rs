//! A table for a paper. It needs the `booktabs` package.

use super::Table;

fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{character}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        // At the start of a row these would be arguments of the line break before it.
        '[' | '*' => format!("{{{character}}}"),
        _ if character.is_control() => " ".into(),
        _ => character.into(),
    };
    text.chars().map(escape).collect()
}

impl Table {
    /// A `tabular`, in which every cell is plain text.
    pub fn latex(&self) -> String {
        let line = |cells: &Vec<String>| {
            cells
                .iter()
                .map(|cell| escaped(cell))
                .collect::<Vec<_>>()
                .join(" & ")
                + " \\\\\n"
        };
        let alignment = |column| if self.is_numeric(column) { 'r' } else { 'l' };
        format!(
            "\\begin{{tabular}}{{{}}}\n\\toprule\n{}\\midrule\n{}\\bottomrule\n\\end{{tabular}}\n",
            (0..self.columns.len()).map(alignment).collect::<String>(),
            line(&self.columns),
            self.rows.iter().map(line).collect::<String>()
        )
    }
}

#[test]
fn commands_in_a_cell_stay_text() {
    let mut table = Table::new(["name", "50%"]);
    table.push([r"[\input{x}_&".into(), "3".into()]);
    let expected = r"\begin{tabular}{lr}
\toprule
name & 50\% \\
\midrule
{[}\textbackslash{}input\{x\}\_\& & 3 \\
\bottomrule
\end{tabular}
";
    assert_eq!(table.latex(), expected);
}
