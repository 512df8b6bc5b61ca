//! Effects of chance: FOND's `oneof`, and PPDDL's `probabilistic` (Younes and Littman 2004).

use super::formula::number;
use super::reader::Reader;
use crate::input::diagnostic::Diagnostic;
use crate::input::sexpr::Node;
use crate::lifted::number::{sum, tidy};
use crate::lifted::{Branch, Effect, Formula};

const CODE: &str = "bad-probability";

/// A decimal, or a fraction as `1/3` or `(/ 1 3)`.
fn fraction(node: &Node<'_>) -> Option<f64> {
    let quotient = match (
        node.form(),
        node.word().and_then(|word| word.split_once('/')),
    ) {
        (Some(("/", [above, below])), _) => number(above)? / number(below)?,
        (_, Some((above, below))) => above.parse::<f64>().ok()? / below.parse::<f64>().ok()?,
        _ => number(node)?,
    };
    Some(quotient).filter(|it| it.is_finite())
}

impl Reader<'_> {
    pub(super) fn one_of(
        &mut self,
        node: &Node<'_>,
        operands: &[Node<'_>],
        needs: &mut Vec<Formula>,
    ) -> Option<Vec<Effect>> {
        if operands.is_empty() {
            return self.fail(
                "wrong-arity",
                node.span,
                "`oneof` needs an effect to choose",
            );
        }
        let branch = |operand| Branch {
            probability: None,
            effects: self.effects(operand, needs),
        };
        let branches = operands.iter().map(branch).collect();
        self.chance(node, branches)
    }

    /// What the probabilities leave of 1 becomes a last branch, in which nothing happens.
    pub(super) fn probabilistic(
        &mut self,
        node: &Node<'_>,
        operands: &[Node<'_>],
        needs: &mut Vec<Formula>,
    ) -> Option<Vec<Effect>> {
        if operands.is_empty() {
            return self.fail(
                "wrong-arity",
                node.span,
                "`probabilistic` needs a probability and an effect",
            );
        }
        let mut branches = Vec::new();
        let mut total = 0.0;
        for pair in operands.chunks(2) {
            let probability = self.probability(&pair[0])?;
            let Some(effect) = pair.get(1) else {
                return self.fail(
                    CODE,
                    pair[0].span,
                    "this probability has no effect after it",
                );
            };
            let effects = self.effects(effect, needs);
            if probability > 0.0 {
                branches.push(Branch {
                    probability: Some(probability),
                    effects,
                });
            }
            total = sum(total, probability);
        }
        if total > 1.0 + Branch::TOLERANCE {
            let message = format!(
                "these probabilities add up to {}, which is more than 1",
                tidy(total)
            );
            return self.fail(CODE, node.head_span(), message);
        } else if total < 1.0 - Branch::TOLERANCE {
            branches.push(Branch {
                probability: Some(sum(1.0, -total)),
                effects: Vec::new(),
            });
        }
        self.chance(node, branches)
    }

    fn probability(&mut self, node: &Node<'_>) -> Option<f64> {
        let message = match fraction(node) {
            Some(value) if (0.0..=1.0).contains(&value) => return Some(value),
            Some(value) => format!("a probability lies between 0 and 1, and this is {value}"),
            None => format!("expected a probability, found {}", node.describe()),
        };
        let help =
            "write a number before each effect, as in `(probabilistic 0.25 (hit) 1/2 (miss))`";
        self.report(
            node.span,
            Diagnostic::error(message).with_code(CODE).with_help(help),
        );
        None
    }

    fn chance(&mut self, node: &Node<'_>, mut branches: Vec<Branch>) -> Option<Vec<Effect>> {
        if self.is_hierarchical {
            let keyword = node.form().unwrap_or_default().0;
            return self.unsupported(
                node.head_span(),
                keyword,
                "planning with chance, which HDDL does not have",
            );
        }
        Some(match &mut branches[..] {
            [only] => std::mem::take(&mut only.effects),
            _ => vec![Effect::Chance(branches)],
        })
    }
}
