//! A quest library: the story after some inputs, and the checker's dead ends.

use super::{Answer, Call};
use indexmap::IndexMap;
use questlab_domains::quests;
use questlab_quests::{CheckOptions, Input, Manager, Scores};
use serde::Deserialize;
use serde_json::json;
use std::path::PathBuf;

/// This keeps the checker to about half a minute.
const MAX_SITUATIONS: usize = 200_000;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    library: PathBuf,
    /// At the start.
    scores: IndexMap<String, f64>,
    inputs: Vec<Input>,
}

impl Call<'_> {
    /// It stops at the first input that the library, as it is now, refuses.
    pub(super) fn story(&self) -> Answer {
        let request: Request = self.read()?;
        let library = quests::open_in(self.folder, &request.library)?;
        let (mut manager, first) =
            Manager::start(&library, Scores::default().with(&request.scores)?)?;
        let mut log = vec![json!({ "input": "The story begins", "events": first })];
        let mut refusal = None;
        for input in &request.inputs {
            match manager.handle(input) {
                Ok(events) => log.push(json!({ "input": input.to_string(), "events": events })),
                Err(error) => {
                    refusal = Some(error.diagnostics()[0].message().to_owned());
                    break;
                }
            }
        }
        let (outline, root) = library.outline();
        let outline = outline
            .iter()
            .map(|it| json!({ "name": it.name, "goals": it.goals, "parts": it.sub_quests }));
        let mut scores = manager.scores().named();
        let read = library.scores_read();
        scores.retain(|name, _| read.contains(&name.as_str()));
        Ok(json!({
            "outline": outline.collect::<Vec<_>>(),
            "root": root,
            "open": json!(manager.save())["quests"],
            "status": manager.status(),
            "objective": manager.objective(),
            "ending": manager.ending(),
            "mishaps": manager.mishaps(),
            "scores": scores,
            "log": log,
            "refusal": refusal,
        }))
    }

    pub(super) fn check_story(&self) -> Answer {
        let library = quests::open_in(self.folder, &self.read::<Request>()?.library)?;
        let mut options = CheckOptions::default();
        options.max_states = MAX_SITUATIONS;
        options.cancellation = self.limits.cancellation.clone();
        Ok(json!(library.check(&options)?))
    }
}
