"""The conditions under which Unified Planning can evaluate an expression.

To it, reading a number without a value is an error wherever that stands. In PDDL the comparison is
only false, so an `or` may still hold and a `when` is passed over.
"""

from collections.abc import Iterable
from itertools import product
from typing import Any


class Definedness:
    """Gives conditions, all of which must hold."""

    def __init__(self, problem: Any) -> None:
        self._problem = problem
        self._expressions = problem.environment.expression_manager
        self._partial = {
            fluent
            for fluent in problem.fluents
            if (fluent.type.is_int_type() or fluent.type.is_real_type())
            and fluent not in problem.fluents_defaults
        }
        if self._partial and not problem.kind.has_undefined_initial_numeric():
            self._partial.clear()
        self._static = problem.get_static_fluents() if self._partial else set()

    def of_action(self, action: Any) -> list[Any]:
        """For its preconditions and the conditions of its effects."""
        needs = self.of_all(action.preconditions)
        for effect in action.conditional_effects:
            for need in self.of_all([effect.condition]):
                variables = effect.forall
                needs.append(self._expressions.Forall(need, *variables) if variables else need)
        return needs

    def of_all(self, nodes: Iterable[Any], is_quantified: bool = False) -> list[Any]:
        """For each of these expressions."""
        return [need for node in nodes for need in self._of(node, is_quantified)]

    def _fluents(self, node: Any) -> set[Any]:
        return set(self._problem.environment.free_vars_extractor.get(node))

    def _of(self, node: Any, is_quantified: bool) -> list[Any]:
        make = self._expressions
        partial = [one for one in self._fluents(node) if one.fluent() in self._partial]
        if not partial:
            return []
        if node.is_exists() or node.is_forall():
            return self._of_quantifier(node)
        if node.is_not() or node.is_iff():
            return self.of_all(node.args, is_quantified)
        if not (node.is_and() or node.is_or() or node.is_implies()):
            return [make.LE(one, one) for one in sorted(partial, key=str)]
        needs = self.of_all(node.args, is_quantified)
        # Grounding drops a connective that a static part decides, with all that it would read.
        parts = [make.Not(node.arg(0)), node.arg(1)] if node.is_implies() else node.args
        deciding = [
            make.Not(part) if node.is_and() else part
            for part in parts
            if not is_quantified
            and all(one.fluent() in self._static - self._partial for one in self._fluents(part))
        ]
        return [make.Or(*deciding, need) for need in needs]

    def _of_quantifier(self, node: Any) -> list[Any]:
        """It goes through the objects in order, and stops at the first that decides."""
        make = self._expressions
        needs: list[Any] = []
        deciding: list[Any] = []
        for objects in product(*(self._problem.objects(one.type) for one in node.variables())):
            body = node.arg(0).substitute(dict(zip(node.variables(), objects, strict=True)))
            needs += [make.Or(*deciding, need) for need in self._of(body, True)]
            deciding.append(body if node.is_exists() else make.Not(body))
        return needs
