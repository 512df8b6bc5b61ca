//! Translates a task into its relaxation.

use super::proposition::{GOAL, Proposition, TRUE};
use super::subgoals::{Gain, Growth, Subgoal};
use super::{Relaxation, UNREAD};
use crate::planner::collections::lists::Lists;
use questlab_pddl::lifted::{Arithmetic, Change};
use questlab_task::{
    Comparison, Condition, Effect, FactId, Literal, OpId, Operator, Sum, Task, Test,
};
use std::collections::HashMap;

/// Costs are scaled to at most this, so that sums of many stay within 32 bits.
const MAX_COST: f64 = 1_000_000.0;

/// An effect whose gain varies needs that gain to be positive, which is a subgoal of its own. Those
/// are made to this depth, and up to this many for each operator of the task.
const MAX_SUBGOAL_DEPTH: u8 = 2;
const MAX_SUBGOALS_PER_OPERATOR: usize = 4;

/// A numeric effect, with the propositions that it needs.
struct Mover<'t> {
    op: OpId,
    effect: &'t Effect,
    is_tangled: bool,
    needs: Vec<Proposition>,
    /// The subgoals that it helps with no further need.
    gains: Vec<(Proposition, Gain)>,
}

/// What an action achieves. Literals are resolved last, when it is known which are read.
enum Achieves<'t> {
    Literals(&'t [Literal]),
    Effect(&'t Effect),
    Literal(Literal),
    Proposition(Proposition),
    Subgoals(Vec<(Proposition, Gain)>),
}

struct Builder<'t> {
    task: &'t Task,
    propositions: u32,
    of_literal: Vec<Proposition>,
    comparisons: Vec<(Comparison, Proposition)>,
    subgoals: Vec<(Subgoal, Proposition)>,
    /// The proposition of each subgoal by its key, with its depth.
    known_subgoals: HashMap<Vec<u64>, (Proposition, u8)>,
    movers: Vec<Mover<'t>>,
    disjunctions: Vec<(&'t [Condition], Proposition)>,
    /// For each fluent, the comparisons that read it and are not linear.
    readers: Vec<Vec<Proposition>>,
    /// Derived facts whose negation is read, but has no action yet.
    negated: Vec<FactId>,
    preconditions: Lists,
    actions: Vec<(Achieves<'t>, Option<OpId>)>,
}

impl Relaxation {
    /// With `unit_costs` every operator costs 1.
    pub(crate) fn new(task: &Task, unit_costs: bool) -> Self {
        Self::with_targets(task, unit_costs, &[]).0
    }

    /// The same, with a proposition for each target. A target holds where any of its conditions does.
    pub(crate) fn with_targets<'t>(
        task: &'t Task,
        unit_costs: bool,
        targets: &[Vec<&'t Condition>],
    ) -> (Self, Vec<Proposition>) {
        let mut builder = Builder {
            task,
            propositions: 2,
            of_literal: vec![UNREAD; 2 * task.fact_count()],
            comparisons: Vec::new(),
            subgoals: Vec::new(),
            known_subgoals: HashMap::new(),
            movers: Vec::new(),
            disjunctions: Vec::new(),
            readers: vec![Vec::new(); task.fluent_count()],
            negated: Vec::new(),
            preconditions: Lists::default(),
            actions: Vec::new(),
        };
        let mut goal = builder.needs(task.goal());
        goal.extend(
            Subgoal::implied_by(task.goal())
                .into_iter()
                .map(|one| builder.subgoal(one, 0)),
        );
        builder.add(goal, Achieves::Proposition(GOAL), None);
        let disjunctions = builder
            .disjunctions
            .iter()
            .map(|&(options, passed)| (options.to_vec(), passed))
            .collect();
        // An operator becomes one relaxed action for its plain effects, and one for each
        // conditional effect.
        for (index, operator) in task.operators().iter().enumerate() {
            let op = Some(OpId::new(index));
            let needs = builder.needs(operator.precondition());
            let is_tangled = is_tangled(operator);
            for effect in operator.effects() {
                let needs = [&needs[..], &builder.needs(effect.condition())].concat();
                if !effect.updates().is_empty() {
                    let op = OpId::new(index);
                    builder.movers.push(Mover {
                        op,
                        effect,
                        is_tangled,
                        needs: needs.clone(),
                        gains: Vec::new(),
                    });
                }
                builder.add(needs, Achieves::Effect(effect), op);
            }
            builder.add(needs, Achieves::Literals(operator.literals()), op);
        }
        // A rule is an action that belongs to no operator.
        for rule in task.rules() {
            builder.add_when(
                rule.body(),
                Achieves::Literal(Literal::new(rule.head(), true)),
            );
        }
        let mut reached = Vec::new();
        for conditions in targets {
            let target = builder.fresh();
            for condition in conditions {
                builder.add_when(condition, Achieves::Proposition(target));
            }
            reached.push(target);
        }
        builder.negate_rules();
        builder.achieve_subgoals();
        (
            Self {
                disjunctions,
                ..builder.finish(unit_costs)
            },
            reached,
        )
    }
}

/// The power of ten that makes all costs whole, as far as [`MAX_COST`] allows.
pub(crate) fn cost_scale(task: &Task) -> f64 {
    let costs = || {
        task.operators()
            .iter()
            .map(|operator| operator.least_cost())
    };
    let highest = costs().fold(0.0, f64::max);
    let mut scale = 1.0;
    while highest * scale > MAX_COST {
        scale /= 10.0;
    }
    let is_whole =
        |scale: f64| costs().all(|cost| questlab_pddl::tidy(cost * scale).fract() == 0.0);
    while highest * scale * 10.0 <= MAX_COST && !is_whole(scale) {
        scale *= 10.0;
    }
    scale
}

impl<'t> Builder<'t> {
    fn fresh(&mut self) -> Proposition {
        self.propositions += 1;
        self.propositions - 1
    }

    fn literal(&mut self, literal: Literal) -> Proposition {
        if self.of_literal[literal.index()] == UNREAD {
            self.of_literal[literal.index()] = self.fresh();
            if !literal.value() && self.task.is_derived(literal.fact()) {
                self.negated.push(literal.fact());
            }
        }
        self.of_literal[literal.index()]
    }

    fn add(&mut self, mut needs: Vec<Proposition>, achieves: Achieves<'t>, op: Option<OpId>) {
        needs.sort_unstable();
        needs.dedup();
        self.preconditions
            .push(if needs.is_empty() { vec![TRUE] } else { needs });
        self.actions.push((achieves, op));
    }

    fn add_when(&mut self, condition: &'t Condition, achieves: Achieves<'t>) {
        let needs = self.needs(condition);
        self.add(needs, achieves, None);
    }

    fn needs(&mut self, condition: &'t Condition) -> Vec<Proposition> {
        let mut needs: Vec<_> = condition
            .literals()
            .iter()
            .map(|&l| self.literal(l))
            .collect();
        for test in condition.tests() {
            match test {
                Test::Any(options) => {
                    let passed = self.fresh();
                    needs.push(passed);
                    self.disjunctions.push((options, passed));
                    for o in options {
                        self.add_when(o, Achieves::Proposition(passed));
                    }
                }
                Test::Compare(comparison) => needs.extend(self.comparison(comparison)),
            }
        }
        needs
    }

    /// The propositions that hold wherever a comparison does.
    fn comparison(&mut self, comparison: &Comparison) -> Vec<Proposition> {
        let Some((parts, takes_all)) = Subgoal::of(comparison) else {
            // Any change to one of its fluents might satisfy it.
            let passed = self.fresh();
            for f in &comparison.fluents() {
                self.readers[f.index()].push(passed);
            }
            self.comparisons.push((comparison.clone(), passed));
            return vec![passed];
        };
        let parts: Vec<_> = parts
            .into_iter()
            .map(|part| self.subgoal(part, 0))
            .collect();
        if takes_all {
            return parts;
        }
        let passed = self.fresh();
        for part in parts {
            self.add(vec![part], Achieves::Proposition(passed), None);
        }
        vec![passed]
    }

    fn subgoal(&mut self, subgoal: Subgoal, depth: u8) -> Proposition {
        let key = subgoal.key();
        if let Some(&(known, _)) = self.known_subgoals.get(&key) {
            return known;
        }
        let proposition = self.fresh();
        self.known_subgoals.insert(key, (proposition, depth));
        self.subgoals.push((subgoal, proposition));
        proposition
    }

    /// Adds an action for each way in which an effect can raise the sum of a subgoal.
    fn achieve_subgoals(&mut self) {
        let mut movers_of = vec![Vec::new(); self.task.fluent_count()];
        for (index, mover) in self.movers.iter().enumerate() {
            for fluent in mover.effect.fluents() {
                movers_of[fluent.index()].push(index);
            }
        }
        let start = self.task.initial_state();
        let most = self.subgoals.len() + MAX_SUBGOALS_PER_OPERATOR * self.task.operators().len();
        let mut next = 0;
        // The list grows on the way: a change by a varying amount helps only once that amount is
        // positive, which is a subgoal too (Scala, Haslum, Thiébaux and Ramírez 2016).
        while let Some((subgoal, proposition)) = self.subgoals.get(next).cloned() {
            next += 1;
            let depth = self.known_subgoals[&subgoal.key()].1;
            let fluents = || subgoal.sum.terms().iter().map(|term| term.0);
            let may_be_undefined = fluents().any(|fluent| start.view().value(fluent).is_none());
            let mut movers: Vec<usize> = fluents()
                .flat_map(|f| &movers_of[f.index()])
                .copied()
                .collect();
            movers.sort_unstable();
            movers.dedup();
            let growths: Vec<_> = movers
                .into_iter()
                .map(|at| {
                    let Mover {
                        op,
                        effect,
                        is_tangled,
                        ..
                    } = self.movers[at];
                    (
                        op,
                        at,
                        if is_tangled {
                            Growth::Unknown
                        } else {
                            subgoal.growth(effect)
                        },
                    )
                })
                .collect();
            for of_operator in growths.chunk_by(|a, b| a.0 == b.0) {
                let together = joint_gain(of_operator.iter().map(|(.., growth)| growth));
                for (_, mover, growth) in of_operator {
                    let may_deepen = depth < MAX_SUBGOAL_DEPTH && self.subgoals.len() < most;
                    match growth {
                        Growth::Assigned(_) if may_be_undefined => self.movers[*mover]
                            .gains
                            .push((proposition, Gain::Outright)),
                        Growth::Linear(sum) | Growth::Assigned(sum) if sum.terms().is_empty() => {
                            self.movers[*mover]
                                .gains
                                .extend((sum.constant() > 0.0).then_some((proposition, together)));
                        }
                        Growth::Linear(sum) if may_deepen => {
                            self.add_varying(*mover, proposition, sum, depth, true)
                        }
                        Growth::Assigned(sum) if may_deepen => {
                            self.add_varying(*mover, proposition, sum, depth, false)
                        }
                        // What cannot be measured is taken to meet the subgoal at once, which never
                        // overestimates.
                        _ => self.movers[*mover]
                            .gains
                            .push((proposition, Gain::Outright)),
                    }
                }
            }
        }
        for Mover {
            op, needs, gains, ..
        } in std::mem::take(&mut self.movers)
        {
            self.add(needs, Achieves::Subgoals(gains), Some(op));
        }
    }

    fn add_varying(
        &mut self,
        mover: usize,
        subgoal: Proposition,
        gain: &Sum,
        depth: u8,
        repeats: bool,
    ) {
        let rate = self.subgoal(
            Subgoal {
                sum: gain.clone(),
                is_strict: true,
            },
            depth + 1,
        );
        let Mover { op, needs, .. } = &self.movers[mover];
        let gain = if repeats {
            Gain::Varying(rate)
        } else {
            Gain::Outright
        };
        self.add(
            [&needs[..], &[rate]].concat(),
            Achieves::Subgoals(vec![(subgoal, gain)]),
            Some(*op),
        );
    }

    /// A proposition for the failure of `condition`.
    fn failure(&mut self, condition: &Condition) -> Proposition {
        if let ([only], []) = (condition.literals(), condition.tests()) {
            return self.literal(only.negated());
        }
        let fails = self.fresh();
        for literal in condition.literals() {
            let needs = vec![self.literal(literal.negated())];
            self.add(needs, Achieves::Proposition(fails), None);
        }
        for test in condition.tests() {
            let needs = match test {
                Test::Any(options) => options.iter().map(|option| self.failure(option)).collect(),
                Test::Compare(_) => Vec::new(),
            };
            self.add(needs, Achieves::Proposition(fails), None);
        }
        fails
    }

    /// A derived fact is false once all its rules fail. That is not the only way if it can
    /// support itself, so there its negation is free.
    fn negate_rules(&mut self) {
        if self.negated.is_empty() {
            return;
        }
        let mut bodies = vec![Vec::new(); self.task.fact_count()];
        for rule in self.task.rules() {
            bodies[rule.head().index()].push(rule.body());
        }
        let may_be_cyclic = may_be_cyclic(self.task);
        while let Some(fact) = self.negated.pop() {
            let bodies = if may_be_cyclic[fact.index()] {
                &[][..]
            } else {
                &bodies[fact.index()]
            };
            let needs = bodies.iter().map(|body| self.failure(body)).collect();
            self.add(needs, Achieves::Literal(Literal::new(fact, false)), None);
        }
    }

    fn finish(self, unit_costs: bool) -> Relaxation {
        let scale = if unit_costs {
            1.0
        } else {
            cost_scale(self.task)
        };
        let read =
            |literal: &Literal| Some(self.of_literal[literal.index()]).filter(|&p| p != UNREAD);
        let mut preconditions = Lists::default();
        let mut effects = Lists::default();
        let mut operators = Vec::new();
        let mut achieved = Vec::new();
        let mut gains = Vec::new();
        for ((achieves, op), needs) in self.actions.iter().zip(self.preconditions.iter()) {
            match achieves {
                Achieves::Literals(literals) => achieved.extend(literals.iter().filter_map(read)),
                Achieves::Effect(effect) => {
                    achieved.extend(effect.literals().iter().filter_map(read));
                    achieved.extend(effect.fluents().flat_map(|f| &self.readers[f.index()]));
                }
                Achieves::Literal(literal) => achieved.extend(read(literal)),
                Achieves::Proposition(proposition) => achieved.push(*proposition),
                Achieves::Subgoals(helped) => {
                    let helped = helped
                        .iter()
                        .filter(|(subgoal, _)| !needs.contains(subgoal));
                    achieved.extend(helped.clone().map(|&(subgoal, _)| subgoal));
                    gains.resize(effects.total(), Gain::Outright);
                    gains.extend(helped.map(|&(_, gain)| gain));
                }
            }
            achieved.retain(|proposition| !needs.contains(proposition));
            if !achieved.is_empty() {
                preconditions.push(needs.iter().copied());
                effects.push(achieved.drain(..));
                operators.push(*op);
            }
        }
        if !self.subgoals.is_empty() {
            gains.resize(effects.total(), Gain::Outright);
        }
        let facts = || (0..self.task.fact_count()).map(FactId::new);
        let mut relaxation = Relaxation {
            consumers: preconditions.inverted(self.propositions as usize),
            precondition_counts: preconditions
                .iter()
                .map(|needs| needs.len() as u32)
                .collect(),
            preconditions,
            effects,
            costs: Vec::new(),
            scale,
            unit_costs,
            operators,
            negative: facts()
                .filter_map(|f| Some((f, read(&Literal::new(f, false))?)))
                .collect(),
            of_literal: self.of_literal,
            disjunctions: Vec::new(),
            comparisons: self.comparisons,
            subgoals: self.subgoals,
            gains,
        };
        let cost = |op: &Option<OpId>| op.map_or(0, |op| relaxation.scaled_cost(self.task, op));
        relaxation.costs = relaxation.operators.iter().map(cost).collect();
        relaxation
    }
}

/// Whether it assigns or scales one fluent twice, so that what its effects do does not add up.
fn is_tangled(operator: &Operator) -> bool {
    let updates = operator.effects().iter().flat_map(Effect::updates);
    let replacing = updates.filter(|update| {
        !matches!(
            update.change(),
            Change::By(Arithmetic::Add | Arithmetic::Subtract)
        )
    });
    let mut fluents: Vec<_> = replacing.map(|update| update.fluent()).collect();
    fluents.sort_unstable();
    fluents.windows(2).any(|pair| pair[0] == pair[1])
}

/// The most that the effects of one operator can add together.
fn joint_gain<'g>(growths: impl Iterator<Item = &'g Growth>) -> Gain {
    let constant = |growth: &Growth| match growth {
        Growth::Linear(sum) if sum.terms().is_empty() => Some(sum.constant().max(0.0)),
        _ => None,
    };
    growths
        .map(constant)
        .sum::<Option<f64>>()
        .map_or(Gain::Outright, Gain::Constant)
}

/// The derived facts that lie on a cycle of rules, or depend on one.
fn may_be_cyclic(task: &Task) -> Vec<bool> {
    let mut dependants = vec![Vec::new(); task.fact_count()];
    let mut unsettled = vec![0_u32; task.fact_count()];
    for rule in task.rules() {
        rule.body().for_each_literal(&mut |literal| {
            dependants[literal.fact().index()].push(rule.head().index());
            unsettled[rule.head().index()] += 1;
        });
    }
    let mut settled: Vec<_> = (0..unsettled.len())
        .filter(|&fact| unsettled[fact] == 0)
        .collect();
    while let Some(fact) = settled.pop() {
        for &dependant in &dependants[fact] {
            unsettled[dependant] -= 1;
            settled.extend((unsettled[dependant] == 0).then_some(dependant));
        }
    }
    unsettled.into_iter().map(|count| count > 0).collect()
}
