"""A state as a graph of objects and facts: the instance learning graph of Chen, Trevizan and
Thiébaux (2024)."""

from dataclasses import dataclass

from ._native import State
from .model import Expression, Model, text


@dataclass(frozen=True)
class Graph:
    """A node for each object, for each fact that holds or that the goal names, and for each number.

    An object's label is its type. A fact's is its predicate with `:true`, `:goal` if the goal wants
    it and it is false, `:achieved` if it is both, and `:unwanted` or `:avoided` if the goal wants
    it false. An edge is a fact's or a fluent's node, an object's node, and the argument's position.
    `values` has each fluent's by its node. `other_goals` are the parts of the goal that are no facts.
    """

    nodes: list[str]
    labels: list[str]
    edges: list[tuple[int, int, int]]
    values: dict[int, float]
    other_goals: list[str]


class Grapher:
    """What the graphs of one task share."""

    def __init__(self, model: Model) -> None:
        self._types = model.constants | model.objects
        self._nodes = {name: node for node, name in enumerate(self._types)}
        self._wanted: dict[str, bool] = {}
        self._other_goals: list[str] = []
        for part in model.goal:
            is_negated = isinstance(part, tuple) and part[0] == "not"
            fact: Expression = part[1] if is_negated and isinstance(part, tuple) else part
            if isinstance(fact, tuple) and fact[0] in model.predicates:
                self._wanted[text(fact)] = not is_negated
            else:
                self._other_goals.append(text(part))

    def _status(self, fact: str, holds: bool) -> str:
        if fact not in self._wanted:
            return "true"
        if self._wanted[fact]:
            return "achieved" if holds else "goal"
        return "unwanted" if holds else "avoided"

    def __call__(self, state: State) -> Graph:
        graph = Graph(list(self._types), list(self._types.values()), [], {}, self._other_goals[:])

        def add(atom: str, status: str) -> None:
            symbol, *objects = atom[1:-1].split()
            node = len(graph.nodes)
            graph.nodes.append(atom)
            graph.labels.append(f"{symbol}:{status}")
            graph.edges.extend((node, self._nodes[one], at) for at, one in enumerate(objects))

        facts = dict.fromkeys(self._wanted, False) | dict.fromkeys(state._all_facts(), True)
        for fact, holds in facts.items():
            add(fact, self._status(fact, holds))
        for fluent, value in state.fluents.items():
            graph.values[len(graph.nodes)] = value
            add(fluent, "value")
        return graph
