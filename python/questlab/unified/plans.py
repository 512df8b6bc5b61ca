"""Plans, between questlab's text and Unified Planning's objects."""

from typing import Any

from unified_planning.plans import ActionInstance, HierarchicalPlan, SequentialPlan
from unified_planning.plans.hierarchical_plan import Decomposition, MethodInstance

from ..results import PlanResult
from .writer import Binder, Writer, in_order


def _objects(writer: Writer, words: list[str]) -> list[Any]:
    expressions = writer.problem.environment.expression_manager
    return [expressions.ObjectExp(writer.items[word]) for word in words]


def _call(writer: Writer, callee: Any, arguments: Any) -> str:
    return " ".join([writer.name(callee), *map(writer.expression, arguments)])


def _read_tree(writer: Writer, text: str) -> Any:
    lines = [line.split() for line in text.splitlines()[1:-1]]
    root = next(line[1:] for line in lines if line[0] == "root")
    calls = {line[0]: line[1:] for line in lines if line[0] != "root"}
    instances: dict[str, Any] = {}
    steps = []
    promote = writer.problem.environment.expression_manager.auto_promote

    def decomposition(network: Any, children: list[str]) -> Any:
        pairs = zip(in_order(network), children, strict=False)
        return Decomposition({subtask.identifier: instances[child] for subtask, child in pairs})

    def arguments(number: str) -> list[Any]:
        call = calls[number]
        return _objects(writer, call[1 : call.index("->") if "->" in call else None])

    # A task is listed after the one that it serves, and actions in their order.
    for number, call in calls.items():
        if "->" not in call and not isinstance(writer.items[call[0]], Binder):
            instances[number] = ActionInstance(writer.items[call[0]], arguments(number))
            steps.append(instances[number])
    for number, call in reversed(calls.items()):
        if "->" in call:
            name, *children = call[call.index("->") + 1 :]
            method = writer.items[name]
            binder = writer.binders.get(method.name)
            owners = [method.achieved_task, *in_order(method), *([binder] if binder else [])]
            values: dict[Any, Any] = {}
            for owner, child in zip(owners, [number, *children], strict=True):
                values.update(zip(promote(owner.parameters), arguments(child), strict=True))
            parameters = tuple(values[term] for term in promote(method.parameters))
            instances[number] = MethodInstance(method, parameters, decomposition(method, children))
    flat = SequentialPlan(steps, writer.problem.environment)
    return HierarchicalPlan(flat, decomposition(writer.problem.task_network, root))


def read(writer: Writer, result: PlanResult) -> Any:
    """The result's plan, or None."""
    if result.plan is None:
        return None
    if result.decomposition is not None:
        return _read_tree(writer, result.decomposition)
    calls = [step.strip("()").split() for step in result.plan]
    steps = [ActionInstance(writer.items[call[0]], _objects(writer, call[1:])) for call in calls]
    return SequentialPlan(steps, writer.problem.environment)


def write(writer: Writer, plan: Any) -> str:
    """A sequential plan as a plan file."""
    calls = (_call(writer, step.action, step.actual_parameters) for step in plan.actions)
    return "\n".join(f"({call})" for call in calls)
