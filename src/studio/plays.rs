//! A person's play of a world: saving it, comparing it with the personas, and fitting one to it.

use super::{Answer, Call};
use questlab_pddl::{Error, Model, Source};
use questlab_personas::{AgreementConfig, Demonstration, Engine, Fit, World};
use questlab_search::Seed;
use questlab_workbench::{AgreementRequest, FitReport, RecordedPlay, agreement};
use serde_json::json;

impl Call<'_> {
    fn recorded(&self, model: &Model, world: &World<'_>) -> Result<RecordedPlay, Error> {
        RecordedPlay::read(
            &Source::new("your play", self.session()?.plan_text()),
            model,
            world,
        )
    }

    pub(super) fn save_steps(&self) -> Answer {
        self.save_file(&["plan", "txt"], self.session()?.plan_text())
    }

    pub(super) fn compare_play(&self) -> Answer {
        self.in_world(|opened, _, world| {
            let mut request = AgreementRequest::new(world.personas().select(&[])?);
            request.plays = vec![self.recorded(&opened.model, world)?];
            Ok(json!(agreement(world, &request, self.limits, |_| {})?)["recorded"][0].take())
        })
    }

    pub(super) fn fit_play(&self) -> Answer {
        self.in_world(|opened, _, world| {
            let play = self.recorded(&opened.model, world)?;
            let iterations = AgreementConfig::new(Engine::Guided).query_iterations;
            let plays = [Demonstration {
                world,
                steps: &play.steps,
            }];
            let fit = Fit::new(&plays, iterations, Seed::new(1), &|| {})?;
            let words = FitReport::from(&fit).to_string();
            Ok(json!({ "words": words, "file": fit.persona_file(world.personas()) }))
        })
    }

    /// The text that [`Self::fit_play`] gave, or a first persona file.
    pub(super) fn save_personas(&self) -> Answer {
        #[derive(serde::Deserialize)]
        struct Request {
            text: String,
        }
        self.save_file(&["toml"], self.read::<Request>()?.text)
    }

    pub(super) fn starter_personas(&self) -> Answer {
        Ok(json!(questlab_personas::starter_file(
            &self.open(false)?.model
        )))
    }
}
