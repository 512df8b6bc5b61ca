//! One version of a domain in the vocabulary of the product.
//!
//! Two versions may give a type different objects. So the product has no types, and a static
//! predicate stands for each set of objects that some type has.

use questlab_pddl::hash::SymbolMap;
use questlab_pddl::lifted::{
    Action, Atom, Axiom, Effect, Expression, Formula, GroundAtom, Model, Name, Object, ObjectId,
    Signature, Span, SymbolId, Term, TypeId, Variable,
};

/// A predicate or a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Symbol {
    Predicate(SymbolId),
    Function(SymbolId),
}

/// The product's ids for those of a version.
pub(super) struct Translation<'m> {
    pub(super) version: &'m Model,
    objects: Vec<ObjectId>,
    /// By type.
    guards: Vec<SymbolId>,
    pub(super) predicates: Vec<SymbolId>,
    pub(super) functions: Vec<SymbolId>,
}

pub(super) fn untyped(count: usize) -> Vec<Variable> {
    (0..count)
        .map(|slot| Variable::new(&format!("?v{slot}"), TypeId::OBJECT))
        .collect()
}

/// The symbol of this name, which is declared if it is new. No name that was read has a space.
pub(super) fn declare(
    table: &mut SymbolMap<Name, Signature>,
    name: &str,
    arity: usize,
) -> SymbolId {
    let entry = table.entry(format!("{name} {arity}").into());
    let symbol = SymbolId::new(entry.index());
    entry.or_insert_with(|| Signature::new(untyped(arity)));
    symbol
}

/// What an effect without branches changes.
pub(super) fn target(effect: &Effect) -> Symbol {
    match effect {
        Effect::Add(atom) | Effect::Delete(atom) => Symbol::Predicate(atom.symbol),
        Effect::Update(_, fluent, _) => Symbol::Function(fluent.symbol),
        Effect::When(_, inner) | Effect::Forall(_, inner) => target(&inner[0]),
        Effect::Chance(_) => unreachable!("a model with chance is refused"),
    }
}

impl<'m> Translation<'m> {
    /// Declares the version's names in the product. Those that are there already are shared.
    pub(super) fn new(version: &'m Model, product: &mut Model) -> Self {
        let mut objects = Vec::new();
        for name in version.objects.keys() {
            let object = Object {
                ty: TypeId::OBJECT,
                is_constant: true,
                is_absent: false,
                span: Span::default(),
            };
            objects.push(ObjectId::new(
                product.objects.insert_full(name.clone(), object).0,
            ));
        }
        let mut guards = Vec::new();
        for members in version.objects_by_type() {
            let mut members: Vec<_> = members
                .iter()
                .map(|object| objects[object.index()])
                .collect();
            members.sort_unstable();
            let symbol = declare(&mut product.predicates, &format!("one of {members:?}"), 1);
            for object in members {
                product.set_initial(
                    GroundAtom {
                        symbol,
                        objects: vec![object],
                    },
                    true,
                );
            }
            guards.push(symbol);
        }
        let declare_all = |own: &SymbolMap<Name, Signature>,
                           table: &mut SymbolMap<Name, Signature>| {
            own.iter()
                .map(|(name, it)| declare(table, name, it.parameters.len()))
                .collect()
        };
        Self {
            version,
            objects,
            guards,
            predicates: declare_all(&version.predicates, &mut product.predicates),
            functions: declare_all(&version.functions, &mut product.functions),
        }
    }

    /// Gives the version's symbols their values at the start.
    pub(super) fn initialise(&self, product: &mut Model) {
        let translated = |atom: &GroundAtom, symbols: &[SymbolId]| GroundAtom {
            symbol: symbols[atom.symbol.index()],
            objects: atom
                .objects
                .iter()
                .map(|object| self.objects[object.index()])
                .collect(),
        };
        for fact in self.version.initial_facts() {
            product.set_initial(translated(fact, &self.predicates), true);
        }
        for (fluent, stated) in &self.version.values {
            product.set_initial_value(translated(fluent, &self.functions), stated.value);
        }
    }

    fn term(&self, term: Term) -> Term {
        match term {
            Term::Object(object) => Term::Object(self.objects[object.index()]),
            variable => variable,
        }
    }

    fn atom(&self, atom: &Atom, symbols: &[SymbolId]) -> Atom {
        Atom::new(
            symbols[atom.symbol.index()],
            atom.terms.iter().map(|&term| self.term(term)),
        )
    }

    /// That variables, from a position of the scope on, have their types.
    pub(super) fn guards(&self, variables: &[Variable], first: usize) -> Vec<Formula> {
        let guard = |(slot, variable): (usize, &Variable)| {
            Formula::Atom(Atom::new(
                self.guards[variable.ty.index()],
                [Term::Variable(slot)],
            ))
        };
        (first..).zip(variables).map(guard).collect()
    }

    fn expression(&self, expression: &Expression) -> Expression {
        match expression {
            Expression::Number(value) => Expression::Number(*value),
            Expression::Fluent(atom) => Expression::Fluent(self.atom(atom, &self.functions)),
            Expression::Binary(arithmetic, sides) => {
                Expression::Binary(*arithmetic, self.sides(sides))
            }
        }
    }

