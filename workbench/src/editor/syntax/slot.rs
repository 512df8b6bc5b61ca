//! What can be typed at a place.

use super::names::Kind;
use questlab_pddl::Source;
use questlab_pddl::syntax::{CALL_FIELDS, Node, fields_of, is_numeric, is_operator};
use std::ops::Range;

/// What a word at some place would be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Slot {
    /// The keyword of a section, in a file of this kind.
    Section(String),
    /// A field of the section with this keyword.
    Field(String),
    /// A flag of `:requirements`.
    Requirement,
    /// The domain of a problem.
    Domain,
    /// A type.
    Type,
    /// A predicate, or a word such as `and`.
    Formula,
    /// A function.
    Function,
    /// An action or a task.
    Callee,
    /// The argument at this position of a name of this kind.
    Argument(Kind, String, usize),
    /// Any object or variable.
    Term,
}

/// A list around the cursor, with the position of the item that the cursor is in or before.
struct Level<'n, 's> {
    items: &'n [Node<'s>],
    position: usize,
}

impl Level<'_, '_> {
    fn word(&self, position: usize) -> &str {
        self.items
            .get(position)
            .and_then(Node::word)
            .unwrap_or_default()
    }
}

fn levels<'n, 's>(mut items: &'n [Node<'s>], text: &str, offset: usize) -> Vec<Level<'n, 's>> {
    // A word goes on at its end, and so does a list that is yet to be closed.
    let is_behind = |node: &Node<'_>| {
        let end = node.span.end as usize;
        end < offset || end == offset && text[..end].ends_with(')')
    };
    let mut levels = Vec::new();
    loop {
        let position = items.partition_point(is_behind);
        levels.push(Level { items, position });
        let around = items
            .get(position)
            .filter(|node| (node.span.start as usize) < offset);
        let Some(inner) = around.and_then(Node::list) else {
            return levels;
        };
        items = inner;
    }
}

fn slot(levels: &[Level<'_, '_>]) -> Option<Slot> {
    let [_, definition, section, inside @ ..] = levels else {
        return None;
    };
    let last = inside.last().unwrap_or(section);
    let head = last.word(0);
    let position = last.position;
    if position > 1 && last.word(position - 1) == "-" || position > 0 && head == "either" {
        return Some(Slot::Type);
    }
    let keyword = section.word(0);
    if inside.is_empty() {
        return match keyword {
            _ if position == 0 => Some(Slot::Section(definition.items.get(1)?.form()?.0.into())),
            ":requirements" => Some(Slot::Requirement),
            ":domain" => Some(Slot::Domain),
            _ if fields_of(keyword).is_empty() || position == 1 && keyword != ":htn" => None,
            _ => Some(Slot::Field(keyword.into())),
        };
    }
    let field = section.word(section.position.checked_sub(1)?);
    let parent = &levels[levels.len() - 2];
    let declares = matches!(keyword, ":predicates" | ":functions")
        || matches!(field, ":parameters" | ":vars" | ":ordering" | ":order")
        || matches!(parent.word(0), "forall" | "exists") && parent.position == 1
        || field == ":derived" && position > 0;
    let is_call = field != keyword && CALL_FIELDS.contains(&field);
    Some(match head {
        _ if declares => return None,
        _ if position == 0 && is_call => Slot::Callee,
        _ if position == 0 && (is_numeric(parent.word(0)) || keyword == ":metric") => {
            Slot::Function
        }
        _ if position == 0 => Slot::Formula,
        "=" | "assign" => Slot::Term,
        _ if is_operator(head) => return None,
        _ => Slot::Argument(
            if is_call { Kind::Callee } else { Kind::Symbol },
            head.into(),
            position - 1,
        ),
    })
}

/// What fits at a cursor in a source that was [`questlab_pddl::mended`], and the word there that it would replace.
pub fn slot_at(source: &Source, offset: usize) -> Option<(Slot, Range<usize>)> {
    let text = source.text();
    if text[..offset].rsplit('\n').next()?.contains(';') {
        return None;
    }
    let nodes = super::nodes(source);
    let levels = levels(&nodes, text, offset);
    let last = levels.last()?;
    let word = last
        .items
        .get(last.position)
        .filter(|node| node.word().is_some());
    let typed = word
        .map(|node| node.span.range())
        .filter(|at| at.start <= offset);
    Some((slot(&levels)?, typed.unwrap_or(offset..offset)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_written_lists_have_their_slots() {
        let argument = |position| Some(Slot::Argument(Kind::Symbol, "at".into(), position));
        for (typed, wanted) in [
            ("(:ac|", Some(Slot::Section("domain".into()))),
            ("(:types a - |)", Some(Slot::Type)),
            ("(:predicates (at |))", None),
            ("(:action a :pre|)", Some(Slot::Field(":action".into()))),
            ("(:action a :effect (and (|", Some(Slot::Formula)),
            ("(:action a :effect (and (at | (b)))", argument(0)),
            ("(:action a :effect (at ?x ro|))", argument(1)),
            ("(:action a :effect (increase (|) 1))", Some(Slot::Function)),
            ("(:action a :effect (forall (|) (b)))", None),
            ("(:method m :subtasks (and (t1 (|))))", Some(Slot::Callee)),
            ("(:action a ; (|\n)", None),
        ] {
            let text = format!("(define (domain d) {typed}\n(:action z))");
            let source = questlab_pddl::mended(&Source::new("f", text.replace('|', "")));
            let found = slot_at(&source, text.find('|').unwrap());
            assert_eq!(found.map(|(slot, _)| slot), wanted, "{typed}");
        }
    }
}
