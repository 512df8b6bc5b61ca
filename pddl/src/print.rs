//! Prints a model as standard PDDL that other planners read.
//!
//! The requirements are those in use, objects that the domain mentions are constants, and
//! `either` is a named type.

use crate::lifted::{Lifter, Typed};
use crate::model::{
    Constraint, Effect, Formula, GroundAtom, Measure, Metric, Model, Name, ObjectId, Signature,
    TOTAL_COST, Variable,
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
pub(crate) fn block(
    indent: usize,
    head: &str,
    items: impl IntoIterator<Item = impl Display>,
) -> String {
    let lines: String = items.into_iter().map(|item| format!("\n{:indent$}{item}", "")).collect();
    format!("({head}{lines})")
}

fn section(head: &str, items: impl IntoIterator<Item = String>) -> Option<String> {
    let mut items = items.into_iter().peekable();
    items.peek().is_some().then(|| block(4, head, items))
}

fn preference(name: &str, body: impl Display) -> String {
    if name.is_empty() {
        format!("(preference {body})")
    } else {
        format!("(preference {name} {body})")
    }
}

impl Constraint {
    /// With its variables in the lifter's scope.
    pub(crate) fn text(&self, lifter: &mut Lifter<'_>) -> String {
        list(
            self.modality.keyword(),
            self.formulas.iter().map(|formula| lifter.formula(formula).to_string()),
        )
    }
}

impl Model {
    /// The domain as PDDL text.
    pub fn domain_pddl(&self) -> String {
        self.domain_text(self.requirements_in_use(), Vec::new())
    }

    /// With further sections before the actions.
    pub(crate) fn domain_text(&self, requirements: Vec<&str>, further: Vec<String>) -> String {
        let signatures = |(name, signature)| self.signature_text(name, signature);
        let mut sections = vec![list(":requirements", requirements)];
        sections.extend(section(":types", self.typed_all(&self.types())));
        sections.extend(section(":constants", self.object_lines(|_, is_constant| is_constant)));
        sections.push(block(4, ":predicates", self.predicates.iter().map(signatures)));
        let functions = self.functions.iter().map(|function| signatures(function) + " - number");
        sections.extend(section(":functions", functions));
        for rule in self.rules() {
            let head = list(&rule.head.name, self.typed_all(&rule.head.parameters));
            sections.push(block(4, &format!(":derived {head}"), [rule.body]));
        }
        sections.extend(further);
        for (action, original) in self.actions().into_iter().zip(&self.actions) {
            let mut lifter = Lifter::new(self);
            lifter.declare(&original.parameters);
            let wishes = original.wishes.iter().map(|wish| {
                self.for_all(&mut lifter, &wish.variables, |lifter| {
                    preference(&wish.name, lifter.formula(&wish.formula))
                })
            });
            let precondition = action.precondition.iter().map(ToString::to_string).chain(wishes);
            let mut parts = vec![format!(
                ":parameters ({})",
                self.typed_all(&action.head.parameters).join(" ")
            )];
            if !action.variables.is_empty() {
                parts.push(format!(":vars ({})", self.typed_all(&action.variables).join(" ")));
            }
            parts.push(format!(":precondition {}", block(6, "and", precondition)));
            parts.push(format!(":effect {}", block(6, "and", action.effects)));
            sections.push(block(4, &format!(":action {}", action.head.name), parts));
        }
        block(2, &format!("define (domain {})", self.domain_name), sections) + "\n"
    }

    /// The problem as PDDL text.
    pub fn problem_pddl(&self) -> String {
        self.problem_pddl_with(|_| true)
    }

    pub(crate) fn problem_pddl_with(&self, is_kept: impl Fn(ObjectId) -> bool) -> String {
        self.problem_text(is_kept, None)
    }

    /// With a further section before the initial state.
    pub(crate) fn problem_text(
        &self,
        is_kept: impl Fn(ObjectId) -> bool,
        further: Option<String>,
    ) -> String {
        let mut sections = vec![list(":domain", [&self.domain_name])];
        sections.extend(section(
            ":objects",
            self.object_lines(|id, is_constant| !is_constant && is_kept(id)),
        ));
        sections.extend(further);
        sections.push(block(4, ":init", self.initial_lines()));
        sections.push(format!("(:goal {})", block(4, "and", self.goal())));
        let required = self
            .constraints
            .iter()
            .map(|constraint| self.constraint_text(&mut Lifter::new(self), constraint));
        let preferred = self.preferences.iter().map(|one| {
            self.for_all(&mut Lifter::new(self), &one.variables, |lifter| {
                preference(
                    &one.name,
                    list(
                        "and",
                        one.constraints
                            .iter()
                            .map(|constraint| self.constraint_text(lifter, constraint)),
                    ),
                )
            })
        });
        let constraints = section("and", required.chain(preferred));
        sections.extend(constraints.map(|all| format!("(:constraints {all})")));
        sections.extend(self.metric.as_ref().map(|metric| self.metric_text(metric)));
        block(2, &format!("define (problem {})", self.problem_name), sections) + "\n"
    }

    fn for_all(
        &self,
        lifter: &mut Lifter<'_>,
        variables: &[Variable],
        body: impl FnOnce(&mut Lifter<'_>) -> String,
    ) -> String {
        let (variables, body) = lifter.within(variables, body);
        if variables.is_empty() {
            body
        } else {
            format!("(forall ({}) {body})", self.typed_all(&variables).join(" "))
        }
    }

    pub(crate) fn constraint_text(
        &self,
        lifter: &mut Lifter<'_>,
        constraint: &Constraint,
    ) -> String {
        self.for_all(lifter, &constraint.variables, |lifter| constraint.text(lifter))
    }

    fn metric_text(&self, metric: &Metric) -> String {
        let direction = if metric.is_maximised { "maximize" } else { "minimize" };
        format!("(:metric {direction} {})", self.measure_text(&metric.measure))
    }

    fn measure_text(&self, measure: &Measure) -> String {
        match measure {
            Measure::Number(value) => value.to_string(),
            Measure::Fluent(fluent) => self.fluent_text(fluent),
            Measure::Steps => "(total-time)".into(),
            Measure::Violations(name) => format!("(is-violated {name})"),
            Measure::Binary(arithmetic, sides) => {
                list(arithmetic.symbol(), sides.iter().map(|side| self.measure_text(side)))
            }
        }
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
        need(":constraints", !self.constraints.is_empty() || !self.preferences.is_empty());
        need(":preferences", self.preference_names().next().is_some());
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

    pub(crate) fn typed_all(&self, list: &[Typed]) -> Vec<String> {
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
