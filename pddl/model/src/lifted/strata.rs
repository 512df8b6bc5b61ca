//! Checks that derived predicates have one meaning, and orders them for evaluation.

use super::{Atom, Effect, Formula, Model, SymbolId};
use crate::input::diagnostic::Diagnostic;

/// Whether one predicate is the other, or reads it through any chain of rules.
fn rests_on(reads: &[Vec<usize>], predicate: usize, other: usize) -> bool {
    let mut is_seen = vec![false; reads.len()];
    let mut open = vec![predicate];
    while let Some(next) = open.pop() {
        if !std::mem::replace(&mut is_seen[next], true) {
            open.extend(&reads[next]);
        }
    }
    is_seen[other]
}

impl Model {
    /// The stratum of each predicate. A rule uses predicates of its own stratum or lower, and
    /// negates only lower ones.
    pub fn strata(&self) -> Result<Vec<usize>, Diagnostic> {
        let derived = self.derived_predicates();
        let mut uses: Vec<(usize, &Atom, bool)> = Vec::new();
        for axiom in &self.axioms {
            axiom
                .body
                .walk(true, &mut |formula, positive| match formula {
                    Formula::Atom(atom) if derived[atom.symbol.index()] => {
                        uses.push((axiom.predicate.index(), atom, positive));
                    }
                    _ => {}
                });
        }
        let mut reads = vec![Vec::new(); self.predicates.len()];
        for &(head, atom, _) in &uses {
            reads[head].push(atom.symbol.index());
        }
        if let Some(&(head, atom, _)) = uses.iter().find(|&&(head, atom, positive)| {
            !positive && rests_on(&reads, atom.symbol.index(), head)
        }) {
            let name = self.predicate_name(atom.symbol);
            let head = self.predicate_name(SymbolId::new(head));
            let message = format!("derived predicate `{name}` rests on a cycle through `not`");
            return Err(Diagnostic::error(message)
                .with_code("negation-cycle")
                .at(self.locate(atom.span))
                .with_help(format!(
                    "this rule for `{head}` negates `{name}`, which depends on `{head}`"
                ))
                .with_help("the first part of an `imply` counts as negated"));
        }
        let mut strata = vec![0; self.predicates.len()];
        let mut settled = false;
        while !std::mem::replace(&mut settled, true) {
            for &(head, atom, positive) in &uses {
                let needed = strata[atom.symbol.index()] + usize::from(!positive);
                if needed > strata[head] {
                    strata[head] = needed;
                    settled = false;
                }
            }
        }
        Ok(strata)
    }

    /// The errors in derived predicates: cycles through negation, and facts set by other means.
    pub(crate) fn check_derived(&self) -> Vec<Diagnostic> {
        if self.axioms.is_empty() {
            return Vec::new();
        }
        let mut set: Vec<_> = (self.init.iter().filter(|(_, stated)| stated.value))
            .map(|(atom, stated)| (atom.symbol, stated.span))
            .collect();
        self.for_each_effect(|effect| {
            if let Effect::Add(atom) | Effect::Delete(atom) = effect {
                set.push((atom.symbol, atom.span));
            }
        });
        let misused = set.into_iter().filter_map(|(predicate, span)| {
            let axiom = self
                .axioms
                .iter()
                .find(|axiom| axiom.predicate == predicate)?;
            let name = self.predicate_name(predicate);
            let message = format!("`{name}` is derived, so only its rules can set it");
            let diagnostic = Diagnostic::error(message)
                .with_code("derived-predicate-set")
                .at(self.locate(span));
            Some(diagnostic.with_related(self.locate(axiom.span), "derived here"))
        });
        misused.chain(self.strata().err()).collect()
    }
}
