use super::input::LibraryChoice;
use crate::cli::{Exit, Heartbeat, Output, Threads, note, write_new_files};
use questlab_pddl::{Error, tidy};
use questlab_quests::{
    CheckOptions, CheckReport, Coverage, DeadEnd, Event, Input, Story, StoryOutcome,
};
use questlab_workbench::{hierarchy_svg, story_svg};
use std::collections::HashSet;
use std::path::PathBuf;

/// Look for dead ends, for every kind of player and a few mishaps
#[derive(clap::Args)]
#[command(after_help = "Example:\n  questlab quest check zombie --mishaps 2 --out pictures")]
pub(crate) struct Check {
    #[command(flatten)]
    library: LibraryChoice,
    /// The most mishaps in one story
    #[arg(long, short = 'k', value_name = "K", default_value_t = CheckOptions::default().mishaps)]
    mishaps: u32,
    /// Count what this many steps off the plan can break as dead ends. By default one is tried, for risks
    #[arg(long, value_name = "N")]
    deviations: Option<u32>,
    /// The most situations to explore
    #[arg(long, value_name = "N", default_value_t = CheckOptions::default().max_states)]
    max_states: usize,
    /// Draw hierarchy.svg and story.svg in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace pictures that are already there
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    threads: Threads,
}

/// Further risks are only counted, since each is a whole story.
const RISKS_SHOWN: usize = 5;

fn tell(heading: &str, dead_end: &DeadEnd) -> String {
    let Story { scores, inputs, .. } = &dead_end.story;
    let start = (!scores.is_empty()).then(|| Input::Scores {
        scores: scores.clone(),
    });
    let story: String = start
        .iter()
        .chain(inputs)
        .map(|input| format!("\n  {input}"))
        .collect();
    let cause = match &dead_end.deviations[..] {
        [] => String::new(),
        steps => format!(
            "if the player leaves the plan with {}, ",
            steps.join(" and ")
        ),
    };
    let luck = dead_end
        .outcomes
        .last()
        .map(|last| format!("after the outcome {last}, "))
        .unwrap_or_default();
    let deed = match &dead_end.stranded_by {
        Some(Event::Acted {
            character,
            action,
            goal,
            ..
        }) => format!("after {character} takes {action} towards {goal}, "),
        _ => String::new(),
    };
    let quests = dead_end.quests.join(", and then for ");
    format!(
        "{heading}: {cause}{luck}{deed}no goal is left for {quests}. The shortest story:{story}"
    )
}

fn describe(report: &CheckReport, options: &CheckOptions) -> String {
    let mut lines: Vec<_> = report
        .dead_ends
        .iter()
        .map(|found| tell("Dead end", found))
        .collect();
    lines.extend(
        report
            .risks
            .iter()
            .take(RISKS_SHOWN)
            .map(|risk| tell("Risk", risk)),
    );
    if report.risks.len() > RISKS_SHOWN {
        lines.push(format!("`--json` lists all {} risks.", report.risks.len()));
    }
    lines.extend(
        report.seed.map(|seed| {
            format!("The library has variety, so this holds for `--seed {seed}` only.")
        }),
    );
    if let Some(strandings) = &report.strandings {
        let percent = |share: f64| tidy(100.0 * share);
        let each: String = strandings
            .iter()
            .map(|it| format!("\n  {}% after {}", percent(it.probability), it.outcome))
            .collect();
        let total = percent(strandings.iter().fold(0.0, |sum, it| sum + it.probability));
        lines.push(format!("With the default scores and no mishap, the dice strand a player who follows the objectives in {total}% of stories.{each}"));
    }
    for StoryOutcome {
        quest,
        goal,
        missing,
        ..
    } in &report.undelivered
    {
        lines.push(format!(
            "The first goal of {quest}, `{goal}`, does not deliver {}.",
            missing.join(" ")
        ));
    }
    for (title, outcomes, reachable) in [
        ("Endings that can be reached", &report.endings, true),
        ("Endings that were not reached", &report.endings, false),
        (
            "Outcomes of sub-quests that were not reached",
            &report.outcomes,
            false,
        ),
    ] {
        let names: Vec<_> = outcomes
            .iter()
            .filter(|one| one.reachable == reachable)
            .map(|one| format!("\n  {}: {}", one.quest, one.goal))
            .collect();
        lines.extend((!names.is_empty()).then(|| format!("{title}:{}", names.concat())));
    }
    let Coverage {
        mishaps,
        states,
        regions,
        joint,
        sampled,
        cut_short,
        over_budget,
        ..
    } = &report.coverage;
    let alone = regions
        .iter()
        .filter(|(score, _)| joint.iter().all(|group| !group.scores.contains(score)))
        .map(|(score, values)| (values.len(), score.clone()));
    let regions: String = alone
        .chain(
            joint
                .iter()
                .map(|group| (group.regions, group.scores.join(" with "))),
        )
        .map(|(count, scores)| format!("\n  {count} regions of {scores}"))
        .collect();
    let astray = options
        .deviations
        .map(|most| format!(" {most} steps off the plan,"))
        .unwrap_or_default();
    lines.push(format!("Explored {states} situations, with up to {mishaps} mishaps,{astray} a refused goal, and behaviour that changes at any step:{regions}"));
    if !sampled.is_empty() {
        lines.push(format!(
            "The check is no proof: {} could be only sampled. Regions are exact for linear conditions over scores alone.",
            sampled.join(", ")
        ));
    }
    if *over_budget {
        lines.push("The check is no proof: some goals were given up for the planner's budget. `max_expansions` in the library raises it.".into());
    }
    if *cut_short {
        lines.push("The search was cut short. `--max-states` raises its limit.".into());
    }
    if report.coverage.complete && options.deviations.is_none() && !report.coverage.risks_complete {
        lines.push("The search for risks was cut short. `--deviations 1` searches further.".into());
    }
    let risks = options
        .deviations
        .is_none()
        .then(|| format!(" Risks: {}.", report.risks.len()));
    format!(
        "{}\nQuests: {}. Dead ends: {}.{}\n",
        lines.join("\n"),
        report.quests,
        report.dead_ends.len(),
        risks.unwrap_or_default()
    )
}

impl Check {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let library = self.library.open()?;
        let mut options = CheckOptions::default();
        options.mishaps = self.mishaps;
        options.deviations = self.deviations;
        options.max_states = self.max_states;
        let _heartbeat = Heartbeat::start(|| "exploring stories".into());
        let report = self.threads.install(|| library.check(&options))?;
        let mut warned = HashSet::new();
        for detour in report
            .detours
            .iter()
            .filter(|detour| warned.insert(&detour.operator))
        {
            note(detour.warning(&library));
        }
        if let Some(folder) = &self.out {
            write_new_files(
                folder,
                &[
                    ("hierarchy.svg", hierarchy_svg(&library)),
                    ("story.svg", story_svg(&report)),
                ],
                self.force,
            )?;
        }
        let exit = match (report.dead_ends.is_empty(), report.coverage.complete) {
            (false, _) => Exit::CheckFailed,
            (true, false) => Exit::GaveUp,
            (true, true) => Exit::Success,
        };
        Ok(output.finish(
            exit,
            &serde_json::json!(report),
            describe(&report, &options),
        ))
    }
}
