"""A problem of Unified Planning as PDDL or HDDL.

Its own writer leaves out bounds and invariants, rounds fractions, and refuses object fluents and the
constraints of task networks.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import product
from typing import Any

from unified_planning.model import OperatorKind, Parameter, Variable
from unified_planning.model.fluent import get_all_fluent_exp
from unified_planning.model.htn import HierarchicalProblem

from ..errors import of_kind
from .definedness import Definedness

_OPERATORS = {
    OperatorKind.AND: "and",
    OperatorKind.OR: "or",
    OperatorKind.NOT: "not",
    OperatorKind.IMPLIES: "imply",
    OperatorKind.EQUALS: "=",
    OperatorKind.LE: "<=",
    OperatorKind.LT: "<",
    OperatorKind.PLUS: "+",
    OperatorKind.MINUS: "-",
    OperatorKind.TIMES: "*",
    OperatorKind.DIV: "/",
    OperatorKind.ALWAYS: "always",
    OperatorKind.SOMETIME: "sometime",
    OperatorKind.AT_MOST_ONCE: "at-most-once",
    OperatorKind.SOMETIME_BEFORE: "sometime-before",
    OperatorKind.SOMETIME_AFTER: "sometime-after",
}
_RESERVED = {
    *_OPERATORS.values(),
    *re.findall(
        r"\S+",
        """define object number either exists forall when preference assign increase decrease
        scale-up scale-down total-cost total-time is-violated end within always-within hold-during
        hold-after oneof probabilistic unknown intends believes undefined root inf infinity nan""",
    ),
}


def _list(*parts: str) -> str:
    return f"({' '.join(parts)})"


def _unsupported(message: str) -> Exception:
    fault = {"severity": "error", "code": "unsupported", "message": message, "help": []}
    return of_kind("unsupported", [fault])


def _literal(value: int | Fraction) -> str:
    return str(value) if value.denominator == 1 else f"{Decimal(repr(float(value))):f}"


def _number(value: int | Fraction) -> str:
    if not -(2**53) < value < 2**53:
        raise _unsupported(f"{value} is too large for a float to count exactly")
    return _literal(value)


def _operands(node: Any) -> list[tuple[Any, bool]]:
    """The operands of a chain of one operator, each with whether it is subtracted.

    Python's `sum` nests a chain as deep as it is long.
    """
    is_sum = node.is_plus() or node.is_minus()
    operands = []
    pending = [(node, False)]
    while pending:
        part, is_negated = pending.pop()
        if is_sum and part.is_minus():
            pending += [(part.arg(1), not is_negated), (part.arg(0), is_negated)]
        elif part.node_type == (OperatorKind.PLUS if is_sum else node.node_type):
            pending += [(inner, is_negated) for inner in reversed(part.args)]
        else:
            operands.append((part, is_negated))
    return operands


def in_order(network: Any) -> list[Any]:
    """The subtasks of a method or of the initial network."""
    order = network.total_order()
    if order is None:
        raise _unsupported("a task network is not totally ordered")
    return [network.get_subtask(identifier) for identifier in order]


@dataclass
class Binder:
    """An action that does nothing, and ends a method."""

    name: str
    parameters: list[Any]


class Writer:
    """Gives each item a name of its own, since PDDL ignores case and has words that are taken."""

    def __init__(self, problem: Any) -> None:
        self.problem = problem
        self.items: dict[str, Any] = {}
        self.binders: dict[str, Binder] = {}
        self._names: dict[tuple[type, str, Any], str] = {}
        self._types: dict[Any, None] = dict.fromkeys(problem.user_types)
        self._definedness = Definedness(problem)
        self._preferences: list[str] = []
        if len(problem.quality_metrics) > 1:
            raise _unsupported("a problem can have one metric")
        self._metric: Any = next(iter(problem.quality_metrics), None)
        # The domain declares the types that the task turns out to use.
        self.task = self._task()
        self.domain = self._domain()

    def name(self, item: Any) -> str:
        """The name of a type, fluent, object, action, task, method or variable."""
        # Variables of one name are the same only if their types are.
        key = (type(item), item.name, item.type if isinstance(item, Variable | Parameter) else None)
        if key not in self._names:
            name = re.sub(r"[^a-z0-9_-]", "_", item.name.lower())
            name = name if name[:1].isalpha() else f"x{name}"
            if name in self.items or name in _RESERVED:
                name = f"{name}_{len(self.items)}"
            while name in self.items:
                name += "_"
            self._names[key] = name
            self.items[name] = item
        return self._names[key]

    def _type(self, kind: Any) -> str:
        ancestor = kind
        while ancestor is not None:
            self._types.setdefault(ancestor)
            ancestor = ancestor.father
        return self.name(kind)

    def _variables(self, variables: Iterable[Any]) -> list[str]:
        return [f"?{self.name(one)} - {self._type(one.type)}" for one in variables]

    def _forall(self, variables: Iterable[Any], body: str) -> str:
        typed = self._variables(variables)
        return _list("forall", _list(*typed), body) if typed else body

    def _selection(self, node: Any) -> str:
        """A number with object fluents for arguments, as a metric can have it.

        It is a sum over their values, in which a preference picks the term that holds at the end.
        """
        expressions = self.problem.environment.expression_manager
        choices = [
            map(expressions.ObjectExp, self.problem.objects(part.type))
            if part.is_fluent_exp()
            else [part]
            for part in node.args
        ]
        terms = []
        for objects in product(*choices):
            pairs = [pair for pair in zip(node.args, objects, strict=True) if pair[0] != pair[1]]
            holds = self._all(expressions.Equals(*pair) for pair in pairs)
            is_chosen = self._violations(_list("not", holds))
            terms.append(_list("*", is_chosen, self.expression(node.fluent()(*objects))))
        return _list("+", "0", *terms)

    def _violations(self, condition: str) -> str:
        name = f"p{len(self._preferences)}"
        self._preferences.append(_list("preference", name, condition))
        return _list("is-violated", name)

    def expression(self, node: Any, in_metric: bool = False) -> str:
        """A condition, a number or a term."""
        if node.is_plus() or node.is_minus() or node.is_times() or node.is_and() or node.is_or():
            texts = [(self.expression(one, in_metric), minus) for one, minus in _operands(node)]
            keyword = "+" if node.is_minus() else _OPERATORS[node.node_type]
            return _list(keyword, *(_list("-", text) if minus else text for text, minus in texts))
        if in_metric and node.is_fluent_exp() and any(part.is_fluent_exp() for part in node.args):
            return self._selection(node)
        parts = [self.expression(part, in_metric) for part in node.args]
        if node.is_fluent_exp():
            return _list(self.name(node.fluent()), *parts)
        if node.is_object_exp():
            return self.name(node.object())
        if node.is_parameter_exp() or node.is_variable_exp():
            return "?" + self.name(node.parameter() if node.is_parameter_exp() else node.variable())
        if node.is_bool_constant():
            return "(and)" if node.is_true() else "(or)"
        if node.is_constant():
            value = node.constant_value()
            return (
                _list("/", str(value.numerator), str(value.denominator))
                if value % 1
                else _number(value)
            )
        if node.is_exists() or node.is_forall():
            keyword = "exists" if node.is_exists() else "forall"
            return _list(keyword, _list(*self._variables(node.variables())), *parts)
        if node.is_iff():
            return _list("and", _list("imply", *parts), _list("imply", *reversed(parts)))
        return _list(_OPERATORS[node.node_type], *parts)

    def _all(self, conditions: Iterable[Any]) -> str:
        return _list("and", *map(self.expression, conditions))

    def _effect(self, effect: Any) -> str:
        fluent, value = self.expression(effect.fluent), self.expression(effect.value)
        conditions = [] if effect.condition.is_true() else [self.expression(effect.condition)]

        def when(change: str, *more: str) -> str:
            needed = [*conditions, *more]
            return _list("when", _list("and", *needed), change) if needed else change

        if not effect.fluent.type.is_bool_type():
            verb = "increase" if effect.is_increase() else "decrease"
            text = when(_list("assign" if effect.is_assignment() else verb, fluent, value))
        elif effect.value.is_bool_constant():
            text = when(fluent if effect.value.is_true() else _list("not", fluent))
        else:
            text = _list(
                "and", when(fluent, value), when(_list("not", fluent), _list("not", value))
            )
        return self._forall(effect.forall, text)

    def _action(self, action: Any) -> str:
        effects = [self._effect(effect) for effect in action.effects]
        if self._has_costs() and (cost := self._metric.get_action_cost(action)) is not None:
            effects.append(_list("increase (total-cost)", self.expression(cost)))
        needs = [*action.preconditions, *self._definedness.of_action(action)]
        condition = f":precondition {self._all(needs)}"
        return self._schema(":action", action, condition, ":effect", _list("and", *effects))

    def _has_costs(self) -> bool:
        return self._metric is not None and self._metric.is_minimize_action_costs()

    def _schema(self, keyword: str, item: Any, *fields: str) -> str:
        parameters = _list(*self._variables(item.parameters))
        return _list(keyword, self.name(item), ":parameters", parameters, *fields)

    def _network(self, network: Any, *last: str) -> str:
        if any(term.is_fluent_exp() for one in network.subtasks for term in one.parameters):
            raise _unsupported("a subtask cannot have an object fluent for an argument")
        calls = [
            _list(self.name(one.task), *map(self.expression, one.parameters))
            for one in in_order(network)
        ]
        constraints = self._all(network.non_temporal_constraints())
        return f":ordered-subtasks {_list('and', *calls, *last)} :constraints {constraints}"

    def _method(self, method: Any) -> list[str]:
        """A plan must bind each parameter, so those that no task shows go to an action of their own."""
        achieved = method.achieved_task
        task = _list(
            self.name(achieved.task), *(f"?{self.name(one)}" for one in achieved.parameters)
        )
        fields = [":task", task, ":precondition", self._all(method.preconditions)]
        shown = {self.expression(term) for one in method.subtasks for term in one.parameters}
        shown |= {f"?{self.name(one)}" for one in achieved.parameters}
        hidden = [one for one in method.parameters if f"?{self.name(one)}" not in shown]
        if not hidden:
            return [self._schema(":method", method, *fields, self._network(method))]
        binder = self.binders[method.name] = Binder(f"bind {method.name}", hidden)
        call = _list(self.name(binder), *(f"?{self.name(one)}" for one in hidden))
        return [
            self._schema(":method", method, *fields, self._network(method, call)),
            self._schema(":action", binder),
        ]

    def _domain(self) -> str:
        problem = self.problem
        predicates, functions = [], ["(total-cost) - number"] if self._has_costs() else []
        for fluent in problem.fluents:
            head = _list(self.name(fluent), *self._variables(fluent.signature))
            if fluent.type.is_bool_type():
                predicates.append(head)
            else:
                is_object = fluent.type.is_user_type()
                functions.append(f"{head} - {self.name(fluent.type) if is_object else 'number'}")
        sections = [
            _list(
                ":constants",
                *(f"{self.name(one)} - {self.name(one.type)}" for one in problem.all_objects),
            ),
            _list(":predicates", *predicates),
            _list(":functions", *functions),
            *map(self._action, problem.actions),
        ]
        if isinstance(problem, HierarchicalProblem):
            sections += [self._schema(":task", task) for task in problem.tasks]
            sections += [part for method in problem.methods for part in self._method(method)]
        types = (
            f"{self.name(one)} - {self.name(one.father) if one.father else 'object'}"
            for one in self._types
        )
        return "(define (domain d)\n{})".format("\n".join([_list(":types", *types), *sections]))

    def _initial(self) -> list[str]:
        values: dict[Any, Any] = {}
        for fluent, default in self.problem.fluents_defaults.items():
            if not default.is_false():
                values |= dict.fromkeys(get_all_fluent_exp(self.problem, fluent), default)
        lines = []
        for fluent, value in (values | self.problem.explicit_initial_values).items():
            if value.is_true():
                lines.append(self.expression(fluent))
            elif not value.is_false():
                text = (
                    self.expression(value)
                    if value.is_object_exp()
                    else _number(value.constant_value())
                )
                lines.append(_list("=", self.expression(fluent), text))
        return lines

    def _constraints(self) -> list[str]:
        constraints = []
        for one in self.problem.trajectory_constraints:
            # Unified Planning simplifies some to a plain true or false.
            text = self.expression(one)
            constraints.append(_list("always", text) if one.is_bool_constant() else text)
        for fluent in self.problem.fluents:
            if fluent.type.is_int_type() or fluent.type.is_real_type():
                atom = _list(self.name(fluent), *(f"?{self.name(one)}" for one in fluent.signature))
                bounds = [("<", fluent.type.lower_bound), (">", fluent.type.upper_bound)]
                breaches = [
                    _list(sign, atom, _literal(it)) for sign, it in bounds if it is not None
                ]
                if breaches:
                    within = self._forall(fluent.signature, _list("not", _list("or", *breaches)))
                    constraints.append(_list("always", within))
        return constraints

    def _goal_and_metric(self) -> list[str]:
        metric = self._metric
        if metric is None or metric.is_minimize_sequential_plan_length():
            measure = None
        elif self._has_costs():
            measure = "minimize (total-cost)"
        elif metric.is_oversubscription():
            gains = [
                f"(* {_number(gain)} (- 1 {self._violations(self.expression(goal))}))"
                for goal, gain in metric.goals.items()
            ]
            measure = f"maximize {_list('+', '0', '0', *gains)}"
        else:
            verb = "minimize" if metric.is_minimize_expression_on_final_state() else "maximize"
            measure = f"{verb} {self.expression(metric.expression, in_metric=True)}"
        needs = [*self.problem.goals, *self._definedness.of_all(self.problem.goals)]
        goal = _list("and", self._all(needs), *self._preferences)
        return [_list(":goal", goal), _list(":metric", measure) if measure else ""]

    def _task(self) -> str:
        sections = [_list(":init", *self._initial()), *self._goal_and_metric()]
        if constraints := self._constraints():
            sections.append(_list(":constraints", _list("and", *constraints)))
        if isinstance(self.problem, HierarchicalProblem):
            network = self.problem.task_network
            variables = _list(*self._variables(network.variables))
            sections.append(_list(":htn :parameters", variables, self._network(network)))
        return "(define (problem p) (:domain d)\n{})".format("\n".join(sections))
