//! The graph of what blocks a goal. Its cheapest derivations are the likeliest repairs.

use super::conflict::Conflict;
use super::edit::Edit;
use super::likelihood::Likelihood;
use super::regression::Way;
use super::{Cause, Need, Reach, Regressor};
use questlab_pddl::hash::SymbolMap;
use questlab_pddl::lifted::{Formula, GroundAtom};
use std::collections::{BTreeSet, VecDeque};

const MAX_NODES: usize = 5_000;
const MAX_SETS: usize = 40;
const MAX_CAUSES: usize = 40;
/// A chain should follow the author's own ways before it asks for a door that no repair bears out.
const NEW_LAYOUT: u32 = 40;
/// And it should go on through a step, before it stops at a fact that the step could bring about.
const SKIPPED_STEP: u32 = 20;
const NEVER: u32 = u32::MAX;

struct Node<'m> {
    need: Need<'m>,
    /// The edits that would each meet it at once, with their costs.
    edits: Vec<(u32, Edit)>,
    /// Each step that would meet it, with the nodes that block that step.
    ways: Vec<(Option<String>, Vec<usize>)>,
    /// For each of those that nothing blocks alone, its conditions.
    together: Vec<Vec<Need<'m>>>,
}

#[derive(Clone, Copy)]
enum Choice {
    Edit(usize),
    Way(usize),
    None,
}

pub(super) struct Graph<'r, 'm> {
    reach: &'r Reach<'m>,
    /// The goals come first.
    nodes: SymbolMap<String, Node<'m>>,
    goals: usize,
}

