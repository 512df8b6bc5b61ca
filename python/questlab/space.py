"""Worlds from fragments or from maps, and their evolution."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

from . import _native
from ._records import StrPath, count, frame, names
from .results import Picture
from .task import Routes, Task, titled_steps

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


class TileWorld(Task):
    """The task of one map, whose text is its `genome`. It comes with the space's personas."""

    def __init__(self, space: _native.TileSpace, map: tuple[StrPath, str | None] | None) -> None:
        task, self.genome = space.compose(map)
        self._space = space
        super().__init__(task)

    def __repr__(self) -> str:
        return f"<TileWorld\n{self.genome}>"

    def map(
        self,
        routes: Routes | None = None,
        *,
        connected: str | Iterable[str] = (),
        at: str | Iterable[str] = (),
    ) -> Picture:
        """Draws the tiles, with a route for each play or plan. With predicates, it draws rooms."""
        if connected or at:
            return super().map(routes, connected=connected, at=at)
        return Picture(self._space.picture(("map", self.genome), titled_steps(routes), 1))

    def heat_map(self, *, seed: int = 1) -> Picture:
        """Has the personas play, and draws a route of each over the tiles that its plays pass."""
        return Picture(self._space.picture(("map", self.genome), None, count("seed", seed)))


AnyWorld = TypeVar("AnyWorld", World, TileWorld)


@dataclass(frozen=True)
class Scored:
    """One world of an evolution, with the generation that found it."""

    genome: str
    generation: int
    fitness: float


@dataclass(frozen=True)
class Evolution(Generic[AnyWorld]):
    """The fittest world, and all that were scored in the order of their finding."""

    best: AnyWorld
    fitness: float
    history: list[Scored] = field(repr=False)

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each world."""
        return frame(asdict(one) for one in self.history)


class _Evolving(ABC, Generic[AnyWorld]):
    _evolve: Callable[[Callable[[str, int], float], str, tuple[int, int], int, int], None]

    @abstractmethod
    def compose(self, genome: str, /) -> AnyWorld: ...

    def evolve(
        self,
        fitness: Callable[[AnyWorld], float],
        *,
        generations: int = 28,
        population: int = 10,
        children: int = 10,
        strategy: Literal["mu-plus-lambda", "random"] = "mu-plus-lambda",
        seed: int = 1,
    ) -> Evolution[AnyWorld]:
        """Searches for the world with the highest fitness, which is called once for each."""
        count("generations", generations)
        history: list[Scored] = []

        def score(genome: str, generation: int) -> float:
            value = float(fitness(self.compose(genome)))
            if math.isnan(value):
                raise ValueError(f"the fitness of `{genome}` is not a number")
            history.append(Scored(genome, generation, value))
            return value

        self._evolve(score, strategy, (population, children), generations, seed)
        best = max(history, key=lambda one: one.fitness)
        return Evolution(self.compose(best.genome), best.fitness, history)


class Space(_Evolving[World]):
    """A folder with a `space.toml`, or a bundled space such as `temple`."""

    def __init__(self, path: StrPath) -> None:
        self._space = _native.Space(path)
        self._evolve = self._space.evolve

    @property
    def genes(self) -> list[str]:
        """The names of its genes."""
        return self._space.genes()

    def compose(self, genome: str | Iterable[str] = "") -> World:
        """The world with these genes, as in `"coin*2,guard@vault"` or a list of such."""
        return World(self._space, ",".join(names(genome)))


class TileSpace(_Evolving[TileWorld]):
    """A folder with a `legend.toml`, or the bundled `dungeon`."""

    def __init__(self, path: StrPath) -> None:
        self._space = _native.TileSpace(path)
        self._evolve = self._space.evolve

    def compose(self, genome: str | PathLike[str] | None = None) -> TileWorld:
        """The world of a map's text, of the file at a `Path`, or else of the space's own map."""
        if isinstance(genome, PathLike):
            return TileWorld(self._space, (genome, None))
        return TileWorld(self._space, None if genome is None else ("map", genome))
