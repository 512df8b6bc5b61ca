//! A quest library in the forms that planners read.

use super::task::{BenchmarkTask, Files, Form, Origin};
use questlab_pddl::{Diagnostic, Error};
use questlab_quests::{Library, Scores};
use questlab_workbench::story_tasks;

/// Its tasks for this player, in the forms that some planner asks for.
pub(super) fn tasks_of(
    name: &str,
    library: &Library,
    scores: Scores,
    is_wanted: impl Fn(Form) -> bool,
) -> Result<Vec<BenchmarkTask>, Error> {
    let in_library = |error: Error| match error.diagnostics() {
        [fault] if fault.file().is_none() => {
            fault.clone().in_file(library.sources()[0].name()).into()
        }
        _ => error,
    };
    let mut tasks = Vec::new();
    let mut story_ends = false;
    if is_wanted(Form::Quests) {
        let mut story = story_tasks(library, scores)
            .map_err(in_library)?
            .into_iter();
        tasks.extend(story.next().map(|flat| (Form::Pddl, flat)));
        tasks.extend(story.map(|quest| (Form::Quests, quest)));
        story_ends = library.story_ends(scores)?;
    } else if is_wanted(Form::Pddl) {
        let dead_end = || {
            in_library(Diagnostic::error("for this player the story starts in a dead end").into())
        };
        tasks.push((
            Form::Pddl,
            ("flat".into(), library.flat(scores)?.ok_or_else(dead_end)?),
        ));
    }
    if is_wanted(Form::Hddl) {
        tasks.push((
            Form::Hddl,
            ("hddl".into(), library.hddl(scores).map_err(in_library)?),
        ));
    }
    let task = |(form, (task, texts))| BenchmarkTask {
        domain: name.into(),
        name: task,
        files: Files::Composed(texts),
        form,
        library: Some(Origin { story_ends }),
    };
    Ok(tasks
        .into_iter()
        .filter(|&(form, _)| is_wanted(form))
        .map(task)
        .collect())
}
