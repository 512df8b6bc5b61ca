//! Prints a model as standard PDDL that other planners read.
//!
//! The requirements are those in use, objects that the domain mentions are constants, and
//! `either` is a named type.

use crate::model::{
    Atom, Effect, Expression, Formula, GroundAtom, Metric, Model, Name, ObjectId, Signature,
    TOTAL_COST, Term, TypeId, Variable,
};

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
fn block(indent: usize, head: &str, items: impl IntoIterator<Item = String>) -> String {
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
        sections.extend(section(":types", self.type_lines()));
        sections.extend(section(":constants", self.object_lines(|_, is_constant| is_constant)));
        sections.push(block(4, ":predicates", self.predicates.iter().map(signatures)));
        let functions = self.functions.iter().map(|function| signatures(function) + " - number");
        sections.extend(section(":functions", functions));
        for axiom in &self.axioms {
            let mut printer = Printer::new(self);
            let head =
                list(self.predicate_name(axiom.predicate), printer.declare(&axiom.parameters));
            sections.push(block(4, &format!(":derived {head}"), [printer.formula(&axiom.body)]));
        }
        for action in &self.actions {
            let mut printer = Printer::new(self);
            let parameters = printer.declare(&action.parameters).join(" ");
            let precondition =
                block(6, "and", action.precondition.iter().map(|f| printer.formula(f)));
            let effect =
                block(6, "and", action.effects.iter().map(|effect| printer.effect(effect)));
            let parts = [
                format!(":parameters ({parameters})"),
                format!(":precondition {precondition}"),
                format!(":effect {effect}"),
            ];
            sections.push(block(4, &format!(":action {}", action.name), parts));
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
        let goal = self.goal.iter().map(|formula| Printer::new(self).formula(formula));
        sections.push(format!("(:goal {})", block(4, "and", goal)));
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

    fn type_lines(&self) -> impl Iterator<Item = String> {
        self.types.iter().skip(1).flat_map(|(name, ty)| {
            let parents = if ty.parents.is_empty() { &[TypeId::OBJECT] } else { &ty.parents[..] };
            let mut lines: Vec<_> =
                parents.iter().map(|&parent| self.typed(name, parent)).collect();
            lines.sort();
            lines
        })
    }

    fn object_lines(
        &self,
        is_listed: impl Fn(ObjectId, bool) -> bool,
    ) -> impl Iterator<Item = String> {
        let objects = self.objects.iter().enumerate().filter(move |(index, (_, found))| {
            !found.is_absent && is_listed(ObjectId::new(*index), found.is_constant)
        });
        objects.map(|(_, (name, object))| self.typed(name, object.ty))
    }

    fn typed(&self, name: &str, ty: TypeId) -> String {
        if self.types.len() > 1 { format!("{name} - {}", self.type_name(ty)) } else { name.into() }
    }

    fn signature_text(&self, name: &Name, signature: &Signature) -> String {
        list(name, Printer::new(self).declare(&signature.parameters))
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

/// Prints formulas and effects within a scope.
pub(crate) struct Printer<'m> {
    model: &'m Model,
    /// The text for each variable in scope.
    scope: Vec<Name>,
}

impl<'m> Printer<'m> {
    pub(crate) fn new(model: &'m Model) -> Self {
        Self::bound(model, &[])
    }

    /// A printer that writes objects in place of the outermost variables.
    pub(crate) fn bound(model: &'m Model, binding: &[ObjectId]) -> Self {
        Self { model, scope: binding.iter().map(|&id| model.object_name(id).clone()).collect() }
    }

    /// Brings variables into scope. Merging can make one shadow another, so names are made unique.
    pub(crate) fn declare(&mut self, variables: &[Variable]) -> Vec<String> {
        let declare = |variable: &Variable| {
            let mut name = variable.name.clone();
            while self.scope.contains(&name) {
                name = format!("{name}-{}", self.scope.len()).into();
            }
            self.scope.push(name.clone());
            self.model.typed(&name, variable.ty)
        };
        variables.iter().map(declare).collect()
    }

    fn quantified(
        &mut self,
        keyword: &str,
        variables: &[Variable],
        body: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let outer = self.scope.len();
        let declared = self.declare(variables).join(" ");
        let body = body(self);
        self.scope.truncate(outer);
        format!("({keyword} ({declared}) {body})")
    }

    fn call(&self, name: &str, terms: &[Term]) -> String {
        let text = |term: &Term| match *term {
            Term::Variable(slot) => &self.scope[slot],
            Term::Object(object) => self.model.object_name(object),
        };
        list(name, terms.iter().map(text))
    }

    pub(crate) fn atom(&self, atom: &Atom) -> String {
        self.call(self.model.predicate_name(atom.symbol), &atom.terms)
    }

    fn fluent(&self, atom: &Atom) -> String {
        self.call(self.model.function_name(atom.symbol), &atom.terms)
    }

    fn operation(&self, symbol: &str, sides: &[Expression; 2]) -> String {
        list(symbol, sides.iter().map(|side| self.expression(side)))
    }

    fn expression(&self, expression: &Expression) -> String {
        match expression {
            Expression::Number(value) => value.to_string(),
            Expression::Fluent(atom) => self.fluent(atom),
            Expression::Binary(arithmetic, sides) => self.operation(arithmetic.symbol(), sides),
        }
    }

    fn connective(&mut self, keyword: &str, parts: &[Formula]) -> String {
        list(keyword, parts.iter().map(|part| self.formula(part)))
    }

    pub(crate) fn formula(&mut self, formula: &Formula) -> String {
        match formula {
            Formula::Atom(atom) => self.atom(atom),
            Formula::Equal(terms, _) => self.call("=", terms),
            Formula::Compare(comparator, sides, _) => self.operation(comparator.symbol(), sides),
            Formula::Not(inner) => list("not", [self.formula(inner)]),
            Formula::And(parts) => self.connective("and", parts),
            Formula::Or(parts) => self.connective("or", parts),
            Formula::Imply(sides) => self.connective("imply", &sides[..]),
            Formula::Exists(bound, body) => self.quantified("exists", bound, |p| p.formula(body)),
            Formula::Forall(bound, body) => self.quantified("forall", bound, |p| p.formula(body)),
        }
    }

    fn effects(&mut self, effects: &[Effect]) -> String {
        match effects {
            [only] => self.effect(only),
            _ => list("and", effects.iter().map(|effect| self.effect(effect))),
        }
    }

    pub(crate) fn effect(&mut self, effect: &Effect) -> String {
        match effect {
            Effect::Add(atom) => self.atom(atom),
            Effect::Delete(atom) => list("not", [self.atom(atom)]),
            Effect::Update(change, fluent, value) => {
                list(change.keyword(), [self.fluent(fluent), self.expression(value)])
            }
            Effect::When(test, inner) => list("when", [self.formula(test), self.effects(inner)]),
            Effect::Forall(bound, inner) => self.quantified("forall", bound, |p| p.effects(inner)),
        }
    }
}
