use super::input::{LibraryChoice, StartingScores, parse_score};
use crate::cli::{Exit, Output, Prompt, note};
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_personas::personality::{Answers, Scenes};
use questlab_quests::{
    ActionKind, Change, Event, Input, LegalAction, Library, Manager, Saved, Scores, Status,
};
use questlab_workbench::{StorySession, write_atomically};
use serde_json::json;
use std::path::{Path, PathBuf};

const HELP: &str = "\
1 or next       do as the assistant says     NUMBER      do that, or have it happen
ACTION          the same, by its name        actions     everything that can be done
refuse          turn down the present goal   state       every fact that holds
add FACT        make a fact true             remove FACT make it false
score NAME N    change a score               object NAME TYPE   add an object
auto            follow the story to its end  save FILE   go on later with --load FILE
quit";

/// The menu shows so many of the active quests' other actions.
const OTHERS_SHOWN: usize = 12;

/// Play a library's story at a prompt
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  questlab quest play zombie\n  echo auto | questlab quest play zombie --score agreeableness=0.2"
)]
pub(crate) struct Play {
    #[command(flatten)]
    library: LibraryChoice,
    #[command(flatten)]
    scores: StartingScores,
    /// Skip the ten opening scenes. Any --score skips them too
    #[arg(long)]
    no_scenes: bool,
    /// Go on from this save
    #[arg(long, value_name = "FILE", conflicts_with = "score")]
    load: Option<PathBuf>,
}

struct Console {
    session: StorySession,
    prompt: Prompt,
}

/// The player's traits. `None` if the input ends first.
fn play_scenes(scenes: &Scenes, prompt: &mut Prompt) -> Result<Option<Scores>, Error> {
    let mut answers = Vec::new();
    prompt.say("Ten scenes come first. Type a number for each, or `skip`.");
    while let Some(scene) = scenes.scenes.get(answers.len()) {
        let choices: String = (1..)
            .zip(&scene.choices)
            .map(|(number, choice)| format!("\n  {number}. {choice}"))
            .collect();
        prompt.say(format_args!("\n{}{choices}", scene.text));
        match prompt.ask(&["skip".into()]).as_deref() {
            None | Some("quit") => return Ok(None),
            Some("skip") => return Ok(Some(Scores::default())),
            Some(line) => answers.extend(
                line.parse::<u8>()
                    .ok()
                    .filter(|answer| (1..=5).contains(answer)),
            ),
        }
    }
    let traits = Scores::NAMES
        .map(String::from)
        .into_iter()
        .zip(Answers::new(&answers)?.traits());
    Ok(Some(Scores::default().with(&traits.collect())?))
}

impl Play {
    fn begin(
        &self,
        library: &Library,
        prompt: &mut Prompt,
    ) -> Result<Option<(Manager, Vec<Event>)>, Error> {
        if let Some(path) = &self.load {
            return Ok(Some((
                Manager::restore(library, &Source::read(path)?.parse_json(Saved::FORMAT)?)?,
                Vec::new(),
            )));
        }
        let has_scenes = !self.no_scenes && self.scores.score.is_empty();
        let scores = if has_scenes {
            play_scenes(&self.library.scenes()?, prompt)?
        } else {
            Some(self.scores.over(Scores::default())?)
        };
        scores
            .map(|scores| Manager::start(library, scores))
            .transpose()
    }

    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let library = self.library.open()?;
        let mut prompt = Prompt::new(output);
        let Some((manager, events)) = self.begin(&library, &mut prompt)? else {
            return Ok(output.finish(
                Exit::Success,
                &json!({ "status": "not-started", "ending": null, "played": [] }),
                "",
            ));
        };
        for event in &events {
            prompt.say(event);
        }
        let mut game = Console {
            session: StorySession::new(manager),
            prompt,
        };
        let words = "next actions refuse add remove object score state auto save help quit"
            .split(' ')
            .map(String::from)
            .collect::<Vec<_>>();
        while game.session.manager().ending().is_none() {
            game.prompt.say(game.menu(OTHERS_SHOWN, ActionKind::Quest));
            let Some(line) = game.prompt.ask(&words).filter(|line| line != "quit") else {
                break;
            };
            game.obey(&line).unwrap_or_else(note);
        }
        Ok(output.finish(Exit::Success, &json!(game.session.report()), ""))
    }
}

