import pytest
from unified_planning.engines import PlanGenerationResultStatus as Status
from unified_planning.engines import SequentialPlanValidator
from unified_planning.model import Problem
from unified_planning.model.htn import Method
from unified_planning.plans import HierarchicalPlan, SequentialPlan
from unified_planning.shortcuts import (
    GE,
    AnytimePlanner,
    BoolType,
    Fluent,
    InstantaneousAction,
    IntType,
    MinimizeActionCosts,
    Not,
    Object,
    OneshotPlanner,
    PlanValidator,
    UserType,
)
from unified_planning.test.examples import get_example_problems

import questlab
from questlab.unified import OptimalEngine, QuestlabEngine

questlab.register_engine()
questlab.register_engine()
EXAMPLES = get_example_problems()
OURS = [name for name, case in EXAMPLES.items() if QuestlabEngine.supports(case.problem.kind)]


def their_verdict(problem, plan):
    validator = SequentialPlanValidator()
    # It knows no hierarchies, but can judge their actions.
    validator.skip_checks = True
    if isinstance(plan, HierarchicalPlan):
        flat = Problem("flat")
        flat.add_objects(problem.all_objects)
        flat.add_actions(problem.actions)
        for fluent in problem.fluents:
            flat.add_fluent(fluent)
        for fluent, value in problem.initial_values.items():
            flat.set_initial_value(fluent, value)
        problem, plan = flat, plan.action_plan
    return validator.validate(problem, plan)


def test_the_documented_count():
    assert (len(OURS), len(EXAMPLES)) == (39, 66)


@pytest.mark.parametrize("name", OURS)
def test_each_example_of_a_declared_kind_is_solved(name):
    case = EXAMPLES[name]
    engines = ["questlab", "questlab-opt"][: 1 + OptimalEngine.supports(case.problem.kind)]
    for engine in engines:
        with OneshotPlanner(name=engine) as planner:
            result = planner.solve(case.problem)
        assert (result.status == Status.UNSOLVABLE_PROVEN) != case.solvable
        verdict = their_verdict(case.problem, result.plan)
        assert verdict, verdict
        if engine == "questlab-opt" and case.optimum is not None:
            assert result.status == Status.SOLVED_OPTIMALLY
            assert list(verdict.metric_evaluations.values()) == [case.optimum]


@pytest.mark.parametrize("name", [name for name in OURS if name != "htn-go"])
def test_the_validator_agrees_with_theirs_on_plans_with_a_step_left_out(name):
    case = EXAMPLES[name]
    steps = case.valid_plans[0].actions
    plans = [SequentialPlan(steps[:at] + steps[at + 1 :]) for at in range(min(len(steps), 6))]
    with PlanValidator(name="questlab") as validator:
        for plan in [*case.valid_plans, *case.invalid_plans, *plans]:
            ours, theirs = validator.validate(case.problem, plan), their_verdict(case.problem, plan)
            assert (ours.status, ours.metric_evaluations) == (
                theirs.status,
                theirs.metric_evaluations,
            )


def test_a_hierarchical_plan_has_its_methods_and_their_parameters():
    case = EXAMPLES["htn-go"]
    with OneshotPlanner(name="questlab") as planner:
        plan = planner.solve(case.problem).plan
    assert [id(step) for _, step in plan.actions()] == list(map(id, plan.action_plan.actions))
    first = plan.decomposition.subtasks["go_l4"]
    assert (first.method.name, list(map(str, first.parameters))) == (
        "go-recursive",
        ["l1", "l2", "l4"],
    )
    assert str(plan.decomposition.subtasks["go_final"].parameters[-1]) in ("l1", "l2")


def test_a_parameter_that_only_a_precondition_names_is_bound():
    problem = EXAMPLES["htn-go"].problem.clone()
    place = problem.user_type("Location")
    look = Method("look around", here=place, beyond=place)
    look.set_task(problem.add_task("look", here=place), look.here)
    look.add_precondition(problem.fluent("connected")(look.here, look.beyond))
    problem.add_method(look)
    last = problem.task_network.add_subtask(
        problem.get_task("look"), problem.object("l4"), ident="l"
    )
    problem.task_network.set_strictly_before(problem.task_network.get_subtask("go_final"), last)
    with OneshotPlanner(name="questlab") as planner:
        plan = planner.solve(problem).plan
    assert list(map(str, plan.decomposition.subtasks["l"].parameters)) == ["l4", "l3"]


def test_a_bound_can_make_a_problem_unsolvable():
    count = Fluent("count", IntType(0, 3))
    add = InstantaneousAction("add")
    add.add_increase_effect(count, 2)
    problem = Problem("bounded")
    problem.add_fluent(count, default_initial_value=0)
    problem.add_action(add)
    problem.add_goal(GE(count, 3))
    with OneshotPlanner(name="questlab") as planner:
        assert planner.solve(problem).status == Status.UNSOLVABLE_PROVEN


def test_names_that_pddl_would_confuse_stay_apart():
    kind = UserType("object")
    lower, upper, odd = Object("x", kind), Object("X", kind), Object("1 (é)", kind)
    lit = Fluent("and", BoolType(), it=kind)
    light = InstantaneousAction("when", it=kind)
    light.add_effect(lit(light.it), Not(lit(light.it)))
    problem = Problem("names")
    problem.add_objects([lower, upper, odd])
    problem.add_fluent(lit, default_initial_value=False)
    problem.add_action(light)
    for goal in [lit(upper), Not(lit(lower)), lit(odd)]:
        problem.add_goal(goal)
    with OneshotPlanner(name="questlab-opt") as planner:
        steps = planner.solve(problem).plan.actions
    assert sorted(str(step.actual_parameters[0]) for step in steps) == ["1 (é)", "X"]


def test_anytime_gives_better_and_better_plans():
    half, there = Fluent("half"), Fluent("there")
    fly, walk, swim = map(InstantaneousAction, ["fly", "walk", "swim"])
    fly.add_effect(there, True)
    walk.add_effect(half, True)
    swim.add_precondition(half)
    swim.add_effect(there, True)
    problem = Problem("costs")
    for fluent in half, there:
        problem.add_fluent(fluent, default_initial_value=False)
    problem.add_actions([fly, walk, swim])
    problem.add_goal(there)
    problem.add_quality_metric(MinimizeActionCosts({fly: 9}, default=1))
    with AnytimePlanner(name="questlab") as planner:
        found = [(one.status, len(one.plan.actions)) for one in planner.get_solutions(problem)]
    assert found == [
        (Status.INTERMEDIATE, 1),
        (Status.INTERMEDIATE, 2),
        (Status.SOLVED_OPTIMALLY, 2),
    ]


def test_an_invariant_that_is_plainly_false_leaves_no_plan():
    problem = EXAMPLES["basic"].problem.clone()
    problem.add_state_invariant(GE(1, 2))
    with OneshotPlanner(name="questlab") as planner:
        assert planner.solve(problem).status == Status.UNSOLVABLE_PROVEN


def test_a_partial_order_is_refused_by_name():
    problem = EXAMPLES["htn-go"].problem.clone()
    problem.task_network.add_subtask(problem.get_task("go"), problem.object("l1"))
    with OneshotPlanner(name="questlab") as planner:
        planner.skip_checks = True
        result = planner.solve(problem)
    assert result.status == Status.UNSUPPORTED_PROBLEM
    assert "totally ordered" in result.log_messages[0].message
