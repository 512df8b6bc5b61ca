//! The instances of actions that come nearest to applying.

use super::Reach;
use super::need::Need;
use questlab_pddl::lifted::{
    Action, Atom, Change, Effect, Expression, Formula, GroundAtom, ObjectId, Term, Variable,
};
use std::cell::Cell;

/// The bindings that one diagnosis may try, and that one schema may.
const MAX_STEPS: usize = 3_000_000;
const MAX_SCHEMA_STEPS: usize = 100_000;
const MAX_WAYS: usize = 64;

/// An instance of an action or rule, and those of its conditions that cannot hold.
#[derive(Clone, Debug)]
pub(crate) struct Way<'m> {
    pub(crate) step: String,
    /// The values of the parameters that the step shows.
    pub(crate) arguments: Vec<ObjectId>,
    pub(crate) unmet: Vec<Need<'m>>,
    /// All its conditions, if none is unmet alone.
    pub(super) together: Vec<Need<'m>>,
}

/// Variables, and conditions that each see so many of them.
#[derive(Clone)]
struct Schema<'m> {
    name: String,
    shown: usize,
    variables: Vec<&'m Variable>,
    conditions: Vec<(&'m Formula, usize)>,
}

pub(crate) struct Regressor<'r, 'm> {
    reach: &'r Reach<'m>,
    steps: Cell<usize>,
}

impl<'m> Schema<'m> {
    fn of(action: &'m Action) -> Self {
        let depth = action.parameters.len();
        let conditions = action
            .precondition
            .iter()
            .map(|formula| (formula, depth))
            .collect();
        Self {
            name: action.name.to_string(),
            shown: action.shown,
            variables: action.parameters.iter().collect(),
            conditions,
        }
    }

    fn require(&mut self, condition: &'m Formula) {
        match condition {
            Formula::And(parts) => {
                for part in parts {
                    self.require(part);
                }
            }
            _ => self.conditions.push((condition, self.variables.len())),
        }
    }

