//! The parts of a model as PDDL.

use super::syntax::{Action, Atom, Declaration, Effect, Expression, Formula, Rule, Typed};
use crate::number::Comparator;
use std::fmt::{self, Display, Formatter};

/// A name that stays one word. One that would not is quoted, which the reader refuses.
pub(super) struct Word<'w>(pub(super) &'w str);

impl Display for Word<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = self.0.strip_prefix('?').unwrap_or(self.0);
        let splits = |c: char| c.is_whitespace() || "();?".contains(c);
        if name.is_empty() || name.starts_with('-') || name.contains(splits) {
            write!(f, "{:?}", self.0)
        } else {
            f.write_str(self.0)
        }
    }
}

/// `(head item item)`.
pub(super) fn form<T: Display>(head: impl Display, items: impl IntoIterator<Item = T>) -> String {
    let items: String = items.into_iter().map(|item| format!(" {item}")).collect();
    format!("({head}{items})")
}

/// Names their types, unless all are `object`.
fn variables(list: &[Typed]) -> Vec<String> {
    let is_typed = list.iter().any(|one| one.ty != "object");
    let text = |one: &Typed| if is_typed { one.to_string() } else { Word(&one.name).to_string() };
    list.iter().map(text).collect()
}

fn quantified(keyword: &str, bound: &[Typed], body: impl Display) -> String {
    format!("({keyword} ({}) {body})", variables(bound).join(" "))
}

fn together(effects: &[Effect]) -> String {
    match effects {
        [only] => only.to_string(),
        _ => form("and", effects),
    }
}

impl Display for Typed {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} - {}", Word(&self.name), Word(&self.ty))
    }
}

impl Display for Declaration {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&form(Word(&self.name), variables(&self.parameters)))
    }
}

impl Display for Atom {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&form(Word(&self.name), self.arguments.iter().map(|name| Word(name))))
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(value) => value.fmt(f),
            Self::Fluent(atom) => atom.fmt(f),
            Self::Binary(arithmetic, sides) => f.write_str(&form(arithmetic.symbol(), &**sides)),
        }
    }
}

impl Display for Formula {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            Self::Atom(atom) => atom.to_string(),
            Self::Equal(terms) => form("=", terms.iter().map(|name| Word(name))),
            Self::Compare(Comparator::Unequal, sides) => form("not", [form("=", &**sides)]),
            Self::Compare(comparator, sides) => form(comparator.symbol(), &**sides),
            Self::Not(inner) => form("not", [inner]),
            Self::And(parts) => form("and", parts),
            Self::Or(parts) => form("or", parts),
            Self::Imply(sides) => form("imply", &**sides),
            Self::Exists(bound, body) => quantified("exists", bound, body),
            Self::Forall(bound, body) => quantified("forall", bound, body),
        })
    }
}

impl Display for Effect {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Add(atom) => atom.fmt(f),
            Self::Delete(atom) => write!(f, "(not {atom})"),
            Self::Update(change, fluent, value) => {
                write!(f, "({} {fluent} {value})", change.keyword())
            }
            Self::When(condition, inner) => write!(f, "(when {condition} {})", together(inner)),
            Self::Forall(bound, inner) => {
                f.write_str(&quantified("forall", bound, together(inner)))
            }
        }
    }
}

impl Display for Action {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = Word(&self.head.name);
        let parameters = variables(&self.head.parameters).join(" ");
        let hidden = (!self.variables.is_empty())
            .then(|| format!(" :vars ({})", variables(&self.variables).join(" ")));
        let hidden = hidden.unwrap_or_default();
        let precondition = form("and", &self.precondition);
        let effect = form("and", &self.effects);
        write!(
            f,
            "(:action {name} :parameters ({parameters}){hidden} :precondition {precondition} :effect {effect})"
        )
    }
}

impl Display for Rule {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "(:derived {} {})", self.head, self.body)
    }
}
