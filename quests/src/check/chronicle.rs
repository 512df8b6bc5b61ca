//! What the explored stories come to: dead ends, outcomes, and the ways from chapter to chapter.

use super::situation::{Move, Situation, Trail};
use crate::players::regions::Regions;
use crate::scores::TRAITS;
use crate::{CheckReport, DeadEnd, Event, Input, Library, Scores, Status, Story, StoryOutcome};
use indexmap::{IndexMap, IndexSet};

pub(crate) struct Chronicle<'l> {
    library: &'l Library,
    regions: &'l Regions,
    trails: Vec<Trail>,
    /// The outermost quest and its own sub-quests.
    main_quests: IndexSet<usize>,
    /// Their outcomes, after "start".
    chapters: IndexSet<String>,
    /// For each two chapters that follow each other, the least that was seen to lead there.
    branches: IndexMap<[usize; 2], Vec<String>>,
    /// For each quest and goal that was reached, the effects that it left undone.
    reached: IndexMap<(String, String), IndexSet<String>>,
    report: CheckReport,
}

impl<'l> Chronicle<'l> {
    pub(crate) fn new(library: &'l Library, regions: &'l Regions) -> Self {
        let mut main_quests = library.definitions.sub_quests(library.root);
        main_quests.insert(library.root);
        Self {
            library,
            regions,
            trails: Vec::new(),
            main_quests,
            chapters: ["start".into()].into(),
            branches: IndexMap::new(),
            reached: IndexMap::new(),
            report: CheckReport::default(),
        }
    }

    pub(crate) fn states(&self) -> usize {
        self.trails.len()
    }

    /// The number by which later trails name this one as their parent.
    pub(crate) fn keep(&mut self, trail: Trail) -> usize {
        self.trails.push(trail);
        self.trails.len() - 1
    }

    /// Takes the events out of a situation's manager.
    pub(crate) fn record(&mut self, situation: &mut Situation) {
        let quests = &self.library.definitions.quests;
        for moved in &situation.manager.asides.moves {
            self.report.note_detour(self.library, moved);
        }
        let mut failing = Vec::new();
        let mut last_act = None;
        for event in situation.manager.take_events() {
            self.report.coverage.over_budget |= event.is_over_budget();
            if matches!(event, Event::Acted { .. }) && failing.is_empty() {
                last_act = Some(event.clone());
            }
            let Event::Finished {
                quest,
                goal,
                missing,
                ..
            } = event
            else {
                continue;
            };
            if quests
                .get_index_of(&quest)
                .is_some_and(|quest| self.main_quests.contains(&quest))
            {
                let chapter = format!("{quest}: {}", goal.as_deref().unwrap_or("fails"));
                self.end_chapter(&mut situation.trail, chapter);
            }
            match goal {
                Some(goal) => self
                    .reached
                    .entry((quest, goal))
                    .or_default()
                    .extend(missing),
                None => failing.push(quest),
            }
        }
        self.report.coverage.over_budget |= situation.manager.status == Status::Unknown;
        if situation.manager.status == Status::DeadEnd {
            let dead_end = DeadEnd {
                stranded_by: last_act,
                ..self.dead_end(situation.trail, failing)
            };
            if !self
                .report
                .dead_ends
                .iter()
                .any(|known| known.covers(&dead_end))
            {
                self.report.dead_ends.push(dead_end);
            }
        }
    }

    /// The last move first.
    fn back_from(&self, last: Trail) -> impl Iterator<Item = Trail> {
        std::iter::successors(Some(last), |trail| Some(self.trails[trail.parent?]))
    }

    fn end_chapter(&mut self, trail: &mut Trail, name: String) {
        let branch = [trail.chapter, self.chapters.insert_full(name).0];
        let known = self.branches.get(&branch).map(Vec::len);
        if known != Some(0) {
            let causes = self.causes(*trail);
            if known.is_none_or(|known| causes.len() < known) {
                self.branches.insert(branch, causes);
            }
        }
        trail.chapter = branch[1];
    }

    /// What is out of the ordinary in one move.
    fn in_words(&self, trail: &Trail) -> Vec<String> {
        let name = |step| self.library.grounding.task.operator_name(step);
        let scores = self
            .regions
            .distinctions(&trail.scores, trail.read)
            .into_iter();
        let deed = match trail.made {
            Move::Wait | Move::Step(_) => None,
            Move::Outcome(step) => Some(format!("the outcome {}", name(step))),
            Move::Mishap(step) => Some(format!("the mishap {}", name(step))),
            Move::Deviation(step) => Some(format!("the step {} off the plan", name(step))),
            Move::Refuse { quest, .. } => Some(format!(
                "a refusal of the goal of {}",
                self.library.definitions.quests.keys()[quest]
            )),
        };
        scores
            .map(|score| format!("a player with {score}"))
            .chain(deed)
            .collect()
    }

