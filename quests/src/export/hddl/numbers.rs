//! Takes numbers out of a hierarchical task, since its planners mostly take none.
//!
//! Each combination of values that the numbers can have becomes an object, and one fact says which
//! holds. Comparisons and changes become tables of facts that never change.

use super::amounts::{Amounts, Numbers, fluents, numeric_slots, slots_of, updates};
use super::names::{Names, fresh_variable};
use super::rewrite;
use questlab_pddl::hierarchy::{Callee, Hierarchy, Network};
use questlab_pddl::lifted::{
    Action, Atom, Comparator, Effect, Expression, Formula, GroundAtom, Model, ObjectId, SymbolId,
    Term, TypeId, Variable,
};

/// What stands for the combinations of values.
struct Combinations {
    /// The predicate for the present one.
    now: SymbolId,
    /// In the order of [`Numbers::reachable`].
    objects: Vec<ObjectId>,
    /// The variables for the combination before a step and after it.
    before: Variable,
    after: Variable,
}

struct Tabler<'m> {
    numbers: Numbers<'m>,
    plain: Model,
    names: &'m mut Names,
    /// `None` if no number changes.
    combinations: Option<Combinations>,
    is_too_large: bool,
}

/// The first few values, in the order of their names.
fn combination_name(model: &Model, amounts: &Amounts) -> String {
    let words = |(fluent, &bits): (&GroundAtom, &u64)| {
        let mut words = vec![model.function_name(fluent.symbol).to_string()];
        words.extend(
            fluent
                .objects
                .iter()
                .map(|&object| model.object_name(object).to_string()),
        );
        words.push(f64::from_bits(bits).to_string());
        words
    };
    let mut values: Vec<_> = amounts.iter().map(words).collect();
    values.sort();
    values.truncate(3);
    format!("with-{}", values.concat().join("-"))
}

impl Tabler<'_> {
    fn declare_combinations(&mut self, taken: &[Variable]) -> Option<()> {
        let model = &mut self.plain;
        let ty = model
            .add_type(&self.names.fresh("amounts"), TypeId::OBJECT)
            .ok()?;
        let mut objects = Vec::new();
        for amounts in &self.numbers.reachable {
            let name = self.names.fresh(&combination_name(model, amounts));
            objects.push(model.add_object(&name, ty).ok()?);
        }
        let before = fresh_variable("?amounts", ty, taken);
        let after = fresh_variable("?next-amounts", ty, taken);
        let now = model
            .add_predicate(&self.names.fresh("amounts-are"), vec![before.clone()])
            .ok()?;
        model.set_initial(
            GroundAtom {
                symbol: now,
                objects: vec![objects[0]],
            },
            true,
        );
        self.combinations = Some(Combinations {
            now,
            objects,
            before,
            after,
        });
        Some(())
    }

    /// A new predicate over these variables of `scope`. It holds for each of the bindings.
    fn add_table(
        &mut self,
        name: &str,
        scope: &[Variable],
        slots: &[usize],
        bindings: &[Vec<ObjectId>],
    ) -> Option<Formula> {
        let parameters = slots.iter().map(|&slot| scope[slot].clone()).collect();
        let symbol = self
            .plain
            .add_predicate(&self.names.fresh(name), parameters)
            .ok()?;
        let atom = Atom::new(symbol, slots.iter().copied().map(Term::Variable));
        for binding in bindings {
            self.plain.set_initial(atom.bind(binding), true);
        }
        Some(Formula::Atom(atom))
    }

    /// `before` is the slot of the present combination, which a comparison of changing numbers needs.
    fn comparison(
        &mut self,
        comparator: Comparator,
        sides: &[Expression; 2],
        scope: &[Variable],
        before: usize,
    ) -> Option<Formula> {
        let read = fluents(sides);
        let mut slots = slots_of(&read, scope);
        let bindings = self.numbers.bindings(&slots, scope);
        self.is_too_large |= bindings.is_none();
        let mut rows = bindings?;
        let reachable = &self.numbers.reachable;
        if self.numbers.can_change(&read) {
            slots.push(before);
            for mut binding in std::mem::take(&mut rows) {
                for (amounts, &object) in reachable.iter().zip(&self.combinations.as_ref()?.objects)
                {
                    binding[before] = object;
                    if self.numbers.holds(comparator, sides, &binding, amounts) {
                        rows.push(binding.clone());
                    }
                }
            }
        } else {
            rows.retain(|binding| {
                self.numbers
                    .holds(comparator, sides, binding, &reachable[0])
            });
        }
        self.add_table("comparison", scope, &slots, &rows)
    }

    fn reads_changing_numbers(&self, formula: &Formula) -> bool {
        let mut found = false;
        formula.walk(true, &mut |part, _| {
            if let Formula::Compare(_, sides, _) = part {
                found |= self.numbers.can_change(&fluents(&**sides));
            }
        });
        found
    }

    fn action(&mut self, action: &mut Action) -> Option<()> {
        let changes_numbers = !updates(&action.effects).is_empty();
        let mut reads_numbers = action
            .precondition
            .iter()
            .any(|it| self.reads_changing_numbers(it));
        for effect in &action.effects {
            effect.walk(&mut |effect| {
                if let Effect::When(condition, _) = effect {
                    reads_numbers |= self.reads_changing_numbers(condition);
                }
            });
        }
        let before = action.shown;
        let mut numeric = None;
        if changes_numbers || reads_numbers {
            let combinations = self.combinations.as_ref()?;
            let present = Atom::new(
                combinations.now,
                [action.add_parameter(combinations.before.clone())],
            );
            action
                .precondition
                .insert(0, Formula::Atom(present.clone()));
            if changes_numbers {
                let next = Atom::new(
                    combinations.now,
                    [action.add_parameter(combinations.after.clone())],
                );
                numeric = Some(action.clone());
                // The table of its changes has no row where these fail.
                action
                    .precondition
                    .retain(|condition| !matches!(condition, Formula::Compare(..)));
                action
                    .effects
                    .retain(|effect| !matches!(effect, Effect::Update(..)));
                action
                    .effects
                    .extend([Effect::Delete(present), Effect::Add(next)]);
            }
        }
        let replace = &mut |it, sides: &_, scope: &_| self.comparison(it, sides, scope, before);
        rewrite::conjunction(&mut action.precondition, &action.parameters, replace);
        rewrite::effects(&mut action.effects, &action.parameters, replace);
        if let Some(numeric) = numeric {
            action.precondition.push(self.changes(&numeric, before)?);
        }
        Some(())
    }

    /// The combination after the step has the slot that follows `before`.
    fn changes(&mut self, action: &Action, before: usize) -> Option<Formula> {
        let objects = &self.combinations.as_ref()?.objects;
        let mut slots = numeric_slots(action);
        let mut rows = Vec::new();
        for mut binding in self.numbers.bindings(&slots, &action.parameters)? {
            for (from, amounts) in self.numbers.reachable.iter().enumerate() {
                let after = self.numbers.after(action, &binding, amounts);
                if let Some(to) = after.and_then(|it| self.numbers.reachable.get_index_of(&it)) {
                    binding[before] = objects[from];
                    binding[before + 1] = objects[to];
                    rows.push(binding.clone());
                }
            }
        }
        slots.extend([before, before + 1]);
        self.add_table(
            &format!("{}-changes", action.name),
            &action.parameters,
            &slots,
            &rows,
        )
    }

    /// `actions` have their further parameters already.
    fn method(&mut self, network: &mut Network, actions: &[Action]) -> Option<()> {
        let before = network.variables.len();
        if network
            .precondition
            .iter()
            .any(|it| self.reads_changing_numbers(it))
        {
            let combinations = self.combinations.as_ref()?;
            let present = [add_variable(network, combinations.before.clone())];
            network
                .precondition
                .insert(0, Formula::Atom(Atom::new(combinations.now, present)));
        }
        let replace = &mut |it, sides: &_, scope: &_| self.comparison(it, sides, scope, before);
        rewrite::conjunction(&mut network.precondition, &network.variables, replace);
        for position in 0..network.subtasks.len() {
            let Callee::Action(action) = network.subtasks[position].callee else {
                continue;
            };
            let action = &actions[action.index()];
            for added in &action.parameters[network.subtasks[position].terms.len()..action.shown] {
                let variable = fresh_variable(&added.name, added.ty, &network.variables);
                let term = add_variable(network, variable);
                network.subtasks[position].terms.push(term);
            }
        }
        Some(())
    }
}

