//! A quest manager, driven by the messages of `quest serve`.

use crate::waiting::wait_for;
use pyo3::prelude::*;
use questlab_domains::quests;
use questlab_quests::Scores;
use questlab_workbench::{QuestServer, scenes_of};
use serde_json::json;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

#[pyclass(frozen, module = "questlab._native")]
pub(crate) struct Quests(Arc<Mutex<QuestServer>>);

#[pymethods]
impl Quests {
    #[new]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        quest: Option<String>,
        scores: Vec<(String, f64)>,
    ) -> PyResult<Self> {
        wait_for(py, move |_| {
            let mut library = quests::open(&path)?;
            if let Some(quest) = &quest {
                library = library.starting_with(quest)?;
            }
            let scores = Scores::default().with(&scores.into_iter().collect())?;
            let server = QuestServer::new(library, scenes_of(&path)?, scores, None)?;
            Ok(Self(Arc::new(Mutex::new(server))))
        })
    }

    fn greeting(&self) -> String {
        json!(self.0.lock().expect("no holder panics").greeting()).to_string()
    }

    fn answer(&self, py: Python<'_>, message: String) -> PyResult<String> {
        let server = Arc::clone(&self.0);
        wait_for(py, move |_| {
            Ok(json!(
                server
                    .lock()
                    .expect("no holder panics")
                    .answer_text(&message)
            )
            .to_string())
        })
    }
}
