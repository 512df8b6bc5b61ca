"""A domain with its problem, and all that can be done with one."""

import json
import os
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any, Literal, TypeAlias

from . import _native, learning, plays, results
from ._native import Action, State
from ._records import StrPath, count, names
from .errors import Diagnostic, diagnostic
from .graph import Graph, Grapher
from .learning import BatchHeuristic, Heuristic, Rows, StateSpace
from .model import Expression, Model, from_trees, text
from .plays import Agreement, Play, Playtest
from .results import CheckResult, Explanation, Picture, PlanResult, Validation

Preset: TypeAlias = Literal["first", "optimal", "anytime", "hsp2", "blind"]
Engine: TypeAlias = Literal["guided", "exact", "mcts", "uct"]
Steps: TypeAlias = PlanResult | Play | Iterable[str | Action]
Routes: TypeAlias = PlanResult | Playtest | Mapping[str, Steps]


@dataclass
class _Settings:
    preset: str
    stages: list[str]
    time_limit: float | None
    memory_limit: int | None
    explains: bool
    several: tuple[int, bool, bool, float | None] | None = None
    partial_order: bool = False
    lifted: bool = False

    def __post_init__(self) -> None:
        if self.memory_limit is not None:
            self.memory_limit = count("memory_limit", int(self.memory_limit))


@dataclass
class _Cast:
    only: list[str]
    engine: str
    iterations: int | None
    seed: int

    def __post_init__(self) -> None:
        count("seed", self.seed)


def _lines(steps: Steps) -> list[str]:
    if not isinstance(steps, PlanResult | Play):
        return [steps] if isinstance(steps, str) else [str(step) for step in steps]
    if steps.plan is None:
        raise ValueError("this result has no plan")
    return steps.plan


def titled_steps(routes: Routes | None) -> list[tuple[str, list[str]]]:
    """Each route of a picture, after its title."""
    routes = {"The plan": routes} if isinstance(routes, PlanResult) else routes
    titled = routes.personas if isinstance(routes, Playtest) else routes or {}
    return [(title, _lines(route)) for title, route in titled.items()]


