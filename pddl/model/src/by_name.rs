//! Facts by name, for worlds that a game changes while they are played.

use crate::collections::hash::SymbolMap;
use crate::input::diagnostic::{Diagnostic, Error, counted};
use crate::input::sexpr::is_name;
use crate::input::source::Source;
use crate::lifted::{GroundAtom, Model, Name, Object, ObjectId, Signature, SymbolId, TypeId};
use crate::plan::{PlanText, StoryText};

impl Model {
    fn atom_named(
        &self,
        kind: &str,
        table: &SymbolMap<Name, Signature>,
        text: &str,
    ) -> Result<GroundAtom, Error> {
        let refusal = |cause: String| Diagnostic::error(format!("{text}: {cause}"));
        let [step] = &StoryText::read(&Source::new(kind, text))?.plan.steps[..] else {
            return Err(refusal("expected one atom, such as `(at hero cave)`".into()).into());
        };
        let unknown = |kind, name: &str, known: Vec<&Name>| {
            refusal(format!("there is no {kind} `{name}`"))
                .suggesting(name, known.into_iter().map(|name| &**name))
        };
        let (symbol, _, signature) = table
            .get_full(&*step.action)
            .ok_or_else(|| unknown(kind, &step.action, table.keys().collect()))?;
        if signature.parameters.len() != step.arguments.len() {
            return Err(refusal(format!(
                "`{}` takes {}",
                step.action,
                counted(signature.parameters.len(), "argument")
            ))
            .into());
        }
        let object = |(name, parameter): (&String, &crate::lifted::Variable)| match self
            .objects
            .get_full(&**name)
        {
            Some((index, _, object)) if self.is_subtype(object.ty, parameter.ty) => {
                Ok(ObjectId::new(index))
            }
            Some(_) => Err(refusal(format!(
                "`{name}` does not have type `{}`",
                self.type_name(parameter.ty)
            ))),
            None => Err(unknown("object", name, self.objects.keys().collect())),
        };
        let objects = step
            .arguments
            .iter()
            .zip(&signature.parameters)
            .map(object)
            .collect::<Result<_, _>>()?;
        Ok(GroundAtom {
            symbol: SymbolId::new(symbol),
            objects,
        })
    }

    /// A fact as questlab writes it, or what is wrong with it.
    pub fn fact_named(&self, fact: &str) -> Result<String, Error> {
        Ok(self.fact_text(&self.read_fact(fact)?))
    }

    /// Reads a fact such as `(at hero cave)`.
    pub fn read_fact(&self, text: &str) -> Result<GroundAtom, Error> {
        self.atom_named("predicate", &self.predicates, text)
    }

    fn basic_fact_named(&self, text: &str) -> Result<GroundAtom, Error> {
        let fact = self.read_fact(text)?;
        if self
            .axioms
            .iter()
            .any(|axiom| axiom.predicate == fact.symbol)
        {
            return Err(Diagnostic::error(format!(
                "{text}: only its rules can set a derived fact"
            ))
            .into());
        }
        Ok(fact)
    }

    /// A basic fact's name as a task spells it, and whether it holds at the start.
    pub fn fact(&self, text: &str) -> Result<(String, bool), Error> {
        let fact = self.basic_fact_named(text)?;
        Ok((
            self.fact_text(&fact),
            self.init.get(&fact).is_some_and(|stated| stated.value),
        ))
    }

    /// A fluent's name as a task spells it, and its value at the start.
    pub fn fluent(&self, text: &str) -> Result<(String, Option<f64>), Error> {
        let fluent = self.atom_named("function", &self.functions, text)?;
        Ok((
            self.fluent_text(&fluent),
            self.values.get(&fluent).map(|stated| stated.value),
        ))
    }

    /// Makes a basic fact true or false at the start.
    pub fn set_fact(&mut self, text: &str, value: bool) -> Result<(), Error> {
        self.set_initial(self.basic_fact_named(text)?, value);
        Ok(())
    }

    /// Gives a fluent a value at the start.
    pub fn set_value(&mut self, text: &str, value: f64) -> Result<(), Error> {
        let fluent = self.atom_named("function", &self.functions, text)?;
        self.set_initial_value(fluent, value);
        Ok(())
    }

    /// Adds an object, unless it is there with this type. Gives its name as a task spells it.
    pub fn ensure_object(&mut self, name: &str, ty: &str) -> Result<String, Error> {
        let is_word =
            is_name(name) && !name.contains(|c: char| c.is_whitespace() || "();".contains(c));
        let read = PlanText::read(&Source::new("object", format!("({name})")));
        let Some(step) = read
            .ok()
            .filter(|_| is_word)
            .and_then(|mut text| text.steps.pop())
        else {
            let refusal = Diagnostic::error(format!("`{name}` cannot be the name of an object"));
            return Err(refusal
                .with_help("a name is one word, such as `brass-key`")
                .into());
        };
        let Some(index) = self.types.get_index_of(&*ty.to_lowercase()) else {
            let unknown = Diagnostic::error(format!("there is no type `{ty}`"));
            return Err(unknown
                .suggesting(ty, self.types.keys().map(|name| &**name))
                .into());
        };
        let ty = TypeId::new(index);
        let object = Object {
            ty,
            is_constant: false,
            is_absent: false,
            span: Default::default(),
        };
        let known = self
            .objects
            .entry(step.action.as_str().into())
            .or_insert(object)
            .ty;
        if known != ty {
            let cause = format!(
                "`{name}` exists already, with type `{}`",
                self.type_name(known)
            );
            return Err(Diagnostic::error(cause).into());
        }
        Ok(step.action)
    }

    /// The facts that hold at the start, and the values, by name.
    pub fn start(&self) -> (Vec<String>, Vec<(String, f64)>) {
        let values = self
            .values
            .iter()
            .map(|(fluent, stated)| (self.fluent_text(fluent), stated.value));
        (
            self.initial_facts()
                .map(|fact| self.fact_text(fact))
                .collect(),
            values.collect(),
        )
    }

    /// The names of an action's parameters, with their `?`.
    pub fn parameters_of(&self, action: &str) -> Option<Vec<&str>> {
        let action = self.actions.iter().find(|found| &*found.name == action)?;
        Some(
            action
                .parameters
                .iter()
                .map(|parameter| &*parameter.name)
                .collect(),
        )
    }

    /// The names of the objects.
    pub fn object_names(&self) -> impl Iterator<Item = &str> {
        self.objects.keys().map(|name| &**name)
    }
}
