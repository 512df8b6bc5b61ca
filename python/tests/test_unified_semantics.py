"""Corners in which Unified Planning means something else than PDDL. Its validator is the judge."""

from fractions import Fraction

import pytest
import unified_planning.shortcuts as up
from unified_planning.engines import PlanGenerationResultStatus as Status
from unified_planning.engines import SequentialPlanValidator, ValidationResultStatus
from unified_planning.model.htn import HierarchicalProblem
from unified_planning.plans import SequentialPlan

from questlab.unified import OptimalEngine, QuestlabEngine

ROOM = up.UserType("room")
HALL = up.Object("hall", ROOM)
YARD = up.Object("yard", ROOM)
DONE = up.Fluent("done")
LIT = up.Fluent("lit")
FUEL = up.Fluent("fuel", up.RealType(), room=ROOM)


def finishing(precondition=True):
    """One action reaches the goal. Only the hall has fuel, until `fill` gives the yard some."""
    problem = up.Problem("p")
    problem.add_objects([HALL, YARD])
    problem.add_fluent(DONE, default_initial_value=False)
    problem.add_fluent(LIT, default_initial_value=True)
    problem.add_fluent(FUEL)
    problem.set_initial_value(FUEL(HALL), 1)
    finish = up.InstantaneousAction("finish")
    finish.add_precondition(precondition)
    finish.add_effect(DONE, True)
    finish.add_effect(LIT, False)
    fill = up.InstantaneousAction("fill")
    fill.add_effect(FUEL(YARD), Fraction(1, 3))
    problem.add_actions([finish, fill])
    problem.add_goal(DONE)
    return problem


def best_steps(problem):
    plan = QuestlabEngine(preset="optimal").solve(problem).plan
    theirs = SequentialPlanValidator()
    # It does not claim numbers without a value, but refuses a step that reads one.
    theirs.skip_checks = True
    assert theirs.validate(problem, plan)
    return [step.action.name for step in plan.actions]


def test_a_number_without_a_value_blocks_an_action_wherever_it_is_read():
    assert best_steps(finishing(up.Or(LIT, up.GT(FUEL(YARD), 0)))) == ["fill", "finish"]
    problem = finishing()
    problem.action("finish").add_effect(FUEL(HALL), 0, up.GT(FUEL(YARD), 5))
    assert best_steps(problem) == ["fill", "finish"]


def test_a_quantifier_reads_only_up_to_the_object_that_decides_it():
    room = up.Variable("r", ROOM)
    assert best_steps(finishing(up.Exists(up.GT(FUEL(room), 0), room))) == ["finish"]


def test_variables_of_one_name_stay_apart_and_bring_their_types():
    room = up.Variable("x", ROOM)
    ghost = up.Variable("x", up.UserType("ghost"))
    cellar = up.UserType("cellar", ROOM)
    problem = finishing(up.Forall(up.Equals(ghost, ghost), ghost))
    problem.add_object("vault", cellar)
    inner = up.Variable("x", cellar)
    problem.add_goal(up.Exists(up.Exists(up.Not(up.Equals(room, inner)), inner), room))
    assert best_steps(problem) == ["finish"]


def test_a_long_sum_and_a_large_bound_are_taken():
    problem = finishing(up.GE(sum(FUEL(HALL) for _ in range(300)), 300))
    problem.set_initial_value(FUEL(YARD), 0)
    problem.add_fluent("score", up.IntType(0, 2**63), default_initial_value=0)
    assert best_steps(problem) == ["finish"]


def test_a_metric_may_read_through_an_object_fluent():
    problem = finishing()
    problem.set_initial_value(FUEL(YARD), 2)
    here = problem.add_fluent("here", ROOM, default_initial_value=HALL)
    problem.action("finish").add_effect(here, YARD)
    problem.add_quality_metric(up.MinimizeExpressionOnFinalState(FUEL(here)))
    assert sorted(best_steps(problem)) == ["fill", "finish"]


def test_an_object_fluent_in_a_subtask_is_refused_by_name():
    problem = HierarchicalProblem("p")
    problem.add_object(HALL)
    here = problem.add_fluent("here", ROOM, default_initial_value=HALL)
    visit = up.InstantaneousAction("visit", room=ROOM)
    problem.add_action(visit)
    problem.task_network.add_subtask(visit, here())
    assert QuestlabEngine().solve(problem).status == Status.UNSUPPORTED_PROBLEM


def test_the_optimal_engine_does_not_claim_oversubscription():
    problem = finishing()
    problem.add_quality_metric(up.Oversubscription({LIT(): 1}))
    assert QuestlabEngine.supports(problem.kind)
    assert not OptimalEngine.supports(problem.kind)


@pytest.mark.parametrize("steps", ["fill finish", "fill", "fill fill finish", "finish"])
def test_the_validators_result_is_theirs_in_every_field(steps):
    problem = finishing()
    problem.set_initial_value(FUEL(YARD), 0)
    fills = problem.add_fluent("fills", up.IntType(0, 1), default_initial_value=0)
    problem.action("fill").add_increase_effect(fills, 1)
    problem.add_quality_metric(up.MinimizeExpressionOnFinalState(FUEL(YARD)))
    plan = SequentialPlan([problem.action(name)() for name in steps.split()])
    ours = QuestlabEngine().validate(problem, plan)
    theirs = SequentialPlanValidator().validate(problem, plan)
    for field in ["status", "reason", "inapplicable_action", "metric_evaluations", "trace"]:
        assert getattr(ours, field) == getattr(theirs, field), field


def test_a_plan_for_what_is_not_supported_is_unknown():
    problem = finishing()
    problem.set_initial_value(FUEL(YARD), 2**60)
    result = QuestlabEngine().validate(problem, SequentialPlan([]))
    assert result.status == ValidationResultStatus.UNKNOWN
