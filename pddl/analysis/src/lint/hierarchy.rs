//! The lints of a hierarchical task. To the others, a method is an action without effects.

use super::Linter;
use crate::diagnose::{Reach, Regressor};
use questlab_pddl::Diagnostic;
use questlab_pddl::hierarchy::{Callee, Hierarchy};
use questlab_task::{GroundOptions, Task};

/// Warns of what is unused, contradictory or unreachable, in the order of the text. Actions without
/// effects and unused parameters are usual in HDDL, and pass.
pub fn hierarchy_lints(hierarchy: &Hierarchy, options: &GroundOptions) -> Vec<Diagnostic> {
    let model = hierarchy.with_methods_as_actions();
    let mut linter = Linter {
        model: &model,
        queries: &[],
        found: Vec::new(),
    };
    linter.missing_requirements();
    linter.unused_symbols();
    for action in hierarchy
        .model
        .actions
        .iter()
        .filter(|action| !action.effects.is_empty())
    {
        linter.idle_effects(action);
    }
    linter.contradictions();
    let mut skipped = None;
    if !model.problem_name.is_empty() {
        linter.unused_tasks(hierarchy);
        match Task::ground(&model, &[], &options.for_playtesting()) {
            Ok(task) => linter.unusable_methods(hierarchy, &Reach::of(&model, &task)),
            Err(error) => skipped = Some(super::skipping(&error)),
        }
    }
    linter.finish(skipped)
}

impl<'m> Linter<'m> {
    fn unused_tasks(&mut self, hierarchy: &Hierarchy) {
        let mut is_asked = vec![false; hierarchy.networks.tasks.len()];
        let mut open = vec![&hierarchy.root];
        while let Some(network) = open.pop() {
            for subtask in &network.subtasks {
                if let Callee::Task(task) = subtask.callee
                    && !std::mem::replace(&mut is_asked[task.index()], true)
                {
                    let methods = hierarchy.networks.methods.values();
                    open.extend(
                        methods
                            .filter(|method| method.task == task)
                            .map(|method| &method.network),
                    );
                }
            }
        }
        for ((name, task), _) in hierarchy
            .networks
            .tasks
            .iter()
            .zip(is_asked)
            .filter(|&(_, is_asked)| !is_asked)
        {
            let message = format!("unused task `{name}`: the tasks of `:htn` never lead to it");
            self.warn(
                "unused-task",
                task.span,
                message,
                "call it from a method, or remove it",
            );
        }
    }

    fn unusable_methods(&mut self, hierarchy: &Hierarchy, reach: &Reach<'m>) {
        let first_method = hierarchy.model.actions.len();
        self.unreachable(reach, first_method);
        let regressor = Regressor::new(reach);
        for (position, ((name, _), method)) in (first_method..).zip(&hierarchy.networks.methods) {
            let stuck = method.network.subtasks.iter().find(|subtask| {
                matches!(subtask.callee, Callee::Action(action) if !reach.actions.contains(&action.index()))
            });
            if !reach.actions.contains(&position) {
                let found = self.blocked("method", &self.model.actions[position], &regressor);
                self.report("method-never-applies", method.network.span, found);
            } else if let Some(stuck) = stuck {
                let action = hierarchy.name(stuck.callee);
                let message =
                    format!("method `{name}` can never be used: `{action}` can never apply");
                self.report(
                    "method-never-applies",
                    stuck.span,
                    Diagnostic::warning(message),
                );
            }
        }
    }
}
