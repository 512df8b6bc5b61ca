"""A domain with its problem, and all that can be done with one."""

import json
import os
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Literal, TypeAlias

from . import _native, plays, results
from ._native import Action, State
from ._records import StrPath, count, names
from .errors import Diagnostic, diagnostic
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
    """A task in PDDL or HDDL. `load` and `parse` make one, and it never changes."""

    def __init__(self, native: _native.Task) -> None:
        self._native = native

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
    ) -> PlanResult:
        """Finds a plan, or explains why there is none.

        `stages` replace the preset, as in `"astar,lmcut"`. The limits are in seconds and bytes.
        With `top_k` or `diverse` the result has `plans`, and with `partial_order` a `picture`.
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
        *_, last = self._reports(
            _Settings(
                preset, names(stages), time_limit, memory_limit, explain, several, partial_order
            )
        )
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
    ) -> PlanResult:
        """Plans with your heuristic, which returns None only where the goal cannot be reached.

        `config` is a stage, such as `"astar"` or `"lazy,novelty"`. A* calls its plan optimal only
        if you say that the heuristic is `admissible`.
        """
        report = self.initial_state._search(heuristic, config, admissible, time_limit)
        return results.plan_result(report)

    def validate(self, plan: Steps | str | PathLike[str]) -> Validation:
        """Checks a result, a list of steps, the text of a plan, or the file at a `Path`."""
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
    task = _native.Task((domain, None), (problem, None), lenient)
    return Task(task if personas is None else task.with_personas((personas, None)))


def parse(domain: str, problem: str, personas: str | None = None, *, lenient: bool = False) -> Task:
    """The same from the texts themselves."""
    task = _native.Task(("domain", domain), ("problem", problem), lenient)
    return Task(task if personas is None else task.with_personas(("personas", personas)))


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
