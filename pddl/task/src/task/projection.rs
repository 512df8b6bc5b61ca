//! The part of a task that can affect some conditions.
//!
//! Kept are the facts and fluents that the conditions read, the operators that change any of
//! them, and all that those operators read in turn. So a kept operator does the same in all
//! states with one projection, and no other operator changes the projection.

use super::{
    Condition, Effect, Expression, FluentId, Literal, OpId, QueryInstance, Task, Test, Variable,
};

/// A view of a task that forgets what cannot matter. See [`Task::project`].
#[derive(Clone, Debug)]
pub struct Projection {
    /// The bits of a key that are kept.
    mask: Vec<u64>,
    /// The initial key's other bits.
    filler: Vec<u64>,
    is_kept_fact: Vec<bool>,
    is_kept_operator: Vec<bool>,
}

impl Projection {
    /// Resets all that is forgotten to its initial value.
    pub fn apply(&self, key: &mut [u64]) {
        for (word, (mask, filler)) in key.iter_mut().zip(self.mask.iter().zip(&self.filler)) {
            *word = *word & mask | filler;
        }
    }

    /// Whether the projection alone says when this operator applies and what it does.
    pub fn keeps(&self, op: OpId) -> bool {
        self.is_kept_operator[op.index()]
    }

    /// Whether a variable is kept.
    pub fn has(&self, variable: Variable) -> bool {
        match variable {
            Variable::Fact(fact) => self.is_kept_fact[fact.index()],
            Variable::Fluent(fluent) => self.mask[fluent.index()] != 0,
        }
    }

    /// Whether the projection says if this literal holds.
    pub fn decides(&self, literal: Literal) -> bool {
        self.is_kept_fact[literal.fact().index()]
    }
}

/// Facts are numbered first, and then fluents.
struct Closure<'t> {
    task: &'t Task,
    agenda: Vec<usize>,
    is_kept_operator: Vec<bool>,
    /// Fluents that are defined, and only ever go up or down by constants. An update of one
    /// always has a result, so it cannot stop its operator.
    is_counter: Vec<bool>,
}

impl Closure<'_> {
    fn variable(&self, fluent: FluentId) -> usize {
        self.task.fact_count() + fluent.index()
    }

    fn read_expression(&mut self, expression: &Expression) {
        match expression {
            Expression::Number(_) => {}
            Expression::Fluent(fluent) => self.agenda.push(self.variable(*fluent)),
            Expression::Binary(_, sides) => {
                for s in sides.iter() {
                    self.read_expression(s);
                }
            }
        }
    }

    fn read(&mut self, condition: &Condition) {
        self.agenda.extend(
            condition
                .literals
                .iter()
                .map(|literal| literal.fact().index()),
        );
        for test in &condition.tests {
            match test {
                Test::Any(options) => {
                    for option in options {
                        self.read(option);
                    }
                }
                Test::Compare(test) => {
                    for s in &test.sides {
                        self.read_expression(s);
                    }
                }
            }
        }
    }

    fn keep(&mut self, op: OpId) {
        if std::mem::replace(&mut self.is_kept_operator[op.index()], true) {
            return;
        }
        let operator = self.task.operator(op);
        self.read(&operator.precondition);
        // An effect without a defined result stops its operator.
        for effect in &operator.effects {
            let known = self.agenda.len();
            for cost in &effect.costs {
                self.read_expression(cost);
            }
            for update in &effect.updates {
                if !self.is_counter[update.fluent.index()] {
                    self.agenda.push(self.variable(update.fluent));
                }
            }
            if self.agenda.len() > known || effect.costs.iter().any(Expression::is_undefined) {
                self.read(&effect.condition);
            }
        }
    }
}

impl Task {
    /// The least projection that decides the goal and `instances`, and keeps `operators`.
    pub fn project<'t>(
        &'t self,
        instances: impl IntoIterator<Item = &'t QueryInstance>,
        operators: impl IntoIterator<Item = OpId>,
    ) -> Projection {
        let initial = self.initial_state();
        let is_defined = |fluent| initial.view().value(FluentId::new(fluent)).is_some();
        let mut closure = Closure {
            task: self,
            agenda: Vec::new(),
            is_kept_operator: vec![false; self.operators.len()],
            is_counter: (0..self.fluent_count()).map(is_defined).collect(),
        };
        let variables = self.fact_count() + self.fluent_count();
        // Who can change each variable, and through which conditional effect.
        let mut writers: Vec<Vec<(OpId, Option<&Effect>)>> = vec![Vec::new(); variables];
        for (op, operator) in (0..).map(OpId::new).zip(&self.operators) {
            for l in &operator.literals {
                writers[l.fact().index()].push((op, None));
            }
            for effect in &operator.effects {
                let facts = effect.literals.iter().map(|literal| literal.fact().index());
                let written = facts.chain(effect.fluents().map(|f| closure.variable(f)));
                for variable in written {
                    writers[variable].push((op, Some(effect)));
                }
                for update in &effect.updates {
                    closure.is_counter[update.fluent.index()] &= update.change.sign().is_some()
                        && update.operand.constant().is_some_and(f64::is_finite);
                }
            }
        }
        let mut bodies = vec![Vec::new(); variables];
        for rule in self.rules() {
            bodies[rule.head.index()].push(&rule.body);
        }
        closure.read(&self.goal);
        for instance in instances {
            closure.read(&instance.condition);
            closure.read_expression(&instance.value);
        }
        for op in operators {
            closure.keep(op);
        }
        // The fixpoint: a kept variable keeps its rules and its writers, and those keep what they
        // read.
        let mut is_kept = vec![false; variables];
        while let Some(variable) = closure.agenda.pop() {
            if std::mem::replace(&mut is_kept[variable], true) {
                continue;
            }
            for body in &bodies[variable] {
                closure.read(body);
            }
            for &(op, effect) in &writers[variable] {
                closure.keep(op);
                if let Some(effect) = effect {
                    closure.read(&effect.condition);
                    for u in &effect.updates {
                        closure.read_expression(&u.operand);
                    }
                }
            }
        }
        // A key has a word for each fluent, and then a bit for each basic fact.
        let fluents = is_kept.split_off(self.fact_count());
        let fluents = fluents
            .into_iter()
            .map(|is_kept| if is_kept { u64::MAX } else { 0 });
        let mask: Vec<_> = fluents
            .chain(Self::key_from(&[], &is_kept[..self.basic_facts]))
            .collect();
        Projection {
            filler: self
                .initial_key
                .iter()
                .zip(&mask)
                .map(|(word, mask)| word & !mask)
                .collect(),
            mask,
            is_kept_fact: is_kept,
            is_kept_operator: closure.is_kept_operator,
        }
    }
}
