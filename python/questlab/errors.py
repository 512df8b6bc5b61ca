"""Diagnostics, and the exceptions that carry them."""

import json
from dataclasses import dataclass
from typing import Literal

from ._records import Json, Printable, record


@dataclass(frozen=True, kw_only=True)
class Fix:
    """A likely repair: `replacement` in place of a range, which is counted as in a `Diagnostic`."""

    title: str
    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    replacement: str


@dataclass(frozen=True, kw_only=True)
class Diagnostic(Printable):
    """One problem with the input. Lines and columns count from 1, and `code` never changes."""

    severity: Literal["error", "warning"]
    code: str
    message: str
    help: list[str]
    file: str | None = None
    line: int | None = None
    column: int | None = None
    end_line: int | None = None
    end_column: int | None = None
    fix: Fix | None = None


def diagnostic(data: Json) -> Diagnostic:
    """From its JSON."""
    place = ":".join(str(data[key]) for key in ("file", "line", "column") if data.get(key))
    plain = "\n".join([f"{place}: {data['message']}".removeprefix(": "), *data["help"]])
    fix = data.get("fix") and record(Fix, data["fix"])
    return record(Diagnostic, data, fix=fix, text=data.get("text", plain))


class QuestlabError(Exception):
    """`diagnostics` has all that was found. The other attributes are those of the first error."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__(diagnostics)
        first = next((one for one in diagnostics if one.severity == "error"), diagnostics[0])
        self.diagnostics = diagnostics
        self.code = first.code
        self.message = first.message
        self.file = first.file
        self.line = first.line
        self.column = first.column

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class InputError(QuestlabError):
    """The input is wrong."""


class UnsupportedError(QuestlabError):
    """The input is valid, but beyond what questlab handles."""


class GaveUpError(QuestlabError):
    """A budget ran out before there was an answer."""


def of_kind(kind: str, diagnostics: list[Json]) -> QuestlabError:
    """`kind` is the `error` of a command's JSON."""
    kinds = {"bad-input": InputError, "unsupported": UnsupportedError}
    return kinds.get(kind, GaveUpError)([diagnostic(one) for one in diagnostics])


def from_json(kind: str, diagnostics: str) -> QuestlabError:
    """For the native module."""
    return of_kind(kind, json.loads(diagnostics))
