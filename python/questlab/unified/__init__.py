"""questlab as an engine of Unified Planning."""

from typing import Any

from unified_planning.environment import get_environment

from .engine import OptimalEngine, QuestlabEngine

__all__ = ["OptimalEngine", "QuestlabEngine", "register"]


def register(environment: Any = None) -> None:
    """Adds both engines to an environment, or to the global one. Doing so twice does no harm."""
    factory = get_environment(environment).factory
    for name, engine in [("questlab", QuestlabEngine), ("questlab-opt", OptimalEngine)]:
        if name not in factory.engines:
            factory.add_engine(name, __name__, engine.__name__)
