"""From the JSON of a report to its class, and from rows to pandas."""

import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

if TYPE_CHECKING:
    import pandas
    from _typeshed import DataclassInstance

StrPath: TypeAlias = str | PathLike[str]
Json: TypeAlias = dict[str, Any]
Record = TypeVar("Record", bound="DataclassInstance")


@dataclass(frozen=True, kw_only=True)
class Printable:
    """A report that prints as the command would print it."""

    text: str = field(default="", repr=False, compare=False)

    def __str__(self) -> str:
        return self.text.rstrip() or repr(self)


def record(kind: type[Record], data: Json, **parts: object) -> Record:
    """`parts` replace the keys that need a class of their own."""
    known = {one.name: data[one.name] for one in fields(kind) if one.name in data}
    return kind(**(known | parts))


def names(given: str | Iterable[str]) -> list[str]:
    """A lone name is not a list of its letters."""
    return [given] if isinstance(given, str) else list(given)


def count(name: str, value: int, least: int = 0) -> int:
    """A whole number, or else an error that names the argument."""
    if operator.index(value) < least:
        raise ValueError(f"{name}: expected a whole number from {least} up, and not {value}")
    return value


def frame(rows: Iterable[Mapping[str, object]]) -> "pandas.DataFrame":
    """pandas is needed only from here on."""
    import pandas

    return pandas.DataFrame(list(rows))
