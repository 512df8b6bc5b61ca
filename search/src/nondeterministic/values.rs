//! What probabilities add: expected costs, and the best chance of reaching the goal. It lists the states, and
//! runs policy iteration on them (Howard 1960).

use super::chain::{Row, totals};
use super::partial::{PartialState, agree_on};
use super::policy::{Rule, StrongCyclicPolicy};
use crate::planner::{Exploration, Limits, Relaxation};
use crate::{Registry, Seed, StateId};
use indexmap::IndexSet;
use questlab_pddl::tidy;
use questlab_task::{FactId, FluentId, OpId, State, Task, Variable};
use rand::RngExt;

/// The most basic steps for listing states, and as many for plays: about a second.
const MAX_WORK: u64 = 300_000_000;
const WORK_PER_OUTCOME: u64 = 100;
/// The plays behind an estimate.
const PLAYS: usize = 2_000;
/// Values that differ by less than this share are equal.
const TIE: f64 = 1e-11;

/// A value, or what is known of it.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Estimate {
    /// The value itself, a mean over plays, or the best that was found.
    pub value: f64,
    /// The lower end of its range or of its 95% interval.
    pub lower: f64,
    /// The upper end.
    pub upper: f64,
}

impl Estimate {
    /// One that is known.
    pub fn exact(value: f64) -> Self {
        let value = tidy(value);
        Self {
            value,
            lower: value,
            upper: value,
        }
    }

    /// The mean of some hundreds of samples or more, with its 95% interval.
    pub fn of_samples(samples: &[f64]) -> Self {
        let count = samples.len() as f64;
        let mean = samples.iter().sum::<f64>() / count;
        let variance = samples
            .iter()
            .map(|it| (it - mean) * (it - mean))
            .sum::<f64>()
            / (count - 1.0);
        let margin = 1.96 * (variance / count).sqrt();
        Self {
            value: tidy(mean),
            lower: tidy(mean - margin),
            upper: tidy(mean + margin),
        }
    }

    /// Whether its range is one point.
    pub fn is_exact(self) -> bool {
        self.lower == self.upper
    }
}

struct Choice {
    op: OpId,
    /// Its expected cost.
    cost: f64,
    /// For each outcome, its state and its chance.
    next: Vec<(usize, f64)>,
}

/// The first states that can be reached, from the initial one.
struct Listed {
    states: Registry,
    /// For each state that was looked into. A goal has none.
    choices: Vec<Vec<Choice>>,
    is_goal: Vec<bool>,
}

impl Listed {
    /// `choose` gives the steps to follow from a state, and takes about `work_per_state`.
    fn new(
        task: &Task,
        limits: &Limits,
        work_per_state: u64,
        mut choose: impl FnMut(&State, &mut Vec<OpId>),
    ) -> Self {
        let mut listed = Self {
            states: Registry::new(task.key_words()),
            choices: Vec::new(),
            is_goal: Vec::new(),
        };
        let mut state = task.initial_state();
        let mut key = vec![0; task.key_words()];
        task.write_key(state.view(), &mut key);
        listed.states.insert(&key);
        let mut work = 0;
        while !listed.is_complete() && work < MAX_WORK && !limits.is_over() {
            task.restore(
                listed.states.key(StateId::new(listed.choices.len())),
                &mut state,
            );
            let is_goal = task.goal().holds(state.view());
            let mut steps = Vec::new();
            if !is_goal {
                choose(&state, &mut steps);
            }
            let mut choices = Vec::new();
            for op in steps {
                let mut choice = Choice {
                    op,
                    cost: 0.0,
                    next: Vec::new(),
                };
                for outcome in task.outcomes(op) {
                    let chance = task
                        .probability(outcome)
                        .expect("the task has probabilities");
                    task.write_successor_key(state.view(), outcome, &mut key);
                    choice.cost += chance * task.operator(outcome).cost(state.view());
                    choice
                        .next
                        .push((listed.states.insert(&key).0.index(), chance));
                    work += WORK_PER_OUTCOME + 4 * key.len() as u64;
                }
                choices.push(choice);
            }
            work += work_per_state;
            listed.choices.push(choices);
            listed.is_goal.push(is_goal);
        }
        listed
    }

