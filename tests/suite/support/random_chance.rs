//! Seeded random tasks with chance, and a plain value iteration that shares no code with the product.

use questlab_search::{Generator, Seed};
use rand::RngExt;
use rand::seq::IndexedRandom;

const FACTS: usize = 5;
const FULL_HEALTH: usize = 3;
/// A state has its facts in the low bits, and the health above them.
const STATES: usize = (FULL_HEALTH + 1) << FACTS;
const MAX_SWEEPS: usize = 100_000;

#[derive(Clone, Copy)]
struct Literal(usize, bool);

enum Effect {
    Set(Literal),
    Hurt,
    All(Vec<Effect>),
    When(Literal, Box<Effect>),
    /// Each branch with its probability in tenths. They may leave some over.
    Chance(Vec<(u32, Effect)>),
}

/// What one outcome does.
#[derive(Clone, Copy)]
struct Change {
    probability: f64,
    adds: usize,
    deletes: usize,
    damage: usize,
}

struct Action {
    precondition: Vec<Literal>,
    cost: u32,
    effect: Effect,
}

/// Every action needs some health, and the goal is in the facts.
pub(crate) struct ChanceTask {
    actions: Vec<Action>,
    start: usize,
    goal: Vec<Literal>,
}

/// A step's cost, and each next state with its probability.
type Choice = (f64, Vec<(usize, f64)>);

impl Literal {
    fn random(generator: &mut Generator) -> Self {
        Self(generator.random_range(..FACTS), generator.random_bool(0.65))
    }

    fn holds(self, state: usize) -> bool {
        (state >> self.0 & 1 == 1) == self.1
    }

    fn text(self) -> String {
        match self {
            Self(fact, true) => format!("(f{fact})"),
            Self(fact, false) => format!("(not (f{fact}))"),
        }
    }
}

fn conjuncts(literals: &[Literal]) -> String {
    literals.iter().map(|literal| literal.text()).collect()
}

impl Effect {
    fn random(generator: &mut Generator, depth: usize) -> Self {
        let kinds = if depth == 0 { 0..5 } else { 3..11 };
        let inner = |generator: &mut Generator| Self::random(generator, depth - 1);
        match generator.random_range(kinds) {
            0 => Self::Hurt,
            1..5 => Self::Set(Literal::random(generator)),
            5 | 6 => Self::All(vec![inner(generator), inner(generator)]),
            7 => Self::When(Literal::random(generator), Box::new(inner(generator))),
            _ => {
                let splits: [&[u32]; 4] = [&[5, 5], &[7], &[2, 8], &[3, 3, 2]];
                let tenths = splits.choose(generator).unwrap().iter();
                Self::Chance(tenths.map(|&it| (it, inner(generator))).collect())
            }
        }
    }

    fn text(&self, has_probabilities: bool) -> String {
        let inner = |effect: &Self| effect.text(has_probabilities);
        match self {
            Self::Set(literal) => literal.text(),
            Self::Hurt => "(decrease (health) 1)".into(),
            Self::All(all) => format!("(and {})", all.iter().map(inner).collect::<String>()),
            Self::When(literal, effect) => format!("(when {} {})", literal.text(), inner(effect)),
            Self::Chance(branches) if has_probabilities => {
                let branch =
                    |(tenths, effect): &(u32, Self)| format!(" 0.{tenths} {}", inner(effect));
                format!(
                    "(probabilistic{})",
                    branches.iter().map(branch).collect::<String>()
                )
            }
            Self::Chance(branches) => {
                let is_whole = branches.iter().map(|it| it.0).sum::<u32>() == 10;
                let own: String = branches.iter().map(|it| inner(&it.1)).collect();
                format!("(oneof {own} {})", if is_whole { "" } else { "(and)" })
            }
        }
    }

    /// What follows when it comes on top of `so_far`.
    fn changes(&self, state: usize, mut so_far: Change) -> Vec<Change> {
        match self {
            &Self::Set(Literal(fact, true)) => so_far.adds |= 1 << fact,
            &Self::Set(Literal(fact, false)) => so_far.deletes |= 1 << fact,
            Self::Hurt => so_far.damage += 1,
            Self::When(literal, effect) if literal.holds(state) => {
                return effect.changes(state, so_far);
            }
            Self::When(..) => {}
            Self::All(all) => {
                return all.iter().fold(vec![so_far], |changes, effect| {
                    changes
                        .into_iter()
                        .flat_map(|it| effect.changes(state, it))
                        .collect()
                });
            }
            Self::Chance(branches) => {
                let share = |tenths: u32| Change {
                    probability: so_far.probability * f64::from(tenths) / 10.0,
                    ..so_far
                };
                let rest = 10 - branches.iter().map(|it| it.0).sum::<u32>();
                let own = branches
                    .iter()
                    .flat_map(|(tenths, effect)| effect.changes(state, share(*tenths)));
                return own.chain((rest > 0).then(|| share(rest))).collect();
            }
        }
        vec![so_far]
    }
}

/// Sweeps from 0 until nothing changes.
fn iterate(backup: impl Fn(usize, &[f64]) -> f64) -> Vec<f64> {
    let mut values = vec![0.0; STATES];
    for _ in 0..MAX_SWEEPS {
        let next: Vec<_> = (0..STATES).map(|state| backup(state, &values)).collect();
        if next
            .iter()
            .zip(&values)
            .all(|(new, old)| (new - old).abs() < 1e-13)
        {
            return next;
        }
        values = next;
    }
    panic!("the values do not settle");
}

fn mean(outcomes: &[(usize, f64)], values: &[f64]) -> f64 {
    outcomes
        .iter()
        .map(|&(next, probability)| probability * values[next])
        .sum()
}

