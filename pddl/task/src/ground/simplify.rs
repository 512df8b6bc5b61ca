//! Shrinks a draft without changing its plans or their costs.

use super::draft::Draft;
use super::outcomes::retain_steps;
use super::relevance::Relevance;
use crate::task::{Bounds, Condition, FactId, Literal, Operator, Rule, Test, order_literals};

/// Facts and numbers may unlock each other in turn. After so many turns, all are taken as unlocked.
const MAX_TURNS: usize = 12;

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
    fn is_possible(&self, possible: &[bool], bounds: Option<&Bounds>) -> bool {
        self.literals
            .iter()
            .all(|literal| possible[literal.index()])
            && self.tests.iter().all(|test| match test {
                Test::Any(options) => options
                    .iter()
                    .any(|option| option.is_possible(possible, bounds)),
                Test::Compare(comparison) => bounds.is_none_or(|bounds| bounds.allows(comparison)),
            })
    }

    /// Makes false each comparison that the bounds rule out, and says whether there was one.
    fn restrict(&mut self, bounds: &Bounds) -> bool {
        let mut has_changed = false;
        for test in &mut self.tests {
            match test {
                Test::Any(options) => {
                    for option in options.iter_mut() {
                        has_changed |= option.restrict(bounds);
                    }
                }
                Test::Compare(comparison) if bounds.allows(comparison) => {}
                Test::Compare(_) => {
                    *test = Test::Any(Vec::new());
                    has_changed = true;
                }
            }
        }
        has_changed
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
                        options
                            .into_iter()
                            .filter_map(|o| o.rewritten(fate))
                            .collect(),
                    )?;
                }
                comparison => self.tests.push(comparison),
            }
        }
        self.normalised().filter(|_| holds)
    }

    fn rewrite(&mut self, fate: &impl Fn(Literal) -> Result<Literal, bool>) -> bool {
        *self = std::mem::take(self)
            .rewritten(fate)
            .unwrap_or_else(Self::impossible);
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
        let possible = self.possible_literals(None);
        self.replace_facts(|fact| {
            let [can_fail, can_hold] =
                [false, true].map(|v| possible[Literal::new(fact, v).index()]);
            (can_fail != can_hold).then_some(can_hold)
        });
        self.split_rules();
    }

    /// Reachability when no literal, once true, is ever lost.
    fn possible_literals(&self, bounds: Option<&Bounds>) -> Vec<bool> {
        let always = Condition::default();
        let heads: Vec<_> = self
            .rules
            .iter()
            .map(|rule| [Literal::new(rule.head, true)])
            .collect();
        let mut causes = Vec::with_capacity(self.operators.len() + self.rules.len());
        for Operator {
            precondition,
            literals,
            effects,
            ..
        } in &self.operators
        {
            causes.push(Cause {
                conditions: [precondition, &always],
                literals,
            });
            causes.extend(effects.iter().map(|effect| Cause {
                conditions: [precondition, &effect.condition],
                literals: &effect.literals,
            }));
        }
        for (rule, literals) in self.rules.iter().zip(&heads) {
            causes.push(Cause {
                conditions: [&rule.body, &always],
                literals,
            });
        }
        let mut possible: Vec<_> = self
            .facts
            .iter()
            .flat_map(|f| [!f.is_initial, f.is_initial])
            .collect();
        let mut waiting = vec![Vec::new(); possible.len()];
        let mut watches_all = vec![false; causes.len()];
        let mut agenda: Vec<u32> = (0..causes.len() as u32).rev().collect();
        while let Some(index) = agenda.pop() {
            let Cause {
                conditions,
                literals,
            } = causes[index as usize];
            let mut needed = conditions.iter().flat_map(|condition| &condition.literals);
            if let Some(missing) = needed.find(|literal| !possible[literal.index()]) {
                waiting[missing.index()].push(index);
            } else if conditions
                .iter()
                .all(|c| c.tests.is_empty() || c.is_possible(&possible, bounds))
            {
                for literal in literals {
                    possible[literal.index()] = true;
                    agenda.append(&mut waiting[literal.index()]);
                }
            } else if !std::mem::replace(&mut watches_all[index as usize], true) {
                let mut watch = |literal: Literal| {
                    waiting[literal.index()].extend((!possible[literal.index()]).then_some(index));
                };
                for condition in &conditions {
                    condition.for_each_literal(&mut watch);
                }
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
                            Some(Rule {
                                body: body.normalised()?,
                                ..rule
                            })
                        });
                    self.rules.extend(alternatives);
                }
                _ => self.rules.push(rule),
            }
        }
    }

    /// The ranges of the fluents, under the operators that the facts and those ranges allow.
    fn bounds(&self) -> Bounds {
        let start: Vec<_> = self.fluents.iter().map(|&(_, value)| value).collect();
        let mut bounds = Bounds::new(&start, &[]);
        let mut usable = Vec::new();
        for _ in 0..MAX_TURNS {
            let possible = self.possible_literals(Some(&bounds));
            // The comparisons are left to the bounds themselves, which saves turns.
            let is_usable =
                |operator: &&Operator| operator.precondition.is_possible(&possible, None);
            let known = std::mem::replace(
                &mut usable,
                self.operators.iter().filter(is_usable).collect(),
            );
            if usable.len() == known.len() {
                return bounds;
            }
            bounds = Bounds::new(&start, &usable);
        }
        Bounds::new(&start, &self.operators.iter().collect::<Vec<_>>())
    }

    /// Removes whatever needs a fluent to leave the range that it stays within.
    pub(super) fn remove_out_of_bounds(&mut self) {
        if self.fluents.is_empty() {
            return;
        }
        let bounds = self.bounds();
        let mut has_changed = self.goal.restrict(&bounds);
        for Operator {
            precondition,
            effects,
            ..
        } in &mut self.operators
        {
            has_changed |= precondition.restrict(&bounds);
            for effect in effects {
                has_changed |= effect.condition.restrict(&bounds);
            }
        }
        for rule in &mut self.rules {
            has_changed |= rule.body.restrict(&bounds);
        }
        if has_changed {
            self.remove_constants();
        }
    }

    /// Keeps what can lead to something that the goal or a query needs. A fluent that nothing
    /// needs keeps its first value, since it would make endless states out of one.
    pub(super) fn remove_irrelevant(&mut self) {
        let Relevance {
            literals,
            fluents,
            operators,
        } = Relevance::of(self);
        let mut is_useful = operators.into_iter();
        self.operators.retain(|_| is_useful.next().unwrap_or(true));
        let is_read = |fact| {
            [false, true]
                .iter()
                .any(|&v| literals[Literal::new(fact, v).index()])
        };
        for effect in self
            .operators
            .iter_mut()
            .flat_map(|operator| &mut operator.effects)
        {
            effect.literals.retain(|literal| is_read(literal.fact()));
            effect
                .updates
                .retain(|update| fluents[update.fluent.index()]);
        }
        self.replace_facts(|fact| (!is_read(fact)).then_some(false));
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
        retain_steps(&mut self.operators, |operator| operator.rewrite(&fate));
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
