//! Plays every story that a library allows, breadth first, with the real manager.
//!
//! Players are not enumerated up front. A move is repeated for each region of the scores that its
//! quests read. A trait then stays as chosen, and a behaviour may differ at the next move.

use super::regions::Regions;
use super::scores::{ScoreSet, TRAIT_SET, TRAITS};
use super::situation::{Move, Situation, Trail};
use super::{
    Abandonment, CheckOptions, CheckReport, DeadEnd, Event, Input, Library, Manager, Outcome,
    Scores, Status, Story,
};
use indexmap::{IndexMap, IndexSet};
use questlab_pddl::{Error, OpId};
use rayon::prelude::*;
use std::collections::HashSet;

struct Explorer<'l> {
    library: &'l Library,
    options: &'l CheckOptions,
    regions: Regions,
    /// The scores that each quest reads.
    reads: Vec<ScoreSet>,
    trails: Vec<Trail>,
    chapters: IndexSet<String>,
    branches: IndexSet<[usize; 2]>,
    /// For each quest and goal that was reached, the effects that it left undone.
    reached: IndexMap<(String, String), IndexSet<String>>,
    report: CheckReport,
}

/// The combinations of regions can be millions, so they are tried so many at a time.
const PAGE: usize = 256;

/// Some of the combinations of regions for one situation.
#[derive(Clone, Copy)]
struct Page {
    /// The scores that are known to be read.
    read: ScoreSet,
    first: usize,
}

/// What the moves from one page lead to.
struct Successors {
    /// With their events still in the manager.
    found: Vec<Situation>,
    tried: usize,
    next: Option<Page>,
}

