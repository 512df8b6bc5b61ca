//! The commands as typed calls. Each takes a request and gives a report, whose JSON is that of the
//! command. Long work takes the planner's limits, through which another thread can cancel it.

pub use questlab_workbench::{
    AgreementRequest, AgreementTable, Changes, CheckReport, CheckRequest, Hint, PersonaReport,
    Phase, PlanReport, PlanRequest, PlanStatistics, PlanStatus, PlayReport, PlaySession,
    PlaytestReport, PlaytestRequest, SearchChoice, Subject, Table, ValidateReport, agreement,
    check, playtest, validate,
};
pub use questlab_workbench::{
    Alternative, CausalLink, MissingMotive, PlanOrder, StepReason, Wanted, validate_story,
};
pub use questlab_workbench::{
    Budget, DiffReport, DiffRequest, DomainRepair, RepairReport, RepairRequest, RepairStatus,
    TestReport, TestResult, TestStatus, TestSuite, Witness, diff, repair, test,
};
pub use questlab_workbench::{PolicyGraph, Spread, TileWorld, validate_file, validate_policy};

/// ```
/// use questlab::workbench::{PlanRequest, PlanStatus, Planner};
///
/// let temple = questlab::domains::Space::open("temple")?;
/// let model = temple.compose(&temple.parse_genome("klr")?)?;
/// let report = Planner::new(&model, PlanRequest::default())?.run(&Default::default(), |_| {})?;
/// assert_eq!(report.status, PlanStatus::Solved);
/// # Ok::<(), questlab::pddl::Error>(())
/// ```
pub use questlab_workbench::Planner;
