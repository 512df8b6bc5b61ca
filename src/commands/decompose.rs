//! `play` on a hierarchy.

use crate::cli::{
    Exit, HINT_TIME, Output, Prompt, Saves, menu, note, numbered, share_of_free_memory,
};
use questlab_pddl::hierarchy::Hierarchy;
use questlab_pddl::{Diagnostic, Error, counted};
use questlab_search::hierarchy::{Advice, Branch, Stepper};
use questlab_search::planner::Limits;
use serde_json::json;
use std::time::Instant;

const HELP: &str = "\
NUMBER or MOVE  take an action, or break a task down
hint            ask the planner      next       make the planner's move
tasks           the decomposition    undo       take the last move back
actions         what you can do      state      every fact that holds
plan            your actions so far  save FILE  write the finished plan
quit";
const COMMANDS: [&str; 10] = [
    "hint", "next", "tasks", "undo", "actions", "state", "plan", "save", "help", "quit",
];

struct Walk<'h> {
    hierarchy: &'h Hierarchy,
    stepper: Stepper<'h>,
    /// The planner's moves from here, while they are followed.
    advice: Vec<String>,
    saves: Saves,
}

pub(super) fn decompose(hierarchy: &Hierarchy, output: Output) -> Result<Exit, Error> {
    let mut walk = Walk {
        hierarchy,
        stepper: Stepper::new(hierarchy)?,
        advice: Vec::new(),
        saves: Saves::default(),
    };
    let mut prompt = Prompt::new(output);
    prompt.say(format_args!(
        "Type a number, or `help`.\n{}\n{}",
        walk.tasks(),
        walk.outlook()
    ));
    while let Some(line) = prompt
        .ask(&walk.completions())
        .filter(|line| !matches!(&**line, "quit" | "exit" | "q"))
    {
        match walk.obey(&line) {
            Ok(reply) => prompt.say(reply),
            Err(error) => note(error),
        }
    }
    let decomposition = walk.stepper.plan().map(|plan| plan.text(hierarchy));
    let report = json!({ "plan": walk.stepper.actions(), "goal_reached": decomposition.is_some(), "decomposition": decomposition });
    Ok(output.finish(Exit::Success, &report, ""))
}

impl Walk<'_> {
    fn completions(&self) -> Vec<String> {
        let choices = self
            .stepper
            .choices()
            .into_iter()
            .map(|choice| choice.replace(['(', ')'], ""));
        choices.chain(COMMANDS.map(String::from)).collect()
    }

    fn obey(&mut self, line: &str) -> Result<String, Error> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match (&*word.to_lowercase(), rest.trim()) {
            ("help" | "?", "") => Ok(HELP.into()),
            ("actions", "") => Ok(self.outlook()),
            ("tasks", "") => Ok(self.tasks()),
            ("state", "") => Ok(self.stepper.state().join("\n")),
            ("plan", "") => Ok(self.stepper.actions().join("\n")),
            ("hint", "") => self.hint(),
            ("next", "") => {
                let hint = self.hint()?;
                self.advice
                    .first()
                    .cloned()
                    .map_or(Ok(hint), |choice| self.take(&choice))
            }
            ("undo", "") => {
                self.advice.clear();
                Ok(if self.stepper.undo()? {
                    self.outlook()
                } else {
                    "There is nothing to undo.".into()
                })
            }
            ("save", file) if !file.is_empty() && self.stepper.plan().is_some() => {
                let text = self.stepper.plan().map(|plan| plan.text(self.hierarchy));
                self.saves.write(file, &text.unwrap_or_default())
            }
            ("save", _)
                if !self
                    .stepper
                    .choices()
                    .iter()
                    .any(|it| it.starts_with("(save")) =>
            {
                Err(Diagnostic::error("`save FILE` writes a plan, once all tasks are done").into())
            }
            _ => self.take(numbered(line, &self.stepper.choices())?),
        }
    }

    fn take(&mut self, choice: &str) -> Result<String, Error> {
        let before = self.stepper.state();
        self.stepper.take(choice)?;
        if self.advice.first().is_some_and(|first| first == choice) {
            self.advice.remove(0);
        } else {
            self.advice.clear();
        }
        let after = self.stepper.state();
        let changes = |sign: char, own: &[String], other: &[String]| -> String {
            let new = own.iter().filter(|line| other.binary_search(line).is_err());
            new.map(|line| format!("  {sign} {line}\n")).collect()
        };
        Ok(format!(
            "{choice}\n{}{}{}",
            changes('-', &before, &after),
            changes('+', &after, &before),
            self.outlook()
        ))
    }

    fn outlook(&self) -> String {
        match self.stepper.plan() {
            Some(_) => "All tasks are done, and the goal is reached.".into(),
            None => menu(&self.stepper.choices()),
        }
    }

    fn tasks(&self) -> String {
        let line = |Branch {
                        depth,
                        task,
                        method,
                        is_done,
                        is_ready,
                    }| {
            let mark = match (is_done, is_ready) {
                (true, _) => 'x',
                (false, true) => '>',
                (false, false) => ' ',
            };
            let method = method.map_or(String::new(), |name| format!(" by {name}"));
            format!("\n  {}[{mark}] {task}{method}", "  ".repeat(depth.min(30)))
        };
        format!(
            "Tasks:{}",
            self.stepper
                .branches()
                .into_iter()
                .map(line)
                .collect::<String>()
        )
    }

    fn hint(&mut self) -> Result<String, Error> {
        if self.advice.is_empty() && self.stepper.plan().is_none() {
            let mut limits = Limits::default();
            limits.deadline = Some(Instant::now() + HINT_TIME);
            limits.max_memory = share_of_free_memory();
            match self.stepper.advise(&limits)? {
                Advice::Moves(moves) => self.advice = moves,
                Advice::Stuck => return Ok("The tasks cannot be done from here.".into()),
                Advice::Unknown => return Ok("The planner found no plan in time.".into()),
            }
        }
        Ok(match self.advice.first() {
            Some(first) => format!(
                "Try {first}. It starts a plan of {}.",
                counted(self.advice.len(), "move")
            ),
            None => self.outlook(),
        })
    }
}
