//! Stories: plans in which each character has a reason for each step (Riedl and Young 2010; Ware and Young 2014).
//!
//! A step has a reason if an intentional path that begins with it can be finished in some continuation, whose steps have
//! reasons too. That depends only on the state that the step is taken in, and not on the rest of the story. So a story is
//! a plan under one more precondition, and one search finds both the story and the continuations behind its steps.

mod cast;
mod guide;
mod motives;
mod paths;
mod reasoner;
mod seek;
mod task;
mod teller;

pub use cast::{Act, Cast};
pub use motives::{Motive, Proposal, missing_motives};
pub use reasoner::Reasoner;
pub use task::{GoalId, StoryTask};
pub use teller::{Reason, Story, StoryOutcome, tell};
