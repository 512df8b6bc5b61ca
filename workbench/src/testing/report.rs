//! The results of tests, as data and as a test runner prints them.

use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;

/// The verdict of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TestStatus {
    /// It is proved that the domain does what is expected.
    Passed,
    /// It is proved that it does not.
    Failed,
    /// Neither is proved.
    Unknown,
}

/// The result of one test. As text it is one line.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct TestResult {
    /// The test's name.
    pub name: String,
    /// Its verdict.
    pub status: TestStatus,
    /// Why it failed, or why that is not known.
    pub reason: Option<String>,
    /// The steps that show a failure, where steps can.
    pub counterexample: Option<Vec<String>>,
    /// The file of the problem that it is about.
    pub problem: Option<String>,
    /// The file of the test.
    pub file: String,
    /// Its line in that file.
    pub line: usize,
    /// The time that it took, on the wall clock.
    pub seconds: f64,
}

/// The results of all tests, in order.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct TestReport {
    /// The results.
    pub tests: Vec<TestResult>,
}

impl TestResult {
    /// The reason, and then the counterexample with a step to a line.
    pub fn details(&self) -> String {
        let mut text = self.reason.clone().unwrap_or_default();
        match self.counterexample.as_deref() {
            Some([]) => text += "\n  (no steps: it is so at the start)",
            Some(steps) => text.extend(steps.iter().map(|step| format!("\n  {step}"))),
            None => {}
        }
        text
    }
}

impl fmt::Display for TestResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = match self.status {
            TestStatus::Passed => "ok",
            TestStatus::Failed => "FAILED",
            TestStatus::Unknown => "not known",
        };
        write!(f, "test {} ... {verdict}", self.name)
    }
}

impl TestReport {
    /// How many have a status.
    pub fn count(&self, status: TestStatus) -> usize {
        self.tests
            .iter()
            .filter(|test| test.status == status)
            .count()
    }

    /// Failed if one test is, or else unknown if one is.
    pub fn status(&self) -> TestStatus {
        let worst = [TestStatus::Failed, TestStatus::Unknown]
            .into_iter()
            .find(|&status| self.count(status) > 0);
        worst.unwrap_or(TestStatus::Passed)
    }

    /// What follows the lines of the tests: each that did not pass, and then the counts.
    pub fn summary(&self) -> String {
        let mut text = String::new();
        for test in self
            .tests
            .iter()
            .filter(|test| test.status != TestStatus::Passed)
        {
            text += &format!(
                "\n---- {} [{}:{}] ----\n{}\n",
                test.name,
                test.file,
                test.line,
                test.details()
            );
        }
        let [passed, failed, unknown] =
            [TestStatus::Passed, TestStatus::Failed, TestStatus::Unknown].map(|it| self.count(it));
        text + &format!("\n{passed} passed, {failed} failed, {unknown} not known\n")
    }
}

impl fmt::Display for TestReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for test in &self.tests {
            writeln!(f, "{test}")?;
        }
        f.write_str(&self.summary())
    }
}