class Task:
    """A task in PDDL or HDDL. `load`, `parse` and `build` make one, and it never changes."""

    def __init__(self, native: _native.Task) -> None:
        self._native = native

    def __getstate__(self) -> dict[str, Any]:
        """Without what is worked out on first use."""
        cached = {name for name, one in vars(Task).items() if isinstance(one, cached_property)}
        return {name: value for name, value in vars(self).items() if name not in cached}

    @property
    def warnings(self) -> list[Diagnostic]:
        """The slips that reading forgave. `check` has the lints too."""
        return [diagnostic(one) for one in json.loads(self._native.warnings())]

    @cached_property
    def initial_state(self) -> State:
        """The start, from which every state can be reached. The first use grounds the task."""
        return self._native.initial_state()

    def pddl(self) -> tuple[str, str]:
        """The domain and the problem, as standard PDDL."""
        return self._native.pddl()

    def model(self) -> Model:
        """A copy of the lifted model, to read or to change. `build` makes a task of it."""
        return from_trees(json.loads(self._native.trees()))

    def state(
        self, facts: Iterable[Expression], fluents: Mapping[str, float] | None = None
    ) -> State:
        """The state in which just these facts hold, such as `"(at hero cave)"`.

        Those of predicates that never change hold too, and other `fluents` are as at the start.
        It need not be a state that can be reached.
        """
        if isinstance(facts, str):
            raise TypeError(f"facts: expected a list of facts, such as [{facts!r}]")
        self.initial_state._check_has_no_history()
        return self.initial_state._with(list(map(text, facts)), dict(fluents or {}))

    def starting_at(self, state: State | None) -> "Task":
        """The same task, with another initial state."""
        if state is None or state == self.initial_state:
            return self
        if not state._has_task_of(self.initial_state):
            raise ValueError(
                "that state is of another task: `state(facts, fluents)` makes one of this"
            )
        state._check_has_no_history()
        return Task(state._task())

    def heuristic(self, name: str) -> Heuristic:
        """A built-in heuristic, such as `"ff"` or `"max(lmcut,scp)"`, as a function of a state."""
        heuristic = Heuristic(name)
        # One that does not take this task says so now.
        heuristic(self.initial_state)
        return heuristic

    def state_space(self, max_states: int = 1_000_000) -> StateSpace:
        """Lists every state with its distance to the goal, or raises `GaveUpError` if there are more."""
        return StateSpace(self.initial_state, count("max_states", max_states, 1))

    @property
    def columns(self) -> list[str]:
        """What the columns of an array of states stand for: facts that change, and then fluents."""
        return self.initial_state._columns()

    def to_array(self, states: Iterable[State]) -> Rows:
        """A row for each state. A fact is 0 or 1, and a fluent without a value is NaN."""
        listed = list(states)
        rows = self.initial_state._rows(listed)
        return learning.array(rows, "float32", len(listed), len(self.columns))

    @cached_property
    def _grapher(self) -> Grapher:
        return Grapher(self.model())

    def graph(self, state: State | None = None) -> Graph:
        """A state, or else the initial one, as a graph of objects and facts with the goal marked."""
        if state is not None and not state._has_task_of(self.initial_state):
            raise ValueError("that state is of another task")
        return self._grapher(state or self.initial_state)

    def _reports(self, settings: _Settings) -> Generator[PlanResult, None, None]:
        search = _native.Search(self._native, settings)
        try:
            is_last = False
            while not is_last:
                report, explanation, picture, is_last = search.next()
                yield results.plan_result(report, explanation, is_last, picture)
        finally:
            search.cancel()

    def plan(
        self,
        preset: Preset = "first",
        *,
        stages: str | Iterable[str] = (),
        time_limit: float | None = None,
        memory_limit: int | None = None,
        explain: bool = True,
        top_k: int | None = None,
        reorderings: bool = False,
        diverse: int | None = None,
        cost_ratio: float | None = None,
        partial_order: bool = False,
        lifted: bool = False,
        start: State | None = None,
    ) -> PlanResult:
        """Finds a plan from `start` or else the initial state, or explains why there is none.

        `stages` replace the preset, as in `"astar,lmcut"`. The limits are in seconds and bytes.
        With `top_k` or `diverse` the result has `plans`, and with `partial_order` a `picture`.
        A `lifted` search never grounds the task.
        """
        several = None
        if top_k is not None and diverse is not None:
            raise ValueError("give `top_k` or `diverse`, and not both")
        if cost_ratio is not None and not cost_ratio >= 1:
            raise ValueError(f"cost_ratio: expected a number from 1 up, and not {cost_ratio}")
        if top_k is not None:
            several = count("top_k", top_k, 1), False, reorderings, cost_ratio
        elif diverse is not None:
            several = count("diverse", diverse, 1), True, False, cost_ratio
        settings = _Settings(
            preset, names(stages), time_limit, memory_limit, explain, several, partial_order, lifted
        )
        *_, last = self.starting_at(start)._reports(settings)
        return last

    def plans(
        self, *, time_limit: float | None = None, memory_limit: int | None = None
    ) -> Generator[PlanResult, None, None]:
        """Each better plan as it is found, and last the final result. Leaving the loop stops it."""
        return self._reports(_Settings("anytime", [], time_limit, memory_limit, False))

    def explain(self, *, time_limit: float | None = None) -> Explanation | None:
        """Why the task has no plan, or None if it is not proved to have none."""
        return self.plan(time_limit=time_limit).explanation

    def search(
        self,
        heuristic: Callable[[State], float | None],
        config: str = "greedy",
        *,
        admissible: bool = False,
        time_limit: float | None = None,
        start: State | None = None,
    ) -> PlanResult:
        """Plans with your heuristic, which returns None or infinity only at a dead end.

        `config` is a stage, such as `"astar"` or `"lazy,novelty"`. A* calls its plan optimal only
        if you say that the heuristic is `admissible`.
        """
        first = self.starting_at(start).initial_state
        return results.plan_result(
            _native.search_with(first, heuristic, config, admissible, 0, time_limit)
        )

    def search_in_batches(
        self,
        heuristic: BatchHeuristic,
        config: str = "greedy",
        *,
        batch_size: int = 1,
        admissible: bool = False,
        time_limit: float | None = None,
    ) -> PlanResult:
        """The same with a heuristic that takes an array of states, and gives a number for each row.

        The search expands states until it has `batch_size` new successors, or nothing else to do.
        So 1 keeps its usual order. A lazy search has one state at a time.
        """
        call = learning.on_rows(heuristic, len(self.columns))
        size = count("batch_size", batch_size, 1)
        return results.plan_result(
            _native.search_with(self.initial_state, call, config, admissible, size, time_limit)
        )

    def validate(
        self, plan: Steps | str | PathLike[str], *, start: State | None = None
    ) -> Validation:
        """Checks a result, a list of steps, the text of a plan, or the file at a `Path`."""
        if start is not None:
            return self.starting_at(start).validate(plan)
        if isinstance(plan, PathLike):
            return results.validation(self._native.validate((plan, None)))
        if isinstance(plan, str) and os.path.isfile(plan):
            raise ValueError(f"a string is the text of a plan: for the file, give Path({plan!r})")
        if isinstance(plan, PlanResult) and (
            plan.decomposition or plan.policy is not None or plan.reasons and not plan.plans
        ):
            return results.validation(self._native.validate(("plan", str(plan))))
        return results.validation(self._native.validate(("plan", "\n".join(_lines(plan)))))

    def _with(self, personas: StrPath | None) -> _native.Task:
        return self._native if personas is None else self._native.with_personas((personas, None))

    def playtest(
        self,
        personas: StrPath | None = None,
        *,
        only: str | Iterable[str] = (),
        engine: Engine = "guided",
        iterations: int | None = None,
        seed: int = 1,
    ) -> Playtest:
        """Has the personas of a file play, or else those that the task came with."""
        cast = _Cast(names(only), engine, iterations, seed)
        return plays.playtest(self._with(personas).playtest(cast))

    def agreement(
        self,
        personas: StrPath | None = None,
        *,
        only: str | Iterable[str] = (),
        engine: Engine = "guided",
        iterations: int | None = None,
        seed: int = 1,
        replicates: int = 1,
    ) -> Agreement:
        """Measures how often they choose alike, over so many seeds."""
        cast = _Cast(names(only), engine, iterations, seed)
        return plays.agreement(
            self._with(personas).agreement(cast, count("replicates", replicates, 1))
        )

    def _map_predicates(self) -> list[list[str]]:
        return [["connected"], ["at"]]

    def map(
        self,
        routes: Routes | None = None,
        *,
        connected: str | Iterable[str] = (),
        at: str | Iterable[str] = (),
    ) -> Picture:
        """Draws the rooms, with a route for each play or plan.

        `connected` are the predicates that link two rooms, and `at` those that put a thing in one.
        """
        links, places = self._map_predicates()
        steps = titled_steps(routes)
        return Picture(self._native.map(names(connected) or links, names(at) or places, steps))


