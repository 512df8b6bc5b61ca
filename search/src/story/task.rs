//! A story, grounded: who must consent to each operator, which operators are events, and what characters may want.

use bitvec::vec::BitVec;
use questlab_pddl::lifted::{
    Atom, AttitudeKind, Formula, GroundAtom, ObjectId, Query, SymbolId, Term,
};
use questlab_pddl::{Diagnostic, Error, MAX_EVENTS, Model, lifted};
use questlab_task::{Condition, FactId, GroundOptions, Literal, OpId, State, StateRef, Task, Test};
use std::collections::HashMap;

/// A position among the attitudes that can come to hold.
pub type GoalId = usize;

/// What a character may intend, or may delegate.
#[derive(Clone)]
pub(super) struct Goal {
    pub(super) character: ObjectId,
    /// The fact that the character has this attitude. `None` if it always has.
    pub(super) attitude: Option<Literal>,
    /// That fact, and the goal.
    pub(super) condition: Condition,
    /// The literals from which a chain of links could lead to it. Empty if any could.
    leads: BitVec,
}

/// A step or an event, with the states around it.
pub(super) struct Happening {
    pub(super) op: OpId,
    pub(super) before: State,
    pub(super) after: State,
}

/// A ground story.
#[derive(Clone)]
pub struct StoryTask {
    model: Model,
    task: Task,
    /// The same, where a step also needs its characters to intend something that it could serve.
    pub(super) motivated: Task,
    pub(super) agents: Vec<Vec<ObjectId>>,
    pub(super) events: Vec<OpId>,
    pub(super) goals: Vec<Goal>,
    /// The fact of each goal.
    atoms: Vec<GroundAtom>,
    pub(super) intentions: HashMap<ObjectId, Vec<GoalId>>,
    pub(super) delegations: HashMap<Literal, GoalId>,
    /// By operator, the literals that it may need, and those that it may make true.
    may_need: Vec<Vec<Literal>>,
    pub(super) may_make: Vec<Vec<Literal>>,
    /// By literal, the operators that may need it.
    pub(super) readers: Vec<Vec<OpId>>,
    /// Those that may make it true, and the delegations whose goals have it.
    makers: Vec<Vec<OpId>>,
    orders: Vec<Vec<Literal>>,
}

/// Whether a literal is one by which a condition holds. Every part of a disjunction that holds counts.
pub(super) fn supports(literal: Literal, condition: &Condition, state: StateRef<'_>) -> bool {
    let in_test = |test: &Test| match test {
        Test::Any(options) => options
            .iter()
            .any(|it| it.holds(state) && supports(literal, it, state)),
        Test::Compare(_) => false,
    };
    condition.literals().contains(&literal) || condition.tests().iter().any(in_test)
}

impl Goal {
    /// That a literal holds, for a character who always intends it.
    pub(super) fn of_literal(character: ObjectId, literal: Literal) -> Self {
        let condition = Condition::default()
            .with_literal(literal)
            .expect("one literal can hold");
        Self {
            character,
            attitude: None,
            condition,
            leads: BitVec::new(),
        }
    }

    pub(super) fn is_held(&self, state: StateRef<'_>) -> bool {
        self.attitude.is_none_or(|it| state.satisfies(it))
    }

    fn is_true(&self, state: StateRef<'_>) -> bool {
        let is_met =
            |&literal: &Literal| state.satisfies(literal) || Some(literal) == self.attitude;
        self.condition.literals().iter().all(is_met)
            && self.condition.tests().iter().all(|it| it.holds(state))
    }

    pub(super) fn comes_true(&self, happening: &Happening) -> bool {
        self.is_true(happening.after.view()) && !self.is_true(happening.before.view())
    }

    pub(super) fn literals(&self) -> Vec<Literal> {
        let mut literals = Vec::new();
        self.condition.for_each_literal(&mut |it| {
            literals.extend(Some(it).filter(|_| Some(it) != self.attitude))
        });
        literals
    }

    pub(super) fn may_follow_from(&self, literal: Literal) -> bool {
        self.leads.is_empty() || self.leads[literal.index()]
    }

    /// Whether the literals of operators cannot show what brings it about.
    pub(super) fn is_opaque(&self) -> bool {
        self.leads.is_empty()
    }
}

