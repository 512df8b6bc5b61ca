//! Fast Downward's search input, in version 3 of its format.
//!
//! What the finite-domain task leaves out comes back as variables of two values, where 0 is true.
//! A disjunction becomes a derived variable, and so does "not this value" among three or more.

use super::ids::ValueId;
use super::{FiniteOperator, FiniteTask, Place};
use crate::task::{Condition, FactId, Literal, OpId, Task, Test};
use questlab_pddl::{Diagnostic, Error};
use std::collections::HashMap;
use std::fmt::Write;

const TRUE: usize = 0;
const FALSE: usize = 1;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Assignment {
    variable: usize,
    value: usize,
}

/// Sorted, with each variable once.
type Conjunction = Vec<Assignment>;

/// `None` if two assignments contradict each other.
fn conjunction(mut assignments: Vec<Assignment>) -> Option<Conjunction> {
    assignments.sort_unstable();
    assignments.dedup();
    assignments
        .windows(2)
        .all(|pair| pair[0].variable != pair[1].variable)
        .then_some(assignments)
}

fn lines(assignments: &[Assignment]) -> String {
    let lines: String = assignments
        .iter()
        .map(|it| format!("{} {}\n", it.variable, it.value))
        .collect();
    format!("{}\n{lines}", assignments.len())
}

struct Variable {
    /// That of a derived variable. A rule may need a variable false only from a lower layer.
    layer: Option<usize>,
    names: Vec<String>,
    initial: usize,
}

struct Writer<'t> {
    task: &'t Task,
    finite: &'t FiniteTask,
    variables: Vec<Variable>,
    /// The variable of each fact that was left out.
    own_variables: HashMap<FactId, usize>,
    /// The variable of each disjunction, by its layer and options.
    disjunctions: HashMap<(usize, Vec<Conjunction>), usize>,
    rules: Vec<(Conjunction, usize)>,
    top_layer: usize,
}

impl<'t> Writer<'t> {
    fn new(task: &'t Task, finite: &'t FiniteTask) -> Self {
        let mut layers = vec![1; task.fact_count()];
        for rule in task.rules() {
            layers[rule.head.index()] = rule.stratum + 1;
        }
        let mut writer = Self {
            task,
            finite,
            variables: Vec::new(),
            own_variables: HashMap::new(),
            disjunctions: HashMap::new(),
            rules: Vec::new(),
            top_layer: layers.iter().max().unwrap_or(&0) + 1,
        };
        for (domain, &initial) in finite.domains.iter().zip(&finite.initial) {
            let name = |fact: &Option<FactId>| match fact {
                Some(fact) => format!("Atom {}", writer.atom(*fact)),
                None => "<none of those>".into(),
            };
            let names = finite.facts[domain.clone()].iter().map(name).collect();
            writer.variables.push(Variable {
                layer: None,
                names,
                initial: writer.assignment(initial).value,
            });
        }
        let start = task.initial_state();
        for fact in (0..task.fact_count()).map(FactId::new) {
            if finite.places[fact.index()] == Place::LeftOut {
                let layer = task.is_derived(fact).then_some(layers[fact.index()]);
                let holds = layer.is_none() && start.view().holds(fact);
                let variable = writer.add_binary(&writer.atom(fact), layer, holds);
                writer.own_variables.insert(fact, variable);
            }
        }
        for rule in task.rules() {
            let body = writer.condition(&rule.body, rule.stratum + 1);
            writer
                .rules
                .extend(body.map(|body| (body, writer.own_variables[&rule.head])));
        }
        writer
    }

    /// `predicate(first, second)`.
    fn atom(&self, fact: FactId) -> String {
        let atom = &self.task.facts[fact.index()];
        let names = &self.task.names;
        let arguments: Vec<_> = atom
            .objects
            .iter()
            .map(|it| &*names.objects[it.index()])
            .collect();
        format!(
            "{}({})",
            names.predicates[atom.symbol.index()],
            arguments.join(", ")
        )
    }

    fn add_binary(&mut self, atom: &str, layer: Option<usize>, holds: bool) -> usize {
        let names = vec![format!("Atom {atom}"), format!("NegatedAtom {atom}")];
        self.variables.push(Variable {
            layer,
            names,
            initial: if holds { TRUE } else { FALSE },
        });
        self.variables.len() - 1
    }

    fn assignment(&self, value: ValueId) -> Assignment {
        let variable = self.finite.variable(value);
        Assignment {
            variable: variable.index(),
            value: value.index() - self.finite.domain(variable).start,
        }
    }