impl Explorer<'_> {
    fn first_page(&self, from: &Situation) -> Page {
        let frames = from.manager.frames.iter();
        Page { read: frames.fold(0, |read, frame| read | self.reads[frame.quest]), first: 0 }
    }

    /// If a move opens a quest that reads further scores, the pages start again with those.
    fn successors(
        &self,
        from: &Situation,
        parent: Option<usize>,
        mut page: Page,
    ) -> Result<Successors, Error> {
        let quests = &self.library.definitions.quests;
        loop {
            let Page { read, first } = page;
            let choices = self.regions.choices(from.manager.scores(), read, from.settled);
            let end = choices.count().min(first + PAGE);
            let mut found = Vec::new();
            for scores in (first..end).map(|number| choices.player(number)) {
                let mut now = Situation {
                    trail: Trail { parent, scores, made: Move::Wait },
                    settled: from.settled | read & TRAIT_SET,
                    ..from.clone()
                };
                now.manager.set_scores(scores)?;
                if now.manager.events.is_empty() {
                    self.add_moves(&now, &mut found)?
                } else {
                    found.push(now)
                }
            }
            let planners = found.iter().flat_map(|next| {
                let told = next.manager.events.iter().map(Event::quest);
                let told = told.filter_map(|quest| quests.get_index_of(quest));
                told.chain(next.manager.asides.rehearsed.iter().copied())
            });
            let wider = planners.fold(read, |read, quest| read | self.reads[quest]);
            if wider == read {
                let next = (end < choices.count()).then_some(Page { read, first: end });
                return Ok(Successors { found, tried: end - first, next });
            }
            page = Page { read: wider, first: 0 };
        }
    }

    fn add_moves(&self, now: &Situation, found: &mut Vec<Situation>) -> Result<(), Error> {
        let (manager, spent) = (&now.manager, now.mishaps + u32::from(now.has_refused));
        let may_refuse = !now.has_refused && spent < self.options.mishaps.max(1);
        let untouched = manager
            .frames
            .iter()
            .enumerate()
            .skip(1)
            .filter(|(_, frame)| may_refuse && !frame.is_under_way);
        let refusals = untouched.map(|(depth, frame)| Move::Refuse { depth, quest: frame.quest });
        let mishaps =
            manager.open_mishaps().filter(|_| spent < self.options.mishaps).map(Move::Mishap);
        for made in manager.next_step().map(Move::Step).into_iter().chain(mishaps).chain(refusals) {
            let mut next = Situation { trail: Trail { made, ..now.trail }, ..now.clone() };
            match made {
                Move::Step(step) | Move::Mishap(step) => next.manager.take(step)?,
                Move::Refuse { depth, .. } => next.manager.refuse(depth)?,
                Move::Wait => {}
            }
            next.mishaps += u32::from(matches!(made, Move::Mishap(_)));
            next.has_refused |= matches!(made, Move::Refuse { .. });
            // A refusal is a way to another outcome. One that fails the quest was never on offer.
            let has_failed = matches!(
                next.manager.events.iter().find(|event| !matches!(event, Event::Abandoned { .. })),
                Some(Event::Finished { goal: None, .. })
            );
            if !(matches!(made, Move::Refuse { .. }) && has_failed) {
                found.push(next);
            }
        }
        Ok(())
    }

    fn story(&self, last: Trail) -> (Story, Vec<String>) {
        let mut trails: Vec<_> =
            std::iter::successors(Some(last), |trail| Some(self.trails[trail.parent?])).collect();
        trails.reverse();
        // Nothing read a trait before it was settled, so it may as well be so from the start.
        trails
            .iter_mut()
            .for_each(|trail| trail.scores.0[..TRAITS].copy_from_slice(&last.scores.0[..TRAITS]));
        let (task, mut inputs, mut mishaps) =
            (&self.library.grounding.task, Vec::new(), Vec::new());
        for (before, trail) in trails.iter().zip(&trails[1..]) {
            let scores = trail.scores.differences(&before.scores);
            inputs.extend((!scores.is_empty()).then_some(Input::Scores { scores }));
            inputs.extend(match trail.made {
                Move::Wait => None,
                Move::Refuse { quest, .. } => Some(Input::Refuse {
                    quest: Some(self.library.definitions.quests.keys()[quest].clone()),
                }),
                Move::Step(step) | Move::Mishap(step) => {
                    Some(Input::Event { action: task.operator_name(step) })
                }
            });
            mishaps.extend(if let Move::Mishap(step) = trail.made {
                Some(task.operator_name(step))
            } else {
                None
            });
        }
        (Story { scores: trails[0].scores.differences(&Scores::default()), inputs }, mishaps)
    }

    fn record(&mut self, situation: &mut Situation, chapters: &HashSet<&str>) {
        let mut failing = Vec::new();
        for moved in &situation.manager.asides.moves {
            self.report.note_detour(self.library, moved);
        }
        for event in situation.manager.take_events() {
            self.report.coverage.over_budget |=
                matches!(event, Event::Abandoned { reason: Abandonment::OverBudget, .. });
            let Event::Finished { quest, goal, missing, .. } = event else { continue };
            if chapters.contains(&*quest) {
                let chapter = self
                    .chapters
                    .insert_full(format!("{quest}: {}", goal.as_deref().unwrap_or("fails")))
                    .0;
                self.branches.insert([std::mem::replace(&mut situation.chapter, chapter), chapter]);
            }
            match goal {
                Some(goal) => self.reached.entry((quest, goal)).or_default().extend(missing),
                None => failing.push(quest),
            }
        }
        if situation.manager.status == Status::DeadEnd {
            let (story, mishaps) = self.story(situation.trail);
            let covers =
                |one: &[String], other: &[String]| one.iter().all(|mishap| other.contains(mishap));
            if !self
                .report
                .dead_ends
                .iter()
                .any(|known| known.quests == failing && covers(&known.mishaps, &mishaps))
            {
                self.report.dead_ends.push(DeadEnd { quests: failing, mishaps, story });
            }
        }
    }

    fn explore(&mut self) -> Result<(), Error> {
        let (outline, root) = self.library.outline();
        let chapters = outline[root]
            .sub_quests
            .iter()
            .chain([&root])
            .map(|&quest| outline[quest].name.as_str())
            .collect();
        let (scores, mut seen) = (Scores::default(), HashSet::new());
        let manager = Manager::before_start(self.library, scores);
        let mut layer = vec![(
            None,
            Situation {
                manager,
                trail: Trail { parent: None, scores, made: Move::Wait },
                settled: 0,
                mishaps: 0,
                has_refused: false,
                chapter: 0,
            },
        )];
        // Combinations that lead nowhere new take time too, so each state pays for a page of them.
        let mut tries_left = self.options.max_states.saturating_mul(PAGE);
        self.report.coverage.cut_short = true;
        while !layer.is_empty() {
            for batch in std::mem::take(&mut layer).chunks(256) {
                let first =
                    |(index, from): &(_, _)| self.successors(from, *index, self.first_page(from));
                let first_pages = crate::in_order(batch.par_iter().map(first))?;
                for ((index, from), mut successors) in batch.iter().zip(first_pages) {
                    loop {
                        for mut next in successors.found {
                            self.record(&mut next, &chapters);
                            if next.manager.status == Status::Playing
                                && seen.insert(next.fingerprint())
                            {
                                if self.trails.len() >= self.options.max_states {
                                    return Ok(());
                                }
                                self.trails.push(next.trail);
                                layer.push((Some(self.trails.len() - 1), next));
                            }
                        }
                        tries_left = tries_left.saturating_sub(successors.tried);
                        match successors.next {
                            None => break,
                            Some(_) if tries_left == 0 => return Ok(()),
                            Some(page) => successors = self.successors(from, *index, page)?,
                        }
                    }
                }
            }
        }
        self.report.coverage.cut_short = false;
        Ok(())
    }
}

