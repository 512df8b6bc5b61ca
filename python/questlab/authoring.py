"""Testing, repairing and comparing domains. The fields are the keys of the commands' JSON."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike
from typing import Literal, TypeAlias

from . import _native
from ._records import Printable, StrPath, count, record
from .results import DomainEdit

Example: TypeAlias = tuple[StrPath, StrPath | Iterable[str]]


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """The result of one test. A `counterexample` has the steps that show a failure."""

    name: str
    status: Literal["passed", "failed", "unknown"]
    reason: str | None
    counterexample: list[str] | None
    file: str
    line: int


@dataclass(frozen=True, kw_only=True)
class Verdicts(Printable):
    """The results of a domain's tests, and true only if all have passed."""

    tests: list[Verdict]
    junit: str = field(repr=False, compare=False)

    def __bool__(self) -> bool:
        return all(one.status == "passed" for one in self.tests)


@dataclass(frozen=True, kw_only=True)
class DomainRepair:
    """Edits after which every plan works or fails as it should, also as a unified `diff`."""

    edits: list[DomainEdit]
    diff: str


@dataclass(frozen=True, kw_only=True)
class RepairResult(Printable):
    """The repairs of a domain, likeliest first. Unless `complete`, there may be smaller ones."""

    status: Literal["sound", "repaired", "no-repair", "gave-up"]
    repairs: list[DomainRepair]
    complete: bool
    caveats: list[str]


@dataclass(frozen=True, kw_only=True)
class Witness:
    """Steps on which two versions differ. `only_in` is the one that allows them: 1 or 2."""

    problem: str
    plan: list[str]
    shortest: bool
    kind: Literal["step", "goal", "state"]
    only_in: int | None
    states_differ_after: int | None
    reasons: list[str]


@dataclass(frozen=True, kw_only=True)
class DiffResult(Printable):
    """Whether two versions of a domain behave alike. `same` is None if that is not known."""

    same: bool | None
    witness: Witness | None
    caveats: list[str]


def run_tests(path: StrPath = ".", *, time_limit: float | None = None) -> Verdicts:
    """Runs a file of tests, or those in a folder. The limit is in seconds, for each search."""
    data = json.loads(_native.test(path, time_limit))
    return record(Verdicts, data, tests=[record(Verdict, one) for one in data["tests"]])


def _texts(example: Example) -> tuple[tuple[StrPath, None], tuple[StrPath, str | None]]:
    problem, plan = example
    if isinstance(plan, str | PathLike):
        return (problem, None), (plan, None)
    return (problem, None), ("plan", "\n".join(str(step) for step in plan))


def repair(
    domain: StrPath,
    *,
    works: Iterable[Example] = (),
    fails: Iterable[Example] = (),
    max_repairs: int = 3,
) -> RepairResult:
    """Finds the smallest edits after which some plans work and others fail.

    An example is the path of a problem, with the path of a plan or a list of steps.
    """
    working = [_texts(example) for example in works]
    failing = [_texts(example) for example in fails]
    most = count("max_repairs", max_repairs, 1)
    data = json.loads(_native.repair((domain, None), working, failing, most))
    repairs = [
        record(DomainRepair, one, edits=[record(DomainEdit, edit) for edit in one["edits"]])
        for one in data["repairs"]
    ]
    return record(RepairResult, data, repairs=repairs)


def diff(
    first: StrPath, second: StrPath, *problems: StrPath, time_limit: float | None = None
) -> DiffResult:
    """Proves that two versions of a domain behave alike on some problems, or finds a witness."""
    texts = [(problem, None) for problem in problems]
    data = json.loads(_native.diff((first, None), (second, None), texts, time_limit))
    witness = data["witness"] and record(Witness, data["witness"])
    return record(DiffResult, data, witness=witness)