    /// A derived variable that is true where some option holds.
    fn any(&mut self, options: Vec<Conjunction>, layer: usize) -> usize {
        let key = (layer, options);
        if let Some(&known) = self.disjunctions.get(&key) {
            return known;
        }
        let variable = self.add_binary(
            &format!("new-axiom@{}()", self.disjunctions.len()),
            Some(layer),
            false,
        );
        self.rules
            .extend(key.1.iter().map(|option| (option.clone(), variable)));
        self.disjunctions.insert(key, variable);
        variable
    }

    fn none_of(&mut self, options: Vec<Conjunction>, layer: usize) -> Assignment {
        if let [option] = &options[..]
            && let [only] = option[..]
            && self.variables[only.variable].names.len() == 2
        {
            return Assignment {
                value: 1 - only.value,
                ..only
            };
        }
        Assignment {
            variable: self.any(options, layer),
            value: FALSE,
        }
    }

    fn own(&self, literal: Literal) -> Option<Assignment> {
        let value = if literal.value() { TRUE } else { FALSE };
        Some(Assignment {
            variable: *self.own_variables.get(&literal.fact())?,
            value,
        })
    }

    fn literal(&mut self, literal: Literal) -> Option<Conjunction> {
        Some(match self.finite.places[literal.fact().index()] {
            Place::Constant(value) => return (value == literal.value()).then(Vec::new),
            Place::LeftOut => Vec::from_iter(self.own(literal)),
            Place::Value(value) if literal.value() => vec![self.assignment(value)],
            Place::Value(value) => vec![self.none_of(vec![vec![self.assignment(value)]], 0)],
        })
    }

    /// `known`, with the literals and the disjunctions. `None` if that never holds.
    fn with(
        &mut self,
        mut known: Conjunction,
        literals: &[Literal],
        tests: &[Test],
        layer: usize,
    ) -> Option<Conjunction> {
        for &literal in literals {
            known.extend(self.literal(literal)?);
        }
        for test in tests {
            let Test::Any(options) = test else {
                unreachable!("a comparison needs a fluent")
            };
            let options: Vec<_> = options
                .iter()
                .filter_map(|it| self.condition(it, layer))
                .collect();
            if options.is_empty() {
                return None;
            } else if !options.contains(&Vec::new()) {
                known.push(Assignment {
                    variable: self.any(options, layer),
                    value: TRUE,
                });
            }
        }
        conjunction(known)
    }

    fn condition(&mut self, condition: &Condition, layer: usize) -> Option<Conjunction> {
        self.with(Vec::new(), condition.literals(), condition.tests(), layer)
    }

    /// A precondition or the goal, of which `values` is the part that was not left out.
    fn whole(&mut self, values: &[ValueId], condition: &Condition) -> Option<Conjunction> {
        let own = condition
            .literals()
            .iter()
            .filter_map(|&literal| self.own(literal));
        let known = values
            .iter()
            .map(|&value| self.assignment(value))
            .chain(own)
            .collect();
        self.with(known, &[], condition.tests(), self.top_layer)
    }

    /// Each effect with its condition. No add and delete of one fact can happen together.
    fn effects(&mut self, operator: &FiniteOperator) -> Vec<(Conjunction, Assignment)> {
        let source = self.task.operator(operator.source);
        let mut own: Vec<_> = source
            .literals()
            .iter()
            .filter_map(|&it| Some((Vec::new(), self.own(it)?)))
            .collect();
        for effect in source.effects() {
            if let Some(condition) = self.condition(effect.condition(), self.top_layer) {
                own.extend(
                    effect
                        .literals()
                        .iter()
                        .filter_map(|&it| Some((condition.clone(), self.own(it)?))),
                );
            }
        }
        let mut effects: Vec<_> = operator
            .sets
            .iter()
            .map(|&it| (Vec::new(), self.assignment(it)))
            .collect();
        for (condition, change) in &own {
            let beats_it = |(when, other): &&(Conjunction, Assignment)| {
                change.value == FALSE
                    && *other
                        == Assignment {
                            value: TRUE,
                            ..*change
                        }
                    && conjunction([&condition[..], when].concat()).is_some()
            };
            let adds: Vec<_> = own
                .iter()
                .filter(beats_it)
                .map(|(when, _)| when.clone())
                .collect();
            if !adds.contains(&Vec::new()) {
                let unless = (!adds.is_empty()).then(|| self.none_of(adds, self.top_layer));
                let condition = conjunction(condition.iter().copied().chain(unless).collect());
                effects.extend(condition.map(|condition| (condition, *change)));
            }
        }
        effects
    }