    /// Visits the atom that `helps` picks from an effect, with all that the effect depends on.
    fn achievers(
        &self,
        effects: &'m [Effect],
        helps: &impl Fn(&'m Effect) -> Option<&'m Atom>,
        visit: &mut impl FnMut(&Self, &'m Atom),
    ) {
        for effect in effects {
            match effect {
                Effect::When(condition, inner) => {
                    let mut within = self.clone();
                    within.require(condition);
                    within.achievers(inner, helps, visit);
                }
                Effect::Chance(branches) => {
                    for branch in branches {
                        self.achievers(&branch.effects, helps, visit);
                    }
                }
                Effect::Forall(variables, inner) => {
                    let mut within = self.clone();
                    within.variables.extend(variables);
                    within.achievers(inner, helps, visit);
                }
                _ => {
                    if let Some(atom) = helps(effect) {
                        visit(self, atom);
                    }
                }
            }
        }
    }
}

/// The atom that an effect gives this value, if it does so.
fn setting(effect: &Effect, value: bool) -> Option<&Atom> {
    match effect {
        Effect::Add(atom) if value => Some(atom),
        Effect::Delete(atom) if !value => Some(atom),
        _ => None,
    }
}

/// A depth-first walk over the bindings of a schema that leave exactly so many conditions unmet.
struct Walk<'w, 'm> {
    reach: &'w Reach<'m>,
    schema: &'w Schema<'m>,
    values: &'w [&'w [ObjectId]],
    /// The conditions that can be judged once so many variables are bound.
    ready: Vec<Vec<(&'m Formula, usize)>>,
    binding: Vec<ObjectId>,
    unmet: Vec<Need<'m>>,
    ways: Vec<Way<'m>>,
    steps: usize,
}

impl Walk<'_, '_> {
    fn descend(&mut self, bound: usize, wanted_unmet: usize) {
        let before = self.unmet.len();
        self.steps += 1;
        let judged = self.ready[bound]
            .iter()
            .filter(|&&(formula, depth)| !self.reach.can_be(true, formula, &self.binding[..depth]));
        self.unmet.extend(
            judged.map(|&(formula, depth)| Need::new(formula, true, &self.binding[..depth])),
        );
        match self
            .values
            .get(bound)
            .filter(|_| self.unmet.len() <= wanted_unmet)
        {
            Some(values) => {
                for &object in *values {
                    if self.ways.len() < MAX_WAYS && self.steps < MAX_SCHEMA_STEPS {
                        self.binding[bound] = object;
                        self.descend(bound + 1, wanted_unmet);
                    }
                }
            }
            None if self.unmet.len() == wanted_unmet => {
                let arguments = self.binding[..self.schema.shown].to_vec();
                let step = self.reach.model.call_text(&self.schema.name, &arguments);
                let conditions = self
                    .schema
                    .conditions
                    .iter()
                    .filter(|_| self.unmet.is_empty());
                let together = conditions
                    .map(|&(formula, depth)| Need::new(formula, true, &self.binding[..depth]))
                    .collect();
                self.ways.push(Way {
                    step,
                    arguments,
                    unmet: self.unmet.clone(),
                    together,
                });
            }
            None => {}
        }
        self.unmet.truncate(before);
    }
}

impl<'r, 'm> Regressor<'r, 'm> {
    pub(crate) fn new(reach: &'r Reach<'m>) -> Self {
        Self {
            reach,
            steps: Cell::new(0),
        }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.steps.get() > MAX_STEPS
    }

    /// The instances with the fewest unmet conditions, and then those with one more.
    fn nearest(&self, schema: &Schema<'m>, fixed: &[Option<ObjectId>]) -> Vec<Way<'m>> {
        let values = schema.variables.iter().zip(fixed).map(|(variable, fixed)| {
            let members = self.reach.initial.members(variable.ty);
            fixed.map_or(members, |object| {
                members
                    .binary_search(&object)
                    .map_or(&[], |at| &members[at..=at])
            })
        });
        let values: Vec<_> = values.collect();
        let Some(binding) = values
            .iter()
            .map(|values| values.first().copied())
            .collect()
        else {
            return Vec::new();
        };
        let mut ready = vec![Vec::new(); values.len() + 1];
        for &(formula, depth) in &schema.conditions {
            let open = formula.terms().into_iter().filter_map(|term| match term {
                Term::Variable(slot) if slot < depth && values[slot].len() > 1 => Some(slot + 1),
                _ => None,
            });
            ready[open.max().unwrap_or(0)].push((formula, depth));
        }
        let mut walk = Walk {
            reach: self.reach,
            schema,
            values: &values,
            ready,
            binding,
            unmet: Vec::new(),
            ways: Vec::new(),
            steps: 0,
        };
        for unmet in 0..=schema.conditions.len() {
            let is_last = !walk.ways.is_empty();
            walk.descend(0, unmet);
            self.steps
                .set(self.steps.get() + std::mem::take(&mut walk.steps));
            if is_last || self.is_spent() {
                break;
            }
        }
        walk.ways
    }

    /// The instance of an action, with these first arguments, that comes nearest to applying.
    pub(crate) fn nearest_instance(
        &self,
        action: &'m Action,
        arguments: &[ObjectId],
    ) -> Option<Way<'m>> {
        let fixed: Vec<_> = (0..action.parameters.len())
            .map(|slot| arguments.get(slot).copied())
            .collect();
        let ways = self.nearest(&Schema::of(action), &fixed).into_iter();
        let added = self.reach.model.added_predicates();
        // What an action could mend is nearer than what only `:init` could, or nothing.
        let distance = |need: &Need<'_>| match need.formula {
            Formula::Equal(..) => 9,
            Formula::Atom(atom) if !added.contains(&atom.symbol) => 4,
            _ => 3,
        };
        ways.min_by_key(|way| way.unmet.iter().map(distance).sum::<usize>())
    }

    /// Visits each effect that could be on `target`, with the values that this gives its variables.
    fn for_each_achiever(
        &self,
        target: &GroundAtom,
        helps: impl Fn(&'m Effect) -> Option<&'m Atom>,
        mut visit: impl FnMut(&Schema<'m>, &[Option<ObjectId>]),
    ) {
        for action in &self.reach.model.actions {
            Schema::of(action).achievers(&action.effects, &helps, &mut |schema, atom| {
                let mut fixed = vec![None; schema.variables.len()];
                let mut pairs = atom.terms.iter().zip(&target.objects);
                let matches = atom.symbol == target.symbol
                    && pairs.all(|(term, object)| match *term {
                        Term::Variable(slot) => fixed[slot].get_or_insert(*object) == object,
                        Term::Object(constant) => constant == *object,
                    });
                if matches {
                    visit(schema, &fixed);
                }
            });
        }
    }

    fn ways_to_change(
        &self,
        target: &GroundAtom,
        helps: impl Fn(&'m Effect) -> Option<&'m Atom>,
    ) -> Vec<Way<'m>> {
        let mut ways = Vec::new();
        self.for_each_achiever(target, helps, |schema, fixed| {
            ways.extend(self.nearest(schema, fixed))
        });
        ways
    }

    /// An action that would give a fact the wanted value but for the type of a variable, and why.
    pub(super) fn misfit(&self, fact: &GroundAtom, wanted: bool) -> Option<(String, String)> {
        let model = self.reach.model;
        let mut found = None;
        self.for_each_achiever(
            fact,
            |effect| setting(effect, wanted),
            |schema, fixed| {
                for (variable, fixed) in schema.variables.iter().zip(fixed) {
                    let members = self.reach.initial.members(variable.ty);
                    let ty = model.type_name(variable.ty);
                    let why = match *fixed {
                        _ if members.is_empty() => {
                            format!("no object has the type `{ty}` of its {}", variable.name)
                        }
                        Some(object) if !members.contains(&object) => {
                            format!(
                                "`{}` does not have the type `{ty}` of its {}",
                                model.object_name(object),
                                variable.name
                            )
                        }
                        _ => continue,
                    };
                    found.get_or_insert((schema.name.clone(), why));
                }
            },
        );
        found
    }

    /// The nearest ways in which actions and rules could give a fact the wanted value.
    pub(super) fn ways_to(&self, fact: &GroundAtom, wanted: bool) -> Vec<Way<'m>> {
        let mut ways = self.ways_to_change(fact, |effect| setting(effect, wanted));
        for axiom in self
            .reach
            .model
            .axioms
            .iter()
            .filter(|axiom| axiom.predicate == fact.symbol)
        {
            let need = vec![Need::new(&axiom.body, wanted, &fact.objects)];
            let (unmet, together) = if self.reach.can(&need[0]) {
                (Vec::new(), need)
            } else {
                (need, Vec::new())
            };
            ways.push(Way {
                step: "its rule".into(),
                arguments: Vec::new(),
                unmet,
                together,
            });
        }
        ways
    }

    /// The nearest ways in which actions could move a comparison towards holding.
    pub(super) fn ways_towards(&self, need: &Need<'m>) -> Vec<Way<'m>> {
        let mut ways = Vec::new();
        for fluent in need.fluents() {
            let direction = self.reach.helpful_direction(need, &fluent);
            let has_value = !self.reach.fluent_range(&fluent).is_empty();
            ways.extend(self.ways_to_change(&fluent, |effect| {
                let Effect::Update(change, atom, operand) = effect else {
                    return None;
                };
                // An amount that is not plainly negative is taken to be positive, as nearly all are.
                let flip = if matches!(operand, Expression::Number(amount) if *amount < 0.0) {
                    -1.0
                } else {
                    1.0
                };
                let is_wrong_way = change
                    .sign()
                    .zip(direction)
                    .is_some_and(|(sign, wanted)| flip * sign != wanted);
                (!is_wrong_way && (has_value || *change == Change::Assign)).then_some(atom)
            }));
        }
        ways
    }
}
