//! A domain with its problem, and perhaps its personas.

use crate::crossing::{Text, diagnostics, named, raise, report, source};
use crate::episode::Episode;
use crate::ground::Ground;
use crate::state::State;
use crate::waiting::{grounding, wait_for};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use questlab_pddl::hierarchy::Problem;
use questlab_pddl::syntax::{self, Node, Shape};
use questlab_pddl::{
    Diagnostic, Disk, Error, Files, HierarchicalPlan, Model, PlanText, ReadOptions, Source,
};
use questlab_personas::{EngineConfig, PersonaId, Personas, World};
use questlab_search::planner::Limits;
use questlab_task::Policy;
use questlab_workbench::{AgreementRequest, CheckRequest, PlaytestRequest, WorldMap};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[pyclass(frozen, module = "questlab._native")]
#[derive(Clone)]
pub(crate) struct Task {
    pub(crate) problem: Arc<Problem>,
    personas: Option<Arc<Personas>>,
    /// The files, and whether they were read leniently. `None` if the model was composed or changed.
    origin: Option<Arc<([Source; 2], bool)>>,
}

/// What [`Task::new`] takes.
type Arguments = (Named, Named, bool, Option<Named>);
/// A [`Text`] whose name is no path, so that another system can unpickle it.
type Named = (String, Option<String>);

/// Who plays, and by what search.
#[derive(FromPyObject)]
struct Cast {
    only: Vec<String>,
    engine: String,
    iterations: Option<u32>,
    seed: u64,
}

impl Cast {
    fn engine(&self) -> PyResult<EngineConfig> {
        let mut config = EngineConfig::new(named("engine", &self.engine)?);
        config.iterations = self.iterations.unwrap_or(config.iterations);
        Ok(config)
    }
}

impl Task {
    pub(crate) fn of(model: Model, personas: Personas) -> Self {
        Self {
            problem: Arc::new(Problem::Flat(Box::new(model))),
            personas: Some(Arc::new(personas)),
            origin: None,
        }
    }

    /// With the same personas.
    pub(crate) fn with_model(&self, model: Model) -> Self {
        Self {
            problem: Arc::new(Problem::Flat(Box::new(model))),
            personas: self.personas.clone(),
            origin: None,
        }
    }

    /// What makes this task again, without any file.
    pub(crate) fn texts(&self) -> Arguments {
        let text = |source: &Source| (source.name().into(), Some(source.text().into()));
        let personas = self.personas.as_deref();
        if let Some(([domain, problem], lenient)) = self.origin.as_deref() {
            return (
                text(domain),
                text(problem),
                *lenient,
                personas.map(|it| text(it.source())),
            );
        }
        let model = self.problem.model();
        let personas = personas.map(|it| ("personas".into(), Some(it.text_for(model))));
        (
            ("domain".into(), Some(model.domain_pddl())),
            ("problem".into(), Some(model.problem_pddl())),
            false,
            personas,
        )
    }

    pub(crate) fn model(&self) -> Result<&Model, Error> {
        match &*self.problem {
            Problem::Flat(model) => Ok(model),
            Problem::Hierarchical(_) => Err(Diagnostic::unsupported(
                "a hierarchical task can only be planned and validated",
            )
            .into()),
        }
    }

    fn in_world<T: Send + 'static>(
        &self,
        py: Python<'_>,
        only: Vec<String>,
        work: impl FnOnce(&World<'_>, Vec<PersonaId>, &Limits) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let task = self.clone();
        wait_for(py, move |limits| {
            let lack = || {
                Diagnostic::error("this task has no personas")
                    .with_help("give `personas`, the path of a persona file")
            };
            let personas = task.personas.as_deref().ok_or_else(lack)?;
            let chosen = personas.select(&only)?;
            work(
                &World::within(
                    task.model()?,
                    personas,
                    grounding(Policy::Playtesting, limits),
                )?,
                chosen,
                limits,
            )
        })
    }
}

fn tree(node: &Node<'_>) -> Value {
    match &node.shape {
        Shape::Word(word) => json!(word),
        Shape::List(items) => items.iter().map(tree).collect(),
    }
}

