"""The Tutor's second decision: whether to go on at full pace, to creep, or to step back."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from gymnasium import spaces
from stable_baselines3 import DQN

from hrl_abstraction.arrays import Bools, Floats, Ints
from hrl_abstraction.mazes.maze import Maze
from hrl_abstraction.mazes.star.episodes import Episodes
from hrl_abstraction.mazes.star.learners import Batch, Dqn
from hrl_abstraction.mazes.star.memory import Memory
from hrl_abstraction.mazes.star.networks import build_learner, scaled, start_at_zero
from hrl_abstraction.mazes.star.tuning import Tuning

PACES = np.array([np.inf, 0.8, 0.4, -0.7])  # the farthest that a subgoal may be, in leg lengths
FULL = 0
DISCOUNT = 0.97  # per leg: to be stuck for good is far worse than to wait
LOST = -1 / (1 - DISCOUNT)  # the value of never moving again
MARGIN = 0.25  # in legs, by which another pace must beat the full one
LEAST_EXPLORATION, MOST_EXPLORATION = 0.02, 0.3
WAVELENGTHS = (8, 4, 2)  # in move lengths, of the waves by which it tells places apart
LOOKS_BACK = (0.1, 1, 2, 4, 8)  # in legs
BATCH = 128
CAPACITY = 60_000  # legs
TARGET_SHARE, TARGET_PERIOD = 0.1, 10


@dataclass(frozen=True)
class _Decision:
    """One for each robot, with the state in which it was made."""

    states: Floats
    succeeded: Bools
    aims: Floats
    seen: Floats
    paces: Ints


class Pace:
    """DQN, charged for slow progress, and looking far enough ahead to see what haste leads to.

    What blocks a robot may be giving way, which its state does not show. So it also sees how far
    it has got of late, and with that how long it has been held up.
    """

    def __init__(self, maze: Maze, tuning: Tuning) -> None:
        self._maze, self._tuning = maze, tuning
        self.memory = Memory(CAPACITY)
        self._decisions: list[_Decision] = []
        states = np.zeros((1, *maze.state_space.shape))
        inputs = self._observe(states, maze.place(states), [states[:, :2]]).shape[1]
        self.learner = build_learner(
            DQN, inputs, spaces.Discrete(len(PACES)), (64, 64), gamma=DISCOUNT, learning_rate=5e-4
        )
        start_at_zero(self.learner.q_net.q_net[-1], self.learner.q_net_target.q_net[-1])
        self._method = Dqn(self.learner)

    def restrain(
        self, subgoals: Floats, aims: Floats, batch: Episodes, rng: np.random.Generator | None
    ) -> Floats:
        """Pull in the (n, 2) subgoals.

        Given a generator, the cautious robots try other paces, the more so the more is at stake.
        The rest are looking for routes, which they would not find if they held back from a risk.
        """
        states, track = self._maze.states, batch.positions
        if len(track) == 1:
            self._decisions.clear()
        seen = self._observe(states, aims, track)
        values = self._method.target_values(seen)
        paces = (values + MARGIN * (np.arange(len(PACES)) == FULL)).argmax(axis=1)
        if rng is not None:
            at_stake = 2 * MOST_EXPLORATION * values.max(axis=1) / LOST
            strays = rng.random(len(paces)) < at_stake.clip(LEAST_EXPLORATION, MOST_EXPLORATION)
            paces[strays] = rng.integers(len(PACES), size=strays.sum())
            paces[~batch.cautious] = FULL
        paces[batch.succeeded] = FULL
        self._decisions.append(_Decision(states, batch.succeeded.copy(), aims, seen, paces))
        directions, lengths = _directions_and_lengths(subgoals - track[-1])
        allowed = PACES[paces, None] * self._tuning.leg_length
        return track[-1] + directions * np.minimum(lengths, allowed)

    def learn(self, batch: Episodes, rng: np.random.Generator) -> None:
        """Remember the batch of episodes that has just ended, and train in proportion.

        It begins once a route works. On one that leads nowhere, it would only learn to dawdle.
        """
        if not (len(self.memory) or batch.shows_a_route):
            return
        maze, track, legs = self._maze, np.array(batch.positions), 0
        for index, (now, then) in enumerate(pairwise(self._decisions)):
            behind = track[: index * self._tuning.tutor_period + 1]
            gained = _ground_gained(behind, then.states[:, :2], now.aims[:, :2])
            fell = maze.fallen(then.states) & ~then.succeeded
            rewards = np.where(fell, LOST, np.minimum(gained / self._tuning.leg_length - 1, 0))
            leg = Batch(now.seen, now.paces, rewards, then.seen, ended=fell | then.succeeded)
            kept = batch.cautious & ~maze.fallen(now.states) & ~now.succeeded
            self.memory.add(**{name: column[kept] for name, column in vars(leg).items()})
            legs += int(kept.sum())
        for update in range(legs):
            self._method.update(Batch(**self.memory.sample(BATCH, rng)))
            if update % TARGET_PERIOD == 0:
                self._method.move_target(TARGET_SHARE)

    def _observe(self, states: Floats, aims: Floats, track: list[Floats]) -> Floats:
        maze, tuning, here = self._maze, self._tuning, track[-1]
        phases = np.hstack([2 * np.pi * here / (w * tuning.move_length) for w in WAVELENGTHS])
        beyond_the_floor = scaled(maze.place(states), maze.bounds)[:, 2:]
        directions, distances = _directions_and_lengths(aims[:, :2] - here)
        spans = [max(1, round(legs * tuning.tutor_period)) for legs in LOOKS_BACK]
        speeds = [
            ((here - track[-1 - span :][0]) * directions).sum(axis=1) / (span * tuning.stride)
            for span in spans
        ]
        before = self._decisions[-1].paces if self._decisions else np.full(len(here), FULL)
        place = np.sin(phases), np.cos(phases), beyond_the_floor
        way = directions, np.minimum(distances / tuning.sight, 1)
        body = np.minimum(10 * maze.tilt(states), 2), np.minimum(PACES[before], 1.5), *speeds
        return np.column_stack([*place, *way, *body]).astype(np.float32)


def _ground_gained(behind: Floats, ends: Floats, aims: Floats) -> Floats:
    """Progress towards the aims, but only as far as it leads off the (steps, robots, 2) track.

    Otherwise, going to and fro between two boxes would pay better than taking a risk.
    """
    was, now = np.linalg.norm(aims - [behind[-1], ends], axis=2)
    return np.clip(was - now, 0, np.linalg.norm(behind - ends, axis=2).min(axis=0))


def _directions_and_lengths(offsets: Floats) -> tuple[Floats, Floats]:
    lengths = np.linalg.norm(offsets, axis=1, keepdims=True)
    return offsets / np.maximum(lengths, 1e-9), lengths
