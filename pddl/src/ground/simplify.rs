//! Shrinks a draft without changing its plans or their costs.

use super::Draft;
use crate::task::{
    Condition, Effect, FactId, Literal, Operator, Rule, Test, Update, order_literals,
};

/// What becomes of a fact.
#[derive(Clone, Copy)]
enum Fate {
    Renamed(FactId),
    Constant(bool),
}

/// Conditions that, once all are possible, make literals possible.
struct Cause<'d> {
    conditions: [&'d Condition; 2],
    literals: &'d [Literal],
}

impl Condition {
    fn is_possible(&self, possible: &[bool]) -> bool {
        self.literals.iter().all(|literal| possible[literal.index()])
            && self.tests.iter().all(|test| match test {
                Test::Any(options) => options.iter().any(|option| option.is_possible(possible)),
                Test::Compare(_) => true,
            })
    }

    /// Rewrites the literals. `Err(value)` from `fate` decides one. `None` if the result is false.
    fn rewritten(mut self, fate: &impl Fn(Literal) -> Result<Literal, bool>) -> Option<Self> {
        let mut holds = true;
        self.literals.retain_mut(|literal| match fate(*literal) {
            Ok(renamed) => {
                *literal = renamed;
                true
            }
            Err(value) => {
                holds &= value;
                false
            }
        });
        for test in std::mem::take(&mut self.tests) {
            match test {
                Test::Any(options) => {
                    self.require_any(
                        options.into_iter().filter_map(|o| o.rewritten(fate)).collect(),
                    )?;
                }
                comparison => self.tests.push(comparison),
            }
        }
        self.normalised().filter(|_| holds)
    }

    fn rewrite(&mut self, fate: &impl Fn(Literal) -> Result<Literal, bool>) -> bool {
        *self = std::mem::take(self).rewritten(fate).unwrap_or_else(Self::impossible);
        !self.is_impossible()
    }
}

impl Operator {
    /// Says whether the operator can still apply.
    fn rewrite(&mut self, fate: &impl Fn(Literal) -> Result<Literal, bool>) -> bool {
        let rename = |literals: &mut Vec<Literal>| {
            literals.retain_mut(|literal| fate(*literal).map(|renamed| *literal = renamed).is_ok());
        };
        if !self.precondition.rewrite(fate) {
            return false;
        }
        rename(&mut self.literals);
        for mut effect in std::mem::take(&mut self.effects) {
            let given =
                |literal: Literal| self.precondition.literals.binary_search(&literal).is_ok();
            let under_precondition = |literal| match fate(literal)? {
                known if given(known) || given(known.negated()) => Err(given(known)),
                open => Ok(open),
            };
            if effect.condition.rewrite(&under_precondition) {
                rename(&mut effect.literals);
                order_literals(&mut effect.literals);
                self.add_effect(effect);
            }
        }
        order_literals(&mut self.literals);
        !self.cost.is_nan()
    }
}

impl Draft {
    /// Removes the facts that can take only one value, and whatever needs the other.
    pub(super) fn remove_constants(&mut self) {
        let possible = self.possible_literals();
        self.replace_facts(|fact| {
            let [can_fail, can_hold] =
                [false, true].map(|v| possible[Literal::new(fact, v).index()]);
            (can_fail != can_hold).then_some(can_hold)
        });
        self.split_rules();
    }

    /// Reachability when no literal, once true, is ever lost.
    fn possible_literals(&self) -> Vec<bool> {
        let always = Condition::default();
        let heads: Vec<_> = self.rules.iter().map(|rule| [Literal::new(rule.head, true)]).collect();
        let mut causes = Vec::with_capacity(self.operators.len() + self.rules.len());
        for Operator { precondition, literals, effects, .. } in &self.operators {
            causes.push(Cause { conditions: [precondition, &always], literals });
            causes.extend(effects.iter().map(|effect| Cause {
                conditions: [precondition, &effect.condition],
                literals: &effect.literals,
            }));
        }
        for (rule, literals) in self.rules.iter().zip(&heads) {
            causes.push(Cause { conditions: [&rule.body, &always], literals });
        }
        let mut possible: Vec<_> =
            self.facts.iter().flat_map(|f| [!f.is_initial, f.is_initial]).collect();
        let mut waiting = vec![Vec::new(); possible.len()];
        let mut watches_all = vec![false; causes.len()];
        let mut agenda: Vec<u32> = (0..causes.len() as u32).rev().collect();
        while let Some(index) = agenda.pop() {
            let Cause { conditions, literals } = causes[index as usize];
            let mut needed = conditions.iter().flat_map(|condition| &condition.literals);
            if let Some(missing) = needed.find(|literal| !possible[literal.index()]) {
                waiting[missing.index()].push(index);
            } else if conditions.iter().all(|c| c.tests.is_empty() || c.is_possible(&possible)) {
                for literal in literals {
                    possible[literal.index()] = true;
                    agenda.append(&mut waiting[literal.index()]);
                }
            } else if !std::mem::replace(&mut watches_all[index as usize], true) {
                let mut watch = |literal: Literal| {
                    waiting[literal.index()].extend((!possible[literal.index()]).then_some(index));
                };
                conditions.iter().for_each(|condition| condition.for_each_literal(&mut watch));
            }
        }
        possible
    }

