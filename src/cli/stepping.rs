//! What the prompts for stepping through a world and through a hierarchy share.

use questlab_pddl::{Diagnostic, Error};
use questlab_workbench::write_atomically;
use std::path::Path;
use std::time::Duration;

pub(crate) const HINT_TIME: Duration = Duration::from_secs(5);

/// The files that a session wrote, and so may write again.
#[derive(Default)]
pub(crate) struct Saves(Vec<String>);

impl Saves {
    pub(crate) fn write(&mut self, file: &str, text: &str) -> Result<String, Error> {
        if Path::new(file).exists() && !self.0.iter().any(|saved| saved == file) {
            return Err(Diagnostic::error("the file already exists")
                .in_file(file)
                .with_help("choose another name")
                .into());
        }
        self.0.push(file.into());
        write_atomically(Path::new(file), text).map(|()| format!("Your steps are in {file}."))
    }
}

pub(crate) fn menu(choices: &[String]) -> String {
    if choices.is_empty() {
        return "No action applies.".into();
    }
    let lines: Vec<_> = (1..)
        .zip(choices)
        .map(|(number, choice)| format!("{number:>3}. {choice}"))
        .collect();
    lines.join("\n")
}

/// The choice that a line stands for if it is a number, and otherwise the line.
pub(crate) fn numbered<'l>(line: &'l str, choices: &'l [String]) -> Result<&'l str, Diagnostic> {
    if !line.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(line);
    }
    let choice = line
        .parse()
        .ok()
        .and_then(|number: usize| choices.get(number.checked_sub(1)?));
    choice.map(String::as_str).ok_or_else(|| {
        Diagnostic::error(format!("there is no action {line}: `actions` lists them"))
    })
}
