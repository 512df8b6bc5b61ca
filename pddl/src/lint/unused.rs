//! Declarations that nothing uses.

use super::Linter;
use crate::diagnose::Reach;
use crate::model::{Action, ObjectId, SymbolId, TOTAL_COST};
use crate::uses::Uses;

impl Linter<'_> {
    pub(super) fn unused_symbols(&mut self) {
        let (model, uses) = (self.model, self.model.uses(self.queries));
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
        let (model, mut unvalued) = (self.model, self.model.uses(self.queries).functions);
        model.values.keys().for_each(|fluent| _ = unvalued.remove(&fluent.symbol));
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

    pub(super) fn unused_parameters(&mut self, action: &Action) {
        let mut uses = Uses::default();
        uses.action(action);
        for (_, parameter) in
            action.parameters.iter().enumerate().filter(|(slot, _)| !uses.variables.contains(slot))
        {
            let message =
                format!("unused parameter `{}` of action `{}`", parameter.name, action.name);
            self.warn(
                "unused-parameter",
                parameter.span,
                message,
                "a condition may be missing; as it is, each value gives a copy of the same step",
            );
        }
    }

    pub(super) fn unused_objects(&mut self, reach: &Reach<'_>) {
        let (model, mut used) = (self.model, self.model.uses(self.queries).objects);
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
