//! One search, which solves each task only once from each state.
//!
//! An *item* is a method that has got so far. When it comes to a compound task, it waits at a *call*
//! of that task, and goes on with each *answer*: the arguments and the state that the task can end
//! with. So recursion of any kind ends, and once no item is left there is no plan.

use super::cheapest::Cheapest;
use super::order::Order;
use super::progression::{GoOn, Progression};
use indexmap::IndexSet;
use questlab_pddl::hash::BuildWordHasher;
use questlab_pddl::hierarchy::{Callee, Decomposition, DecompositionNode, Refinement, TaskId};
use questlab_pddl::lifted::{ActionId, ObjectId};

type Set<T> = IndexSet<T, BuildWordHasher>;

/// The initial network's.
pub(super) const ROOT_CALL: u32 = 0;
const FIRST_ANSWERS: usize = 32;
const BYTES_PER_ITEM: usize = 200;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Item {
    call: u32,
    rule: u32,
    position: u32,
    state: u32,
    binding: Box<[ObjectId]>,
    /// False while the conditions at its position have answers that are not yet items.
    has_arrived: bool,
    /// How often it has been put back to be asked for more answers.
    widenings: u8,
}

impl Item {
    fn place(&self) -> (usize, usize) {
        (self.rule as usize, self.position as usize)
    }

    fn most_answers(&self) -> usize {
        FIRST_ANSWERS.saturating_mul(8_usize.saturating_pow(self.widenings.into()))
    }

    fn widened(&self) -> Self {
        Self {
            widenings: self.widenings + 1,
            ..self.clone()
        }
    }

    /// The item after its subtask.
    fn advanced(&self, state: u32, binding: Vec<ObjectId>) -> Self {
        Self {
            position: self.position + 1,
            state,
            binding: binding.into(),
            has_arrived: false,
            widenings: 0,
            ..*self
        }
    }
}

/// How an item was first reached: from which one, and by what.
#[derive(Clone)]
enum Origin {
    Start,
    /// With its cost.
    Action(u32, ActionId, Box<[ObjectId]>, f64),
    /// With the item that ended the subtask.
    Answer(u32, u32),
}

#[derive(Default)]
struct Call {
    waiting: Vec<u32>,
    /// The items that have ended it, each in another way.
    answers: Vec<u32>,
}

pub(super) struct Chart<'t> {
    items: Set<Item>,
    origins: Vec<Origin>,
    /// Each is a task, a state and arguments.
    call_keys: Set<(TaskId, u32, Vec<ObjectId>)>,
    calls: Vec<Call>,
    /// Each is a call, a state and arguments.
    answers: Set<(u32, u32, Vec<ObjectId>)>,
    agenda: Agenda<'t>,
}

/// The items that are yet to be taken up.
pub(super) enum Agenda<'t> {
    Greedy(Order<'t>),
    Cheapest(Cheapest),
}

/// Where a method stands.
pub(super) struct Stop {
    pub(super) position: usize,
    pub(super) state: u32,
    pub(super) binding: Vec<ObjectId>,
}

pub(super) enum Step {
    Going,
    Solved(Decomposition),
    Exhausted,
}

impl<'t> Chart<'t> {
    pub(super) fn new(moves: &Progression<'_>, agenda: Agenda<'t>, go_on: &mut GoOn<'_>) -> Self {
        let mut chart = Self {
            items: Set::default(),
            origins: Vec::new(),
            call_keys: Set::from_iter([(TaskId::new(usize::MAX), 0, Vec::new())]),
            calls: vec![Call::default()],
            answers: Set::default(),
            agenda,
        };
        chart.begin(
            moves,
            ROOT_CALL,
            moves.root(),
            &[],
            Progression::START,
            go_on,
        );
        chart
    }

    pub(super) fn generated(&self) -> usize {
        self.items.len()
    }

