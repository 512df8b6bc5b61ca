"""Planning and search research around PDDL.

task = questlab.load("domain.pddl", "problem.pddl")
print(task.plan(preset="optimal").plan)
"""

from typing import Any

from ._native import VERSION, Action, State
from .authoring import (
    DiffResult,
    DomainRepair,
    RepairResult,
    Verdict,
    Verdicts,
    Witness,
    diff,
    repair,
    run_tests,
)
from .errors import Diagnostic, Fix, GaveUpError, InputError, QuestlabError, UnsupportedError
from .graph import Graph
from .learning import Heuristic, StateSpace
from .model import ActionSchema, Model
from .plays import Agreement, Play, Playtest, Share, Spread
from .quests import Objective, QuestEvent, QuestManager, Reply
from .results import (
    Alternative,
    Cause,
    CheckResult,
    DomainEdit,
    Estimate,
    Explanation,
    MissingMotive,
    Picture,
    PlanResult,
    Reason,
    Repair,
    Statistics,
    Validation,
)
from .runs import Run, run
from .space import Evolution, Scored, Space, TileSpace, TileWorld, World
from .task import Task, build, check, check_text, load, parse

__version__: str = VERSION

__all__ = [
    "Action",
    "ActionSchema",
    "Agreement",
    "Alternative",
    "Cause",
    "CheckResult",
    "Diagnostic",
    "DiffResult",
    "DomainEdit",
    "DomainRepair",
    "Estimate",
    "Evolution",
    "Explanation",
    "Fix",
    "GaveUpError",
    "Graph",
    "Heuristic",
    "InputError",
    "MissingMotive",
    "Model",
    "Objective",
    "Picture",
    "PlanResult",
    "Play",
    "Playtest",
    "QuestEvent",
    "QuestManager",
    "QuestlabError",
    "Reason",
    "Repair",
    "RepairResult",
    "Reply",
    "Run",
    "Scored",
    "Share",
    "Space",
    "Spread",
    "State",
    "StateSpace",
    "Statistics",
    "Task",
    "TileSpace",
    "TileWorld",
    "UnsupportedError",
    "Validation",
    "Verdict",
    "Verdicts",
    "Witness",
    "World",
    "build",
    "check",
    "check_text",
    "diff",
    "load",
    "parse",
    "register_engine",
    "repair",
    "run",
    "run_tests",
]


def register_engine(environment: Any = None) -> None:
    """Gives Unified Planning the engines `questlab` and `questlab-opt`."""
    from .unified import register

    register(environment)
