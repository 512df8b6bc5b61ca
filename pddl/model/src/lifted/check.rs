//! Whether a model that a program has built or changed is sound. The reader checks as it reads.

use super::action::{Branch, Effect};
use super::constraint::{Constraint, Measure, Modality};
use super::formula::{Atom, Expression, Formula, GroundAtom, Term, Variable};
use super::ids::{Name, ObjectId, SymbolId, TypeId};
use super::model::{Model, Signature};
use crate::collections::hash::SymbolMap;
use crate::input::diagnostic::{Diagnostic, Error, counted};
use crate::input::sexpr::Span;

/// The error is what is wrong, and the caller adds where.
type Checked = Result<(), String>;
type Signatures = SymbolMap<Name, Signature>;

/// Each `scope` here is the number of variables that are in scope.
struct Checker<'m> {
    model: &'m Model,
    checks_types: bool,
}

impl Checker<'_> {
    fn ty(&self, ty: TypeId) -> Checked {
        if ty.index() < self.model.types.len() {
            Ok(())
        } else {
            Err(format!("there is no type {}", ty.index()))
        }
    }

    /// The scope with these variables too.
    fn widened(&self, scope: usize, variables: &[Variable]) -> Result<usize, String> {
        variables
            .iter()
            .try_for_each(|variable| self.ty(variable.ty))?;
        Ok(scope + variables.len())
    }

    fn object(&self, object: ObjectId, wanted: TypeId) -> Checked {
        match self.model.objects.get_index(object.index()) {
            None => Err(format!("there is no object {}", object.index())),
            Some((name, found))
                if self.checks_types && !self.model.is_subtype(found.ty, wanted) =>
            {
                Err(format!(
                    "`{name}` does not have type `{}`",
                    self.model.type_name(wanted)
                ))
            }
            Some(_) => Ok(()),
        }
    }

    fn term(&self, term: Term, wanted: TypeId, scope: usize) -> Checked {
        match term {
            Term::Object(object) => self.object(object, wanted),
            Term::Variable(slot) if slot < scope => Ok(()),
            Term::Variable(slot) => Err(format!("variable {slot} is not in scope")),
        }
    }

    fn call(
        &self,
        table: &Signatures,
        symbol: SymbolId,
        terms: impl ExactSizeIterator<Item = Term>,
        scope: usize,
    ) -> Checked {
        let Some((name, Signature { parameters, .. })) = table.get_index(symbol.index()) else {
            return Err(format!(
                "there is no predicate or function {}",
                symbol.index()
            ));
        };
        if terms.len() != parameters.len() {
            let wanted = counted(parameters.len(), "argument");
            return Err(format!("`{name}` takes {wanted}, found {}", terms.len()));
        }
        terms
            .zip(parameters)
            .try_for_each(|(term, wanted)| self.term(term, wanted.ty, scope))
    }

    fn atom(&self, table: &Signatures, atom: &Atom, scope: usize) -> Checked {
        self.call(table, atom.symbol, atom.terms.iter().copied(), scope)
    }

    fn ground_atom(&self, table: &Signatures, atom: &GroundAtom) -> Checked {
        self.call(
            table,
            atom.symbol,
            atom.objects.iter().copied().map(Term::Object),
            0,
        )
    }

    fn expressions(&self, expressions: &[Expression], scope: usize) -> Checked {
        expressions
            .iter()
            .try_for_each(|expression| match expression {
                Expression::Number(_) => Ok(()),
                Expression::Fluent(atom) => self.atom(&self.model.functions, atom, scope),
                Expression::Binary(_, sides) => self.expressions(&**sides, scope),
            })
    }

    fn formulas(&self, formulas: &[Formula], scope: usize) -> Checked {
        formulas
            .iter()
            .try_for_each(|formula| self.formula(formula, scope))
    }

    fn formula(&self, formula: &Formula, scope: usize) -> Checked {
        match formula {
            Formula::Atom(atom) => self.atom(&self.model.predicates, atom, scope),
            Formula::Equal(terms, _) => terms
                .iter()
                .try_for_each(|&term| self.term(term, TypeId::OBJECT, scope)),
            Formula::Compare(_, sides, _) => self.expressions(&**sides, scope),
            Formula::Not(inner) => self.formula(inner, scope),
            Formula::And(parts) | Formula::Or(parts) => self.formulas(parts, scope),
            Formula::Imply(sides) => self.formulas(&**sides, scope),
            Formula::Exists(bound, body) | Formula::Forall(bound, body) => {
                self.formula(body, self.widened(scope, bound)?)
            }
        }
    }

    fn effects(&self, effects: &[Effect], scope: usize) -> Checked {
        effects.iter().try_for_each(|effect| match effect {
            Effect::Add(atom) | Effect::Delete(atom) => {
                self.atom(&self.model.predicates, atom, scope)
            }
            Effect::Update(_, fluent, operand) => {
                self.atom(&self.model.functions, fluent, scope)?;
                self.expressions(std::slice::from_ref(operand), scope)
            }
            Effect::When(condition, inner) => {
                self.formula(condition, scope)?;
                self.effects(inner, scope)
            }
            Effect::Forall(bound, inner) => self.effects(inner, self.widened(scope, bound)?),
            Effect::Chance(branches) if Branch::are_complete(branches) => {
                branches.iter().try_for_each(|branch| self.effects(&branch.effects, scope))
            }
            Effect::Chance(_) => Err("an effect of chance needs a branch, and probabilities above 0 that add up to 1, or none".into()),
        })
    }

    fn constraints(&self, constraints: &[Constraint], scope: usize) -> Checked {
        for Constraint {
            variables,
            modality,
            formulas,
            ..
        } in constraints
        {
            let is_binary = matches!(modality, Modality::SometimeAfter | Modality::SometimeBefore);
            let wanted = if is_binary { 2 } else { 1 };
            if formulas.len() != wanted {
                let wanted = counted(wanted, "formula");
                return Err(format!("`{}` takes {wanted}", modality.keyword()));
            }
            self.formulas(formulas, self.widened(scope, variables)?)?;
        }
        Ok(())
    }

    fn measure(&self, measure: &Measure) -> Checked {
        match measure {
            Measure::Fluent(fluent) => self.ground_atom(&self.model.functions, fluent),
            Measure::Binary(_, sides) => sides.iter().try_for_each(|side| self.measure(side)),
            _ => Ok(()),
        }
    }

    fn declarations(&self) -> Checked {
        let model = self.model;
        self.ty(TypeId::OBJECT)?;
        model
            .types
            .values()
            .flat_map(|ty| &ty.parents)
            .try_for_each(|&parent| self.ty(parent))?;
        model
            .objects
            .values()
            .try_for_each(|object| self.ty(object.ty))?;
        for signature in model.predicates.values().chain(model.functions.values()) {
            self.widened(0, &signature.parameters)?;
        }
        Ok(())
    }

    fn action(&self, action: &super::action::Action) -> Checked {
        let scope = self.widened(0, &action.parameters)?;
        if action.shown > scope {
            return Err("it shows more parameters than it has".into());
        }
        for preference in &action.preferences {
            self.formula(
                &preference.formula,
                self.widened(scope, &preference.variables)?,
            )?;
        }
        action
            .agents
            .iter()
            .try_for_each(|&agent| self.term(agent, TypeId::OBJECT, scope))?;
        self.formulas(&action.precondition, scope)?;
        self.effects(&action.effects, scope)
    }

    fn rules(&self) -> Checked {
        for axiom in &self.model.axioms {
            let scope = self.widened(0, &axiom.parameters)?;
            let head = (0..scope).map(Term::Variable);
            self.call(&self.model.predicates, axiom.predicate, head, scope)?;
            self.formula(&axiom.body, scope)?;
        }
        Ok(())
    }

    fn problem(&self) -> Checked {
        let model = self.model;
        model
            .init
            .keys()
            .try_for_each(|fact| self.ground_atom(&model.predicates, fact))?;
        model
            .values
            .keys()
            .try_for_each(|fluent| self.ground_atom(&model.functions, fluent))?;
        self.formulas(&model.goal, 0)?;
        self.constraints(&model.constraints, 0)?;
        for preference in &model.preferences {
            self.constraints(
                &preference.constraints,
                self.widened(0, &preference.variables)?,
            )?;
        }
        model
            .metric
            .iter()
            .try_for_each(|metric| self.measure(&metric.measure))
    }

    fn run(&self) -> Result<(), Error> {
        let model = self.model;
        let fault = |part: &str, span: Span, cause: String| {
            let fault = Diagnostic::error(format!("in {part}: {cause}"));
            fault.with_code("malformed-model").at(model.locate(span))
        };
        let start = Span::default();
        self.declarations()
            .map_err(|cause| fault("the declarations", start, cause))?;
        for action in &model.actions {
            self.action(action)
                .map_err(|cause| fault(&format!("action `{}`", action.name), action.span, cause))?;
        }
        self.rules()
            .map_err(|cause| fault("the rules", start, cause))?;
        self.problem()
            .map_err(|cause| fault("the problem", start, cause))?;
        Ok(())
    }
}

