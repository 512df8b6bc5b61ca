import collections
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import questlab

PLAN = ["(take doré entrée)", "(walk entrée cave doré)"]

# The number of lamps that are on stays even, so the search must try all 2^39 states.
LAMPS = (
    """(define (domain d) (:predicates (on ?x))
      (:action both-on :parameters (?x ?y) :precondition (and (not (= ?x ?y)) (not (on ?x)) (not (on ?y)))
        :effect (and (on ?x) (on ?y))))""",
    "(define (problem p) (:domain d) (:objects {}) (:goal (forall (?x) (on ?x))))".format(
        " ".join(f"l{number}" for number in range(41))
    ),
)


def test_it_plans_and_validates(task, tmp_path):
    result = task.plan(preset="optimal")
    assert (result.status, result.cost, result.plan, result.optimal) == ("solved", 2, PLAN, True)
    (tmp_path / "plan").write_text(str(result), encoding="utf-8")
    assert all(map(task.validate, [result, PLAN, str(result), tmp_path / "plan"]))
    verdict = task.validate(PLAN[1:])
    assert (bool(verdict), verdict.step) == (False, 1) and "held doré" in verdict.reason
    assert task.plan(stages="astar,hmax").plan == PLAN


def test_an_error_is_an_exception_with_its_place(texts):
    with pytest.raises(questlab.InputError) as caught:
        questlab.parse(texts[0], texts[1].replace("(at cave)", "(at cavé)"))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.file, error.line, error.column) == (
        "undeclared-object",
        "problem",
        8,
        14,
    )
    assert error.diagnostics[0].fix.replacement == "cave" and "^^^^" in str(error)
    with pytest.raises(questlab.UnsupportedError):
        questlab.parse(texts[0].replace("(:action take", "(:durative-action take"), texts[1])
    with pytest.raises(questlab.InputError, match="nowhere.pddl"):
        questlab.load("nowhere.pddl", "nor-here.pddl")


def test_wrong_settings_are_named(task):
    with pytest.raises(ValueError, match="expected one of `first`"):
        task.plan("fastest")
    with pytest.raises(ValueError, match="time_limit"):
        task.plan(time_limit=-1)
    with pytest.raises(questlab.InputError, match="no personas"):
        task.playtest()


def test_it_explains_and_checks(texts, castle):
    broken = texts[1].replace("(fits doré cave)", "")
    why = questlab.parse(texts[0], broken).explain()
    assert not questlab.parse(texts[0], broken).plan() and not questlab.check_text(texts[0], broken)
    assert why.repairs[0].add == ["(fits doré cave)"] and "No plan reaches" in str(why)
    assert questlab.check_text(texts[0], broken).explanation.repairs == why.repairs
    assert questlab.check(castle / "domain.pddl", castle / "évasion.pddl").plan_length == 2
    assert questlab.check_text("(define (domain d)").diagnostics[0].code == "syntax"


def test_states_can_be_walked_hashed_and_read(task):
    start = task.initial_state
    assert start.facts == {
        "(at entrée)",
        "(lies doré entrée)",
        "(lies rose entrée)",
        "(exit entrée)",
    }
    assert [str(action) for action in start.actions()] == [PLAN[0], "(take rose entrée)"]
    assert (start.actions()[0].name, start.actions()[0].arguments) == ("take", ["doré", "entrée"])
    end = start.apply(start.actions()[0]).apply("(WALK entrée cave doré)")
    assert end.is_goal and not start.is_goal
    assert end.fluents == {"(hp)": 7, "(toll cave)": 3, "(toll entrée)": 0}
    asked = ["(path entrée cave)", "(exit entrée)", "( AT  cave )", "(exit cave)", "(at entrée)"]
    assert [end.holds(fact) for fact in asked] == [True, True, True, False, False]
    for slip in [lambda: end.holds("(at cav)"), lambda: end.apply(start.actions()[0])]:
        with pytest.raises(questlab.InputError):
            slip()

    seen, queue = {start}, collections.deque([start])
    while queue:
        new = {state for _, state in queue.popleft().successors()} - seen
        seen |= new
        queue += new
    # Four sets of items in the first room, and the two with the key in the second.
    assert len(seen) == 6


