//! Lists as text.

use std::fmt::Display;

/// In the name of a story's predicate or action, the place of an argument.
pub(crate) const HOLE: &str = "?";

fn filled<T: AsRef<str>>(form: &str, items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let mut text = String::new();
    for piece in form.split_inclusive([' ', ')']) {
        let rest = piece
            .strip_prefix(HOLE)
            .filter(|rest| [" ", ")"].contains(rest));
        match rest.and_then(|rest| Some((items.next()?, rest))) {
            Some((item, rest)) => text.extend([item.as_ref(), rest]),
            None => text.push_str(piece),
        }
    }
    text
}

/// Writes `(head item item)`. A head that is a list already, as in a story, has its holes filled with the items.
pub fn list<T: AsRef<str>>(head: &str, items: impl IntoIterator<Item = T>) -> String {
    if head.starts_with('(') {
        return filled(head, items);
    }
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
