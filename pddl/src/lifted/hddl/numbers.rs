//! Takes numbers out of a hierarchical task, since its planners mostly take none.
//!
//! Each combination of values that the numbers can have becomes an object, and one fact says which
//! holds. Comparisons and changes become tables of facts that never change.

use super::amounts::{Binding, Numbers, fluents, numeric_parameters, updates, variables_of};
use super::{HierarchyBuilder, fresh_variable, rewrite};
use crate::lifted::{Action, Atom, Declaration, Effect, Expression, Formula, Typed};
use crate::number::Comparator;

struct Tabler<'w> {
    numbers: Numbers<'w>,
    plain: HierarchyBuilder,
    /// The type of the combinations, and the predicate for the present one.
    ty: String,
    now: String,
    /// The object for each combination.
    objects: Vec<String>,
    /// The variables for the combination before a step and after it.
    before: String,
    after: String,
    /// Whether a formula has read `before` since this was last asked.
    has_read: bool,
    is_too_large: bool,
}

fn call<'t>(name: &str, terms: impl IntoIterator<Item = &'t Typed>) -> Atom {
    Atom::new(name, terms.into_iter().map(|term| &*term.name))
}

impl Tabler<'_> {
    fn add_table(&mut self, name: &str, parameters: Vec<Typed>, rows: Vec<Vec<String>>) -> Formula {
        let name = self.plain.names.fresh(name);
        let atom = call(&name, &parameters);
        self.plain
            .world
            .facts
            .extend(rows.into_iter().map(|arguments| Atom { name: name.clone(), arguments }));
        self.plain.world.predicate(Declaration { name, parameters });
        Formula::Atom(atom)
    }

    fn row(&self, binding: &Binding<'_>, combinations: &[usize]) -> Vec<String> {
        let combinations = combinations.iter().map(|&index| self.objects[index].clone());
        binding.objects().map(String::from).chain(combinations).collect()
    }

    fn comparison(
        &mut self,
        comparator: Comparator,
        sides: &[Expression; 2],
        scope: &[Typed],
    ) -> Option<Formula> {
        let read: Vec<_> = sides.iter().flat_map(fluents).collect();
        let mut parameters = variables_of(&read, scope);
        let bindings = self.numbers.bindings(&parameters);
        self.is_too_large |= bindings.is_none();
        let is_fixed = !read.iter().any(|fluent| self.numbers.can_change(fluent));
        let mut rows = Vec::new();
        for binding in bindings? {
            let reachable =
                self.numbers.reachable.iter().take(if is_fixed { 1 } else { usize::MAX });
            for (index, amounts) in reachable.enumerate() {
                if self.numbers.holds(comparator, sides, &binding, amounts) {
                    rows.push(
                        self.row(
                            &binding,
                            if is_fixed { &[] } else { std::slice::from_ref(&index) },
                        ),
                    );
                }
            }
        }
        if !is_fixed {
            parameters.push(Typed::new(&self.before, &self.ty));
            self.has_read = true;
        }
        Some(self.add_table("comparison", parameters, rows))
    }

    /// Adds the parameter for the present numbers, if a formula has read it.
    fn bind(&mut self, head: &mut Declaration, precondition: &mut Vec<Formula>) {
        if std::mem::take(&mut self.has_read) {
            head.parameters.push(Typed::new(&self.before, &self.ty));
            precondition.insert(0, Formula::Atom(Atom::new(&self.now, [&*self.before])));
        }
    }

    /// `None` if it changes a number under `when` or `forall`.
    fn action(&mut self, old: &Action) -> Option<Action> {
        let mut action = old.clone();
        action.effects.retain(|effect| !matches!(effect, Effect::Update(..)));
        if !updates(&action.effects).is_empty() {
            return None;
        }
        let changes_numbers = action.effects.len() < old.effects.len();
        if changes_numbers {
            // The table of its changes has no row where these fail.
            action.precondition.retain(|condition| !matches!(condition, Formula::Compare(..)));
            self.has_read = true;
        }
        let scope = [&old.head.parameters[..], &old.variables].concat();
        let replace =
            &mut |comparator, sides: &_, scope: &_| self.comparison(comparator, sides, scope);
        rewrite::conjunction(&mut action.precondition, &scope, replace);
        rewrite::effects(&mut action.effects, &scope, replace);
        self.bind(&mut action.head, &mut action.precondition);
        if changes_numbers {
            action.precondition.push(self.changes(old)?);
            action.head.parameters.push(Typed::new(&self.after, &self.ty));
            action.effects.push(Effect::Delete(Atom::new(&self.now, [&*self.before])));
            action.effects.push(Effect::Add(Atom::new(&self.now, [&*self.after])));
        }
        Some(action)
    }

    fn changes(&mut self, action: &Action) -> Option<Formula> {
        let mut parameters = numeric_parameters(action);
        let mut rows = Vec::new();
        for binding in self.numbers.bindings(&parameters)? {
            for (from, before) in self.numbers.reachable.iter().enumerate() {
                let after = self.numbers.after(action, &binding, before);
                let to = after.and_then(|after| self.numbers.reachable.get_index_of(&after));
                rows.extend(to.map(|to| self.row(&binding, &[from, to])));
            }
        }
        parameters.extend([&self.before, &self.after].map(|name| Typed::new(name, &self.ty)));
        Some(self.add_table(&format!("{}-changes", action.head.name), parameters, rows))
    }
}