    fn sides(&self, sides: &[Expression; 2]) -> Box<[Expression; 2]> {
        Box::new(sides.each_ref().map(|side| self.expression(side)))
    }

    /// So many variables are in scope.
    pub(super) fn formula(&self, formula: &Formula, depth: usize) -> Formula {
        let all = |parts: &[Formula]| parts.iter().map(|part| self.formula(part, depth)).collect();
        match formula {
            Formula::Atom(atom) => Formula::Atom(self.atom(atom, &self.predicates)),
            Formula::Equal(terms, _) => {
                Formula::Equal(terms.map(|term| self.term(term)), Span::default())
            }
            Formula::Compare(comparator, sides, _) => {
                Formula::Compare(*comparator, self.sides(sides), Span::default())
            }
            Formula::Not(inner) => self.formula(inner, depth).negated(),
            Formula::And(parts) => Formula::And(all(parts)),
            Formula::Or(parts) => Formula::Or(all(parts)),
            Formula::Imply(sides) => Formula::Imply(Box::new(
                sides.each_ref().map(|side| self.formula(side, depth)),
            )),
            Formula::Exists(bound, body) | Formula::Forall(bound, body) => {
                let guard = Formula::And(self.guards(bound, depth));
                let body = self.formula(body, depth + bound.len());
                match formula {
                    Formula::Exists(..) => Formula::Exists(
                        untyped(bound.len()),
                        Box::new(Formula::And(vec![guard, body])),
                    ),
                    _ => Formula::Forall(
                        untyped(bound.len()),
                        Box::new(Formula::Imply(Box::new([guard, body]))),
                    ),
                }
            }
        }
    }

    /// Each of the results changes one symbol.
    fn effects(&self, effects: &[Effect], depth: usize) -> Vec<Effect> {
        let mut split = Vec::new();
        for effect in effects {
            match effect {
                Effect::Add(atom) => split.push(Effect::Add(self.atom(atom, &self.predicates))),
                Effect::Delete(atom) => {
                    split.push(Effect::Delete(self.atom(atom, &self.predicates)))
                }
                Effect::Update(change, fluent, operand) => {
                    split.push(Effect::Update(
                        *change,
                        self.atom(fluent, &self.functions),
                        self.expression(operand),
                    ));
                }
                Effect::Chance(_) => unreachable!("a model with chance is refused"),
                Effect::When(condition, inner) => {
                    let within =
                        |effect| Effect::When(self.formula(condition, depth), vec![effect]);
                    split.extend(self.effects(inner, depth).into_iter().map(within));
                }
                Effect::Forall(bound, inner) => {
                    let guarded = |effect| {
                        Effect::When(Formula::And(self.guards(bound, depth)), vec![effect])
                    };
                    let within =
                        |effect| Effect::Forall(untyped(bound.len()), vec![guarded(effect)]);
                    split.extend(
                        self.effects(inner, depth + bound.len())
                            .into_iter()
                            .map(within),
                    );
                }
            }
        }
        split
    }

    pub(super) fn actions(&self) -> Vec<Action> {
        let action = |action: &Action| {
            let depth = action.parameters.len();
            let mut new = Action::new(&action.name, untyped(depth));
            new.shown = action.shown;
            new.precondition = self.guards(&action.parameters, 0);
            new.precondition.extend(
                action
                    .precondition
                    .iter()
                    .map(|part| self.formula(part, depth)),
            );
            new.effects = self.effects(&action.effects, depth);
            new
        };
        self.version.actions.iter().map(action).collect()
    }

    pub(super) fn axioms(&self) -> Vec<Axiom> {
        let axiom = |axiom: &Axiom| {
            let depth = axiom.parameters.len();
            let mut body = self.guards(&axiom.parameters, 0);
            body.push(self.formula(&axiom.body, depth));
            Axiom {
                predicate: self.predicates[axiom.predicate.index()],
                parameters: untyped(depth),
                body: Formula::And(body),
                span: Span::default(),
            }
        };
        self.version.axioms.iter().map(axiom).collect()
    }

    /// The formulas of the constraints and preferences, each with a label for its role.
    pub(super) fn watched(&self) -> Vec<(String, Formula)> {
        let version = self.version;
        let closed = |variables: Vec<Variable>, formula: &Formula| {
            self.formula(&Formula::Forall(variables, Box::new(formula.clone())), 0)
        };
        let hard = version.constraints.iter().map(|it| ("", &[][..], it));
        let soft = (version.preferences.iter()).flat_map(|one| {
            one.constraints
                .iter()
                .map(|it| (&*one.name, &one.variables[..], it))
        });
        let mut found = Vec::new();
        for (name, outer, constraint) in hard.chain(soft) {
            for (position, formula) in constraint.formulas.iter().enumerate() {
                let label = format!("{name} {:?} {position}", constraint.modality);
                found.push((
                    label,
                    closed([outer, &constraint.variables].concat(), formula),
                ));
            }
        }
        for action in &version.actions {
            for preference in &action.preferences {
                let variables = [&action.parameters[..], &preference.variables].concat();
                found.push((
                    format!("{} {}", preference.name, action.name),
                    closed(variables, &preference.formula),
                ));
            }
        }
        found
    }
}
