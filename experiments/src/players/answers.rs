//! Tables of answers to the BFI-10, and of ratings of outcomes.

use indexmap::{IndexMap, IndexSet};
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_personas::personality::Answers;
use questlab_workbench::table::read_rows;

/// Reads the columns `player` and `q1` to `q10`, and reports every faulty cell.
pub fn read_answers(source: &Source) -> Result<IndexMap<String, Answers>, Error> {
    let mut players = IndexMap::new();
    let mut errors = Vec::new();
    for [player, cells @ ..] in read_rows(
        source,
        [
            "player", "q1", "q2", "q3", "q4", "q5", "q6", "q7", "q8", "q9", "q10",
        ],
    )? {
        let answers: Vec<_> = cells
            .iter()
            .filter_map(|cell| cell.rating(1, 5).map_err(|fault| errors.push(fault)).ok())
            .collect();
        if let Ok(answers) = Answers::new(&answers)
            && players.insert(player.text()?.to_owned(), answers).is_some()
        {
            errors.push(player.error("this player is listed twice"));
        }
    }
    errors.truncate(100);
    Error::check(errors)?;
    if players.is_empty() {
        return Err(Diagnostic::error("the table has no players")
            .in_file(source.name())
            .into());
    }
    Ok(players)
}

/// How players rate the outcomes of one quest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ratings {
    /// The quest's goals.
    pub goals: Vec<String>,
    /// Each player's traits, and a rating for each goal.
    pub players: Vec<([f64; 5], Vec<f64>)>,
}

/// Reads the columns `player`, `goal`, `rating` and perhaps `quest`. A player who rates a quest
/// must rate all its goals.
pub fn read_ratings(
    source: &Source,
    answers: &IndexMap<String, Answers>,
) -> Result<IndexMap<String, Ratings>, Error> {
    let rows = read_rows(source, ["player", "goal", "rating", "quest?"])?;
    let mut quests = IndexMap::<_, (IndexSet<_>, IndexMap<_, IndexMap<_, _>>)>::new();
    for [player, goal, rating, quest] in &rows {
        if !answers.contains_key(player.text()?) {
            return Err(player
                .error("this player has no answers")
                .suggesting(player.text()?, answers.keys().map(String::as_str))
                .into());
        }
        let (goals, players) = quests.entry(quest.text().unwrap_or("quest")).or_default();
        goals.insert(goal.text()?);
        if players
            .entry(player.text()?)
            .or_default()
            .insert(goal.text()?, rating.decimal(-1e6..=1e6)?)
            .is_some()
        {
            return Err(goal.error("the player has rated this goal already").into());
        }
    }
    let mut all = IndexMap::new();
    for (quest, (goals, players)) in quests {
        let mut ratings = Ratings {
            goals: goals.iter().map(|&goal| goal.into()).collect(),
            players: Vec::new(),
        };
        for (player, given) in players {
            let missing = |goal| {
                Diagnostic::error(format!("`{player}` has no rating for `{goal}`"))
                    .in_file(source.name())
            };
            let given = goals
                .iter()
                .map(|goal| given.get(goal).copied().ok_or_else(|| missing(goal)))
                .collect::<Result<_, _>>()?;
            ratings.players.push((answers[player].traits(), given));
        }
        all.insert(quest.to_owned(), ratings);
    }
    Ok(all)
}
