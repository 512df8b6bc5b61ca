//! What can ever happen: exactly in a small world, and with deletes ignored in a large one.

use super::Need;
use super::states::States;
use questlab_pddl::lifted::{Arithmetic, Expression, Formula, GroundAtom, Model, ObjectId, Span};
use questlab_pddl::{Error, Situation};
use questlab_task::{self, FluentId, GroundOptions, Interval, Task};
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

/// Exploring stops after this many transitions, each weighed by the words of a state. An explanation
/// is worth more of them than the lints are.
const LINTING_EFFORT: usize = 1_000_000;
const EXPLAINING_EFFORT: usize = 20_000_000;
/// A quantifier is spelt out to this many instances. One with more is taken to be satisfiable.
const MAX_PARTS: usize = 100_000;

pub(crate) struct Reach<'m> {
    pub(crate) model: &'m Model,
    pub(crate) initial: Situation<'m>,
    /// The facts that can take the value opposite to their first.
    pub(crate) varying: HashSet<GroundAtom>,
    /// The range of each fluent that can change.
    ranges: HashMap<GroundAtom, Interval>,
    /// Every reachable state, if they are few.
    pub(super) states: Option<States>,
    /// The positions of the actions that can apply.
    pub(crate) actions: HashSet<usize>,
    /// The fluents that are used and have no initial value, each with a use.
    pub(super) unvalued: Vec<(GroundAtom, Span)>,
    /// The facts and operators of the ground task, together.
    pub(super) size: usize,
    /// For each query, whether it can hold.
    pub(crate) queries: Vec<bool>,
}

impl<'m> Reach<'m> {
    /// The initial state alone.
    pub(crate) fn standing(model: &'m Model) -> Self {
        Self {
            model,
            initial: Situation::initial(model),
            varying: Default::default(),
            ranges: Default::default(),
            states: Default::default(),
            actions: Default::default(),
            unvalued: Default::default(),
            size: Default::default(),
            queries: Default::default(),
        }
    }

    pub(crate) fn explore(model: &'m Model, options: &GroundOptions) -> Result<Self, Error> {
        let whole = options.for_playtesting();
        let task = Task::ground(model, &[], &whole)?;
        Ok(Self::within(model, &task, EXPLAINING_EFFORT, options))
    }

    /// `task` was grounded for playtesting.
    pub(crate) fn of(model: &'m Model, task: &Task) -> Self {
        Self::within(model, task, LINTING_EFFORT, &GroundOptions::default())
    }

    fn within(model: &'m Model, task: &Task, effort: usize, options: &GroundOptions) -> Self {
        let mut reach = Self::standing(model);
        reach.queries = task
            .queries()
            .iter()
            .map(|instances| !instances.is_empty())
            .collect();
        reach.unvalued = task.unvalued().to_vec();
        reach.size = task.fact_count() + task.operators().len();
        reach.states = States::exhaust(task, effort, options);
        let ranges: Vec<_> = if let Some(states) = &reach.states {
            reach.varying = states
                .varying_facts()
                .map(|fact| task.facts()[fact.index()].clone())
                .collect();
            reach.actions.clone_from(&states.actions);
            (0..task.fluent_count())
                .map(|fluent| states.range(FluentId::new(fluent)))
                .collect()
        } else {
            let task = if task.fluent_count() > 0 {
                Cow::Owned(task.within_bounds())
            } else {
                Cow::Borrowed(task)
            };
            reach.varying = task.facts().iter().cloned().collect();
            reach.actions = task
                .operators()
                .iter()
                .map(|op| op.action().index())
                .collect();
            let bounds = task.bounds();
            (0..task.fluent_count())
                .map(|fluent| {
                    bounds.range(&questlab_task::Expression::Fluent(FluentId::new(fluent)))
                })
                .collect()
        };
        reach.ranges = task.fluents().iter().cloned().zip(ranges).collect();
        reach
    }

