//! A library as one hierarchical task, for one player.
//!
//! A quest is a task that either ends, if one of its goals holds, or takes a step and goes on. A step
//! is one of its primitive operators, or the task of a sub-quest whose operator applies. A sub-quest that
//! is left unordered is an *errand*: the quest goes on beside it.

use super::independence::independent;
use super::names::{Names, fresh_variable};
use super::numbers::{add_variable, decide_constants, without_numbers};
use super::prune::{drop_costs, drop_what_cannot_apply};
use crate::library::definitions::{Definitions, Quest};
use crate::{Event, Library, Manager, Scores};
use indexmap::{IndexMap, IndexSet};
use questlab_pddl::hierarchy::{Callee, Hierarchy, Method, Network, Networks, TaskId};
use questlab_pddl::lifted::{
    Action, Atom, Formula, GroundAtom, Query, Signature, Span, SymbolId, Term, TypeId, Variable,
};
use questlab_pddl::{Diagnostic, Error, Model};

struct Encoder<'l> {
    library: &'l Definitions,
    /// All of the domain's, compound operators included.
    actions: IndexMap<String, Action>,
    /// The name of the task of each quest that can open.
    task_names: IndexMap<usize, String>,
    names: Names,
    built: Hierarchy,
}

/// The variables in these slots.
fn terms(slots: impl IntoIterator<Item = usize>) -> Vec<Term> {
    slots.into_iter().map(Term::Variable).collect()
}

impl<'l> Encoder<'l> {
    /// It has the world, with the primitive operators of these quests, and asks for the first.
    fn new(library: &'l Definitions, mut model: Model, quests: &IndexSet<usize>) -> Self {
        let mut names = Names::of(&model);
        let name = |&quest: &usize| {
            (
                quest,
                names.fresh(&format!("quest-{}", library.quests.keys()[quest])),
            )
        };
        let task_names = quests.iter().map(name).collect();
        model.goal.clear();
        model.constraints.clear();
        model.preferences.clear();
        drop_costs(&mut model);
        let mut actions = IndexMap::new();
        for mut action in std::mem::take(&mut model.actions) {
            action.preferences.clear();
            actions.insert(action.name.to_string(), action);
        }
        let used: IndexSet<_> = quests
            .iter()
            .flat_map(|&quest| &library.quests[quest].operators)
            .collect();
        for (index, (name, operator)) in library.operators.iter().enumerate() {
            if operator.compound.is_none() && used.contains(&index) {
                model.actions.push(actions[name].clone());
            }
        }
        let mut root = Network::default();
        root.push_ordered(Callee::Task(TaskId::new(0)), Vec::new());
        let built = Hierarchy {
            model,
            networks: Networks::default(),
            root,
        };
        Self {
            library,
            actions,
            task_names,
            names,
            built,
        }
    }

