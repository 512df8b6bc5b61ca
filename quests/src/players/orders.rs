//! The check that every player has a goal order.

use super::planes::Plane;
use super::regions::Regions;
use crate::library::world::World;
use crate::{Library, Scores};
use questlab_pddl::{Diagnostic, Error};
use std::sync::Arc;

impl Library {
    /// Every player must have a goal order in every quest.
    pub(crate) fn check_orders(&self) -> Result<(), Error> {
        let grounding = &self.grounding;
        let mut errors = Vec::new();
        for (name, quest) in &self.definitions.quests {
            let conditions = || {
                quest
                    .orders
                    .iter()
                    .filter_map(|order| order.condition)
                    .flat_map(|query| grounding.instances_of(query))
            };
            let mut is_about_player = true;
            for condition in conditions() {
                condition.for_each_literal(&mut |_| is_about_player = false);
                condition.for_each_comparison(&mut |found| {
                    is_about_player &= Plane::of(found, grounding).is_some()
                });
            }
            let uncovered = || {
                let regions = Regions::new(grounding, conditions(), 0);
                let read = grounding.scores_read(conditions());
                let has_no_order = |scores: &Scores| {
                    grounding
                        .order_in(
                            &quest.orders,
                            World::new(Arc::clone(grounding), *scores).state.view(),
                        )
                        .is_none()
                };
                let choices = regions.choices(Scores::default(), read, 0);
                let numbers = 0..choices.count().min(1_000_000);
                let player = numbers
                    .map(|number| choices.player(number))
                    .find(has_no_order)?;
                let named = player
                    .named()
                    .into_iter()
                    .enumerate()
                    .filter(|(score, _)| read >> score & 1 == 1);
                Some(
                    named
                        .map(|(_, (name, value))| format!("{name} {value}"))
                        .collect::<Vec<_>>()
                        .join(" and "),
                )
            };
            let fault = if !is_about_player {
                Diagnostic::error(format!(
                    "an order of `{name}` must only compare the player's scores, or weighted sums of them, with numbers"
                ))
            } else if quest.orders.iter().all(|order| order.condition.is_some())
                && let Some(player) = uncovered()
            {
                Diagnostic::error(format!(
                    "`{name}` has no goal order for a player with {player}"
                ))
                .with_help("add a last order without `when`")
            } else {
                continue;
            };
            errors.push(fault.at(self.definitions.source.locate(quest.span.clone())));
        }
        Error::check(errors).map(drop)
    }
}