impl Happening {
    pub(super) fn made(&self) -> Vec<Literal> {
        let [before, after] = [&self.before, &self.after].map(State::view);
        let mut made = Vec::new();
        for (word, (old, new)) in before
            .fact_words()
            .iter()
            .zip(after.fact_words())
            .enumerate()
        {
            let mut changed = old ^ new;
            while changed != 0 {
                let fact = FactId::new(64 * word + changed.trailing_zeros() as usize);
                made.push(Literal::new(fact, after.holds(fact)));
                changed &= changed - 1;
            }
        }
        made
    }
}

/// For each attitude's predicate, a query for the bindings under which it and its goal can both hold.
fn attitude_queries(model: &Model) -> Vec<(SymbolId, AttitudeKind, Query)> {
    let query = |(index, signature): (usize, &lifted::Signature)| {
        let attitude = signature.attitude.as_ref()?;
        let atom = Atom::new(
            SymbolId::new(index),
            (0..signature.parameters.len()).map(Term::Variable),
        );
        let query = Query {
            variables: signature.parameters.clone(),
            condition: Formula::And(vec![Formula::Atom(atom), attitude.goal.clone()?]),
            ..Query::of_value(lifted::Expression::Number(1.0), signature.span)
        };
        Some((SymbolId::new(index), attitude.kind, query))
    };
    model
        .predicates
        .values()
        .enumerate()
        .filter_map(query)
        .collect()
}

impl StoryTask {
    /// Grounds a story.
    pub fn ground(model: &Model, options: &GroundOptions) -> Result<Self, Error> {
        Self::ground_for(model, &[], None, options)
    }

    /// The same with a caller's queries, and for a player, who needs no reasons.
    pub(super) fn ground_for(
        model: &Model,
        further: &[Query],
        player: Option<ObjectId>,
        options: &GroundOptions,
    ) -> Result<Self, Error> {
        model.check_for_stories()?;
        let model = model.with_goals_written_out()?.into_owned();
        let attitudes = attitude_queries(&model);
        let queries: Vec<_> = further
            .iter()
            .chain(attitudes.iter().map(|it| &it.2))
            .cloned()
            .collect();
        // A step that leads nowhere near the goal may still be what a character means to do.
        let task = Task::ground(&model, &queries, &options.for_playtesting().with_stories())?;
        let mut story = Self::without_goals(model, task);
        story
            .agents
            .iter_mut()
            .for_each(|own| own.retain(|&it| Some(it) != player));
        let model = &story.model;
        let task = &story.task;
        let facts: HashMap<_, _> = task.facts().iter().zip((0..).map(FactId::new)).collect();
        for ((symbol, kind, _), instances) in
            attitudes.into_iter().zip(&task.queries()[further.len()..])
        {
            for instance in instances {
                let objects = task
                    .arguments_of(instance)
                    .into_iter()
                    .filter_map(|it| model.object_named(it));
                let atom = GroundAtom {
                    symbol,
                    objects: objects.collect(),
                };
                let attitude = facts.get(&atom).map(|&fact| Literal::new(fact, true));
                let character = atom.objects[0];
                match kind {
                    AttitudeKind::Intends => story
                        .intentions
                        .entry(character)
                        .or_default()
                        .push(story.goals.len()),
                    AttitudeKind::Delegated => story
                        .delegations
                        .extend(attitude.map(|it| (it, story.goals.len()))),
                }
                story.goals.push(Goal {
                    character,
                    attitude,
                    condition: instance.condition().clone(),
                    leads: BitVec::new(),
                });
                story.atoms.push(atom);
            }
        }
        story.find_leads(options)?;
        story.require_motives();
        Ok(story)
    }

