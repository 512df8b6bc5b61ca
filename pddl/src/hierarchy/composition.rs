//! A hierarchy as a classical task, for a heuristic to relax (after Höller et al. 2018).
//!
//! A fact says of each action and task that it is done. A method is an action that needs its subtasks
//! done, in any order, and the goal is to have done the initial tasks.

use super::Hierarchy;
use super::network::{Callee, Subtask};
use crate::model::{
    Action, Atom, Effect, Formula, Model, Name, Signature, SymbolId, Term, Variable,
};

impl Hierarchy {
    /// The facts for the actions follow the model's predicates, then those for the tasks.
    fn done(&self, callee: Callee, terms: Vec<Term>) -> Atom {
        let position = match callee {
            Callee::Action(action) => action,
            Callee::Task(task) => self.model.actions.len() + task,
        };
        Atom {
            symbol: SymbolId::new(self.model.predicates.len() + position),
            terms,
            span: Default::default(),
        }
    }

    /// The predicate that says that the first initial task is done. Those of the others follow.
    pub(super) fn first_initial_predicate(&self) -> usize {
        self.model.predicates.len() + self.model.actions.len() + self.networks.tasks.len()
    }

    /// Only its own variables are parameters, since the whole network may have hundreds.
    fn initial_step(&self, subtask: &Subtask, effect: Atom) -> Action {
        let mut parameters = Vec::new();
        let mut own = |&term: &Term| match term {
            Term::Variable(slot) => {
                parameters.push(self.root.variables[slot].clone());
                Term::Variable(parameters.len() - 1)
            }
            object => object,
        };
        let done = self.done(subtask.callee, subtask.terms.iter().map(&mut own).collect());
        step("initial task".into(), parameters, vec![Formula::Atom(done)], effect)
    }

    pub(super) fn composition(&self) -> Model {
        let mut model = self.model.clone();
        model.metric = None;
        let declare = |model: &mut Model, parameters: &[Variable]| {
            let signature = Signature {
                parameters: parameters.to_vec(),
                is_function: false,
                span: Default::default(),
            };
            // No name that was read has a space.
            model.predicates.insert(format!("done {}", model.predicates.len()).into(), signature);
        };
        for (position, action) in self.model.actions.iter().enumerate() {
            declare(&mut model, &action.parameters);
            let terms = (0..action.parameters.len()).map(Term::Variable).collect();
            model.actions[position]
                .effects
                .push(Effect::Add(self.done(Callee::Action(position), terms)));
        }
        for task in self.networks.tasks.values() {
            declare(&mut model, &task.parameters);
        }
        for ((name, _), method) in &self.networks.methods {
            let network = &method.network;
            let whole = self.done(Callee::Task(method.task), method.terms.clone());
            let parts: Vec<_> = network
                .subtasks
                .iter()
                .map(|part| self.done(part.callee, part.terms.clone()))
                .collect();
            if !parts.contains(&whole) {
                let precondition = network
                    .precondition
                    .iter()
                    .cloned()
                    .chain(parts.into_iter().map(Formula::Atom));
                model.actions.push(step(
                    name.clone(),
                    network.variables.clone(),
                    precondition.collect(),
                    whole,
                ));
            }
        }
        for subtask in &self.root.subtasks {
            let done = Atom {
                symbol: SymbolId::new(model.predicates.len()),
                terms: Vec::new(),
                span: subtask.span,
            };
            declare(&mut model, &[]);
            model.goal.push(Formula::Atom(done.clone()));
            model.actions.push(self.initial_step(subtask, done));
        }
        model
    }
}

fn step(name: Name, parameters: Vec<Variable>, precondition: Vec<Formula>, effect: Atom) -> Action {
    let span = effect.span;
    Action {
        name,
        shown: parameters.len(),
        parameters,
        precondition,
        wishes: Vec::new(),
        effects: vec![Effect::Add(effect)],
        span,
    }
}