def load(
    domain: StrPath, problem: StrPath, personas: StrPath | None = None, *, lenient: bool = False
) -> Task:
    """Reads a task from files. A `lenient` reading repairs slips, and lists them as `warnings`."""
    if "(define" in str(domain).lower():
        raise ValueError("`load` takes paths, and `parse` takes texts")
    file = None if personas is None else (personas, None)
    return Task(_native.Task((domain, None), (problem, None), lenient, file))


def parse(domain: str, problem: str, personas: str | None = None, *, lenient: bool = False) -> Task:
    """The same from the texts themselves."""
    file = None if personas is None else ("personas", personas)
    return Task(_native.Task(("domain", domain), ("problem", problem), lenient, file))


def build(model: Model) -> Task:
    """The task of a model. An error's place is in the texts of `model.pddl()`."""
    return parse(*model.pddl())


def check(
    domain: StrPath, problem: StrPath | None = None, personas: StrPath | None = None
) -> CheckResult:
    """Finds every error and lint of a domain, a task or a space. It raises for none of them."""
    others = [None if path is None else (path, None) for path in (problem, personas)]
    return results.check_result(_native.check((domain, None), *others))


def check_text(domain: str, problem: str | None = None) -> CheckResult:
    """The same from the texts themselves."""
    second = None if problem is None else ("problem", problem)
    return results.check_result(_native.check(("domain", domain), second, None))
