//! Heuristics made of others. Every part sees every node, so parts that remember paths still work.

use super::{Growth, Heuristic, Node};
use crate::planner::outcome::Limits;
use questlab_task::OpId;

#[derive(Clone, Copy)]
enum Rule {
    Max,
    Sum,
    Times(f64),
}

/// Several heuristics as one. A dead end of any part is a dead end, and it prefers what they prefer.
pub struct Combined<'t> {
    parts: Vec<Box<dyn Heuristic + 't>>,
    rule: Rule,
}

impl<'t> Combined<'t> {
    /// The highest of the estimates. It is admissible if they all are.
    pub fn max(parts: Vec<Box<dyn Heuristic + 't>>) -> Self {
        Self {
            parts,
            rule: Rule::Max,
        }
    }

    /// The sum of the estimates. With two or more it is not taken for admissible.
    pub fn sum(parts: Vec<Box<dyn Heuristic + 't>>) -> Self {
        Self {
            parts,
            rule: Rule::Sum,
        }
    }

    /// An estimate times a factor. It stays admissible up to a factor of 1.
    pub fn scaled(part: Box<dyn Heuristic + 't>, factor: f64) -> Self {
        Self {
            parts: vec![part],
            rule: Rule::Times(factor),
        }
    }
}

impl Heuristic for Combined<'_> {
    fn estimate(&mut self, node: &Node<'_>) -> Option<f64> {
        let mut total = 0.0_f64;
        for part in &mut self.parts {
            let estimate = part.estimate(node)?;
            total = match self.rule {
                Rule::Max => total.max(estimate),
                Rule::Sum => total + estimate,
                Rule::Times(factor) => factor * estimate,
            };
        }
        Some(total)
    }

    fn is_admissible(&self) -> bool {
        let keeps_it = match self.rule {
            Rule::Max => true,
            Rule::Sum => self.parts.len() <= 1,
            Rule::Times(factor) => factor <= 1.0,
        };
        keeps_it && self.parts.iter().all(|part| part.is_admissible())
    }

    fn preferred(&self, out: &mut Vec<OpId>) {
        for part in &self.parts {
            part.preferred(out);
        }
    }

    fn repeats(&self, op: OpId) -> u32 {
        self.parts
            .iter()
            .map(|part| part.repeats(op))
            .max()
            .unwrap_or(1)
    }

    fn effort(&self) -> u64 {
        self.parts.iter().map(|part| part.effort()).sum()
    }

    fn pass(&mut self, node: &Node<'_>) {
        for part in &mut self.parts {
            part.pass(node);
        }
    }

    fn grow(&mut self, node: &Node<'_>, limits: &Limits) -> Growth {
        self.parts
            .iter_mut()
            .map(|part| part.grow(node, limits))
            .sum()
    }
}
