//! A whole domain and a whole problem.

use super::layout::{block, list, section};
use super::printer::Printer;
use crate::lifted::{
    Action, Effect, Formula, GroundAtom, Measure, Metric, Model, Name, ObjectId, Preference,
    Signature, TOTAL_COST, TypeId,
};
use std::collections::HashSet;

fn preference(name: &str, body: &str) -> String {
    if name.is_empty() {
        list("preference", [body])
    } else {
        list("preference", [name, body])
    }
}

impl Model {
    /// The domain as PDDL text.
    pub fn domain_pddl(&self) -> String {
        self.domain_text(
            self.requirements_in_use(),
            &self.uses_in_domain().objects,
            Vec::new(),
        )
    }

    /// With further sections before the actions. The objects in `named` become constants.
    pub(super) fn domain_text(
        &self,
        requirements: Vec<&str>,
        named: &HashSet<ObjectId>,
        further: Vec<String>,
    ) -> String {
        let signatures = |(name, signature)| self.signature_text(name, signature);
        let mut sections = vec![list(":requirements", requirements)];
        sections.extend(section(":types", self.type_lines()));
        let constants = self.object_lines(|object| self.is_constant(object, named));
        sections.extend(section(":constants", constants));
        sections.push(block(
            4,
            ":predicates",
            self.predicates
                .iter()
                .filter(|(_, it)| it.attitude.is_none())
                .map(signatures),
        ));
        let functions = self
            .functions
            .iter()
            .map(|function| signatures(function) + " - number");
        sections.extend(section(":functions", functions));
        for axiom in &self.axioms {
            let mut printer = Printer::new(self);
            let parameters = printer.parameters(&axiom.parameters);
            let head = list(self.predicate_name(axiom.predicate), parameters);
            sections.push(block(
                4,
                &format!(":derived {head}"),
                [printer.formula(&axiom.body)],
            ));
        }
        sections.extend(further);
        sections.extend(self.actions.iter().map(|action| self.action_text(action)));
        block(
            2,
            &format!("define (domain {})", self.domain_name),
            sections,
        ) + "\n"
    }

    pub(super) fn is_constant(&self, object: ObjectId, named: &HashSet<ObjectId>) -> bool {
        self.objects[object.index()].is_constant || named.contains(&object)
    }

    fn action_text(&self, action: &Action) -> String {
        let mut printer = Printer::new(self);
        let (shown, hidden) = action.parameters.split_at(action.shown);
        let [variables, condition, effect] = if action.is_event() {
            [":vars", ":context", ":implies"]
        } else {
            [":parameters", ":precondition", ":effect"]
        };
        let mut parts = vec![format!(
            "{variables} ({})",
            printer.parameters(shown).join(" ")
        )];
        if !hidden.is_empty() {
            parts.push(format!(":vars ({})", printer.parameters(hidden).join(" ")));
        }
        let mut precondition = printer.formulas(&action.precondition);
        for own in &action.preferences {
            precondition.push(printer.for_all(&own.variables, |printer| {
                preference(&own.name, &printer.formula(&own.formula))
            }));
        }
        parts.push(format!("{condition} {}", block(6, "and", precondition)));
        let effects = action.effects.iter().map(|effect| printer.effect(effect));
        parts.push(format!("{effect} {}", block(6, "and", effects)));
        if action.is_event() {
            return block(4, Action::EVENT, parts);
        } else if !action.agents.is_empty() {
            parts.push(format!(
                ":agents {}",
                printer.call("", &action.agents).replacen(' ', "", 1)
            ));
        }
        block(4, &format!(":action {}", action.name), parts)
    }

    /// The problem as PDDL text.
    pub fn problem_pddl(&self) -> String {
        self.problem_pddl_with(|_| true)
    }

    /// The same, where it declares only some of its objects.
    pub fn problem_pddl_with(&self, is_kept: impl Fn(ObjectId) -> bool) -> String {
        let named = self.uses_in_domain().objects;
        self.problem_text(
            |object| !self.is_constant(object, &named) && is_kept(object),
            None,
        )
    }

    /// With a further section before the initial state.
    pub(super) fn problem_text(
        &self,
        is_listed: impl Fn(ObjectId) -> bool,
        further: Option<String>,
    ) -> String {
        let mut printer = Printer::new(self);
        let mut sections = vec![list(":domain", [&self.domain_name])];
        sections.extend(section(":objects", self.object_lines(is_listed)));
        sections.extend(further);
        sections.push(block(4, ":init", self.initial_lines()));
        sections.push(format!(
            "(:goal {})",
            block(4, "and", printer.formulas(&self.goal))
        ));
        let required = self
            .constraints
            .iter()
            .map(|constraint| printer.constraint(constraint));
        let preferred = self.preferences.iter().map(|one| self.preference_text(one));
        let constraints = section("and", required.chain(preferred));
        sections.extend(constraints.map(|all| format!("(:constraints {all})")));
        sections.extend(self.metric.as_ref().map(|metric| self.metric_text(metric)));
        block(
            2,
            &format!("define (problem {})", self.problem_name),
            sections,
        ) + "\n"
    }

