//! Builds operators, rules and queries from the reachable tuples.
//! Static facts, equalities and constant functions are decided here and leave no trace.

use super::budget::{Budget, Spent, Subject};
use super::datalog::{Reached, resolved};
use super::draft::{Draft, DraftFact};
use super::nnf::{Mode, Nnf};
use super::options::{GroundOptions, Policy};
use super::outcomes::Gamble;
use super::program::{EffectGroup, Program, Schema};
use super::relation::NO_ROW;
use crate::task::{
    Comparison, Condition, Effect, Expression, FactId, FluentId, Literal, Operator, Outcome,
    QueryInstance, Rule, Test, Update,
};
use questlab_pddl::Diagnostic;
use questlab_pddl::hash::{SymbolMap, SymbolSet};
use questlab_pddl::lifted::{
    self, Arithmetic, Atom, Change, Costs, Formula, GroundAtom, Model, ObjectId, Query, Span,
    SymbolId, TOTAL_COST,
};

/// So many fluents without a value are no oversight, and are not worth listing.
const MAX_UNVALUED: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum FunctionRole {
    Constant,
    /// Only ever increased or decreased and never read, so states need not hold it.
    Tally,
    Fluent,
}

struct Builder<'a, 'm> {
    model: &'a Model,
    program: &'a Program<'a>,
    reached: Reached,
    budget: &'a mut Budget<'m>,
    /// For each changing predicate, the fact of each row.
    fact_ids: Vec<Vec<FactId>>,
    roles: Vec<FunctionRole>,
    costs: &'a Costs,
    fluents: SymbolSet<GroundAtom>,
    unvalued: SymbolMap<GroundAtom, Span>,
    binding: Vec<ObjectId>,
}

pub(super) fn draft(
    model: &Model,
    program: &Program<'_>,
    reached: Reached,
    costs: &Costs,
    options: &GroundOptions,
    budget: &mut Budget<'_>,
) -> Result<Draft, Diagnostic> {
    let strata = model.strata()?;
    let goal = options.goal.as_ref().map_or(&model.goal[..], |goal| {
        std::slice::from_ref(&goal.condition)
    });
    let queries = program
        .queries
        .iter()
        .map(|&(_, query)| query)
        .chain(&options.goal);
    let mut roles = function_roles(model, queries, options.policy);
    for index in options
        .open_functions
        .iter()
        .filter_map(|name| model.functions.get_index_of(&**name))
    {
        roles[index] = FunctionRole::Fluent;
    }
    let mut builder = Builder {
        model,
        program,
        reached,
        budget,
        fact_ids: vec![Vec::new(); model.predicates.len()],
        roles,
        costs,
        fluents: SymbolSet::default(),
        unvalued: SymbolMap::default(),
        binding: Vec::new(),
    };
    builder
        .build(&strata, goal)
        .map_err(|Spent| builder.budget.explain())
}

fn function_roles<'q>(
    model: &Model,
    queries: impl Iterator<Item = &'q Query>,
    policy: Policy,
) -> Vec<FunctionRole> {
    let mut roles = vec![FunctionRole::Constant; model.functions.len()];
    let mut needs_value = vec![false; roles.len()];
    let mut read = |expression: &lifted::Expression| {
        expression.for_each_fluent(&mut |atom| needs_value[atom.symbol.index()] = true);
    };
    model.for_each_effect(|effect| {
        if let lifted::Effect::Update(change, fluent, operand) = effect {
            read(operand);
            let is_cost = &**model.function_name(fluent.symbol) == TOTAL_COST;
            let may_tally = change.sign().is_some() && (is_cost || policy == Policy::Planning);
            let role = &mut roles[fluent.symbol.index()];
            let is_tally = may_tally && *role != FunctionRole::Fluent;
            *role = if is_tally {
                FunctionRole::Tally
            } else {
                FunctionRole::Fluent
            };
        }
    });
    let queries: Vec<_> = queries.collect();
    for query in &queries {
        read(&query.value);
    }
    let mut read_comparison = |formula: &Formula, _| {
        if let Formula::Compare(_, sides, _) = formula {
            for side in sides.iter() {
                read(side);
            }
        }
    };
    model.for_each_formula(&mut read_comparison);
    for query in &queries {
        query.condition.walk(true, &mut read_comparison);
    }
    for (role, _) in roles
        .iter_mut()
        .zip(needs_value)
        .filter(|&(_, is_read)| is_read)
    {
        if *role == FunctionRole::Tally {
            *role = FunctionRole::Fluent;
        }
    }
    roles
}