    fn goal(&self, quest: &Quest, goal: usize) -> &'l Query {
        &self.library.queries[quest.goals[goal].query]
    }

    /// Each quest declares three tasks: its own, that of one step, and that of one errand.
    fn task_of(&self, quest: usize) -> TaskId {
        TaskId::new(
            3 * self
                .task_names
                .get_index_of(&quest)
                .expect("the quest can open"),
        )
    }

    fn add_task(&mut self, name: &str, parameters: &[Variable]) -> TaskId {
        let signature = Signature::new(parameters.to_vec());
        TaskId::new(
            self.built
                .networks
                .tasks
                .insert_full(name.into(), signature)
                .0,
        )
    }

    fn add_method(&mut self, name: &str, task: TaskId, terms: Vec<Term>, network: Network) {
        let key = (self.names.fresh(name).into(), task);
        self.built.networks.methods.insert(
            key,
            Method {
                task,
                terms,
                network,
            },
        );
    }

    fn add_quest(
        &mut self,
        index: usize,
        goals: &[usize],
        is_unordered: bool,
    ) -> Result<(), Error> {
        let quest = &self.library.quests[index];
        let name = self.task_names[&index].clone();
        let parameters = &self.goal(quest, 0).variables;
        let arguments = terms(0..parameters.len());
        let task = self.add_task(&name, parameters);
        let empty = Network {
            variables: parameters.clone(),
            ..Network::default()
        };
        for &goal in goals {
            let precondition = vec![self.goal(quest, goal).condition.clone()];
            let method = format!("{name}-ends-{}", quest.goals[goal].name);
            let network = Network {
                precondition,
                ..empty.clone()
            };
            self.add_method(&method, task, arguments.clone(), network);
        }
        // Only a quest with its own objects has steps that depend on its arguments.
        let passed = if quest.objects.is_empty() {
            &[]
        } else {
            &parameters[..]
        };
        let step_name = self.names.fresh(&format!("{name}-step"));
        let step = self.add_task(&step_name, passed);
        let errand_name = self.names.fresh(&format!("{name}-errand"));
        let errand = self.add_task(&errand_name, passed);
        let errands = match is_unordered {
            true => independent(self.library, index, &self.actions, &self.built.model),
            false => Vec::new(),
        };
        for (first, suffix) in [(step, "goes-on"), (errand, "goes-on-beside")] {
            let mut network = empty.clone();
            network.push_ordered(Callee::Task(first), terms(0..passed.len()));
            network.push_ordered(Callee::Task(task), arguments.clone());
            if first == errand {
                network.subtasks[1].after.clear();
            }
            if first == step || !errands.is_empty() {
                self.add_method(
                    &format!("{name}-{suffix}"),
                    task,
                    arguments.clone(),
                    network,
                );
            }
        }
        let scope = (!quest.objects.is_empty())
            .then(|| self.add_scope(&name, quest))
            .transpose()?;
        for &operator in &quest.operators {
            self.add_step(
                if errands.contains(&operator) {
                    errand
                } else {
                    step
                },
                passed,
                scope,
                operator,
            );
        }
        Ok(())
    }

    /// The predicate that holds of a quest's own objects.
    fn add_scope(&mut self, task: &str, quest: &Quest) -> Result<SymbolId, Error> {
        let model = &mut self.built.model;
        let name = self.names.fresh(&format!("{task}-may-use"));
        let symbol = model.add_predicate(&name, vec![Variable::new("?thing", TypeId::OBJECT)])?;
        for name in &quest.objects {
            if let Some(object) = model.object_named(name) {
                model.set_initial(
                    GroundAtom {
                        symbol,
                        objects: vec![object],
                    },
                    true,
                );
            }
        }
        Ok(symbol)
    }

    /// The method's variables are the operator's parameters, and then those that its quest passes.
    fn add_step(
        &mut self,
        step: TaskId,
        passed: &[Variable],
        scope: Option<SymbolId>,
        operator: usize,
    ) {
        let name = &self.library.operators.keys()[operator];
        let action = &self.actions[name];
        let mut network = Network {
            variables: action.parameters.clone(),
            ..Network::default()
        };
        if let Some(compound) = &self.library.operators[operator].compound {
            let task = Callee::Task(self.task_of(compound.quest));
            network.push_ordered(task, terms(compound.arguments.iter().copied()));
            network.precondition.clone_from(&action.precondition);
        } else if let Some(id) = self.built.model.action_named(name) {
            network.push_ordered(Callee::Action(id), terms(0..action.shown));
        }
        let mut arguments = Vec::new();
        for parameter in passed {
            let variable = fresh_variable(&parameter.name, parameter.ty, &network.variables);
            arguments.push(add_variable(&mut network, variable));
        }
        if let Some(scope) = scope {
            for own in terms(0..action.shown) {
                let is_argument = |&other: &Term| Formula::Equal([own, other], Span::default());
                let mut options = vec![Formula::Atom(Atom::new(scope, [own]))];
                options.extend(arguments.iter().map(is_argument));
                network.precondition.push(Formula::Or(options));
            }
        }
        let method = format!("{}-{name}", self.built.task_name(step));
        self.add_method(&method, step, arguments, network);
    }

    fn finish(mut self) -> [String; 2] {
        decide_constants(&mut self.built);
        drop_what_cannot_apply(&mut self.built);
        let mut plain = without_numbers(&self.built, &mut self.names).unwrap_or(self.built);
        let mut whole = plain.with_methods_as_actions();
        whole.mark_constants();
        plain.model.objects = whole.objects;
        plain.hddl()
    }
}

impl Library {
    /// The domain and problem text of one HDDL task. Its plans are the stories in which each quest
    /// ends as it does for this player under the manager, or in a way that they would prefer.
    pub fn hddl(&self, scores: Scores) -> Result<[String; 2], Error> {
        self.encoded(scores, false)
    }

    /// The same, where sub-quests that do not bear on each other are not ordered, and may interleave.
    pub fn unordered_hddl(&self, scores: Scores) -> Result<[String; 2], Error> {
        self.encoded(scores, true)
    }

    fn encoded(&self, scores: Scores, is_unordered: bool) -> Result<[String; 2], Error> {
        self.grounding.model.refuse_chance("HDDL")?;
        self.grounding.model.refuse_story("HDDL")?;
        let (manager, events) = &Manager::start(self, scores)?;
        let library = &*self.definitions;
        let first = manager
            .first_goal(events)
            .ok_or_else(|| Diagnostic::error("for this player the story starts in a dead end"))?;
        let story = [events.clone(), manager.clone().follow_story(|_| {})?].concat();
        // A goal is on offer if the player likes it no less than one that their own story reaches.
        let goals_of = |index: usize| {
            let (name, quest) = library
                .quests
                .get_index(index)
                .expect("a quest of this library");
            let order = &quest.orders[manager.order_for(index)].goals[..];
            let is_reached = |&goal: &usize| {
                story.iter().any(|event| {
                    matches!(event, Event::Finished { quest: ended, goal: Some(reached), .. }
                        if ended == name && *reached == quest.goals[goal].name)
                })
            };
            order
                .iter()
                .rposition(is_reached)
                .map_or(order, |last| &order[..=last])
        };
        let endings = goals_of(self.root);
        let endings = &endings[endings.iter().position(|&goal| goal == first).unwrap_or(0)..];

        let quests = library.quests_from(self.root);
        let mut encoder = Encoder::new(library, manager.world(), &quests);
        for quest in quests {
            encoder.add_quest(
                quest,
                if quest == self.root {
                    endings
                } else {
                    goals_of(quest)
                },
                is_unordered,
            )?;
        }
        // It says nothing new, and guides the planners that look only at the problem's goal.
        if let [ending] = *endings {
            let goal = encoder.goal(&library.quests[self.root], ending);
            encoder.built.model.goal.push(goal.condition.clone());
        }
        Ok(encoder.finish())
    }
}
