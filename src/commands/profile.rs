use crate::cli::{Exit, Output};
use questlab::experiments::players::{read_answers, read_ratings};
use questlab::pddl::{Diagnostic, Error, Source};
use questlab::personas::personality::{Discrepancy, Scenes, TRAITS, propose_orders};
use questlab::search::Seed;
use questlab::workbench::Table;
use serde_json::{Map, Value, json};
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub(crate) enum Profile {
    /// Score answers to the BFI-10 into five traits
    #[command(after_help = "Example:\n  questlab profile bfi answers.csv")]
    Bfi {
        /// A table with the columns player and q1 to q10
        answers: PathBuf,
    },
    /// Compare two sets of answers by the same players
    #[command(after_help = "Example:\n  questlab profile compare questionnaire.csv scenes.csv")]
    Compare {
        /// A table of answers
        first: PathBuf,
        /// Another
        second: PathBuf,
    },
    /// Propose goal orders from how players rate a quest's outcomes
    #[command(after_help = "Example:\n  questlab profile orders answers.csv ratings.csv")]
    Orders {
        /// A table of answers
        answers: PathBuf,
        /// A table with the columns player, goal, rating and perhaps quest
        ratings: PathBuf,
        /// The seed of the shuffles that test each split
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u64,
    },
    /// Print the ten opening scenes, as a start for your own
    #[command(after_help = "Example:\n  questlab profile scenes > my-library/scenes.toml")]
    Scenes,
}

/// A player's five values as a JSON object, after the keys of `head`.
pub(super) fn with_traits(mut head: Value, values: [f64; 5]) -> Value {
    TRAITS.into_iter().zip(values).for_each(|(name, value)| head[name] = value.into());
    head
}

fn score(path: &Path) -> Result<(Value, String), Error> {
    let (mut table, mut players) = (Table::new(["player"].into_iter().chain(TRAITS)), Vec::new());
    for (player, answers) in read_answers(&Source::read(path)?)? {
        players.push(with_traits(json!({ "player": player }), answers.traits()));
        table.push([player].into_iter().chain(answers.traits().map(|value| format!("{value:.3}"))));
    }
    Ok((json!({ "players": players }), table.to_string()))
}

fn compare(paths: [&Path; 2]) -> Result<(Value, String), Error> {
    let sets = [read_answers(&Source::read(paths[0])?)?, read_answers(&Source::read(paths[1])?)?];
    for (has, lacks) in [(0, 1), (1, 0)] {
        if let Some(player) = sets[has].keys().find(|&player| !sets[lacks].contains_key(player)) {
            let missing =
                Diagnostic::error(format!("player `{player}` of the other table is missing"))
                    .in_file(paths[lacks].display().to_string());
            return Err(missing.suggesting(player, sets[lacks].keys().map(String::as_str)).into());
        }
    }
    let pairs: Vec<_> =
        sets[0].iter().map(|(player, &answers)| [answers, sets[1][player]]).collect();
    let found = Discrepancy::between(&pairs).expect("a table has a player");
    let mut table = Table::new(["item", "RMSE"]);
    let items = (1..=10).map(|number| format!("q{number}")).chain(TRAITS.map(String::from));
    items
        .zip(found.questions.iter().chain(&found.traits))
        .for_each(|(item, rmse)| table.push([item, format!("{rmse:.3}")]));
    let text = format!(
        "{table}\n{:.1}% of {} players gave the same ten answers.\n",
        100.0 * found.identical,
        pairs.len()
    );
    Ok((
        json!({ "players": pairs.len(), "questions": found.questions, "traits": with_traits(json!({}), found.traits), "identical": found.identical }),
        text,
    ))
}

fn orders(answers: &Path, ratings: &Path, seed: Seed) -> Result<(Value, String), Error> {
    let (mut quests, mut text) = (Map::new(), String::new());
    for (quest, ratings) in
        read_ratings(&Source::read(ratings)?, &read_answers(&Source::read(answers)?)?)?
    {
        let proposal = propose_orders(&ratings.goals, &ratings.players, seed.named(&quest));
        text += &format!("[quests.{}]\n", json!(quest));
        if proposal.too_small {
            text += &format!(
                "# The sample is too small: {} players can hide even a strong preference.\n",
                ratings.players.len()
            );
        }
        text += "orders = [\n";
        for order in &proposal.orders {
            let when = if order.when.is_empty() {
                String::new()
            } else {
                format!("when = \"(and {})\", ", order.when.join(" "))
            };
            let evidence =
                order.p_value.map_or("no trait splits them".into(), |p| format!("p = {p}"));
            text += &format!(
                "  {{ {when}goals = {} }},  # {} players, {evidence}\n",
                json!(order.goals),
                order.players
            );
        }
        text += "]\n";
        quests.insert(quest, json!(proposal));
    }
    Ok((json!({ "quests": quests }), text))
}

impl Profile {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let (json, text) = match self {
            Self::Bfi { answers } => score(&answers)?,
            Self::Compare { first, second } => compare([&first, &second])?,
            Self::Orders { answers, ratings, seed } => orders(&answers, &ratings, Seed::new(seed))?,
            Self::Scenes => (
                json!({ "scenes": Scenes::read(&Source::new("scenes", Scenes::BUNDLED))?.scenes }),
                Scenes::BUNDLED.into(),
            ),
        };
        Ok(output.finish(Exit::Success, &json, text))
    }
}
