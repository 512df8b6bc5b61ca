//! The requests about an HDDL task.

use super::{Answer, Call};
use questlab_pddl::hierarchy::Problem;
use questlab_pddl::{Diagnostic, Error, Files, ReadOptions};
use questlab_search::hierarchy::{Advice, Stepper};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(Deserialize)]
struct Moves {
    domain: PathBuf,
    problem: PathBuf,
    #[serde(default)]
    steps: Vec<String>,
}

impl Call<'_> {
    /// `answer` gets the number of moves that could be made. An edit to the files may cut them short.
    fn after_moves(
        &self,
        answer: impl FnOnce(&mut Stepper<'_>, usize) -> Result<Value, Error>,
    ) -> Answer {
        let Moves {
            domain,
            problem,
            steps,
        } = self.read()?;
        let problem = Problem::read(
            &self.folder.read(&domain)?,
            &self.folder.read(&problem)?,
            &ReadOptions::default(),
        )?;
        let Problem::Hierarchical(hierarchy) = problem else {
            return Err(Diagnostic::error("the problem has no `:htn`").into());
        };
        let mut stepper = Stepper::new(&hierarchy)?;
        let made = steps
            .iter()
            .take_while(|step| !self.limits.is_cancelled() && stepper.take(step).is_ok())
            .count();
        answer(&mut stepper, made)
    }

    pub(super) fn decomposition(&self) -> Answer {
        self.after_moves(|stepper, made| {
            Ok(json!({
                "made": made,
                "branches": stepper.branches(),
                "choices": stepper.choices(),
                "facts": stepper.state(),
                "is_goal": stepper.plan().is_some(),
            }))
        })
    }

    pub(super) fn advice(&self) -> Answer {
        let limits = self.search_limits();
        self.after_moves(|stepper, _| {
            Ok(match stepper.advise(&limits)? {
                Advice::Moves(moves) => json!({ "status": "solved", "moves": moves }),
                Advice::Stuck => json!({ "status": "unsolvable", "moves": [] }),
                Advice::Unknown => json!({ "status": "gave-up", "moves": [] }),
            })
        })
    }
}
