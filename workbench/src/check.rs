//! Everything that is wrong with a domain, a task or a space, in one pass.

use crate::ground_planner::bounded;
use crate::hierarchy::plan_hierarchical;
use crate::lifted_planner::{LiftedPlanner, is_too_large, small};
use crate::plan::Planner;
use crate::plan_report::{PlanReport, PlanStatus};
use crate::reasons::MissingMotive;
use crate::request::{EXPLAIN_FOR, PlanRequest};
use crate::subject::{is_toml, space_at};
use questlab_analysis::{Explanation, hierarchy_lints, lints_on};
use questlab_domains::{Space, TileSpace, WorldSpace};
use questlab_pddl::hierarchy::{Hierarchy, Problem};
use questlab_pddl::{Diagnostic, Error, ErrorKind, Files, Model, Query, ReadOptions, Severity};
use questlab_personas::Personas;
use questlab_search::planner::Limits;
use questlab_task::{GroundOptions, Task};
use schemars::JsonSchema;
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// What to check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Subject {
    /// A domain, and perhaps a problem.
    Task(PathBuf, Option<PathBuf>),
    /// The folder or the bundled name of a space.
    Space(PathBuf),
}

/// What to check, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckRequest {
    /// The files.
    pub subject: Subject,
    /// A persona file to check with them.
    pub personas: Option<PathBuf>,
    /// How to read a task.
    pub read: ReadOptions,
    /// The limits of grounding.
    pub ground: GroundOptions,
    /// How long to spend on explaining an unsolvable task, if at all.
    pub explain_for: Option<Duration>,
    /// The last phase to go through.
    pub up_to: Phase,
}

impl CheckRequest {
    /// With the default limits.
    pub fn new(subject: Subject) -> Self {
        Self {
            subject,
            personas: None,
            read: ReadOptions::default(),
            ground: GroundOptions::default(),
            explain_for: Some(EXPLAIN_FOR),
            up_to: Phase::Search,
        }
    }

    /// For a domain with or without its problem, or for a space or any file of it.
    pub fn for_paths(
        files: &dyn Files,
        first: &Path,
        problem: Option<&Path>,
    ) -> Result<Self, Diagnostic> {
        if let Some(space) = problem.is_none().then(|| space_at(files, first)).flatten() {
            let is_personas = files.is_file(first)
                && is_toml(first)
                && !["space.toml", TileSpace::INDEX_FILE]
                    .iter()
                    .any(|it| first.ends_with(it));
            let personas = is_personas.then(|| first.into());
            Ok(Self {
                personas,
                ..Self::new(Subject::Space(space.into()))
            })
        } else if is_toml(first) && !TileSpace::is_at(files, first) {
            let alone = Diagnostic::error("a persona file is checked against its world");
            Err(alone
                .with_code("personas-without-world")
                .in_file(first.display().to_string()))
        } else {
            Ok(Self::new(Subject::Task(
                first.into(),
                problem.map(Path::to_owned),
            )))
        }
    }
}

/// A part of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Phase {
    /// Reading the files.
    Reading,
    /// Looking for what is valid but probably not meant.
    Lints,
    /// Looking for a plan.
    Search,
}

/// What a check found.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct CheckReport {
    /// The errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether the task has a plan, or which budget ran out. Null where no plan was sought.
    pub status: Option<PlanStatus>,
    /// Why there is no plan.
    pub explanation: Option<Explanation>,
    /// The length of the plan that was found.
    pub plan_length: Option<usize>,
    /// Under chance, the number of the policy's rules.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy_rules: Option<usize>,
    /// Where there is a plan but no story, the goals with which there is one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_motives: Vec<MissingMotive>,
    /// That story.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub story_with_motives: Vec<String>,
    /// What the verdict does not show.
    pub caveats: Vec<String>,
    /// The phase that was cut short, if one was.
    pub stopped_in: Option<Phase>,
    /// Why there is no explanation, although one was sought.
    #[serde(skip)]
    pub unexplained: Option<Diagnostic>,
}

/// The report of a check that is stopped before it has read anything.
impl Default for CheckReport {
    fn default() -> Self {
        Self {
            diagnostics: Vec::new(),
            status: Some(PlanStatus::OutOfTime),
            explanation: None,
            plan_length: None,
            policy_rules: None,
            missing_motives: Vec::new(),
            story_with_motives: Vec::new(),
            caveats: Vec::new(),
            stopped_in: Some(Phase::Reading),
            unexplained: None,
        }
    }
}

impl CheckReport {
    /// The report of a check that could not begin.
    pub fn refusing(fault: Diagnostic) -> Self {
        Self {
            diagnostics: vec![fault],
            status: None,
            stopped_in: None,
            ..Self::default()
        }
    }