    /// Its guide's, since the last call.
    pub(super) fn take_effort(&mut self) -> u64 {
        match &mut self.agenda {
            Agenda::Greedy(order) => std::mem::take(&mut order.effort),
            Agenda::Cheapest(_) => 0,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        BYTES_PER_ITEM * self.items.len()
    }

    /// A call's task, state and arguments.
    pub(super) fn call(&self, call: u32) -> &(TaskId, u32, Vec<ObjectId>) {
        &self.call_keys[call as usize]
    }

    /// The call that an item which was taken up has made.
    pub(super) fn call_of(&self, task: TaskId, state: u32, arguments: Vec<ObjectId>) -> u32 {
        self.call_keys
            .get_index_of(&(task, state, arguments))
            .expect("the call was made") as u32
    }

    pub(super) fn is_answered(&self, call: u32) -> bool {
        !self.calls[call as usize].answers.is_empty()
    }

    /// The first item that got as far as a rule ever does in a call.
    pub(super) fn furthest(&self, call: u32, rule: usize) -> Option<Stop> {
        let own = self
            .items
            .iter()
            .filter(|item| item.call == call && item.place().0 == rule && item.has_arrived);
        let item = own.rev().max_by_key(|item| item.position)?;
        Some(Stop {
            position: item.position as usize,
            state: item.state,
            binding: item.binding.to_vec(),
        })
    }

    fn add(&mut self, moves: &Progression<'_>, item: Item, origin: &Origin) {
        let Item { call, state, .. } = item;
        let place = item.place();
        let (number, is_new) = self.items.insert_full(item);
        if is_new {
            self.origins.push(origin.clone());
        }
        match &mut self.agenda {
            Agenda::Greedy(order) if is_new => {
                let before = match origin {
                    Origin::Start => None,
                    Origin::Action(before, ..) | Origin::Answer(before, _) => {
                        Some(*before as usize)
                    }
                };
                order.push(moves, state, before, call == ROOT_CALL);
            }
            Agenda::Greedy(_) => {}
            Agenda::Cheapest(costs) => {
                let inside = match *origin {
                    Origin::Start => 0.0,
                    Origin::Action(before, .., cost) => costs.inside(before) + cost,
                    Origin::Answer(before, end) => costs.inside(before) + costs.inside(end),
                };
                if costs.reach(number as u32, call, place, inside) {
                    self.origins[number] = origin.clone();
                }
            }
        }
    }

    /// Adds an item for each way in which this one meets the conditions at its position.
    fn arrive(
        &mut self,
        moves: &Progression<'_>,
        item: Item,
        origin: &Origin,
        go_on: &mut GoOn<'_>,
    ) {
        let answers = moves.arrive(
            item.place(),
            &item.binding,
            item.state,
            item.most_answers(),
            go_on,
        );
        for binding in answers.bindings {
            self.add(
                moves,
                Item {
                    binding: binding.into(),
                    has_arrived: true,
                    widenings: 0,
                    ..item
                },
                origin,
            );
        }
        if answers.has_more {
            self.add(moves, item.widened(), origin);
        }
    }

    fn act(
        &mut self,
        moves: &mut Progression<'_>,
        number: u32,
        action: ActionId,
        go_on: &mut GoOn<'_>,
    ) {
        let item = self.items[number as usize].clone();
        let arguments = moves.arguments(item.place(), &item.binding);
        let answers = moves.instances(action, arguments, item.state, item.most_answers(), go_on);
        for instance in answers.bindings {
            if let Some(binding) = moves
                .resume(item.place(), &item.binding, &instance)
                .filter(|_| go_on())
                && let Some((state, cost)) = moves.apply(action, &instance, item.state)
            {
                let next = item.advanced(state, binding);
                self.arrive(
                    moves,
                    next,
                    &Origin::Action(number, action, instance.into(), cost),
                    go_on,
                );
            }
        }
        if answers.has_more {
            self.add(
                moves,
                item.widened(),
                &self.origins[number as usize].clone(),
            );
        }
    }

    fn begin(
        &mut self,
        moves: &Progression<'_>,
        call: u32,
        rule: usize,
        arguments: &[ObjectId],
        state: u32,
        go_on: &mut GoOn<'_>,
    ) {
        if let Some(binding) = moves.open(rule, arguments) {
            let item = Item {
                call,
                rule: rule as u32,
                position: 0,
                state,
                binding: binding.into(),
                has_arrived: false,
                widenings: 0,
            };
            self.arrive(moves, item, &Origin::Start, go_on);
        }
    }

    fn resume(&mut self, moves: &Progression<'_>, waiting: u32, answer: u32, go_on: &mut GoOn<'_>) {
        let item = &self.items[waiting as usize];
        let end = &self.items[answer as usize];
        if let Some(binding) = moves.resume(
            item.place(),
            &item.binding,
            &moves.arguments(end.place(), &end.binding),
        ) {
            let next = item.advanced(end.state, binding);
            self.arrive(moves, next, &Origin::Answer(waiting, answer), go_on);
        }
    }

    /// Takes up one item. If `go_on` says no, the chart is left incomplete.
    pub(super) fn step(&mut self, moves: &mut Progression<'_>, go_on: &mut GoOn<'_>) -> Step {
        let next = match &mut self.agenda {
            Agenda::Greedy(order) => order.pop(),
            Agenda::Cheapest(costs) => costs.pop(),
        };
        let Some(number) = next else {
            return Step::Exhausted;
        };
        let item = self.items[number as usize].clone();
        let arguments = moves.arguments(item.place(), &item.binding);
        match moves.next(item.place()) {
            _ if !item.has_arrived => {
                self.arrive(moves, item, &self.origins[number as usize].clone(), go_on)
            }
            Some(Callee::Action(action)) => self.act(moves, number, action, go_on),
            Some(Callee::Task(task)) => {
                let (call, is_new) =
                    self.call_keys
                        .insert_full((task, item.state, arguments.clone()));
                self.calls.resize_with(self.call_keys.len(), Call::default);
                self.calls[call].waiting.push(number);
                if is_new && let Agenda::Cheapest(costs) = &mut self.agenda {
                    costs.call(Callee::Task(task));
                }
                for &rule in moves.rules_of(task).iter().filter(|_| is_new) {
                    self.begin(moves, call as u32, rule, &arguments, item.state, go_on);
                }
                for answer in self.calls[call].answers.clone() {
                    self.resume(moves, number, answer, go_on);
                }
            }
            None if item.call == ROOT_CALL && moves.open_goals(item.state) == 0 => {
                return Step::Solved(self.plan(moves, number));
            }
            None if self.answers.insert((item.call, item.state, arguments)) => {
                self.calls[item.call as usize].answers.push(number);
                for waiting in self.calls[item.call as usize].waiting.clone() {
                    self.resume(moves, waiting, number, go_on);
                }
            }
            None => {}
        }
        Step::Going
    }

    /// The tree under the item that ended the initial network, in preorder.
    fn plan(&self, moves: &Progression<'_>, end: u32) -> Decomposition {
        let mut nodes: Vec<DecompositionNode> = Vec::new();
        let root = Origin::Answer(end, end);
        let mut open = vec![(&root, None::<usize>)];
        while let Some((origin, parent)) = open.pop() {
            let id = nodes.len();
            if let Some(parent) = parent {
                nodes[parent].children.push(id);
            }
            let (refinement, arguments) = match *origin {
                Origin::Start => unreachable!("a start is never put on the list"),
                Origin::Action(_, action, ref arguments, _) => {
                    (Refinement::Action(action), arguments.to_vec())
                }
                Origin::Answer(_, mut last) => {
                    let end = &self.items[last as usize];
                    // The origins lead back through the subtasks, so the first ends up on top.
                    while let origin @ (Origin::Action(before, ..) | Origin::Answer(before, _)) =
                        &self.origins[last as usize]
                    {
                        open.push((origin, Some(id)));
                        last = *before;
                    }
                    (
                        moves.refinement(end.rule as usize),
                        moves.arguments(end.place(), &end.binding),
                    )
                }
            };
            nodes.push(DecompositionNode {
                refinement,
                arguments,
                children: Vec::new(),
            });
        }
        Decomposition { nodes }
    }
}
