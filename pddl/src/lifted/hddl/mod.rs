//! Writes a model with a totally ordered hierarchy as HDDL, in as plain a part of the language as it can.

mod amounts;
mod names;
mod numbers;
mod rewrite;

pub use names::{Names, fresh_variable};

use super::{Action, Atom, Declaration, Effect, Formula, Lifter, ModelBuilder, Typed};
use crate::diagnostic::Error;
use crate::model::{Model, Query, TOTAL_COST};
use crate::print::block;
use std::collections::HashSet;

#[derive(Clone, Debug)]
pub struct Method {
    pub head: Declaration,
    pub task: Atom,
    pub precondition: Vec<Formula>,
    pub subtasks: Vec<Atom>,
}

#[derive(Clone, Debug)]
pub struct HierarchyBuilder {
    pub world: ModelBuilder,
    pub names: Names,
    pub tasks: Vec<Declaration>,
    pub methods: Vec<Method>,
    /// The task that the problem asks for.
    pub root: Vec<Atom>,
}

impl Model {
    /// A query's variables and its condition.
    #[doc(hidden)]
    pub fn lifted_query(&self, query: &Query) -> (Vec<Typed>, Formula) {
        let mut lifter = Lifter::new(self);
        (lifter.declare(&query.variables), lifter.formula(&query.condition))
    }
}

fn drop_costs(effects: &mut Vec<Effect>) {
    effects.retain_mut(|effect| match effect {
        Effect::Update(_, fluent, _) => fluent.name != TOTAL_COST,
        Effect::When(_, inner) | Effect::Forall(_, inner) => {
            drop_costs(inner);
            !inner.is_empty()
        }
        Effect::Add(_) | Effect::Delete(_) => true,
    });
}

impl HierarchyBuilder {
    /// The world of a model, without its actions, its goal and its costs.
    pub fn new(model: &Model) -> Self {
        let mut world = ModelBuilder::new(&model.domain_name, &model.problem_name);
        world.types = model.types();
        world.constants = model.objects();
        world.predicates = model.predicates();
        world.functions = model.functions();
        world.functions.retain(|function| function.name != TOTAL_COST);
        world.rules = model.rules();
        world.facts = model.initial_atoms();
        world.values = model.initial_values();
        world.values.retain(|(fluent, _)| fluent.name != TOTAL_COST);
        let tables =
            [&model.predicates, &model.functions].into_iter().flat_map(|table| table.keys());
        let declared = model.types.keys().chain(model.objects.keys()).chain(tables);
        let names = declared.map(|name| &**name).chain(model.action_names()).map(String::from);
        let names = Names(names.collect());
        Self { world, names, tasks: Vec::new(), methods: Vec::new(), root: Vec::new() }
    }

    /// Adds an action, without its cost.
    pub fn action(&mut self, mut action: Action) {
        drop_costs(&mut action.effects);
        self.world.action(action);
    }

    fn drop_what_cannot_apply(&mut self) {
        let is_possible =
            |precondition: &[Formula]| !precondition.contains(&Formula::Or(Vec::new()));
        self.world.actions.retain(|action| is_possible(&action.precondition));
        self.methods.retain(|method| is_possible(&method.precondition));
        loop {
            let actions = self.world.actions.iter().map(|action| &action.head.name);
            let doable: HashSet<_> = actions
                .chain(self.methods.iter().map(|method| &method.task.name))
                .cloned()
                .collect();
            let before = self.methods.len();
            self.tasks.retain(|task| doable.contains(&task.name));
            self.methods
                .retain(|method| method.subtasks.iter().all(|call| doable.contains(&call.name)));
            if self.methods.len() == before {
                return;
            }
        }
    }

    /// The domain and the problem.
    pub fn write(mut self) -> Result<[String; 2], Error> {
        self.decide_constants();
        self.drop_what_cannot_apply();
        if let Some(plain) = self.without_numbers() {
            self = plain;
        }
        // As actions, the methods are checked, and count towards the requirements and the constants.
        let mut world = self.world.clone();
        for Method { head, precondition, .. } in &self.methods {
            world
                .action(Action { precondition: precondition.clone(), ..Action::new(head.clone()) });
        }
        let mut model = world.build()?;
        model.mark_constants();
        let mut requirements = model.requirements_in_use();
        requirements.extend([":hierarchy", ":method-preconditions"]);
        model.actions.truncate(self.world.actions.len());

        let parameters = |head: &Declaration| {
            format!(":parameters ({})", model.typed_all(&head.parameters).join(" "))
        };
        let mut sections: Vec<_> = self
            .tasks
            .iter()
            .map(|task| format!("(:task {} {})", task.name, parameters(task)))
            .collect();
        for Method { head, task, precondition, subtasks } in &self.methods {
            let mut parts = vec![parameters(head), format!(":task {task}")];
            if !precondition.is_empty() {
                parts.push(format!(":precondition {}", block(6, "and", precondition)));
            }
            parts.push(ordered(subtasks));
            sections.push(block(4, &format!(":method {}", head.name), parts));
        }
        let network = block(4, ":htn", [":parameters ()".into(), ordered(&self.root)]);
        Ok([model.domain_text(requirements, sections), model.problem_text(|_| true, Some(network))])
    }
}

fn ordered(subtasks: &[Atom]) -> String {
    format!(":ordered-subtasks {}", block(6, "and", subtasks))
}
