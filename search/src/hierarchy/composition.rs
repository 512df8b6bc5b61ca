//! A hierarchy as a classical task, for a heuristic to relax (after Höller et al. 2018).
//!
//! A fact says of each action and task that it is done. A method is an action that needs its subtasks
//! done, in any order, and the goal is to have done the initial tasks.

use questlab_pddl::hierarchy::{Callee, Hierarchy, Subtask, TaskId};
use questlab_pddl::lifted::{
    Action, ActionId, Atom, Effect, Formula, Model, Signature, SymbolId, Term, Variable,
};

/// The facts for the actions follow the model's predicates, then those for the tasks.
fn done(Hierarchy { model, .. }: &Hierarchy, callee: Callee, terms: &[Term]) -> Atom {
    let position = match callee {
        Callee::Action(action) => action.index(),
        Callee::Task(task) => model.actions.len() + task.index(),
    };
    Atom::new(
        SymbolId::new(model.predicates.len() + position),
        terms.iter().copied(),
    )
}

/// The action or task of which a predicate says that it is done, if it is such a one.
pub(super) fn callee_of(hierarchy: &Hierarchy, predicate: SymbolId) -> Option<Callee> {
    let position = predicate
        .index()
        .checked_sub(hierarchy.model.predicates.len())?;
    match position.checked_sub(hierarchy.model.actions.len()) {
        None => Some(Callee::Action(ActionId::new(position))),
        Some(task) => {
            (task < hierarchy.networks.tasks.len()).then(|| Callee::Task(TaskId::new(task)))
        }
    }
}

/// The predicate that says that the first initial task is done. Those of the others follow.
pub(super) fn first_initial_predicate(
    Hierarchy {
        model, networks, ..
    }: &Hierarchy,
) -> usize {
    model.predicates.len() + model.actions.len() + networks.tasks.len()
}

/// Only its own variables are parameters, since the whole network may have hundreds.
fn initial_step(hierarchy: &Hierarchy, subtask: &Subtask, effect: Atom) -> Action {
    let mut parameters = Vec::new();
    let mut terms = subtask.terms.clone();
    for term in &mut terms {
        if let Term::Variable(slot) = term {
            parameters.push(hierarchy.root.variables[*slot].clone());
            *slot = parameters.len() - 1;
        }
    }
    let mut step = Action::new("initial task", parameters);
    step.precondition
        .push(Formula::Atom(done(hierarchy, subtask.callee, &terms)));
    step.effects.push(Effect::Add(effect));
    step
}

fn declare(model: &mut Model, parameters: &[Variable]) -> SymbolId {
    let position = model.predicates.len();
    // No name that was read has a space.
    model.predicates.insert(
        format!("done {position}").into(),
        Signature::new(parameters.to_vec()),
    );
    SymbolId::new(position)
}

/// A method that needs its own task done adds nothing to that. It is left out unless `is_whole`,
/// which keeps the facts of its other subtasks.
pub(super) fn composition(hierarchy: &Hierarchy, is_whole: bool) -> Model {
    let mut model = hierarchy.model.clone();
    model.metric = None;
    for (position, action) in hierarchy.model.actions.iter().enumerate() {
        declare(&mut model, &action.parameters);
        let terms: Vec<_> = (0..action.parameters.len()).map(Term::Variable).collect();
        let is_done = done(hierarchy, Callee::Action(ActionId::new(position)), &terms);
        model.actions[position].effects.push(Effect::Add(is_done));
    }
    for task in hierarchy.networks.tasks.values() {
        declare(&mut model, &task.parameters);
    }
    for ((name, _), method) in &hierarchy.networks.methods {
        let network = &method.network;
        let whole = done(hierarchy, Callee::Task(method.task), &method.terms);
        let parts: Vec<_> = network
            .subtasks
            .iter()
            .map(|part| done(hierarchy, part.callee, &part.terms))
            .collect();
        if is_whole || !parts.contains(&whole) {
            let mut step = Action::new(name, network.variables.clone());
            step.precondition.clone_from(&network.precondition);
            step.precondition
                .extend(parts.into_iter().map(Formula::Atom));
            step.effects.push(Effect::Add(whole));
            model.actions.push(step);
        }
    }
    for subtask in &hierarchy.root.subtasks {
        let is_done = Atom::new(declare(&mut model, &[]), []);
        model.goal.push(Formula::Atom(is_done.clone()));
        model
            .actions
            .push(initial_step(hierarchy, subtask, is_done));
    }
    model
}
