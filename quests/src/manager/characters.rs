//! The characters of a library, who act between the player's steps and must consent to some of those.

use crate::{Event, Manager, Status};
use questlab_pddl::Error;
use questlab_search::story::Act;

impl Manager {
    /// Gives each character its turn, and then mends the plans that they have broken.
    pub(crate) fn let_characters_act(&mut self) -> Result<(), Error> {
        let grounding = self.world.grounding.clone();
        let Some(cast) = grounding
            .cast
            .as_ref()
            .filter(|_| self.status != Status::Ended && !self.is_rehearsal)
        else {
            return Ok(());
        };
        let mut state = self.world.state.clone();
        let acts = cast.react(&mut state);
        for &Act {
            op,
            character,
            goal,
            ..
        } in &acts
        {
            self.events.push(Event::Acted {
                character: grounding.model.object_name(character).to_string(),
                action: grounding.task.operator_name(op),
                goal: cast.story().goal_text(goal),
                text: self.text_of(op),
            });
        }
        if acts.is_empty() {
            return Ok(());
        }
        self.absorb(|this| {
            this.world.state = state;
            Ok(())
        })
    }
}
