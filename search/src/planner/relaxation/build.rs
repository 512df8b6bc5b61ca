//! Translates a task into its relaxation.

use super::{GOAL, Lists, Proposition, Relaxation, TRUE, UNREAD};
use questlab_pddl::task::{Comparison, Condition, Literal, Test};
use questlab_pddl::{FactId, OpId, Task};

/// Costs are scaled to at most this, so that sums of many stay within 32 bits.
const MAX_COST: f64 = 1_000_000.0;

/// What an action achieves. Literals are resolved last, when it is known which are read.
enum Achieves<'t> {
    Literals(&'t [Literal]),
    Effect(&'t questlab_pddl::task::Effect),
    Literal(Literal),
    Proposition(Proposition),
}

struct Builder<'t> {
    task: &'t Task,
    propositions: u32,
    of_literal: Vec<Proposition>,
    comparisons: Vec<(Comparison, Proposition)>,
    disjunctions: Vec<(&'t [Condition], Proposition)>,
    /// For each fluent, the comparisons that read it.
    readers: Vec<Vec<Proposition>>,
    /// Derived facts whose negation is read, but has no action yet.
    negated: Vec<FactId>,
    preconditions: Lists,
    actions: Vec<(Achieves<'t>, Option<OpId>)>,
}

impl Relaxation {
    /// With `unit_costs` every operator costs 1.
    pub(in crate::planner) fn new(task: &Task, unit_costs: bool) -> Self {
        Self::with_targets(task, unit_costs, &[]).0
    }

    /// The same, with a proposition for each target. A target holds where any of its conditions does.
    pub(in crate::planner) fn with_targets<'t>(
        task: &'t Task,
        unit_costs: bool,
        targets: &[Vec<&'t Condition>],
    ) -> (Self, Vec<Proposition>) {
        let mut builder = Builder {
            task,
            propositions: 2,
            of_literal: vec![UNREAD; 2 * task.fact_count()],
            comparisons: Vec::new(),
            disjunctions: Vec::new(),
            readers: vec![Vec::new(); task.fluent_count()],
            negated: Vec::new(),
            preconditions: Lists::default(),
            actions: Vec::new(),
        };
        builder.add_when(task.goal(), Achieves::Proposition(GOAL));
        let disjunctions = builder
            .disjunctions
            .iter()
            .map(|&(options, passed)| (options.to_vec(), passed))
            .collect();
        for (index, operator) in task.operators().iter().enumerate() {
            let (op, needs) = (Some(OpId::new(index)), builder.needs(operator.precondition()));
            for effect in operator.effects() {
                let needs = [&needs[..], &builder.needs(effect.condition())].concat();
                builder.add(needs, Achieves::Effect(effect), op);
            }
            builder.add(needs, Achieves::Literals(operator.literals()), op);
        }
        for rule in task.rules() {
            builder.add_when(rule.body(), Achieves::Literal(Literal::new(rule.head(), true)));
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
        (Self { disjunctions, ..builder.finish(unit_costs) }, reached)
    }
}

/// The power of ten that makes all costs whole, as far as [`MAX_COST`] allows.
fn cost_scale(task: &Task) -> f64 {
    let costs = || task.operators().iter().map(|operator| operator.least_cost());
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
        self.preconditions.push(if needs.is_empty() { vec![TRUE] } else { needs });
        self.actions.push((achieves, op));
    }

    fn add_when(&mut self, condition: &'t Condition, achieves: Achieves<'t>) {
        let needs = self.needs(condition);
        self.add(needs, achieves, None);
    }

    fn needs(&mut self, condition: &'t Condition) -> Vec<Proposition> {
        let mut needs: Vec<_> = condition.literals().iter().map(|&l| self.literal(l)).collect();
        for test in condition.tests() {
            let passed = self.fresh();
            needs.push(passed);
            match test {
                Test::Any(options) => {
                    self.disjunctions.push((options, passed));
                    options.iter().for_each(|o| self.add_when(o, Achieves::Proposition(passed)));
                }
                // Any change to one of its fluents might satisfy a comparison.
                Test::Compare(comparison) => {
                    comparison.fluents().iter().for_each(|f| self.readers[f.index()].push(passed));
                    self.comparisons.push((comparison.clone(), passed));
                }
            }
        }
        needs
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
        self.task.rules().iter().for_each(|rule| bodies[rule.head().index()].push(rule.body()));
        let may_be_cyclic = may_be_cyclic(self.task);
        while let Some(fact) = self.negated.pop() {
            let bodies = if may_be_cyclic[fact.index()] { &[][..] } else { &bodies[fact.index()] };
            let needs = bodies.iter().map(|body| self.failure(body)).collect();
            self.add(needs, Achieves::Literal(Literal::new(fact, false)), None);
        }
    }

    fn finish(self, unit_costs: bool) -> Relaxation {
        let scale = if unit_costs { 1.0 } else { cost_scale(self.task) };
        let read =
            |literal: &Literal| Some(self.of_literal[literal.index()]).filter(|&p| p != UNREAD);
        let (mut preconditions, mut effects) = (Lists::default(), Lists::default());
        let (mut operators, mut achieved) = (Vec::new(), Vec::new());
        for ((achieves, op), needs) in self.actions.iter().zip(self.preconditions.iter()) {
            match achieves {
                Achieves::Literals(literals) => achieved.extend(literals.iter().filter_map(read)),
                Achieves::Effect(effect) => {
                    achieved.extend(effect.literals().iter().filter_map(read));
                    achieved.extend(effect.fluents().flat_map(|f| &self.readers[f.index()]));
                }
                Achieves::Literal(literal) => achieved.extend(read(literal)),
                Achieves::Proposition(proposition) => achieved.push(*proposition),
            }
            achieved.retain(|proposition| !needs.contains(proposition));
            if !achieved.is_empty() {
                preconditions.push(needs.iter().copied());
                effects.push(achieved.drain(..));
                operators.push(*op);
            }
        }
        let facts = || (0..self.task.fact_count()).map(FactId::new);
        let mut relaxation = Relaxation {
            consumers: preconditions.inverted(self.propositions as usize),
            precondition_counts: preconditions.iter().map(|needs| needs.len() as u32).collect(),
            preconditions,
            effects,
            costs: Vec::new(),
            scale,
            unit_costs,
            operators,
            negative: facts().filter_map(|f| Some((f, read(&Literal::new(f, false))?))).collect(),
            of_literal: self.of_literal,
            disjunctions: Vec::new(),
            comparisons: self.comparisons,
        };
        let cost = |op: &Option<OpId>| op.map_or(0, |op| relaxation.scaled_cost(self.task, op));
        relaxation.costs = relaxation.operators.iter().map(cost).collect();
        relaxation
    }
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
    let mut settled: Vec<_> = (0..unsettled.len()).filter(|&fact| unsettled[fact] == 0).collect();
    while let Some(fact) = settled.pop() {
        for &dependant in &dependants[fact] {
            unsettled[dependant] -= 1;
            settled.extend((unsettled[dependant] == 0).then_some(dependant));
        }
    }
    unsettled.into_iter().map(|count| count > 0).collect()
}