    pub(super) fn fluent_range(&self, fluent: &GroundAtom) -> Interval {
        self.ranges
            .get(fluent)
            .copied()
            .unwrap_or_else(|| Interval::point(self.model.start_value(fluent)))
    }

    pub(super) fn range(&self, expression: &Expression, binding: &[ObjectId]) -> Interval {
        match expression {
            Expression::Number(value) => Interval::point(*value),
            Expression::Fluent(atom) => self.fluent_range(&atom.bind(binding)),
            Expression::Binary(arithmetic, sides) => self
                .range(&sides[0], binding)
                .combined(*arithmetic, self.range(&sides[1], binding)),
        }
    }

    /// The range of the left side less the right.
    pub(super) fn difference(&self, sides: &[Expression; 2], binding: &[ObjectId]) -> Interval {
        self.range(&sides[0], binding)
            .combined(Arithmetic::Subtract, self.range(&sides[1], binding))
    }

    /// The goal's conjuncts, with each `forall` spelt out.
    pub(crate) fn goal_parts(&self) -> Vec<Need<'m>> {
        let mut open: Vec<_> = self
            .model
            .goal
            .iter()
            .rev()
            .map(|formula| Need::new(formula, true, &[]))
            .collect();
        let mut parts = Vec::new();
        while let Some(need) = open.pop() {
            match self
                .parts(&need)
                .filter(|(all, inner)| *all && inner.len() + parts.len() <= 1_000)
            {
                Some((_, inner)) => open.extend(inner.into_iter().rev()),
                None => parts.push(need),
            }
        }
        parts
    }

    /// The parts of a compound need, and whether it takes all of them and not just one.
    pub(super) fn parts(&self, need: &Need<'m>) -> Option<(bool, Vec<Need<'m>>)> {
        let part = |formula, wanted| Need::new(formula, wanted, &need.binding);
        let wanted = need.wanted;
        Some(match need.formula {
            Formula::And(parts) | Formula::Or(parts) => (
                matches!(need.formula, Formula::And(_)) == wanted,
                parts.iter().map(|inner| part(inner, wanted)).collect(),
            ),
            Formula::Imply(sides) => (
                !wanted,
                vec![part(&sides[0], !wanted), part(&sides[1], wanted)],
            ),
            Formula::Exists(variables, body) | Formula::Forall(variables, body) => {
                let types = variables.iter().map(|variable| variable.ty);
                let tuples = self.initial.tuples(types.collect()).take(MAX_PARTS);
                let bound = tuples
                    .map(|tuple| Need::new(body, wanted, &[&need.binding[..], &tuple].concat()));
                (
                    matches!(need.formula, Formula::Forall(..)) == wanted,
                    bound.collect(),
                )
            }
            _ => return None,
        })
    }

    pub(crate) fn can(&self, need: &Need<'m>) -> bool {
        self.can_be(need.wanted, need.formula, &need.binding)
    }

    /// False only if the formula has that truth value in no reachable state.
    pub(super) fn can_be(&self, wanted: bool, formula: &'m Formula, binding: &[ObjectId]) -> bool {
        if self.initial.is(wanted, formula, &mut binding.to_vec()) {
            return true;
        }
        match formula {
            Formula::Atom(atom) => self.varying.contains(&atom.bind(binding)),
            Formula::Not(inner) => self.can_be(!wanted, inner, binding),
            _ if self.varying.is_empty() && self.ranges.is_empty() => false,
            Formula::Compare(comparator, sides, _) => {
                self.difference(sides, binding).allows(if wanted {
                    *comparator
                } else {
                    comparator.opposite()
                })
            }
            _ => match self.parts(&Need::new(formula, wanted, binding)) {
                Some((true, parts)) => parts.iter().all(|part| self.can(part)),
                Some((false, parts)) => {
                    parts.len() == MAX_PARTS || parts.iter().any(|part| self.can(part))
                }
                None => false,
            },
        }
    }
}