def test_a_heuristic_can_be_written_in_python(task):
    def steps_left(state):
        return (not state.holds("(held doré)")) + (not state.is_goal)

    result = task.search(steps_left, "astar", admissible=True)
    assert (result.plan, result.optimal, result.statistics.initial_h) == (PLAN, True, 2)
    assert not task.search(steps_left, "astar").optimal
    with pytest.raises(ZeroDivisionError):
        task.search(lambda _: 1 / 0)
    with pytest.raises(ValueError, match="from 0 up"):
        task.search(lambda _: -1)


def test_each_better_plan_comes_as_it_is_found():
    task = questlab.parse(
        """(define (domain d) (:predicates (half) (there)) (:functions (total-cost))
          (:action fly :effect (and (there) (increase (total-cost) 9)))
          (:action walk :effect (and (half) (increase (total-cost) 1)))
          (:action swim :precondition (half) :effect (and (there) (increase (total-cost) 1))))""",
        "(define (problem p) (:domain d) (:goal (there)) (:metric minimize (total-cost)))",
    )
    found = [(one.cost, one.final, one.optimal) for one in task.plans()]
    assert found == [(9, False, False), (2, False, False), (2, True, True)]


def test_a_search_lets_other_threads_run_and_ctrl_c_stops_it():
    task = questlab.parse(*LAMPS)
    assert task.plan("blind", time_limit=0.1).status == "out-of-time"
    # A process that was started in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer is Python code, so it fires only if the search has released the lock.
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        task.plan("blind", time_limit=60, memory_limit=2**31)
    # The search itself stops too, and so the process comes to rest.
    assert any(is_idle() for _ in range(50))


def test_ctrl_c_stops_a_personas_play():
    personas = """measures.lit = { counted = "at-end", formula = "(forall (?x) (on ?x))" }
        personas.A = { lit = 1 }"""
    task = questlab.parse(*LAMPS, personas)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        task.playtest(iterations=10_000_000)
    assert any(is_idle() for _ in range(50))


def is_idle():
    before = time.process_time()
    time.sleep(0.1)
    return time.process_time() - before < 0.005


def test_the_command_is_installed_and_can_start_itself(tmp_path):
    command = Path(sys.executable).with_name("questlab")
    assert subprocess.run([command, "plan", "no", "files"], check=False).returncode == 31
    (tmp_path / "bench.toml").write_text('kind = "planners"\ntasks = ["bundled:zombie"]')
    run = questlab.run(tmp_path / "bench.toml", tmp_path / "run")
    assert set(run.table("cells")["status"]) == {"solved"}


def test_a_domain_is_tested_repaired_and_compared(tmp_path):
    subprocess.run([sys.executable, "-m", "questlab", "new", "domain", tmp_path], check=True)
    domain, problem, old = (tmp_path / f"{name}.pddl" for name in ["domain", "problem", "old"])
    assert questlab.run_tests(tmp_path)
    old.write_text(domain.read_text())
    assert questlab.diff(old, domain, problem).same is True
    domain.write_text(old.read_text().replace("(not (lies ?what ?here))", ""))

    verdicts = questlab.run_tests(tmp_path / "tests.toml")
    [failed] = [one for one in verdicts.tests if one.status == "failed"]
    assert not verdicts and "<failure" in verdicts.junit
    assert questlab.diff(old, domain, problem).witness.plan == failed.counterexample
    plan = questlab.load(old, problem).plan().plan
    found = questlab.repair(
        domain, works=[(problem, plan)], fails=[(problem, failed.counterexample)]
    )
    [edit] = found.repairs[0].edits
    assert (edit.action, edit.part, edit.atom) == ("take", "delete", "(lies ?what ?here)")
