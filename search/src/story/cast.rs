//! Characters who act by themselves, between the steps of a player.
//!
//! What they do depends on the state alone, so a saved game, a check and a playtest all meet the same characters.

use super::reasoner::Reasoner;
use super::task::{GoalId, StoryTask};
use super::teller::unless_stopped;
use crate::planner::{Config, Limits, Outcome, solve};
use indexmap::IndexMap;
use questlab_pddl::lifted::{ObjectId, Query};
use questlab_pddl::{Diagnostic, Error, Model};
use questlab_task::{GroundOptions, OpId, State, Task};
use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

/// A shortest plan, so that a character who plans afresh at each turn still gets there.
const SEARCH: &str = "astar,hmax,unit-costs";
/// What a character may spend on a plan, and on one reason.
const MAX_EXPANSIONS: u64 = 20_000;
const REASON_BUDGET: u64 = 2_000;
/// The most answers that are remembered, and the most states of a game that is written out.
const MAX_REMEMBERED: usize = 100_000;
const MAX_STATES: usize = 20_000;

/// A step that a character takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Act {
    /// The step.
    pub op: OpId,
    /// Whose turn it was.
    pub character: ObjectId,
    /// What it is after.
    pub goal: GoalId,
}

/// A story in which a player takes the steps that are its own, or are nobody's.
pub struct Cast {
    story: StoryTask,
    is_players: Vec<bool>,
    /// The steps of each character that the player has no part in.
    own_steps: BTreeMap<ObjectId, Vec<OpId>>,
    turns: Mutex<HashMap<(State, ObjectId), Option<Act>>>,
    objections: Mutex<HashMap<(State, OpId), Option<ObjectId>>>,
}

impl std::fmt::Debug for Cast {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cast").finish_non_exhaustive()
    }
}

fn remembered<K: std::hash::Hash + Eq, V: Copy>(
    memory: &Mutex<HashMap<K, V>>,
    key: K,
    find: impl FnOnce() -> V,
) -> V {
    let lock = || memory.lock().expect("no holder panics");
    let known = lock().get(&key).copied();
    known.unwrap_or_else(|| {
        let value = find();
        let mut memory = lock();
        if memory.len() >= MAX_REMEMBERED {
            memory.clear();
        }
        memory.insert(key, value);
        value
    })
}

impl Cast {
    /// Grounds a story, and with it the queries. Without a `player`, every step with `:agents` is a character's.
    pub fn ground(
        model: &Model,
        queries: &[Query],
        player: Option<ObjectId>,
        options: &GroundOptions,
    ) -> Result<Self, Error> {
        let takes_goal = |ty| Some(ty) == model.expression_type();
        if let Some(action) = model
            .actions
            .iter()
            .find(|it| it.is_event() || it.parameters.iter().any(|it| takes_goal(it.ty)))
        {
            let refusal = Diagnostic::unsupported(
                "a world with a player cannot have an `:axiom`, or a parameter that stands for a goal",
            );
            return Err(refusal
                .at(model.locate(action.span))
                .with_help("write a derived predicate, or an action for each goal")
                .into());
        }
        let story = StoryTask::ground_for(model, queries, player, options)?;
        let mut is_players = Vec::new();
        let mut own_steps = BTreeMap::<_, Vec<_>>::new();
        for op in (0..story.agents.len()).map(OpId::new) {
            let step = story.task().ground_action(op);
            let agents = model.actions[step.action.index()].agents_under(&step.arguments);
            is_players.push(agents.is_empty() || player.is_some_and(|it| agents.contains(&it)));
            for agent in agents.into_iter().filter(|_| !is_players[op.index()]) {
                own_steps.entry(agent).or_default().push(op);
            }
        }
        Ok(Self {
            story,
            is_players,
            own_steps,
            turns: Mutex::default(),
            objections: Mutex::default(),
        })
    }

    /// The ground story. Its first queries are the caller's.
    pub fn story(&self) -> &StoryTask {
        &self.story
    }

    /// Whether a step is for the player to take.
    pub fn is_players(&self, op: OpId) -> bool {
        self.is_players[op.index()]
    }

    /// Whether such a step needs a character's consent too.
    pub fn needs_consent(&self, op: OpId) -> bool {
        !self.story.agents(op).is_empty()
    }

    /// The first character who finds no reason for one of these steps.
    fn first_objector(
        &self,
        reasoner: &mut Reasoner<'_>,
        state: &State,
        steps: &[OpId],
    ) -> Option<ObjectId> {
        let found = unless_stopped(reasoner.first_unexplained(state, steps, REASON_BUDGET));
        let found = found.expect("it has no events").expect("it has no limits");
        found.map(|((_, _, character), _)| character)
    }