    fn conclude(&mut self, status: Option<PlanStatus>) {
        self.status = status;
        self.stopped_in = None;
    }
}

struct Checker<'c, Observe> {
    request: &'c CheckRequest,
    files: &'c dyn Files,
    limits: &'c Limits,
    /// With the deadline of the limits.
    ground: GroundOptions,
    report: CheckReport,
    observe: Observe,
}

/// Checks within `limits`, through which another thread can cancel it. As each phase begins, and
/// when reading finds errors, `observe` sees the report that a stop in that phase would leave.
pub fn check(
    request: &CheckRequest,
    files: &dyn Files,
    limits: &Limits,
    observe: impl FnMut(&CheckReport),
) -> CheckReport {
    let mut ground = request.ground.clone();
    ground.deadline = ground.deadline.into_iter().chain(limits.deadline).min();
    ground.cancellation = limits.cancellation.clone();
    let mut checker = Checker {
        request,
        files,
        limits,
        ground,
        report: CheckReport::default(),
        observe,
    };
    let result = match &request.subject {
        Subject::Space(space) => checker.space(space),
        Subject::Task(domain, problem) => checker.task(domain, problem.as_deref()),
    };
    let mut report = checker.report;
    if let Some(error) = result
        .err()
        .filter(|error| error.kind() != ErrorKind::OutOfTime)
    {
        report.conclude(None);
        report
            .diagnostics
            .splice(0..0, error.diagnostics().iter().cloned());
    }
    report
}

