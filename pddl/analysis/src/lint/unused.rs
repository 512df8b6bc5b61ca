//! Declarations that nothing uses.

use super::Linter;
use crate::diagnose::Reach;
use questlab_pddl::lifted::{Action, Change, ObjectId, SymbolId, TOTAL_COST, Uses};
use questlab_task::Task;
use std::collections::HashSet;

const MAX_UNVALUED: usize = 20;

impl Linter<'_> {
    pub(super) fn unused_symbols(&mut self) {
        let model = self.model;
        let uses = self.model.uses(self.queries);
        for (kind, table, used) in [
            ("predicate", &model.predicates, uses.predicates),
            ("function", &model.functions, uses.functions),
        ] {
            for (index, (name, signature)) in table.iter().enumerate() {
                if !used.contains(&SymbolId::new(index)) && &**name != TOTAL_COST {
                    self.warn(
                        "unused-symbol",
                        signature.span,
                        format!("unused {kind} `{name}`: no action, rule or goal mentions it"),
                        "use it or remove it",
                    );
                }
            }
        }
    }

    pub(super) fn unvalued_functions(&mut self) {
        let model = self.model;
        let mut unvalued = self.model.uses(self.queries).functions;
        for fluent in model.values.keys() {
            _ = unvalued.remove(&fluent.symbol);
        }
        for (_, (name, signature)) in model
            .functions
            .iter()
            .enumerate()
            .filter(|(index, _)| unvalued.contains(&SymbolId::new(*index)))
        {
            let help = "until it has one, no condition on it holds: write (= (NAME ...) NUMBER) in `:init`";
            self.warn(
                "unvalued-function",
                signature.span,
                format!("function `{name}` has no initial value"),
                help,
            );
        }
    }

    /// Where most fluents of a function lack a value, that is the author's way to rule steps out.
    pub(super) fn unvalued_fluents(&mut self, task: &Task) {
        let model = self.model;
        let updates = task
            .operators()
            .iter()
            .flat_map(|op| op.effects())
            .flat_map(|effect| effect.updates());
        let assigned: HashSet<_> = updates
            .filter(|update| update.change() == Change::Assign)
            .map(|update| &task.fluents()[update.fluent().index()])
            .collect();
        let unvalued = || {
            task.unvalued()
                .iter()
                .filter(|(fluent, _)| !assigned.contains(fluent))
        };
        let mut surplus = vec![0_isize; model.functions.len()];
        for fluent in model.values.keys() {
            surplus[fluent.symbol.index()] += 1;
        }
        for (fluent, _) in unvalued() {
            surplus[fluent.symbol.index()] -= 1;
        }
        for (fluent, span) in unvalued()
            .filter(|(fluent, _)| surplus[fluent.symbol.index()] >= 0)
            .take(MAX_UNVALUED)
        {
            let name = model.fluent_text(fluent);
            let help = format!(
                "no condition on it holds, and no action can change it: write (= {name} NUMBER) in `:init`"
            );
            self.warn(
                "unvalued-fluent",
                *span,
                format!("{name} has no initial value, though others of its function do"),
                help,
            );
        }
    }

    pub(super) fn unused_parameters(&mut self, action: &Action) {
        let mut uses = Uses::default();
        uses.action(action);
        for (_, parameter) in action
            .parameters
            .iter()
            .enumerate()
            .filter(|(slot, _)| !uses.variables.contains(slot))
        {
            let message = format!(
                "unused parameter `{}` of action `{}`",
                parameter.name, action.name
            );
            self.warn(
                "unused-parameter",
                parameter.span,
                message,
                "a condition may be missing; as it is, each value gives a copy of the same step",
            );
        }
    }

    pub(super) fn unused_objects(&mut self, reach: &Reach<'_>) {
        let model = self.model;
        let mut used = self.model.uses(self.queries).objects;
        used.extend(
            model
                .init
                .keys()
                .chain(model.values.keys())
                .chain(&reach.varying)
                .flat_map(|atom| &atom.objects),
        );
        for (index, (name, object)) in model.objects.iter().enumerate() {
            if !object.is_absent && !used.contains(&ObjectId::new(index)) {
                self.warn(
                    "unused-object",
                    object.span,
                    format!("unused object `{name}`: it is in no fact that can ever hold"),
                    "mention it in `:init`, or remove it",
                );
            }
        }
    }
}
