//! What recorded plays say about weights.
//!
//! A utility is linear in the weights, so a whole play is summed up by its *outcome*: the total of each
//! measure, and under chance its mean. For each action that a player passed over, this keeps the outcomes of the best plays that
//! are known to begin with it. Any weights can then be judged without a search. The judgement is exact
//! for weights that the planner was asked about, and each such question adds outcomes (column generation).

use super::best_plays::{Effort, best_plays};
use crate::engine::EngineConfig;
use crate::world::World;
use indexmap::IndexSet;
use questlab_pddl::{Error, tidy};
use questlab_search::parallel;
use questlab_task::{OpId, State};
use std::collections::HashMap;
use std::ops::Range;

/// The chance that a player takes any action and not a best one.
const SLIP: f64 = 0.1;
/// Utilities this close are equal.
const TIE: f64 = 1e-9;
/// One search answers so many questions, and keeps its proofs between them.
const QUESTIONS_PER_SEARCH: usize = 400;

/// A recorded play, and the world in which it was played.
#[derive(Clone, Copy)]
pub struct Demonstration<'w> {
    /// Plays of one world must share it.
    pub world: &'w World<'w>,
    /// As [`World::follow`] gives them.
    pub steps: &'w [OpId],
}

/// A position from which some play takes a step. Plays that begin alike share their nodes.
struct Node {
    /// It comes after so many steps of this play.
    play: usize,
    step: usize,
    branches: Range<usize>,
}

/// An action that is open at a node.
struct Branch {
    op: OpId,
    /// Always a later node. A step with several outcomes has none, since a play shows only one.
    child: Option<usize>,
    /// Where there is no child.
    outcomes: Vec<usize>,
}

struct Root {
    node: usize,
    /// Whether a recorded play reaches the end of this world.
    is_finished: bool,
    /// Outcomes of plays that only the step limit stops.
    endless: Vec<usize>,
    /// What one round adds to an outcome, for some loops that come back to the same state.
    loops: IndexSet<usize>,
}

pub(super) struct Evidence<'w> {
    plays: &'w [Demonstration<'w>],
    engine: &'w EngineConfig,
    roots: Vec<Root>,
    nodes: Vec<Node>,
    branches: Vec<Branch>,
    /// For each play, the node and the branch of each step.
    paths: Vec<Vec<(usize, usize)>>,
    outcomes: Vec<Vec<f64>>,
    /// The bits of each of the `outcomes`.
    known: IndexSet<Vec<u64>>,
    asked: Vec<Vec<f64>>,
}

/// The best utility after each branch and from each node, under some weights.
struct Utilities {
    outcomes: Vec<f64>,
    branches: Vec<f64>,
    nodes: Vec<f64>,
}

fn ties_or_beats(utility: f64, best: f64) -> bool {
    utility >= best - TIE * best.abs().max(1.0)
}

/// What each loop of one or two steps that a play passes would add to its outcome.
fn loops_along(world: &World<'_>, steps: &[OpId]) -> Vec<Vec<f64>> {
    let task = world.task();
    let totals = world.totaller();
    let successors = |state: &State| {
        let mut options = Vec::new();
        if !task.goal().holds(state.view()) {
            task.applicable(state.view(), &mut options);
        }
        options.retain(|&op| task.is_certain(op));
        let apply = |op| {
            let mut next = state.clone();
            task.apply(&mut next, op);
            (op, next)
        };
        options.into_iter().map(apply).collect::<Vec<_>>()
    };
    let mut gains = Vec::new();
    let mut state = task.initial_state();
    for step in 0..steps.len().min(world.personas().max_steps as usize / 2) {
        for (out, away) in successors(&state) {
            let back = || {
                Some(vec![
                    out,
                    successors(&away).iter().find(|(_, next)| *next == state)?.0,
                ])
            };
            if let Some(round) = (away == state).then(|| vec![out]).or_else(back) {
                let before = totals(&steps[..step]);
                let after = totals(&[&steps[..step], &round].concat());
                gains.push(
                    after
                        .iter()
                        .zip(before)
                        .map(|(after, before)| tidy(after - before))
                        .collect(),
                );
            }
        }
        task.apply(&mut state, steps[step]);
    }
    gains
}

