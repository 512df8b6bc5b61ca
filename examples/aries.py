"""Solves an HDDL task with Aries, and writes the plan in the hierarchical competition's format.

pip install unified-planning up-aries
python3 examples/aries.py domain.hddl problem.hddl plan
"""

import itertools
import sys
from pathlib import Path
from typing import Any

from unified_planning.engines import PlanGenerationResultStatus as Status  # type: ignore
from unified_planning.io import PDDLReader  # type: ignore
from unified_planning.plans import ActionInstance  # type: ignore
from unified_planning.shortcuts import OneshotPlanner, get_environment  # type: ignore

# As in Fast Downward and questlab.
UNSOLVABLE = 11
GAVE_UP = 12
UNSUPPORTED = 34


def actions_in_order(plan: Any) -> list[Any]:
    if hasattr(plan, "timed_actions"):
        return [action for _, action, _ in sorted(plan.timed_actions, key=lambda timed: timed[0])]
    return list(plan.actions)


def plan_lines(problem: Any, plan: Any) -> list[str]:
    steps = actions_in_order(plan.action_plan)
    step_ids = {id(step): number for number, step in enumerate(steps)}
    task_ids = itertools.count(len(steps))
    task_lines: list[str] = []

    def ids_of(network: Any, decomposition: Any) -> list[str]:
        return [str(id_of(decomposition.subtasks[task.identifier])) for task in network.subtasks]

    def id_of(instance: Any) -> int:
        if isinstance(instance, ActionInstance):
            return step_ids[id(instance)]
        method, number = instance.method, next(task_ids)
        names = [parameter.name for parameter in method.parameters]
        values = dict(zip(names, instance.parameters, strict=True))
        task = method.achieved_task
        call = [task.task.name, *(str(values[parameter.name]) for parameter in task.parameters)]
        subtasks = ids_of(method, instance.decomposition)
        task_lines.append(" ".join([str(number), *call, "->", method.name, *subtasks]))
        return number

    root = " ".join(["root", *ids_of(problem.task_network, plan.decomposition)])
    step_lines = [
        " ".join([str(number), step.action.name, *map(str, step.actual_parameters)])
        for number, step in enumerate(steps)
    ]
    return ["==>", *step_lines, root, *task_lines, "<=="]


def main(domain: str, problem_file: str, plan_file: str) -> int:
    environment = get_environment()
    environment.credits_stream = None
    # In PDDL an action may have the name of a predicate.
    environment.error_used_name = False
    problem = PDDLReader().parse_problem(domain, problem_file)
    with OneshotPlanner(name="aries") as planner:
        if not planner.supports(problem.kind):
            features = problem.kind.features - planner.supported_kind().features
            print(f"error: Aries does not take {', '.join(sorted(features))}")
            return UNSUPPORTED
        result = planner.solve(problem)
    if result.plan is None:
        print(result.status.name)
        return UNSOLVABLE if result.status == Status.UNSOLVABLE_PROVEN else GAVE_UP
    Path(plan_file).write_text("\n".join(plan_lines(problem, result.plan)) + "\n")
    return 0


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