impl<'a> Builder<'a, '_> {
    fn build(&mut self, strata: &[usize], goal: &[Formula]) -> Result<Draft, Spent> {
        let mut draft = Draft {
            facts: self.number_facts(),
            ..Draft::default()
        };
        for (index, (schema, groups)) in self.program.actions.iter().enumerate() {
            self.budget.subject = Subject::Action(index);
            self.for_each_instance(schema, |builder, precondition| {
                builder.operators(index, precondition, groups, &mut draft.operators)
            })?;
        }
        for (index, schema) in self.program.axioms.iter().enumerate() {
            self.budget.subject = Subject::Axiom(index);
            let predicate = self.model.axioms[index].predicate.index();
            self.for_each_instance(schema, |builder, body| {
                let row =
                    builder.reached.relations[predicate].find(builder.binding.iter().copied());
                let head =
                    builder.fact_ids[predicate][row.expect("the clause concluded it") as usize];
                draft.rules.push(Rule {
                    head,
                    body,
                    stratum: strata[predicate],
                });
                Ok(())
            })?;
        }
        for (schema, query) in &self.program.queries {
            self.budget.subject = Subject::Formula(Some(query.span));
            let mut instances = Vec::new();
            self.for_each_instance(schema, |builder, condition| {
                let value = builder.expression(&query.value);
                instances.push(QueryInstance {
                    arguments: builder.binding.clone(),
                    condition,
                    value,
                });
                Ok(())
            })?;
            draft.queries.push(instances);
        }
        self.budget.subject = Subject::Formula(goal.iter().find_map(Formula::span));
        let goal = self.condition(&Nnf::conjunction(goal, 0))?;
        draft.goal = goal.unwrap_or_else(Condition::impossible);
        let with_value = |fluent: &GroundAtom| (fluent.clone(), self.model.start_value(fluent));
        draft.fluents = self.fluents.iter().map(with_value).collect();
        draft.unvalued = std::mem::take(&mut self.unvalued).into_iter().collect();
        Ok(draft)
    }

    fn number_facts(&mut self) -> Vec<DraftFact> {
        let derived = self.model.derived_predicates();
        let mut predicates: Vec<_> = self.program.changing.iter_ones().collect();
        predicates.sort_by_key(|&predicate| derived[predicate]);
        let mut facts = Vec::new();
        for predicate in predicates {
            let relation = &self.reached.relations[predicate];
            self.fact_ids[predicate] = vec![FactId::new(0); relation.len() as usize];
            for row in relation.sorted_rows() {
                self.fact_ids[predicate][row as usize] = FactId::new(facts.len());
                let objects = relation.row(row).to_vec();
                facts.push(DraftFact {
                    atom: GroundAtom {
                        symbol: SymbolId::new(predicate),
                        objects,
                    },
                    is_initial: row < self.reached.initial_rows[predicate],
                    is_derived: derived[predicate],
                });
            }
        }
        facts
    }

    fn bind_row(&mut self, relation: usize, row: u32) {
        self.binding.clear();
        self.binding
            .extend_from_slice(self.reached.relations[relation].row(row));
    }

    fn for_each_instance(
        &mut self,
        schema: &Schema<'_>,
        mut build: impl FnMut(&mut Self, Condition) -> Result<(), Spent>,
    ) -> Result<(), Spent> {
        for row in self.reached.relations[schema.relation].sorted_rows() {
            self.budget.step()?;
            self.bind_row(schema.relation, row);
            if let Some(condition) = self.condition(&schema.condition)? {
                build(self, condition)?;
            }
        }
        Ok(())
    }

    /// `None` if it cannot hold.
    fn condition(&mut self, formula: &Nnf<'_>) -> Result<Option<Condition>, Spent> {
        let mut condition = Condition::default();
        Ok(if self.conjoin(formula, &mut condition)? {
            condition.normalised()
        } else {
            None
        })
    }

    fn row_of(&self, atom: &Atom) -> Option<u32> {
        self.reached.relations[atom.symbol.index()].find(resolved(&atom.terms, &self.binding))
    }

    fn literal(&self, atom: &Atom, row: u32, value: bool) -> Literal {
        Literal::new(self.fact_ids[atom.symbol.index()][row as usize], value)
    }

    /// Adds `formula` to `into`, and says whether the result can hold.
    fn conjoin(&mut self, formula: &Nnf<'_>, into: &mut Condition) -> Result<bool, Spent> {
        let mode = match formula {
            &Nnf::Atom(atom, wanted) => {
                let Some(row) = self.row_of(atom) else {
                    return Ok(!wanted);
                };
                let changes = self.program.changing[atom.symbol.index()];
                into.literals
                    .extend(changes.then(|| self.literal(atom, row, wanted)));
                return Ok(changes || wanted);
            }
            Nnf::Equal([a, b], wanted) => {
                return Ok((a.resolve(&self.binding) == b.resolve(&self.binding)) == *wanted);
            }
            &Nnf::Compare(comparator, sides) => {
                let sides = sides.each_ref().map(|side| self.expression(side));
                if let Some((left, right)) = sides[0].constant().zip(sides[1].constant()) {
                    return Ok(comparator.holds(left, right));
                }
                into.tests
                    .push(Test::Compare(Comparison { comparator, sides }));
                return Ok(true);
            }
            Nnf::Junction(mode, _) | Nnf::Quantified { mode, .. } => *mode,
        };
        if mode == Mode::All {
            return self.all_parts(formula, &mut |builder, part| builder.conjoin(part, into));
        }
        let mut options = Vec::new();
        self.all_parts(formula, &mut |builder, part| {
            options.extend(builder.condition(part)?);
            Ok(!options.last().is_some_and(Condition::is_trivial))
        })?;
        Ok(into.require_any(options).is_some())
    }

    /// Visits a junction's parts, or a quantifier's body under each binding, while `visit` agrees.
    fn all_parts(
        &mut self,
        formula: &Nnf<'_>,
        visit: &mut dyn FnMut(&mut Self, &Nnf<'_>) -> Result<bool, Spent>,
    ) -> Result<bool, Spent> {
        let mut agreed = true;
        if let Nnf::Junction(_, parts) = formula {
            for part in parts {
                agreed = agreed && visit(self, part)?;
            }
        } else if let &Nnf::Quantified {
            slot, ty, ref body, ..
        } = formula
        {
            // An effect's own variables may already use this slot and later ones.
            let outer = self.binding.len();
            self.binding.resize(outer.max(slot + 1), ObjectId::new(0));
            let shadowed = self.binding[slot];
            for member in 0..self.reached.members[ty.index()].len() {
                self.budget.step()?;
                self.binding[slot] = self.reached.members[ty.index()][member];
                agreed = visit(self, body)?;
                if !agreed {
                    break;
                }
            }
            self.binding[slot] = shadowed;
            self.binding.truncate(outer);
        }
        Ok(agreed)
    }

    /// A fluent under the binding, with its initial value.
    fn fluent(&mut self, atom: &Atom) -> (GroundAtom, f64) {
        let fluent = atom.bind(&self.binding);
        let value = self.model.start_value(&fluent);
        if value.is_nan() && self.unvalued.len() < MAX_UNVALUED {
            self.unvalued.entry(fluent.clone()).or_insert(atom.span);
        }
        (fluent, value)
    }

    fn expression(&mut self, expression: &lifted::Expression) -> Expression {
        match expression {
            lifted::Expression::Number(value) => Expression::Number(*value),
            lifted::Expression::Fluent(atom) => {
                let (fluent, value) = self.fluent(atom);
                match self.roles[atom.symbol.index()] {
                    FunctionRole::Constant => Expression::Number(value),
                    _ => Expression::Fluent(FluentId::new(self.fluents.insert_full(fluent).0)),
                }
            }
            lifted::Expression::Binary(arithmetic, sides) => Expression::binary(
                *arithmetic,
                self.expression(&sides[0]),
                self.expression(&sides[1]),
            ),
        }
    }

    /// Adds one for each outcome of the step under the binding.
    fn operators(
        &mut self,
        action: usize,
        precondition: Condition,
        groups: &[EffectGroup<'_>],
        out: &mut Vec<Operator>,
    ) -> Result<(), Spent> {
        let mut gamble = Gamble::default();
        let mut operator = Operator {
            literals: Vec::new(),
            effects: Vec::new(),
            cost: self.costs.per_step,
            precondition,
            action: lifted::ActionId::new(action),
            arguments: self.binding[..].into(),
            outcome: Outcome::ONLY,
        };
        for group in groups {
            let Some(relation) = group.relation else {
                self.add_effect(group, &mut operator, &mut gamble)?;
                continue;
            };
            let instances = &mut self.reached.relations[relation];
            let index = instances.index_on((0..operator.arguments.len()).collect());
            let mut row = instances.first_match(index, operator.arguments.iter().copied());
            while row != NO_ROW {
                self.bind_row(relation, row);
                self.add_effect(group, &mut operator, &mut gamble)?;
                row = self.reached.relations[relation].next_match(index, row);
            }
            self.binding.truncate(operator.arguments.len());
        }
        let shown = self.model.actions[action].shown;
        if shown < operator.arguments.len() {
            operator.arguments = operator.arguments[..shown].into();
        }
        gamble.settle(operator, self.budget, out)
    }

    fn add_effect<'g>(
        &mut self,
        group: &EffectGroup<'g>,
        operator: &mut Operator,
        gamble: &mut Gamble<'g>,
    ) -> Result<(), Spent> {
        let Some(condition) = self.condition(&group.condition)? else {
            return Ok(());
        };
        let mut effect = Effect {
            condition,
            ..Effect::default()
        };
        for &simple in &group.effects {
            match simple {
                lifted::Effect::Add(atom) | lifted::Effect::Delete(atom) => {
                    let value = matches!(simple, lifted::Effect::Add(_));
                    effect
                        .literals
                        .extend(self.row_of(atom).map(|row| self.literal(atom, row, value)));
                }
                lifted::Effect::Update(change, fluent, operand) => {
                    self.add_update(*change, fluent, operand, &mut effect);
                }
                lifted::Effect::When(..)
                | lifted::Effect::Forall(..)
                | lifted::Effect::Chance(_) => {}
            }
        }
        if group.picks.is_empty() {
            operator.add_effect(effect);
        } else {
            gamble.add(&group.picks, &self.binding, effect);
        }
        Ok(())
    }

    fn add_update(
        &mut self,
        change: Change,
        atom: &Atom,
        operand: &lifted::Expression,
        into: &mut Effect,
    ) {
        let (fluent, start) = self.fluent(atom);
        let operand = self.expression(operand);
        let weight = self.costs.weights.get(&fluent).unwrap_or(&0.0) * change.sign().unwrap_or(0.0);
        let is_tally = self.roles[atom.symbol.index()] == FunctionRole::Tally;
        if is_tally || weight != 0.0 {
            // Even at weight 0 the term stays: an undefined operand must still block the step.
            let weight = if start.is_nan() { f64::NAN } else { weight };
            let weight = Expression::Number(weight);
            into.costs.push(Expression::binary(
                Arithmetic::Multiply,
                weight,
                operand.clone(),
            ));
        }
        if !is_tally {
            let fluent = FluentId::new(self.fluents.insert_full(fluent).0);
            into.updates.push(Update {
                fluent,
                change,
                operand,
            });
        }
    }
}