#[pymethods]
impl Task {
    #[new]
    fn new(
        py: Python<'_>,
        domain: Text,
        problem: Text,
        lenient: bool,
        personas: Option<Text>,
    ) -> PyResult<Self> {
        let task = wait_for(py, move |_| {
            let mut options = ReadOptions::default();
            options.lenient = lenient;
            let files = [source(domain)?, source(problem)?];
            Ok(Self {
                problem: Arc::new(Problem::read(&files[0], &files[1], &options)?),
                personas: None,
                origin: Some(Arc::new((files, lenient))),
            })
        })?;
        personas.map_or(Ok(task.clone()), |file| task.with_personas(file))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>(), self.texts()).into_pyobject(py)
    }

    fn with_personas(&self, file: Text) -> PyResult<Self> {
        let mut model = self.model().map_err(raise)?.clone();
        let personas = source(file).and_then(|file| Personas::read(&file, &mut model));
        Ok(Self {
            origin: self.origin.clone(),
            ..Self::of(model, personas.map_err(raise)?)
        })
    }

    /// The domain and the problem in standard form, as nested lists of words in JSON.
    fn trees(&self) -> PyResult<String> {
        let (domain, problem) = self.pddl()?;
        let source = Source::new("task", domain + &problem);
        let nodes = syntax::parse(&source, 0..source.text().len(), 0).map_err(raise)?;
        Ok(Value::from_iter(nodes.iter().map(tree)).to_string())
    }

    fn warnings(&self) -> String {
        diagnostics(self.problem.model().warnings()).to_string()
    }

    fn pddl(&self) -> PyResult<(String, String)> {
        let model = self.model().map_err(raise)?;
        Ok((model.domain_pddl(), model.problem_pddl()))
    }

    fn validate(&self, py: Python<'_>, plan: Text) -> PyResult<String> {
        let problem = Arc::clone(&self.problem);
        wait_for(py, move |_| {
            let plan = source(plan)?;
            Ok(report(match &*problem {
                Problem::Flat(model) => questlab_workbench::validate_file(model, &plan)?,
                Problem::Hierarchical(hierarchy) => questlab_workbench::validate_hierarchical(
                    hierarchy,
                    &HierarchicalPlan::read(&plan)?,
                ),
            }))
        })
    }

    fn initial_state(&self, py: Python<'_>) -> PyResult<State> {
        let task = self.clone();
        wait_for(py, move |limits| {
            Ok(State::initial(Arc::new(Ground::new(task, limits)?)))
        })
    }

    fn playtest(&self, py: Python<'_>, cast: Cast) -> PyResult<String> {
        let engine = cast.engine()?;
        self.in_world(py, cast.only, move |world, personas, limits| {
            let mut request = PlaytestRequest::new(personas);
            request.engine = engine;
            request.seed = cast.seed;
            questlab_workbench::playtest(world, &request, limits, |_| {}).map(report)
        })
    }

    fn agreement(&self, py: Python<'_>, cast: Cast, replicates: u64) -> PyResult<String> {
        let engine = cast.engine()?;
        self.in_world(py, cast.only, move |world, personas, limits| {
            let mut request = AgreementRequest::new(personas);
            request.config.engine = engine;
            request.seed = cast.seed;
            request.replicates = replicates;
            questlab_workbench::agreement(world, &request, limits, |_| {}).map(report)
        })
    }

    fn episode(&self, py: Python<'_>, persona: String) -> PyResult<Episode> {
        self.in_world(py, vec![persona], |world, personas, _| {
            Ok(Episode::new(world.solo(personas[0])))
        })
    }

    fn map(
        &self,
        py: Python<'_>,
        connected: Vec<String>,
        at: Vec<String>,
        routes: Vec<(String, Vec<String>)>,
    ) -> PyResult<String> {
        let task = self.clone();
        wait_for(py, move |_| {
            let mut map = WorldMap::new(task.model()?, &connected, &at)?;
            for (title, steps) in routes {
                map.add_route(
                    &title,
                    &PlanText::read(&Source::new(&title, steps.join("\n")))?.calls(),
                )?;
            }
            Ok(map.svg())
        })
    }
}

/// Some texts, over the disk.
struct Texts(Vec<Text>);

impl Files for Texts {
    fn read(&self, path: &Path) -> Result<Source, Error> {
        source(
            self.0
                .iter()
                .find(|text| text.0 == path)
                .cloned()
                .unwrap_or((path.into(), None)),
        )
    }

    fn is_file(&self, path: &Path) -> bool {
        self.0.iter().any(|text| text.0 == path && text.1.is_some()) || path.is_file()
    }

    fn entries(&self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        Disk.entries(folder)
    }
}

#[pyfunction]
pub(crate) fn check(
    py: Python<'_>,
    domain: Text,
    problem: Option<Text>,
    personas: Option<Text>,
) -> PyResult<String> {
    wait_for(py, move |limits| {
        let files = Texts(
            [Some(domain.clone()), problem.clone(), personas.clone()]
                .into_iter()
                .flatten()
                .collect(),
        );
        let mut request =
            CheckRequest::for_paths(&files, &domain.0, problem.as_ref().map(|text| &*text.0))?;
        request.personas = personas.map(|text| text.0).or(request.personas);
        let found = questlab_workbench::check(&request, &files, limits, |_| {});
        let mut data = json!(found);
        data["diagnostics"] = diagnostics(&found.diagnostics);
        if let Some(explanation) = &found.explanation {
            data["explanation"]["text"] = explanation.to_string().into();
        }
        Ok(data.to_string())
    })
}
