//! Recorded plays, read from users' plan files.

use questlab_pddl::{Diagnostic, Error, Model, PlanText, Source, Verdict};
use questlab_personas::World;
use questlab_task::OpId;

/// A plan file that can be played in a world.
#[derive(Clone, Debug)]
pub struct RecordedPlay {
    /// The name of its file.
    pub file: String,
    /// Its steps, as operators of the world's task.
    pub steps: Vec<OpId>,
    /// Which lines of the file were skipped, if any were.
    pub warnings: Vec<Diagnostic>,
}

impl RecordedPlay {
    /// `world` must have been made from `model`.
    pub fn read(source: &Source, model: &Model, world: &World<'_>) -> Result<Self, Error> {
        let text = PlanText::read(source)?;
        if text.steps().is_empty() {
            return Err(Diagnostic::error("the play has no steps")
                .in_file(source.name())
                .into());
        }
        // The validator can say which condition fails.
        let steps = world
            .follow(&text)
            .map_err(|error| match model.validate(&text) {
                Verdict::Invalid(failure) if failure.step.is_some() => failure.diagnostic.into(),
                _ => error,
            })?;
        Ok(Self {
            file: source.name().into(),
            steps,
            warnings: text.warnings().into(),
        })
    }
}
