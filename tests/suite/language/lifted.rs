//! Models that a program builds or changes, and their successors without grounding.

use crate::language::core_properties::random_models;
use crate::support::random_numbers::RandomNumbers;
use crate::support::{model, optimal_cost, task};
use questlab::pddl::lifted::{
    Action, Atom, Effect, Formula, GroundAtom, ObjectId, SymbolId, Term, TypeId, Variable,
};
use questlab::pddl::successors::Successors;
use questlab::pddl::{Error, Model, PlanText, Policy, Task, Verdict};
use questlab::search::Seed;
use rand::RngExt;

/// Two lamps, which must both be lit.
fn lamps() -> Result<Model, Error> {
    let mut model = Model::new("lamps", "dark")?;
    let lamp = model.add_type("lamp", TypeId::OBJECT)?;
    let parameters = vec![Variable::new("?lamp", lamp)];
    let lit = model.add_predicate("lit", parameters.clone())?;
    let is_lit = Atom::new(lit, [Term::Variable(0)]);
    let mut light = Action::new("light", parameters.clone());
    light.effects.push(Effect::Add(is_lit.clone()));
    model.add_action(light)?;
    model.add_object("porch", lamp)?;
    model.add_object("hall", lamp)?;
    model
        .goal
        .push(Formula::Forall(parameters, Box::new(Formula::Atom(is_lit))));
    model.check()?;
    Ok(model)
}

#[test]
fn a_changed_model_plans_and_prints_as_one_that_was_read() {
    let mut built = lamps().unwrap();
    assert_eq!(optimal_cost(&task(&built)), Some(2.0));
    // Now a lamp can be lit only once the porch is, which it is not.
    let porch = Term::Object(built.object_named("porch").unwrap());
    let needed = Atom::new(built.predicate_named("lit").unwrap(), [porch]);
    built.actions[0]
        .precondition
        .push(Formula::Atom(needed.clone()));
    assert_eq!(optimal_cost(&task(&built)), None);
    built.set_initial(needed.bind(&[]), true);
    let read = model(&built.domain_pddl(), &built.problem_pddl());
    assert_eq!((&read.actions, &read.goal), (&built.actions, &built.goal));
    assert!(read.warnings().is_empty());
    assert_eq!(optimal_cost(&task(&read)), Some(1.0));
}

#[test]
fn a_new_parameter_leaves_the_variables_of_quantifiers_as_they_were() {
    let mut model = model(
        "(define (domain d) (:predicates (p ?x ?y)) (:action a :parameters (?x)
           :precondition (exists (?y) (p ?x ?y)) :effect (forall (?z) (not (p ?z ?x)))))",
        "(define (problem p) (:domain d) (:goal (and)))",
    );
    assert_eq!(
        model.actions[0].add_parameter(Variable::new("?new", TypeId::OBJECT)),
        Term::Variable(1)
    );
    let text = model.domain_pddl();
    for part in [
        "(?x ?new)",
        "(exists (?y) (p ?x ?y))",
        "(forall (?z) (not (p ?z ?x)))",
    ] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn a_malformed_model_is_refused_with_its_cause_by_all_that_take_one() {
    let lit = SymbolId::new(0);
    let faults = [
        (
            Atom::new(SymbolId::new(7), []),
            "no predicate or function 7",
        ),
        (Atom::new(lit, []), "`lit` takes 1 argument, found 0"),
        (
            Atom::new(lit, [Term::Variable(1)]),
            "variable 1 is not in scope",
        ),
        (
            Atom::new(lit, [Term::Object(ObjectId::new(2))]),
            "there is no object 2",
        ),
    ];
    for (atom, cause) in faults {
        let mut model = lamps().unwrap();
        model.actions[0].effects.push(Effect::Delete(atom));
        let errors = [
            model.check().err(),
            Task::ground(&model, &[], &Default::default()).err(),
            Successors::new(&model).err(),
        ];
        for message in errors.map(|error| error.unwrap().to_string()) {
            assert!(
                message.contains("in action `light`") && message.contains(cause),
                "{message}"
            );
        }
        assert!(matches!(
            model.validate(&PlanText::new([])),
            Verdict::Unknown(_)
        ));
    }
    let mut model = lamps().unwrap();
    let objects = vec![model.add_object("cat", TypeId::OBJECT).unwrap()];
    model.set_initial(
        GroundAtom {
            symbol: lit,
            objects,
        },
        true,
    );
    assert!(
        model
            .check()
            .unwrap_err()
            .to_string()
            .contains("`cat` does not have type `lamp`")
    );
}

#[test]
fn a_name_cannot_smuggle_in_more_text_or_come_twice() {
    for name in ["a b", "a) (lit b", "", "a;", "a?x", "-", "Porch", "porch"] {
        assert!(
            lamps().unwrap().add_object(name, TypeId::OBJECT).is_err(),
            "{name}"
        );
    }
}

#[test]
fn lifted_successors_are_those_of_the_ground_task() {
    let numeric = (0..300).map(|seed| {
        let (domain, problem) = RandomNumbers::new(seed).texts(false, "minimize (total-cost)");
        (seed, model(&domain, &problem))
    });
    let mut compared = 0;
    for (seed, model) in random_models(600).chain(numeric) {
        let task = Task::ground(&model, &[], &Policy::Playtesting.into()).unwrap();
        let mut successors = Successors::new(&model).unwrap();
        let mut ground = task.initial_state();
        let mut lifted = successors.initial_state();
        let mut generator = Seed::new(seed).generator();
        let mut applicable = Vec::new();
        for _ in 0..8 {
            let is_goal = task.goal().holds(ground.view());
            assert_eq!(successors.open_goals(&lifted) == 0, is_goal, "seed {seed}");
            task.applicable(ground.view(), &mut applicable);
            let priced = |&op| {
                (
                    task.ground_action(op),
                    task.operator(op).cost(ground.view()),
                )
            };
            let expected: Vec<_> = applicable.iter().map(priced).collect();
            let mut found = successors.of(&lifted);
            let steps: Vec<_> = found
                .iter()
                .map(|next| (next.action.clone(), next.cost))
                .collect();
            assert_eq!(steps, expected, "seed {seed}");
            if found.is_empty() {
                break;
            }
            compared += found.len();
            let choice = generator.random_range(..found.len());
            task.apply(&mut ground, applicable[choice]);
            lifted = found.swap_remove(choice).state;
        }
    }
    assert!(compared > 5_000, "{compared}");
}

#[test]
fn a_lifted_state_comes_back_whatever_it_cost_to_return() {
    let model = model(
        "(define (domain d) (:predicates (on)) (:functions (level) (total-cost))
           (:action up :precondition (not (on)) :effect (and (on) (increase (level) 1) (increase (total-cost) 2)))
           (:action down :precondition (on) :effect (and (not (on)) (decrease (level) 1))))",
        "(define (problem p) (:domain d) (:init (= (level) 4) (= (total-cost) 0)) (:goal (on))
           (:metric minimize (total-cost)))",
    );
    let mut successors = Successors::new(&model).unwrap();
    let start = successors.initial_state();
    let up = successors.of(&start).remove(0);
    let level = GroundAtom {
        symbol: model.function_named("level").unwrap(),
        objects: Vec::new(),
    };
    assert_eq!(
        (up.cost, successors.value(&level, &up.state)),
        (2.0, Some(5.0))
    );
    assert_eq!(successors.of(&up.state)[0].state, start);
}