    /// The lines of `:init`.
    pub fn initial_lines(&self) -> Vec<String> {
        let facts = self.initial_facts().map(|fact| self.fact_text(fact));
        let values = self
            .values
            .iter()
            .map(|(fluent, stated)| format!("(= {} {})", self.fluent_text(fluent), stated.value));
        facts.chain(values).collect()
    }

    fn preference_text(&self, one: &Preference) -> String {
        Printer::new(self).for_all(&one.variables, |printer| {
            let parts = one
                .constraints
                .iter()
                .map(|constraint| printer.constraint(constraint));
            preference(&one.name, &list("and", parts))
        })
    }

    fn metric_text(&self, metric: &Metric) -> String {
        let direction = if metric.is_maximised {
            "maximize"
        } else {
            "minimize"
        };
        format!(
            "(:metric {direction} {})",
            self.measure_text(&metric.measure)
        )
    }

    fn measure_text(&self, measure: &Measure) -> String {
        match measure {
            Measure::Number(value) => value.to_string(),
            Measure::Fluent(fluent) => self.fluent_text(fluent),
            Measure::Steps => "(total-time)".into(),
            Measure::Violations(name) => format!("(is-violated {name})"),
            Measure::Binary(arithmetic, sides) => list(
                arithmetic.symbol(),
                sides.iter().map(|side| self.measure_text(side)),
            ),
        }
    }

    /// The flags for `:requirements` that its formulas and effects need.
    pub fn requirements_in_use(&self) -> Vec<&'static str> {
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
            Effect::Chance(branches) => {
                let has_probabilities = branches.iter().any(|it| it.probability.is_some());
                need(":probabilistic-effects", has_probabilities);
                need(":non-deterministic", !has_probabilities);
            }
            Effect::Update(_, atom, _) => {
                need(
                    ":numeric-fluents",
                    &**self.function_name(atom.symbol) != TOTAL_COST,
                );
            }
            Effect::Add(_) | Effect::Delete(_) => {}
        });
        need(
            ":constraints",
            !self.constraints.is_empty() || !self.preferences.is_empty(),
        );
        need(":preferences", self.preference_names().next().is_some());
        need(
            ":intentionality",
            self.actions.iter().any(|it| !it.agents.is_empty()),
        );
        need(":domain-axioms", self.actions.iter().any(Action::is_event));
        need(":derived-predicates", !self.axioms.is_empty());
        need(":action-costs", self.functions.contains_key(TOTAL_COST));
        flags
    }

    /// Each type but `object`, once with each of its parents.
    fn type_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (name, ty) in self.types.iter().skip(1) {
            let parents = if ty.parents.is_empty() {
                &[TypeId::OBJECT]
            } else {
                &ty.parents[..]
            };
            let first = lines.len();
            lines.extend(
                parents
                    .iter()
                    .map(|&it| format!("{name} - {}", self.type_name(it))),
            );
            lines[first..].sort();
        }
        lines
    }

    fn object_lines(&self, is_listed: impl Fn(ObjectId) -> bool) -> Vec<String> {
        let mut lines = Vec::new();
        for (index, (name, object)) in self.objects.iter().enumerate() {
            if object.is_absent || !is_listed(ObjectId::new(index)) {
                continue;
            }
            lines.push(if self.types.len() > 1 {
                format!("{name} - {}", self.type_name(object.ty))
            } else {
                name.to_string()
            });
        }
        lines
    }

    fn signature_text(&self, name: &Name, signature: &Signature) -> String {
        list(name, Printer::new(self).parameters(&signature.parameters))
    }

    pub(crate) fn describe_declaration(&self, name: &Name, signature: &Signature) -> String {
        let place = self.locate(signature.span);
        let declaration = self.signature_text(name, signature);
        format!("declared as {declaration} in {}:{}", place.file, place.line)
    }

    /// `(name objects)`.
    pub fn call_text(&self, name: &str, objects: &[ObjectId]) -> String {
        list(name, objects.iter().map(|&object| self.object_name(object)))
    }

    /// A fact as PDDL.
    pub fn fact_text(&self, fact: &GroundAtom) -> String {
        self.call_text(self.predicate_name(fact.symbol), &fact.objects)
    }

    /// A fluent as PDDL.
    pub fn fluent_text(&self, fluent: &GroundAtom) -> String {
        self.call_text(self.function_name(fluent.symbol), &fluent.objects)
    }
}
