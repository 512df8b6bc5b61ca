//! Standard PDDL has ASCII names only, and other planners refuse the rest.

use crate::collections::hash::SymbolMap;
use crate::lifted::Model;
use std::collections::HashSet;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

fn is_separator(character: char) -> bool {
    "() \n".contains(character)
}

fn transliterated(name: &str) -> String {
    let letters = name
        .nfd()
        .filter(|&character| !is_combining_mark(character));
    letters
        .map(|c| {
            if c.is_ascii() {
                c.to_string()
            } else {
                format!("u{:x}", c as u32)
            }
        })
        .collect()
}

impl Model {
    /// The domain and the problem with ASCII names only, and each name that changed with its new form.
    pub fn standard_pddl(&self) -> ([String; 2], Vec<(String, String)>) {
        let texts = [self.domain_pddl(), self.problem_pddl()];
        let mut taken: HashSet<_> = texts
            .iter()
            .flat_map(|text| text.split(is_separator))
            .map(String::from)
            .collect();
        let mut renamed = SymbolMap::<String, String>::default();
        let mut rename = |piece: &str| {
            let name = piece.trim_end_matches(is_separator);
            if name.is_ascii() {
                return piece.to_owned();
            }
            let plain = renamed.entry(name.to_owned()).or_insert_with(|| {
                let mut plain = transliterated(name);
                while !taken.insert(plain.clone()) {
                    plain.push('_');
                }
                plain
            });
            piece.replacen(name, plain, 1)
        };
        let texts = texts.map(|text| {
            text.split_inclusive(is_separator)
                .map(&mut rename)
                .collect()
        });
        (texts, renamed.into_iter().collect())
    }
}
