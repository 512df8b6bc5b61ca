//! The model as a Datalog program whose least model holds all that can happen.
//!
//! Relation `n` is predicate `n`. Further relations hold the instances of actions, effects, rules
//! and queries. Leaving a condition out only adds tuples, so whatever is hard to express is left
//! out, and tested when the tuples are instantiated.

use super::budget::Subject;
use super::nnf::{Mode, Nnf};
use bitvec::vec::BitVec;
use questlab_pddl::lifted::{Atom, Branch, Effect, Model, Query, Term, TypeId, Variable};

/// A conjunction of disjunctions is multiplied out up to this many rules, and no further.
const MAX_ALTERNATIVES: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Pattern {
    pub(super) relation: usize,
    pub(super) terms: Vec<Term>,
}

#[derive(Clone, Debug)]
pub(super) enum Filter {
    Equal([Term; 2], bool),
    /// A fact that nothing changes must be false.
    Absent(Pattern),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Body {
    pub(super) atoms: Vec<Pattern>,
    pub(super) filters: Vec<Filter>,
}

pub(super) struct Clause {
    pub(super) subject: Subject,
    pub(super) types: Vec<TypeId>,
    pub(super) body: Body,
    /// The first head mentions every variable that the others do.
    pub(super) heads: Vec<Pattern>,
}

/// A branch of an effect of chance.
#[derive(Clone, Copy)]
pub(super) struct Pick<'m> {
    pub(super) branches: &'m [Branch],
    pub(super) branch: usize,
    /// The number of variables around the effect. It is decided once for each binding of them.
    pub(super) scope: usize,
}

/// Effects that share their quantified variables, their condition and their branches.
pub(super) struct EffectGroup<'m> {
    /// The bindings of the parameters and quantified variables, if there are any of the latter.
    pub(super) relation: Option<usize>,
    pub(super) condition: Nnf<'m>,
    /// From the outermost.
    pub(super) picks: Vec<Pick<'m>>,
    /// Adds, deletes and updates.
    pub(super) effects: Vec<&'m Effect>,
}

/// What stands around an effect.
#[derive(Clone)]
struct Context<'m> {
    types: Vec<TypeId>,
    condition: Nnf<'m>,
    picks: Vec<Pick<'m>>,
}

/// A condition, and the relation of the bindings under which it may hold.
pub(super) struct Schema<'m> {
    pub(super) relation: usize,
    pub(super) condition: Nnf<'m>,
}

pub(super) struct Program<'m> {
    pub(super) arities: Vec<usize>,
    pub(super) clauses: Vec<Clause>,
    pub(super) changing: BitVec,
    pub(super) actions: Vec<(Schema<'m>, Vec<EffectGroup<'m>>)>,
    pub(super) axioms: Vec<Schema<'m>>,
    pub(super) queries: Vec<(Schema<'m>, &'m Query)>,
    subject: Subject,
}

impl Pattern {
    fn of(atom: &Atom) -> Self {
        Self {
            relation: atom.symbol.index(),
            terms: atom.terms.clone(),
        }
    }

    fn of_scope(relation: usize, variables: usize) -> Self {
        Self {
            relation,
            terms: (0..variables).map(Term::Variable).collect(),
        }
    }
}

impl Body {
    fn binds(&self, slot: usize) -> bool {
        self.atoms
            .iter()
            .any(|atom| atom.terms.contains(&Term::Variable(slot)))
    }

    fn extend(&mut self, other: &Self) {
        self.atoms.extend_from_slice(&other.atoms);
        self.filters.extend_from_slice(&other.filters);
    }
}

fn types_of(variables: &[Variable]) -> Vec<TypeId> {
    variables.iter().map(|variable| variable.ty).collect()
}

fn added(effects: &[&Effect]) -> Vec<Pattern> {
    let atoms = effects.iter().filter_map(|e| {
        if let Effect::Add(atom) = e {
            Some(atom)
        } else {
            None
        }
    });
    atoms.map(Pattern::of).collect()
}

