//! The file of expectations. All that it names is read before any test runs.

use crate::subject::is_toml;
use questlab_analysis::repair::{Example, Expected};
use questlab_pddl::hierarchy::Problem;
use questlab_pddl::lifted::{ActionId, Formula};
use questlab_pddl::{
    Diagnostic, Error, Files, HierarchicalPlan, Location, Model, PlanText, QueryText, ReadOptions,
    Source,
};
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use toml::Spanned;

const FORMAT: u32 = 1;
const FILE_NAME: &str = "tests.toml";
/// Folders are searched so deep, which also ends a circle of links.
const MAX_DEPTH: usize = 6;

/// What a domain is meant to do. Paths start at this file's folder.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FileText {
    /// The version of this format.
    #[allow(dead_code)]
    format: Option<u32>,
    /// The domain. The default is `domain.pddl`.
    domain: Option<PathBuf>,
    /// The problem of each test that names none. The default is `problem.pddl`.
    problem: Option<PathBuf>,
    /// The tests. Each has one of `solvable`, `cost`, `works`, `fails`, `always`, `reachable` and `uses`.
    #[serde(default)]
    #[schemars(with = "Vec<TestText>")]
    test: Vec<Spanned<TestText>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct TestText {
    /// What it checks, in your words.
    name: String,
    /// Its problem.
    problem: Option<PathBuf>,
    /// Whether the problem has a plan.
    solvable: Option<bool>,
    /// What a best plan costs: its metric, or without one its number of steps.
    cost: Option<f64>,
    /// A plan that must be valid.
    works: Option<StepsText>,
    /// Steps of which one must be refused.
    fails: Option<StepsText>,
    /// The step of `fails` that must be refused, from 1. The default is the last.
    at: Option<usize>,
    /// A formula that must hold in every state that steps can reach.
    #[schemars(with = "Option<String>")]
    always: Option<Spanned<String>>,
    /// A formula that must hold in some such state.
    #[schemars(with = "Option<String>")]
    reachable: Option<Spanned<String>>,
    /// An action that some plan must use.
    uses: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected the name of a plan file, or a list of steps"
)]
enum StepsText {
    /// The name of a plan file, or the text of a plan.
    Text(String),
    /// The steps, such as `(walk home village)`.
    List(Vec<String>),
}

pub(super) enum Plan {
    Flat(Box<PlanText>),
    Hierarchical(Box<HierarchicalPlan>),
}

pub(super) enum Expectation {
    Solvable(bool),
    Cost(f64),
    Plan(Plan, Expected),
    Always(Formula),
    Reachable(Formula),
    Uses(Vec<ActionId>),
}

pub(super) struct Test {
    pub(super) name: String,
    pub(super) place: Location,
    pub(super) problem: Arc<Problem>,
    pub(super) expectation: Expectation,
}

/// The tests of one file.
pub struct TestSuite {
    pub(super) tests: Vec<Test>,
}

struct Reader<'r> {
    files: &'r dyn Files,
    options: &'r ReadOptions,
    source: &'r Source,
    folder: &'r Path,
    domain: Source,
    problems: HashMap<PathBuf, Arc<Problem>>,
}

fn fault(message: impl Into<String>, place: &Location) -> Diagnostic {
    Diagnostic::error(message)
        .with_code("bad-setting")
        .at(place.clone())
}

fn is_test_file(files: &dyn Files, path: &Path) -> bool {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    name.ends_with(FILE_NAME) && !name.starts_with('.') && files.is_file(path)
}

impl StepsText {
    fn file(&self) -> Option<&Path> {
        match self {
            Self::Text(text) if !text.trim_start().starts_with('(') && !text.contains('\n') => {
                Some(text.as_ref())
            }
            _ => None,
        }
    }
}

impl FileText {
    fn problem(&self) -> &Path {
        self.problem.as_deref().unwrap_or("problem.pddl".as_ref())
    }

    /// For the file at a path.
    fn domain(&self, path: &Path) -> PathBuf {
        path.with_file_name(self.domain.as_deref().unwrap_or("domain.pddl".as_ref()))
    }
}

impl TestSuite {
    /// The JSON Schema of the file.
    pub fn schema() -> String {
        format!("{:#}\n", schemars::schema_for!(FileText).to_value())
    }

