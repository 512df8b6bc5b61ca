//! A search of your own on the lifted model, after a change to one action.
//!
//! It lets an action be taken only once, and then looks for a plan greedily, without grounding.
//!
//! `cargo run --release --example lifted_search DOMAIN PROBLEM ACTION`

use questlab::pddl::lifted::{Atom, Effect, Formula, GroundAction};
use questlab::pddl::successors::{LiftedState, Successors};
use questlab::pddl::{Diagnostic, Error, Model, PlanText, ReadOptions, Source};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

/// A state, with the position of its parent and the step from there.
struct Node {
    state: LiftedState,
    from: Option<(usize, GroundAction)>,
}

fn allow_once(model: &mut Model, name: &str) -> Result<(), Error> {
    let unknown = || Diagnostic::error(format!("there is no action `{name}`"));
    let action = model.action_named(name).ok_or_else(unknown)?;
    let is_used = Atom::new(
        model.add_predicate(&format!("used-{name}"), Vec::new())?,
        [],
    );
    let action = &mut model.actions[action.index()];
    action
        .precondition
        .push(Formula::Atom(is_used.clone()).negated());
    action.effects.push(Effect::Add(is_used));
    model.check()
}

fn path_to(nodes: &[Node], mut last: usize) -> Vec<GroundAction> {
    let mut path = Vec::new();
    while let Some((parent, action)) = &nodes[last].from {
        path.push(action.clone());
        last = *parent;
    }
    path.reverse();
    path
}

/// Expands the state with the fewest open goals first. `None` if there is no plan.
fn search(model: &Model) -> Result<Option<PlanText>, Error> {
    let mut successors = Successors::new(model)?;
    let start = successors.initial_state();
    let mut open = BinaryHeap::from([Reverse((successors.open_goals(&start), 0))]);
    let mut seen = HashSet::from([start.clone()]);
    let mut nodes = vec![Node {
        state: start,
        from: None,
    }];
    while let Some(Reverse((open_goals, parent))) = open.pop() {
        if open_goals == 0 {
            let path = path_to(&nodes, parent);
            return Ok(Some(PlanText::new(
                path.iter().map(|action| model.step(action)),
            )));
        }
        for next in successors.of(&nodes[parent].state) {
            if seen.insert(next.state.clone()) {
                open.push(Reverse((successors.open_goals(&next.state), nodes.len())));
                nodes.push(Node {
                    state: next.state,
                    from: Some((parent, next.action)),
                });
            }
        }
    }
    Ok(None)
}

fn run() -> Result<(), Error> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [domain, problem, action] = &arguments[..] else {
        return Err(Diagnostic::error("give a domain, a problem and an action").into());
    };
    let domain = Source::read(domain)?;
    let problem = Source::read(problem)?;
    let mut model = Model::read(&domain, &problem, &ReadOptions::default())?;
    allow_once(&mut model, &action.to_lowercase())?;
    match search(&model)? {
        Some(plan) => println!("{}", plan.calls().join("\n")),
        None => println!("There is no plan that takes `{action}` at most once."),
    }
    Ok(())
}

fn main() {
    if let Err(error) = run() {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

#[test]
fn the_plan_goes_round_the_action_that_is_used_up() -> Result<(), Error> {
    let domain = "(define (domain d) (:predicates (at ?x) (road ?x ?y))
        (:action fly :parameters (?x) :effect (at ?x))
        (:action walk :parameters (?x ?y) :precondition (and (at ?x) (road ?x ?y)) :effect (at ?y)))";
    let problem = "(define (problem p) (:domain d) (:objects a b) (:init (road b a))
        (:goal (and (at a) (at b))))";
    let [domain, problem] = [domain, problem].map(|text| Source::new("text", text));
    let mut model = Model::read(&domain, &problem, &ReadOptions::default())?;
    assert_eq!(search(&model)?.unwrap().calls(), ["(fly a)", "(fly b)"]);
    allow_once(&mut model, "fly")?;
    let plan = search(&model)?.unwrap();
    assert_eq!(plan.calls(), ["(fly b)", "(walk b a)"]);
    assert_eq!(model.validate(&plan), questlab::pddl::Verdict::Valid(2.0));
    Ok(())
}