fn simple(effects: &[Effect]) -> Vec<&Effect> {
    effects
        .iter()
        .filter(|effect| {
            !matches!(
                effect,
                Effect::When(..) | Effect::Forall(..) | Effect::Chance(_)
            )
        })
        .collect()
}

impl<'m> Program<'m> {
    pub(super) fn new(model: &'m Model, queries: &'m [Query]) -> Self {
        let mut program = Self {
            arities: model
                .predicates
                .values()
                .map(|found| found.parameters.len())
                .collect(),
            clauses: Vec::new(),
            changing: model.changing_predicates(),
            actions: Vec::new(),
            axioms: Vec::new(),
            queries: Vec::new(),
            subject: Subject::Formula(None),
        };
        for (index, action) in model.actions.iter().enumerate() {
            program.subject = Subject::Action(index);
            let types = types_of(&action.parameters);
            let effects = simple(&action.effects);
            let precondition = Nnf::conjunction(&action.precondition, types.len());
            let schema = program.schema(&types, precondition, added(&effects));
            let always = Nnf::Junction(Mode::All, Vec::new());
            let mut groups = vec![EffectGroup {
                relation: None,
                condition: always.clone(),
                picks: Vec::new(),
                effects,
            }];
            let instance = Pattern::of_scope(schema.relation, types.len());
            let context = Context {
                types,
                condition: always,
                picks: Vec::new(),
            };
            program.nested_effects(&instance, &context, &action.effects, &mut groups);
            program.actions.push((schema, groups));
        }
        for (index, axiom) in model.axioms.iter().enumerate() {
            program.subject = Subject::Axiom(index);
            let types = types_of(&axiom.parameters);
            let head = Pattern::of_scope(axiom.predicate.index(), types.len());
            let schema = program.schema(&types, Nnf::new(&axiom.body, types.len()), vec![head]);
            program.axioms.push(schema);
        }
        for query in queries {
            program.subject = Subject::Formula(Some(query.span));
            let types = types_of(&query.variables);
            let schema =
                program.schema(&types, Nnf::new(&query.condition, types.len()), Vec::new());
            program.queries.push((schema, query));
        }
        program
    }

    fn relation(&mut self, arity: usize) -> usize {
        self.arities.push(arity);
        self.arities.len() - 1
    }

    fn add_clauses(&mut self, types: &[TypeId], bodies: Vec<Body>, heads: &[Pattern]) {
        let subject = self.subject;
        let clause = |body| Clause {
            subject,
            types: types.into(),
            body,
            heads: heads.into(),
        };
        self.clauses.extend(bodies.into_iter().map(clause));
    }

