"""A pickled state holds its task's texts, and the names of its facts."""

from functools import lru_cache
from typing import TypeAlias

from . import _native

_Text: TypeAlias = tuple[str, str | None]
_Texts: TypeAlias = tuple[_Text, _Text, bool, _Text | None]


@lru_cache(maxsize=16)
def _start(texts: _Texts) -> _native.State:
    """A worker that gets many states of one task grounds it once."""
    return _native.Task(*texts).initial_state()


def restore_state(texts: _Texts, facts: list[str], values: dict[str, float]) -> _native.State:
    return _start(texts)._with(facts, values)
