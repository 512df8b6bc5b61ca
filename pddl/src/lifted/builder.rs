//! Models made by a program. They go through the one reader, and so get the same checks.

use super::syntax::{Action, Atom, Declaration, Expression, Formula, Rule, Typed};
use super::text::{Word, form};
use crate::diagnostic::Error;
use crate::model::Model;
use crate::read::ReadOptions;
use crate::source::Source;
use std::fmt::Display;

/// Collects the parts of a domain and its problem, in any order.
#[derive(Clone, Debug, Default)]
pub struct ModelBuilder {
    pub(super) domain: String,
    pub(super) problem: String,
    pub(super) types: Vec<Typed>,
    pub(super) constants: Vec<Typed>,
    objects: Vec<Typed>,
    pub(super) predicates: Vec<Declaration>,
    pub(super) functions: Vec<Declaration>,
    pub(super) rules: Vec<Rule>,
    pub(super) actions: Vec<Action>,
    pub(super) facts: Vec<Atom>,
    pub(super) values: Vec<(Atom, f64)>,
    pub(super) goal: Vec<Formula>,
    metric: Option<(&'static str, Expression)>,
}

/// One part a line, so that a diagnostic shows just the part at fault.
fn lines<T: Display>(parts: impl IntoIterator<Item = T>) -> String {
    parts.into_iter().map(|part| format!("\n{part}")).collect()
}

impl ModelBuilder {
    /// Starts with the names of the domain and the problem.
    pub fn new(domain: &str, problem: &str) -> Self {
        Self { domain: domain.into(), problem: problem.into(), ..Self::default() }
    }

    /// Declares a type under a parent. The root is `object`.
    pub fn subtype(&mut self, name: &str, parent: &str) -> &mut Self {
        self.types.push(Typed::new(name, parent));
        self
    }

    /// Declares an object that actions and rules may name.
    pub fn constant(&mut self, name: &str, ty: &str) -> &mut Self {
        self.constants.push(Typed::new(name, ty));
        self
    }

    /// Declares an object of the problem.
    pub fn object(&mut self, name: &str, ty: &str) -> &mut Self {
        self.objects.push(Typed::new(name, ty));
        self
    }

    /// Declares a predicate, basic or derived.
    pub fn predicate(&mut self, predicate: Declaration) -> &mut Self {
        self.predicates.push(predicate);
        self
    }

    /// Declares a numeric function.
    pub fn function(&mut self, function: Declaration) -> &mut Self {
        self.functions.push(function);
        self
    }

    /// Adds a rule for a derived predicate.
    pub fn rule(&mut self, rule: Rule) -> &mut Self {
        self.rules.push(rule);
        self
    }

    /// Adds an action.
    pub fn action(&mut self, action: Action) -> &mut Self {
        self.actions.push(action);
        self
    }

    /// Makes a fact hold at the start.
    pub fn fact(&mut self, fact: Atom) -> &mut Self {
        self.facts.push(fact);
        self
    }

    /// Gives a fluent its value at the start.
    pub fn value(&mut self, fluent: Atom, value: f64) -> &mut Self {
        self.values.push((fluent, value));
        self
    }

    /// Adds a condition to the goal.
    pub fn goal(&mut self, condition: Formula) -> &mut Self {
        self.goal.push(condition);
        self
    }

    /// Sets what plans should make as small as they can.
    pub fn minimize(&mut self, metric: Expression) -> &mut Self {
        self.metric = Some(("minimize", metric));
        self
    }

    /// Sets what plans should make as large as they can.
    pub fn maximize(&mut self, metric: Expression) -> &mut Self {
        self.metric = Some(("maximize", metric));
        self
    }

    /// Checks the model. A diagnostic points into the PDDL text of the parts.
    pub fn build(&self) -> Result<Model, Error> {
        let name = Word(&self.domain);
        let domain = [
            form(":types", [lines(&self.types)]),
            form(":constants", [lines(&self.constants)]),
            form(":predicates", [lines(&self.predicates)]),
            form(":functions", [lines(&self.functions)]),
            lines(&self.rules),
            lines(&self.actions),
        ];
        let values = self.values.iter().map(|(fluent, value)| format!("(= {fluent} {value})"));
        let mut problem = vec![
            form(":domain", [&name]),
            form(":objects", [lines(&self.objects)]),
            form(":init", [lines(&self.facts), lines(values)]),
            form(":goal", [form("and", [lines(&self.goal)])]),
        ];
        if let Some((direction, metric)) = &self.metric {
            problem.push(format!("(:metric {direction} {metric})"));
        }
        let domain = format!("(define (domain {name}){})", lines(domain));
        let problem = format!("(define (problem {}){})", Word(&self.problem), lines(problem));
        Model::read(
            &Source::new("built domain", domain),
            &Source::new("built problem", problem),
            &ReadOptions::default(),
        )
    }
}