    fn without_goals(model: Model, task: Task) -> Self {
        let mut story = Self {
            motivated: task.clone(),
            agents: Vec::new(),
            events: Vec::new(),
            goals: Vec::new(),
            atoms: Vec::new(),
            intentions: HashMap::new(),
            delegations: HashMap::new(),
            may_need: Vec::new(),
            may_make: Vec::new(),
            readers: vec![Vec::new(); 2 * task.fact_count()],
            makers: vec![Vec::new(); 2 * task.fact_count()],
            orders: vec![Vec::new(); 2 * task.fact_count()],
            model,
            task,
        };
        for (op, operator) in (0..).map(OpId::new).zip(story.task.operators()) {
            let action = &story.model.actions[operator.action().index()];
            story
                .agents
                .push(action.agents_under(&story.task.ground_action(op).arguments));
            story.events.extend(action.is_event().then_some(op));
            let mut needs = Vec::new();
            let mut makes = operator.literals().to_vec();
            operator
                .precondition()
                .for_each_literal(&mut |it| needs.push(it));
            for effect in operator.effects() {
                effect
                    .condition()
                    .for_each_literal(&mut |it| needs.push(it));
                makes.extend(effect.literals());
            }
            needs.sort_unstable();
            needs.dedup();
            needs
                .iter()
                .for_each(|it| story.readers[it.index()].push(op));
            // What it needs in any case holds already.
            makes.retain(|it| !operator.precondition().literals().contains(it));
            makes
                .iter()
                .for_each(|it| story.makers[it.index()].push(op));
            story.may_need.push(needs);
            story.may_make.push(makes);
        }
        story
    }

    /// The same world, in which nobody needs a reason.
    pub(super) fn without_consent(&self) -> Self {
        Self {
            agents: vec![Vec::new(); self.agents.len()],
            motivated: self.task.clone(),
            ..self.clone()
        }
    }

    /// The same world, in which one intention explains nothing. Its stories are this one's too.
    pub(super) fn without_goal(&self, goal: GoalId) -> Self {
        let mut story = Self {
            motivated: self.task.clone(),
            ..self.clone()
        };
        story
            .intentions
            .values_mut()
            .for_each(|own| own.retain(|&it| it != goal));
        story.require_motives();
        story
    }

    /// The literals from which a chain of links could lead to a goal: through its character's steps and events, as far
    /// as those are usable, and through delegations.
    pub(super) fn leads_to(&self, goal: &Goal, is_usable: impl Fn(OpId) -> bool) -> BitVec {
        let mut leads = BitVec::repeat(false, self.makers.len());
        let mut is_done: BitVec = BitVec::repeat(false, self.agents.len());
        let mut agenda = goal.literals();
        while let Some(literal) = agenda.pop() {
            if leads.replace(literal.index(), true) {
                continue;
            }
            agenda.extend(&self.orders[literal.index()]);
            for &op in &self.makers[literal.index()] {
                if !is_done.replace(op.index(), true)
                    && self.may_carry(op, goal.character)
                    && is_usable(op)
                {
                    agenda.extend(
                        self.may_need[op.index()]
                            .iter()
                            .filter(|it| !leads[it.index()]),
                    );
                }
            }
        }
        leads
    }

    fn find_leads(&mut self, options: &GroundOptions) -> Result<(), Diagnostic> {
        for (&order, &goal) in &self.delegations {
            self.goals[goal]
                .literals()
                .iter()
                .for_each(|it| self.orders[it.index()].push(order));
        }
        for &id in self.intentions.values().flatten() {
            if options.is_over() {
                return Err(Diagnostic::out_of_time());
            }
            // No operator's literals show what it does to derived facts and to numbers.
            let mut is_opaque = !self.task.rules().is_empty();
            self.goals[id]
                .condition
                .for_each_comparison(&mut |_| is_opaque = true);
            if !is_opaque {
                self.goals[id].leads = self.leads_to(&self.goals[id], |_| true);
            }
        }
        Ok(())
    }

    fn require_motives(&mut self) {
        for (op, agents) in (0..).map(OpId::new).zip(&self.agents) {
            for agent in agents {
                let makes = &self.may_make[op.index()];
                let own = self
                    .intentions
                    .get(agent)
                    .into_iter()
                    .flatten()
                    .map(|&it| &self.goals[it]);
                let served = own.filter(|goal| {
                    goal.is_opaque() || makes.iter().any(|&it| goal.may_follow_from(it))
                });
                let lacks: Option<Vec<_>> =
                    served.map(|goal| Some(goal.attitude?.negated())).collect();
                if let Some(lacks) = lacks {
                    self.motivated.forbid(op, &lacks);
                }
            }
        }
    }

    /// The model, with the goals of its actions written out.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Its operators are the steps and the events.
    pub fn task(&self) -> &Task {
        &self.task
    }

