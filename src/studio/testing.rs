//! The tests beside a domain, and the repairs that their plans ask for.

use super::{Answer, Call};
use questlab_pddl::{Error, ReadOptions};
use questlab_workbench::{Budget, RepairRequest, TestSuite, repair, test};
use serde::Deserialize;
use serde_json::json;
use std::path::PathBuf;

#[derive(Deserialize)]
struct Request {
    domain: PathBuf,
}

impl Call<'_> {
    fn suites(&self) -> Result<Vec<TestSuite>, Error> {
        let files = TestSuite::beside(self.folder, &self.read::<Request>()?.domain)?;
        files
            .iter()
            .map(|path| TestSuite::read(self.folder, path, &ReadOptions::default()))
            .collect()
    }

    pub(super) fn tests(&self) -> Answer {
        let mut budget = Budget::default();
        budget.ground = self.ground();
        Ok(json!(
            test(&self.suites()?, &budget, &self.search_limits(), |_| {}).tests
        ))
    }

    /// Null if no test gives a plan.
    pub(super) fn repairs(&self) -> Answer {
        let examples: Vec<_> = self
            .suites()?
            .iter()
            .flat_map(TestSuite::examples)
            .collect();
        if examples.is_empty() {
            return Ok(json!(null));
        }
        Ok(json!(repair(
            &RepairRequest::new(examples),
            &self.search_limits()
        )?))
    }
}
