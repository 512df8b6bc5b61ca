use super::decompose::decompose;
use crate::cli::{
    Exit, GroundLimit, HINT_TIME, Output, Prompt, Saves, TaskFiles, menu, note, numbered,
};
use questlab_analysis::goal_status;
use questlab_pddl::Error;
use questlab_pddl::hierarchy::Problem;
use questlab_search::planner::Limits;
use questlab_workbench::{Changes, Hint, PlaySession};
use serde_json::json;
use std::time::Instant;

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

/// Step through a world, or break down the tasks of a hierarchy, at a prompt
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  questlab play domain.pddl problem.pddl\n  echo hint | questlab play domain.pddl problem.pddl"
)]
pub(crate) struct Play {
    #[command(flatten)]
    task: TaskFiles,
    /// The seed of the dice, where steps have several outcomes
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    ground: GroundLimit,
}

/// A session at a prompt.
struct Walk {
    session: PlaySession,
    saves: Saves,
}

impl Play {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let session = match self.task.problem()? {
            Problem::Flat(model) => {
                PlaySession::new(*model, self.ground.options())?.with_seed(self.seed)
            }
            Problem::Hierarchical(hierarchy) => return decompose(&hierarchy, output),
        };
        let mut walk = Walk {
            session,
            saves: Saves::default(),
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
                self.saves.write(file, &self.session.plan_text())
            }
            _ => {
                let choice = numbered(line, choices)?.to_owned();
                self.take(&choice)
            }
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
        let more = "There may be more steps than are listed. Type any of them.";
        match (self.session.choices(), self.session.has_more_choices()) {
            (choices, false) => menu(choices),
            ([], true) => more.into(),
            (choices, true) => format!("{}\n{more}", menu(choices)),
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
            Hint::Gamble(plan) => format!(
                "No way is known that is sure. One of length {} needs luck, and starts with {}.",
                plan.len(),
                plan[0]
            ),
            Hint::Unreachable => "The goal cannot be reached from here.".into(),
            _ => "The planner found no plan in time.".into(),
        })
    }
}
