"""How personas played, and how often they agree."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from ._records import Printable, frame, record

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, kw_only=True)
class Spread:
    """How a utility varies from play to play. Without a number of `plays`, these are exact."""

    deviation: float
    lowest: float
    highest: float
    ci_lower: float
    ci_upper: float
    plays: int | None


@dataclass(frozen=True, kw_only=True)
class Play:
    """One persona's play. If it is not proved `optimal`, no play is worth more than `bound`.

    Under chance it has a `win_rate` and a `spread`, and `utility` and `measures` are expected.
    """

    name: str
    utility: float
    optimal: bool
    bound: float | None
    plan: list[str]
    ending: Literal["end", "dead-end", "step-limit"]
    unbounded: bool
    measures: dict[str, float]
    win_rate: float | None = None
    spread: Spread | None = None
    acts: list[list[dict[str, str]]] | None = None


@dataclass(frozen=True, kw_only=True)
class Playtest(Printable):
    """Each persona's play, by its name."""

    engine: str
    seed: int
    personas: dict[str, Play]

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each persona. A measure named like another column gets `measure ` in front."""
        rows = []
        for play in self.personas.values():
            row = {key: getattr(play, key) for key in ("utility", "optimal", "ending")}
            row["persona"] = play.name
            if play.win_rate is not None:
                row["win_rate"] = play.win_rate
            for name, total in play.measures.items():
                row[f"measure {name}" if name in row else name] = total
            rows.append(row)
        return frame(rows).set_index("persona")


@dataclass(frozen=True, kw_only=True)
class Share:
    """The steps agreed on, and the mean share over the seeds with its 95% interval.

    Whatever the unproved answers are, the true mean lies from `lower` to `upper`.
    """

    agreed: int
    total: int
    mean: float | None
    ci_lower: float | None
    ci_upper: float | None
    lower: float | None
    upper: float | None


@dataclass(frozen=True, kw_only=True)
class Agreement(Printable):
    """Action Agreement Ratios. `matrix[a][b]` says how often b would take the steps of a's play."""

    engine: str
    matrix: dict[str, dict[str, Share]]
    between_personas: Share
    unproved: int
    out_of_states: list[str]

    def to_pandas(self) -> "pandas.DataFrame":
        """The matrix of mean shares."""
        rows = ({name: share.mean for name, share in row.items()} for row in self.matrix.values())
        return frame(rows).set_axis(list(self.matrix))


def playtest(report: str) -> Playtest:
    """From the native module's JSON."""
    data = json.loads(report)
    plays = {}
    for one in data["personas"]:
        spread = record(Spread, one["spread"]) if "spread" in one else None
        plays[one["name"]] = record(Play, one, spread=spread)
    return record(Playtest, data, personas=plays)


def agreement(report: str) -> Agreement:
    """From the native module's JSON."""
    data = json.loads(report)
    matrix = {
        name: {other: record(Share, cell) for other, cell in row.items()}
        for name, row in data["matrix"].items()
    }
    between = record(Share, data["between_personas"])
    return record(Agreement, data, matrix=matrix, between_personas=between)
