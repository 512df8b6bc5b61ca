//! Conditions and numeric expressions.

use super::reader::Reader;
use super::table::Table;
use crate::input::sexpr::{Node, Span};
use crate::lifted::number::{Arithmetic, Comparator};
use crate::lifted::{Expression, Formula, Modality, Term, TypeId, Variable};

/// Reads a finite number. Rust's own parser would take the names `inf` and `nan` too.
pub(super) fn number(node: &Node<'_>) -> Option<f64> {
    node.word()?
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite())
        .map(|value| value + 0.0)
}

/// How to build an expression, or a metric, which has other leaves.
pub(super) struct Tree<'t, R, T> {
    pub(super) number: fn(f64) -> T,
    pub(super) binary: fn(Arithmetic, Box<[T; 2]>) -> T,
    pub(super) leaf: &'t dyn Fn(&mut R, &Node<'_>) -> Option<T>,
}

fn is_trajectory_keyword(word: &str) -> bool {
    word == "preference"
        || Modality::ALL
            .iter()
            .any(|modality| modality.keyword() == word)
}

impl Reader<'_> {
    pub(super) fn formula(&mut self, node: &Node<'_>) -> Option<Formula> {
        if let Some(("sortof", [term, dash, ty])) = node.form()
            && let (Some("-"), Some(name)) = (dash.word(), ty.word())
        {
            return self.sort_of(term, name, ty.span);
        }
        self.check_notation(node)?;
        let Some((head, operands)) = node.form() else {
            return match node.list() {
                Some([]) => Some(Formula::And(Vec::new())),
                _ => self.expected("a condition such as `(at ?x ?y)` or `(and ...)`", node),
            };
        };
        if let Some(&comparator) = Comparator::WRITTEN.iter().find(|c| c.symbol() == head) {
            return self.simple_formula(|reader| reader.comparison(comparator, node));
        }
        Some(match head {
            "and" => Formula::And(self.formulas(operands)),
            "or" => Formula::Or(self.formulas(operands)),
            "not" => {
                let [inner] = self.operands(node, "CONDITION")?;
                Formula::Not(Box::new(self.formula(inner)?))
            }
            "imply" => {
                let sides: &[_; 2] = self.operands(node, "CONDITION CONDITION")?;
                Formula::Imply(Box::new(self.formulas(sides).try_into().ok()?))
            }
            "exists" | "forall" => {
                let [variables, body] = self.operands(node, "(VARIABLES) CONDITION")?;
                let variables = self.variable_list(variables)?;
                let (variables, body) = self.with_variables(variables, |r| r.formula(body))?;
                let quantifier = if head == "exists" {
                    Formula::Exists
                } else {
                    Formula::Forall
                };
                quantifier(variables, Box::new(body))
            }
            "when" if !self.model.predicates.contains_key(head) => {
                return self.fail(
                    "effect-as-condition",
                    node.head_span(),
                    "`when` is an effect; conditions use `imply`",
                );
            }
            _ if is_trajectory_keyword(head)
                && operands.iter().any(|operand| operand.list().is_some()) =>
            {
                let place = if head == "preference" {
                    "among the conjuncts of a precondition, the goal or `:constraints`"
                } else {
                    "in `:constraints`, outside any condition"
                };
                return self.fail(
                    "misplaced-constraint",
                    node.head_span(),
                    format!("`{head}` can stand only {place}"),
                );
            }
            _ => self
                .simple_formula(|reader| reader.atom(Table::Predicates, node).map(Formula::Atom))?,
        })
    }

    /// HDDL's test of a type: the term is one of that type's objects.
    fn sort_of(&mut self, term: &Node<'_>, name: &str, span: Span) -> Option<Formula> {
        let member = Variable {
            name: "?of-sort".into(),
            ty: self.resolve_type(name, span),
            span,
        };
        let sides = [
            self.term(term, TypeId::OBJECT)?,
            Term::Variable(self.scope.len()),
        ];
        Some(Formula::Exists(
            vec![member],
            Box::new(Formula::Equal(sides, term.span)),
        ))
    }

    fn formulas(&mut self, nodes: &[Node<'_>]) -> Vec<Formula> {
        nodes.iter().filter_map(|node| self.formula(node)).collect()
    }

    fn comparison(&mut self, comparator: Comparator, node: &Node<'_>) -> Option<Formula> {
        let sides: &[_; 2] = self.operands(node, "LEFT RIGHT")?;
        for (fluent, value) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
            if comparator == Comparator::Equal && self.object_fluent(fluent).is_some() {
                return self.has_value(fluent, value).map(Formula::Atom);
            }
        }
        let is_term = |side: &Node<'_>| {
            side.word().is_some_and(|word| {
                self.model.objects.contains_key(word)
                    || (number(side).is_none() && !self.model.functions.contains_key(word))
            })
        };
        if comparator == Comparator::Equal && sides.iter().all(is_term) {
            let [left, right] = sides.each_ref().map(|side| self.term(side, TypeId::OBJECT));
            return Some(Formula::Equal([left?, right?], node.span));
        }
        let [left, right] = sides.each_ref().map(|side| self.expression(side));
        Some(Formula::Compare(
            comparator,
            Box::new([left?, right?]),
            node.span,
        ))
    }

    pub(super) fn expression(&mut self, node: &Node<'_>) -> Option<Expression> {
        let leaf = |reader: &mut Self, node: &Node<'_>| {
            if node
                .word()
                .is_some_and(|word| !reader.model.functions.contains_key(word))
            {
                return reader.expected("a number, or a function such as `(fuel ?car)`", node);
            }
            reader.atom(Table::Functions, node).map(Expression::Fluent)
        };
        self.arithmetic(
            node,
            &Tree {
                number: Expression::Number,
                binary: Expression::Binary,
                leaf: &leaf,
            },
        )
    }

    pub(super) fn arithmetic<T>(&mut self, node: &Node<'_>, tree: &Tree<'_, Self, T>) -> Option<T> {
        if let Some(value) = number(node) {
            return Some((tree.number)(value));
        }
        self.check_notation(node)?;
        let (head, operands) = node.form().unwrap_or_default();
        let Some(&arithmetic) = Arithmetic::ALL.iter().find(|a| a.symbol() == head) else {
            return (tree.leaf)(self, node);
        };
        match (arithmetic, operands) {
            (Arithmetic::Subtract, [negated]) => {
                let sides = [(tree.number)(0.0), self.arithmetic(negated, tree)?];
                Some((tree.binary)(arithmetic, Box::new(sides)))
            }
            (Arithmetic::Add, [_, ..]) | (Arithmetic::Multiply, [_, _, ..]) => {
                self.chain(arithmetic, operands, tree)
            }
            _ => {
                let sides: &[_; 2] = self.operands(node, "LEFT RIGHT")?;
                self.chain(arithmetic, sides, tree)
            }
        }
    }

    /// A balanced tree, so that a long sum does not become a deep one.
    fn chain<T>(
        &mut self,
        arithmetic: Arithmetic,
        operands: &[Node<'_>],
        tree: &Tree<'_, Self, T>,
    ) -> Option<T> {
        if let [only] = operands {
            return self.arithmetic(only, tree);
        }
        let (left, right) = operands.split_at(operands.len().div_ceil(2));
        let [left, right] = [left, right].map(|half| self.chain(arithmetic, half, tree));
        Some((tree.binary)(arithmetic, Box::new([left?, right?])))
    }
}
