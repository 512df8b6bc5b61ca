//! The view of a lifted model, and the builder.

use crate::random_task::{Dialect, RandomTask};
use crate::support::model;
use questlab::pddl::lifted::{Atom, Declaration, ModelBuilder};
use questlab::pddl::{Model, Policy, Task};

fn rebuilt(model: &Model) -> Model {
    let mut builder = ModelBuilder::new("again", "again");
    for ty in model.types() {
        builder.subtype(&ty.name, &ty.ty);
    }
    for object in model.objects() {
        builder.constant(&object.name, &object.ty);
    }
    for (fluent, value) in model.initial_values() {
        builder.value(fluent, value);
    }
    model.predicates().into_iter().fold(&mut builder, ModelBuilder::predicate);
    model.functions().into_iter().fold(&mut builder, ModelBuilder::function);
    model.rules().into_iter().fold(&mut builder, ModelBuilder::rule);
    model.actions().into_iter().fold(&mut builder, ModelBuilder::action);
    model.initial_atoms().into_iter().fold(&mut builder, ModelBuilder::fact);
    model.goal().into_iter().fold(&mut builder, ModelBuilder::goal);
    builder.build().unwrap()
}

#[test]
fn a_model_built_from_the_view_of_another_has_its_parts_and_its_steps() {
    let steps = |model: &Model| {
        let task = Task::ground(model, &[], &Policy::Playtesting.into()).unwrap();
        let mut applicable = Vec::new();
        task.applicable(task.initial_state().view(), &mut applicable);
        task.operator_names(&applicable)
    };
    let mut compared = 0;
    for seed in 0..200 {
        let (domain, problem) = RandomTask::new(seed, Dialect::Numeric).texts();
        let model = model(&domain, &problem);
        let again = rebuilt(&model);
        assert_eq!(
            (again.actions(), again.rules(), again.goal()),
            (model.actions(), model.rules(), model.goal()),
            "seed {seed}"
        );
        assert_eq!(steps(&again), steps(&model), "seed {seed}");
        compared += steps(&model).len();
    }
    assert!(compared > 100);
}

#[test]
fn a_name_cannot_smuggle_in_more_text() {
    for name in ["a b", "a) (lit b", "", "a;", "a?x", "-"] {
        let mut builder = ModelBuilder::new("d", "p");
        builder.predicate(Declaration::new("lit", [("?x", "object")]));
        builder.object("a", "object").object("b", "object");
        assert!(builder.build().is_ok());
        assert!(builder.clone().fact(Atom::new("lit", [name])).build().is_err(), "{name}");
        assert!(builder.object(name, "object").build().is_err(), "{name}");
    }
}
