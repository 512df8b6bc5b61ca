//! Turns constraints and preferences into plain PDDL.
//!
//! Each formula that is watched becomes a derived fact. An action that may change it records, in facts
//! of their own, what the state before it showed. No constraint counts how long a formula stays as it
//! is, so the other actions need not. The last state is never recorded, so the goal looks at it too.

use bitvec::vec::BitVec;
use questlab_pddl::lifted::{
    Action, ActionPreference, Arithmetic, Atom, Axiom, Change, Constraint, Effect, Expression,
    Formula, GroundAtom, Modality, Model, Preference, Query, Signature, Span, Stated, SymbolId,
    Term, Variable,
};
use std::borrow::Cow;

/// The predicates that watch one constraint. Their arguments are all the variables in its scope.
struct Monitor {
    modality: Modality,
    /// One for each of the constraint's formulas.
    holds: Vec<SymbolId>,
    /// Its first memory: that the formula, or for `sometime-before` the second, has held. For
    /// `sometime-after`, that the second formula is still due.
    seen: SymbolId,
    /// For `at-most-once`, that the formula has stopped holding.
    over: SymbolId,
    /// That a preference was broken in an earlier state.
    broken: SymbolId,
    arity: usize,
    span: Span,
}

fn not(formula: Formula) -> Formula {
    Formula::Not(Box::new(formula))
}

fn for_all(variables: &[Variable], body: Formula) -> Formula {
    if variables.is_empty() {
        body
    } else {
        Formula::Forall(variables.into(), Box::new(body))
    }
}

/// The atoms that a constraint reads, and the fluents.
fn atoms_read(constraint: &Constraint) -> (Vec<&Atom>, Vec<&Atom>) {
    let mut facts = Vec::new();
    let mut fluents = Vec::new();
    for formula in &constraint.formulas {
        formula.walk(true, &mut |part, _| match part {
            Formula::Atom(atom) => facts.push(atom),
            Formula::Compare(_, sides, _) => {
                for side in sides.iter() {
                    side.for_each_fluent(&mut |fluent| fluents.push(fluent));
                }
            }
            _ => {}
        });
    }
    (facts, fluents)
}

/// When the action may change the constraint's formulas, as a condition on its parameters and on the
/// `arity` variables of the constraint's scope, which follow them. `None` if it never does.
fn may_change(
    action: &Action,
    constraint: &Constraint,
    arity: usize,
    derived: &BitVec,
) -> Option<Formula> {
    let (facts, fluents) = atoms_read(constraint);
    if facts.iter().any(|fact| derived[fact.symbol.index()]) {
        return Some(Formula::And(Vec::new()));
    }
    let parameters = action.parameters.len();
    // A quantified variable may be any object.
    let same_object = |(&read, &changed): (&Term, &Term)| match (read, changed) {
        (Term::Variable(slot), _) if slot >= arity => None,
        (_, Term::Variable(slot)) if slot >= parameters => None,
        (Term::Variable(slot), _) => Some([Term::Variable(parameters + slot), changed]),
        (Term::Object(_), _) => Some([read, changed]),
    };
    let mut ways = Vec::new();
    for effect in &action.effects {
        effect.walk(&mut |effect| {
            let (changed, candidates) = match effect {
                Effect::Add(atom) | Effect::Delete(atom) => (atom, &facts),
                Effect::Update(_, fluent, _) => (fluent, &fluents),
                Effect::When(..) | Effect::Forall(..) | Effect::Chance(_) => return,
            };
            for read in candidates
                .iter()
                .filter(|read| read.symbol == changed.symbol)
            {
                let pairs = read
                    .terms
                    .iter()
                    .zip(&changed.terms)
                    .filter_map(same_object);
                ways.push(Formula::And(
                    pairs.map(|pair| Formula::Equal(pair, read.span)).collect(),
                ));
            }
        });
    }
    (!ways.is_empty()).then_some(Formula::Or(ways))
}

/// A monitor's facts, within a scope where its variables start at a slot.
struct Facts<'m>(&'m Monitor, usize);

