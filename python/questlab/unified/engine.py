"""The engines: planning in one shot, optimally and anytime, and validating."""

import warnings
from collections.abc import Iterator
from typing import IO, Any

from unified_planning.engines import (
    AnytimeGuarantee,
    Engine,
    FailedValidationReason,
    LogLevel,
    LogMessage,
    OptimalityGuarantee,
    PlanGenerationResult,
    PlanGenerationResultStatus,
    ValidationResult,
    ValidationResultStatus,
)
from unified_planning.engines.mixins import (
    AnytimePlannerMixin,
    OneshotPlannerMixin,
    PlanValidatorMixin,
)
from unified_planning.model.htn import HierarchicalProblem
from unified_planning.plans import PlanKind

from ..errors import UnsupportedError
from ..results import PlanResult
from ..task import Preset, parse
from . import kinds, plans
from .replay import Replay
from .writer import Writer

Status = PlanGenerationResultStatus

_STATUSES = {
    "solved": Status.SOLVED_SATISFICING,
    "unsolvable": Status.UNSOLVABLE_PROVEN,
    "out-of-time": Status.TIMEOUT,
    "out-of-memory": Status.MEMOUT,
    "gave-up": Status.UNSOLVABLE_INCOMPLETELY,
}


class _Planner(Engine, OneshotPlannerMixin):  # type: ignore[misc]
    def __init__(self, preset: Preset, explain: bool) -> None:
        Engine.__init__(self)
        OneshotPlannerMixin.__init__(self)
        self._preset = preset
        self._explain = explain

    def _result(self, writer: Writer, found: PlanResult, status: Any = None) -> Any:
        is_best = found.optimal and bool(writer.problem.quality_metrics)
        notes = [*found.caveats, *([str(found.explanation)] if found.explanation else [])]
        return PlanGenerationResult(
            status or (Status.SOLVED_OPTIMALLY if is_best else _STATUSES[found.status]),
            plans.read(writer, found),
            self.name,
            metrics={
                "engine_internal_time": str(found.search_seconds),
                "expanded_states": str(found.statistics.expanded),
            },
            log_messages=[LogMessage(LogLevel.INFO, note) for note in notes],
        )

    def _refusal(self, why: object) -> Any:
        message = LogMessage(LogLevel.ERROR, str(why))
        return PlanGenerationResult(Status.UNSUPPORTED_PROBLEM, None, self.name, None, [message])

    def _solve(
        self,
        problem: Any,
        heuristic: Any = None,
        timeout: float | None = None,
        output_stream: IO[str] | None = None,
    ) -> Any:
        if heuristic is not None:
            warnings.warn("this engine ignores `heuristic`: see Task.search", stacklevel=2)
        try:
            writer = Writer(problem)
            task = parse(writer.domain, writer.task)
            found = task.plan(self._preset, time_limit=timeout, explain=self._explain)
        except UnsupportedError as error:
            return self._refusal(error)
        if output_stream is not None:
            print(found, file=output_stream)
        return self._result(writer, found)


class OptimalEngine(_Planner):
    """`questlab-opt`: the best plan by the problem's metric, or the shortest if it has none."""

    def __init__(self, explain: bool = False) -> None:
        super().__init__("optimal", explain)

    @property
    def name(self) -> str:
        return "questlab-opt"

    @staticmethod
    def supported_kind() -> Any:
        # Under the others a search may end without a proof, so there is no guarantee.
        return kinds.kind_of(kinds.OPTIMAL)

    @staticmethod
    def supports(problem_kind: Any) -> bool:
        return kinds.is_flat(problem_kind) and problem_kind <= kinds.kind_of(kinds.OPTIMAL)

    @staticmethod
    def satisfies(optimality_guarantee: Any) -> bool:
        return True


class QuestlabEngine(_Planner, AnytimePlannerMixin, PlanValidatorMixin):  # type: ignore[misc]
    """`questlab`. With `explain`, the log of an unsolvable problem says why it has no plan."""

    def __init__(self, preset: Preset = "first", explain: bool = False) -> None:
        super().__init__(preset, explain)
        AnytimePlannerMixin.__init__(self)

    @property
    def name(self) -> str:
        return "questlab"

    @staticmethod
    def supported_kind() -> Any:
        """All features together. `supports` knows which of them can be combined."""
        return kinds.kind_of(kinds.FLAT | kinds.HIERARCHICAL)

    @staticmethod
    def supports(problem_kind: Any) -> bool:
        return kinds.is_flat(problem_kind) or problem_kind <= kinds.kind_of(kinds.HIERARCHICAL)

    @staticmethod
    def satisfies(optimality_guarantee: Any) -> bool:
        return bool(optimality_guarantee == OptimalityGuarantee.SATISFICING)

    @staticmethod
    def ensures(anytime_guarantee: Any) -> bool:
        return bool(anytime_guarantee == AnytimeGuarantee.INCREASING_QUALITY)

    @staticmethod
    def supports_plan(plan_kind: Any) -> bool:
        return bool(plan_kind == PlanKind.SEQUENTIAL_PLAN)

    def _get_solutions(
        self, problem: Any, timeout: float | None = None, output_stream: IO[str] | None = None
    ) -> Iterator[Any]:
        if isinstance(problem, HierarchicalProblem):
            yield self._solve(problem, None, timeout, output_stream)
            return
        try:
            writer = Writer(problem)
            for found in parse(writer.domain, writer.task).plans(time_limit=timeout):
                yield self._result(writer, found, None if found.final else Status.INTERMEDIATE)
        except UnsupportedError as error:
            yield self._refusal(error)

    def _unknown(self, why: object) -> Any:
        message = LogMessage(LogLevel.ERROR, str(why))
        return ValidationResult(ValidationResultStatus.UNKNOWN, self.name, [message])

    def _validate(self, problem: Any, plan: Any) -> Any:
        if isinstance(problem, HierarchicalProblem):
            return self._unknown("only the plans of flat problems are validated")
        try:
            writer = Writer(problem)
            verdict = parse(writer.domain, writer.task).validate(plans.write(writer, plan))
        except UnsupportedError as error:
            return self._unknown(error)
        replay = Replay(problem, plan)
        action = replay.inapplicable_action()
        if verdict.valid is None:
            return self._unknown(verdict.reason)
        if verdict.valid and action is not None:
            return self._unknown(f"in exact arithmetic, {action} cannot be taken")
        if verdict.valid:
            values = {metric: replay.value_of(metric) for metric in problem.quality_metrics}
            defined = {metric: value for metric, value in values.items() if value is not None}
            return ValidationResult(
                ValidationResultStatus.VALID, self.name, [], defined or None, trace=replay.trace
            )
        if action is None and verdict.step is not None:
            action = plan.actions[verdict.step - 1]
        reason = "UNSATISFIED_GOALS" if action is None else "INAPPLICABLE_ACTION"
        return ValidationResult(
            ValidationResultStatus.INVALID,
            self.name,
            [LogMessage(LogLevel.INFO, verdict.reason)],
            reason=FailedValidationReason[reason],
            inapplicable_action=action,
            trace=replay.trace,
        )