    /// A rule for each alternative, so that each is tried only when its own facts appear.
    fn split_rules(&mut self) {
        for mut rule in std::mem::take(&mut self.rules) {
            match (&rule.body.literals[..], &mut rule.body.tests[..]) {
                ([] | [_], [Test::Any(options)]) => {
                    let alternatives =
                        std::mem::take(options).into_iter().filter_map(|mut body| {
                            body.literals.extend(&rule.body.literals);
                            Some(Rule { body: body.normalised()?, ..rule })
                        });
                    self.rules.extend(alternatives);
                }
                _ => self.rules.push(rule),
            }
        }
    }

    /// Stops changing the fluents that only go up or down and that nothing reads, since they
    /// would make endless states out of one.
    pub(super) fn freeze_unread_counters(&mut self) {
        let mut matters = vec![false; self.fluents.len()];
        let effects = || self.operators.iter().flat_map(|operator| &operator.effects);
        let conditions = (self.operators.iter().map(|operator| &operator.precondition))
            .chain(effects().map(|effect| &effect.condition))
            .chain(self.rules.iter().map(|rule| &rule.body))
            .chain([&self.goal]);
        let mut read: Vec<_> = effects().flat_map(Effect::operands).collect();
        for condition in conditions {
            condition.for_each_comparison(&mut |comparison| read.extend(comparison.fluents()));
        }
        for fluent in read {
            matters[fluent.index()] = true;
        }
        for Update { fluent, change, operand } in effects().flat_map(|effect| &effect.updates) {
            // A change that may be undefined can block its step.
            let is_defined = operand.constant().is_some_and(f64::is_finite)
                && self.fluents[fluent.index()].1.is_finite();
            matters[fluent.index()] |= change.sign().is_none() || !is_defined;
        }
        for effect in self.operators.iter_mut().flat_map(|operator| &mut operator.effects) {
            effect.updates.retain(|update| matters[update.fluent.index()]);
        }
    }

    /// Keeps what can lead to a literal that the goal or a query needs.
    pub(super) fn remove_irrelevant(&mut self) {
        let (needed, useful) = self.relevance();
        let mut useful = useful.into_iter();
        self.operators.retain(|_| useful.next().unwrap_or(true));
        let is_read = |fact| [false, true].iter().any(|&v| needed[Literal::new(fact, v).index()]);
        for effect in self.operators.iter_mut().flat_map(|operator| &mut operator.effects) {
            effect.literals.retain(|literal| is_read(literal.fact()));
        }
        self.replace_facts(|fact| (!is_read(fact)).then_some(false));
    }

    /// The needed literals and the useful operators.
    fn relevance(&self) -> (Vec<bool>, Vec<bool>) {
        let mut makers: Vec<Vec<u32>> = vec![Vec::new(); 2 * self.facts.len()];
        let mut bodies: Vec<Vec<&Condition>> = vec![Vec::new(); self.facts.len()];
        self.rules.iter().for_each(|rule| bodies[rule.head.index()].push(&rule.body));
        let mut operators = Vec::new();
        for (index, operator) in (0..).zip(&self.operators) {
            let conditional = operator.effects.iter().flat_map(|effect| &effect.literals);
            for literal in operator.literals.iter().chain(conditional) {
                makers[literal.index()].push(index);
            }
            if operator.effects.iter().any(|effect| !effect.updates.is_empty()) {
                operators.push(index);
            }
        }
        let mut literals = Vec::new();
        self.goal.for_each_literal(&mut |literal| literals.push(literal));
        for instance in self.queries.iter().flatten() {
            instance.condition.for_each_literal(&mut |l| literals.extend([l, l.negated()]));
        }
        let (mut needed, mut useful) =
            (vec![false; makers.len()], vec![false; self.operators.len()]);
        loop {
            if let Some(literal) = literals.pop() {
                if !std::mem::replace(&mut needed[literal.index()], true) {
                    operators.append(&mut makers[literal.index()]);
                    let signed =
                        |inner: Literal| if literal.value() { inner } else { inner.negated() };
                    for body in &bodies[literal.fact().index()] {
                        body.for_each_literal(&mut |inner| literals.push(signed(inner)));
                    }
                }
            } else if let Some(index) = operators.pop() {
                if !std::mem::replace(&mut useful[index as usize], true) {
                    let operator = &self.operators[index as usize];
                    operator.precondition.for_each_literal(&mut |literal| literals.push(literal));
                    // A plan may have to set an effect off, or to keep it from happening.
                    for effect in &operator.effects {
                        effect
                            .condition
                            .for_each_literal(&mut |l| literals.extend([l, l.negated()]));
                    }
                }
            } else {
                return (needed, useful);
            }
        }
    }

    /// Replaces each fact for which `constant` gives a value, and renumbers the others.
    fn replace_facts(&mut self, constant: impl Fn(FactId) -> Option<bool>) {
        let mut fates = Vec::with_capacity(self.facts.len());
        let mut kept = 0;
        self.facts.retain(|_| {
            let value = constant(FactId::new(fates.len()));
            fates.push(value.map_or(Fate::Renamed(FactId::new(kept)), Fate::Constant));
            kept += usize::from(value.is_none());
            value.is_none()
        });
        let fate = |literal: Literal| match fates[literal.fact().index()] {
            Fate::Renamed(fact) => Ok(Literal::new(fact, literal.value())),
            Fate::Constant(value) => Err(value == literal.value()),
        };
        self.operators.retain_mut(|operator| operator.rewrite(&fate));
        self.rules.retain_mut(|rule| {
            let head = fate(Literal::new(rule.head, true)).map(|head| rule.head = head.fact());
            head.is_ok() && rule.body.rewrite(&fate)
        });
        self.goal.rewrite(&fate);
        for instances in &mut self.queries {
            instances.retain_mut(|instance| instance.condition.rewrite(&fate));
        }
    }
}
