//! Manifests: every setting of an experiment in one TOML file.

use crate::aar::AarManifest;
use crate::affect::FrustrationManifest;
use crate::agreement::AgreementManifest;
use crate::folder::RunFolder;
use crate::planners::PlannersManifest;
use crate::players::BehaviourManifest;
use crate::quests::{ScalingManifest, StoryManifest};
use crate::report::Report;
use crate::runner::Job;
use crate::traces::AgentsManifest;
use questlab_pddl::{Diagnostic, Error, Source};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

pub(crate) const FORMAT: u32 = 1;

macro_rules! bundled {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../manifests/", $name, ".toml")))),*] };
}

const BUNDLED: &[(&str, &str)] = &bundled![
    "aar",
    "aar-engines",
    "agreement",
    "planners",
    "save-family",
    "quest-scaling",
    "behaviour-model",
    "persona-agents",
    "frustration"
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    Aar,
    Agreement,
    Planners,
    QuestStory,
    QuestScaling,
    BehaviourModel,
    PersonaAgents,
    Frustration,
}

/// Hears how far a run has come. It is called from any thread.
pub trait Progress: Sync {
    /// A stage of so many units of work begins.
    fn start(&self, stage: &str, units: usize);
    /// One unit is done.
    fn advance(&self);
    /// An input has a slip that does not stop the run.
    fn warn(&self, _warning: &Diagnostic) {}
}

/// Hears nothing.
impl Progress for () {
    fn start(&self, _: &str, _: usize) {}
    fn advance(&self) {}
}

/// One kind of manifest. Its serialised form spells out every setting.
pub(crate) trait Experiment: std::fmt::Debug + Send + Sync {
    /// The settings, defaults included.
    fn settings(&self) -> toml::Table;
    /// Makes relative paths absolute, so that the resolved manifest runs from anywhere.
    fn anchor_paths(&mut self, folder: &Path);
    /// The first setting out of range.
    fn check(&self) -> Result<(), BadSetting>;
    fn run(&self, job: &Job<'_>) -> Result<Results, Error>;
}

/// A dotted key, and what its value must be.
pub(crate) struct BadSetting(pub(crate) &'static str, pub(crate) String);

pub(crate) fn within<T>(
    key: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), BadSetting>
where
    T: PartialOrd + std::fmt::Display,
{
    let wanted = || BadSetting(key, format!("lie between {} and {}", range.start(), range.end()));
    range.contains(&value).then_some(()).ok_or_else(wanted)
}

/// Makes `path` absolute, from `folder`.
pub(crate) fn anchor(path: &mut String, folder: &Path) {
    if let Ok(absolute) = std::path::absolute(folder.join(&path)) {
        *path = absolute.display().to_string();
    }
}

/// The same, unless it is a bundled name and no folder with this index.
pub(crate) fn anchor_named(name: &mut String, folder: &Path, index: &str, bundled: &[&str]) {
    if folder.join(&*name).join(index).exists() || !bundled.contains(&name.as_str()) {
        anchor(name, folder);
    }
}

pub(crate) fn anchor_space(space: &mut String, folder: &Path) {
    anchor_named(space, folder, "space.toml", questlab_domains::Space::bundled());
}

/// The shortest ending of `path` that tells it from the others. Results hold no machine's paths.
pub(crate) fn short_name(path: &str, all: &[String]) -> String {
    let parts: Vec<_> = Path::new(path).iter().map(|part| part.to_string_lossy()).collect();
    let mut endings = (0..parts.len()).rev().map(|start| parts[start..].join("/"));
    let is_unique = |ending: &String| {
        all.iter().all(|other| other == path || !Path::new(other).ends_with(ending))
    };
    endings.find(is_unique).unwrap_or_else(|| path.to_owned())
}

pub(crate) fn each_once<T: PartialEq>(key: &'static str, items: &[T]) -> Result<(), BadSetting> {
    let has_repeat = (0..items.len()).any(|at| items[..at].contains(&items[at]));
    let wanted = || BadSetting(key, "list one or more, each once".into());
    (!items.is_empty() && !has_repeat).then_some(()).ok_or_else(wanted)
}

pub(crate) fn to_table(settings: &impl Serialize) -> toml::Table {
    toml::Table::try_from(settings).expect("settings that came from TOML go back into it")
}

pub(crate) fn pretty_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("results have string keys") + "\n"
}

/// All that an experiment produces.
pub(crate) struct Results {
    /// The settings with every choice that the run made filled in.
    pub(crate) settings: toml::Table,
    pub(crate) summary: String,
    pub(crate) report: Report,
    /// Further files, by their path in the run folder.
    pub(crate) files: Vec<(String, String)>,
}

/// What a finished run has to say.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Findings {
    /// The contents of `summary.json`.
    pub summary: String,
    /// The finding and the main tables, as plain text.
    pub text: String,
}

/// An experiment, ready to run.
#[derive(Clone, Debug)]
pub struct Manifest {
    name: String,
    experiment: Arc<dyn Experiment>,
}