impl Model {
    /// Finds what the reader would refuse: an id or a variable that is not there, a wrong number of
    /// arguments, an object of the wrong type, a cycle of types, or a misused derived predicate.
    pub fn check(&self) -> Result<(), Error> {
        Checker {
            model: self,
            checks_types: true,
        }
        .run()?;
        Error::check(
            self.check_type_cycles()
                .into_iter()
                .chain(self.check_derived())
                .collect(),
        )?;
        Ok(())
    }

    /// The part of [`Self::check`] without which the model has no meaning. It is quick, and
    /// grounding, lifted search and validation begin with it.
    pub fn check_structure(&self) -> Result<(), Error> {
        Checker {
            model: self,
            checks_types: false,
        }
        .run()?;
        Error::check(self.check_derived())?;
        Ok(())
    }

    pub(crate) fn check_type_cycles(&self) -> Option<Diagnostic> {
        let mut types = (0..self.types.len()).map(TypeId::new);
        let ty = types.find(|&ty| self.ancestors(ty).contains(&ty))?;
        let mut parents = self.types[ty.index()].parents.iter().copied();
        let parent = parents.find(|&parent| self.is_subtype(parent, ty))?;
        let name = self.type_name(ty);
        let parent_name = self.type_name(parent);
        let message = format!("types `{name}` and `{parent_name}` are subtypes of each other");
        Some(
            Diagnostic::error(message)
                .with_code("type-cycle")
                .at(self.locate(self.types[ty.index()].span)),
        )
    }
}
