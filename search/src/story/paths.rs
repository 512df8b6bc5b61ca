//! Intentional paths, followed from one happening to the next.

use super::task::{Goal, Happening, StoryTask, supports};
use questlab_pddl::Diagnostic;
use questlab_task::{FactId, Literal, OpId, State};

/// A path that has begun, and has not reached its goal.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Path {
    /// What its last step made true, for the next to need. If that is a delegation, it waits for the delegated goal.
    pub(super) link: Literal,
    /// The facts that label its links so far.
    pub(super) labels: Vec<FactId>,
}

/// What becomes of some paths to one goal.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) open: Vec<Path>,
    pub(super) is_finished: bool,
}

/// The paths to one goal.
#[derive(Clone, Copy)]
pub(super) struct Pursuit<'s> {
    pub(super) story: &'s StoryTask,
    pub(super) goal: &'s Goal,
}

impl Path {
    /// Whether it can go on in every way that another can.
    pub(super) fn subsumes(&self, other: &Self) -> bool {
        self.link == other.link && self.labels.iter().all(|it| other.labels.contains(it))
    }
}

impl Pursuit<'_> {
    /// Carries a path on to what a happening made. If that fulfils a delegation, only its goal is the path's doing.
    fn carry_on(
        self,
        labels: &[FactId],
        happening: &Happening,
        delegated: Option<&Goal>,
        progress: &mut Progress,
    ) {
        let helps =
            |literal, goal: &Goal| supports(literal, &goal.condition, happening.after.view());
        let mut made = happening.made();
        made.retain(|&it| delegated.is_none_or(|goal| helps(it, goal)));
        progress.is_finished |= self.goal.comes_true(happening)
            && (delegated.is_none() || made.iter().any(|&it| helps(it, self.goal)));
        made.retain(|&it| self.goal.may_follow_from(it) && !labels.contains(&it.fact()));
        progress.open.extend(made.into_iter().map(|link| Path {
            link,
            labels: labels.into(),
        }));
    }

    fn pass(self, happening: &Happening, progress: &mut Progress) {
        let is_event = self.story.is_event(happening.op);
        let mut paths = std::mem::take(&mut progress.open);
        if !is_event && !self.goal.is_held(happening.before.view()) {
            paths.clear();
        }
        for path in paths {
            if let Some(delegated) = self
                .story
                .delegations
                .get(&path.link)
                .map(|&it| &self.story.goals[it])
            {
                if delegated.comes_true(happening) {
                    self.carry_on(&path.labels, happening, Some(delegated), progress);
                } else {
                    progress.open.push(path);
                }
                continue;
            }
            if self.story.may_carry(happening.op, self.goal.character)
                && self.story.needs(happening, path.link)
            {
                let mut labels = path.labels.clone();
                labels.extend((!is_event).then_some(path.link.fact()));
                self.carry_on(&labels, happening, None, progress);
            }
            if happening.after.view().satisfies(path.link) {
                progress.open.push(path);
            }
        }
    }

    /// Some paths after a step and its events.
    pub(super) fn follow(self, open: Vec<Path>, happenings: &[Happening]) -> Progress {
        let mut progress = Progress {
            open,
            is_finished: false,
        };
        happenings
            .iter()
            .for_each(|it| self.pass(it, &mut progress));
        progress
    }

    /// The paths that begin with a step, after its events.
    pub(super) fn begin(self, happenings: &[Happening]) -> Progress {
        let mut progress = Progress::default();
        if self.goal.is_held(happenings[0].before.view()) {
            self.carry_on(&[], &happenings[0], None, &mut progress);
            happenings[1..]
                .iter()
                .for_each(|it| self.pass(it, &mut progress));
        }
        progress
    }

    /// The fewest of these steps that finish a path which begins with the first, if they do.
    pub(super) fn finished_after(
        self,
        state: &State,
        steps: &[OpId],
    ) -> Result<Option<usize>, Diagnostic> {
        let mut happenings = self.story.happenings(state, steps[0])?;
        let mut progress = self.begin(&happenings);
        for (taken, &op) in steps.iter().enumerate().skip(1) {
            if progress.is_finished || progress.open.is_empty() {
                return Ok(progress.is_finished.then_some(taken));
            }
            happenings = self
                .story
                .happenings(&happenings[happenings.len() - 1].after, op)?;
            let mut kept: Vec<Path> = Vec::new();
            for path in progress.open {
                if !kept.iter().any(|it| it.subsumes(&path)) {
                    kept.push(path);
                }
            }
            progress = self.follow(kept, &happenings);
        }
        Ok(progress.is_finished.then_some(steps.len()))
    }
}
