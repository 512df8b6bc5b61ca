//! Finds the parentheses that are missing or stray, so that one slip spoils only its own part.
//!
//! Some words fix the depth: `(define` stands at 0, a section at 1, and a field such as `:effect` at 2.
//! The text between two such anchors is a *stretch*. One that leads to the wrong depth has a slip, and
//! within it the slip is put where a list first gets more than it can hold.

use super::words::{CALL_FIELDS, FILE_KINDS, fields_of, is_numeric, is_operator, sections_of};
use crate::input::sexpr::for_each_piece;
use crate::input::source::{Mend, Piece, Source, Token};
use std::ops::Range;

struct OpenList {
    /// The position of its `(` among the tokens.
    first: usize,
    items: usize,
}

struct Mender<'s> {
    text: &'s str,
    tokens: Vec<Token>,
    open: Vec<OpenList>,
    mends: Vec<Mend>,
}

impl Mender<'_> {
    fn word(&self, position: usize) -> Option<&str> {
        let token = self
            .tokens
            .get(position)
            .filter(|token| token.piece == Piece::Word)?;
        Some(&self.text[token.at.clone()])
    }

    fn is(&self, position: usize, words: &[&str]) -> bool {
        self.word(position)
            .is_some_and(|word| words.iter().any(|it| it.eq_ignore_ascii_case(word)))
    }

    /// The position of each anchor, with the lists that are open before it. The end is one too.
    fn anchors(&self) -> Vec<(usize, usize)> {
        let sections = FILE_KINDS.map(sections_of).concat();
        let fields = [fields_of(":action"), fields_of(":method"), &CALL_FIELDS].concat();
        let mut anchors = Vec::new();
        for position in 1..self.tokens.len() {
            let is_head = self.tokens[position - 1].piece == Piece::Open;
            let is_keyword = self
                .word(position)
                .is_some_and(|word| word.starts_with(':'));
            if is_head && self.is(position, &["define"]) {
                anchors.push((position - 1, 0));
            } else if is_head && is_keyword && self.is(position, &sections) {
                anchors.push((position - 1, 1));
            } else if !is_head && is_keyword && self.is(position, &fields) {
                anchors.push((position, 2));
            }
        }
        anchors.push((self.tokens.len(), 0));
        anchors
    }

    /// Whether the innermost list cannot take the list that opens at this position.
    fn is_full(&self, position: usize, has_labels: bool) -> bool {
        let Some(list) = self.open.last().filter(|_| self.open.len() > 2) else {
            return false;
        };
        let head = self.word(list.first + 1).unwrap_or_default().to_lowercase();
        match &*head {
            "not" => list.items > 1,
            "+" | "*" => false,
            "imply" | "when" | "exists" | "forall" => list.items > 2,
            _ if is_numeric(&head) => list.items > 2,
            _ if is_operator(&head) || self.is(position + 1, &["either"]) => false,
            _ => !(has_labels && list.items == 1),
        }
    }

    fn start_of(&self, position: usize) -> usize {
        self.tokens
            .get(position)
            .map_or(self.text.len(), |token| token.at.start)
    }

    /// Notes a `)` that is missing before the token at this position, or that this one is a stray.
    fn mend(&mut self, position: usize, is_missing: bool, stretch: &Range<usize>) {
        let culprit = if is_missing {
            self.open.pop().map(|list| list.first)
        } else {
            None
        };
        self.mends.push(Mend {
            is_missing,
            at: self.start_of(position),
            culprit: self.start_of(culprit.unwrap_or(position)),
            gap: self.tokens[position.saturating_sub(1)].at.end,
            stretch: self.start_of(stretch.start)..self.start_of(stretch.end),
        });
    }

    /// Takes the tokens of one stretch, after which so many lists must be open.
    fn take(&mut self, stretch: Range<usize>, wanted: usize) {
        let count = |piece| {
            self.tokens[stretch.clone()]
                .iter()
                .filter(|it| it.piece == piece)
                .count()
        };
        let mut closers = count(Piece::Close);
        let opened = self.open.len() + count(Piece::Open);
        let mut missing = opened.saturating_sub(closers + wanted);
        let mut strays = (closers + wanted).saturating_sub(opened);
        // The stretch is one list, so nothing but `)` follows its return to this depth.
        let floor = self.open.len();
        let has_labels = self.is(stretch.start, &CALL_FIELDS);
        for position in stretch.clone() {
            let piece = self.tokens[position].piece;
            while piece == Piece::Open && missing > 0 && self.is_full(position, has_labels) {
                missing -= 1;
                self.mend(position, true, &stretch);
            }
            if piece == Piece::Close {
                let is_followed =
                    position + 1 < stretch.end && self.tokens[position + 1].piece != Piece::Close;
                let is_early = is_followed && self.open.len() <= floor + 1;
                if strays > 0 && (is_early || strays >= closers) {
                    strays -= 1;
                    self.mend(position, false, &stretch);
                } else {
                    self.open.pop();
                }
                closers -= 1;
            } else if let Some(list) = self.open.last_mut() {
                list.items += 1;
            }
            if piece == Piece::Open {
                self.open.push(OpenList {
                    first: position,
                    items: 0,
                });
            }
        }
        while self.open.len() > wanted {
            self.mend(stretch.end, true, &stretch);
        }
    }
}