    /// The file at a path, or those in a folder and below it whose names end in `tests.toml`.
    pub fn find(files: &dyn Files, path: &Path) -> Result<Vec<PathBuf>, Error> {
        let Ok(entries) = files.entries(path) else {
            if files.is_file(path) && !is_toml(path) {
                let refusal = Diagnostic::error("this is no file of tests")
                    .in_file(path.display().to_string());
                return Err(refusal
                    .with_help("name a TOML file, or the folder that has one")
                    .into());
            }
            return Ok(vec![path.into()]);
        };
        let mut found = Vec::new();
        let mut open: Vec<_> = entries.into_iter().rev().map(|entry| (entry, 1)).collect();
        while let Some((entry, depth)) = open.pop() {
            let is_hidden = entry
                .file_name()
                .is_some_and(|name| name.to_string_lossy().starts_with('.'));
            if is_test_file(files, &entry) {
                found.push(entry.strip_prefix(".").unwrap_or(&entry).to_owned());
            } else if depth < MAX_DEPTH && !is_hidden && !files.is_file(&entry) {
                let inner = files.entries(&entry).unwrap_or_default();
                open.extend(inner.into_iter().rev().map(|entry| (entry, depth + 1)));
            }
        }
        if found.is_empty() {
            let none = Diagnostic::error(format!(
                "there is no `{FILE_NAME}` in this folder or below it"
            ));
            return Err(none
                .with_code("no-tests")
                .in_file(path.display().to_string())
                .into());
        }
        Ok(found)
    }

    /// The files in a domain's folder that are about that domain.
    pub fn beside(files: &dyn Files, domain: &Path) -> Result<Vec<PathBuf>, Error> {
        let folder = domain.parent().filter(|it| !it.as_os_str().is_empty());
        let mut found = Vec::new();
        for entry in files.entries(folder.unwrap_or(Path::new(".")))? {
            let path = domain.with_file_name(entry.file_name().unwrap_or_default());
            // One that cannot be read counts, so that reading it tells why.
            let is_about_another = || {
                let text = files
                    .read(&path)
                    .and_then(|source| source.parse_toml::<FileText>(FORMAT));
                text.is_ok_and(|text| text.domain(&path) != domain)
            };
            if is_test_file(files, &path) && !is_about_another() {
                found.push(path);
            }
        }
        Ok(found)
    }

    /// Reads a file, with its domain, its problems and its plans.
    pub fn read(files: &dyn Files, path: &Path, options: &ReadOptions) -> Result<Self, Error> {
        let source = files.read(path)?;
        let text: FileText = source.parse_toml(FORMAT)?;
        if text.test.is_empty() {
            let none = Diagnostic::error("the file has no `[[test]]`").with_code("no-tests");
            return Err(none.in_file(source.name()).into());
        }
        let domain = text.domain(path);
        let mut reader = Reader {
            files,
            options,
            source: &source,
            folder: path.parent().unwrap_or(Path::new("")),
            domain: files.read(&domain)?,
            problems: HashMap::new(),
        };
        let usual = text.problem().to_owned();
        let mut tests: Vec<Test> = Vec::new();
        for test in text.test {
            let place = source.locate(test.span());
            let test = test.into_inner();
            if let Some(first) = tests.iter().find(|known| known.name == test.name) {
                let twice = fault(format!("two tests are called `{}`", test.name), &place);
                return Err(twice.with_related(first.place.clone(), "the first").into());
            }
            let problem = reader.problem(test.problem.as_ref().unwrap_or(&usual))?;
            let expectation = reader.expectation(&test, &problem, &place)?;
            tests.push(Test {
                name: test.name,
                place,
                problem,
                expectation,
            });
        }
        Ok(Self { tests })
    }

    /// The problems and plans that a file names, without reading them.
    pub(crate) fn named_in(files: &dyn Files, path: &Path) -> Result<Vec<PathBuf>, Error> {
        let text: FileText = files.read(path)?.parse_toml(FORMAT)?;
        let mut names = vec![text.problem()];
        for test in text.test.iter().map(Spanned::get_ref) {
            names.extend(test.problem.as_deref());
            names.extend(
                test.works
                    .iter()
                    .chain(&test.fails)
                    .filter_map(StepsText::file),
            );
        }
        Ok(names
            .into_iter()
            .map(|name| path.with_file_name(name))
            .collect())
    }

    /// Its plans that must work or fail, for a repair. No edit changes what becomes of an ill-typed step.
    pub fn examples(&self) -> Vec<Example> {
        let example = |test: &Test| match (&*test.problem, &test.expectation) {
            (Problem::Flat(model), &Expectation::Plan(Plan::Flat(ref plan), expected))
                if expected == Expected::Works || model.knows_steps(plan) =>
            {
                Some(Example {
                    model: (**model).clone(),
                    plan: (**plan).clone(),
                    expected,
                })
            }
            _ => None,
        };
        self.tests.iter().filter_map(example).collect()
    }
}

