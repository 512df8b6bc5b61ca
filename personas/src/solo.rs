//! A world for a player from outside, who is scored as one persona.

use crate::file::PersonaId;
use crate::utility::rewards;
use crate::world::World;
use questlab_search::simulator::{Episode, Game, Rewards};
use questlab_task::{QueryInstance, State, Task};

/// It owns all that it needs, and so can outlive its world.
pub struct Solo {
    task: Task,
    rewards: Rewards<QueryInstance>,
    max_steps: u32,
}

impl World<'_> {
    /// The world under one persona's utility.
    pub fn solo(&self, persona: PersonaId) -> Solo {
        let task = self.task();
        let personas = self.personas();
        let gauges = task.queries().iter().flatten().cloned();
        let rewards = rewards(task, personas, &personas.weights[persona.0], gauges);
        Solo {
            task: task.clone(),
            rewards,
            max_steps: personas.max_steps,
        }
    }
}

impl Solo {
    /// The ground task, with the personas' end for its goal.
    pub fn task(&self) -> &Task {
        &self.task
    }

    /// The most steps of an episode.
    pub fn max_steps(&self) -> u32 {
        self.max_steps
    }

    /// The rules: how an episode starts, goes on and is scored.
    pub fn game(&self) -> Game<'_, Task, Rewards<QueryInstance>> {
        Game::new(&self.task, &self.rewards, self.max_steps)
    }

    /// Whether an episode has reached the personas' end.
    pub fn has_ended(&self, episode: &Episode<State>) -> bool {
        self.task.goal().holds(episode.state.view())
    }
}
