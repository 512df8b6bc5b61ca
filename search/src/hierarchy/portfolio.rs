//! Searches that take turns of equal work. Work is counted and not timed, so the same one wins on
//! every machine.

use super::chart::{Agenda, Chart, Step};
use super::interleaving::Interleaving;
use super::progression::{GoOn, Progression};
use crate::planner::{Limit, Limits, Statistics};
use std::cell::Cell;

/// The steps of joins in one turn: a few milliseconds.
const TURN: u64 = 20_000;
/// So many steps of a heuristic take as long as one of a join.
const EFFORT_PER_STEP: u64 = 8;
/// What a step of a join counts for in [`Limits::max_work`].
const WORK_PER_STEP: u64 = 32;
const STEPS_PER_CHECK: u64 = 1_024;

pub(super) enum Search<'t> {
    /// A chart that has not begun.
    Fresh(Option<Box<Agenda<'t>>>),
    Chart(Box<Chart<'t>>),
    Interleaving(Box<Interleaving<'t>>),
}

pub(super) struct Portfolio<'t> {
    /// What the charts share.
    moves: Progression<'t>,
    pub(super) searches: Vec<Search<'t>>,
    limits: &'t Limits,
    expanded: u64,
    spent: u64,
}

impl<'t> Search<'t> {
    pub(super) fn chart(agenda: Agenda<'t>) -> Self {
        Self::Fresh(Some(Box::new(agenda)))
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Fresh(_) => 0,
            Self::Chart(chart) => chart.bytes(),
            Self::Interleaving(search) => search.bytes(),
        }
    }

    fn generated(&self) -> usize {
        match self {
            Self::Fresh(_) => 0,
            Self::Chart(chart) => chart.generated(),
            Self::Interleaving(search) => search.generated(),
        }
    }

    /// With the effort of its heuristic.
    fn step(&mut self, moves: &mut Progression<'_>, go_on: &mut GoOn<'_>) -> (Step, u64) {
        match self {
            Self::Fresh(agenda) => {
                *self = Self::Chart(Box::new(Chart::new(
                    moves,
                    *agenda.take().expect("it begins once"),
                    go_on,
                )));
                self.step(moves, go_on)
            }
            Self::Chart(chart) => (chart.step(moves, go_on), chart.take_effort()),
            Self::Interleaving(search) => (search.step(go_on), search.take_effort()),
        }
    }
}

impl<'t> Portfolio<'t> {
    pub(super) fn new(moves: Progression<'t>, limits: &'t Limits) -> Self {
        Self {
            moves,
            searches: Vec::new(),
            limits,
            expanded: 0,
            spent: 0,
        }
    }

    /// Gives the search at a position its turn. One that is stopped may have missed something, so
    /// its end is then no proof.
    pub(super) fn turn(&mut self, position: usize) -> Result<Step, Limit> {
        let limits = self.limits;
        let bytes = self.moves.bytes() + self.searches.iter().map(Search::bytes).sum::<usize>();
        let work = Cell::new(0_u64);
        let stop = Cell::new(limits.check(bytes).err());
        let mut go_on = || {
            work.set(work.get() + 1);
            if work.get().is_multiple_of(STEPS_PER_CHECK) {
                stop.set(stop.get().or(limits.check(bytes).err()));
            }
            stop.get().is_none()
        };
        let search = &mut self.searches[position];
        let generated = search.generated();
        let before = self.expanded;
        let mut step = Step::Going;
        while matches!(step, Step::Going) && work.get() < TURN && go_on() {
            if Some(self.expanded) == limits.max_expansions {
                stop.set(Some(Limit::Expansions));
            } else {
                let effort;
                (step, effort) = search.step(&mut self.moves, &mut go_on);
                work.set(work.get() + effort / EFFORT_PER_STEP);
                self.expanded += 1;
            }
        }
        self.spent += work.get() * WORK_PER_STEP;
        if matches!(step, Step::Going) && limits.max_work.is_some_and(|most| self.spent >= most) {
            stop.set(stop.get().or(Some(Limit::Work)));
        }
        let generated = (search.generated() - generated) as u64;
        limits.count(
            self.expanded - before,
            &Statistics {
                generated,
                ..Statistics::default()
            },
        );
        match (step, stop.get()) {
            (step @ Step::Solved(_), _) | (step, None) => Ok(step),
            (_, Some(limit)) => Err(limit),
        }
    }
}
