//! The sections of HDDL: `:task`, `:method` and `:htn`.

use super::reader::Reader;
use crate::hierarchy::{Callee, Method, Network, Networks, Subtask, TaskId};
use crate::input::diagnostic::{Diagnostic, counted};
use crate::input::sexpr::{Node, Span};
use crate::lifted::{ActionId, Signature, Term};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

/// A task or an action, with its arguments.
type Call = (Callee, Vec<Term>);

const PARTS: [&str; 12] = [
    ":causallinks",
    ":causal-links",
    ":parameters",
    ":task",
    ":precondition",
    ":constraints",
    ":ordering",
    ":order",
    ":subtasks",
    ":tasks",
    ":ordered-subtasks",
    ":ordered-tasks",
];

/// The items of `(and ...)`, none for `()`, or else the node itself.
fn conjuncts<'n, 's>(node: &'n Node<'s>) -> &'n [Node<'s>] {
    match (node.form(), node.list()) {
        (Some(("and", items)), _) | (_, Some(items @ [])) => items,
        _ => std::slice::from_ref(node),
    }
}

/// The labels of `(< a b)` or `(a < b)`, with or without the spaces.
fn ordered_pair<'n>(node: &'n Node<'_>) -> Option<[(&'n str, Span); 2]> {
    let mut labels = Vec::new();
    let mut signs = Vec::new();
    for item in node.list()? {
        for (position, part) in item.word()?.split('<').enumerate() {
            if position > 0 {
                signs.push(labels.len());
            }
            if !part.is_empty() {
                labels.push((part, item.span));
            }
        }
    }
    labels
        .try_into()
        .ok()
        .filter(|_| matches!(signs[..], [0 | 1]))
}

fn collect_words<'n>(node: &'n Node<'_>, words: &mut HashSet<&'n str>) {
    words.extend(node.word());
    for item in node.list().into_iter().flatten() {
        collect_words(item, words);
    }
}

/// The subtasks, each after those that it waits for and otherwise as written. `None` for a circle.
fn sorted(subtasks: Vec<Subtask>) -> Option<Vec<Subtask>> {
    let mut waiting: Vec<_> = subtasks.iter().map(|subtask| subtask.after.len()).collect();
    let mut followers = vec![Vec::new(); subtasks.len()];
    for subtask in &subtasks {
        for &earlier in &subtask.after {
            followers[earlier].push(subtask.written_at);
        }
    }
    let mut free: BinaryHeap<_> = (0..subtasks.len())
        .filter(|&at| waiting[at] == 0)
        .map(Reverse)
        .collect();
    let mut positions = vec![0; subtasks.len()];
    let mut result = Vec::new();
    while let Some(Reverse(at)) = free.pop() {
        positions[at] = result.len();
        let after = subtasks[at]
            .after
            .iter()
            .map(|&earlier| positions[earlier])
            .collect();
        result.push(Subtask {
            after,
            ..subtasks[at].clone()
        });
        for &follower in &followers[at] {
            waiting[follower] -= 1;
            free.extend((waiting[follower] == 0).then_some(Reverse(follower)));
        }
    }
    (result.len() == subtasks.len()).then_some(result)
}

