//! Edits as changes to the author's text. Its layout and comments stay.

use super::edit::EditKind;
use super::report::{DomainEdit, Part};
use questlab_pddl::Source;
use questlab_pddl::syntax::{Node, parse};
use std::ops::Range;

/// New text for some bytes of a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    /// What goes.
    pub at: Range<usize>,
    /// What comes.
    pub text: String,
}

fn splice(at: Range<usize>, text: impl Into<String>) -> Splice {
    Splice {
        at,
        text: text.into(),
    }
}

/// The items of the `(:action …)` around a byte.
fn action_around<'n, 't>(nodes: &'n [Node<'t>], at: usize) -> Option<&'n [Node<'t>]> {
    let node = nodes.iter().find(|node| node.span.range().contains(&at))?;
    match node.form() {
        Some((":action", items)) => Some(items),
        _ => action_around(node.list()?, at),
    }
}

fn conjuncts<'n, 't>(node: &'n Node<'t>) -> Vec<&'n Node<'t>> {
    match node.form() {
        Some(("and", items)) => items.iter().flat_map(conjuncts).collect(),
        _ if node.list().is_some_and(<[_]>::is_empty) => Vec::new(),
        _ => vec![node],
    }
}

/// The space before a byte on its line, if nothing else stands there.
fn indentation(text: &str, at: usize) -> Option<&str> {
    let before = text[..at].rsplit('\n').next()?;
    before.trim().is_empty().then_some(before)
}

/// With the space before it, unless a comment ends there.
fn removal(text: &str, item: Range<usize>) -> Splice {
    let before = text[..item.start].trim_end();
    let follows_comment = before
        .rsplit('\n')
        .next()
        .is_some_and(|line| line.contains(';'));
    splice(
        if follows_comment {
            item.start
        } else {
            before.len()
        }..item.end,
        "",
    )
}

fn conjunction(mut items: Vec<String>) -> String {
    match items.len() {
        1 => items.remove(0),
        _ => questlab_pddl::list("and", &items),
    }
}

/// The edits are all to one field of one action.
fn in_field(
    text: &str,
    action: &[Node<'_>],
    keyword: &str,
    edits: &[&DomainEdit],
) -> Option<Vec<Splice>> {
    let additions = edits.iter().filter(|edit| edit.change == EditKind::Add);
    let mut added: Vec<_> = additions.map(|edit| edit.clause()).collect();
    let position = |keyword| action.iter().position(|node| node.word() == Some(keyword));
    let Some(value) = position(keyword).and_then(|at| action.get(at + 1)) else {
        let end = action[position(":effect").unwrap_or(action.len()) - 1]
            .span
            .range()
            .end;
        return Some(vec![splice(
            end..end,
            format!(" {keyword} {}", conjunction(added)),
        )]);
    };
    let items = conjuncts(value);
    let mut removed = Vec::new();
    for edit in edits.iter().filter(|edit| edit.change == EditKind::Remove) {
        let at = edit.clause_at?;
        let first = items.iter().find(|item| item.span.range().contains(&at))?;
        let is_copy = |item: &Range<usize>| text[item.clone()] == text[first.span.range()];
        removed.extend(items.iter().map(|item| item.span.range()).filter(is_copy));
    }
    let Some(("and", [.., last])) = value.form() else {
        let kept = items.iter().filter(|_| removed.is_empty());
        let all = kept
            .map(|item| text[item.span.range()].to_owned())
            .chain(added);
        return Some(vec![splice(value.span.range(), conjunction(all.collect()))]);
    };
    let mut splices = Vec::new();
    for item in removed {
        splices.push(match added.pop() {
            Some(clause) => splice(item, clause),
            None => removal(text, item),
        });
    }
    let last = last.span.range();
    let gap = indentation(text, last.start).map_or(" ".into(), |space| format!("\n{space}"));
    if !added.is_empty() {
        splices.push(splice(
            last.end..last.end,
            format!("{gap}{}", added.join(&gap)),
        ));
    }
    Some(splices)
}

/// The changes to the domain's file that make some edits, in the order of the text. `None` if
/// the file does not have the actions where the edits say.
pub fn splices(domain: &Source, edits: &[DomainEdit]) -> Option<Vec<Splice>> {
    let text = domain.text();
    let nodes = parse(domain, 0..text.len(), 0).ok()?;
    let field = |edit: &DomainEdit| match edit.part {
        Part::Precondition => (edit.action_at, ":precondition"),
        Part::Add | Part::Delete => (edit.action_at, ":effect"),
    };
    let mut fields: Vec<_> = edits.iter().map(field).collect();
    // Where both fields are new, the precondition comes first.
    fields.sort_by_key(|&(at, keyword)| (at, keyword == ":effect"));
    fields.dedup();
    let mut splices = Vec::new();
    for (at, keyword) in fields {
        let own: Vec<_> = edits
            .iter()
            .filter(|edit| field(edit) == (at, keyword))
            .collect();
        let action = action_around(&nodes, at).filter(|items| !items.is_empty())?;
        splices.extend(in_field(text, action, keyword, &own)?);
    }
    splices.sort_by_key(|splice| splice.at.start);
    Some(splices)
}

/// The text of the domain's file with the edits made.
pub fn patched(domain: &Source, edits: &[DomainEdit]) -> Option<String> {
    let mut text = domain.text().to_owned();
    for splice in splices(domain, edits)?.iter().rev() {
        text.replace_range(splice.at.clone(), &splice.text);
    }
    Some(text)
}
