//! The file of a policy.

use super::reader::{ReadOptions, Reader};
use super::table::Table;
use crate::input::diagnostic::Error;
use crate::input::sexpr::Node;
use crate::input::source::Source;
use crate::lifted::Model;
use crate::plan::{PolicyRule, PolicyRules, Step};

impl PolicyRules {
    /// Reads rules of the form `(if CONDITION (STEP))`, whose conditions it checks against the model.
    pub fn read(source: &Source, model: &mut Model) -> Result<Self, Error> {
        let mut reader = Reader::new(model, &ReadOptions::default());
        let nodes = reader
            .parse(source, 0..source.text().len())
            .unwrap_or_default();
        let rules = nodes
            .iter()
            .filter_map(|node| reader.policy_rule(node))
            .collect();
        reader.finish()?;
        Ok(Self {
            rules,
            source: Some(source.clone()),
        })
    }
}

impl Reader<'_> {
    fn policy_rule(&mut self, node: &Node<'_>) -> Option<PolicyRule> {
        let Some(("if", [condition, step])) = node.form() else {
            return self.expected(
                "a rule such as `(if (and (at hall) (not (tired))) (walk hall cave))`",
                node,
            );
        };
        let words: Option<Vec<_>> = step
            .list()
            .and_then(|items| items.iter().map(Node::word).collect());
        let Some([action, arguments @ ..]) = words.as_deref() else {
            return self.expected("a step such as `(walk hall cave)`", step);
        };
        let step = Step {
            span: step.span,
            ..Step::new(action, arguments)
        };
        let mut rule = PolicyRule {
            conditions: Vec::new(),
            undefined: Vec::new(),
            step,
        };
        let conjuncts = match condition.form() {
            Some(("and", conjuncts)) => conjuncts,
            _ => std::slice::from_ref(condition),
        };
        for conjunct in conjuncts {
            match conjunct.form() {
                Some(("undefined", [fluent])) if fluent.list().is_some() => {
                    rule.undefined
                        .push(self.atom(Table::Functions, fluent)?.bind(&[]));
                }
                _ => rule.conditions.push(self.formula(conjunct)?),
            }
        }
        Some(rule)
    }
}
