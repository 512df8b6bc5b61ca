//! Planning, with each better plan handed over as it is found.

use crate::crossing::{named, raise, report};
use crate::task::Task;
use crate::waiting::{self, Job, grounding};
use pyo3::prelude::*;
use questlab_pddl::hierarchy::Problem;
use questlab_pddl::{Error, ErrorKind};
use questlab_search::alternatives::TopK;
use questlab_search::planner::{Catalog, Config, Limits};
use questlab_task::Policy;
use questlab_workbench::{PlanReport, PlanRequest, PlanStatus, Planner, Wanted, plan_hierarchical};

#[derive(FromPyObject)]
struct Settings {
    preset: String,
    stages: Vec<String>,
    time_limit: Option<f64>,
    memory_limit: Option<u64>,
    explains: bool,
    /// How many plans, whether they are to differ, whether reorderings count, and the ratio of costs.
    several: Option<(usize, bool, bool, Option<f64>)>,
    partial_order: bool,
    lifted: bool,
}

/// A report, and whether it is the last.
type Update = (PlanReport, bool);

#[pyclass(frozen, module = "questlab._native")]
pub(crate) struct Search(Job<Update>);

fn plan(
    problem: &Problem,
    request: PlanRequest,
    limits: &Limits,
    observe: impl FnMut(&PlanReport),
) -> Result<PlanReport, Error> {
    match problem {
        Problem::Hierarchical(hierarchy) => plan_hierarchical(hierarchy, &request, limits, observe),
        Problem::Flat(model) => match Planner::new(model, request) {
            Err(error) if error.kind() == ErrorKind::OutOfTime => {
                Ok(PlanReport::bare(PlanStatus::OutOfTime))
            }
            planner => planner?.run(limits, observe),
        },
    }
}

#[pymethods]
impl Search {
    #[new]
    fn new(task: &Task, settings: Settings) -> PyResult<Self> {
        let limits = waiting::limits(settings.time_limit, settings.memory_limit)?;
        let mut request = PlanRequest::default();
        request.ground = grounding(Policy::Planning, &limits);
        request.explain_for = request.explain_for.filter(|_| settings.explains);
        request.wants_partial_order = settings.partial_order;
        if let Some((count, is_diverse, counts_reorderings, ratio)) = settings.several {
            let mut wanted = TopK::new(count);
            wanted.counts_reorderings = counts_reorderings;
            wanted.cost_ratio = ratio
                .or(is_diverse.then_some(TopK::DIVERSE_RATIO))
                .unwrap_or(wanted.cost_ratio);
            request.wanted = if is_diverse {
                Wanted::Diverse(wanted)
            } else {
                Wanted::Cheapest(wanted)
            };
        }
        request.search.preset = named("preset", &settings.preset)?;
        request.search.is_lifted = settings.lifted;
        for stage in &settings.stages {
            request
                .search
                .stages
                .push(Config::parse(stage, &Catalog::default()).map_err(raise)?);
        }
        let problem = task.problem.clone();
        let job = Job::start(limits, move |limits, updates| {
            let last = plan(&problem, request, limits, |so_far| {
                if so_far.plan.is_some() {
                    _ = updates.send(Ok((so_far.clone(), false)));
                }
            });
            _ = updates.send(last.map(|last| (last, true)));
        });
        job.map(Self)
    }

    /// The next report, the words of its explanation, its picture, and whether it is the last.
    fn next(&self, py: Python<'_>) -> PyResult<(String, String, Option<String>, bool)> {
        let (found, is_last) = self.0.next(py)?;
        let explanation = found
            .explanation
            .as_ref()
            .map(ToString::to_string)
            .unwrap_or_default();
        let picture = is_last.then(|| found.picture()).flatten();
        Ok((report(found), explanation, picture, is_last))
    }

    fn cancel(&self) {
        self.0.limits.cancel();
    }
}
