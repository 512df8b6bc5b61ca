//! Object fluents against their definition: a table from arguments to a value, or to none.
//!
//! The reader writes them as predicates, for the planner and the validator alike. The interpreter
//! here knows nothing of that.

use crate::support::model;
use questlab_pddl::{PlanText, Source, Verdict};
use questlab_search::{Generator, Seed};
use rand::RngExt;

const OBJECTS: [&str; 3] = ["a", "b", "c"];

/// An object, inside so many calls of `next`.
#[derive(Clone, Copy)]
struct Term {
    object: usize,
    depth: usize,
}

#[derive(Clone, Copy)]
struct World {
    next: [Option<usize>; 3],
    marked: [bool; 3],
}

/// If two terms are equal, or are not, it assigns to `next` twice and marks a term.
struct Action {
    test: (Term, Term, bool),
    assignments: [(Term, Term); 2],
    marks: Term,
}

impl Term {
    fn random(random: &mut Generator) -> Self {
        Self {
            object: random.random_range(0..3),
            depth: random.random_range(0..3),
        }
    }

    fn text(self) -> String {
        (0..self.depth).fold(OBJECTS[self.object].into(), |inner, _| {
            format!("(next {inner})")
        })
    }

    fn value(self, world: &World) -> Option<usize> {
        (0..self.depth).try_fold(self.object, |inner, _| world.next[inner])
    }
}

impl Action {
    fn random(random: &mut Generator) -> Self {
        let wanted = random.random_bool(0.3);
        let mut term = || Term::random(random);
        Self {
            test: (term(), term(), wanted),
            assignments: [(term(), term()), (term(), term())],
            marks: term(),
        }
    }

    fn text(&self, number: usize) -> String {
        let (left, right, wanted) = self.test;
        let equal = format!("(= {} {})", left.text(), right.text());
        let test = if wanted {
            equal
        } else {
            format!("(not {equal})")
        };
        let [first, second] = (self.assignments)
            .map(|(of, value)| format!("(assign (next {}) {})", of.text(), value.text()));
        let marks = self.marks.text();
        format!(
            "(:action do{number} :precondition {test} :effect (and {first} {second} (marked {marks})))"
        )
    }

    /// Every term reads the world before the step.
    fn apply(&self, world: &World) -> Option<World> {
        let (left, right, wanted) = self.test;
        let is_equal = left.value(world).is_some() && left.value(world) == right.value(world);
        let [first, second] = self
            .assignments
            .map(|(of, value)| of.value(world).zip(value.value(world)));
        let (first, second) = first.zip(second)?;
        if is_equal != wanted || first.0 == second.0 && first.1 != second.1 {
            return None;
        }
        let mut after = *world;
        after.next[first.0] = Some(first.1);
        after.next[second.0] = Some(second.1);
        after.marked[self.marks.value(world)?] = true;
        Some(after)
    }
}

#[test]
fn the_validator_follows_the_definition() {
    let mut valid = 0;
    for seed in 0..150 {
        let random = &mut Seed::new(seed).generator();
        let actions: Vec<_> = (0..3).map(|_| Action::random(random)).collect();
        let next = [(); 3].map(|()| Some(random.random_range(0..4)).filter(|&value| value < 3));
        let goal = Term::random(random);
        let texts: String = actions
            .iter()
            .enumerate()
            .map(|(at, one)| one.text(at))
            .collect();
        let value = |(of, value): (&str, Option<usize>)| {
            Some(format!("(= (next {of}) {})", OBJECTS[value?]))
        };
        let values: String = OBJECTS.into_iter().zip(next).filter_map(value).collect();
        let model = model(
            &format!(
                "(define (domain d) (:constants a b c) (:predicates (marked ?x))
                   (:functions (next ?x) - object) {texts})"
            ),
            &format!(
                "(define (problem p) (:domain d) (:init {values}) (:goal (marked {})))",
                goal.text()
            ),
        );
        for code in 0..27 {
            let steps = [code % 3, code / 3 % 3, code / 9];
            let start = World {
                next,
                marked: [false; 3],
            };
            let end = steps
                .iter()
                .try_fold(start, |world, &step| actions[step].apply(&world));
            let is_plan = end.is_some_and(|end| goal.value(&end).is_some_and(|it| end.marked[it]));
            let text = steps.map(|step| format!("(do{step})")).join("\n");
            let verdict = model.validate(&PlanText::read(&Source::new("plan", text)).unwrap());
            assert_eq!(
                matches!(verdict, Verdict::Valid(_)),
                is_plan,
                "seed {seed}: {steps:?}"
            );
            valid += usize::from(is_plan);
        }
    }
    assert!(valid > 50, "{valid}");
}
