//! The planner and the validator, against the definition.

use crate::support::model;
use crate::support::random_story::{ACTIONS, RandomStory};
use questlab_pddl::{PlanText, Step, Verdict};
use questlab_search::Seed;
use questlab_search::alternatives::TopK;
use questlab_search::planner::Limits;
use questlab_search::story::{Reasoner, StoryOutcome, StoryTask, tell};
use questlab_task::{GroundOptions, Operator};
use rand::RngExt;

#[test]
fn a_story_is_found_where_the_definition_has_one_and_so_are_the_cheapest() {
    let limits = Limits::default();
    let mut counts = [0; 3];
    for seed in 0..400 {
        let twin = RandomStory::new(seed);
        let [domain, problem] = twin.files();
        let model = model(&domain, &problem);
        let story = StoryTask::ground(&model, &GroundOptions::default()).unwrap();
        let task = story.task();
        let changes = |operator: &Operator| {
            operator
                .literals()
                .iter()
                .any(|it| !operator.precondition().literals().contains(it))
        };
        let is_idle = |action| {
            !task
                .operators()
                .iter()
                .any(|it| it.action().index() == action && changes(it))
        };
        let lengths = twin.lengths(8, is_idle);
        match tell(&story, &limits, |_| {}).unwrap() {
            StoryOutcome::Told(told) => {
                assert!(!lengths.is_empty(), "{domain}{problem}");
                assert!(
                    matches!(
                        model.validate(&story.task().plan_text(&told.steps)),
                        Verdict::Valid(_)
                    ),
                    "{domain}{problem}"
                );
                counts[1 + usize::from(!told.non_executed.is_empty())] += 1;
            }
            outcome => {
                assert_eq!(
                    (outcome, &lengths[..]),
                    (StoryOutcome::Impossible, &[][..]),
                    "{domain}{problem}"
                );
                counts[0] += 1;
            }
        }
        let mut wanted = TopK::new(8);
        wanted.counts_reorderings = true;
        let found = wanted
            .stories(&story, &mut Reasoner::new(&story, &limits), &limits, |_| {})
            .unwrap();
        assert_eq!(
            Vec::from_iter(found.plans.iter().map(|it| it.cost)),
            lengths,
            "{domain}{problem}"
        );
    }
    assert!(counts.iter().all(|&count| count >= 10), "{counts:?}");
}

#[test]
fn the_validator_accepts_just_the_plans_that_are_stories() {
    let mut counts = [0; 2];
    for seed in 0..400 {
        let twin = RandomStory::new(seed);
        let [domain, problem] = twin.files();
        let model = model(&domain, &problem);
        let generator = &mut Seed::new(seed).named("walk").generator();
        for _ in 0..6 {
            let mut state = 0;
            let mut steps = Vec::new();
            let mut unexplained = Vec::new();
            for action in [0; 12].map(|_| generator.random_range(..ACTIONS)) {
                if let Some(next) = twin
                    .after(state, action)
                    .filter(|&it| it != state && !twin.is_goal(state))
                {
                    steps.push(Step::new(&format!("a{action}"), [""; 0]));
                    unexplained.extend((!twin.is_explained(state, action)).then_some(steps.len()));
                    state = next;
                }
            }
            if !twin.is_goal(state) {
                continue;
            }
            let context = format!("{domain}{problem}{steps:?}");
            match model.validate(&PlanText::new(steps)) {
                Verdict::Valid(_) => assert!(unexplained.is_empty(), "{context}"),
                Verdict::Invalid(failure) => {
                    assert!(unexplained.contains(&failure.step.unwrap()), "{context}")
                }
                Verdict::Unknown(reason) => panic!("{reason}"),
            }
            counts[usize::from(unexplained.is_empty())] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count >= 100), "{counts:?}");
}
