//! The shape of a library, for people to look at.

use super::definitions::{Order, Quest};
use crate::Library;
use questlab_pddl::Printer;

/// A quest's place in the hierarchy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    /// Its name.
    pub name: String,
    /// The names of its goals.
    pub goals: Vec<String>,
    /// The positions of its sub-quests in the same list.
    pub sub_quests: Vec<usize>,
    /// Its compound operators.
    pub openers: Vec<Opener>,
    /// Its goal orders. The first whose condition holds applies.
    pub orders: Vec<GoalOrder>,
}

/// A compound operator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opener {
    /// Its name.
    pub operator: String,
    /// The conjuncts of its precondition.
    pub conditions: Vec<String>,
    /// The position of the quest that it opens.
    pub quest: usize,
}

/// The goals that a quest tries for some players.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GoalOrder {
    /// The condition on the player, as it is written.
    pub when: Option<String>,
    /// The goals, the preferred first.
    pub goals: Vec<String>,
}

impl Library {
    /// Every quest, in the order of the index, and the position of the outermost.
    pub fn outline(&self) -> (Vec<Outline>, usize) {
        let library = &self.definitions;
        let model = &self.grounding.model;
        let opener = |&operator: &usize| {
            let (name, operator) = library.operators.get_index(operator)?;
            let action = &model.actions[model.action_named(name)?.index()];
            Some(Opener {
                quest: operator.compound.as_ref()?.quest,
                operator: name.clone(),
                conditions: Printer::within(model, &action.parameters)
                    .formulas(&action.precondition),
            })
        };
        let outline = |(index, (name, quest)): (usize, (&String, &Quest))| {
            let order = |order: &Order| GoalOrder {
                when: order.text.clone(),
                goals: order
                    .goals
                    .iter()
                    .map(|&goal| quest.goals[goal].name.clone())
                    .collect(),
            };
            Outline {
                name: name.clone(),
                goals: quest.goals.iter().map(|goal| goal.name.clone()).collect(),
                sub_quests: library.sub_quests(index).into_iter().collect(),
                openers: quest.operators.iter().filter_map(opener).collect(),
                orders: quest.orders.iter().map(order).collect(),
            }
        };
        (
            library.quests.iter().enumerate().map(outline).collect(),
            self.root,
        )
    }
}
