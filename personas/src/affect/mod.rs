//! An agent that feels the gap between what it expects and what happens (Lourenço 2017).
//!
//! It knows a game only as a list of challenges, each of a type at which it has some skill.

mod exact;
mod feeling;
mod forecast;
mod hurdles;
mod replay;
mod route;

pub use feeling::Skills;
pub use feeling::{Outlook, Sensation};
pub use forecast::{Forecast, Part, Spike};
pub use hurdles::{Hurdle, Hurdles};
pub use replay::{Record, learn_skills, replay};

use questlab_pddl::Diagnostic;

/// A simulated player.
#[derive(Clone, Debug, PartialEq)]
pub struct Player {
    /// What it can do.
    pub skills: Skills,
    /// How hopeful it is.
    pub outlook: Outlook,
    /// The failures at one challenge after which it gives up.
    pub patience: u32,
    /// Whether it remembers how near each attempt came, and not only whether it passed.
    pub is_graded: bool,
}

impl Player {
    /// The mean tries before giving up that the paper found for casual players.
    pub const CASUAL_PATIENCE: u32 = 27;
    /// The same for hardcore players.
    pub const HARDCORE_PATIENCE: u32 = 7;

    /// A player with casual patience.
    pub fn new(skills: Skills, outlook: Outlook) -> Self {
        Self {
            skills,
            outlook,
            patience: Self::CASUAL_PATIENCE,
            is_graded: false,
        }
    }

    /// A type's position among the skills, and the chance of passing it, from 0 to 1.
    fn skill(&self, kind: &str) -> Result<(usize, f64), Diagnostic> {
        match self.skills.get_full(kind) {
            Some((index, _, skill)) if (0.0..=100.0).contains(skill) => Ok((index, skill / 100.0)),
            Some((.., skill)) => Err(Diagnostic::error(format!(
                "the skill at `{kind}` is {skill}, and must lie between 0 and 100"
            ))),
            None => Err(Diagnostic::error(format!(
                "the player has no skill for the challenge type `{kind}`"
            ))
            .with_code("missing-skill")
            .suggesting(kind, self.skills.keys().map(String::as_str))),
        }
    }
}
