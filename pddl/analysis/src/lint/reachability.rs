//! Actions, goals and queries that can never come about.

use super::Linter;
use crate::diagnose::{Need, Reach, Regressor};
use questlab_pddl::Diagnostic;
use questlab_pddl::lifted::{Action, Formula};

impl<'m> Linter<'m> {
    /// Among so many of the first actions.
    pub(super) fn unreachable(&mut self, reach: &Reach<'m>, actions: usize) {
        let model = self.model;
        let regressor = Regressor::new(reach);
        for (_, action) in model.actions[..actions]
            .iter()
            .enumerate()
            .filter(|(index, _)| !reach.actions.contains(index))
        {
            let found = self.blocked("action", action, &regressor);
            self.report("unreachable-action", action.span, found);
            for need in regressor
                .nearest_instance(action, &[])
                .iter()
                .flat_map(|way| &way.unmet)
            {
                self.drift(reach, need);
            }
        }
        for goal in reach.goal_parts().iter().filter(|goal| !reach.can(goal)) {
            self.drift(reach, goal);
            let message = format!("the goal {} is unreachable", goal.text(model));
            self.report(
                "unreachable-goal",
                goal.formula.span().unwrap_or_default(),
                Diagnostic::warning(message),
            );
        }
        for (query, _) in self
            .queries
            .iter()
            .zip(&reach.queries)
            .filter(|(_, can_hold)| !**can_hold)
        {
            self.warn(
                "unreachable-formula",
                query.span,
                "this formula can never hold".into(),
                "check its names against the initial state",
            );
        }
    }

    fn drift(&mut self, reach: &Reach<'m>, need: &Need<'m>) {
        if let Some((message, span)) = reach.drift(need).zip(need.formula.span()) {
            self.warn(
                "moves-away",
                span,
                message,
                "an `increase` and a `decrease` may be swapped, or the comparison reversed",
            );
        }
    }

    pub(super) fn blocked(
        &self,
        noun: &str,
        action: &'m Action,
        regressor: &Regressor<'_, 'm>,
    ) -> Diagnostic {
        let model = self.model;
        let never = |cause: &str| {
            Diagnostic::warning(format!("{noun} `{}` can never apply: {cause}", action.name))
        };
        let members = model.objects_by_type();
        if let Some(empty) = action
            .parameters
            .iter()
            .find(|parameter| members[parameter.ty.index()].is_empty())
        {
            return never(&format!(
                "no object has type `{}`",
                model.type_name(empty.ty)
            ))
            .with_help("declare one under `:objects`");
        }
        let Some(way) = regressor
            .nearest_instance(action, &[])
            .filter(|way| !way.unmet.is_empty())
        else {
            let or_forbidden = if model.constraints.is_empty() {
                ""
            } else {
                ", or a constraint forbids it"
            };
            return never(&format!(
                "its preconditions never hold together, or an effect has no defined value{or_forbidden}"
            ));
        };
        let texts: Vec<_> = way.unmet.iter().map(|need| need.text(model)).collect();
        let mut found = never(&format!(
            "the precondition {} never holds",
            texts.join(" and ")
        ));
        for span in way.unmet.iter().filter_map(|need| need.formula.span()) {
            found = found.with_related(model.locate(span), "this blocks it");
        }
        if let Formula::Atom(atom) = way.unmet[0].formula
            && !model.changing_predicates()[atom.symbol.index()]
        {
            let name = model.predicate_name(atom.symbol);
            found = found.with_help(format!(
                "no action changes `{name}`, so only `:init` can settle it"
            ));
        }
        found.with_help(format!("the instance that comes nearest is {}", way.step))
    }
}
