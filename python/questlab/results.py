"""What planning, validating and checking come to. The fields are the keys of the commands' JSON."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from ._records import Json, Printable, StrPath, record
from .errors import Diagnostic, diagnostic

Status: TypeAlias = Literal["solved", "unsolvable", "out-of-time", "out-of-memory", "gave-up"]


@dataclass(frozen=True, kw_only=True)
class Cause:
    """A condition that cannot hold. One of depth 0 is a goal, and deeper ones block the one above."""

    depth: int
    condition: str
    reason: str
    action: str | None
    file: str | None
    line: int | None


@dataclass(frozen=True, kw_only=True)
class DomainEdit:
    """A change to one action. The `atom` is in the action's own variables."""

    action: str
    part: Literal["precondition", "add", "delete"]
    change: Literal["add", "remove"]
    atom: str
    file: str
    line: int


@dataclass(frozen=True, kw_only=True)
class Repair:
    """A change to `:init`, or `edits` to the domain, with the plan that was found under it."""

    add: list[str]
    remove: list[str]
    edits: list[DomainEdit]
    plan: list[str]


@dataclass(frozen=True, kw_only=True)
class Explanation(Printable):
    """Why a task has no plan. It is not `complete` if its time ran out."""

    failed_task: str | None
    unreachable_goals: list[str]
    conflicting_goals: list[str]
    causes: list[Cause]
    repairs: list[Repair]
    complete: bool


@dataclass(frozen=True, kw_only=True)
class Statistics:
    """The size of the ground task, and what the search counted."""

    facts: int
    operators: int
    ground_seconds: float
    initial_h: float | None
    expanded: int
    expanded_before_last_layer: int | None
    evaluated: int
    generated: int
    lifted: bool = False


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A value with its range, or with its 95% interval. An exact one has no width."""

    value: float
    lower: float
    upper: float


@dataclass(frozen=True, kw_only=True)
class Reason:
    """Why a character takes a step, from 1. The `continuation` would reach a goal that the story does not."""

    step: int
    action: str
    agent: str
    goal: str
    continuation: list[str]


@dataclass(frozen=True, kw_only=True)
class MissingMotive:
    """A character who has no reason for an action, and the line for `:init` that gives one."""

    agent: str
    action: str
    add: str


@dataclass(frozen=True, kw_only=True)
class Alternative:
    """One of several plans."""

    plan: list[str]
    cost: float
    reasons: list[Reason] | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class PlanResult(Printable):
    """How a search ended, and true if it has a plan. `str` gives a plan file.

    Only `unsolvable` is a proof that there is no plan, and only `optimal` that none is better.
    It is `final` unless the search goes on. Under chance it has a `policy` with its `picture`, and
    `plan` is that policy's luckiest play.
    """

    status: Status
    cost: float | None
    plan: list[str] | None
    metric: float | None
    optimal: bool
    explanation: Explanation | None
    caveats: list[str]
    search_seconds: float = field(compare=False)
    statistics: Statistics = field(repr=False, compare=False)
    decomposition: str | None = field(default=None, repr=False)
    policy: list[str] | None = field(default=None, repr=False)
    picture: "Picture | None" = field(default=None, repr=False, compare=False)
    goal_probability: Estimate | None = field(default=None, repr=False)
    expected_cost: Estimate | None = field(default=None, repr=False)
    reasons: list[Reason] | None = field(default=None, repr=False)
    missing_motives: list[MissingMotive] = field(default_factory=list, repr=False)
    plans: list[Alternative] | None = field(default=None, repr=False)
    partial_order: Json | None = field(default=None, repr=False)
    final: bool = field(default=True, repr=False)

    def __bool__(self) -> bool:
        return self.plan is not None


@dataclass(frozen=True, kw_only=True)
class Validation(Printable):
    """The verdict on a plan, and true if it is valid. `step` is the one that fails, from 1."""

    valid: bool | None
    cost: float | None
    metric: float | None
    steps: int
    step: int | None
    reason: str | None
    diagnostic: Diagnostic | None
    warnings: list[Diagnostic]
    reasons: list[Reason] | None = field(default=None, repr=False)

    def __bool__(self) -> bool:
        return self.valid is True


@dataclass(frozen=True, kw_only=True)
class CheckResult(Printable):
    """All errors and lints, and whether there is a plan. `status` is None if none was sought."""

    diagnostics: list[Diagnostic]
    status: Status | None
    plan_length: int | None
    explanation: Explanation | None
    caveats: list[str]
    missing_motives: list[MissingMotive] = field(default_factory=list, repr=False)

    def __bool__(self) -> bool:
        """False after an error, and where a plan was sought and none was found."""
        has_error = any(one.severity == "error" for one in self.diagnostics)
        return not has_error and self.status in (None, "solved")


@dataclass(frozen=True)
class Picture:
    """A drawing, which a notebook shows."""

    svg: str = field(repr=False)

    def save(self, path: StrPath) -> None:
        """Writes it as an SVG file."""
        Path(path).write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg


def _explanation(data: Json | None, **parts: str) -> Explanation | None:
    if data is None:
        return None
    causes = [record(Cause, one) for one in data["causes"]]
    repairs = [
        record(Repair, one, edits=[record(DomainEdit, edit) for edit in one["edits"]])
        for one in data["repairs"]
    ]
    return record(Explanation, data, causes=causes, repairs=repairs, **parts)


def _reasons(data: Json) -> list[Reason] | None:
    return [record(Reason, one) for one in data["reasons"]] if "reasons" in data else None


def _motives(data: Json) -> list[MissingMotive]:
    return [record(MissingMotive, one) for one in data.get("missing_motives", [])]


def plan_result(
    report: str, explanation: str = "", final: bool = True, svg: str | None = None
) -> PlanResult:
    """From the native module's JSON."""
    data = json.loads(report)
    why = _explanation(data["explanation"], text=explanation)
    statistics = record(Statistics, data["statistics"])
    figures = {
        key: record(Estimate, data[key])
        for key in ("goal_probability", "expected_cost")
        if key in data
    }
    picture = None if svg is None else Picture(svg)
    plans = None
    if "plans" in data:
        plans = [record(Alternative, one, reasons=_reasons(one)) for one in data["plans"]]
    return record(
        PlanResult,
        data,
        explanation=why,
        statistics=statistics,
        final=final,
        picture=picture,
        reasons=_reasons(data),
        missing_motives=_motives(data),
        plans=plans,
        **figures,
    )


def validation(report: str) -> Validation:
    """From the native module's JSON."""
    data = json.loads(report)
    fault = data["diagnostic"] and diagnostic(data["diagnostic"])
    warnings = [diagnostic(one) for one in data["warnings"]]
    return record(Validation, data, diagnostic=fault, warnings=warnings, reasons=_reasons(data))


def check_result(report: str) -> CheckResult:
    """From the native module's JSON."""
    data = json.loads(report)
    found = [diagnostic(one) for one in data["diagnostics"]]
    why = _explanation(data["explanation"])
    verdict = why or data["status"] and f"Its status is {data['status']}."
    text = "\n\n".join(str(part) for part in [*found, verdict] if part) or "Nothing was found."
    return record(
        CheckResult,
        data,
        diagnostics=found,
        explanation=why,
        text=text,
        missing_motives=_motives(data),
    )