impl<'r, 'm> Graph<'r, 'm> {
    pub(super) fn new(
        reach: &'r Reach<'m>,
        goals: &[Need<'m>],
        likelihood: &Likelihood<'_>,
    ) -> Self {
        let mut graph = Self {
            reach,
            nodes: SymbolMap::default(),
            goals: 0,
        };
        for goal in goals {
            _ = graph.intern(goal.clone(), likelihood);
        }
        graph.goals = graph.nodes.len();
        let regressor = Regressor::new(reach);
        let mut next = 0;
        while next < graph.nodes.len().min(MAX_NODES) && !regressor.is_spent() {
            let need = graph.nodes[next].need.clone();
            let by_step = |way: Way<'m>| (Some(way.step), way.unmet, way.together);
            let ways: Vec<_> = match (need.atom(), reach.parts(&need)) {
                (Some(fact), _) => regressor
                    .ways_to(&fact, need.wanted)
                    .into_iter()
                    .map(by_step)
                    .collect(),
                (_, Some((true, parts))) => {
                    let (together, unmet) = parts.into_iter().partition(|part| reach.can(part));
                    vec![(None, unmet, together)]
                }
                (_, Some((false, parts))) => parts
                    .into_iter()
                    .take(MAX_NODES)
                    .map(|part| (None, vec![part], Vec::new()))
                    .collect(),
                _ => regressor
                    .ways_towards(&need)
                    .into_iter()
                    .map(by_step)
                    .collect(),
            };
            for (step, unmet, together) in ways {
                let blockers = unmet
                    .into_iter()
                    .map(|need| graph.intern(need, likelihood))
                    .collect();
                graph.nodes[next].ways.push((step, blockers));
                graph.nodes[next].together.push(together);
            }
            next += 1;
        }
        graph
    }

    fn intern(&mut self, need: Need<'m>, likelihood: &Likelihood<'_>) -> usize {
        let entry = self.nodes.entry(need.text(self.reach.model));
        let index = entry.index();
        entry.or_insert_with(|| Node {
            edits: likelihood.edits_for(&need),
            need,
            ways: Vec::new(),
            together: Vec::new(),
        });
        index
    }

    /// The cheapest choice at each node. `unblocked` is the cost of a step that nothing blocks alone.
    fn choose(&self, price: impl Fn(&(u32, Edit)) -> u32, unblocked: u32) -> Vec<(u32, Choice)> {
        let direct = |node: &Node<'_>| {
            let priced = node.edits.iter().map(&price).zip((0..).map(Choice::Edit));
            priced
                .min_by_key(|&(cost, _)| cost)
                .unwrap_or((NEVER, Choice::None))
        };
        let mut best: Vec<_> = self.nodes.values().map(direct).collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (index, node) in self.nodes.values().enumerate().rev() {
                for (way, (_, blockers)) in node.ways.iter().enumerate() {
                    let cost = blockers
                        .iter()
                        .map(|&blocker| best[blocker].0)
                        .reduce(u32::saturating_add)
                        .unwrap_or(unblocked);
                    if cost < best[index].0 {
                        (best[index], has_changed) = ((cost, Choice::Way(way)), true);
                    }
                }
            }
        }
        best
    }

    /// The nodes of a derivation in preorder, each with its depth.
    fn derivation(&self, best: &[(u32, Choice)]) -> Vec<(usize, usize)> {
        let mut open: Vec<_> = (0..self.goals).rev().map(|goal| (goal, 0)).collect();
        let mut seen = BTreeSet::new();
        let mut order = Vec::new();
        while let Some((index, depth)) = open.pop() {
            if seen.insert(index) {
                order.push((index, depth));
                if let Choice::Way(way) = best[index].1 {
                    open.extend(
                        self.nodes[index].ways[way]
                            .1
                            .iter()
                            .rev()
                            .map(|&blocker| (blocker, depth + 1)),
                    );
                }
            }
        }
        order
    }

    /// Sets of edits that unblock every goal. Forbidding an edit of one set gives the next.
    pub(super) fn edit_sets(&self) -> Vec<Vec<Edit>> {
        let mut sets = Vec::new();
        let mut bans = VecDeque::from([Vec::new()]);
        for _ in 0..MAX_SETS {
            let Some(banned) = bans.pop_front() else {
                break;
            };
            let best = self.choose(
                |(cost, edit)| {
                    if banned.contains(edit) { NEVER } else { *cost }
                },
                NEVER,
            );
            if self.goals == 0 || best[..self.goals].iter().any(|&(cost, _)| cost == NEVER) {
                continue;
            }
            let leaves =
                self.derivation(&best)
                    .into_iter()
                    .filter_map(|(index, _)| match best[index].1 {
                        Choice::Edit(edit) => Some(self.nodes[index].edits[edit].1.clone()),
                        _ => None,
                    });
            let edits: Vec<_> = leaves.collect();
            if !sets.contains(&edits) {
                bans.extend(
                    edits
                        .iter()
                        .map(|edit| [&banned[..], std::slice::from_ref(edit)].concat()),
                );
                sets.push(edits);
            }
        }
        sets
    }

    /// The chain from the goals down to the edits of a repair, or else to the likeliest ones. With it
    /// come the fluents of the comparisons that it ends at.
    pub(super) fn causes(&self, repair: &[Edit]) -> (Vec<Cause>, Vec<GroundAtom>) {
        let is_repaired = |edit: &Edit| repair.iter().any(|part| part.overlaps(edit));
        let changing = self.reach.model.changing_predicates();
        let price = |(cost, edit): &(u32, Edit)| match edit {
            _ if is_repaired(edit) => 0,
            Edit::Fact(fact, _) if changing[fact.symbol.index()] => cost + SKIPPED_STEP,
            Edit::Fact(fact, _) if fact.objects.len() > 1 => cost + SKIPPED_STEP + NEW_LAYOUT,
            _ => cost + 1,
        };
        let mut best = self.choose(price, 1);
        if let [Edit::Fact(moved, true), Edit::Fact(_, false)] = repair {
            // The fact is in the wrong place, so the chain should end at what it does there.
            let is_moved =
                |&blocker: &usize| self.nodes[blocker].need.atom().as_ref() == Some(moved);
            for (node, (_, choice)) in self.nodes.values().zip(&mut best) {
                let is_nearest =
                    matches!(*choice, Choice::Way(way) if node.ways[way].1.iter().any(is_moved));
                if is_nearest && node.need.atom().is_some() && node.ways.len() > 1 {
                    *choice = Choice::None;
                }
            }
        }
        let mut order = self.derivation(&best);
        if order.len() > MAX_CAUSES {
            order.drain(MAX_CAUSES / 2..order.len() - MAX_CAUSES / 2);
        }
        let mut causes = Vec::new();
        let mut fluents = Vec::new();
        for (index, depth) in order {
            let node = &self.nodes[index];
            let chosen = if let Choice::Way(way) = best[index].1 {
                Some(way)
            } else {
                None
            };
            let way = chosen.map(|way| &node.ways[way]);
            let unblocked = chosen.filter(|&way| node.ways[way].1.is_empty());
            let conflict = unblocked
                .and_then(|way| Conflict::find(self.reach, &node.need, &node.together[way]));
            let mut cause = node.need.cause(
                self.reach.model,
                depth,
                self.reason(node, way, conflict.is_some()),
            );
            cause.action = way
                .and_then(|(step, _)| step.clone())
                .filter(|step| step.starts_with('('));
            causes.push(cause);
            if let Some(conflict) = conflict {
                causes.extend(conflict.causes.into_iter().map(|cause| Cause {
                    depth: depth + 1 + cause.depth,
                    ..cause
                }));
                fluents.extend(conflict.fluents);
            } else if way.is_none_or(|(_, blockers)| blockers.is_empty()) {
                fluents.extend(node.need.fluents());
            }
        }
        (causes, fluents)
    }

    fn reason(
        &self,
        node: &Node<'m>,
        way: Option<&(Option<String>, Vec<usize>)>,
        has_conflict: bool,
    ) -> String {
        if node.need.comparison().is_some() {
            let ranges = self.reach.describe_ranges(&node.need);
            return match way {
                Some((Some(step), blockers)) if has_conflict || !blockers.is_empty() => {
                    format!("cannot hold, as {ranges}. {step} would help, but")
                }
                Some((Some(step), _)) => format!("cannot hold, as {ranges}, although {step} helps"),
                _ => format!("cannot hold, as {ranges}"),
            };
        }
        let (start, change) = if node.need.wanted {
            ("is missing from the initial state", "adds")
        } else {
            ("is false in the initial state", "deletes")
        };
        match (way, node.need.formula) {
            (Some((Some(step), blockers)), _) if blockers.is_empty() && !has_conflict => {
                format!("would come from {step}, whose conditions never hold together")
            }
            (Some((Some(step), _)), _) => format!("would come from {step}, but"),
            (Some((None, blockers)), _) if blockers.is_empty() => {
                "has parts that never hold together".into()
            }
            (Some(_), _) => "cannot hold, because".into(),
            (None, Formula::Atom(atom)) if node.ways.is_empty() => {
                let fact = atom.bind(&node.need.binding);
                match Regressor::new(self.reach).misfit(&fact, node.need.wanted) {
                    Some((action, why)) => {
                        format!("{start}. `{action}` {change} such facts, but {why}")
                    }
                    None => format!("{start}, and no action {change} the fact"),
                }
            }
            (None, Formula::Atom(_)) => {
                let authored = |(_, blockers): &&(_, Vec<usize>)| {
                    (
                        blockers
                            .iter()
                            .any(|&blocker| self.nodes[blocker].ways.is_empty()),
                        blockers.len(),
                    )
                };
                let (step, blockers) = node
                    .ways
                    .iter()
                    .min_by_key(authored)
                    .expect("there is a way");
                let needs: Vec<_> = blockers
                    .iter()
                    .filter_map(|&blocker| Some(self.nodes.get_index(blocker)?.0.as_str()))
                    .collect();
                let obstacle = if needs.is_empty() {
                    "never applies".into()
                } else {
                    format!("needs {}", needs.join(" and "))
                };
                format!(
                    "{start}, and {}, which {change} the fact, {obstacle}",
                    step.as_deref().unwrap_or_default()
                )
            }
            (None, _) => "holds in no reachable state".into(),
        }
    }
}
