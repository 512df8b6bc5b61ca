"""A Gymnasium environment over any world and persona."""

import operator
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ._records import StrPath
from .task import Task

Observation: TypeAlias = NDArray[np.float32]
Info: TypeAlias = dict[str, Any]

_LARGEST = np.finfo(np.float32).max


class PersonaEnv(gymnasium.Env[Observation, np.int64]):
    """Plays a task for one persona. An episode's rewards add up to that persona's utility.

    An action is a position in `actions`. One that the mask rules out changes nothing, earns nothing
    and uses up a step. An observation has 0 or 1 for each of `facts`, and then each of `fluents`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        task: Task,
        persona: str,
        personas: StrPath | None = None,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"the only render mode is 'ansi', and not {render_mode!r}")
        self.render_mode = render_mode
        self._episode = task._with(personas).episode(persona)
        self.actions, self.facts, self.fluents = self._episode.names()
        if not self.actions:
            raise ValueError("no action can ever be taken in this task")
        sizes = [len(self.facts), len(self.fluents)]
        low = np.repeat(np.array([0, -_LARGEST], np.float32), sizes)
        high = np.repeat(np.array([1, _LARGEST], np.float32), sizes)
        self.observation_space = gymnasium.spaces.Box(low, high)
        self.action_space = gymnasium.spaces.Discrete(len(self.actions))
        self._steps = 0
        self._paid = 0.0

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions can be taken now. `info["action_mask"]` has the same for `sample`."""
        mask = np.zeros(len(self.actions), np.bool_)
        mask[self._episode.options()] = True
        return mask

    def _observation(self) -> Observation:
        observation = np.zeros(len(self.facts) + len(self.fluents), np.float32)
        observation[self._episode.facts()] = 1
        observation[len(self.facts) :] = np.clip(self._episode.values(), -_LARGEST, _LARGEST)
        return observation

    def _info(self) -> Info:
        return {"action_mask": self.action_masks().astype(np.int8)}

    def render(self) -> Any:
        """Under `render_mode="ansi"`, the facts that hold and the values, one a line."""
        if self.render_mode is None:
            return None
        facts = [self.facts[fact] for fact in self._episode.facts()]
        values = zip(self.fluents, self._episode.values(), strict=True)
        return "\n".join([*facts, *(f"{name} = {value:g}" for name, value in values)])

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        """Goes back to the start. The seed sets the dice, if the world has chance."""
        super().reset(seed=seed)
        self._episode.restart()
        self._steps = 0
        self._paid = 0.0
        return self._observation(), self._info()

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, Info]:
        """The reward is the change in what the play would be worth if it stopped here."""
        if not 0 <= operator.index(action) < len(self.actions):
            raise ValueError(f"{action} is not one of the {len(self.actions)} actions")
        is_taken = self._episode.take(int(action), self.np_random.random())
        self._steps += 1
        terminated = self._episode.is_terminal()
        truncated = not terminated and self._steps >= self._episode.max_steps()
        reward = 0.0
        if is_taken or terminated or truncated:
            reward = self._episode.utility() - self._paid
            self._paid += reward
        info = self._info() | {"refused": not is_taken}
        return self._observation(), reward, terminated, truncated, info
