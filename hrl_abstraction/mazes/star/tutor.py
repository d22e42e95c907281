"""The Tutor: chooses the subgoals that lead to the Commander's box."""

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3 import TD3

from hrl_abstraction.arrays import Floats
from hrl_abstraction.mazes.star.controller import shorten
from hrl_abstraction.mazes.star.memory import Columns, Memory, build_learner, train_on
from hrl_abstraction.mazes.star.tuning import Tuning

BATCH = 128
DECISIONS_PER_UPDATE = 16
NOISE = 0.1
SWERVE_COST = 1.5  # of a full action, in the progress of one period


class Tutor:
    """TD3, paid for progress towards the centre of the box.

    Its action bends and stretches the straight line to that centre. It starts at zero, so an
    untrained Tutor already does the obvious, and it fades on arrival, so small boxes can be hit.
    """

    def __init__(self, bounds: Floats, tuning: Tuning) -> None:
        self._bounds, self._tuning = bounds, tuning
        self.memory = Memory()
        actions = spaces.Box(-1.0, 1.0, (2,))
        self.learner = build_learner(
            TD3, 6, actions, width=64, gamma=0.8, learning_rate=1e-3, tau=0.05
        )
        for actor in (self.learner.actor, self.learner.actor_target):
            for parameter in actor.mu[-2].parameters():
                torch.nn.init.zeros_(parameter)

    def act(self, positions: Floats, aims: Floats, rng: np.random.Generator | None) -> Floats:
        """(n, 2) actions. Given a generator, every second robot explores.

        Noise shakes a robot off a corner, so only the others show where a test would get stuck.
        """
        seen = torch.as_tensor(self._observe(positions, aims), dtype=torch.float32)
        with torch.inference_mode():
            actions = self.learner.actor.mu(seen).numpy()
        if rng is not None:
            actions[::2] = rng.normal(actions[::2], NOISE).clip(-1, 1)
        return actions

    def subgoals(self, positions: Floats, aims: Floats, actions: Floats) -> Floats:
        """The points that the actions stand for."""
        ahead = shorten(aims - positions, 2 * self._tuning.sight)
        leftward = ahead[:, ::-1] * (-1, 1)
        return positions + (1 + actions[:, :1]) * ahead + actions[:, 1:] * leftward

    def learn(self, new_decisions: int, rng: np.random.Generator) -> None:
        """Train in proportion to the experience that has come in."""
        actor_updates = new_decisions // (DECISIONS_PER_UPDATE * self.learner.policy_delay)
        if actor_updates and len(self.memory):
            updates = actor_updates * self.learner.policy_delay
            train_on(self.learner, lambda: self._draw(rng), updates)

    def _draw(self, rng: np.random.Generator) -> Columns:
        rows = self.memory.sample(BATCH, rng)
        before, after, aims, actions = (rows[key] for key in ("before", "after", "aim", "action"))
        progress = np.linalg.norm(aims - before, axis=1) - np.linalg.norm(aims - after, axis=1)
        usual_progress = self._tuning.stride * self._tuning.tutor_period
        return {
            "observations": self._observe(before, aims),
            "actions": actions,
            "next_observations": self._observe(after, aims),
            "dones": np.zeros(BATCH),
            "rewards": progress / usual_progress - SWERVE_COST * (actions**2).sum(axis=1),
        }

    def _observe(self, positions: Floats, aims: Floats) -> Floats:
        middle, size = self._bounds.mean(axis=0), np.ptp(self._bounds, axis=0)
        ahead = shorten(aims - positions, 2 * self._tuning.sight) / self._tuning.sight
        return np.hstack([4 * (positions - middle) / size, 4 * (aims - middle) / size, ahead])
