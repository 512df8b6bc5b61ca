import copy
import math
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from operator import attrgetter
from pathlib import Path

import numpy
import pytest

import questlab

BLOCKS = """(define (domain blocks) (:predicates (on ?a ?b) (table ?a) (clear ?a))
  (:action down :parameters (?a ?b) :precondition (and (clear ?a) (on ?a ?b))
    :effect (and (table ?a) (clear ?b) (not (on ?a ?b))))
  (:action up :parameters (?a ?b) :precondition (and (clear ?a) (table ?a) (clear ?b) (not (= ?a ?b)))
    :effect (and (on ?a ?b) (not (table ?a)) (not (clear ?b)))))"""
TOWER = """(define (problem p) (:domain blocks) (:objects a b c d)
  (:init (table a) (on b a) (on c b) (on d c) (clear d)) (:goal (and (on a b) (on b c) (not (on d c)))))"""
CASES = Path(__file__).parents[2] / "tests"


@pytest.fixture
def blocks():
    return questlab.parse(BLOCKS, TOWER)


def test_a_state_space_has_the_known_size_and_the_costs_of_optimal_plans(blocks):
    space = blocks.state_space()
    # The ways to split four things into ordered lists.
    assert len(space) == len(set(space)) == 73
    assert space[0] == blocks.initial_state
    for number, state in enumerate(space):
        assert space.index(state) == number
        assert blocks.plan("optimal", start=state).cost == space.distance(state)
    for edge, (source, target) in enumerate(space.edges):
        assert space[source].apply(space.action(edge)) == space[target]
    assert (space.to_array() == blocks.to_array(space)).all()
    assert {blocks.columns[at] for at in space.to_array()[5].nonzero()[0]} == space[5].facts
    with pytest.raises(questlab.GaveUpError, match="more than 72"):
        blocks.state_space(max_states=72)
    with pytest.raises(IndexError):
        space[73]


def test_a_state_is_rebuilt_from_its_facts_and_values(task, blocks):
    for one in task, blocks:
        for state in one.state_space():
            again = one.state(state.facts, state.fluents)
            assert again == state and hash(again) == hash(state)


def test_a_state_need_not_be_one_that_the_task_can_reach(task):
    beyond = task.state(["(AT  entrée)", ("lies", "doré", "cave")])
    assert beyond.holds("(lies doré cave)") and not beyond.holds("(lies rose entrée)")
    assert beyond not in task.state_space()
    assert task.plan(start=beyond).status == "unsolvable"
    assert task.heuristic("ff")(beyond) == math.inf
    armed = task.state(["(at entrée)", "(held doré)"])
    found = task.plan(start=armed)
    assert found.plan == ["(walk entrée cave doré)"]
    assert task.validate(found, start=armed).valid and not task.validate(found).valid
    for values in {"(hp)": 3}, {"(toll cave)": 10}:
        assert task.plan(start=task.state(armed.facts, values)).status == "unsolvable"


def test_a_fact_that_this_task_never_loses_is_false_if_left_out():
    task = questlab.parse(
        """(define (domain d) (:predicates (locked) (key) (out))
             (:action unlock :precondition (key) :effect (not (locked)))
             (:action leave :precondition (not (locked)) :effect (out)))""",
        "(define (problem p) (:domain d) (:init (locked)) (:goal (out)))",
    )
    assert task.initial_state.facts == {"(locked)"}
    assert task.plan(start=task.state([])).plan == ["(leave)"]


def test_a_bad_state_is_refused_with_its_cause(task, blocks):
    for facts, cause in (
        (["(at cav)"], "cave"),
        (["(exit cave)"], "derived"),
        (["(at)"], "argument"),
    ):
        with pytest.raises(questlab.InputError, match=cause):
            task.state(facts)
    with pytest.raises(questlab.InputError, match="finite"):
        task.state([], {"(hp)": math.nan})
    with pytest.raises(ValueError, match="another task"):
        task.plan(start=blocks.initial_state)