impl Reader<'_> {
    fn read(&self, name: &Path) -> Result<Source, Error> {
        self.files.read(&self.folder.join(name))
    }

    fn problem(&mut self, name: &Path) -> Result<Arc<Problem>, Error> {
        if !self.problems.contains_key(name) {
            let source = self.read(name)?;
            let problem = Problem::read(&self.domain, &source, self.options)?;
            self.problems.insert(name.into(), Arc::new(problem));
        }
        Ok(Arc::clone(&self.problems[name]))
    }

    fn plan(&self, steps: &StepsText, problem: &Problem, test: &str) -> Result<Plan, Error> {
        let inline =
            |text: String| Source::new(format!("{}, steps of `{test}`", self.source.name()), text);
        let source = match (steps.file(), steps) {
            (Some(name), _) => self.read(name)?,
            (None, StepsText::Text(text)) => inline(text.clone()),
            (None, StepsText::List(steps)) => inline(steps.join("\n")),
        };
        Ok(match problem {
            Problem::Flat(_) => Plan::Flat(Box::new(PlanText::read(&source)?)),
            Problem::Hierarchical(_) => {
                Plan::Hierarchical(Box::new(HierarchicalPlan::read(&source)?))
            }
        })
    }

    fn formula(&self, text: &Spanned<String>, model: &Model) -> Result<Formula, Error> {
        let mut query = QueryText::default();
        query.condition = Some(self.source.excerpt(text.span(), text.get_ref()));
        Ok(model.clone().read_query(&query)?.condition)
    }

    fn failure(
        &self,
        test: &TestText,
        steps: &StepsText,
        problem: &Problem,
        place: &Location,
    ) -> Result<Expectation, Error> {
        let plan = self.plan(steps, problem, &test.name)?;
        let text = match &plan {
            Plan::Flat(text) => &**text,
            Plan::Hierarchical(plan) => plan.steps(),
        };
        // A misspelt step would fail, and so pass the test, whatever the domain does.
        let model = problem.model();
        for (step, at) in text.steps().iter().zip(text.locations()) {
            let is_named = model
                .actions
                .iter()
                .any(|it| *it.name == *step.action && it.shown == step.arguments.len())
                && step
                    .arguments
                    .iter()
                    .all(|name| model.object_named(name).is_some());
            if !is_named && let Err(unknown) = model.resolve(step) {
                return Err(unknown
                    .at(at)
                    .with_related(place.clone(), "in this test")
                    .into());
            }
        }
        let length = text.steps().len();
        let expected = match (test.at, &plan) {
            (None, Plan::Hierarchical(_)) => Expected::Fails,
            (at, _) if (1..=length).contains(&at.unwrap_or(length)) => {
                Expected::FailsAt(at.unwrap_or(length))
            }
            (at, _) => {
                return Err(
                    fault(format!("`fails` has no step {}", at.unwrap_or(1)), place).into(),
                );
            }
        };
        Ok(Expectation::Plan(plan, expected))
    }

    fn expectation(
        &self,
        test: &TestText,
        problem: &Problem,
        place: &Location,
    ) -> Result<Expectation, Error> {
        let model = problem.model();
        let mut found = Vec::new();
        found.extend(test.solvable.map(Expectation::Solvable));
        found.extend(test.cost.map(Expectation::Cost));
        if let Some(steps) = &test.works {
            found.push(Expectation::Plan(
                self.plan(steps, problem, &test.name)?,
                Expected::Works,
            ));
        }
        if let Some(steps) = &test.fails {
            found.push(self.failure(test, steps, problem, place)?);
        } else if test.at.is_some() {
            return Err(fault("`at` goes with `fails`", place).into());
        }
        if let Some(text) = &test.always {
            found.push(Expectation::Always(self.formula(text, model)?));
        }
        if let Some(text) = &test.reachable {
            found.push(Expectation::Reachable(self.formula(text, model)?));
        }
        if let Some(name) = test.uses.as_ref().map(|name| name.trim().to_lowercase()) {
            let named = model
                .action_names()
                .enumerate()
                .filter(|&(_, own)| own == name);
            let actions: Vec<_> = named.map(|(position, _)| ActionId::new(position)).collect();
            if actions.is_empty() {
                return Err(fault(format!("there is no action `{name}`"), place)
                    .suggesting(&name, model.action_names())
                    .into());
            }
            found.push(Expectation::Uses(actions));
        }
        match (found.pop(), found.is_empty()) {
            (Some(only), true) => Ok(only),
            _ => Err(fault(format!("the test `{}` must expect just one thing", test.name), place)
                .with_help("give one of `solvable`, `cost`, `works`, `fails`, `always`, `reachable` and `uses`")
                .into()),
        }
    }
}
