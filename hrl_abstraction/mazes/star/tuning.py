"""One set of settings per robot, whatever the maze."""

from dataclasses import dataclass
from typing import Literal

MAX_BOXES = 1000
Cuts = Literal["both", "reachability", "halving"]


@dataclass(frozen=True)
class Tuning:
    """Lengths are in the maze's units, and periods in environment steps.

    Attributes:
        commander_period: k, the most between two of the Commander's decisions.
        tutor_period: l, between two of the Tutor's subgoals.
        stride: About how far the robot moves in a step.
        sight: The Controller sees a farther subgoal as if it were this far.
        controller_width: Of its two hidden layers.
        controller_discount: Per step.
        pretraining_steps: The Controller learns for this long, and is then frozen.
        steps_per_update: Environment steps for each of its gradient steps.
        starting_boxes: Unless the run says otherwise.
        smallest_side: Of a box that refinement makes.
        episodes_at_once: Training episodes between two refinements.
        max_steps: The budget, unless the run says otherwise.
        check_period: Between two checks of the success rate.
        check_episodes: In a full check.
        stop_rate: Training stops when a full check reaches this.
        required_rate: The run succeeds if the final test reaches this.
    """

    commander_period: int
    tutor_period: int
    stride: float
    sight: float
    controller_width: int
    controller_discount: float
    pretraining_steps: int
    steps_per_update: int
    starting_boxes: int
    smallest_side: float
    episodes_at_once: int
    max_steps: int
    check_period: int
    check_episodes: int
    stop_rate: float
    required_rate: float

    @property
    def move_length(self) -> float:
        """About how far the robot gets between two of the Commander's decisions."""
        return self.stride * self.commander_period

    @property
    def leg_length(self) -> float:
        """About how far it gets between two of the Tutor's."""
        return self.stride * self.tutor_period


POINT = Tuning(
    commander_period=6,
    tutor_period=3,
    stride=0.2,
    sight=1.5,
    controller_width=64,
    controller_discount=0.85,
    pretraining_steps=12_000,
    steps_per_update=4,
    starting_boxes=2,
    smallest_side=0.15,
    episodes_at_once=2,
    max_steps=200_000,
    check_period=3000,
    check_episodes=200,
    stop_rate=0.995,
    required_rate=0.95,
)
ANT = Tuning(
    commander_period=30,
    tutor_period=10,
    stride=0.1,
    sight=2.0,
    controller_width=128,
    controller_discount=0.95,
    pretraining_steps=200_000,
    steps_per_update=5,
    starting_boxes=4,
    smallest_side=2.0,
    episodes_at_once=8,
    max_steps=1_000_000,
    check_period=16_000,
    check_episodes=40,
    stop_rate=0.95,
    required_rate=0.8,
)
