//! The report on persona agents.

use super::Encoding;
use super::judging::{self, Judged};
use super::manifest::{Pipeline, Row, Trial};
use crate::report::canvas::Canvas;
use crate::report::{Block, Report, Section};
use questlab_workbench::draw::zelda::{KEY, Sketch, heat_map};
use questlab_workbench::table::{Table, fixed, name_of};

fn published(row: &Row) -> Option<&'static str> {
    let column = [Encoding::Behaviour, Encoding::Emotion, Encoding::Mixed]
        .iter()
        .position(|&encoding| encoding == row.encoding)?;
    (row.agents == "paper").then_some(
        if row.level == "A" {
            ["44%", "75%", "70%"]
        } else {
            ["43%", "56%", "42%"]
        }[column],
    )
}

pub(super) fn table(rows: &[Row]) -> Table {
    let mut table = Table::new([
        "level",
        "encoding",
        "agents",
        "clusters",
        "covered",
        "in the paper",
        "without singles",
        "distance",
        "at home",
        "own distance",
    ]);
    let percent =
        |share: Option<f64>| share.map_or("-".into(), |share| format!("{:.0}%", 100.0 * share));
    for row @ Row {
        all,
        without_singles,
        ..
    } in rows
    {
        table.push([
            row.level.into(),
            name_of(&row.encoding),
            row.agents.into(),
            all.clusters.to_string(),
            percent(Some(all.share())),
            published(row).unwrap_or("-").into(),
            percent(Some(without_singles.share())),
            fixed(all.mean_distance, 0),
            percent(all.at_home),
            fixed(all.own_distance, 0),
        ]);
    }
    table
}

impl Pipeline<'_> {
    fn games(&self, side: usize) -> impl Iterator<Item = &[questlab_domains::zelda::Command]> {
        self.study
            .recordings
            .iter()
            .filter(move |recording| recording.level == self.levels[side])
            .map(|recording| &recording.commands[..])
    }

    fn routes(&self, trial: &Trial) -> Block {
        let (level, games): (_, Vec<_>) =
            (&self.study.levels[&self.levels[0]], self.games(0).collect());
        let panel = |(number, cluster): (usize, &questlab_personas::traces::Cluster)| {
            let mut sketch = Sketch::new(level, 310.0);
            for &member in &cluster.members {
                sketch.route(games[member], 5, 1.0);
            }
            for (agents, colour) in trial.agents.iter().zip([6, 1]) {
                sketch.route(
                    &self.settings.play(level, &agents[number]).commands,
                    colour,
                    1.2,
                );
            }
            (
                format!("cluster {}, size {}", number + 1, cluster.members.len()),
                sketch.finish(),
            )
        };
        let caption = format!(
            "The {} clusters: players in light blue, the paper's agent in black, and the extended agent in orange. A cross is a death",
            name_of(&trial.encoding)
        );
        Block::Figure(
            caption,
            Canvas::grid(trial.homes().iter().enumerate().map(panel).collect(), 3).finish(),
        )
    }

    pub(super) fn report(
        &self,
        trials: &[Trial],
        rows: &[Row],
        gain: f64,
        judged: &[Judged],
    ) -> Report {
        let (whose, source) = match self.settings.data {
            Some(_) => (
                "human",
                "The paper's figures come from other clusters, which its published traces do not reproduce.",
            ),
            None => (
                "synthetic",
                "These traces are synthetic: known extended agents made them, which favours that design. `--set data=DIR` selects real ones.",
            ),
        };
        let key = "Agents learn on level A only. Each is assigned to the cluster whose members' actions are nearest to its own, by edit distance. \
            A cluster is covered if it gets an agent, and an agent is at home in the cluster that it was made for. Random agents are the paper's, with random parameters.";
        let mut blocks = vec![
            Block::table("Coverage, as in the paper's Table 1", table(rows)),
            Block::Text(format!("{key} {source}")),
        ];
        let unsettled = trials
            .iter()
            .flat_map(|trial| &trial.clusters)
            .filter_map(|clusters| clusters.warning());
        blocks.extend(
            unsettled.map(|warning| Block::Text(format!("Beware: {}.", warning.message()))),
        );
        let heat = |side: usize| {
            let caption = format!(
                "Level {}: darker tiles were visited for longer. A black cross is a death. {KEY}",
                ["A", "B"][side]
            );
            Block::Figure(
                caption,
                heat_map(
                    &self.study.levels[&self.levels[side]],
                    self.games(side),
                    900.0,
                )
                .finish(),
            )
        };
        Report {
            title: "Persona agents".into(),
            question: "Do agents with more habits play more like the groups of players \
                that they were fitted to?"
                .into(),
            finding: format!(
                "On {whose} traces, the extended agents are {:.0}% {} the clusters that they were trained on than the paper's agents. {}",
                100.0 * gain.abs(),
                if gain < 0.0 {
                    "further from"
                } else {
                    "closer to"
                },
                judging::finding(judged)
            ),
            sections: vec![
                Section::main("Coverage", blocks),
                judging::section(judged),
                Section::detail("Visits and deaths", (0..2).map(heat).collect()),
                Section::detail(
                    "Routes on level A",
                    trials.iter().map(|trial| self.routes(trial)).collect(),
                ),
            ],
        }
    }
}
