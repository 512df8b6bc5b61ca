use crate::cli::{Exit, GroundLimit, Output, Prompt, TaskFiles, note};
use questlab_analysis::goal_status;
use questlab_pddl::{Diagnostic, Error};
use questlab_search::planner::Limits;
use questlab_workbench::{Changes, Hint, PlaySession, write_atomically};
use serde_json::json;
use std::path::Path;
use std::time::{Duration, Instant};

const HELP: &str = "\
NUMBER or ACTION  take a step        undo       take the last one back
why-not ACTION    what blocks it     hint       ask the planner
actions           what you can do    state      every fact that holds
goal              what is left       plan       your steps so far
why FACT          why it holds       save FILE  write your steps
quit";
const COMMANDS: [&str; 11] = [
    "undo", "why", "why-not", "hint", "actions", "state", "goal", "plan", "save", "help", "quit",
];
const HINT_TIME: Duration = Duration::from_secs(5);

/// Step through a world at a prompt
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  questlab play domain.pddl problem.pddl\n  echo hint | questlab play domain.pddl problem.pddl"
)]
pub(crate) struct Play {
    #[command(flatten)]
    task: TaskFiles,
    #[command(flatten)]
    ground: GroundLimit,
}

/// A session at a prompt.
struct Walk {
    session: PlaySession,
    /// The files that it wrote, and so may write again.
    saves: Vec<String>,
}

impl Play {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let session = PlaySession::new(self.task.model()?, self.ground.options())?;
        let mut walk = Walk {
            session,
            saves: Vec::new(),
        };
        let mut prompt = Prompt::new(output);
        prompt.say(format_args!(
            "Type a number, or `help`.\n{}\n{}",
            walk.goal(),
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
        Ok(output.finish(Exit::Success, &json!(walk.session.report()), ""))
    }
}

impl Walk {
    fn completions(&self) -> Vec<String> {
        let steps = self
            .session
            .choices()
            .iter()
            .map(|choice| choice.trim_matches(['(', ')']).to_owned());
        let questions = self
            .session
            .now()
            .action_names()
            .map(|name| format!("why-not {name}"));
        steps
            .chain(questions)
            .chain(COMMANDS.map(String::from))
            .collect()
    }

    fn obey(&mut self, line: &str) -> Result<String, Error> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let choices = self.session.choices();
        match (&*word.to_lowercase(), rest.trim()) {
            ("help" | "?", "") => Ok(HELP.into()),
            ("actions", "") => Ok(self.menu()),
            ("state", "") => Ok(self.session.state().join("\n")),
            ("goal", "") => Ok(self.goal()),
            ("plan", "") => Ok(self.session.report().plan.join("\n")),
            ("hint", "") => self.hint(),
            ("undo", "") => Ok(match self.session.undo()? {
                Some(changes) => self.describe(&changes),
                None => "There is nothing to undo.".into(),
            }),
            ("why", fact) if !choices.contains(&format!("({line})")) => self.session.why(fact),
            ("why-not", action) => self.session.why_not(action),
            ("save", file) if !file.is_empty() && !choices.contains(&format!("({line})")) => {
                self.save(file)
            }
            (number, "") if number.bytes().all(|byte| byte.is_ascii_digit()) => {
                let choice = number
                    .parse()
                    .ok()
                    .and_then(|number: usize| choices.get(number.checked_sub(1)?));
                let choice = choice.cloned().ok_or_else(|| {
                    Diagnostic::error(format!("there is no action {number}: `actions` lists them"))
                })?;
                self.take(&choice)
            }
            _ => self.take(line),
        }
    }

    fn take(&mut self, steps: &str) -> Result<String, Error> {
        let before = self.session.steps().len();
        let changes = self.session.take(steps)?;
        let last = self.session.steps()[before..].last();
        Ok(last.map(|step| format!("{step}\n")).unwrap_or_default() + &self.describe(&changes))
    }

    fn describe(&self, changes: &Changes) -> String {
        let removed = changes.removed.iter().map(|fact| format!("  - {fact}\n"));
        let added = changes.added.iter().map(|fact| format!("  + {fact}\n"));
        removed.chain(added).chain([self.outlook()]).collect()
    }

    fn outlook(&self) -> String {
        let won = if self.session.report().goal_reached {
            "The goal is reached.\n"
        } else {
            ""
        };
        format!("{won}{}", self.menu())
    }

    fn menu(&self) -> String {
        let numbered = (1..).zip(self.session.choices());
        let lines: Vec<_> = numbered
            .map(|(number, choice)| format!("{number:>3}. {choice}"))
            .collect();
        if lines.is_empty() {
            "No action applies.".into()
        } else {
            lines.join("\n")
        }
    }

    fn goal(&self) -> String {
        let parts = goal_status(self.session.now()).into_iter();
        parts.fold("Goal:".into(), |text: String, (part, holds)| {
            format!("{text}\n  [{}] {part}", if holds { 'x' } else { ' ' })
        })
    }

    fn hint(&self) -> Result<String, Error> {
        let mut limits = Limits::default();
        limits.deadline = Some(Instant::now() + HINT_TIME);
        Ok(match self.session.hint(&limits)? {
            Hint::Plan(plan) => match plan.first() {
                Some(step) => format!("Try {step}. It starts a plan of length {}.", plan.len()),
                None => "The goal is reached.".into(),
            },
            Hint::Unreachable => "The goal cannot be reached from here.".into(),
            _ => "The planner found no plan in time.".into(),
        })
    }

    fn save(&mut self, file: &str) -> Result<String, Error> {
        let text = self.session.plan_text();
        if Path::new(file).exists() && !self.saves.iter().any(|saved| saved == file) {
            return Err(Diagnostic::error("the file already exists")
                .in_file(file)
                .with_help("choose another name")
                .into());
        }
        self.saves.push(file.into());
        write_atomically(Path::new(file), &text).map(|()| format!("Your steps are in {file}."))
    }
}
