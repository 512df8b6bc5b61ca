//! Prints a model as standard PDDL that other planners read.
//!
//! The requirements are those in use, objects that the domain mentions are constants, and
//! `either` is a named type.

use crate::lifted::{Lifter, Typed};
use crate::model::{
    Effect, Formula, GroundAtom, Metric, Model, Name, ObjectId, Signature, TOTAL_COST,
};
use std::fmt::Display;

/// Writes `(head item item)`.
pub(crate) fn list<T: AsRef<str>>(head: &str, items: impl IntoIterator<Item = T>) -> String {
    let mut text = format!("({head}");
    for item in items {
        text.push(' ');
        text.push_str(item.as_ref());
    }
    text + ")"
}

/// Writes a list with one item a line.
fn block(indent: usize, head: &str, items: impl IntoIterator<Item = impl Display>) -> String {
    let lines: String = items.into_iter().map(|item| format!("\n{:indent$}{item}", "")).collect();
    format!("({head}{lines})")
}

fn section(head: &str, items: impl IntoIterator<Item = String>) -> Option<String> {
    let mut items = items.into_iter().peekable();
    items.peek().is_some().then(|| block(4, head, items))
}

impl Model {
    /// The domain as PDDL text.
    pub fn domain_pddl(&self) -> String {
        let signatures = |(name, signature)| self.signature_text(name, signature);
        let mut sections = vec![list(":requirements", self.requirements_in_use())];
        sections.extend(section(":types", self.typed_all(&self.types())));
        sections.extend(section(":constants", self.object_lines(|_, is_constant| is_constant)));
        sections.push(block(4, ":predicates", self.predicates.iter().map(signatures)));
        let functions = self.functions.iter().map(|function| signatures(function) + " - number");
        sections.extend(section(":functions", functions));
        for rule in self.rules() {
            let head = list(&rule.head.name, self.typed_all(&rule.head.parameters));
            sections.push(block(4, &format!(":derived {head}"), [rule.body]));
        }
        for action in self.actions() {
            let parts = [
                format!(":parameters ({})", self.typed_all(&action.head.parameters).join(" ")),
                format!(":precondition {}", block(6, "and", action.precondition)),
                format!(":effect {}", block(6, "and", action.effects)),
            ];
            sections.push(block(4, &format!(":action {}", action.head.name), parts));
        }
        block(2, &format!("define (domain {})", self.domain_name), sections) + "\n"
    }

    /// The problem as PDDL text.
    pub fn problem_pddl(&self) -> String {
        self.problem_pddl_with(|_| true)
    }

    pub(crate) fn problem_pddl_with(&self, is_kept: impl Fn(ObjectId) -> bool) -> String {
        let mut sections = vec![list(":domain", [&self.domain_name])];
        sections.extend(section(
            ":objects",
            self.object_lines(|id, is_constant| !is_constant && is_kept(id)),
        ));
        sections.push(block(4, ":init", self.initial_lines()));
        sections.push(format!("(:goal {})", block(4, "and", self.goal())));
        sections.extend(self.metric.as_ref().map(|metric| self.metric_text(metric)));
        block(2, &format!("define (problem {})", self.problem_name), sections) + "\n"
    }

    fn metric_text(&self, metric: &Metric) -> String {
        let steps = (metric.per_step != 0.0).then(|| ("(total-time)".to_owned(), metric.per_step));
        let fluents = metric.weights.iter().map(|(atom, weight)| (self.fluent_text(atom), *weight));
        let sum = (fluents.chain(steps))
            .map(|(term, weight)| if weight == 1.0 { term } else { format!("(* {weight} {term})") })
            .reduce(|sum, term| format!("(+ {sum} {term})"));
        format!("(:metric minimize {})", sum.as_deref().unwrap_or("0"))
    }

    pub(crate) fn requirements_in_use(&self) -> Vec<&'static str> {
        let mut flags = vec![":strips"];
        let mut need = |flag, needed: bool| {
            if needed && !flags.contains(&flag) {
                flags.push(flag);
            }
        };
        need(":typing", self.types.len() > 1);
        self.for_each_formula(|formula, _| match formula {
            Formula::Not(inner) => match **inner {
                Formula::Equal(..) => {}
                Formula::Atom(_) => need(":negative-preconditions", true),
                _ => need(":disjunctive-preconditions", true),
            },
            Formula::Or(_) | Formula::Imply(_) => need(":disjunctive-preconditions", true),
            Formula::Equal(..) => need(":equality", true),
            Formula::Exists(..) => need(":existential-preconditions", true),
            Formula::Forall(..) => need(":universal-preconditions", true),
            Formula::Compare(..) => need(":numeric-fluents", true),
            Formula::Atom(_) | Formula::And(_) => {}
        });
        self.for_each_effect(|effect| match effect {
            Effect::When(..) | Effect::Forall(..) => need(":conditional-effects", true),
            Effect::Update(_, atom, _) => {
                need(":numeric-fluents", &**self.function_name(atom.symbol) != TOTAL_COST);
            }
            Effect::Add(_) | Effect::Delete(_) => {}
        });
        need(":derived-predicates", !self.axioms.is_empty());
        need(":action-costs", self.functions.contains_key(TOTAL_COST));
        flags
    }

    fn object_lines(
        &self,
        is_listed: impl Fn(ObjectId, bool) -> bool,
    ) -> impl Iterator<Item = String> {
        let objects = self.objects.iter().enumerate().filter(move |(index, (_, found))| {
            !found.is_absent && is_listed(ObjectId::new(*index), found.is_constant)
        });
        objects.map(|(_, (name, object))| self.typed(&Typed::new(name, self.type_name(object.ty))))
    }

    fn typed(&self, one: &Typed) -> String {
        if self.types.len() > 1 { one.to_string() } else { one.name.clone() }
    }

    fn typed_all(&self, list: &[Typed]) -> Vec<String> {
        list.iter().map(|one| self.typed(one)).collect()
    }

    fn signature_text(&self, name: &Name, signature: &Signature) -> String {
        list(name, self.typed_all(&Lifter::new(self).declare(&signature.parameters)))
    }

    pub(crate) fn describe_declaration(&self, name: &Name, signature: &Signature) -> String {
        let place = self.locate(signature.span);
        let declaration = self.signature_text(name, signature);
        format!("declared as {declaration} in {}:{}", place.file, place.line)
    }

    pub(crate) fn call_text(&self, name: &str, objects: &[ObjectId]) -> String {
        list(name, objects.iter().map(|&object| self.object_name(object)))
    }

    pub(crate) fn fact_text(&self, fact: &GroundAtom) -> String {
        self.call_text(self.predicate_name(fact.symbol), &fact.objects)
    }

    pub(crate) fn fluent_text(&self, fluent: &GroundAtom) -> String {
        self.call_text(self.function_name(fluent.symbol), &fluent.objects)
    }
}
