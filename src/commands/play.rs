use crate::cli::{Exit, GroundLimit, Output, Prompt, TaskFiles, note};
use questlab::pddl::{
    Diagnostic, Error, GroundOptions, Model, PlanText, Policy, Source, Task, Verdict,
};
use questlab::search::planner::{Limits, Outcome, Preset, Strategy};
use questlab::workbench::write_atomically;
use serde_json::json;
use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

const HELP: &str = "\
NUMBER or ACTION  take a step        undo       take the last one back
why-not ACTION    what blocks it     hint       ask the planner
actions           what you can do    state      every fact that holds
goal              what is left       plan       your steps so far
save FILE         write your steps   quit";
const COMMANDS: [&str; 10] =
    ["undo", "why-not", "hint", "actions", "state", "goal", "plan", "save", "help", "quit"];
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

struct Walk {
    start: Model,
    options: GroundOptions,
    /// The whole world, which lists the applicable actions.
    task: Task,
    steps: Vec<String>,
    /// The task as it stands after the steps.
    now: Model,
    choices: Vec<String>,
    /// The files that it wrote, and so may write again.
    saves: Vec<String>,
}

fn read_steps(text: &str) -> Result<PlanText, Error> {
    PlanText::read(&Source::new("input", text))
}

impl Play {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let (start, options) = (self.task.model()?, self.ground.options());
        let mut whole = options.clone();
        whole.policy = Policy::Playtesting;
        let task = Task::ground(&start, &[], &whole)?;
        let mut walk = Walk {
            now: start.clone(),
            start,
            options,
            task,
            steps: Vec::new(),
            choices: Vec::new(),
            saves: Vec::new(),
        };
        let mut prompt = Prompt::new(output);
        prompt.say(format_args!(
            "Type a number, or `help`.\n{}\n{}",
            walk.goal(),
            walk.go_to(Vec::new())?
        ));
        while let Some(line) =
            prompt.ask(&walk.completions()).filter(|line| !matches!(&**line, "quit" | "exit" | "q"))
        {
            match walk.obey(&line) {
                Ok(reply) => prompt.say(reply),
                Err(error) => note(error),
            }
        }
        Ok(output.finish(
            Exit::Success,
            &json!({ "plan": walk.steps, "goal_reached": walk.is_won() }),
            "",
        ))
    }
}

impl Walk {
    fn completions(&self) -> Vec<String> {
        let steps = self.choices.iter().map(|choice| choice.trim_matches(['(', ')']).to_owned());
        let questions = self.now.action_names().map(|name| format!("why-not {name}"));
        steps.chain(questions).chain(COMMANDS.map(String::from)).collect()
    }

    fn obey(&mut self, line: &str) -> Result<String, Error> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let with = |steps: Vec<String>| [self.steps.clone(), steps].concat();
        match (&*word.to_lowercase(), rest.trim()) {
            ("help" | "?", "") => Ok(HELP.into()),
            ("actions", "") => Ok(self.menu()),
            ("state", "") => Ok(self.now.initial_lines().join("\n")),
            ("goal", "") => Ok(self.goal()),
            ("plan", "") => Ok(self.steps.join("\n")),
            ("hint", "") => self.hint(),
            ("undo", "") if self.steps.is_empty() => Ok("There is nothing to undo.".into()),
            ("undo", "") => self.go_to(self.steps[..self.steps.len() - 1].to_vec()),
            ("why-not", action) => self.now.why_not(&read_steps(action)?),
            ("save", file) if !file.is_empty() && !self.choices.contains(&format!("({line})")) => {
                self.save(file)
            }
            (number, "") if number.bytes().all(|byte| byte.is_ascii_digit()) => {
                let choice = number
                    .parse()
                    .ok()
                    .and_then(|number: usize| self.choices.get(number.checked_sub(1)?));
                let choice = choice.ok_or_else(|| {
                    Diagnostic::error(format!("there is no action {number}: `actions` lists them"))
                })?;
                self.go_to(with(vec![choice.clone()]))
            }
            _ => self.go_to(with(read_steps(line)?.calls())),
        }
    }

    /// Makes these the steps taken, and says what that changes.
    fn go_to(&mut self, steps: Vec<String>) -> Result<String, Error> {
        let next = self.start.after(&read_steps(&steps.concat())?)?;
        let [before, after] = [&self.now, &next]
            .map(|model| model.initial_lines().into_iter().collect::<BTreeSet<_>>());
        let mut text = steps
            .last()
            .filter(|_| steps.len() > self.steps.len())
            .map_or(String::new(), |step| format!("{step}\n"));
        text.extend(before.difference(&after).map(|fact| format!("  - {fact}\n")));
        text.extend(after.difference(&before).map(|fact| format!("  + {fact}\n")));

        let (mut state, mut applicable) = (self.task.initial_state(), Vec::new());
        self.task.applicable(state.view(), &mut applicable);
        for step in &steps {
            let op = applicable.iter().find(|&&op| self.task.operator_name(op) == *step);
            op.into_iter().for_each(|&op| self.task.apply(&mut state, op));
            self.task.applicable(state.view(), &mut applicable);
        }
        (self.now, self.steps, self.choices) = (next, steps, self.task.operator_names(&applicable));
        if self.is_won() {
            text += "The goal is reached.\n";
        }
        Ok(text + &self.menu())
    }

    fn menu(&self) -> String {
        let lines: Vec<_> = (1..)
            .zip(&self.choices)
            .map(|(number, choice)| format!("{number:>3}. {choice}"))
            .collect();
        if lines.is_empty() { "No action applies.".into() } else { lines.join("\n") }
    }

    fn is_won(&self) -> bool {
        self.now.goal_status().iter().all(|&(_, holds)| holds)
    }

    fn goal(&self) -> String {
        let parts = self.now.goal_status().into_iter();
        parts.fold("Goal:".into(), |text: String, (part, holds)| {
            format!("{text}\n  [{}] {part}", if holds { 'x' } else { ' ' })
        })
    }

    fn hint(&self) -> Result<String, Error> {
        let (task, mut limits) = (Task::ground(&self.now, &[], &self.options)?, Limits::default());
        limits.deadline = Some(Instant::now() + HINT_TIME);
        // Enough to prove the best plan of a small world, so that following hints goes nowhere twice.
        limits.max_expansions = Some(200_000);
        Ok(match Strategy::new(Preset::Anytime, &task, 1).run(&task, &limits, |_| {})?.outcome {
            Outcome::Solved(plan) => match plan.steps.first() {
                Some(&op) => format!(
                    "Try {}. It starts a plan of length {}.",
                    task.operator_name(op),
                    plan.steps.len()
                ),
                None => "The goal is reached.".into(),
            },
            Outcome::Unsolvable => "The goal cannot be reached from here.".into(),
            _ => "The planner found no plan in time.".into(),
        })
    }

    fn save(&mut self, file: &str) -> Result<String, Error> {
        let text = match self.start.validate(&read_steps(&self.steps.concat())?) {
            Verdict::Valid(cost) => PlanText::write(&self.steps, cost, !self.start.has_metric()),
            Verdict::Invalid(_) => self.steps.join("\n") + "\n",
        };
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