def test_heuristics_bound_the_distance_on_any_thread(blocks):
    space = blocks.state_space()
    for name in "blind", "hmax", "h2", "lmcut", "scp", "max(lmcut,scp)":
        estimates = numpy.array([*map(blocks.heuristic(name), space)])
        assert (estimates <= space.distances).all() and estimates.max() > 0
    ff = blocks.heuristic("ff")
    assert ff(blocks.initial_state) == 5
    with ThreadPoolExecutor(2) as pool:
        assert [*pool.map(ff, space)] == [*map(pickle.loads(pickle.dumps(ff)), space)]
    assert blocks.validate(blocks.search(ff)).valid
    with pytest.raises(questlab.InputError, match="landmarks"):
        blocks.heuristic("landmark")


def test_a_heuristic_of_arrays_gets_batches(blocks):
    space = blocks.state_space()
    known = {row.tobytes(): distance for row, distance in zip(space.to_array(), space.distances)}
    sizes = []

    def half(rows):
        sizes.append(len(rows))
        return numpy.array([known[row.tobytes()] / 2 for row in rows])

    alone = blocks.search(lambda state: space.distance(state) / 2, "astar", admissible=True)
    together = blocks.search_in_batches(half, "astar", admissible=True)
    assert together.statistics.expanded == alone.statistics.expanded
    found = blocks.search_in_batches(half, "astar", admissible=True, batch_size=10)
    assert (found.optimal, found.cost) == (True, space.distances[0]) and max(sizes) >= 10
    with pytest.raises(ValueError, match="gave 2 numbers"):
        blocks.search_in_batches(lambda rows: [0, 0])


def test_tasks_and_states_come_back_from_a_pickle_without_their_files(task, castle):
    state = task.initial_state.apply("(take doré entrée)")
    built = task.state(["(at cave)", "(lies rose cave)", "(path cave cave)"], {"(toll cave)": 1})
    data = pickle.dumps((task, state, built))
    for file in castle.iterdir():
        file.unlink()
    task_again, *states = pickle.loads(data)
    assert task_again.plan().plan == task.plan().plan
    assert states == [state, built] and set(states) == {state, built}
    assert task_again.plan(start=state).cost == task.plan(start=states[0]).cost == 1
    assert copy.deepcopy(state) == state
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(attrgetter("facts"), state).result() == state.facts


def test_composed_worlds_are_pickled_with_their_personas():
    for world in (
        questlab.Space("heist").compose("vent"),
        questlab.TileSpace("dungeon").compose("@^g>"),
    ):
        again, start = pickle.loads(pickle.dumps((world, world.initial_state)))
        assert start == world.initial_state == again.initial_state
        assert again.genome == world.genome and again.map().svg == world.map().svg
        assert str(again.playtest()) == str(world.playtest())


def test_a_model_is_read_changed_and_built(blocks):
    model = blocks.model()
    assert model.actions["down"].precondition == [("clear", "?a"), ("on", "?a", "?b")]
    model.predicates["flat"] = {}
    model.actions["rest"] = questlab.ActionSchema(precondition=["(table d)"], effects=[("flat",)])
    model.goal = [("flat",)]
    assert questlab.build(model).plan().plan == ["(down d c)", "(rest)"]
    assert "flat" not in blocks.model().predicates
    model.facts.append(("table", "e"))
    with pytest.raises(questlab.InputError, match="`e`"):
        questlab.build(model)


def test_every_kind_of_task_is_built_again_from_its_model():
    tried = 0
    for domain in sorted(CASES.glob("*-cases/*/domain.pddl")):
        try:
            task = questlab.load(domain, domain.with_name("problem.pddl"))
            printed = questlab.parse(*task.pddl()).pddl()
        except questlab.QuestlabError:
            continue
        assert questlab.build(task.model()).pddl() == printed, domain
        tried += 1
    assert tried > 50


def test_a_graph_marks_the_goal(blocks, task):
    graph = blocks.graph()
    labels = dict(zip(graph.nodes, graph.labels))
    assert [labels[it] for it in ("a", "(on a b)", "(on b a)", "(on d c)")] == [
        "object",
        "on:goal",
        "on:true",
        "on:unwanted",
    ]
    own = [(graph.nodes[to], at) for node, to, at in graph.edges if graph.nodes[node] == "(on b a)"]
    assert own == [("b", 0), ("a", 1)]
    graph = task.graph()
    assert "(path entrée cave)" in graph.nodes and graph.values[graph.nodes.index("(hp)")] == 10


def test_lifted_search_gives_the_same_cost(blocks):
    found = blocks.plan("optimal", lifted=True)
    assert found.statistics.lifted and found.cost == blocks.plan("optimal").cost