impl Facts<'_> {
    fn atom(&self, symbol: SymbolId) -> Atom {
        Atom {
            symbol,
            terms: (self.1..self.1 + self.0.arity)
                .map(Term::Variable)
                .collect(),
            span: self.0.span,
        }
    }

    fn is(&self, symbol: SymbolId) -> Formula {
        Formula::Atom(self.atom(symbol))
    }

    fn holds(&self, formula: usize) -> Formula {
        self.is(self.0.holds[formula])
    }

    fn records(&self) -> Vec<Effect> {
        let Monitor { seen, over, .. } = *self.0;
        let note =
            |condition, symbol| Effect::When(condition, vec![Effect::Add(self.atom(symbol))]);
        match self.0.modality {
            Modality::AtEnd | Modality::Always => Vec::new(),
            Modality::Sometime => vec![note(self.holds(0), seen)],
            Modality::AtMostOnce => vec![
                note(self.holds(0), seen),
                note(Formula::And(vec![self.is(seen), not(self.holds(0))]), over),
            ],
            Modality::SometimeBefore => vec![note(self.holds(1), seen)],
            Modality::SometimeAfter => vec![
                note(Formula::And(vec![self.holds(0), not(self.holds(1))]), seen),
                Effect::When(self.holds(1), vec![Effect::Delete(self.atom(seen))]),
            ],
        }
    }

    /// What must hold in every state, given the records of those before it.
    fn invariant(&self) -> Option<Formula> {
        match self.0.modality {
            Modality::Always => Some(self.holds(0)),
            Modality::AtMostOnce => Some(Formula::Or(vec![
                not(self.is(self.0.over)),
                not(self.holds(0)),
            ])),
            Modality::SometimeBefore => {
                Some(Formula::Or(vec![self.is(self.0.seen), not(self.holds(0))]))
            }
            Modality::AtEnd | Modality::Sometime | Modality::SometimeAfter => None,
        }
    }

    /// What must hold in the last state.
    fn ending(&self) -> Formula {
        let seen = self.is(self.0.seen);
        match (self.0.modality, self.invariant()) {
            (_, Some(invariant)) => Formula::And(vec![invariant, not(self.is(self.0.broken))]),
            (Modality::Sometime, _) => Formula::Or(vec![seen, self.holds(0)]),
            (Modality::SometimeAfter, _) => Formula::Or(vec![
                self.holds(1),
                Formula::And(vec![not(seen), not(self.holds(0))]),
            ]),
            _ => self.holds(0),
        }
    }
}

/// The same plans, with no constraint. Preferences are left out, as they forbid nothing.
pub(super) fn without_constraints(model: &Model) -> Cow<'_, Model> {
    let single_values = single_value_constraints(model);
    if !model.has_constraints() && single_values.is_empty() {
        return Cow::Borrowed(model);
    }
    let mut model = model.clone();
    model.preferences.clear();
    for action in &mut model.actions {
        action.preferences.clear();
    }
    for constraint in std::mem::take(&mut model.constraints)
        .iter()
        .chain(&single_values)
    {
        let monitor = watch(&mut model, &constraint.variables, constraint, true);
        let ending = for_all(&constraint.variables, Facts(&monitor, 0).ending());
        model.goal.extend(ending.into_conjuncts());
    }
    Cow::Owned(model)
}

/// A step may not give an object fluent two values. Most cannot, and need no watching.
fn single_value_constraints(model: &Model) -> Vec<Constraint> {
    let mut at_risk = Vec::new();
    for action in &model.actions {
        let mut assigned = Vec::new();
        for effect in &action.effects {
            let copies = if matches!(effect, Effect::Add(_)) {
                1
            } else {
                2
            };
            effect.walk(&mut |effect| match effect {
                Effect::Add(atom) if model.predicates[atom.symbol.index()].is_function => {
                    assigned.extend(std::iter::repeat_n(atom.symbol, copies));
                }
                _ => {}
            });
        }
        assigned.sort_unstable();
        at_risk.extend(
            assigned
                .windows(2)
                .filter(|pair| pair[0] == pair[1])
                .map(|pair| pair[0]),
        );
    }
    at_risk.sort_unstable();
    at_risk.dedup();
    let constraint = |symbol: SymbolId| {
        let Signature {
            parameters, span, ..
        } = model.predicates[symbol.index()].clone();
        let last = parameters.len() - 1;
        let has = |value| {
            Formula::Atom(Atom {
                symbol,
                terms: (0..last).chain([value]).map(Term::Variable).collect(),
                span,
            })
        };
        let differ = not(Formula::Equal([last, last + 1].map(Term::Variable), span));
        let variables = [&parameters[..], &parameters[last..]].concat();
        let two_values = Formula::Exists(
            variables,
            Box::new(Formula::And(vec![has(last), has(last + 1), differ])),
        );
        Constraint {
            variables: Vec::new(),
            modality: Modality::Always,
            formulas: vec![not(two_values)],
            span,
        }
    };
    at_risk.into_iter().map(constraint).collect()
}

fn new_predicate(model: &mut Model, role: &str, parameters: &[Variable], span: Span) -> SymbolId {
    // No name that was read has a bracket.
    let name = format!("[{role}-{}]", model.predicates.len());
    let signature = Signature {
        parameters: parameters.into(),
        is_function: false,
        attitude: None,
        span,
    };
    SymbolId::new(model.predicates.insert_full(name.into(), signature).0)
}