    /// A task with every story among its plans, and at the same cost: its events are free, and nobody must take them.
    pub(crate) fn relaxed(&self) -> Task {
        self.motivated.with_costs(|op| {
            if self.is_event(op) {
                0.0
            } else {
                self.task.operator(op).least_cost()
            }
        })
    }

    /// The characters who must consent to a step.
    pub fn agents(&self, op: OpId) -> &[ObjectId] {
        &self.agents[op.index()]
    }

    /// A character's goal as PDDL.
    pub fn goal_text(&self, goal: GoalId) -> String {
        self.model
            .goal_text(&self.atoms[goal])
            .expect("it is an attitude's")
    }

    /// Whether an operator is an event, and no step.
    pub fn is_event(&self, op: OpId) -> bool {
        self.events.binary_search(&op).is_ok()
    }

    /// Whether a path of this character may go through an operator.
    pub(super) fn may_carry(&self, op: OpId, character: ObjectId) -> bool {
        self.agents(op).contains(&character) || self.is_event(op)
    }

    /// Whether a happening needs a literal: for its precondition, or for an effect that it has.
    pub(super) fn needs(&self, happening: &Happening, literal: Literal) -> bool {
        let operator = self.task.operator(happening.op);
        let state = happening.before.view();
        let mut fired = operator
            .effects()
            .iter()
            .map(|it| it.condition())
            .filter(|it| it.holds(state));
        supports(literal, operator.precondition(), state)
            || fired.any(|it| supports(literal, it, state))
    }

    fn happening(&self, before: &State, op: OpId) -> Happening {
        let mut after = before.clone();
        self.task.apply(&mut after, op);
        Happening {
            op,
            before: before.clone(),
            after,
        }
    }

    /// Adds the events from a state on. Each time it is the first that would change something.
    fn add_events(
        &self,
        mut state: State,
        happenings: &mut Vec<Happening>,
    ) -> Result<(), Diagnostic> {
        for _ in 0..=MAX_EVENTS {
            let due = self
                .events
                .iter()
                .filter(|&&op| self.task.operator(op).is_applicable(state.view()));
            let Some(event) = due
                .map(|&op| self.happening(&state, op))
                .find(|it| it.after != state)
            else {
                return Ok(());
            };
            state = event.after.clone();
            happenings.push(event);
        }
        let last = self
            .task
            .operator(happenings[happenings.len() - 1].op)
            .action();
        let endless = Diagnostic::error(format!("the axioms still fire after {MAX_EVENTS} events"));
        let place = self.model.locate(self.model.actions[last.index()].span);
        Err(endless
            .with_code("endless-axioms")
            .at(place)
            .with_help("an axiom should make its own context false, and no other should undo it"))
    }

    /// A step that applies, and then the events that it sets off.
    pub(super) fn happenings(&self, state: &State, op: OpId) -> Result<Vec<Happening>, Diagnostic> {
        let mut happenings = vec![self.happening(state, op)];
        if !self.events.is_empty() {
            self.add_events(happenings[0].after.clone(), &mut happenings)?;
        }
        Ok(happenings)
    }

    /// The state after those.
    pub fn after(&self, state: &State, op: OpId) -> Result<State, Diagnostic> {
        Ok(self
            .happenings(state, op)?
            .pop()
            .expect("it has the step")
            .after)
    }

    /// The states that these steps are taken in, and then the last.
    pub(super) fn states_along(
        &self,
        start: &State,
        steps: &[OpId],
    ) -> Result<Vec<State>, Diagnostic> {
        let mut states = vec![start.clone()];
        for (position, &op) in steps.iter().enumerate() {
            states.push(self.after(&states[position], op)?);
        }
        Ok(states)
    }

    /// The initial state, after its events.
    pub fn start(&self) -> Result<State, Diagnostic> {
        let mut events = Vec::new();
        self.add_events(self.task.initial_state(), &mut events)?;
        Ok(events
            .pop()
            .map_or_else(|| self.task.initial_state(), |it| it.after))
    }

    /// Replaces `out` with the steps that apply, and for which each character at least intends something that may fit.
    pub fn candidates(&self, state: StateRef<'_>, out: &mut Vec<OpId>) {
        self.motivated.applicable(state, out);
        out.retain(|&op| !self.is_event(op));
    }
}
