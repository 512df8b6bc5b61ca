//! A library as one hierarchical task, for one player.
//!
//! A quest is a task that either ends, if one of its goals holds, or takes a step and goes on. A step
//! is one of its primitive operators, or the task of a sub-quest whose operator applies.

use super::definitions::Quest;
use super::{Event, Library, Manager, Scores};
use indexmap::{IndexMap, IndexSet};
use questlab_pddl::lifted::hddl::{HierarchyBuilder, Method, fresh_variable};
use questlab_pddl::lifted::{Action, Atom, Declaration, Formula, Typed};
use questlab_pddl::{Diagnostic, Error, Model};

struct Encoder<'m> {
    /// At the start of the story.
    manager: &'m Manager,
    model: Model,
    actions: IndexMap<String, Action>,
    /// The task of each quest that can open.
    tasks: IndexMap<usize, String>,
    built: HierarchyBuilder,
}

fn call(name: &str, arguments: &[Typed]) -> Atom {
    Atom::new(name, arguments.iter().map(|argument| &*argument.name))
}

fn declaration(name: &str, parameters: &[Typed]) -> Declaration {
    Declaration::new(name, parameters.iter().map(|one| (&*one.name, &*one.ty)))
}

impl Encoder<'_> {
    fn goal(&self, quest: &Quest, goal: usize) -> (Vec<Typed>, Formula) {
        self.model.lifted_query(&self.manager.library.queries[quest.goals[goal].query])
    }

    fn add_method(
        &mut self,
        name: &str,
        parameters: &[Typed],
        task: Atom,
        precondition: Vec<Formula>,
        subtasks: Vec<Atom>,
    ) {
        let head = declaration(&self.built.names.fresh(name), parameters);
        self.built.methods.push(Method { head, task, precondition, subtasks });
    }

    fn add_quest(&mut self, index: usize, goals: &[usize]) {
        let quest = &self.manager.library.quests[index];
        let name = self.tasks[&index].clone();
        let parameters = self.goal(quest, 0).0;
        let whole = call(&name, &parameters);
        for &goal in goals {
            let method = format!("{name}-ends-{}", quest.goals[goal].name);
            let condition = self.goal(quest, goal).1;
            self.add_method(&method, &parameters, whole.clone(), vec![condition], Vec::new());
        }
        // Only a quest with its own objects has steps that depend on its arguments.
        let passed = if quest.objects.is_empty() { &[] } else { &parameters[..] };
        let step = self.built.names.fresh(&format!("{name}-step"));
        let subtasks = vec![call(&step, passed), whole.clone()];
        self.add_method(&format!("{name}-goes-on"), &parameters, whole, Vec::new(), subtasks);
        self.built.tasks.extend([declaration(&name, &parameters), declaration(&step, passed)]);
        let scope = (!quest.objects.is_empty()).then(|| self.add_scope(&name, quest));
        for &operator in &quest.operators {
            self.add_step(&step, passed, scope.as_deref(), operator);
        }
    }

    /// The predicate that holds of a quest's own objects.
    fn add_scope(&mut self, task: &str, quest: &Quest) -> String {
        let scope = self.built.names.fresh(&format!("{task}-may-use"));
        self.built.world.predicate(Declaration::new(&scope, [("?thing", "object")]));
        for object in &quest.objects {
            self.built.world.fact(Atom::new(&scope, [&**object]));
        }
        scope
    }

    fn add_step(&mut self, step: &str, passed: &[Typed], scope: Option<&str>, operator: usize) {
        let library = &self.manager.library;
        let action = self.actions[&library.operators.keys()[operator]].clone();
        let own = &action.head.parameters;
        let mut parameters = [&own[..], &action.variables].concat();
        let first_passed = parameters.len();
        for parameter in passed {
            let name = fresh_variable(&parameter.name, parameters.iter().map(|one| &*one.name));
            parameters.push(Typed::new(&name, &parameter.ty));
        }
        let passed = &parameters[first_passed..];
        let (mut precondition, subtask) = match &library.operators[operator].compound {
            Some(compound) => {
                let arguments =
                    compound.arguments.iter().map(|&position| &*parameters[position].name);
                (action.precondition, Atom::new(&self.tasks[&compound.quest], arguments))
            }
            None => (Vec::new(), call(&action.head.name, own)),
        };
        if let Some(scope) = scope {
            for Typed { name, .. } in own {
                let is_argument =
                    passed.iter().map(|one| Formula::Equal([name.clone(), one.name.clone()]));
                let is_listed = Formula::Atom(Atom::new(scope, [&**name]));
                precondition
                    .push(Formula::Or([is_listed].into_iter().chain(is_argument).collect()));
            }
        }
        let method = format!("{step}-{}", action.head.name);
        self.add_method(&method, &parameters, call(step, passed), precondition, vec![subtask]);
    }
}

impl Library {
    /// The domain and problem text of one HDDL task. Its plans are the stories in which each quest
    /// ends as it does for this player under the manager, or in a way that they would prefer.
    pub fn hddl(&self, scores: Scores) -> Result<[String; 2], Error> {
        let (manager, events) = &Manager::start(self, scores)?;
        let library = &*self.definitions;
        let first = manager
            .first_goal(events)
            .ok_or_else(|| Diagnostic::error("for this player the story starts in a dead end"))?;
        let story = [events.clone(), manager.clone().follow_story(|_| {})?].concat();
        // A goal is on offer if the player likes it no less than one that their own story reaches.
        let goals_of = |index: usize| {
            let (name, quest) = library.quests.get_index(index).expect("a quest of this library");
            let order = &quest.orders[manager.order_for(index)].goals[..];
            let is_reached = |&goal: &usize| {
                story.iter().any(|event| {
                    matches!(event, Event::Finished { quest: ended, goal: Some(reached), .. }
                        if ended == name && *reached == quest.goals[goal].name)
                })
            };
            order.iter().rposition(is_reached).map_or(order, |last| &order[..=last])
        };
        let endings = goals_of(self.root);
        let endings = &endings[endings.iter().position(|&goal| goal == first).unwrap_or(0)..];

        let model = manager.world();
        let mut built = HierarchyBuilder::new(&model);
        let quests = library.quests_from(self.root);
        let task = |&quest: &usize| {
            (quest, built.names.fresh(&format!("quest-{}", library.quests.keys()[quest])))
        };
        let tasks: IndexMap<_, _> = quests.iter().map(task).collect();
        built.root.push(Atom::new(&tasks[0], []));
        let actions: IndexMap<_, _> =
            model.actions().into_iter().map(|action| (action.head.name.clone(), action)).collect();
        let used: IndexSet<_> =
            quests.iter().flat_map(|&quest| &library.quests[quest].operators).collect();
        for (index, (name, operator)) in library.operators.iter().enumerate() {
            if operator.compound.is_none() && used.contains(&index) {
                built.action(actions[name].clone());
            }
        }
        let mut encoder = Encoder { manager, model, actions, tasks, built };
        for quest in quests {
            encoder.add_quest(quest, if quest == self.root { endings } else { goals_of(quest) });
        }
        // It says nothing new, and guides the planners that look only at the problem's goal.
        if let [ending] = *endings {
            let goal = encoder.goal(&library.quests[self.root], ending).1;
            encoder.built.world.goal(goal);
        }
        encoder.built.write()
    }
}