/// Has the actions keep the records of a constraint. A hard one also blocks them once broken.
fn watch(model: &mut Model, scope: &[Variable], constraint: &Constraint, is_hard: bool) -> Monitor {
    let span = constraint.span;
    let mut holds = Vec::new();
    for formula in &constraint.formulas {
        let predicate = new_predicate(model, "holds", scope, span);
        model.axioms.push(Axiom {
            predicate,
            parameters: scope.into(),
            body: formula.clone(),
            span,
        });
        holds.push(predicate);
    }
    let [seen, over, broken] =
        ["seen", "over", "broken"].map(|role| new_predicate(model, role, scope, span));
    let monitor = Monitor {
        modality: constraint.modality,
        holds,
        seen,
        over,
        broken,
        arity: scope.len(),
        span,
    };
    let kept = Facts(&monitor, 0)
        .invariant()
        .filter(|_| is_hard)
        .map(|invariant| as_one_fact(model, scope, invariant, span));
    let derived = model.derived_predicates();
    for action in &mut model.actions {
        action.precondition.extend(kept.clone());
        let facts = Facts(&monitor, action.parameters.len());
        let mut records = facts.records();
        if let Some(invariant) = facts.invariant().filter(|_| !is_hard) {
            records.push(Effect::When(
                not(invariant),
                vec![Effect::Add(facts.atom(broken))],
            ));
        }
        let change = may_change(action, constraint, scope.len(), &derived);
        if let Some(change) = change.filter(|_| !records.is_empty()) {
            action.effects.push(Effect::Forall(
                scope.into(),
                vec![Effect::When(change, records)],
            ));
        }
    }
    monitor
}

/// That the formula holds for all values of the variables, as one derived fact that all operators share.
fn as_one_fact(model: &mut Model, scope: &[Variable], formula: Formula, span: Span) -> Formula {
    if scope.is_empty() {
        return formula;
    }
    let predicate = new_predicate(model, "kept", &[], span);
    model.axioms.push(Axiom {
        predicate,
        parameters: Vec::new(),
        body: for_all(scope, formula),
        span,
    });
    Formula::Atom(Atom {
        symbol: predicate,
        terms: Vec::new(),
        span,
    })
}

/// A new fluent that starts at 0, and the effect that adds 1 to it.
pub(super) fn new_counter(model: &mut Model, span: Span) -> (Query, Effect) {
    let name = format!("[count-{}]", model.functions.len());
    let signature = Signature {
        parameters: Vec::new(),
        is_function: false,
        attitude: None,
        span,
    };
    let symbol = SymbolId::new(model.functions.insert_full(name.into(), signature).0);
    model.values.insert(
        GroundAtom {
            symbol,
            objects: Vec::new(),
        },
        Stated { value: 0.0, span },
    );
    let atom = Atom {
        symbol,
        terms: Vec::new(),
        span,
    };
    let count = Effect::Update(
        Change::By(Arithmetic::Add),
        atom.clone(),
        Expression::Number(1.0),
    );
    (Query::of_value(Expression::Fluent(atom), span), count)
}

/// A formula that is true or else false. A comparison of an undefined number is neither, so it
/// goes through a derived fact.
fn is_met(
    model: &mut Model,
    action: &Action,
    preference: &ActionPreference,
    span: Span,
) -> Formula {
    if !preference.formula.has_comparison() {
        return preference.formula.clone();
    }
    let parameters = [&action.parameters[..], &preference.variables].concat();
    let predicate = new_predicate(model, "met", &parameters, span);
    let terms = (0..parameters.len()).map(Term::Variable).collect();
    // It is read only where the action applies, so these keep its instances few.
    let guards = action
        .precondition
        .iter()
        .filter(|part| matches!(part, Formula::Atom(_)));
    let body = Formula::And(guards.chain([&preference.formula]).cloned().collect());
    model.axioms.push(Axiom {
        predicate,
        parameters,
        body,
        span,
    });
    Formula::Atom(Atom {
        symbol: predicate,
        terms,
        span,
    })
}

/// Watches the preferences of this name. The queries add up to their violations at the end.
pub(super) fn count_violations(model: &mut Model, name: &str, span: Span) -> Vec<Query> {
    let (counter, count) = new_counter(model, span);
    for position in 0..model.actions.len() {
        let action = model.actions[position].clone();
        for preference in action
            .preferences
            .iter()
            .filter(|preference| &*preference.name == name)
        {
            let when_unmet = Effect::When(
                not(is_met(model, &action, preference, span)),
                vec![count.clone()],
            );
            model.actions[position].effects.push(Effect::Forall(
                preference.variables.clone(),
                vec![when_unmet],
            ));
        }
    }
    let mut queries = vec![counter];
    let named = model
        .preferences
        .iter()
        .filter(|preference| &*preference.name == name);
    for Preference {
        variables,
        constraints,
        ..
    } in named.cloned().collect::<Vec<_>>()
    {
        let mut kept = Vec::new();
        for constraint in &constraints {
            let monitor = watch(
                model,
                &[&variables[..], &constraint.variables].concat(),
                constraint,
                false,
            );
            kept.push(for_all(&constraint.variables, Facts(&monitor, 0).ending()));
        }
        queries.push(Query {
            variables,
            condition: not(Formula::And(kept)),
            value: Expression::Number(1.0),
            span,
        });
    }
    queries
}
