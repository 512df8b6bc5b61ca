//! Lines from a person, with completion and history, or from a pipe.

use super::{Output, note};
use questlab_pddl::Source;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor, Helper, Highlighter, Hinter, Validator};
use std::fmt::Display;
use std::io::{self, BufRead, IsTerminal, Read, Write};

const MAX_TYPED_BYTES: u64 = 1 << 20;

#[derive(Helper, Highlighter, Hinter, Validator)]
struct Completions(Vec<String>);

impl rustyline::completion::Completer for Completions {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = line[..cursor].trim_start_matches('(');
        Ok((
            0,
            self.0
                .iter()
                .filter(|option| option.starts_with(typed))
                .cloned()
                .collect(),
        ))
    }
}

pub(crate) struct Prompt {
    editor: Option<Editor<Completions, DefaultHistory>>,
    output: Output,
}

/// The next line of standard input, or `None` at its end. Of an overlong line it gives the reason.
pub(crate) fn piped_line(max_bytes: u64) -> Option<Result<String, String>> {
    let mut input = io::stdin().lock();
    let mut line = Vec::new();
    let length = (&mut input)
        .take(max_bytes)
        .read_until(b'\n', &mut line)
        .ok()
        .filter(|&length| length > 0)?;
    if length as u64 == max_bytes && line.last() != Some(&b'\n') {
        input.skip_until(b'\n').ok()?;
        return Some(Err(format!(
            "the line is longer than {} MiB",
            max_bytes as f64 / f64::from(1 << 20)
        )));
    }
    Some(
        Source::decode("input", &line)
            .map(|source| source.text().trim().to_owned())
            .map_err(|_| "the line is not text".into()),
    )
}

impl Prompt {
    pub(crate) fn new(output: Output) -> Self {
        let config = Config::builder()
            .auto_add_history(true)
            .completion_type(CompletionType::List)
            .build();
        let is_person = io::stdin().is_terminal() && !output.json;
        Self {
            editor: is_person
                .then(|| Editor::with_config(config).ok())
                .flatten(),
            output,
        }
    }

    /// Shows text. With `--json`, standard output is kept for the result.
    pub(crate) fn say(&self, text: impl Display) {
        if self.output.json {
            note(text);
        } else {
            // A reader that has left is no reason to stop: the input still decides the result.
            let _ = writeln!(io::stdout(), "{text}");
        }
    }

    /// The next line that is neither blank nor a comment. Tab offers `completions`.
    pub(crate) fn ask(&mut self, completions: &[String]) -> Option<String> {
        loop {
            let line = match &mut self.editor {
                Some(editor) => {
                    editor.set_helper(Some(Completions(completions.to_vec())));
                    editor.readline("> ").ok()?.trim().to_owned()
                }
                None => piped_line(MAX_TYPED_BYTES)?
                    .map_err(|cause| note(format_args!("error: {cause}")))
                    .unwrap_or_default(),
            };
            if !line.is_empty() && !line.starts_with([';', '#']) {
                if self.editor.is_none() {
                    self.say(format_args!("> {line}"));
                }
                return Some(line);
            }
        }
    }
}
