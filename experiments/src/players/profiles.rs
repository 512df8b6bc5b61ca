//! What questionnaires say of players.

use super::{read_answers, read_ratings, traits};
use indexmap::IndexMap;
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_personas::personality::{Answers, Discrepancy, Proposal, TRAITS, propose_orders};
use questlab_search::Seed;
use questlab_workbench::Table;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use std::fmt;

/// One player's traits.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PlayerTraits {
    /// The player.
    pub player: String,
    /// Each trait, from 0 to 1.
    #[serde(flatten)]
    pub traits: IndexMap<String, f64>,
}

/// The traits in a table of answers.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TraitsReport {
    /// The players.
    pub players: Vec<PlayerTraits>,
}

/// How far two sets of answers by the same players differ.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ComparisonReport {
    /// The number of players.
    pub players: usize,
    /// The root mean square error of each answer.
    pub questions: [f64; 10],
    /// That of each trait.
    pub traits: IndexMap<String, f64>,
    /// The share of players whose answers all match.
    pub identical: f64,
}

/// Goal orders for each quest. As text it is a part of a library's index.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct OrdersReport {
    /// By quest.
    pub quests: IndexMap<String, Proposal>,
    #[serde(skip)]
    raters: Vec<usize>,
}

impl TraitsReport {
    /// Scores answers to the BFI-10.
    pub fn read(answers: &Source) -> Result<Self, Error> {
        let score = |(player, answers): (String, Answers)| PlayerTraits {
            player,
            traits: traits::named(answers.traits()),
        };
        Ok(Self {
            players: read_answers(answers)?.into_iter().map(score).collect(),
        })
    }
}

impl ComparisonReport {
    /// Compares two tables of answers.
    pub fn read(tables: [&Source; 2]) -> Result<Self, Error> {
        let sets = [read_answers(tables[0])?, read_answers(tables[1])?];
        for (has, lacks) in [(0, 1), (1, 0)] {
            if let Some(player) = sets[has]
                .keys()
                .find(|&player| !sets[lacks].contains_key(player))
            {
                let missing =
                    Diagnostic::error(format!("player `{player}` of the other table is missing"))
                        .in_file(tables[lacks].name());
                return Err(missing
                    .suggesting(player, sets[lacks].keys().map(String::as_str))
                    .into());
            }
        }
        let pairs: Vec<_> = sets[0]
            .iter()
            .map(|(player, &answers)| [answers, sets[1][player]])
            .collect();
        let found = Discrepancy::between(&pairs).expect("a table has a player");
        Ok(Self {
            players: pairs.len(),
            questions: found.questions,
            traits: traits::named(found.traits),
            identical: found.identical,
        })
    }
}

impl OrdersReport {
    /// Proposes orders from players' answers and their ratings of each quest's goals.
    pub fn read(answers: &Source, ratings: &Source, seed: Seed) -> Result<Self, Error> {
        let mut report = Self {
            quests: IndexMap::new(),
            raters: Vec::new(),
        };
        for (quest, ratings) in read_ratings(ratings, &read_answers(answers)?)? {
            let proposal = propose_orders(&ratings.goals, &ratings.players, seed.named(&quest));
            report.quests.insert(quest, proposal);
            report.raters.push(ratings.players.len());
        }
        Ok(report)
    }
}

impl fmt::Display for TraitsReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(["player"].into_iter().chain(TRAITS));
        for one in &self.players {
            table.push(
                [one.player.clone()]
                    .into_iter()
                    .chain(traits::cells(&one.traits)),
            );
        }
        table.fmt(f)
    }
}

impl fmt::Display for ComparisonReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(["item", "RMSE"]);
        let questions = (1..).map(|number| format!("q{number}")).zip(self.questions);
        for (item, error) in questions.chain(self.traits.clone()) {
            table.push([item, format!("{error:.3}")]);
        }
        let percent = 100.0 * self.identical;
        writeln!(
            f,
            "{table}\n{percent:.1}% of {} players gave the same ten answers.",
            self.players
        )
    }
}

impl fmt::Display for OrdersReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ((quest, proposal), raters) in self.quests.iter().zip(&self.raters) {
            writeln!(f, "[quests.{}]", json!(quest))?;
            if proposal.too_small {
                writeln!(
                    f,
                    "# The sample is too small: {raters} players can hide even a strong preference."
                )?;
            }
            writeln!(f, "orders = [")?;
            for order in &proposal.orders {
                write!(f, "  {{ ")?;
                if !order.when.is_empty() {
                    write!(f, "when = \"(and {})\", ", order.when.join(" "))?;
                }
                let evidence = order
                    .p_value
                    .map_or("no trait splits them".into(), |p| format!("p = {p}"));
                writeln!(
                    f,
                    "goals = {} }},  # {} players, {evidence}",
                    json!(order.goals),
                    order.players
                )?;
            }
            writeln!(f, "]")?;
        }
        Ok(())
    }
}
