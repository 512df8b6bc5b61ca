"""States as arrays, whole state spaces, and our heuristics as functions."""

import threading
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._native import Action, State

if TYPE_CHECKING:
    import numpy
    from numpy.typing import ArrayLike, NDArray

Rows: TypeAlias = "NDArray[numpy.float32]"
BatchHeuristic: TypeAlias = "Callable[[Rows], ArrayLike]"


def array(data: bytearray, kind: str, *shape: int) -> "NDArray[Any]":
    """NumPy is imported only here, since the command has no use for it."""
    import numpy

    return numpy.frombuffer(data, kind).reshape(shape)


def on_rows(heuristic: BatchHeuristic, width: int) -> Callable[[bytearray, int], list[float]]:
    """A heuristic of arrays, as the search calls it."""
    import numpy

    def call(rows: bytearray, count: int) -> list[float]:
        estimates = numpy.asarray(heuristic(array(rows, "float32", count, width)), float)
        if estimates.size != count:
            raise ValueError(f"the heuristic got {count} states, and gave {estimates.size} numbers")
        return list(estimates.ravel().tolist())

    return call


class Heuristic:
    """One of the planner's heuristics, as a function of a state. It is infinite at a dead end."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._of_thread = threading.local()
        self._of_thread.estimator = _native.Estimator(name)

    def __call__(self, state: State) -> float:
        if not hasattr(self._of_thread, "estimator"):
            self._of_thread.estimator = _native.Estimator(self.name)
        estimator: _native.Estimator = self._of_thread.estimator
        return estimator.estimate(state)

    def __reduce__(self) -> tuple[type["Heuristic"], tuple[str]]:
        return Heuristic, (self.name,)

    def __repr__(self) -> str:
        return f"<Heuristic {self.name}>"


class StateSpace:
    """Every state that can be reached, numbered breadth-first. `space[0]` is the initial one."""

    def __init__(self, start: State, max_states: int) -> None:
        self._native = _native.StateSpace(start, max_states)
        self._width = len(start._columns())
        self.distances: NDArray[numpy.float64] = array(self._native.distances(), "float64", -1)
        """For each state, the least cost of reaching the goal. It is infinite at a dead end."""

    def __len__(self) -> int:
        return len(self.distances)

    def __getitem__(self, number: int) -> State:
        return self._native.state(range(len(self))[number])

    def __iter__(self) -> Iterator[State]:
        return map(self._native.state, range(len(self)))

    def __contains__(self, state: State) -> bool:
        return self._native.find(state) is not None

    def __repr__(self) -> str:
        return f"<StateSpace of {len(self)} states>"

    def index(self, state: State) -> int:
        """A state's number."""
        number = self._native.find(state)
        if number is None:
            raise ValueError("that state cannot be reached in this task")
        return number

    def distance(self, state: State) -> float:
        """The least cost of reaching the goal from a state."""
        return float(self.distances[self.index(state)])

    @cached_property
    def edges(self) -> "NDArray[numpy.int64]":
        """A row for each step: the numbers of the states before and after it."""
        return array(self._native.edges(), "int64", -1, 2)

    @cached_property
    def costs(self) -> "NDArray[numpy.float64]":
        """The cost of each edge."""
        return array(self._native.costs(), "float64", -1)

    def action(self, edge: int) -> Action:
        """The action of an edge."""
        return self._native.action(range(len(self.costs))[edge])

    def to_array(self) -> Rows:
        """A row for each state, under the task's `columns`."""
        return array(self._native.rows(), "float32", len(self), self._width)