impl Library {
    /// Explores every region of the player's scores, every outcome of every sub-quest, and every
    /// way for a few mishaps to happen. It runs on the current rayon pool.
    pub fn check(&self, options: &CheckOptions) -> Result<CheckReport, Error> {
        let (grounding, library) = (&self.grounding, &self.definitions);
        let everywhere = || {
            grounding
                .mishaps
                .iter()
                .flat_map(|&op| grounding.conditions_of(op))
                .chain(grounding.task.rules().iter().map(|rule| rule.body()))
        };
        let mut steps_by_operator = vec![Vec::new(); library.operators.len()];
        grounding
            .operator_of
            .iter()
            .enumerate()
            .for_each(|(step, &operator)| steps_by_operator[operator].push(OpId::new(step)));
        let read_by_operator: Vec<_> = steps_by_operator
            .iter()
            .map(|steps| {
                grounding.scores_read(steps.iter().flat_map(|&op| grounding.conditions_of(op)))
            })
            .collect();
        let in_effects = grounding.scores_in_effects();
        let read_by = |quest: &super::definitions::Quest| {
            let queries = quest
                .goals
                .iter()
                .map(|goal| goal.query)
                .chain(quest.orders.iter().filter_map(|order| order.condition));
            let own = grounding.scores_read(
                queries.flat_map(|query| grounding.instances_of(query)).chain(everywhere()),
            );
            quest
                .operators
                .iter()
                .fold(own | in_effects, |read, &operator| read | read_by_operator[operator])
        };
        let in_steps =
            steps_by_operator.iter().flatten().flat_map(|&op| grounding.conditions_of(op));
        let regions = Regions::new(
            grounding,
            in_steps
                .chain(everywhere())
                .chain((0..library.queries.len()).flat_map(|query| grounding.instances_of(query))),
            in_effects,
        );
        let (trails, branches, reached, report) = Default::default();
        let reads = library.quests.values().map(|quest| regions.widened(read_by(quest))).collect();
        let mut explorer = Explorer {
            library: self,
            options,
            regions,
            reads,
            trails,
            chapters: ["start".into()].into(),
            branches,
            reached,
            report,
        };
        explorer.explore()?;

        let Explorer { regions, trails, chapters, branches, reached, mut report, .. } = explorer;
        for (index, (name, quest)) in library.quests.iter().enumerate() {
            for (position, goal) in quest.goals.iter().enumerate() {
                let found = reached.get(&(name.clone(), goal.name.clone()));
                let missing =
                    found.filter(|_| position == 0).into_iter().flatten().cloned().collect();
                let outcome = Outcome {
                    quest: name.clone(),
                    goal: goal.name.clone(),
                    reachable: found.is_some(),
                    missing,
                };
                report.undelivered.extend((!outcome.missing.is_empty()).then(|| outcome.clone()));
                if index == self.root { &mut report.endings } else { &mut report.outcomes }
                    .push(outcome);
            }
        }
        report.quests = library.quests.len();
        report.branches =
            branches.iter().map(|branch| branch.map(|chapter| chapters[chapter].clone())).collect();
        report.coverage.mishaps = options.mishaps;
        report.coverage.states = trails.len();
        report.coverage.describe(&regions);
        Ok(report)
    }
}
