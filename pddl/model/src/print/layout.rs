//! Lists as text.

use std::fmt::Display;

/// Writes `(head item item)`.
pub fn list<T: AsRef<str>>(head: &str, items: impl IntoIterator<Item = T>) -> String {
    let mut text = format!("({head}");
    for item in items {
        text.push(' ');
        text.push_str(item.as_ref());
    }
    text + ")"
}

/// Writes a list with one item a line.
pub(super) fn block(
    indent: usize,
    head: &str,
    items: impl IntoIterator<Item = impl Display>,
) -> String {
    let lines: String = items
        .into_iter()
        .map(|item| format!("\n{:indent$}{item}", ""))
        .collect();
    format!("({head}{lines})")
}

/// The same, unless it would be empty.
pub(super) fn section(head: &str, items: impl IntoIterator<Item = String>) -> Option<String> {
    let mut items = items.into_iter().peekable();
    items.peek().is_some().then(|| block(4, head, items))
}