/// The same text, which the reader then takes as if its parentheses matched.
pub fn mended(source: &Source) -> Source {
    let mut tokens = Vec::new();
    let scanned = for_each_piece(source, 0..source.text().len(), |piece, at| {
        tokens.push(Token { piece, at });
        Ok(())
    });
    let mut mender = Mender {
        text: source.text(),
        tokens,
        open: Vec::new(),
        mends: Vec::new(),
    };
    let mut first = 0;
    let anchors = mender.anchors();
    // Without its `(define`, no depth can be trusted but the last.
    let is_framed = anchors[0].1 == 0;
    for (position, depth) in anchors
        .into_iter()
        .filter(|&(_, depth)| is_framed || depth == 0)
    {
        if scanned.is_ok() {
            mender.take(first..position, depth);
        }
        first = position;
    }
    source.with_mends(mender.mends, scanned.is_ok().then_some(mender.tokens))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOUND: &str = "(define (domain d) (:types t)
        (:predicates (at ?x - (either t)) (on ?x ?y) (free))
        (:action a :parameters (?x ?y)
          :precondition (and (at ?x) (not (on ?x ?y)) (free))
          :effect (and (forall (?z) (when (on ?z ?x) (at ?z))) (free)))
        (:method m :task (t) :subtasks (and (s1 (a ?x ?y)) (s2 (a ?y ?x)))))";

    fn repaired(text: &str) -> String {
        let mut repaired = text.to_owned();
        for mend in mended(&Source::new("f", text)).mends().iter().rev() {
            match mend.is_missing {
                true => repaired.insert(mend.gap, ')'),
                false => _ = repaired.remove(mend.at),
            }
        }
        repaired
    }

    #[test]
    fn a_sound_text_needs_no_mend() {
        assert_eq!(mended(&Source::new("f", SOUND)).mends(), []);
    }

    #[test]
    fn any_one_closing_parenthesis_is_put_back_where_it_was() {
        for (at, _) in SOUND.match_indices(')') {
            let slip = [&SOUND[..at], &SOUND[at + 1..]].concat();
            assert_eq!(repaired(&slip), SOUND, "{slip}");
        }
    }

    #[test]
    fn a_stray_parenthesis_spoils_no_other_section() {
        for (at, _) in SOUND.match_indices(')') {
            let slip = mended(&Source::new(
                "f",
                [&SOUND[..at], ")", &SOUND[at..]].concat(),
            ));
            let [mend] = slip.mends() else {
                panic!("{}", slip.text())
            };
            assert!(mend.stretch.contains(&at), "{}", slip.text());
            assert_eq!(
                crate::input::sexpr::parse(&slip, 0..slip.text().len(), 0).unwrap_or_default()[0]
                    .list()
                    .unwrap()
                    .len(),
                6
            );
        }
    }
}
