//! Lifted formulas with negation pushed to the atoms, and each quantifier pushed in as far as it
//! goes. Expanding `exists x y: p(x) and q(x, y)` then looks at `y` only where `p(x)` can hold.

use questlab_pddl::lifted::{Atom, Comparator, Expression, Formula, Term, TypeId, Variable};

/// How a junction or quantifier combines its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    All,
    Any,
}

#[derive(Clone, Debug)]
pub(super) enum Nnf<'m> {
    Atom(&'m Atom, bool),
    Equal([Term; 2], bool),
    Compare(Comparator, &'m [Expression; 2]),
    Junction(Mode, Vec<Nnf<'m>>),
    Quantified {
        mode: Mode,
        slot: usize,
        ty: TypeId,
        body: Box<Nnf<'m>>,
    },
}

impl<'m> Nnf<'m> {
    /// `depth` is the number of variables in scope.
    pub(super) fn new(formula: &'m Formula, depth: usize) -> Self {
        Self::signed(formula, true, depth)
    }

    pub(super) fn conjunction(formulas: &'m [Formula], depth: usize) -> Self {
        Self::junction(
            Mode::All,
            formulas.iter().map(|formula| Self::new(formula, depth)),
        )
    }

    fn signed(formula: &'m Formula, positive: bool, depth: usize) -> Self {
        let (all, any) = if positive {
            (Mode::All, Mode::Any)
        } else {
            (Mode::Any, Mode::All)
        };
        let each = |parts: &'m [Formula]| parts.iter().map(|p| Self::signed(p, positive, depth));
        let quantify = |mode, variables: &[Variable], body| {
            let body = Self::signed(body, positive, depth + variables.len());
            let innermost_first = variables.iter().enumerate().rev();
            innermost_first.fold(body, |body, (at, found)| {
                body.quantify(mode, depth + at, found.ty)
            })
        };
        match formula {
            Formula::Atom(atom) => Self::Atom(atom, positive),
            Formula::Equal(terms, _) => Self::Equal(*terms, positive),
            Formula::Compare(comparator, sides, _) => Self::Compare(
                if positive {
                    *comparator
                } else {
                    comparator.opposite()
                },
                sides,
            ),
            Formula::Not(inner) => Self::signed(inner, !positive, depth),
            Formula::And(parts) => Self::junction(all, each(parts)),
            Formula::Or(parts) => Self::junction(any, each(parts)),
            Formula::Imply(sides) => {
                let premise = Self::signed(&sides[0], !positive, depth);
                Self::junction(any, [premise, Self::signed(&sides[1], positive, depth)])
            }
            Formula::Exists(variables, body) => quantify(any, variables, body),
            Formula::Forall(variables, body) => quantify(all, variables, body),
        }
    }

    pub(super) fn junction(mode: Mode, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match part {
                Self::Junction(inner, parts) if inner == mode => flat.extend(parts),
                other => flat.push(other),
            }
        }
        match <[Self; 1]>::try_from(flat) {
            Ok([only]) => only,
            Err(flat) => Self::Junction(mode, flat),
        }
    }

    fn quantify(self, mode: Mode, slot: usize, ty: TypeId) -> Self {
        let quantified = |body| Self::Quantified {
            mode,
            slot,
            ty,
            body: Box::new(body),
        };
        match self {
            // Only the opposite junction may be split: the type may be empty.
            Self::Junction(inner, parts) if inner != mode => {
                let (inside, outside): (Vec<_>, Vec<_>) =
                    parts.into_iter().partition(|part| part.mentions(slot));
                let inside = quantified(Self::junction(inner, inside));
                Self::junction(inner, outside.into_iter().chain([inside]))
            }
            other => quantified(other),
        }
    }

    fn mentions(&self, slot: usize) -> bool {
        let variable = Term::Variable(slot);
        match self {
            Self::Atom(atom, _) => atom.terms.contains(&variable),
            Self::Equal(terms, _) => terms.contains(&variable),
            Self::Compare(_, sides) => sides.iter().any(|side| {
                let mut found = false;
                side.for_each_fluent(&mut |atom| found |= atom.terms.contains(&variable));
                found
            }),
            Self::Junction(_, parts) => parts.iter().any(|part| part.mentions(slot)),
            Self::Quantified { body, .. } => body.mentions(slot),
        }
    }
}