impl<Observe: FnMut(&CheckReport)> Checker<'_, Observe> {
    /// False if the request ends before this phase.
    fn begin(&mut self, phase: Phase) -> bool {
        if phase > self.request.up_to {
            self.report.conclude(None);
            return false;
        }
        self.report.stopped_in = Some(phase);
        (self.observe)(&self.report);
        true
    }

    fn space(&mut self, path: &Path) -> Result<(), Error> {
        if TileSpace::is_at(self.files, path) {
            return self.tiles(path, None);
        }
        let mut space = Space::open_in(self.files, path)?;
        if let Some(personas) = &self.request.personas {
            space = space.with_personas(&self.files.read(personas)?)?;
        }
        self.report.diagnostics.extend(space.warnings().cloned());
        if !self.begin(Phase::Lints) {
            return Ok(());
        }
        self.report.diagnostics.extend(space.lints(&self.ground)?);
        if !self.ground.is_over() {
            self.report.conclude(None);
        }
        Ok(())
    }

    /// Typos should not hide the other problems, so this notes them and gives the repaired model.
    fn read(&mut self, domain: &Path, problem: Option<&Path>) -> Result<Problem, Error> {
        let domain = self.files.read(domain)?;
        let problem = problem.map(|path| self.files.read(path)).transpose()?;
        let read = |options: &ReadOptions| match &problem {
            Some(problem) => Problem::read(&domain, problem, options),
            None => Problem::read_domain(&domain, options),
        };
        match read(&self.request.read) {
            Ok(found) => {
                self.report.diagnostics = found.model().warnings().to_vec();
                Ok(found)
            }
            Err(error) => {
                // An editor should not wait for the second reading.
                self.report.diagnostics = error.diagnostics().to_vec();
                (self.observe)(&self.report);
                let mut lenient = self.request.read.clone();
                lenient.lenient = true;
                read(&lenient).map_err(|_| {
                    self.report.diagnostics.clear();
                    error
                })
            }
        }
    }

    fn task(&mut self, domain: &Path, problem: Option<&Path>) -> Result<(), Error> {
        if TileSpace::is_at(self.files, domain) {
            return self.tiles(domain, problem);
        }
        let holds_both = || {
            self.files.is_file(domain)
                && self
                    .files
                    .read(domain)
                    .is_ok_and(|file| file.holds_whole_task())
        };
        let problem = problem.or_else(|| holds_both().then_some(domain));
        let mut model = match self.read(domain, problem)? {
            Problem::Flat(model) => *model,
            Problem::Hierarchical(hierarchy) => {
                return self.hierarchy(&hierarchy, problem.is_some());
            }
        };
        let mut formulas = Vec::new();
        if let Some(path) = &self.request.personas {
            match self
                .files
                .read(path)
                .and_then(|source| Personas::read(&source, &mut model))
            {
                Ok(personas) => formulas = personas.formulas(),
                Err(error) => self
                    .report
                    .diagnostics
                    .extend_from_slice(error.diagnostics()),
            }
        }
        self.flat(&model, &formulas, problem.is_some())
    }

    /// A map of a tile space, or else the one that it comes with.
    fn tiles(&mut self, path: &Path, map: Option<&Path>) -> Result<(), Error> {
        let mut space = TileSpace::open_in(self.files, path)?;
        if let Some(personas) = &self.request.personas {
            space = space.with_personas(&self.files.read(personas)?)?;
        }
        let map = map.map_or(Ok(space.start().clone()), |map| {
            space.open_map(self.files, map)
        })?;
        let model = space.model(&map)?;
        self.report.diagnostics = model.warnings().to_vec();
        self.flat(&model, &space.personas().formulas(), true)
    }

    fn flat(&mut self, model: &Model, formulas: &[Query], has_problem: bool) -> Result<(), Error> {
        if !self.begin(Phase::Lints) {
            return Ok(());
        }
        let mut whole = self.ground.for_playtesting().with_chance().with_stories();
        if LiftedPlanner::takes(model, &PlanRequest::default()).is_ok() {
            whole = small(&whole);
        }
        let grounded = has_problem.then(|| Task::ground(model, formulas, &whole));
        let is_sound = self.add_lints(lints_on(model, formulas, grounded.as_ref()));
        if self.ground.is_over() {
            Ok(())
        } else if let Some(grounded) = grounded.filter(|_| is_sound) {
            self.look_for_plan(model, grounded)
        } else {
            self.report.conclude(None);
            Ok(())
        }
    }

    /// Leaves out those on a line with an error. False if there is any error.
    fn add_lints(&mut self, lints: Vec<Diagnostic>) -> bool {
        let line = |found: &Diagnostic| {
            found
                .location()
                .map(|place| (place.file.clone(), place.line))
        };
        let errors = self
            .report
            .diagnostics
            .iter()
            .filter(|found| found.severity() == Severity::Error);
        let at_fault: Vec<_> = errors.map(line).collect();
        self.report.diagnostics.extend(
            lints
                .into_iter()
                .filter(|lint| !at_fault.contains(&line(lint))),
        );
        at_fault.is_empty()
    }

    fn search_limits(&self) -> Limits {
        let mut limits = self.limits.clone();
        limits.deadline = self.ground.deadline;
        bounded(&limits)
    }

    fn hierarchy(&mut self, hierarchy: &Hierarchy, has_problem: bool) -> Result<(), Error> {
        if self.request.personas.is_some() {
            return Err(Diagnostic::unsupported("personas do not play hierarchical tasks").into());
        }
        if !self.begin(Phase::Lints) {
            return Ok(());
        }
        let is_sound = self.add_lints(hierarchy_lints(hierarchy, &self.ground));
        if self.ground.is_over() {
            return Ok(());
        } else if !(is_sound && has_problem) {
            self.report.conclude(None);
            return Ok(());
        }
        if !self.begin(Phase::Search) {
            return Ok(());
        }
        let request = PlanRequest {
            explain_for: self.request.explain_for,
            ..PlanRequest::default()
        };
        match plan_hierarchical(hierarchy, &request, &self.search_limits(), |_| {}) {
            Ok(found) if matches!(found.status, PlanStatus::Solved | PlanStatus::Unsolvable) => {
                self.report.conclude(Some(found.status));
                self.report.plan_length = found.plan.as_ref().map(Vec::len);
                self.report.explanation = found.explanation;
                self.report.caveats = found.caveats;
            }
            Ok(found) => self.report.status = Some(found.status),
            // The files are sound, though the planner does not take them.
            Err(refusal) => {
                self.report.conclude(None);
                self.report.caveats.push(format!(
                    "No plan was sought: {}.",
                    refusal.diagnostics()[0].message()
                ));
            }
        }
        Ok(())
    }

    fn look_for_plan(&mut self, model: &Model, whole: Result<Task, Error>) -> Result<(), Error> {
        if !self.begin(Phase::Search) {
            return Ok(());
        }
        let ground = self.ground.clone();
        let request = PlanRequest {
            ground,
            explain_for: self.request.explain_for,
            ..PlanRequest::default()
        };
        let planner = match whole {
            Err(error) if !is_too_large(&error) => return Err(error),
            Ok(whole) if !model.is_story() => Planner::on(model, whole.for_planning(), request)?,
            _ => Planner::new(model, request)?,
        };
        let limits = self.search_limits();
        let show = |found: &PlanReport| {
            self.report.conclude(Some(found.status));
            self.report.caveats.clone_from(&found.caveats);
            self.report.plan_length = found.plan.as_ref().map(Vec::len);
            self.report.policy_rules = found.policy.as_ref().map(Vec::len);
            (self.observe)(&self.report);
        };
        let found = planner.settle(&limits, show)?;
        self.report.status = Some(found.status);
        self.report.caveats = found.caveats;
        self.report.missing_motives = found.missing_motives;
        self.report.story_with_motives = found.story_with_motives;
        self.report.explanation = found.explanation;
        self.report.unexplained = found.unexplained;
        Ok(())
    }
}
