//! Testing, repairing and comparing domains.

use crate::crossing::{Text, report, source};
use crate::waiting::{duration, wait_for};
use pyo3::prelude::*;
use questlab_pddl::{Disk, Error, ReadOptions, Source};
use questlab_workbench::{self as workbench, Budget, DiffRequest, RepairRequest, TestSuite};
use serde_json::json;
use std::path::PathBuf;

fn budget(seconds: Option<f64>) -> PyResult<Budget> {
    let mut budget = Budget::default();
    budget.time = duration(seconds)?;
    Ok(budget)
}

fn pairs(texts: Vec<(Text, Text)>) -> Result<Vec<[Source; 2]>, Error> {
    let read = |(problem, plan)| Ok([source(problem)?, source(plan)?]);
    texts.into_iter().map(read).collect()
}

#[pyfunction]
pub(crate) fn test(py: Python<'_>, path: PathBuf, time_limit: Option<f64>) -> PyResult<String> {
    let budget = budget(time_limit)?;
    wait_for(py, move |limits| {
        let mut suites = Vec::new();
        for path in TestSuite::find(&Disk, &path)? {
            suites.push(TestSuite::read(&Disk, &path, &ReadOptions::default())?);
        }
        let found = workbench::test(&suites, &budget, limits, |_| {});
        Ok(
            json!({ "tests": found.tests, "junit": found.junit(), "text": found.to_string() })
                .to_string(),
        )
    })
}

#[pyfunction]
pub(crate) fn repair(
    py: Python<'_>,
    domain: Text,
    works: Vec<(Text, Text)>,
    fails: Vec<(Text, Text)>,
    most: usize,
) -> PyResult<String> {
    wait_for(py, move |limits| {
        let mut request = RepairRequest::read(
            &source(domain)?,
            &pairs(works)?,
            &pairs(fails)?,
            ReadOptions::default(),
        )?;
        request.most = most;
        workbench::repair(&request, limits).map(report)
    })
}

#[pyfunction]
pub(crate) fn diff(
    py: Python<'_>,
    first: Text,
    second: Text,
    problems: Vec<Text>,
    time_limit: Option<f64>,
) -> PyResult<String> {
    let budget = budget(time_limit)?;
    wait_for(py, move |limits| {
        let problems = problems.into_iter().map(source).collect::<Result<_, _>>()?;
        let mut request = DiffRequest::new([source(first)?, source(second)?], problems);
        request.budget = budget;
        workbench::diff(&request, limits).map(report)
    })
}
