"""What a validator's result holds beside its verdict, in Unified Planning's own exact terms."""

import warnings
from fractions import Fraction
from typing import Any

from unified_planning.engines import UPSequentialSimulator
from unified_planning.engines.sequential_simulator import (
    evaluate_quality_metric,
    evaluate_quality_metric_in_initial_state,
)
from unified_planning.exceptions import UPException


class Replay:
    """The states of a plan, up to the first action that cannot be taken."""

    def __init__(self, problem: Any, plan: Any) -> None:
        with warnings.catch_warnings():
            # It warns of constraints on trajectories, which only our verdict has to know.
            warnings.simplefilter("ignore")
            self._simulator = UPSequentialSimulator(problem, error_on_failed_checks=False)
        self._actions = plan.actions
        self.trace: list[Any] = []
        try:
            state = self._simulator.get_initial_state()
            for action in [*plan.actions, None]:
                self.trace.append(state)
                if action is None or (state := self._simulator.apply(state, action)) is None:
                    break
        except UPException:
            # It read a fluent without a value, or the start breaks an invariant.
            pass

    def inapplicable_action(self) -> Any:
        """The action at which the trace ends early, or None."""
        is_short = 0 < len(self.trace) <= len(self._actions)
        return self._actions[len(self.trace) - 1] if is_short else None

    def value_of(self, metric: Any) -> int | Fraction | None:
        """For a whole trace. None if it is undefined."""
        if metric.is_minimize_action_costs() or metric.is_minimize_sequential_plan_length():
            first = 0
        else:
            first = max(len(self._actions) - 1, 0)
        try:
            value: int | Fraction = 0
            if not self._actions:
                value = evaluate_quality_metric_in_initial_state(self._simulator, metric)
            for at, step in enumerate(self._actions[first:], first):
                before, after = self.trace[at : at + 2]
                call = (step.action, step.actual_parameters)
                value = evaluate_quality_metric(
                    self._simulator, metric, value, before, *call, after
                )
        except UPException:
            return None
        return value