impl HierarchyBuilder {
    /// Decides the comparisons that are the same in every state and for all objects.
    pub(super) fn decide_constants(&mut self) {
        let world = self.world.clone();
        let numbers = Numbers::new(&world);
        let decide = &mut |comparator, sides: &[Expression; 2], scope: &[Typed]| {
            let read: Vec<_> = sides.iter().flat_map(fluents).collect();
            let is_constant = variables_of(&read, scope).is_empty()
                && !read.iter().any(|fluent| numbers.can_change(fluent));
            let holds =
                || numbers.holds(comparator, sides, &Binding::default(), &numbers.reachable[0]);
            is_constant.then(|| rewrite::constant(holds()))
        };
        self.rewrite(decide);
    }

    fn rewrite(&mut self, replace: &mut rewrite::Replace<'_>) {
        for action in &mut self.world.actions {
            let scope = [&action.head.parameters[..], &action.variables].concat();
            rewrite::conjunction(&mut action.precondition, &scope, replace);
            rewrite::effects(&mut action.effects, &scope, replace);
        }
        for method in &mut self.methods {
            rewrite::conjunction(&mut method.precondition, &method.head.parameters, replace);
        }
        for rule in &mut self.world.rules {
            rewrite::condition(&mut rule.body, &rule.head.parameters, replace);
        }
        rewrite::conjunction(&mut self.world.goal, &[], replace);
    }

    /// `None` if the numbers take too many values, or cannot be tabled. A goal that reads them is left
    /// out, so the methods must ask for it too.
    pub(super) fn without_numbers(&self) -> Option<Self> {
        let mut tabler = self.tabler()?;
        let mut actions = Vec::new();
        for action in &self.world.actions {
            actions.push(tabler.action(action)?);
        }
        let mut methods = self.methods.clone();
        for method in &mut methods {
            let replace =
                &mut |comparator, sides: &_, scope: &_| tabler.comparison(comparator, sides, scope);
            rewrite::conjunction(&mut method.precondition, &method.head.parameters, replace);
            tabler.bind(&mut method.head, &mut method.precondition);
            for call in &mut method.subtasks {
                let Some(action) = actions.iter().find(|action| action.head.name == call.name)
                else {
                    continue;
                };
                for added in &action.head.parameters[call.arguments.len()..] {
                    let taken = method.head.parameters.iter().map(|one| &*one.name);
                    let name = fresh_variable(&added.name, taken);
                    method.head.parameters.push(Typed::new(&name, &added.ty));
                    call.arguments.push(name);
                }
            }
        }
        let compares = |formula: &Formula| {
            let mut found = false;
            rewrite::condition(&mut formula.clone(), &[], &mut |_, _, _| {
                found = true;
                None
            });
            found
        };
        if tabler.is_too_large || self.world.rules.iter().any(|rule| compares(&rule.body)) {
            return None;
        }
        let Tabler { mut plain, ty, now, objects, before, .. } = tabler;
        if methods.iter().any(|method| method.head.parameters.iter().any(|one| one.ty == ty)) {
            plain
                .world
                .subtype(&ty, "object")
                .predicate(Declaration::new(&now, [(&*before, &*ty)]));
            plain.world.fact(Atom::new(&now, [&*objects[0]]));
            plain.world.constants.extend(objects.iter().map(|name| Typed::new(name, &ty)));
        }
        plain.world.goal.retain(|condition| !compares(condition));
        plain.world.actions = actions;
        plain.world.functions.clear();
        plain.world.values.clear();
        Some(Self { methods, ..plain })
    }

    fn tabler(&self) -> Option<Tabler<'_>> {
        let mut numbers = Numbers::new(&self.world);
        numbers.explore()?;
        let mut plain = self.clone();
        let mut objects = Vec::new();
        for amounts in &numbers.reachable {
            let value = |(key, &bits): (&Vec<String>, _)| {
                format!("{}-{}", key.join("-"), f64::from_bits(bits))
            };
            let values: Vec<_> = amounts.iter().take(3).map(value).collect();
            objects.push(plain.names.fresh(&format!("with-{}", values.join("-"))));
        }
        let mut taken = Vec::new();
        for action in &self.world.actions {
            taken.extend(action.head.parameters.iter().chain(&action.variables).cloned());
        }
        plain.rewrite(&mut |_, _, scope| {
            taken.extend_from_slice(scope);
            None
        });
        let variable = |wanted| fresh_variable(wanted, taken.iter().map(|one| &*one.name));
        Some(Tabler {
            ty: plain.names.fresh("amounts"),
            now: plain.names.fresh("amounts-are"),
            before: variable("?amounts"),
            after: variable("?next-amounts"),
            numbers,
            plain,
            objects,
            has_read: false,
            is_too_large: false,
        })
    }
}