impl Reader<'_> {
    fn networks(&mut self) -> &mut Networks {
        self.networks
            .as_mut()
            .expect("these sections are read only where they are allowed")
    }

    /// Warns of a part that the competition's parser drops too, unless it is empty.
    fn ignore(&mut self, part: Option<&Node<'_>>, message: &str) {
        if let Some(part) = part.filter(|part| !conjuncts(part).is_empty()) {
            self.warn("ignored-part", part.span, message.into());
        }
    }

    pub(super) fn declare_task(&mut self, node: &Node<'_>) -> Option<()> {
        let Some((_, [name_node, parts @ ..])) = node.form() else {
            return self.fail("syntax", node.span, "the task has no name");
        };
        let name = self.name(name_node)?;
        let [parameters, precondition, effect] =
            self.parts("a task", [":parameters", ":precondition", ":effect"], parts)?;
        self.ignore(
            precondition,
            "a task's precondition is ignored: give it to its methods",
        );
        self.ignore(
            effect,
            "a task's effect is ignored: only actions change the state",
        );
        let parameters = parameters.map_or(Some(&[][..]), |list| self.variable_list(list))?;
        let signature = Signature {
            parameters: self.variables(parameters)?,
            is_function: false,
            attitude: None,
            span: name_node.span,
        };
        let is_action = self.model.action_names().any(|action| action == name);
        if is_action
            || self
                .networks()
                .tasks
                .insert(name.into(), signature)
                .is_some()
        {
            let message = format!("there is a task or an action named `{name}` already");
            return self.fail("conflicting-declaration", name_node.span, message);
        }
        Some(())
    }

    fn call(&mut self, node: &Node<'_>) -> Option<Call> {
        let Some([head, arguments @ ..]) = node.list() else {
            return self.expected("a task such as `(fetch ?item)`", node);
        };
        let name = self.name(head)?;
        self.check_notation(node)?;
        let tasks = &self.networks.as_ref()?.tasks;
        let task = tasks
            .get_full(name)
            .map(|(index, _, it)| (Callee::Task(TaskId::new(index)), it.parameters.clone()));
        let action = || {
            let (index, action) = self
                .model
                .actions
                .iter()
                .enumerate()
                .find(|(_, it)| &*it.name == name)?;
            Some((
                Callee::Action(ActionId::new(index)),
                action.parameters[..action.shown].to_vec(),
            ))
        };
        let Some((callee, parameters)) = task.or_else(action) else {
            if self.unread_words.contains(name) {
                return None;
            }
            let known = tasks
                .keys()
                .map(|name| &**name)
                .chain(self.model.action_names());
            let unknown = Diagnostic::error(format!("there is no task or action `{name}`"));
            self.report(
                head.span,
                unknown.with_code("undeclared-task").suggesting(name, known),
            );
            return None;
        };
        if parameters.len() != arguments.len() {
            let wanted = counted(parameters.len(), "argument");
            return self.fail(
                "wrong-arity",
                node.span,
                format!("`{name}` takes {wanted}, found {}", arguments.len()),
            );
        }
        let mut terms = Vec::new();
        for (argument, parameter) in arguments.iter().zip(&parameters) {
            let term = self.term(argument, parameter.ty)?;
            if !self.fits(term, parameter.ty) {
                let wanted = self.model.type_name(parameter.ty);
                let message = format!(
                    "{} is no `{wanted}`, as `{}` of `{name}` is",
                    argument.describe(),
                    parameter.name
                );
                return self.fail("wrong-type", argument.span, message);
            }
            terms.push(term);
        }
        Some((callee, terms))
    }

    fn subtasks(
        &mut self,
        list: &Node<'_>,
        is_ordered: bool,
        ordering: Option<&Node<'_>>,
    ) -> Option<Vec<Subtask>> {
        let mut labels = HashMap::new();
        let mut subtasks = Vec::new();
        for (written_at, item) in conjuncts(list).iter().enumerate() {
            let mut call = item;
            if let Some((label, [inner])) = item
                .form()
                .filter(|(_, rest)| rest.iter().all(|it| it.list().is_some()))
            {
                if labels.insert(label, written_at).is_some() {
                    return self.fail(
                        "duplicate-declaration",
                        item.head_span(),
                        format!("two subtasks are named `{label}`"),
                    );
                }
                call = inner;
            }
            let after = Vec::from_iter(written_at.checked_sub(1).filter(|_| is_ordered));
            subtasks.push(self.call(call).map(|(callee, terms)| Subtask {
                callee,
                terms,
                after,
                written_at,
                span: call.span,
            }));
        }
        let mut subtasks: Vec<_> = subtasks.into_iter().collect::<Option<_>>()?;
        for pair in ordering.map_or(&[][..], conjuncts) {
            let Some(ends) = ordered_pair(pair) else {
                return self.expected("an order such as `(< first second)`", pair);
            };
            let [first, second] = ends.map(|(label, span)| {
                labels.get(label).copied().or_else(|| {
                    let unknown = Diagnostic::error(format!("no subtask is named `{label}`"))
                        .with_code("undeclared-task");
                    let mut known: Vec<_> = labels.keys().copied().collect();
                    known.sort_unstable();
                    self.report(span, unknown.suggesting(label, known));
                    None
                })
            });
            subtasks[second?].after.push(first?);
        }
        sorted(subtasks).or_else(|| {
            self.fail(
                "circular-order",
                ordering?.span,
                "this order goes round in a circle",
            )
        })
    }

    /// With the task that it breaks down, if it names one.
    fn network(
        &mut self,
        owner: &str,
        at: &Node<'_>,
        parts: &[Node<'_>],
    ) -> Option<(Network, Option<Call>)> {
        let [
            links,
            hyphenated_links,
            parameters,
            task,
            precondition,
            constraints,
            ordering,
            order,
            lists @ ..,
        ] = self.parts(owner, PARTS, parts)?;
        self.ignore(
            links.or(hyphenated_links),
            "causal links are ignored, with any order that only they give",
        );
        let mut given = lists
            .into_iter()
            .zip([false, false, true, true])
            .filter_map(|(list, it)| Some((list?, it)));
        let list = given.next();
        if let Some(second) = given.next().map(|(list, _)| list).or(ordering.and(order)) {
            return self.fail(
                "repeated-section",
                second.span,
                format!("{owner} has one list of subtasks, and one order"),
            );
        }
        let mut words = HashSet::new();
        for node in task.into_iter().chain(list.map(|(list, _)| list)) {
            collect_words(node, &mut words);
        }
        let parameters = parameters.map_or(Some(&[][..]), |list| self.variable_list(list))?;
        let (variables, (head, precondition, subtasks)) =
            self.with_variables(parameters, |reader| {
                reader
                    .scope
                    .sort_by_key(|variable| !words.contains(&*variable.name));
                let head = task.map(|node| reader.call(node));
                let conditions = [precondition, constraints]
                    .map(|node| node.and_then(|node| reader.formula(node)));
                let subtasks = list.map_or(Some(Vec::new()), |(list, is_ordered)| {
                    reader.subtasks(list, is_ordered, ordering.or(order))
                });
                let precondition = conditions
                    .into_iter()
                    .flatten()
                    .flat_map(|it| it.into_conjuncts())
                    .collect();
                Some((
                    head.map_or(Some(None), |head| head.map(Some))?,
                    precondition,
                    subtasks?,
                ))
            })?;
        let named = variables
            .iter()
            .filter(|variable| words.contains(&*variable.name))
            .count();
        Some((
            Network {
                variables,
                named,
                precondition,
                subtasks,
                span: at.span,
            },
            head,
        ))
    }

    pub(super) fn method(&mut self, node: &Node<'_>) -> Option<()> {
        let Some((_, [name_node, parts @ ..])) = node.form() else {
            return self.fail("syntax", node.span, "the method has no name");
        };
        let name = self.name(name_node)?;
        let (network, Some((Callee::Task(task), terms))) =
            self.network("a method", name_node, parts)?
        else {
            return self.fail(
                "syntax",
                name_node.span,
                "a method needs a `:task` that is declared by `(:task ...)`",
            );
        };
        if self
            .networks()
            .methods
            .insert(
                (name.into(), task),
                Method {
                    task,
                    terms,
                    network,
                },
            )
            .is_some()
        {
            return self.fail(
                "conflicting-declaration",
                name_node.span,
                format!("two methods of this task are named `{name}`"),
            );
        }
        Some(())
    }

    pub(super) fn initial_network(&mut self, node: &Node<'_>) -> Option<()> {
        let (head, parts) = node.list()?.split_first()?;
        let (network, None) = self.network("`:htn`", head, parts)? else {
            return self.fail(
                "syntax",
                head.span,
                "`:htn` has no `:task`: list its tasks under `:subtasks`",
            );
        };
        self.networks().root = Some(network);
        Some(())
    }

    /// Warns of each task that no method breaks down, and of each method that needs such a task.
    pub(super) fn lint_networks(&mut self) {
        let Some(Networks { tasks, methods, .. }) =
            self.networks.clone().filter(|_| self.errors == 0)
        else {
            return;
        };
        let mut can_end = vec![false; tasks.len()];
        let endless = |method: &Method, can_end: &[bool]| {
            method
                .network
                .subtasks
                .iter()
                .find_map(|subtask| match subtask.callee {
                    Callee::Task(task) if !can_end[task.index()] => Some((task, subtask.span)),
                    _ => None,
                })
        };
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for method in methods.values() {
                if !can_end[method.task.index()] && endless(method, &can_end).is_none() {
                    can_end[method.task.index()] = true;
                    has_changed = true;
                }
            }
        }
        let served: HashSet<_> = methods.values().map(|method| method.task.index()).collect();
        for (_, (name, task)) in tasks
            .iter()
            .enumerate()
            .filter(|(index, _)| !served.contains(index))
        {
            self.warn(
                "task-without-method",
                task.span,
                format!("task `{name}` has no method"),
            );
        }
        for ((name, _), method) in &methods {
            if let Some((task, span)) = endless(method, &can_end) {
                let message = format!(
                    "method `{name}` can never be used: `{}` never comes down to actions",
                    tasks.keys()[task.index()]
                );
                self.warn("method-never-applies", span, message);
            }
        }
    }
}
