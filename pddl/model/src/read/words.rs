//! The words of the language itself.

use super::file_kind::FileKind;
use super::sections::REQUIREMENTS;
use crate::input::sexpr::is_name;

/// What a file can define.
pub const FILE_KINDS: [&str; 3] = ["domain", "problem", "fragment"];

/// What can begin a condition or an effect, besides a predicate.
pub const CONNECTIVES: [&str; 14] = [
    "and",
    "or",
    "not",
    "imply",
    "exists",
    "forall",
    "when",
    "oneof",
    "probabilistic",
    "increase",
    "decrease",
    "assign",
    "scale-up",
    "scale-down",
];

const TEMPORAL: [&str; 6] = [
    "preference",
    "always",
    "sometime",
    "at-most-once",
    "sometime-before",
    "sometime-after",
];

/// The fields whose lists are tasks, and not conditions.
pub const CALL_FIELDS: [&str; 5] = [
    ":task",
    ":subtasks",
    ":tasks",
    ":ordered-subtasks",
    ":ordered-tasks",
];

/// Whether its operands are numbers.
pub fn is_numeric(word: &str) -> bool {
    ["=", "<", "<=", ">", ">=", "+", "-", "*", "/", "^"].contains(&word)
        || CONNECTIVES[9..].contains(&word)
}

/// Whether a list with this head holds further lists.
pub fn is_operator(word: &str) -> bool {
    CONNECTIVES.contains(&word) || TEMPORAL.contains(&word) || is_numeric(word)
}

/// The sections of a domain, a problem or a fragment.
pub fn sections_of(file_kind: &str) -> Vec<&'static str> {
    let (kind, hierarchical) = match file_kind {
        "domain" => (FileKind::Domain, &[":task", ":method"][..]),
        "problem" => (FileKind::Problem, &[":htn"][..]),
        _ => (FileKind::Fragment, &[][..]),
    };
    kind.sections()
        .split(' ')
        .chain(hierarchical.iter().copied())
        .collect()
}

/// The fields of a section, for those that have any.
pub fn fields_of(section: &str) -> &'static [&'static str] {
    const NETWORK: [&str; 7] = [
        ":task",
        ":precondition",
        ":parameters",
        ":ordered-subtasks",
        ":subtasks",
        ":ordering",
        ":constraints",
    ];
    match section {
        ":action" => &[":parameters", ":precondition", ":effect", ":agents"],
        ":axiom" => &[":vars", ":context", ":implies"],
        ":task" => &[":parameters"],
        ":method" => &NETWORK,
        ":htn" => &NETWORK[2..],
        _ => &[],
    }
}

/// The flags of `:requirements`.
pub fn requirements() -> impl Iterator<Item = &'static str> {
    REQUIREMENTS.split(' ')
}

/// Whether the reader would take a text as one name, and not as a word of its own or a number.
pub fn is_valid_name(text: &str) -> bool {
    let word = text.to_lowercase();
    is_name(&word)
        && !word.contains(|letter: char| letter.is_whitespace() || "();?".contains(letter))
        && !word.starts_with(|letter: char| letter.is_ascii_digit())
        && !is_operator(&word)
        && !["define", "either", "object", "number"].contains(&&*word)
}
