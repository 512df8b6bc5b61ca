//! Building a model, and adding to one, without any text.

use super::action::Action;
use super::formula::{GroundAtom, Variable};
use super::ids::{ActionId, Name, ObjectId, SymbolId, TypeId};
use super::model::{Model, Object, Signature, Stated, Type};
use crate::collections::hash::SymbolMap;
use crate::input::diagnostic::{Diagnostic, Error};
use crate::input::sexpr::{Span, is_name};

/// A name must print as one word that reads back the same.
fn check_name(name: &str) -> Result<(), Diagnostic> {
    let splits = |letter: char| letter.is_whitespace() || "();?".contains(letter);
    if is_name(name) && !name.contains(splits) && name == name.to_lowercase() {
        return Ok(());
    }
    Err(Diagnostic::error(format!("`{name}` cannot be a name"))
        .with_help("a name is one word in lower case, such as `brass-key`"))
}

fn check_parameters(parameters: &[Variable]) -> Result<(), Diagnostic> {
    parameters
        .iter()
        .try_for_each(|Variable { name, .. }| match name.strip_prefix('?') {
            Some(rest) => check_name(rest),
            None => Err(Diagnostic::error(format!(
                "the variable `{name}` must start with `?`"
            ))),
        })
}

/// Returns its position.
fn declare<T>(table: &mut SymbolMap<Name, T>, name: &str, value: T) -> Result<usize, Error> {
    check_name(name)?;
    if table.contains_key(name) {
        return Err(Diagnostic::error(format!("`{name}` is declared already")).into());
    }
    Ok(table.insert_full(name.into(), value).0)
}

impl Model {
    /// A model with the type `object`, and nothing else.
    pub fn new(domain: &str, problem: &str) -> Result<Self, Error> {
        check_name(domain)?;
        check_name(problem)?;
        let mut model = Self {
            domain_name: domain.into(),
            problem_name: problem.into(),
            ..Self::default()
        };
        model.intern_type("object", Span::default());
        Ok(model)
    }

    /// Declares a type under a parent, such as [`TypeId::OBJECT`].
    pub fn add_type(&mut self, name: &str, parent: TypeId) -> Result<TypeId, Error> {
        let ty = TypeId::new(declare(&mut self.types, name, Type::default())?);
        self.add_parent(ty, parent);
        Ok(ty)
    }

    /// Declares an object.
    pub fn add_object(&mut self, name: &str, ty: TypeId) -> Result<ObjectId, Error> {
        let object = Object {
            ty,
            is_constant: false,
            is_absent: false,
            span: Span::default(),
        };
        declare(&mut self.objects, name, object).map(ObjectId::new)
    }

    /// Declares a predicate, basic or derived.
    pub fn add_predicate(
        &mut self,
        name: &str,
        parameters: Vec<Variable>,
    ) -> Result<SymbolId, Error> {
        check_parameters(&parameters)?;
        declare(&mut self.predicates, name, Signature::new(parameters)).map(SymbolId::new)
    }

    /// Declares a numeric function.
    pub fn add_function(
        &mut self,
        name: &str,
        parameters: Vec<Variable>,
    ) -> Result<SymbolId, Error> {
        check_parameters(&parameters)?;
        declare(&mut self.functions, name, Signature::new(parameters)).map(SymbolId::new)
    }

    /// Adds an action.
    pub fn add_action(&mut self, action: Action) -> Result<ActionId, Error> {
        check_name(&action.name)?;
        check_parameters(&action.parameters)?;
        self.actions.push(action);
        Ok(ActionId::new(self.actions.len() - 1))
    }

    /// Makes a fact true or false at the start.
    pub fn set_initial(&mut self, fact: GroundAtom, value: bool) {
        self.init.insert(
            fact,
            Stated {
                value,
                span: Span::default(),
            },
        );
    }

    /// Gives a fluent its value at the start.
    pub fn set_initial_value(&mut self, fluent: GroundAtom, value: f64) {
        // Adding 0 turns -0 into 0, so that equal states have equal bits.
        self.values.insert(
            fluent,
            Stated {
                value: value + 0.0,
                span: Span::default(),
            },
        );
    }

    pub(crate) fn intern_type(&mut self, name: &str, span: Span) -> TypeId {
        let entry = self.types.entry(name.into());
        let ty = TypeId::new(entry.index());
        entry.or_insert(Type {
            parents: Vec::new(),
            span,
        });
        ty
    }

    pub(crate) fn add_parent(&mut self, ty: TypeId, parent: TypeId) {
        let parents = &mut self.types[ty.index()].parents;
        if parent != TypeId::OBJECT && !parents.contains(&parent) {
            parents.push(parent);
        }
    }
}
