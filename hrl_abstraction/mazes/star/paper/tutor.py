"""The published Tutor: TD3 on offsets from the robot's place, with HIRO's relabelling."""

import numpy as np

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.mazes.maze import Maze
from hrl_abstraction.mazes.star.episodes import Leg
from hrl_abstraction.mazes.star.learners import Batch
from hrl_abstraction.mazes.star.memory import Columns, Memory
from hrl_abstraction.mazes.star.paper.controller import TD3_BATCH, Controller, published_td3
from hrl_abstraction.mazes.star.paper.numbers import BUFFER, TUTOR_DISCOUNT, Numbers

DISTANCE_COST = 0.4  # at each step, of the distance on the floor to the centre of the box
DRAWN_CANDIDATES = 10


class Tutor:
    """It sees the whole state and both corners of the box."""

    def __init__(self, maze: Maze, controller: Controller, numbers: Numbers, period: int) -> None:
        self._maze, self._controller, self._period = maze, controller, period
        self._noise = numbers.offset_noise
        self.memory = Memory(BUFFER)
        limits = {"x": numbers.offset_limit, "y": numbers.offset_limit, "z": 0.5}
        self._limits = np.array([limits.get(axis, 1.0) for axis in maze.axes])
        inputs = maze.state_space.shape[0] + 2 * len(maze.axes)
        self._method = published_td3(inputs, self._limits, TUTOR_DISCOUNT, numbers)
        self.learner = self._method.learner

    def act(self, states: Floats, targets: Floats, rng: np.random.Generator | None) -> Floats:
        """(n, axes) offsets; exploring if given a generator."""
        offsets = self._method.act(_observe(states, targets))
        if rng is None:
            return offsets
        return rng.normal(offsets, self._noise).clip(-self._limits, self._limits)

    def remember(self, leg: Leg, targets: Floats, offsets: Floats) -> None:
        """Keep a leg whole, for relabelling. One that the budget cut short is of no use."""
        if len(leg.actions) == self._period:
            kept = leg.ran[0]
            self.memory.add(
                states=leg.states.swapaxes(0, 1)[kept].astype(np.float32),
                actions=leg.actions.swapaxes(0, 1)[kept],
                ran=leg.ran.T[kept],
                target=targets[kept],
                offset=offsets[kept],
                ended=leg.ended[kept],
            )

    def learn(self, new_steps: int, rng: np.random.Generator) -> None:
        """One update for each of its decisions."""
        for _ in range(new_steps // self._period):
            rows = self.memory.sample(TD3_BATCH, rng)
            states, targets = rows["states"], rows["target"]
            ways = targets.mean(axis=1)[:, None, :2] - states[:, 1:, :2]
            rewards = -DISTANCE_COST * (np.linalg.norm(ways, axis=2) * rows["ran"]).sum(axis=1)
            seen, seen_next = _observe(states[:, 0], targets), _observe(states[:, -1], targets)
            offsets = self.relabel(rows, rng)
            self._method.update(Batch(seen, offsets, rewards, seen_next, rows["ended"]))

    def relabel(self, rows: Columns, rng: np.random.Generator) -> Floats:
        """For each leg, the offset under which today's Controller would best repeat its actions.

        The candidates are the stored offset, the way that the robot went, and draws round that.
        """
        states, actions = rows["states"], rows["actions"]
        first, last = self._maze.place(states[:, 0]), self._maze.place(states[:, -1])
        drawn = rng.normal(last - first, self._limits / 2, (DRAWN_CANDIDATES, *first.shape))
        candidates = np.array([rows["offset"], last - first, *drawn])
        candidates = candidates.clip(-self._limits, self._limits)
        subgoals, totals = first + candidates, np.zeros(candidates.shape[:2])

        def add_misfits(step: int, among: Bools) -> None:
            which, legs = np.nonzero(among & rows["ran"][:, step])
            taken = states[legs, step], subgoals[which, legs], actions[legs, step]
            totals[which, legs] += self._controller.misfit(*taken)

        is_stored = np.arange(len(candidates))[:, None] == 0
        for step in range(self._period):
            add_misfits(step, is_stored)
        # Misfits only add up, so a candidate is dropped once it is behind the stored one's total.
        for step in range(self._period):
            add_misfits(step, totals < totals[0])
        return candidates[totals.argmin(axis=0), np.arange(len(first))]


def _observe(states: Floats, targets: Floats) -> Floats:
    return np.hstack([states, targets.reshape(len(targets), -1)])