    /// With every step, except from the states that the relaxation shows to be dead ends.
    fn all(task: &Task, limits: &Limits) -> Self {
        let relaxation = Relaxation::new(task, true);
        let mut exploration = Exploration::new(&relaxation);
        Self::new(task, limits, relaxation.size(), |state, steps| {
            if exploration
                .run::<false>(&relaxation, state.view(), false)
                .is_some()
            {
                task.choices(state.view(), steps);
            }
        })
    }

    fn is_complete(&self) -> bool {
        self.choices.len() == self.states.count()
    }

    /// For each state that can reach a target, a choice that may bring it nearer.
    fn towards(&self, is_target: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        let mut earlier = vec![Vec::new(); self.states.count()];
        for (state, choices) in self.choices.iter().enumerate() {
            for (position, choice) in choices.iter().enumerate() {
                for &(next, _) in &choice.next {
                    earlier[next].push((state, position));
                }
            }
        }
        let mut chosen = vec![None; self.states.count()];
        let mut agenda: std::collections::VecDeque<_> = (0..chosen.len())
            .filter(|&state| is_target(state))
            .collect();
        while let Some(next) = agenda.pop_front() {
            for &(state, position) in &earlier[next] {
                if chosen[state].is_none() {
                    chosen[state] = Some(position);
                    agenda.push_back(state);
                }
            }
        }
        chosen
    }

    /// Improves choices under which plays end for certain, and gives the highest expected rewards. A choice
    /// gives way only to one that is strictly better, so plays go on ending.
    fn maximise(
        &self,
        chosen: &mut [Option<usize>],
        limits: &Limits,
        of_end: impl Fn(usize) -> f64,
        of_step: impl Fn(&Choice) -> f64,
    ) -> Option<Vec<f64>> {
        while !limits.is_over() {
            let row = |(state, position): (usize, &Option<usize>)| match position
                .map(|it| &self.choices[state][it])
            {
                Some(choice) => Row {
                    reward: of_step(choice),
                    ending: 0.0,
                    next: choice.next.clone(),
                },
                None => Row {
                    reward: of_end(state),
                    ending: 1.0,
                    next: Vec::new(),
                },
            };
            let values = totals(&Vec::from_iter(chosen.iter().enumerate().map(row)))?;
            let worth = |choice: &Choice| {
                of_step(choice)
                    + choice
                        .next
                        .iter()
                        .map(|&(next, chance)| chance * values[next])
                        .sum::<f64>()
            };
            let mut is_stable = true;
            for (choices, position) in self.choices.iter().zip(chosen.iter_mut()) {
                let Some(position) = position else { continue };
                for (other, choice) in choices.iter().enumerate() {
                    let known = worth(&choices[*position]);
                    if worth(choice) > known + TIE * known.abs() {
                        *position = other;
                        is_stable = false;
                    }
                }
            }
            if is_stable {
                return Some(values);
            }
        }
        None
    }

    /// Drops each choice that may lead where the goal is no longer certain.
    fn keep_safe_choices(&mut self) -> Vec<Option<usize>> {
        loop {
            let chosen = self.towards(|state| self.is_goal[state]);
            let is_safe = |choice: &Choice| {
                choice
                    .next
                    .iter()
                    .all(|&(next, _)| self.is_goal[next] || chosen[next].is_some())
            };
            if self.choices.iter().flatten().all(is_safe) {
                return chosen;
            }
            for choices in &mut self.choices {
                choices.retain(is_safe);
            }
        }
    }