fn parse(source: &Source, folder: &Path) -> Result<Arc<dyn Experiment>, Error> {
    #[derive(Deserialize)]
    struct Header {
        kind: Kind,
    }
    let mut experiment: Box<dyn Experiment> = match source.parse_toml::<Header>(FORMAT)?.kind {
        Kind::Aar => Box::new(source.parse_toml::<AarManifest>(FORMAT)?),
        Kind::Agreement => Box::new(source.parse_toml::<AgreementManifest>(FORMAT)?),
        Kind::QuestStory => Box::new(source.parse_toml::<StoryManifest>(FORMAT)?),
        Kind::QuestScaling => Box::new(source.parse_toml::<ScalingManifest>(FORMAT)?),
        Kind::BehaviourModel => Box::new(source.parse_toml::<BehaviourManifest>(FORMAT)?),
        Kind::PersonaAgents => Box::new(source.parse_toml::<AgentsManifest>(FORMAT)?),
        Kind::Frustration => Box::new(source.parse_toml::<FrustrationManifest>(FORMAT)?),
        Kind::Planners => Box::new(source.parse_toml::<PlannersManifest>(FORMAT)?),
    };
    if let Err(BadSetting(key, wanted)) = experiment.check() {
        let diagnostic = Diagnostic::error(format!("`{key}` must {wanted}")).in_file(source.name());
        return Err(match span_of(source, key) {
            Some(span) => diagnostic.at(source.locate(span)).into(),
            None => diagnostic.into(),
        });
    }
    experiment.anchor_paths(folder);
    Ok(experiment.into())
}

fn span_of(source: &Source, dotted_key: &str) -> Option<std::ops::Range<usize>> {
    let document = toml::de::DeTable::parse(source.text()).ok()?;
    let mut keys = dotted_key.split('.');
    let first = document.get_ref().get(keys.next()?)?;
    keys.try_fold(first, |value, key| value.get_ref().get(key)).map(toml::Spanned::span)
}

impl Manifest {
    /// The names of the bundled manifests.
    pub fn bundled() -> impl Iterator<Item = &'static str> {
        BUNDLED.iter().copied().map(|(name, _)| name)
    }

    /// Reads a file, or the bundled manifest of that name. Paths in it start from its folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let written = path.to_string_lossy();
        let source = match BUNDLED.iter().copied().find(|&(name, _)| name == written) {
            Some((name, text)) if !path.is_file() => Source::new(name, text),
            None if !path.exists() => {
                let names: Vec<_> = Self::bundled().collect();
                let unknown = format!("`{written}` is neither a file nor a bundled manifest");
                let unknown = Diagnostic::error(unknown).suggesting(&written, Self::bundled());
                return Err(unknown.with_help(format!("bundled: {}", names.join(", "))).into());
            }
            _ => Source::read(path)?,
        };
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, experiment: parse(&source, path.parent().unwrap_or(path))? })
    }

    /// The file's name without its extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Changes one setting, such as `evolution.mu`. The value is TOML, or else plain text.
    /// A path starts from the working folder.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), Error> {
        let context = format!("--set {key}={value}");
        let mut settings = self.experiment.settings();
        let relatives = namesakes(&settings, key);
        let text = || toml::Value::from(value);
        let mut new = value.parse().unwrap_or_else(|_| text());
        let mut table = &mut settings;
        let (sections, leaf) = key.rsplit_once('.').unwrap_or(("", key));
        for section in sections.split('.').filter(|section| !section.is_empty()) {
            let inner = table.entry(section).or_insert_with(|| toml::Table::new().into());
            let not_a_table =
                || Diagnostic::error(format!("`{section}` has no keys")).in_file(&context);
            table = inner.as_table_mut().ok_or_else(not_a_table)?;
        }
        match table.get(leaf) {
            Some(toml::Value::Array(_)) if !new.is_array() => {
                let items = value.trim_matches(['[', ']']).split(',').map(str::trim);
                new = items.collect::<Vec<_>>().into();
            }
            Some(toml::Value::String(_)) if !new.is_str() => new = text(),
            _ => {}
        }
        table.insert(leaf.to_owned(), new);
        // The merged text is not the user's, so its line numbers would mislead.
        let without_line = |error: Error| {
            let found = &error.diagnostics()[0];
            let help = relatives.iter().map(|key| format!("did you mean `{key}`?"));
            let diagnostic = Diagnostic::error(found.message()).in_file(&context);
            help.chain(found.help().iter().cloned()).fold(diagnostic, Diagnostic::with_help)
        };
        let merged = Source::new(&context, settings.to_string());
        self.experiment = parse(&merged, Path::new("")).map_err(without_line)?;
        Ok(())
    }

    /// Runs the experiment on the current rayon pool, and writes the folder.
    pub fn run(&self, folder: &RunFolder, progress: &dyn Progress) -> Result<Findings, Error> {
        let Results { settings, summary, report, mut files } =
            self.experiment.run(&Job::fleeting(progress))?;
        let manifest = settings.to_string();
        files.push(("report.html".into(), report.html(&manifest)));
        files.push(("manifest.toml".into(), manifest));
        files.push(("summary.json".into(), summary.clone()));
        folder.fill(&files)?;
        Ok(Findings { summary, text: report.text() })
    }
}

/// The settings that `key` would name if it had their section in front.
fn namesakes(settings: &toml::Table, key: &str) -> Vec<String> {
    let holds_key =
        |section: &toml::Value| section.get(key).is_some() && !settings.contains_key(key);
    settings
        .iter()
        .filter(|(_, section)| holds_key(section))
        .map(|(name, _)| format!("{name}.{key}"))
        .collect()
}
