//! Conditions and numeric expressions.

use super::Reader;
use super::symbols::Table;
use crate::model::{Expression, Formula, TypeId};
use crate::number::{Arithmetic, Comparator};
use crate::sexpr::Node;

/// Reads a finite number. Rust's own parser would take the names `inf` and `nan` too.
pub(super) fn number(node: &Node<'_>) -> Option<f64> {
    node.word()?.parse().ok().filter(|value: &f64| value.is_finite()).map(|value| value + 0.0)
}

impl Reader<'_> {
    pub(super) fn formula(&mut self, node: &Node<'_>) -> Option<Formula> {
        let Some((head, operands)) = node.form() else {
            return match node.list() {
                Some([]) => Some(Formula::And(Vec::new())),
                _ => self.expected("a condition such as `(at ?x ?y)` or `(and ...)`", node),
            };
        };
        if let Some(&comparator) = Comparator::WRITTEN.iter().find(|c| c.symbol() == head) {
            return self.comparison(comparator, node);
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
                let quantifier = if head == "exists" { Formula::Exists } else { Formula::Forall };
                quantifier(variables, Box::new(body))
            }
            "when" if !self.model.predicates.contains_key(head) => {
                return self.fail(
                    "effect-as-condition",
                    node.head_span(),
                    "`when` is an effect; conditions use `imply`",
                );
            }
            _ => Formula::Atom(self.atom(Table::Predicates, node)?),
        })
    }

    fn formulas(&mut self, nodes: &[Node<'_>]) -> Vec<Formula> {
        nodes.iter().filter_map(|node| self.formula(node)).collect()
    }

    fn comparison(&mut self, comparator: Comparator, node: &Node<'_>) -> Option<Formula> {
        let sides: &[_; 2] = self.operands(node, "LEFT RIGHT")?;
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
        Some(Formula::Compare(comparator, Box::new([left?, right?]), node.span))
    }

    pub(super) fn expression(&mut self, node: &Node<'_>) -> Option<Expression> {
        if let Some(value) = number(node) {
            return Some(Expression::Number(value));
        }
        if node.word().is_some_and(|word| !self.model.functions.contains_key(word)) {
            return self.expected("a number, or a function such as `(fuel ?car)`", node);
        }
        let (head, operands) = node.form().unwrap_or_default();
        let Some(&arithmetic) = Arithmetic::ALL.iter().find(|a| a.symbol() == head) else {
            return self.atom(Table::Functions, node).map(Expression::Fluent);
        };
        match (arithmetic, operands) {
            (Arithmetic::Subtract, [negated]) => {
                let sides = [Expression::Number(0.0), self.expression(negated)?];
                Some(Expression::Binary(arithmetic, Box::new(sides)))
            }
            (Arithmetic::Add | Arithmetic::Multiply, [_, _, ..]) => {
                self.chain(arithmetic, operands)
            }
            _ => {
                let sides: &[_; 2] = self.operands(node, "LEFT RIGHT")?;
                self.chain(arithmetic, sides)
            }
        }
    }

    /// A balanced tree, so that a long sum does not become a deep one.
    fn chain(&mut self, arithmetic: Arithmetic, operands: &[Node<'_>]) -> Option<Expression> {
        if let [only] = operands {
            return self.expression(only);
        }
        let (left, right) = operands.split_at(operands.len().div_ceil(2));
        let (left, right) = (self.chain(arithmetic, left), self.chain(arithmetic, right));
        Some(Expression::Binary(arithmetic, Box::new([left?, right?])))
    }
}