    fn operator(&mut self, operator: &FiniteOperator) -> Option<String> {
        let source = self.task.operator(operator.source);
        let needs = self.whole(&operator.needs, source.precondition())?;
        let mut effects = self.effects(operator);
        effects.retain(|(condition, _)| conjunction([&condition[..], &needs].concat()).is_some());
        let is_changed =
            |need: &Assignment| effects.iter().any(|(_, it)| it.variable == need.variable);
        let kept: Vec<_> = needs
            .iter()
            .copied()
            .filter(|need| !is_changed(need))
            .collect();
        let call = self.task.operator_name(operator.source);
        let mut text = format!(
            "begin_operator\n{}\n{}{}\n",
            &call[1..call.len() - 1],
            lines(&kept),
            effects.len()
        );
        for (condition, Assignment { variable, value }) in &effects {
            let old = needs
                .iter()
                .find(|need| need.variable == *variable)
                .map_or(-1, |it| it.value as i64);
            let _ = writeln!(
                text,
                "{}{variable} {old} {value}",
                lines(condition).replace('\n', " ")
            );
        }
        (!effects.is_empty()).then(|| format!("{text}{}\nend_operator\n", source.least_cost()))
    }

    fn text(mut self) -> String {
        let finite = self.finite;
        let operators: Vec<_> = finite
            .operators
            .iter()
            .filter_map(|it| self.operator(it))
            .collect();
        let goal = self
            .whole(&finite.goal, self.task.goal())
            .filter(|_| !finite.is_unsolvable);
        // The format has no way to say "always" or "never" but a variable that stays as it is.
        let is_solvable = goal.is_some();
        let goal = goal.filter(|goal| !goal.is_empty()).unwrap_or_else(|| {
            vec![Assignment {
                variable: self.add_binary("goal()", None, is_solvable),
                value: TRUE,
            }]
        });
        let has_costs = u8::from(!self.task.has_unit_costs());
        let mut text = format!(
            "begin_version\n3\nend_version\nbegin_metric\n{has_costs}\nend_metric\n{}\n",
            self.variables.len()
        );
        for (number, Variable { layer, names, .. }) in self.variables.iter().enumerate() {
            let layer = layer.map_or(-1, |layer| layer as i64);
            let _ = writeln!(
                text,
                "begin_variable\nvar{number}\n{layer}\n{}\n{}\nend_variable",
                names.len(),
                names.join("\n")
            );
        }
        let group = |facts: &Vec<FactId>| {
            let values = facts.iter().filter_map(|&fact| finite.value_of(fact));
            let members: Vec<_> = values.map(|value| self.assignment(value)).collect();
            let spans_variables = members.iter().any(|it| it.variable != members[0].variable);
            spans_variables
                .then(|| format!("begin_mutex_group\n{}end_mutex_group\n", lines(&members)))
        };
        let groups: Vec<_> = finite.groups.iter().filter_map(group).collect();
        let initial: String = self
            .variables
            .iter()
            .map(|it| format!("{}\n", it.initial))
            .collect();
        let _ = write!(
            text,
            "{}\n{}begin_state\n{initial}end_state\n",
            groups.len(),
            groups.concat()
        );
        let _ = write!(text, "begin_goal\n{}end_goal\n", lines(&goal));
        let _ = writeln!(
            text,
            "{}\n{}{}",
            operators.len(),
            operators.concat(),
            self.rules.len()
        );
        for (body, head) in &self.rules {
            let _ = writeln!(
                text,
                "begin_rule\n{}{head} {FALSE} {TRUE}\nend_rule",
                lines(body)
            );
        }
        text
    }
}

/// What the format cannot say of a task, if anything.
fn obstacle(task: &Task) -> Option<String> {
    if task.fluent_count() > 0 {
        return Some(format!(
            "numeric fluents, such as {}",
            task.fluent_name(crate::task::FluentId::new(0))
        ));
    }
    (0..task.operators().len()).map(OpId::new).find_map(|op| {
        let cost = task.operator(op).least_cost();
        if !task.operator(op).has_constant_cost() {
            Some(format!(
                "costs that depend on the state, as that of {} does",
                task.operator_name(op)
            ))
        } else if cost.fract() != 0.0 || !(0.0..=f64::from(i32::MAX)).contains(&cost) {
            Some(format!(
                "costs but whole numbers from 0 to 2^31, and {} costs {cost}",
                task.operator_name(op)
            ))
        } else {
            None
        }
    })
}

impl Task {
    /// The task as the file that Fast Downward's search reads. It has the same cheapest plans.
    pub fn sas(&self) -> Result<String, Error> {
        if let Some(obstacle) = obstacle(self) {
            return Err(
                Diagnostic::unsupported(format!("the SAS format has no {obstacle}")).into(),
            );
        }
        Ok(Writer::new(self, &FiniteTask::new(self, || true)).text())
    }
}
