"""What is known of a batch of episodes at each time scale. Arrays have a row for each robot."""

from dataclasses import dataclass, field

import numpy as np

from hrl_abstraction.arrays import Bools, Floats, Ints
from hrl_abstraction.mazes.star.networks import Array

GOAL = -1  # in place of a box: the target is the goal itself
NO_BOX = -2  # nothing was chosen yet, or what was chosen has been cut since


@dataclass
class Episodes:
    """Whole episodes, while they run and afterwards.

    Attributes:
        running: Which have not ended.
        succeeded: Which have reached their goal at some step.
        at_goal: Which were at their goal after their last step.
        lengths: The steps that each has taken.
        steps_to_goal: Those of them up to its first success.
        positions: Arrays of x and y, one for the start and one after each step.
        movers: For each move that the Commander has recorded of them, whose it was.
    """

    running: Bools
    succeeded: Bools
    at_goal: Bools
    lengths: Ints
    steps_to_goal: Ints
    positions: list[Floats]
    movers: list[int] = field(default_factory=list)

    @classmethod
    def begin(cls, states: Floats) -> "Episodes":
        """Before the first step."""
        running, succeeded, at_goal = np.tile([[True], [False], [False]], len(states))
        lengths, steps_to_goal = np.zeros((2, len(states)), int)
        return cls(running, succeeded, at_goal, lengths, steps_to_goal, [states[:, :2]])

    @property
    def cautious(self) -> Bools:
        """Which of a training batch's robots act as they would in a test."""
        return ~explorers(len(self.succeeded))

    @property
    def shows_a_route(self) -> bool:
        """Whether one of those has reached its goal."""
        return bool(self.succeeded[self.cautious].any())


@dataclass
class Orders:
    """The Commander's latest decision for each robot, and how its move is going.

    Attributes:
        explores: Whether it may try what is unproven. Every second robot in training does.
        goal: The episode's.
        start: (robots, axes) the place at which the move began.
        choice: The box, or GOAL.
        target: (robots, 2, axes) the corners that the level below is given.
        steps: Since the move began.
        best_reward: The task's highest since then.
        failed: Whether the move before failed.
        ended: Whether its episode is over, by success or by the time limit.
    """

    explores: Bools
    goal: Floats
    start: Floats
    choice: Ints
    target: Floats
    steps: Ints
    best_reward: Floats
    failed: Bools
    ended: Bools

    @classmethod
    def none_yet(cls, places: Floats, goals: Floats, training: bool) -> "Orders":
        """Before the first decision."""
        count = len(places)
        return cls(
            explores=training & explorers(count),
            goal=goals,
            start=places.copy(),
            choice=np.full(count, NO_BOX),
            target=np.stack([places, places], axis=1),
            steps=np.zeros(count, int),
            best_reward=np.zeros(count),
            failed=np.zeros(count, bool),
            ended=np.zeros(count, bool),
        )

    def of(self, robots: Ints) -> "Orders":
        """A copy of some robots' rows."""
        return Orders(**{name: column[robots] for name, column in vars(self).items()})


@dataclass(frozen=True)
class Leg:
    """The steps taken towards one subgoal.

    Attributes:
        subgoals: (robots, coordinates) what the Controller was given.
        states: (steps + 1, robots, n).
        actions: (steps, robots, ...).
        ran: (steps, robots) whether the episode was still running before each step.
        ended: (robots,) whether it is over now, by success or by the time limit.
    """

    subgoals: Floats
    states: Floats
    actions: Array
    ran: Bools
    ended: Bools


def explorers(count: int) -> Bools:
    """Which of a training batch's robots explore."""
    return np.arange(count) % 2 == 0
