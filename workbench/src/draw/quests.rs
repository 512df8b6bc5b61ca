//! A library's hierarchy, and the ways in which its story branches.

use super::diagram::{Arrow, Node, draw};
use indexmap::IndexSet;
use questlab_quests::{CheckReport, GoalOrder, Library, Outline};

const PLAIN: &str = "#eef1f4";
const MARKED: &str = "#d6e9f5";
const FAILED: &str = "#f9dfcc";

fn quest_node(quest: &Outline) -> Node {
    let order = |GoalOrder { when, goals, .. }: &GoalOrder| {
        let heading = match when {
            Some(when) => Some(format!("if {when}:")),
            None => (quest.orders.len() > 1).then(|| "otherwise:".into()),
        };
        heading.into_iter().chain([goals.join(", else ")])
    };
    Node {
        title: quest.name.clone(),
        details: quest.orders.iter().flat_map(order).collect(),
        fill: if quest.goals.len() > 1 { MARKED } else { PLAIN },
    }
}

/// Each quest with its goals in order. An arrow is a compound operator, with its precondition.
pub fn hierarchy_svg(library: &Library) -> String {
    let (quests, root) = library.outline();
    let mut shown = IndexSet::from([root]);
    let mut nodes = Vec::new();
    let mut arrows = Vec::new();
    while let Some(&quest) = shown.get_index(nodes.len()) {
        for opener in &quests[quest].openers {
            let mut label = vec![opener.operator.clone()];
            if !opener.conditions.is_empty() {
                label.push(format!("if {}", opener.conditions.join(" ")));
            }
            arrows.push(Arrow {
                from: nodes.len(),
                to: shown.insert_full(opener.quest).0,
                label,
            });
        }
        nodes.push(quest_node(&quests[quest]));
    }
    draw(&nodes, &arrows).0
}

/// The outcomes of the main chapters, from the start to the endings. An arrow has the scores, mishaps
/// and refusals of the plainest story along it.
pub fn story_svg(report: &CheckReport) -> String {
    let mut chapters = IndexSet::from(["start"]);
    let mut arrows = Vec::new();
    for (position, branch) in report.branches.iter().enumerate() {
        let [from, to] = branch.each_ref().map(|name| chapters.insert_full(name).0);
        let label = report
            .branch_causes
            .get(position)
            .cloned()
            .unwrap_or_default();
        arrows.push(Arrow { from, to, label });
    }
    let root = report.endings.first().map(|ending| ending.quest.as_str());
    let node = |name: &&str| {
        let (quest, goal) = name
            .rsplit_once(": ")
            .map_or((*name, None), |(quest, goal)| (quest, Some(goal)));
        let fill = match goal {
            Some("fails") => FAILED,
            Some(_) if Some(quest) == root => MARKED,
            _ => PLAIN,
        };
        Node {
            title: quest.into(),
            details: goal.into_iter().map(String::from).collect(),
            fill,
        }
    };
    draw(&chapters.iter().map(node).collect::<Vec<_>>(), &arrows).0
}
