use crate::cli::{Exit, Output, Reading};
use clap::value_parser;
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_search::planner::Limits;
use questlab_workbench::{RepairRequest, RepairStatus, TestSuite, repair};
use serde_json::json;
use std::path::PathBuf;

/// Find the smallest edits to a domain after which some plans work and others fail
#[derive(clap::Args)]
#[command(
    after_help = "Without plans, it takes those of the tests.toml beside the domain.\n\nExample:\n  questlab repair domain.pddl --works problem.pddl plan.txt --fails problem.pddl cheat.txt"
)]
pub(crate) struct Repair {
    /// The PDDL domain file
    domain: PathBuf,
    /// A plan that must be valid. It may be repeated
    #[arg(long, num_args = 2, value_names = ["PROBLEM", "PLAN"])]
    works: Vec<PathBuf>,
    /// A plan that must fail. It may be repeated
    #[arg(long, num_args = 2, value_names = ["PROBLEM", "PLAN"])]
    fails: Vec<PathBuf>,
    /// Show up to so many repairs
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u16).range(1..))]
    max_repairs: u16,
    #[command(flatten)]
    reading: Reading,
}

impl Repair {
    fn pairs(&self, paths: &[PathBuf]) -> Result<Vec<[Source; 2]>, Error> {
        let read = |pair: &[PathBuf]| {
            Ok([
                self.reading.source(&pair[0])?,
                self.reading.source(&pair[1])?,
            ])
        };
        paths.chunks(2).map(read).collect()
    }

    fn request(&self) -> Result<RepairRequest, Error> {
        let domain = self.reading.source(&self.domain)?;
        let options = self.reading.options();
        if !(self.works.is_empty() && self.fails.is_empty()) {
            return RepairRequest::read(
                &domain,
                &self.pairs(&self.works)?,
                &self.pairs(&self.fails)?,
                options,
            );
        }
        let mut examples = Vec::new();
        for path in TestSuite::beside(&self.reading, &self.domain)? {
            examples.extend(TestSuite::read(&self.reading, &path, &options)?.examples());
        }
        if examples.is_empty() {
            return Err(Diagnostic::error("there is no plan that must work or fail")
                .with_help("give `--works PROBLEM PLAN` or `--fails PROBLEM PLAN`, or put such tests beside the domain")
                .into());
        }
        let mut request = RepairRequest::new(examples);
        request.read = options;
        Ok(request)
    }

    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let mut request = self.request()?;
        request.most = self.max_repairs.into();
        let report = repair(&request, &Limits::default())?;
        let exit = match report.status {
            RepairStatus::Sound | RepairStatus::Repaired => Exit::Success,
            RepairStatus::NoRepair => Exit::CheckFailed,
            _ => Exit::GaveUp,
        };
        Ok(output.finish(exit, &json!(report), report))
    }
}
