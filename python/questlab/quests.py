"""A quest library as a game drives it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from . import _native
from ._records import Json, StrPath, names, record
from .errors import of_kind


@dataclass(frozen=True, kw_only=True)
class Objective:
    """The player's next step, the author's words for it, and the quests that it serves."""

    action: str
    text: str
    quests: list[str]


@dataclass(frozen=True, kw_only=True)
class QuestEvent:
    """What befell a quest, or what a `character` did towards a `goal`.

    `events` are the steps of a new plan, and `cause` says why it is new.
    """

    type: Literal["planned", "abandoned", "finished", "acted"]
    quest: str | None = None
    character: str | None = None
    action: str | None = None
    goal: str | None = None
    events: list[str] | None = None
    cause: str | None = None
    reason: str | None = None
    text: str | None = None


@dataclass(frozen=True, kw_only=True)
class Reply:
    """How the story stands after a message. `data` is the whole reply of the protocol."""

    status: Literal["playing", "ended", "dead-end", "unknown"]
    objective: Objective | None
    ending: str | None
    events: list[QuestEvent]
    data: Json = field(repr=False)


def _reply(text: str) -> Reply:
    data = json.loads(text)
    if not data["ok"]:
        fault = {"severity": "error", "code": "bad-input", "message": data["error"]}
        raise of_kind("bad-input", [fault | {"help": data["help"]}])
    return Reply(
        status=data["status"],
        objective=data["objective"] and record(Objective, data["objective"]),
        ending=data["ending"] and data["ending"]["text"],
        events=[record(QuestEvent, one) for one in data["events"]],
        data=data,
    )


class QuestManager:
    """One player's story in a library: a folder with a `quests.toml`, or a bundled name.

    `last` is the latest reply. A message that is refused raises `InputError`, and changes nothing.
    """

    def __init__(
        self,
        library: StrPath,
        scores: Mapping[str, float] | None = None,
        *,
        quest: str | None = None,
    ) -> None:
        self._native = _native.Quests(library, quest, list((scores or {}).items()))
        self.last = _reply(self._native.greeting())

    @property
    def objective(self) -> Objective | None:
        """The player's next step, or None if the story is over."""
        return self.last.objective

    def send(self, message: Mapping[str, object]) -> Reply:
        """Sends any message of the protocol of `quest serve`."""
        self.last = _reply(self._native.answer(json.dumps(dict(message), allow_nan=False)))
        return self.last

    def take(self, action: str) -> Reply:
        """The player took an action, be it the objective or not."""
        return self.send({"type": "event", "action": action})

    def change(
        self,
        add: str | Iterable[str] = (),
        remove: str | Iterable[str] = (),
        values: Mapping[str, float] | None = None,
    ) -> Reply:
        """The world changed in some other way."""
        facts = {"add": names(add), "remove": names(remove), "set": dict(values or {})}
        return self.send({"type": "facts", **facts})

    def set_scores(self, scores: Mapping[str, float]) -> Reply:
        """The player's traits or behaviours changed."""
        return self.send({"type": "scores", "scores": dict(scores)})

    def actions(self) -> list[str]:
        """All that `take` would accept."""
        return [one["action"] for one in self.send({"type": "actions"}).data["actions"]]

    def facts(self) -> list[str]:
        """The world as it stands."""
        return list(self.send({"type": "state"}).data["facts"])

    def save(self) -> Json:
        """The whole game, which can be written as JSON."""
        return dict(self.send({"type": "save"}).data["saved"])

    def restore(self, saved: Mapping[str, object]) -> Reply:
        """Goes back to a saved game."""
        return self.send({"type": "restore", "saved": dict(saved)})
