//! A hierarchy as HDDL.

use super::layout::{block, list};
use super::printer::Printer;
use crate::hierarchy::{Hierarchy, Network};
use crate::lifted::Term;

impl Hierarchy {
    /// The texts of the domain and of the problem.
    pub fn hddl(&self) -> [String; 2] {
        let model = &self.model;
        // The methods count towards the requirements and the constants as actions do.
        let whole = self.with_methods_as_actions();
        let mut requirements = whole.requirements_in_use();
        requirements.extend([":hierarchy", ":method-preconditions"]);
        let mut named = whole.uses_in_domain().objects;

        let mut sections = Vec::new();
        for (name, task) in &self.networks.tasks {
            let parameters = Printer::new(model).parameters(&task.parameters).join(" ");
            sections.push(format!("(:task {name} :parameters ({parameters}))"));
        }
        for ((name, _), method) in &self.networks.methods {
            let task = (&**self.task_name(method.task), &method.terms[..]);
            let parts = self.network_parts(&method.network, Some(task));
            sections.push(block(4, &format!(":method {name}"), parts));
            let arguments = method
                .network
                .subtasks
                .iter()
                .flat_map(|subtask| &subtask.terms);
            for &term in arguments.chain(&method.terms) {
                if let Term::Object(object) = term {
                    named.insert(object);
                }
            }
        }
        let root = block(4, ":htn", self.network_parts(&self.root, None));
        [
            model.domain_text(requirements, &named, sections),
            model.problem_text(|object| !model.is_constant(object, &named), Some(root)),
        ]
    }

    /// Those of a method for `task`, or without one those of `:htn`.
    fn network_parts(&self, network: &Network, task: Option<(&str, &[Term])>) -> Vec<String> {
        let mut printer = Printer::new(&self.model);
        let parameters = printer.parameters(&network.variables).join(" ");
        let mut parts = vec![format!(":parameters ({parameters})")];
        parts.extend(task.map(|(name, terms)| format!(":task {}", printer.call(name, terms))));
        if !network.precondition.is_empty() {
            let keyword = if task.is_some() {
                ":precondition"
            } else {
                ":constraints"
            };
            let conditions = printer.formulas(&network.precondition);
            parts.push(format!("{keyword} {}", block(6, "and", conditions)));
        }
        let subtasks = network.subtasks.iter();
        let calls = subtasks.map(|subtask| printer.call(self.name(subtask.callee), &subtask.terms));
        if network.first_unordered().is_none() {
            parts.push(format!(":ordered-subtasks {}", block(6, "and", calls)));
            return parts;
        }
        let label = |position: usize| format!("t{position}");
        let labelled = calls
            .enumerate()
            .map(|(position, call)| list(&label(position), [call]));
        parts.push(format!(":subtasks {}", block(6, "and", labelled)));
        let mut ordering = Vec::new();
        for (position, subtask) in network.subtasks.iter().enumerate() {
            for &earlier in &subtask.after {
                ordering.push(list("<", [label(earlier), label(position)]));
            }
        }
        parts.push(format!(":ordering {}", block(6, "and", ordering)));
        parts
    }
}