    fn schema(
        &mut self,
        types: &[TypeId],
        condition: Nnf<'m>,
        mut heads: Vec<Pattern>,
    ) -> Schema<'m> {
        let relation = self.relation(types.len());
        heads.insert(0, Pattern::of_scope(relation, types.len()));
        let bodies = self.alternatives(&condition, types);
        self.add_clauses(types, bodies, &heads);
        Schema {
            relation,
            condition,
        }
    }

    fn nested_effects(
        &mut self,
        instance: &Pattern,
        outer: &Context<'m>,
        effects: &'m [Effect],
        groups: &mut Vec<EffectGroup<'m>>,
    ) {
        for effect in effects {
            match effect {
                Effect::When(condition, inner) => {
                    let parts = [
                        outer.condition.clone(),
                        Nnf::new(condition, outer.types.len()),
                    ];
                    let context = Context {
                        condition: Nnf::junction(Mode::All, parts),
                        ..outer.clone()
                    };
                    self.group(instance, context, inner, groups);
                }
                Effect::Forall(variables, inner) => {
                    let mut context = outer.clone();
                    context.types.extend(types_of(variables));
                    self.group(instance, context, inner, groups);
                }
                Effect::Chance(branches) => {
                    for (branch, Branch { effects, .. }) in branches.iter().enumerate() {
                        let mut context = outer.clone();
                        context.picks.push(Pick {
                            branches,
                            branch,
                            scope: outer.types.len(),
                        });
                        self.group(instance, context, effects, groups);
                    }
                }
                Effect::Add(_) | Effect::Delete(_) | Effect::Update(..) => {}
            }
        }
    }

    fn group(
        &mut self,
        instance: &Pattern,
        context: Context<'m>,
        inner: &'m [Effect],
        groups: &mut Vec<EffectGroup<'m>>,
    ) {
        self.nested_effects(instance, &context, inner, groups);
        let Context {
            types,
            condition,
            picks,
        } = context;
        let effects = simple(inner);
        if effects.is_empty() {
            return;
        }
        let mut heads = added(&effects);
        let relation = (types.len() > instance.terms.len()).then(|| self.relation(types.len()));
        if relation.is_some() || heads.len() > 1 {
            let relation = relation.unwrap_or_else(|| self.relation(types.len()));
            heads.insert(0, Pattern::of_scope(relation, types.len()));
        }
        if !heads.is_empty() {
            let mut bodies = self.alternatives(&condition, &types);
            for body in &mut bodies {
                body.atoms.push(instance.clone());
            }
            self.add_clauses(&types, bodies, &heads);
        }
        groups.push(EffectGroup {
            relation,
            condition,
            picks,
            effects,
        });
    }

    /// Bodies of which at least one holds wherever `condition` does.
    fn alternatives(&mut self, condition: &Nnf<'m>, types: &[TypeId]) -> Vec<Body> {
        let filter = |filter| {
            vec![Body {
                atoms: Vec::new(),
                filters: vec![filter],
            }]
        };
        match condition {
            Nnf::Atom(atom, true) => {
                vec![Body {
                    atoms: vec![Pattern::of(atom)],
                    filters: Vec::new(),
                }]
            }
            Nnf::Atom(atom, false) if !self.changing[atom.symbol.index()] => {
                filter(Filter::Absent(Pattern::of(atom)))
            }
            Nnf::Equal(terms, equal) => filter(Filter::Equal(*terms, *equal)),
            Nnf::Junction(Mode::Any, parts) => {
                let all: Vec<_> = parts
                    .iter()
                    .flat_map(|part| self.alternatives(part, types))
                    .collect();
                let is_free = |body: &Body| body.atoms.is_empty() && body.filters.is_empty();
                if all.iter().any(is_free) {
                    vec![Body::default()]
                } else {
                    all
                }
            }
            Nnf::Junction(Mode::All, parts) => {
                let mut product = vec![Body::default()];
                for part in parts {
                    let options = self.alternatives(part, types);
                    if let [only] = &options[..] {
                        for body in &mut product {
                            body.extend(only);
                        }
                    } else if product.len() == 1
                        || product.len() * options.len() <= MAX_ALTERNATIVES
                    {
                        let pairs = product
                            .iter()
                            .flat_map(|a| options.iter().map(move |b| (a, b)));
                        let join = |(left, right): (&Body, &Body)| {
                            let mut body = left.clone();
                            body.extend(right);
                            body
                        };
                        product = pairs.map(join).collect();
                    }
                }
                product
            }
            Nnf::Quantified {
                mode: Mode::Any,
                slot,
                ty,
                body,
            } => self.project(*slot, *ty, body, types),
            _ => vec![Body::default()],
        }
    }

    /// Stands a new relation in for `exists`, so that its witnesses are not multiplied with the
    /// rest of the body.
    fn project(&mut self, slot: usize, ty: TypeId, body: &Nnf<'m>, outer: &[TypeId]) -> Vec<Body> {
        // Slots between the outer scope and this one belong to quantifiers that were moved aside.
        let mut types = outer.to_vec();
        types.resize(slot, TypeId::OBJECT);
        types.push(ty);
        let bodies = self.alternatives(body, &types);
        let shared = (0..slot).filter(|&outer| bodies.iter().all(|body| body.binds(outer)));
        let terms: Vec<_> = shared.map(Term::Variable).collect();
        if bodies.is_empty() {
            return bodies;
        }
        let head = Pattern {
            relation: self.relation(terms.len()),
            terms,
        };
        self.add_clauses(&types, bodies, std::slice::from_ref(&head));
        vec![Body {
            atoms: vec![head],
            filters: Vec::new(),
        }]
    }
}
