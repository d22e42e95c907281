"""The Tutor: chooses the subgoals that lead to the Commander's box."""

import numpy as np
from gymnasium import spaces
from stable_baselines3 import TD3

from hrl_abstraction.arrays import Floats
from hrl_abstraction.mazes.star.controller import shorten
from hrl_abstraction.mazes.star.episodes import explorers
from hrl_abstraction.mazes.star.learners import Batch, Td3
from hrl_abstraction.mazes.star.memory import Memory
from hrl_abstraction.mazes.star.networks import build_learner, scaled, start_at_zero
from hrl_abstraction.mazes.star.tuning import Tuning

BATCH = 128
DECISIONS_PER_UPDATE = 16
NOISE = 0.25
SWERVE_COST = 1.5  # of a full action, in the progress of one period


class Tutor:
    """TD3, charged for falling short of the usual progress towards the centre of the box.

    Its action bends and stretches the straight line to that centre. It starts at zero, so an
    untrained Tutor already does the obvious, and it fades on arrival, so small boxes can be hit.
    In the open nothing is charged, so the critics are flat there and the line stays straight.
    """

    def __init__(self, bounds: Floats, tuning: Tuning) -> None:
        self._bounds, self._tuning = bounds, tuning
        self.memory = Memory()
        actions = spaces.Box(-1.0, 1.0, (2,))
        self.learner = build_learner(
            TD3, 2 * bounds.shape[1] + 2, actions, (64, 64), gamma=0.6, learning_rate=1e-3, tau=0.05
        )
        start_at_zero(self.learner.actor.mu[-2], self.learner.actor_target.mu[-2])
        self._method = Td3(self.learner, action_cost=SWERVE_COST)

    def act(self, places: Floats, aims: Floats, rng: np.random.Generator | None) -> Floats:
        """(n, 2) actions. Given a generator, every second robot explores.

        Noise shakes a robot off a corner, so only the others show where a test would get stuck.
        """
        actions = self._method.act(self._observe(places, aims))
        if rng is not None:
            noisy = explorers(len(actions))
            actions[noisy] = rng.normal(actions[noisy], NOISE).clip(-1, 1)
        return actions

    def subgoals(self, positions: Floats, aims: Floats, actions: Floats) -> Floats:
        """The points that the actions stand for, from and to (n, 2) points on the floor."""
        ahead = shorten(aims - positions, 2 * self._tuning.sight)
        leftward = ahead[:, ::-1] * (-1, 1)
        return positions + (1 + actions[:, :1]) * ahead + actions[:, 1:] * leftward

    def learn(self, new_decisions: int, rng: np.random.Generator) -> None:
        """Train in proportion to the experience that has come in."""
        actor_updates = new_decisions // (DECISIONS_PER_UPDATE * self.learner.policy_delay)
        for update in range(actor_updates * self.learner.policy_delay if len(self.memory) else 0):
            self._method.update(self._draw(rng), (update + 1) % self.learner.policy_delay == 0)

    def _draw(self, rng: np.random.Generator) -> Batch:
        rows = self.memory.sample(BATCH, rng)
        before, after, aims, actions = (rows[key] for key in ("before", "after", "aim", "action"))
        was, now = np.linalg.norm((aims - [before, after])[..., :2], axis=2)
        usual_progress = self._tuning.leg_length
        rewards = np.minimum(was - now - np.minimum(was, usual_progress), 0) / usual_progress
        seen, seen_next = self._observe(before, aims), self._observe(after, aims)
        return Batch(seen, actions, rewards, seen_next, ended=np.zeros(BATCH, bool))

    def _observe(self, places: Floats, aims: Floats) -> Floats:
        ahead = shorten((aims - places)[:, :2], 2 * self._tuning.sight) / self._tuning.sight
        return np.hstack([scaled(places, self._bounds), scaled(aims, self._bounds), ahead])
