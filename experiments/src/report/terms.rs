//! What the field's terms mean, for those that a report uses.

/// Each term, the words by which a text uses it, and its meaning.
const TERMS: &[(&str, &[&str], &str)] = &[
    (
        "AAR",
        &["aar", "agreement"],
        "The Action Agreement Ratio: the share of one persona's steps that another would have taken too. At 100% they play alike.",
    ),
    (
        "Persona",
        &["persona", "personas"],
        "A model of a kind of player. It gives weights to what can be counted in a play, and plays so as to make their sum, its utility, as high as it can.",
    ),
    (
        "Gene, genome",
        &["gene", "genes", "genome"],
        "A fragment that a world may have, such as a key or a guard; and the list of those that one world has.",
    ),
    (
        "Fitness",
        &["fitness"],
        "The score by which evolution keeps some worlds and drops others.",
    ),
    (
        "Control",
        &["control", "selection"],
        "The same search without regard to fitness. It shows what evolution would have given anyway.",
    ),
    (
        "Interval",
        &["interval", "intervals"],
        "The range of values that the data do not rule out. A gap whose interval includes 0 may be chance.",
    ),
    (
        "p",
        &["p"],
        "The chance of a gap this large if there were none in truth.",
    ),
    (
        "Engine",
        &["engine", "guided", "mcts", "uct"],
        "The search by which a persona plays. guided and exact can prove a play best, and mcts and uct only sample.",
    ),
    (
        "Agile, quality",
        &["agile"],
        "The planning competition's scores. Each solved task gives up to 1: for speed, and for how near its cost is to the best known.",
    ),
    (
        "Expanded",
        &["expanded"],
        "The states whose successors a search built. It is the usual measure of a search's work.",
    ),
    (
        "Frustration",
        &["frustration", "frustrated"],
        "How often a player fails where it expected to, which the model calls Expected Punishment.",
    ),
    (
        "LOT-R",
        &["lot"],
        "A questionnaire for optimism, from 0 for a pessimist to 24.",
    ),
    (
        "Replan",
        &["replan", "replans"],
        "A new plan for a quest, made when the world or the player no longer fits the old one.",
    ),
    (
        "Flat, hierarchy",
        &["flat"],
        "Planning a whole quest as one task; and planning each sub-quest by itself when its turn comes.",
    ),
    (
        "r",
        &["r"],
        "Pearson's correlation. At 1 a prediction follows the truth perfectly, and at 0 not at all.",
    ),
    (
        "Edit distance",
        &["edit"],
        "The fewest insertions, deletions and changes that turn one trace of play into another.",
    ),
];

pub(super) fn used_in(text: &str) -> Vec<(&'static str, &'static str)> {
    let text = text.to_lowercase();
    let words: Vec<_> = text.split(|it: char| !it.is_alphanumeric()).collect();
    let used = TERMS
        .iter()
        .filter(|(_, spellings, _)| spellings.iter().any(|it| words.contains(it)));
    used.map(|&(term, _, meaning)| (term, meaning)).collect()
}
