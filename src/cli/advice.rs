//! Libraries name no flag. This adds, by a diagnostic's code, the flags that deal with it.

use questlab_analysis::Explanation;
use questlab_pddl::{Diagnostic, Severity};
use std::path::Path;

fn advice(found: &Diagnostic) -> Option<String> {
    if let Some(repair) = found
        .lenient_repair()
        .filter(|_| found.severity() == Severity::Error)
    {
        return Some(format!("`--lenient` repairs this by {repair}"));
    }
    let file = Path::new(found.file().unwrap_or_default());
    let afresh = |folder: &Path| {
        format!(
            "`run` with `--out {} --force` starts afresh there",
            folder.display()
        )
    };
    let fixed = match found.code() {
        "not-a-run" => return Some(afresh(file)),
        "damaged-record" => return file.parent().map(afresh),
        "file-too-large" => "`--max-file-size` raises the limit for PDDL files",
        "ground-size-limit" => "`--max-ground-size` raises the limit",
        "ignored-score" => "on the command line, `--score` does",
        "out-of-states" => {
            "raise `--max-states` (in a manifest, `max_states`), or use the `guided` engine"
        }
        "missing-skill" => "give skills with `--skill`, `--skills`, `--log` or `--profile`",
        "personas-without-world" => "run `check DOMAIN PROBLEM --personas FILE`",
        "no-tests" => "`new domain` writes an example, and docs/testing.md has the format",
        "level-needed" => "choose one with `--level`",
        "folder-in-use" => "wait for it, or choose another with `--out`",
        "folder-taken" => "choose another with `--out`, or start afresh in it with `--force`",
        "file-in-the-way" => "move it, or choose another folder with `--out`",
        "result-in-the-way" => {
            "the work is kept: move the file, and repeat the command without `--force`"
        }
        "damaged-run" => "repeat the command that started it, with `--out` naming that folder",
        "work-missing" => "the same `run --slurm` submits them again",
        _ => return None,
    };
    Some(fixed.into())
}

pub(crate) fn advised(diagnostics: &[Diagnostic]) -> Vec<Diagnostic> {
    let advise = |found: &Diagnostic| match advice(found) {
        Some(help) => found.clone().with_help(help),
        None => found.clone(),
    };
    diagnostics.iter().map(advise).collect()
}

/// What to add to the text of an explanation.
pub(crate) fn explanation_advice(explanation: &Explanation) -> Option<&'static str> {
    (!explanation.complete).then_some("`--explain-limit` gives the explanation longer.")
}