    /// A character who has no reason to consent to a step of the player's, which applies.
    pub fn objector(&self, state: &State, op: OpId) -> Option<ObjectId> {
        let find = || {
            self.first_objector(
                &mut Reasoner::new(&self.story, &Limits::default()),
                state,
                &[op],
            )
        };
        self.needs_consent(op)
            .then(|| remembered(&self.objections, (state.clone(), op), find))?
    }

    /// The first step towards the first of its goals that a character can reach by steps of its own, all with reasons.
    fn turn(&self, state: &State, character: ObjectId) -> Option<Act> {
        let steps = &self.own_steps[&character];
        let config: Config = SEARCH.parse().expect("it is well formed");
        let mut limits = Limits::default();
        limits.max_expansions = Some(MAX_EXPANSIONS);
        let towards = |&goal: &GoalId| {
            let condition = &Some(&self.story.goals[goal])
                .filter(|it| it.is_held(state.view()))?
                .condition;
            (!condition.holds(state.view())).then_some(())?;
            let own = self.story.motivated.part(steps, state.view(), condition);
            let Outcome::Solved(plan) = solve(&own, &config, &limits).ok()?.outcome else {
                return None;
            };
            let plan: Vec<_> = plan.steps.iter().map(|it| steps[it.index()]).collect();
            let unlimited = Limits::default();
            let mut reasoner = Reasoner::new(&self.story, &unlimited);
            self.first_objector(&mut reasoner, state, &plan)
                .is_none()
                .then_some(())?;
            let is_for_goal = reasoner
                .pursuit(goal)
                .finished_after(state, &plan)
                .ok()?
                .is_some();
            let goal = if is_for_goal {
                goal
            } else {
                reasoner.witness(state, plan[0], character).goal
            };
            Some(Act {
                op: plan[0],
                character,
                goal,
            })
        };
        self.story
            .intentions
            .get(&character)?
            .iter()
            .find_map(towards)
    }

    /// Each character, in the order of their declaration, takes at most one step.
    pub fn react(&self, state: &mut State) -> Vec<Act> {
        let mut acts = Vec::new();
        for &character in self.own_steps.keys() {
            let act = remembered(&self.turns, (state.clone(), character), || {
                self.turn(state, character)
            });
            act.inspect(|it| self.story.task().apply(state, it.op));
            acts.extend(act);
        }
        acts
    }

    /// The game as the player has it for so many steps: a task in which a step also has the effects of the acts that
    /// follow it. With it come those acts, by operator.
    pub fn as_game(
        &self,
        max_steps: u32,
        options: &GroundOptions,
    ) -> Result<(Task, Vec<Vec<Act>>), Error> {
        let task = self.story.task();
        let mut depths = IndexMap::from([(task.initial_state(), 0)]);
        let mut moves = vec![Vec::new(); task.operators().len()];
        let mut is_plain: Vec<_> = (0..moves.len())
            .map(|it| self.is_players[it] && !self.needs_consent(OpId::new(it)))
            .collect();
        let mut applicable = Vec::new();
        for from in 0.. {
            let Some((state, depth)) = depths
                .get_index(from)
                .map(|(state, &depth)| (state.clone(), depth))
            else {
                break;
            };
            if options.is_over() {
                return Err(Diagnostic::out_of_time().into());
            } else if depths.len() > MAX_STATES {
                return Err(Diagnostic::unsupported(format!("a world with characters can be played by personas only if it has up to {MAX_STATES} states")).into());
            } else if depth == max_steps || task.goal().holds(state.view()) {
                continue;
            }
            task.applicable(state.view(), &mut applicable);
            for &op in applicable
                .iter()
                .filter(|&&op| self.is_players(op) && self.objector(&state, op).is_none())
            {
                let mut next = state.clone();
                task.apply(&mut next, op);
                let acts = if task.goal().holds(next.view()) {
                    Vec::new()
                } else {
                    self.react(&mut next)
                };
                is_plain[op.index()] &= acts.is_empty();
                let entry = depths.entry(next);
                moves[op.index()].push((from, entry.index(), acts));
                entry.or_insert(depth + 1);
            }
        }
        let mut steps = Vec::new();
        let mut all_acts = Vec::new();
        for (op, own) in (0..).map(OpId::new).zip(moves) {
            if is_plain[op.index()] {
                steps.push((op, None));
                all_acts.push(Vec::new());
                continue;
            }
            for (from, to, acts) in own {
                steps.push((
                    op,
                    Some([from, to].map(|it| depths.get_index(it).expect("it was listed").0)),
                ));
                all_acts.push(acts);
            }
        }
        Ok((task.with_transitions(&steps), all_acts))
    }
}