impl<'w> Evidence<'w> {
    /// It judges nothing until it has been asked about some weights.
    pub(super) fn new(plays: &'w [Demonstration<'w>], engine: &'w EngineConfig) -> Self {
        let mut evidence = Self {
            plays,
            engine,
            roots: Default::default(),
            nodes: Default::default(),
            branches: Default::default(),
            paths: Default::default(),
            outcomes: Default::default(),
            known: Default::default(),
            asked: Default::default(),
        };
        let mut root_of_world = HashMap::new();
        for (number, play) in plays.iter().enumerate() {
            let next_root = evidence.roots.len();
            let root = *root_of_world
                .entry(std::ptr::from_ref(play.world))
                .or_insert(next_root);
            evidence.add(number, root);
        }
        evidence
    }

    fn add(&mut self, play: usize, root: usize) {
        let Demonstration { world, steps } = self.plays[play];
        let task = world.task();
        let mut known_node = self.roots.get(root).map(|root| root.node);
        if known_node.is_none() {
            self.roots.push(Root {
                node: self.nodes.len(),
                is_finished: false,
                endless: Vec::new(),
                loops: IndexSet::new(),
            });
        }
        let mut state = task.initial_state();
        let mut options = Vec::new();
        let mut path: Vec<(usize, usize)> = Vec::new();
        for (step, &taken) in steps.iter().enumerate() {
            let node = known_node.unwrap_or(self.nodes.len());
            if known_node.is_none() {
                task.choices(state.view(), &mut options);
                let first = self.branches.len();
                self.branches.extend(options.iter().map(|&op| Branch {
                    op,
                    child: None,
                    outcomes: Vec::new(),
                }));
                self.nodes.push(Node {
                    play,
                    step,
                    branches: first..self.branches.len(),
                });
                if let Some(&(_, last)) = path.last().filter(|_| task.is_certain(steps[step - 1])) {
                    self.branches[last].child = Some(node);
                }
            }
            let branch = self.nodes[node]
                .branches
                .clone()
                .find(|&at| self.branches[at].op == task.first_outcome(taken));
            let branch = branch.expect("the play was followed in this world");
            path.push((node, branch));
            known_node = self.branches[branch].child;
            task.apply(&mut state, taken);
        }
        self.roots[root].is_finished |= task.goal().holds(state.view());
        self.paths.push(path);
        for gain in loops_along(world, steps) {
            let gain = self.intern(gain);
            self.roots[root].loops.insert(gain);
        }
    }

    fn world_of(&self, node: usize) -> &'w World<'w> {
        self.plays[self.nodes[node].play].world
    }

    fn intern(&mut self, outcome: Vec<f64>) -> usize {
        let (id, is_new) = self
            .known
            .insert_full(outcome.iter().map(|total| total.to_bits()).collect());
        if is_new {
            self.outcomes.push(outcome);
        }
        id
    }

    /// Whether these weights make the best play endless in a world that people finish. Searches under
    /// such weights are slow, and they explain nothing.
    fn find_endless(&mut self, weights: &[f64], effort: Effort) -> Result<bool, Error> {
        let own_play = |root: &Root| {
            let world = self.world_of(root.node);
            let found = best_plays(
                world,
                weights,
                self.engine,
                effort,
                [Vec::new()].into_iter(),
            )?
            .pop();
            let max_steps = world.personas().max_steps as usize;
            // A loop may not fit into the last few steps.
            let longest = self
                .plays
                .iter()
                .map(|play| play.steps.len())
                .max()
                .unwrap_or(0);
            let is_endless = |steps: usize| steps > longest && 10 * steps >= 9 * max_steps;
            Ok(found.filter(|&(steps, _)| root.is_finished && is_endless(steps)))
        };
        let mut is_found = false;
        for (root, play) in parallel::try_map(self.roots.iter(), own_play)?
            .into_iter()
            .enumerate()
        {
            if let Some((_, outcome)) = play {
                let outcome = self.intern(outcome);
                self.roots[root].endless.push(outcome);
                is_found = true;
            }
        }
        Ok(is_found)
    }

    /// Has the planner find the best play after each action that was passed over.
    pub(super) fn ask(&mut self, weights: &[f64], effort: Effort) -> Result<(), Error> {
        let is_first = self.asked.is_empty();
        if self.asked.iter().any(|asked| asked == weights) {
            return Ok(());
        }
        self.asked.push(weights.into());
        if !is_first
            && self.find_endless(weights, effort.tenth())?
            && self.is_refuted(&self.utilities(weights))
        {
            return Ok(());
        }
        // Late positions first, since their proofs serve the earlier ones.
        let mut questions = Vec::new();
        for (node, Node { branches, .. }) in self.nodes.iter().enumerate().rev() {
            let leaves = branches
                .clone()
                .filter(|&branch| self.branches[branch].child.is_none());
            questions.extend(leaves.map(|branch| (node, branch)));
        }
        let batches: Vec<_> = questions
            .chunk_by(|a, b| std::ptr::eq(self.world_of(a.0), self.world_of(b.0)))
            .flat_map(|of_world| of_world.chunks(QUESTIONS_PER_SEARCH))
            .collect();
        let history = |&(node, branch): &(usize, usize)| {
            let Node { play, step, .. } = self.nodes[node];
            [&self.plays[play].steps[..step], &[self.branches[branch].op]].concat()
        };
        let answer = |batch: &&[(usize, usize)]| {
            best_plays(
                self.world_of(batch[0].0),
                weights,
                self.engine,
                effort,
                batch.iter().map(history),
            )
        };
        let answers = parallel::try_map(batches.iter(), answer)?;
        for (&(_, branch), (_, outcome)) in questions.iter().zip(answers.into_iter().flatten()) {
            let outcome = self.intern(outcome);
            if !self.branches[branch].outcomes.contains(&outcome) {
                self.branches[branch].outcomes.push(outcome);
            }
        }
        Ok(())
    }

    fn utilities(&self, weights: &[f64]) -> Utilities {
        let utility = |totals: &Vec<f64>| {
            totals
                .iter()
                .zip(weights)
                .map(|(total, weight)| total * weight)
                .sum()
        };
        let outcomes: Vec<f64> = self.outcomes.iter().map(utility).collect();
        let mut branches = vec![f64::NEG_INFINITY; self.branches.len()];
        let mut nodes = vec![f64::NEG_INFINITY; self.nodes.len()];
        for node in (0..self.nodes.len()).rev() {
            for at in self.nodes[node].branches.clone() {
                let branch = &self.branches[at];
                let known = branch.outcomes.iter().map(|&outcome| outcomes[outcome]);
                branches[at] = known
                    .chain(branch.child.map(|child| nodes[child]))
                    .fold(f64::NEG_INFINITY, f64::max);
                nodes[node] = nodes[node].max(branches[at]);
            }
        }
        Utilities {
            outcomes,
            branches,
            nodes,
        }
    }

    fn is_refuted(&self, utilities: &Utilities) -> bool {
        self.roots.iter().any(|root| {
            let best = utilities.nodes[root.node];
            root.endless
                .iter()
                .any(|&outcome| !ties_or_beats(best, utilities.outcomes[outcome]))
                || root.is_finished
                    && root
                        .loops
                        .iter()
                        .any(|&gain| utilities.outcomes[gain] > TIE)
        })
    }

    /// For each step of these plays, the chance that a player takes it who picks among the best
    /// actions at random, and the same for one who picks among all.
    fn chances<'e>(
        &'e self,
        utilities: &'e Utilities,
        plays: &'e [usize],
    ) -> impl Iterator<Item = [f64; 2]> + 'e {
        plays
            .iter()
            .flat_map(|&play| &self.paths[play])
            .map(|&(node, taken)| {
                let is_best = |&branch: &usize| {
                    ties_or_beats(utilities.branches[branch], utilities.nodes[node])
                };
                let branches = self.nodes[node].branches.clone();
                let at_random = 1.0 / branches.len() as f64;
                let if_best = if is_best(&taken) {
                    1.0 / branches.filter(is_best).count() as f64
                } else {
                    0.0
                };
                [if_best, at_random]
            })
    }

    /// Of these plays. Ties share their chance, so weights that care for nothing explain nothing.
    pub(super) fn log_likelihood(&self, weights: &[f64], plays: &[usize]) -> f64 {
        let utilities = self.utilities(weights);
        if self.is_refuted(&utilities) {
            return f64::NEG_INFINITY;
        }
        let chances = self.chances(&utilities, plays);
        chances
            .map(|[best, any]| libm::log((1.0 - SLIP) * best + SLIP * any))
            .sum()
    }

    /// The steps of these plays that a player with these weights is expected to take, if it breaks
    /// ties at random.
    pub(super) fn expected_matches(&self, weights: &[f64], plays: &[usize]) -> f64 {
        self.chances(&self.utilities(weights), plays)
            .map(|[best, _]| best)
            .sum()
    }

    /// The outcomes after each branch, less one of their world's. Only such differences bear on a choice.
    pub(super) fn contrasts(&self) -> Vec<Vec<f64>> {
        let mut firsts = HashMap::new();
        let mut pairs = IndexSet::new();
        for (node, Node { branches, .. }) in self.nodes.iter().enumerate() {
            for &outcome in self.branches[branches.clone()]
                .iter()
                .flat_map(|branch| &branch.outcomes)
            {
                let first = *firsts
                    .entry(std::ptr::from_ref(self.world_of(node)))
                    .or_insert(outcome);
                pairs.insert([outcome, first]);
            }
        }
        let contrast = |[one, other]: [usize; 2]| {
            self.outcomes[one]
                .iter()
                .zip(&self.outcomes[other])
                .map(|(one, other)| one - other)
                .collect()
        };
        pairs.into_iter().map(contrast).collect()
    }
}
