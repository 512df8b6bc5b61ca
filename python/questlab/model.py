"""The lifted model as plain data, to read and to change."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

Expression: TypeAlias = str | float | tuple["Expression", ...]
"""`("at", "?who", "cave")` is `(at ?who cave)`. Wherever you write one, its text will do too."""

Typed: TypeAlias = dict[str, str]
"""Names in their order, each with its type."""


def text(expression: Expression) -> str:
    """An expression as PDDL."""
    if isinstance(expression, tuple | list):
        return f"({' '.join(map(text, expression))})"
    return str(expression)


def _expression(tree: str | list[Any]) -> Any:
    """Every word stays a string, since `12` may be the name of an object."""
    return tuple(map(_expression, tree)) if isinstance(tree, list) else tree


def _pairs(words: Sequence[Expression]) -> list[tuple[str, str]]:
    """In the standard form, every name of a list has its own type, or none has."""
    if "-" in words:
        return [(text(name), text(kind)) for name, kind in zip(words[::3], words[2::3])]
    return [(text(name), "object") for name in words]


def _typed_text(pairs: Iterable[tuple[str, str]]) -> str:
    return " ".join(f"{name} - {kind}" for name, kind in pairs)


def _signatures_text(signatures: dict[str, Typed]) -> str:
    return " ".join(f"({name} {_typed_text(own.items())})" for name, own in signatures.items())


def _conjunction(parts: Iterable[Expression]) -> str:
    return text(("and", *parts))


@dataclass
class ActionSchema:
    """An action of the domain. `others` has any further fields, such as `:agents`."""

    parameters: Typed = field(default_factory=dict)
    precondition: list[Expression] = field(default_factory=list)
    effects: list[Expression] = field(default_factory=list)
    others: dict[str, Expression] = field(default_factory=dict)

    def _text(self, name: str) -> str:
        others = "".join(f" {key} {text(value)}" for key, value in self.others.items())
        return (
            f"(:action {name} :parameters ({_typed_text(self.parameters.items())}){others}\n"
            f"  :precondition {_conjunction(self.precondition)}\n"
            f"  :effect {_conjunction(self.effects)})"
        )


@dataclass
class Model:
    """A domain with its problem. `task.model()` gives a copy, and `questlab.build` checks one.

    `types` has each type's parents. `facts` and `values` are the initial state, and the parts of
    `goal` must all hold. The other sections, such as `:derived` and `:metric`, are expressions.
    """

    domain_name: str = "domain"
    problem_name: str = "problem"
    types: dict[str, list[str]] = field(default_factory=dict)
    constants: Typed = field(default_factory=dict)
    predicates: dict[str, Typed] = field(default_factory=dict)
    functions: dict[str, Typed] = field(default_factory=dict)
    actions: dict[str, ActionSchema] = field(default_factory=dict)
    domain_sections: list[Expression] = field(default_factory=list)
    objects: Typed = field(default_factory=dict)
    facts: list[Expression] = field(default_factory=list)
    values: dict[Expression, float] = field(default_factory=dict)
    goal: list[Expression] = field(default_factory=list)
    problem_sections: list[Expression] = field(default_factory=list)

    def pddl(self) -> tuple[str, str]:
        """The domain and the problem as they stand, unchecked."""
        types = [
            (name, one) for name, parents in self.types.items() for one in parents or ["object"]
        ]
        domain = [
            f"(define (domain {self.domain_name})",
            f"(:types {_typed_text(types)})",
            f"(:constants {_typed_text(self.constants.items())})",
            f"(:predicates {_signatures_text(self.predicates)})",
            f"(:functions {_signatures_text(self.functions)})",
            *map(text, self.domain_sections),
            *(action._text(name) for name, action in self.actions.items()),
        ]
        values = (("=", fluent, value) for fluent, value in self.values.items())
        problem = [
            f"(define (problem {self.problem_name}) (:domain {self.domain_name})",
            f"(:objects {_typed_text(self.objects.items())})",
            "(:init",
            *map(text, (*self.facts, *values)),
            f") (:goal {_conjunction(self.goal)})",
            *map(text, self.problem_sections),
        ]
        return "\n".join(domain) + ")\n", "\n".join(problem) + ")\n"


def _read_domain_section(model: Model, section: tuple[Any, ...]) -> None:
    head, *items = section
    if head == ":types":
        for name, parent in _pairs(items):
            model.types.setdefault(name, []).append(parent)
    elif head == ":constants":
        model.constants = dict(_pairs(items))
    elif head in (":predicates", ":functions"):
        signatures = model.predicates if head == ":predicates" else model.functions
        declared = (item for item in items if isinstance(item, tuple))
        signatures.update((name, dict(_pairs(parameters))) for name, *parameters in declared)
    elif head == ":action" and items[0] not in model.actions:
        parts = dict(zip(items[1::2], items[2::2]))
        model.actions[items[0]] = ActionSchema(
            parameters=dict(_pairs(parts.pop(":parameters"))),
            precondition=list(parts.pop(":precondition")[1:]),
            effects=list(parts.pop(":effect")[1:]),
            others=parts,
        )
    elif head != ":requirements":
        model.domain_sections.append(section)


def _read_problem_section(model: Model, section: tuple[Any, ...]) -> None:
    head, *items = section
    if head == ":objects":
        model.objects = dict(_pairs(items))
    elif head == ":init":
        model.facts = [item for item in items if item[0] != "="]
        model.values = {item[1]: float(item[2]) for item in items if item[0] == "="}
    elif head == ":goal":
        model.goal = list(items[0][1:])
    elif head != ":domain":
        model.problem_sections.append(section)


def from_trees(trees: list[Any]) -> Model:
    """From the nested words of a domain and a problem in the standard form."""
    (_, domain_head, *domain), (_, problem_head, *problem) = map(_expression, trees)
    model = Model(domain_name=domain_head[1], problem_name=problem_head[1])
    for section in domain:
        _read_domain_section(model, section)
    for section in problem:
        _read_problem_section(model, section)
    return model
