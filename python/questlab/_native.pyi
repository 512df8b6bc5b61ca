from collections.abc import Callable, Sequence
from os import PathLike
from typing import Protocol, TypeAlias, final, type_check_only

__all__ = [
    "VERSION",
    "Action",
    "Episode",
    "Estimator",
    "Quests",
    "Search",
    "Space",
    "State",
    "StateSpace",
    "Task",
    "TileSpace",
    "check",
    "diff",
    "main",
    "repair",
    "search_with",
    "test",
]

_Path: TypeAlias = str | PathLike[str]
_Text: TypeAlias = tuple[_Path, str | None]

VERSION: str

@type_check_only
class _Cast(Protocol):
    only: list[str]
    engine: str
    iterations: int | None
    seed: int

@type_check_only
class _Settings(Protocol):
    preset: str
    stages: list[str]
    time_limit: float | None
    memory_limit: int | None
    explains: bool
    several: tuple[int, bool, bool, float | None] | None
    partial_order: bool
    lifted: bool

@final
class Action:
    """One action with its objects. It can be hashed, and `str` gives it as a plan's step."""

    @property
    def name(self) -> str:
        """The name of the domain's action."""
    @property
    def arguments(self) -> list[str]:
        """Its objects."""
    @property
    def step(self) -> str:
        """Under chance each outcome is an action. This is the step that a player chooses."""
    @property
    def probability(self) -> float | None:
        """The chance of this outcome once that step is taken. `oneof` gives none."""
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class State:
    """One state of a task. It never changes, and can be hashed, compared and pickled."""

    @property
    def facts(self) -> frozenset[str]:
        """What holds, such as `(at hero cave)`, except of predicates that never change."""
    @property
    def fluents(self) -> dict[str, float]:
        """Each numeric fluent that has a value, such as `(hp)`."""
    @property
    def is_goal(self) -> bool:
        """Whether the goal holds."""
    def holds(self, fact: str) -> bool:
        """Whether a fact holds, be it one that changes or not. A misspelt one is an error."""
    def actions(self) -> list[Action]:
        """The actions that can be taken."""
    def successors(self) -> list[tuple[Action, State]]:
        """Each of those, with the state that it leads to."""
    def apply(self, action: Action | str) -> State:
        """The state after an action, which may be given as text."""
    def cost(self, action: Action | str) -> float:
        """What an action costs here."""
    def _all_facts(self) -> list[str]: ...
    def _with(self, facts: list[str], values: dict[str, float]) -> State: ...
    def _check_has_no_history(self) -> None: ...
    def _has_task_of(self, other: State) -> bool: ...
    def _task(self) -> Task: ...
    def _columns(self) -> list[str]: ...
    def _rows(self, states: list[State]) -> bytearray: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class StateSpace:
    def __new__(cls, start: State, max_states: int) -> StateSpace: ...
    def distances(self) -> bytearray: ...
    def costs(self) -> bytearray: ...
    def edges(self) -> bytearray: ...
    def rows(self) -> bytearray: ...
    def state(self, position: int) -> State: ...
    def action(self, edge: int) -> Action: ...
    def find(self, state: State) -> int | None: ...

@final
class Estimator:
    def __new__(cls, name: str) -> Estimator: ...
    def estimate(self, state: State) -> float: ...

@final
class Episode:
    def names(self) -> tuple[list[str], list[str], list[str]]: ...
    def max_steps(self) -> int: ...
    def restart(self) -> None: ...
    def __deepcopy__(self, _memo: object, /) -> Episode: ...
    def options(self) -> list[int]: ...
    def take(self, action: int, roll: float) -> bool: ...
    def facts(self) -> list[int]: ...
    def values(self) -> list[float]: ...
    def utility(self) -> float: ...
    def is_terminal(self) -> bool: ...

@final
class Task:
    def __new__(
        cls, domain: _Text, problem: _Text, lenient: bool, personas: _Text | None
    ) -> Task: ...
    def trees(self) -> str: ...
    def with_personas(self, file: _Text) -> Task: ...
    def warnings(self) -> str: ...
    def pddl(self) -> tuple[str, str]: ...
    def validate(self, plan: _Text) -> str: ...
    def initial_state(self) -> State: ...
    def playtest(self, cast: _Cast) -> str: ...
    def agreement(self, cast: _Cast, replicates: int) -> str: ...
    def episode(self, persona: str) -> Episode: ...
    def map(
        self, connected: list[str], at: list[str], routes: Sequence[tuple[str, list[str]]]
    ) -> str: ...

@final
class Search:
    def __new__(cls, task: Task, settings: _Settings) -> Search: ...
    def next(self) -> tuple[str, str, str | None, bool]: ...
    def cancel(self) -> None: ...

@final
class Space:
    def __new__(cls, path: _Path) -> Space: ...
    def genes(self) -> list[str]: ...
    def compose(self, genome: str) -> tuple[Task, str, list[str], list[list[str]] | None]: ...
    def evolve(
        self,
        fitness: Callable[[str, int], float],
        strategy: str,
        sizes: tuple[int, int],
        generations: int,
        seed: int,
    ) -> None: ...

@final
class TileSpace:
    def __new__(cls, path: _Path) -> TileSpace: ...
    def compose(self, map: _Text | None) -> tuple[Task, str]: ...
    def picture(
        self, map: _Text, routes: Sequence[tuple[str, list[str]]] | None, seed: int
    ) -> str: ...
    def evolve(
        self,
        fitness: Callable[[str, int], float],
        strategy: str,
        sizes: tuple[int, int],
        generations: int,
        seed: int,
    ) -> None: ...

@final
class Quests:
    def __new__(
        cls, path: _Path, quest: str | None, scores: Sequence[tuple[str, float]]
    ) -> Quests: ...
    def greeting(self) -> str: ...
    def answer(self, message: str) -> str: ...

def check(domain: _Text, problem: _Text | None, personas: _Text | None) -> str: ...
def main(script: _Path, library: _Path, arguments: list[str]) -> int: ...
def search_with(
    start: State,
    heuristic: Callable[[State], float | None] | Callable[[bytearray, int], list[float]],
    config: str,
    is_admissible: bool,
    batch_size: int,
    time_limit: float | None,
) -> str: ...
def test(path: _Path, time_limit: float | None) -> str: ...
def repair(
    domain: _Text,
    works: Sequence[tuple[_Text, _Text]],
    fails: Sequence[tuple[_Text, _Text]],
    most: int,
) -> str: ...
def diff(
    first: _Text, second: _Text, problems: Sequence[_Text], time_limit: float | None
) -> str: ...
