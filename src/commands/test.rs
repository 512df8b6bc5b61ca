use crate::cli::{BudgetFlags, Exit, Output, Reading, note};
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_workbench::{TestReport, TestStatus, TestSuite, test, write_atomically};
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;

/// Check that a domain does what its tests.toml says
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  questlab test\n  questlab test village/tests.toml --junit results.xml"
)]
pub(crate) struct Test {
    /// A file of tests, or a folder to search for them
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Write the results to this file too, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    budget: BudgetFlags,
    #[command(flatten)]
    reading: Reading,
}

impl Test {
    fn check_junit_file(&self) -> Result<(), Diagnostic> {
        let Some(path) = self.junit.as_ref().filter(|path| path.is_file()) else {
            return Ok(());
        };
        if Source::read(path)
            .is_ok_and(|old| old.text().is_empty() || TestReport::is_junit(old.text()))
        {
            return Ok(());
        }
        Err(
            Diagnostic::error("the file already exists, and holds no results of tests")
                .in_file(path.display().to_string())
                .with_help("choose another place"),
        )
    }

    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        self.check_junit_file()?;
        let mut suites = Vec::new();
        for path in TestSuite::find(&self.reading, &self.path)? {
            suites.push(TestSuite::read(
                &self.reading,
                &path,
                &self.reading.options(),
            )?);
        }
        let (budget, limits) = self.budget.budget();
        let report = test(&suites, &budget, &limits, |result| {
            if !output.json {
                _ = writeln!(std::io::stdout(), "{result}");
            }
        });
        if let Some(path) = &self.junit {
            write_atomically(path, &report.junit())?;
        }
        let exit = match report.status() {
            TestStatus::Passed => Exit::Success,
            TestStatus::Failed => Exit::CheckFailed,
            TestStatus::Unknown => Exit::GaveUp,
        };
        let exit = output.finish(exit, &json!(report), report.summary());
        if report.count(TestStatus::Unknown) > 0 {
            note("`--time-limit` gives each search longer.");
        }
        Ok(exit)
    }
}