/// Adds a last variable. Those of quantifiers move up to make room.
pub(super) fn add_variable(network: &mut Network, variable: Variable) -> Term {
    let slot = network.variables.len();
    for formula in &mut network.precondition {
        formula.insert_slot(slot);
    }
    network.variables.push(variable);
    Term::Variable(slot)
}

/// Decides the comparisons that are the same in every state and for all objects.
pub(super) fn decide_constants(hierarchy: &mut Hierarchy) {
    let model = hierarchy.model.clone();
    let numbers = Numbers::new(&model);
    rewrite::all(hierarchy, &mut |comparator, sides, scope| {
        let read = fluents(sides);
        let is_constant = slots_of(&read, scope).is_empty() && !numbers.can_change(&read);
        let holds = || numbers.holds(comparator, sides, &[], &numbers.reachable[0]);
        is_constant.then(|| Formula::constant(holds()))
    });
}

/// `None` if the numbers take too many values, or cannot be tabled. A goal that reads them is left
/// out, so the methods must ask for it too.
pub(super) fn without_numbers(hierarchy: &Hierarchy, names: &mut Names) -> Option<Hierarchy> {
    let model = &hierarchy.model;
    if model.axioms.iter().any(|axiom| axiom.body.has_comparison()) {
        return None;
    }
    let mut numbers = Numbers::new(model);
    numbers.explore()?;
    let mut plain = hierarchy.clone();
    let mut taken: Vec<_> = model
        .actions
        .iter()
        .flat_map(|it| it.parameters.clone())
        .collect();
    rewrite::all(&mut plain, &mut |_, _, scope| {
        taken.extend_from_slice(scope);
        None
    });
    let mut actions = std::mem::take(&mut plain.model.actions);
    let mut tabler = Tabler {
        numbers,
        plain: plain.model,
        names,
        combinations: None,
        is_too_large: false,
    };
    if actions
        .iter()
        .any(|action| !updates(&action.effects).is_empty())
    {
        tabler.declare_combinations(&taken)?;
    }
    for action in &mut actions {
        tabler.action(action)?;
    }
    for method in plain.networks.methods.values_mut() {
        tabler.method(&mut method.network, &actions)?;
    }
    plain.model = tabler.plain;
    plain.model.actions = actions;
    plain
        .model
        .goal
        .retain(|condition| !condition.has_comparison());
    plain.model.functions.clear();
    plain.model.values.clear();
    (!tabler.is_too_large).then_some(plain)
}
