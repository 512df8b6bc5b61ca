//! Plays every story that a library allows, breadth first, with the real manager.
//!
//! Players are not enumerated up front. A move is repeated for each region of the scores that its
//! quests read. A trait then stays as chosen, and a behaviour may differ at the next move.

use super::chronicle::Chronicle;
use super::situation::{Move, Situation, Trail};
use crate::players::regions::Regions;
use crate::scores::{ScoreSet, TRAIT_SET};
use crate::{CheckReport, Event, Library, Status};
use questlab_pddl::{Cancellation, Diagnostic, Error};
use std::collections::HashMap;

/// The combinations of regions can be millions, so they are tried so many at a time.
pub(crate) const PAGE: usize = 256;

/// The most that is tried.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    /// In one story.
    pub(crate) mishaps: u32,
    /// In one story.
    pub(crate) deviations: u32,
    pub(crate) states: usize,
    pub(crate) moves: usize,
}

pub(crate) struct Explorer<'l> {
    pub(crate) library: &'l Library,
    pub(crate) regions: &'l Regions,
    /// The scores that each quest reads.
    pub(crate) reads: &'l [ScoreSet],
    pub(crate) bounds: Bounds,
    pub(crate) cancellation: &'l Cancellation,
}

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
    pub(crate) fn run(&self) -> Result<CheckReport, Error> {
        let mut chronicle = Chronicle::new(self.library, self.regions);
        let is_finished = self.explore(&mut chronicle)?;
        let mut report = chronicle.into_report();
        report.coverage.mishaps = self.bounds.mishaps;
        report.coverage.deviations = self.bounds.deviations;
        report.coverage.cut_short = !is_finished;
        report.coverage.describe(self.regions);
        Ok(report)
    }

    /// False if the bounds cut it short.
    fn explore(&self, chronicle: &mut Chronicle<'_>) -> Result<bool, Error> {
        // With the fewest deviations that lead there, since more of them open nothing new.
        let mut seen = HashMap::new();
        let mut layer = vec![(None, Situation::before_start(self.library))];
        let mut moves_left = self.bounds.moves;
        while !layer.is_empty() {
            for batch in std::mem::take(&mut layer).chunks(256) {
                let first =
                    |(index, from): &(_, _)| self.successors(from, *index, self.first_page(from));
                let first_pages = questlab_search::parallel::try_map(batch.iter(), first)?;
                for ((index, from), mut successors) in batch.iter().zip(first_pages) {
                    loop {
                        if moves_left == 0 {
                            return Ok(false);
                        }
                        moves_left =
                            moves_left.saturating_sub(successors.tried.max(successors.found.len()));
                        for mut next in successors.found {
                            chronicle.record(&mut next);
                            if next.manager.status != Status::Playing {
                                continue;
                            }
                            let fewest = seen.entry(next.fingerprint()).or_insert(u32::MAX);
                            if next.deviations < *fewest {
                                *fewest = next.deviations;
                                if chronicle.states() >= self.bounds.states {
                                    return Ok(false);
                                }
                                layer.push((Some(chronicle.keep(next.trail)), next));
                            }
                        }
                        let Some(page) = successors.next else { break };
                        successors = self.successors(from, *index, page)?;
                    }
                }
            }
        }
        Ok(true)
    }

    fn first_page(&self, from: &Situation) -> Page {
        let frames = from.manager.frames.iter();
        Page {
            read: frames.fold(0, |read, frame| read | self.reads[frame.quest]),
            first: 0,
        }
    }

    /// If a move plans a quest that reads further scores, the pages start again with those.
    fn successors(
        &self,
        from: &Situation,
        parent: Option<usize>,
        mut page: Page,
    ) -> Result<Successors, Error> {
        let quests = &self.library.definitions.quests;
        loop {
            if self.cancellation.is_cancelled() {
                return Err(Diagnostic::gave_up("the check was cancelled").into());
            }
            let Page { read, first } = page;
            let choices = self
                .regions
                .choices(from.manager.scores(), read, from.settled);
            let end = choices.count().min(first + PAGE);
            let mut found = Vec::new();
            for scores in (first..end).map(|number| choices.player(number)) {
                let mut now = Situation {
                    trail: Trail {
                        parent,
                        scores,
                        read,
                        made: Move::Wait,
                        chapter: from.trail.chapter,
                    },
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
                let told = next.manager.events.iter().filter_map(Event::quest);
                let told = told.filter_map(|quest| quests.get_index_of(quest));
                told.chain(next.manager.asides.rehearsed.iter().copied())
            });
            let wider = planners.fold(read, |read, quest| read | self.reads[quest]);
            if wider == read {
                let next = (end < choices.count()).then_some(Page { read, first: end });
                return Ok(Successors {
                    found,
                    tried: end - first,
                    next,
                });
            }
            page = Page {
                read: wider,
                first: 0,
            };
        }
    }

    fn moves(&self, now: &Situation) -> Vec<Move> {
        let manager = &now.manager;
        let has_strayed = now.deviations > 0;
        let spent = now.mishaps + u32::from(now.has_refused) + u32::from(has_strayed);
        // A refusal, or leaving the plan, takes the place of a mishap. Either is tried even with none.
        let has_room = spent < self.bounds.mishaps.max(1);
        let mut moves = Vec::from_iter(manager.next_step().map(Move::Step));
        if let Some(planned) = manager.next_step() {
            moves.extend(
                manager
                    .world
                    .grounding
                    .task
                    .outcomes(planned)
                    .filter(|&it| it != planned)
                    .map(Move::Outcome),
            );
        }
        if spent < self.bounds.mishaps {
            moves.extend(manager.open_mishaps().map(Move::Mishap));
        }
        if !now.has_refused && has_room {
            let sub_quests = manager.frames.iter().enumerate().skip(1);
            let untouched = sub_quests.filter(|(_, frame)| !frame.is_under_way);
            moves.extend(untouched.map(|(depth, frame)| Move::Refuse {
                depth,
                quest: frame.quest,
            }));
        }
        if now.deviations < self.bounds.deviations && (has_strayed || has_room) {
            moves.extend(manager.deviations().into_iter().map(Move::Deviation));
        }
        moves
    }

    fn add_moves(&self, now: &Situation, found: &mut Vec<Situation>) -> Result<(), Error> {
        for made in self.moves(now) {
            let next = now.after(made)?;
            // A refusal is a way to another outcome. One that fails the quest was never on offer.
            let has_failed = matches!(
                next.manager
                    .events
                    .iter()
                    .find(|event| !matches!(event, Event::Abandoned { .. })),
                Some(Event::Finished { goal: None, .. })
            );
            if !(matches!(made, Move::Refuse { .. }) && has_failed) {
                found.push(next);
            }
        }
        Ok(())
    }
}