impl Console {
    /// The legal actions, in the order of their numbers.
    fn actions(&self) -> Vec<LegalAction> {
        self.session.manager().legal_actions()
    }

    /// The objective, the mishaps, and so many others up to the kind `last`.
    fn menu(&self, others: usize, last: ActionKind) -> String {
        let objective = self.session.manager().objective();
        let stuck = if self.session.manager().status() == Status::Unknown {
            "No way on was found within the budget."
        } else {
            "The story is at a dead end."
        };
        let heading = objective.map_or(stuck.into(), |next| next.quests.join(" > "));
        let actions = self.actions();
        let count = |last| actions.iter().take_while(|one| one.kind <= last).count();
        let shown = count(last).min(count(ActionKind::Mishap).saturating_add(others));
        let mut menu = format!("\n{heading}");
        for (
            number,
            LegalAction {
                action, text, kind, ..
            },
        ) in (1..).zip(&actions[..shown])
        {
            let label = match kind {
                ActionKind::Objective => "",
                ActionKind::Mishap => "Mishap: ",
                _ => "Or: ",
            };
            let words = if text == action {
                String::new()
            } else {
                format!("{text}  ")
            };
            menu += &format!("\n{number:>3}. {label}{words}{action}");
        }
        if shown < actions.len() {
            menu += &format!("\n     `actions` lists {} more.", actions.len() - shown);
        }
        menu
    }

    fn send(&mut self, input: &Input) -> Result<(), Error> {
        for event in self.session.send(input)? {
            self.prompt.say(event);
        }
        Ok(())
    }

    fn obey(&mut self, line: &str) -> Result<(), Error> {
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        match (
            word,
            if word == "next" {
                Some(1)
            } else {
                word.parse::<usize>().ok()
            },
        ) {
            ("help", _) => self.prompt.say(HELP),
            ("actions", _) => self.prompt.say(self.menu(usize::MAX, ActionKind::Other)),
            ("state", _) => self
                .prompt
                .say(self.session.manager().world().initial_lines().join("\n")),
            ("refuse", _) => self.send(&Input::Refuse {
                quest: (!rest.is_empty()).then(|| rest.into()),
            })?,
            ("score", _) => self.send(&Input::Scores {
                scores: [parse_score(rest).map_err(Diagnostic::error)?].into(),
            })?,
            ("save", _)
                if Path::new(rest).exists()
                    && Source::read(rest)?
                        .parse_json::<Saved>(Saved::FORMAT)
                        .is_err() =>
            {
                return Err(Diagnostic::error("the file exists, and is not a save")
                    .in_file(rest)
                    .into());
            }
            ("save", _) => write_atomically(
                Path::new(rest),
                &format!("{:#}\n", json!(self.session.manager().save())),
            )?,
            ("add" | "remove", _) => {
                let mut change = Change::default();
                if word == "add" {
                    &mut change.add
                } else {
                    &mut change.remove
                }
                .push(rest.into());
                self.send(&Input::Facts(change))?;
            }
            ("object", _) => {
                let (name, ty) = rest.split_once(' ').unwrap_or((rest, "object"));
                let mut change = Change::default();
                change
                    .objects
                    .insert(name.into(), ty.trim_start_matches([' ', '-']).into());
                self.send(&Input::Facts(change))?;
            }
            ("auto", _) => {
                while let Some(objective) = self.session.manager().objective() {
                    self.prompt.say(format_args!("  {}", objective.text));
                    self.send(&Input::Event {
                        action: objective.action,
                    })?;
                }
            }
            (_, Some(number)) => {
                let choice = self.actions().into_iter().nth(number.wrapping_sub(1));
                self.send(&Input::Event {
                    action: choice
                        .ok_or_else(|| Diagnostic::error(format!("there is no choice {number}")))?
                        .action,
                })?;
            }
            _ => self.send(&Input::Event {
                action: line.into(),
            })?,
        }
        Ok(())
    }
}