    /// What has been out of the ordinary since the last chapter ended.
    fn causes(&self, last: Trail) -> Vec<String> {
        let mut trails: Vec<_> = self
            .back_from(last)
            .take_while(|trail| trail.chapter == last.chapter)
            .collect();
        trails.reverse();
        let mut causes = IndexSet::new();
        for trail in trails {
            causes.extend(self.regions.distinctions(&trail.scores, trail.read));
            causes.extend(match trail.made {
                Move::Wait | Move::Step(_) => None,
                Move::Outcome(step) => Some(self.library.grounding.task.operator_name(step)),
                Move::Mishap(step) | Move::Deviation(step) => {
                    Some(self.library.grounding.task.action_name(step).to_owned())
                }
                Move::Refuse { quest, .. } => Some(format!(
                    "refuses {}",
                    self.library.definitions.quests.keys()[quest]
                )),
            });
        }
        causes.into_iter().collect()
    }

    fn dead_end(&self, last: Trail, quests: Vec<String>) -> DeadEnd {
        let mut trails: Vec<_> = self.back_from(last).collect();
        trails.reverse();
        let causes: IndexSet<_> = trails
            .iter()
            .flat_map(|trail| self.in_words(trail))
            .collect();
        // Nothing read a trait before it was settled, so it may as well be so from the start.
        for trail in &mut trails {
            trail.scores.0[..TRAITS].copy_from_slice(&last.scores.0[..TRAITS]);
        }
        let name = |step| self.library.grounding.task.operator_name(step);
        let scores = trails[0].scores.differences(&Scores::default());
        let story = Story {
            scores,
            inputs: Vec::new(),
        };
        let mut found = DeadEnd {
            quests,
            outcomes: Vec::new(),
            stranded_by: None,
            causes: causes.into_iter().collect(),
            mishaps: Vec::new(),
            deviations: Vec::new(),
            story,
        };
        for (before, trail) in trails.iter().zip(&trails[1..]) {
            let scores = trail.scores.differences(&before.scores);
            found
                .story
                .inputs
                .extend((!scores.is_empty()).then_some(Input::Scores { scores }));
            found.story.inputs.extend(match trail.made {
                Move::Wait => None,
                Move::Refuse { quest, .. } => Some(Input::Refuse {
                    quest: Some(self.library.definitions.quests.keys()[quest].clone()),
                }),
                Move::Step(step)
                | Move::Outcome(step)
                | Move::Mishap(step)
                | Move::Deviation(step) => Some(Input::Event { action: name(step) }),
            });
            match trail.made {
                Move::Outcome(step) => found.outcomes.push(name(step)),
                Move::Mishap(step) => found.mishaps.push(name(step)),
                Move::Deviation(step) => found.deviations.push(name(step)),
                _ => {}
            }
        }
        found
    }

    pub(crate) fn into_report(self) -> CheckReport {
        let Self {
            library,
            trails,
            chapters,
            branches,
            reached,
            mut report,
            ..
        } = self;
        for (index, (name, quest)) in library.definitions.quests.iter().enumerate() {
            for (position, goal) in quest.goals.iter().enumerate() {
                let found = reached.get(&(name.clone(), goal.name.clone()));
                let missing = found
                    .filter(|_| position == 0)
                    .into_iter()
                    .flatten()
                    .cloned()
                    .collect();
                let outcome = StoryOutcome {
                    quest: name.clone(),
                    goal: goal.name.clone(),
                    reachable: found.is_some(),
                    missing,
                };
                report
                    .undelivered
                    .extend((!outcome.missing.is_empty()).then(|| outcome.clone()));
                if index == library.root {
                    &mut report.endings
                } else {
                    &mut report.outcomes
                }
                .push(outcome);
            }
        }
        for (branch, causes) in branches {
            report
                .branches
                .push(branch.map(|chapter| chapters[chapter].clone()));
            report.branch_causes.push(causes);
        }
        report.quests = library.definitions.quests.len();
        report.coverage.states = trails.len();
        report
    }
}