    /// A rule for each state that the choices reach, over the variables in which those differ.
    fn policy(&self, task: &Task, chosen: &[Option<usize>]) -> StrongCyclicPolicy {
        let choice = |state: usize| chosen[state].map(|position| &self.choices[state][position]);
        let mut reached: IndexSet<_> = choice(0).map(|_| 0).into_iter().collect();
        let mut states = Vec::new();
        while let Some(&id) = reached.get_index(states.len()) {
            let mut state = task.initial_state();
            task.restore(self.states.key(StateId::new(id)), &mut state);
            states.push((state, choice(id).expect("it is no goal")));
            reached.extend(
                states[states.len() - 1]
                    .1
                    .next
                    .iter()
                    .map(|&(next, _)| next)
                    .filter(|&next| !self.is_goal[next]),
            );
        }
        let facts = (0..task.fact_count())
            .map(FactId::new)
            .filter(|&fact| !task.is_derived(fact))
            .map(Variable::Fact);
        let mut variables: Vec<_> = facts
            .chain(
                (0..task.fluent_count())
                    .map(FluentId::new)
                    .map(Variable::Fluent),
            )
            .collect();
        variables.retain(|&variable| {
            states
                .iter()
                .any(|(state, _)| !agree_on(variable, state.view(), states[0].0.view()))
        });
        let rule = |(state, choice): &(State, &Choice)| {
            let mut condition = PartialState::default();
            for &variable in &variables {
                condition.include(variable, state.view());
            }
            Rule {
                condition,
                op: choice.op,
                next: choice
                    .next
                    .iter()
                    .map(|(next, _)| reached.get_index_of(next))
                    .collect(),
            }
        };
        StrongCyclicPolicy::new(states.iter().map(rule).collect())
    }
}

/// The expected cost of following a policy, in a task with probabilities. Where it reaches too many states, that
/// is a mean over seeded plays. `None` if those are too long.
pub fn expected_cost(
    task: &Task,
    policy: &StrongCyclicPolicy,
    limits: &Limits,
) -> Option<Estimate> {
    let work_per_state = policy.rules.len() as u64;
    let listed = Listed::new(task, limits, work_per_state, |state, steps| {
        steps.extend(policy.choose(state.view()))
    });
    if listed.is_complete()
        && let Some(costs) = listed.maximise(
            &mut listed.towards(|it| listed.is_goal[it]),
            limits,
            |_| 0.0,
            |it| it.cost,
        )
    {
        return Some(Estimate::exact(costs[0]));
    }
    let mut generator = Seed::new(1).generator();
    let mut work = 0;
    let mut play = || {
        let mut state = task.initial_state();
        let mut cost = 0.0;
        while !task.goal().holds(state.view()) {
            work += work_per_state + WORK_PER_OUTCOME;
            (work < 4 * MAX_WORK && !limits.is_over()).then_some(())?;
            let outcome = task.outcome_at(policy.choose(state.view())?, generator.random());
            cost += task.operator(outcome).cost(state.view());
            task.apply(&mut state, outcome);
        }
        Some(cost)
    };
    Some(Estimate::of_samples(
        &(0..PLAYS).map(|_| play()).collect::<Option<Vec<_>>>()?,
    ))
}

/// The highest chance of reaching the goal under any policy, in a task with probabilities. Where there are too
/// many states, it lies within the range, and the value is the chance that was reached.
pub fn goal_probability(task: &Task, limits: &Limits) -> Option<Estimate> {
    let listed = Listed::all(task, limits);
    let best = |is_unlisted_won: bool| {
        let is_won = |state: usize| {
            listed
                .is_goal
                .get(state)
                .copied()
                .unwrap_or(is_unlisted_won)
        };
        let chances = listed.maximise(
            &mut listed.towards(is_won),
            limits,
            |state| f64::from(is_won(state)),
            |_| 0.0,
        )?;
        Some(tidy(chances[0]))
    };
    let lower = best(false)?;
    let upper = if listed.is_complete() {
        lower
    } else {
        best(true)?
    };
    Some(Estimate {
        value: lower,
        lower,
        upper,
    })
}

/// Among the strong cyclic policies, one with the least expected cost, and that cost. The task must have probabilities,
/// and no cost below 0. `None` if there is no such policy, or there are too many states.
pub fn cheapest(task: &Task, limits: &Limits) -> Option<(StrongCyclicPolicy, f64)> {
    let mut listed = Some(Listed::all(task, limits)).filter(Listed::is_complete)?;
    let mut chosen = listed.keep_safe_choices();
    (chosen[0].is_some() || listed.is_goal[0]).then_some(())?;
    let gains = listed.maximise(&mut chosen, limits, |_| 0.0, |choice| -choice.cost)?;
    Some((listed.policy(task, &chosen), tidy(0.0 - gains[0])))
}