impl ChanceTask {
    pub(crate) fn new(seed: u64) -> Self {
        let generator = &mut Seed::new(seed).generator();
        let action = |_| Action {
            precondition: (0..generator.random_range(..3_usize))
                .map(|_| Literal::random(generator))
                .collect(),
            cost: generator.random_range(1..4),
            effect: Effect::All(vec![
                Effect::random(generator, 2),
                Effect::random(generator, 1),
            ]),
        };
        let actions = (0..6).map(action).collect();
        Self {
            actions,
            start: FULL_HEALTH << FACTS | generator.random_range(..4_usize) << 3,
            goal: vec![
                Literal(0, true),
                Literal(1, true),
                Literal(4, generator.random()),
            ],
        }
    }

    /// With `oneof`, unless it has probabilities. The player can always `quit`, which leaves no health.
    pub(crate) fn domain(&self, has_probabilities: bool) -> String {
        let action = |(number, action): (usize, &Action)| {
            format!(
                "(:action a{number} :precondition (and (> (health) 0) {}) :effect (and (increase (total-cost) {}) {}))\n",
                conjuncts(&action.precondition),
                action.cost,
                action.effect.text(has_probabilities)
            )
        };
        format!(
            "(define (domain d) (:predicates {}) (:functions (health) (total-cost))\n{}
               (:action quit :precondition (> (health) 0) :effect (and (increase (total-cost) 1) (assign (health) 0))))",
            (0..FACTS).map(|fact| Literal(fact, true).text()).collect::<String>(),
            self.actions.iter().enumerate().map(action).collect::<String>()
        )
    }

    pub(crate) fn problem(&self) -> String {
        let facts: Vec<_> = (0..FACTS)
            .map(|fact| Literal(fact, true))
            .filter(|it| it.holds(self.start))
            .collect();
        format!(
            "(define (problem p) (:domain d) (:init {} (= (health) {FULL_HEALTH}) (= (total-cost) 0))
               (:goal (and {})) (:metric minimize (total-cost)))",
            conjuncts(&facts),
            conjuncts(&self.goal)
        )
    }

    /// One persona, who gets 5 for the goal and 1 for the fact `f2` at the end, and pays 0.2 a step.
    pub(crate) fn personas(&self) -> String {
        let goal = format!("(and {})", conjuncts(&self.goal));
        format!(
            "end = '(or {goal} (<= (health) 0))'\nmax_steps = 1000
             [measures]\nwin = {{ counted = 'at-end', formula = '{goal}' }}
             prize = {{ counted = 'at-end', formula = '(f2)' }}\nsteps = {{ counted = 'per-step' }}
             [personas]\nGambler = {{ win = 5, prize = 1, steps = -0.2 }}"
        )
    }

    fn is_goal(&self, state: usize) -> bool {
        self.goal.iter().all(|literal| literal.holds(state))
    }

    /// For each state. There are none at the goal, or without health.
    fn choices(&self) -> Vec<Vec<Choice>> {
        let of_state = |state: usize| {
            let health = state >> FACTS;
            let facts = state % (1 << FACTS);
            if health == 0 || self.is_goal(state) {
                return Vec::new();
            }
            let nothing = Change {
                probability: 1.0,
                adds: 0,
                deletes: 0,
                damage: 0,
            };
            let outcome = |it: Change| {
                (
                    health.saturating_sub(it.damage) << FACTS | facts & !it.deletes | it.adds,
                    it.probability,
                )
            };
            let choice = |action: &Action| {
                (
                    f64::from(action.cost),
                    action
                        .effect
                        .changes(state, nothing)
                        .into_iter()
                        .map(outcome)
                        .collect(),
                )
            };
            let applicable = self
                .actions
                .iter()
                .filter(|action| action.precondition.iter().all(|it| it.holds(state)));
            applicable
                .map(choice)
                .chain([(1.0, vec![(facts, 1.0)])])
                .collect()
        };
        (0..STATES).map(of_state).collect()
    }

    fn goal_probabilities(&self) -> Vec<f64> {
        let choices = self.choices();
        iterate(|state, values| {
            let each = choices[state]
                .iter()
                .map(|(_, outcomes)| mean(outcomes, values));
            each.fold(f64::from(self.is_goal(state)), f64::max)
        })
    }

    /// The best chance of reaching the goal.
    pub(crate) fn goal_probability(&self) -> f64 {
        self.goal_probabilities()[self.start]
    }

    /// The least expected cost among the policies that are sure to reach the goal, if there is one.
    pub(crate) fn least_cost(&self) -> Option<f64> {
        let is_sure: Vec<_> = self
            .goal_probabilities()
            .iter()
            .map(|&it| it > 1.0 - 1e-9)
            .collect();
        let choices = self.choices();
        let costs = iterate(|state, values| {
            let safe = choices[state]
                .iter()
                .filter(|(_, outcomes)| outcomes.iter().all(|it| is_sure[it.0]));
            safe.map(|(cost, outcomes)| cost + mean(outcomes, values))
                .reduce(f64::min)
                .unwrap_or(0.0)
        });
        is_sure[self.start].then_some(costs[self.start])
    }

    /// The best expected utility of the persona.
    pub(crate) fn expected_utility(&self) -> f64 {
        let choices = self.choices();
        let values = iterate(|state, values| {
            let at_end =
                5.0 * f64::from(self.is_goal(state)) + f64::from(Literal(2, true).holds(state));
            let each = choices[state]
                .iter()
                .map(|(_, outcomes)| mean(outcomes, values) - 0.2);
            each.reduce(f64::max).unwrap_or(at_end)
        });
        values[self.start]
    }
}
