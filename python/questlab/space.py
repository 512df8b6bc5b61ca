"""Worlds from fragments, and their evolution."""

import math
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Literal

from . import _native
from ._records import StrPath, count, frame, names
from .task import Task

if TYPE_CHECKING:
    import pandas


class World(Task):
    """A task that was composed from a space. It comes with the space's personas and map."""

    def __init__(self, space: _native.Space, genome: str) -> None:
        task, self.genome, self.genes, self._map = space.compose(genome)
        super().__init__(task)

    def __repr__(self) -> str:
        return f"<World {self.genome}>"

    def _map_predicates(self) -> list[list[str]]:
        return self._map or super()._map_predicates()


@dataclass(frozen=True)
class Scored:
    """One world of an evolution, with the generation that found it."""

    genome: str
    generation: int
    fitness: float


@dataclass(frozen=True)
class Evolution:
    """The fittest world, and all that were scored in the order of their finding."""

    best: World
    fitness: float
    history: list[Scored] = field(repr=False)

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each world."""
        return frame(asdict(one) for one in self.history)


class Space:
    """A folder with a `space.toml`, or a bundled space such as `temple`."""

    def __init__(self, path: StrPath) -> None:
        self._native = _native.Space(path)

    @property
    def genes(self) -> list[str]:
        """The names of its genes."""
        return self._native.genes()

    def compose(self, genome: str | Iterable[str] = "") -> World:
        """The world with these genes, as in `"coin*2,guard@vault"` or a list of such."""
        return World(self._native, ",".join(names(genome)))

    def evolve(
        self,
        fitness: Callable[[World], float],
        *,
        generations: int = 28,
        population: int = 10,
        children: int = 10,
        strategy: Literal["mu-plus-lambda", "random"] = "mu-plus-lambda",
        seed: int = 1,
    ) -> Evolution:
        """Searches for the world with the highest fitness, which is called once for each."""
        count("generations", generations)
        history: list[Scored] = []

        def score(genome: str, generation: int) -> float:
            value = float(fitness(self.compose(genome)))
            if math.isnan(value):
                raise ValueError(f"the fitness of `{genome}` is not a number")
            history.append(Scored(genome, generation, value))
            return value

        self._native.evolve(score, strategy, (population, children), generations, seed)
        best = max(history, key=lambda one: one.fitness)
        return Evolution(self.compose(best.genome), best.fitness, history)
