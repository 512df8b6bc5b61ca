//! A course as a PDDL world: a chain of ledges, which says nothing of how a challenge is passed.

use super::TYPES;
use super::level::{Level, Piece};
use crate::problem::{model_of, steps_among};
use questlab_pddl::Step;
use questlab_pddl::{Error, PlanText, Verdict};
use std::collections::BTreeSet;

#[derive(Default)]
struct Layout {
    ledges: usize,
    facts: BTreeSet<(usize, String)>,
    kinds: BTreeSet<usize>,
    /// Each piece but the forks, with the step that takes it.
    steps: Vec<(Step, Piece)>,
}

impl Layout {
    fn ledge(&mut self) -> usize {
        self.ledges += 1;
        self.ledges
    }

    /// Lays a course from a ledge, and returns the ledge at its end.
    fn lay(&mut self, course: &[Piece], mut at: usize) -> usize {
        for piece in course {
            let (from, fact) = match piece {
                Piece::Checkpoint => (at, format!("(checkpoint l{at})")),
                Piece::Pickup => (at, format!("(pickup l{at})")),
                Piece::Challenge(kind) => {
                    self.kinds.insert(usize::from(*kind));
                    let from = std::mem::replace(&mut at, self.ledge());
                    (
                        from,
                        format!("(across {} l{from} l{at})", TYPES[usize::from(*kind)]),
                    )
                }
                Piece::Fork(routes) => {
                    let starts: Vec<_> = routes.iter().map(|_| self.ledge()).collect();
                    let ends: Vec<_> = routes
                        .iter()
                        .zip(&starts)
                        .map(|(route, &start)| self.lay(route, start))
                        .collect();
                    let from = std::mem::replace(&mut at, self.ledge());
                    let links = starts
                        .into_iter()
                        .map(|start| (from, start))
                        .chain(ends.into_iter().map(|end| (end, at)));
                    self.facts.extend(
                        links.map(|(from, to)| (from, format!("(connected l{from} l{to})"))),
                    );
                    continue;
                }
            };
            self.facts.insert((from, fact));
            let [from, to] = [from, at].map(|ledge| format!("l{ledge}"));
            let step = match piece {
                Piece::Challenge(kind) => {
                    let action = ["jump", "dodge", "stomp"][usize::from(kind / 4)];
                    Step::new(action, [TYPES[usize::from(*kind)], &from, &to])
                }
                Piece::Pickup => Step::new("grab", [&*to]),
                _ => Step::new("save", [&*to]),
            };
            self.steps.push((step, piece.clone()));
        }
        at
    }
}

impl Level {
    /// The course without forks that has just what a whole plan for [`Self::world_files`] takes.
    pub fn followed(&self, plan: &PlanText) -> Result<Self, Error> {
        let [domain, problem, personas, _] = self.world_files();
        let model = model_of([domain, problem, personas])?;
        if let Verdict::Invalid(failure) = model.validate(plan) {
            return Err(failure.diagnostic.into());
        }
        let mut layout = Layout::default();
        layout.lay(&self.course, 0);
        let steps = steps_among(plan, layout.steps.iter().map(|step| step.0.clone()));
        Ok(Self {
            course: steps
                .into_iter()
                .map(|step| layout.steps[step].1.clone())
                .collect(),
        })
    }

    /// The names and texts of the domain, the problem, the personas and the tags.
    pub fn world_files(&self) -> [(&'static str, String); 4] {
        let mut layout = Layout::default();
        let end = layout.lay(&self.course, 0);
        let ledges: String = (0..=layout.ledges)
            .map(|ledge| format!("l{ledge} "))
            .collect();
        let kinds: String = layout
            .kinds
            .iter()
            .map(|&kind| {
                format!(
                    "\n    {} - {}",
                    TYPES[kind],
                    &TYPES[kind][..TYPES[kind].len() - 2]
                )
            })
            .collect();
        let difficulties = layout
            .kinds
            .iter()
            .map(|&kind| format!("(= (difficulty {}) {})", TYPES[kind], kind % 4 + 1));
        let facts: String = difficulties
            .chain(layout.facts.into_iter().map(|(_, fact)| fact))
            .map(|fact| format!("\n    {fact}"))
            .collect();
        let problem = format!(
            "(define (problem level)\n  (:domain platformer)\n  (:objects\n    {ledges}finish - ledge{kinds})\n  \
             (:init\n    (at l0) (= (at-stake) 0){facts}\n    (connected l{end} finish))\n  (:goal (at finish)))\n"
        );
        [
            (
                "domain.pddl",
                include_str!("../../platformer/domain.pddl").into(),
            ),
            ("problem.pddl", problem),
            (
                "personas.toml",
                include_str!("../../platformer/personas.toml").into(),
            ),
            (
                "tags.toml",
                include_str!("../../platformer/tags.toml").into(),
            ),
        ]
    }
}
