//! A library's hierarchy, and the ways in which its story branches.

use crate::draw::canvas::{Canvas, FAINT, INK, MUTED, Pen, Point};
use indexmap::IndexSet;
use questlab_search::quest::{CheckReport, Library};

const ROW: f64 = 46.0;
const PLAIN: &str = "#eef1f4";
const MARKED: &str = "#d6e9f5";
const FAILED: &str = "#f9dfcc";

struct Node {
    title: String,
    detail: String,
    fill: &'static str,
    column: usize,
    row: f64,
}

fn draw(nodes: &[Node], edges: &[[usize; 2]]) -> String {
    let longest = nodes
        .iter()
        .map(|node| node.title.chars().count().max(node.detail.chars().count()))
        .max()
        .unwrap_or(0);
    let width = 20.0 + 7.5 * longest as f64;
    let centre = |node: &Node| -> Point {
        (10.0 + width / 2.0 + node.column as f64 * (width + 44.0), 30.0 + node.row * ROW)
    };
    let size = nodes.iter().map(centre).fold((0.0, 0.0), |size: Point, (x, y)| {
        (size.0.max(x + width / 2.0 + 10.0), size.1.max(y + 30.0))
    });
    let mut canvas = Canvas::new(size);
    for [from, to] in edges.iter().map(|edge| edge.map(|node| centre(&nodes[node]))) {
        canvas.line(
            [(from.0 + width / 2.0, from.1), (to.0 - width / 2.0, to.1)],
            Pen::solid(FAINT, 1.3),
        );
    }
    for node in nodes {
        let (x, y) = centre(node);
        canvas.rectangle((x - width / 2.0, y - 18.0), (width, 36.0), node.fill, 6.0);
        canvas.text((x, y - 7.0), 13.0, INK, &node.title);
        canvas.text((x, y + 8.0), 11.0, MUTED, &node.detail);
    }
    canvas.finish().0
}

/// Each quest to the right of the one that first opens it.
pub fn hierarchy_svg(library: &Library) -> String {
    let (quests, root) = library.outline();
    let (mut order, mut open, mut nodes) = (IndexSet::new(), vec![(root, 0)], Vec::<Node>::new());
    while let Some((index, column)) = open.pop() {
        if order.insert(index) {
            let row = nodes
                .last()
                .map_or(0.0, |last| if column > last.column { last.row } else { last.row + 1.0 });
            let (detail, fill) = match quests[index].goals.len() {
                1 => ("one outcome".into(), PLAIN),
                several => (format!("{several} outcomes"), MARKED),
            };
            nodes.push(Node { title: quests[index].name.clone(), detail, fill, column, row });
            open.extend(quests[index].sub_quests.iter().rev().map(|&child| (child, column + 1)));
        }
    }
    let edges = order
        .iter()
        .enumerate()
        .flat_map(|(from, &index)| quests[index].sub_quests.iter().map(move |child| (from, child)));
    draw(
        &nodes,
        &edges
            .filter_map(|(from, child)| Some([from, order.get_index_of(child)?]))
            .collect::<Vec<_>>(),
    )
}

/// The outcomes of the main chapters, from the start to the endings.
pub fn story_svg(report: &CheckReport) -> String {
    let names: IndexSet<_> = report.branches.iter().flatten().collect();
    let edges: Vec<_> = report
        .branches
        .iter()
        .map(|branch| branch.each_ref().map(|name| names.get_index_of(name).unwrap_or(0)))
        .collect();
    let parts: Vec<_> =
        names.iter().map(|name| name.rsplit_once(": ").unwrap_or((name, ""))).collect();
    // The outcomes of one quest share a column.
    let root = report.endings.first().map(|ending| ending.quest.as_str());
    let quests: IndexSet<_> = parts.iter().map(|part| part.0).collect();
    let quest_of = |node: usize| quests.get_index_of(parts[node].0).unwrap_or(0);
    // Each quest goes right of all that can come before it. The cap settles stories that loop.
    let mut ranks = vec![0; quests.len()];
    for [from, to] in edges
        .iter()
        .cycle()
        .take(edges.len() * quests.len())
        .map(|edge| edge.map(quest_of))
        .filter(|[from, to]| from != to)
    {
        ranks[to] = ranks[to].max(ranks[from] + 1).min(quests.len());
    }
    let columns: Vec<_> = (0..parts.len()).map(|node| ranks[quest_of(node)]).collect();
    let node = |(index, &(quest, goal)): (usize, &(&str, &str))| {
        let column = columns[index];
        let above = columns[..index].iter().filter(|&&other| other == column).count();
        let fill = if goal == "fails" {
            FAILED
        } else if Some(quest) == root {
            MARKED
        } else {
            PLAIN
        };
        Node {
            title: quest.into(),
            detail: goal.into(),
            fill,
            column,
            row: 1.6 * above as f64 + 0.8 * (column % 2) as f64,
        }
    };
    draw(&parts.iter().enumerate().map(node).collect::<Vec<_>>(), &edges)
}
