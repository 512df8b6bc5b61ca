//! Drops what an export has no use for: costs, and whatever can never apply.

use questlab_pddl::hierarchy::{Callee, Hierarchy, Network, TaskId};
use questlab_pddl::lifted::{ActionId, Effect, Formula, Model, SymbolId, TOTAL_COST};
use std::collections::{HashMap, HashSet};

fn drop_updates(effects: &mut Vec<Effect>, function: SymbolId) {
    effects.retain_mut(|effect| match effect {
        Effect::Update(_, fluent, _) => fluent.symbol != function,
        Effect::When(_, inner) | Effect::Forall(_, inner) => {
            drop_updates(inner, function);
            !inner.is_empty()
        }
        Effect::Add(_) | Effect::Delete(_) | Effect::Chance(_) => true,
    });
}

pub(super) fn drop_costs(model: &mut Model) {
    model.metric = None;
    let Some(total_cost) = model.function_named(TOTAL_COST) else {
        return;
    };
    for action in &mut model.actions {
        drop_updates(&mut action.effects, total_cost);
    }
    model.values.retain(|fluent, _| fluent.symbol != total_cost);
}

fn is_possible(precondition: &[Formula]) -> bool {
    !precondition.contains(&Formula::constant(false))
}

/// Drops each action and method whose precondition is plainly false, and all that rests on those.
pub(super) fn drop_what_cannot_apply(
    Hierarchy {
        model,
        networks,
        root,
    }: &mut Hierarchy,
) {
    let mut new_ids = HashMap::new();
    for (old, action) in std::mem::take(&mut model.actions).into_iter().enumerate() {
        if is_possible(&action.precondition) {
            let new = ActionId::new(model.actions.len());
            new_ids.insert(Callee::Action(ActionId::new(old)), Callee::Action(new));
            model.actions.push(action);
        }
    }
    networks
        .methods
        .retain(|_, method| is_possible(&method.network.precondition));
    let mut served: HashSet<_>;
    loop {
        served = networks
            .methods
            .values()
            .map(|method| Callee::Task(method.task))
            .collect();
        let before = networks.methods.len();
        networks.methods.retain(|_, method| {
            let mut callees = method.network.subtasks.iter().map(|subtask| subtask.callee);
            callees.all(|callee| served.contains(&callee) || new_ids.contains_key(&callee))
        });
        if networks.methods.len() == before {
            break;
        }
    }
    served.extend(root.subtasks.iter().map(|subtask| subtask.callee));
    for (old, (name, task)) in std::mem::take(&mut networks.tasks).into_iter().enumerate() {
        let old = Callee::Task(TaskId::new(old));
        if served.contains(&old) {
            let new = TaskId::new(networks.tasks.insert_full(name, task).0);
            new_ids.insert(old, Callee::Task(new));
        }
    }
    let renumber = |network: &mut Network| {
        for subtask in &mut network.subtasks {
            subtask.callee = new_ids[&subtask.callee];
        }
    };
    renumber(root);
    for ((name, _), mut method) in std::mem::take(&mut networks.methods) {
        renumber(&mut method.network);
        if let Callee::Task(task) = new_ids[&Callee::Task(method.task)] {
            method.task = task;
        }
        networks.methods.insert((name, method.task), method);
    }
}
