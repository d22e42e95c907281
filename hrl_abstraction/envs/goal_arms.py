"""The goal-conditioned form, in which an episode can be paid anew for another goal."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from hrl_abstraction.arrays import Floats
from hrl_abstraction.envs.arms import Arms, Changes, Info, unbounded
from hrl_abstraction.envs.team import Team
from hrl_abstraction.envs.variety import AnyScenario, EnvOptions, Layout
from hrl_abstraction.errors import InputError


class GoalArms(Arms):
    """A goal is the targets of its conditions, and then a flag for contact, which is desired as 0.

    With the flag, a replay buffer need keep no `info` for a contact to cost what it did.
    """

    def __init__(
        self, scenario: AnyScenario, options: EnvOptions, count: int = 1, variants: int = 1
    ) -> None:
        options = options.model_copy(update={"observes": options.observes or "arm"})
        if options.planner or options.guidance not in ("none", "distance"):
            raise InputError(
                "hrl/GoalReach-v0: a map is for one goal, so the guidance must be none or "
                "distance, and neither observes nor actions may use a map; change that, or use "
                "hrl/Reach-v0"
            )
        super().__init__(scenario, options, count, variants)
        self._own = self.observer.columns("speed").stop  # columns say nothing of the goal
        self._rows = len(self.scenario.goal.aim.target) + 1

    @property
    def spaces(self) -> tuple[gymnasium.Space[Any], gymnasium.Space[Any]]:
        sizes = {"observation": self._own, "achieved_goal": self._rows, "desired_goal": self._rows}
        seen = gymnasium.spaces.Dict({name: unbounded(size) for name, size in sizes.items()})
        return seen, super().spaces[1]

    def reset(self, rng: np.random.Generator, changes: Changes) -> tuple[Any, Info]:
        seen, info = super().reset(rng, changes)
        return self._named(seen), info

    def step(self, actions: Floats) -> tuple[Any, Floats, Info]:
        seen, _, info = super().step(actions)
        # From the rounded numbers, so that `compute_reward` gives exactly the same.
        seen = self._named(seen)
        task, guidance = self._rewards(seen["achieved_goal"], seen["desired_goal"])
        return seen, task + guidance, info | {"task_reward": task, "guidance_reward": guidance}

    def asked_for(self, changes: Mapping[str, Any]) -> Layout:
        layout = super().asked_for(changes)
        if not np.array_equal(layout.scenario.goal.aim.radii, self.scenario.goal.aim.radii):
            raise InputError("tolerance: compute_reward has the environment's own; keep that")
        return layout

    def compute_reward(self, achieved: ArrayLike, desired: ArrayLike) -> Floats:
        """For goals of any leading shape."""
        return np.add(*self._rewards(np.asarray(achieved), np.asarray(desired)))

    def observations(self, team: Team, seen: Floats) -> Floats:
        task, rows = team.task, np.zeros((len(seen), 2, self._rows), np.float32)
        rows[:, 0, :-1], rows[:, 0, -1] = task.achieved, task.state.contacts
        rows[:, 1, :-1] = task.desired
        return np.hstack([seen[:, : self._own], rows.reshape(len(seen), -1)])

    def _named(self, seen: Floats) -> dict[str, Floats]:
        return {
            "observation": seen[:, : self._own],
            "achieved_goal": seen[:, self._own : -self._rows],
            "desired_goal": seen[:, -self._rows :],
        }

    def _rewards(self, achieved: Floats, desired: Floats) -> tuple[Floats, Floats]:
        offsets = np.subtract(achieved[..., :-1], desired[..., :-1], dtype=float)
        is_met = self.scenario.goal.misses_by(offsets) < 1
        errors = np.sqrt(np.square(offsets).sum(axis=-1))
        return is_met - achieved[..., -1].astype(float), -errors * (self.options.guidance != "none")
