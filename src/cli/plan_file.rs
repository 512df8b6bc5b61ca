//! The file of `--plan-file`, and its numbered copies. They replace only plans and empty files.

use questlab_pddl::{
    Diagnostic, Disk, Error, Files, HierarchicalPlan, Model, PlanText, PolicyRules, Source,
    StoryText,
};
use questlab_workbench::{PlanReport, write_atomically};
use std::path::{Path, PathBuf};

pub(crate) struct PlanFile {
    path: PathBuf,
    /// The numbered plans of an earlier search, if this one numbers its plans.
    stale: Option<Vec<PathBuf>>,
}

/// Whether replacing it loses only a plan: one that a planner wrote, or steps of this model. A remark
/// is the user's work, and so is a list that only has the shape of a plan.
fn is_mere_plan(source: &Source, model: &Model) -> bool {
    let text = source.text().trim();
    let comments: Vec<_> = text
        .lines()
        .filter_map(|line| Some(line.split_once(';')?.1.trim()))
        .collect();
    if !comments
        .iter()
        .all(|comment| PlanReport::writes_comment(comment))
    {
        return false;
    } else if text.is_empty()
        || comments.first() == Some(&PolicyRules::HEADING)
            && PolicyRules::read(source, &mut model.clone()).is_ok()
        || text.starts_with("==>")
            && text.ends_with("<==")
            && HierarchicalPlan::read(source).is_ok()
    {
        return true;
    }
    let ends_with_cost = text
        .lines()
        .last()
        .is_some_and(|last| last.starts_with("; cost = "));
    if model.is_story() {
        return ends_with_cost && StoryText::read(source).is_ok();
    }
    PlanText::read(source).is_ok_and(|plan| {
        plan.warnings().is_empty() && (ends_with_cost || model.knows_steps(&plan))
    })
}

fn check_replaceable(path: &Path, model: &Model) -> Result<(), Diagnostic> {
    // A device or a pipe loses nothing.
    if !path.is_file() || Source::read(path).is_ok_and(|old| is_mere_plan(&old, model)) {
        return Ok(());
    }
    Err(
        Diagnostic::error("`--plan-file` would replace a file that is not a plan, or has notes")
            .in_file(path.display().to_string())
            .with_help("choose another name, or move this file"),
    )
}

/// The files `path.1`, `path.2` and so on that exist.
fn numbered(path: &Path) -> Vec<PathBuf> {
    let folder = path
        .parent()
        .filter(|folder| *folder != Path::new(""))
        .unwrap_or(Path::new("."));
    let is_copy = |entry: &PathBuf| {
        let number = entry
            .extension()
            .and_then(|number| number.to_str()?.parse::<usize>().ok());
        let name = number.map(|number| path.with_added_extension(number.to_string()));
        number > Some(0)
            && name.is_some_and(|name| name.file_name() == entry.file_name())
            && entry.is_file()
    };
    Disk.entries(folder)
        .unwrap_or_default()
        .into_iter()
        .filter(is_copy)
        .collect()
}

impl PlanFile {
    /// Checks before the search that nothing of the user's would be lost.
    pub(crate) fn new(path: PathBuf, numbers_plans: bool, model: &Model) -> Result<Self, Error> {
        let stale = numbers_plans.then(|| numbered(&path));
        for file in [&path].into_iter().chain(stale.iter().flatten()) {
            check_replaceable(file, model)?;
        }
        Ok(Self { path, stale })
    }

    /// Writes plan `number`, counted from 1.
    pub(crate) fn write(&mut self, number: usize, text: &str) -> Result<(), Error> {
        write_atomically(&self.path, text)?;
        let Some(stale) = &mut self.stale else {
            return Ok(());
        };
        let copy = self.path.with_added_extension(number.to_string());
        write_atomically(&copy, text)?;
        for file in stale
            .drain(..)
            .filter(|file| file.file_name() != copy.file_name())
        {
            std::fs::remove_file(&file).map_err(|cause| {
                Diagnostic::error(format!("cannot remove this earlier plan: {cause}"))
                    .in_file(file.display().to_string())
            })?;
        }
        Ok(())
    }
}
