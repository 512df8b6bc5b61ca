//! Seeded random stories, and the definition of a story as a plain fixpoint over all their states.

use questlab_search::{Generator, Seed};
use rand::RngExt;
use std::collections::HashSet;

const FACTS: usize = 5;
pub(crate) const ACTIONS: usize = 8;
/// A state has its facts in the low bits. The bit above them says whether the last intention has been taken up.
const STATES: usize = 2 << FACTS;

type Literal = (usize, bool);

struct Action {
    needs: Vec<Literal>,
    effects: Vec<Literal>,
    /// Whether it gives the last intention.
    motivates: bool,
    agents: Vec<usize>,
}

pub(crate) struct RandomStory {
    actions: Vec<Action>,
    /// Each after its character. All but the last hold from the start.
    intentions: Vec<(usize, Literal)>,
    goal: Vec<Literal>,
    /// By state and action, whether it applies and every agent has a reason.
    explained: HashSet<(usize, usize)>,
}

fn holds(state: usize, (fact, truth): Literal) -> bool {
    (state >> fact & 1 == 1) == truth
}

fn literals(generator: &mut Generator, most: usize, true_share: f64) -> Vec<Literal> {
    let mut all: Vec<_> = (0..most)
        .map(|_| {
            (
                generator.random_range(..FACTS),
                generator.random_bool(true_share),
            )
        })
        .collect();
    all.sort_unstable();
    all.dedup_by_key(|it| it.0);
    all
}

fn text(literals: &[Literal]) -> String {
    let each = |&(fact, truth): &Literal| {
        if truth {
            format!("(f{fact})")
        } else {
            format!("(not (f{fact}))")
        }
    };
    literals.iter().map(each).collect()
}

impl RandomStory {
    pub(crate) fn new(seed: u64) -> Self {
        let generator = &mut Seed::new(seed).generator();
        let action = |number: usize| Action {
            needs: literals(generator, 1 + number % 2, 0.5),
            effects: literals(generator, 2, 0.75),
            motivates: number == 1,
            agents: [vec![0], vec![0], vec![1], vec![1], vec![0, 1], vec![]]
                [generator.random_range(..6_usize)]
            .clone(),
        };
        let actions = (0..ACTIONS).map(action).collect();
        let intentions = [0, 1, 0]
            .map(|character| (character, literals(generator, 1, 0.85)[0]))
            .into();
        let mut story = Self {
            actions,
            intentions,
            goal: literals(generator, 2, 1.0),
            explained: HashSet::new(),
        };
        loop {
            let all = (0..STATES).flat_map(|state| (0..ACTIONS).map(move |action| (state, action)));
            let found: HashSet<_> = all
                .filter(|&(state, action)| story.has_reasons(state, action))
                .collect();
            if found == story.explained {
                return story;
            }
            story.explained = found;
        }
    }

    pub(crate) fn files(&self) -> [String; 2] {
        let intention = |&(character, goal): &(usize, Literal)| {
            format!("(intends c{character} {})", text(&[goal]))
        };
        let action = |(number, action): (usize, &Action)| {
            let motive = if action.motivates {
                intention(&self.intentions[2])
            } else {
                String::new()
            };
            let agents: String = action.agents.iter().map(|it| format!(" c{it}")).collect();
            format!(
                "(:action a{number} :precondition (and {}) :effect (and {} {motive}) :agents ({agents}))\n",
                text(&action.needs),
                text(&action.effects)
            )
        };
        let predicates = text(&Vec::from_iter((0..FACTS).map(|it| (it, true))));
        let actions: String = self.actions.iter().enumerate().map(action).collect();
        let motives: String = self.intentions[..2].iter().map(intention).collect();
        [
            format!("(define (domain d) (:constants c0 c1) (:predicates {predicates})\n{actions})"),
            format!(
                "(define (problem p) (:domain d) (:init {motives}) (:goal (and {})))",
                text(&self.goal)
            ),
        ]
    }

    /// `None` unless it applies.
    pub(crate) fn after(&self, state: usize, action: usize) -> Option<usize> {
        let Action {
            needs,
            effects,
            motivates,
            ..
        } = &self.actions[action];
        let set = |state: usize, &(fact, truth): &Literal| {
            state & !(1 << fact) | usize::from(truth) << fact
        };
        let is_new = *motivates && self.intentions[2] != self.intentions[0];
        needs
            .iter()
            .all(|&it| holds(state, it))
            .then(|| effects.iter().fold(state, set) | usize::from(is_new) << FACTS)
    }

    /// Whether a path on which this step is the latest reaches a goal. `labels` has a bit for each fact of its links.
    fn goes_on(
        &self,
        (character, goal): (usize, Literal),
        state: usize,
        action: usize,
        labels: usize,
        seen: &mut HashSet<[usize; 3]>,
    ) -> bool {
        let next = self.after(state, action).unwrap();
        let made = self.actions[action]
            .effects
            .iter()
            .filter(|&&it| !holds(state, it));
        made.clone().any(|&it| it == goal)
            || made.filter(|it| labels >> it.0 & 1 == 0).any(|&link| {
                // All the states that explained steps lead to without undoing the link.
                let mut open = vec![next];
                while let Some(now) = open.pop() {
                    if !holds(now, link) || !seen.insert([now, link.0, labels]) {
                        continue;
                    }
                    for later in
                        (0..ACTIONS).filter(|&later| self.explained.contains(&(now, later)))
                    {
                        let Action { needs, agents, .. } = &self.actions[later];
                        if needs.contains(&link)
                            && agents.contains(&character)
                            && self.goes_on(
                                (character, goal),
                                now,
                                later,
                                labels | 1 << link.0,
                                seen,
                            )
                        {
                            return true;
                        }
                        open.extend(self.after(now, later));
                    }
                }
                false
            })
    }

    fn has_reasons(&self, state: usize, action: usize) -> bool {
        let held = &self.intentions[..2 + (state >> FACTS)];
        let has_reason = |&agent: &usize| {
            held.iter()
                .any(|&it| it.0 == agent && self.goes_on(it, state, action, 0, &mut HashSet::new()))
        };
        self.after(state, action).is_some() && self.actions[action].agents.iter().all(has_reason)
    }

    pub(crate) fn is_goal(&self, state: usize) -> bool {
        self.goal.iter().all(|&it| holds(state, it))
    }

    pub(crate) fn is_explained(&self, state: usize, action: usize) -> bool {
        self.explained.contains(&(state, action))
    }

    /// The lengths of the shortest stories, up to so many. `is_idle` says which actions are in none.
    pub(crate) fn lengths(&self, count: usize, is_idle: impl Fn(usize) -> bool) -> Vec<f64> {
        let mut ways = vec![0; STATES];
        ways[0] = 1;
        let mut lengths = Vec::new();
        for length in 0..STATES * count {
            let mut next = vec![0; STATES];
            for (state, &number) in ways.iter().enumerate() {
                lengths.extend(vec![
                    length as f64;
                    if self.is_goal(state) { number } else { 0 }
                ]);
                for action in (0..ACTIONS).filter(|&it| self.is_explained(state, it)) {
                    let after = self.after(state, action).unwrap();
                    next[after] = count.min(next[after] + number * usize::from(!is_idle(action)));
                }
            }
            ways = next;
            if lengths.len() >= count {
                break;
            }
        }
        lengths.truncate(count);
        lengths
    }
}
