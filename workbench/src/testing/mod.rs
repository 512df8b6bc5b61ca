//! Tests of a domain: a file that says what it is meant to do, and whether it does.

mod file;
mod junit;
mod report;
mod run;

pub use file::TestSuite;
pub use report::{TestReport, TestResult, TestStatus};
pub use run::test;
