"""The authors' settings. They ran STAR on the ant alone; see docs/star.md for the point's."""

from dataclasses import dataclass, replace

from hrl_abstraction.mazes.star.tuning import ANT, POINT

MAX_BOXES = 100  # the Commander's table has the cube of this
BUFFER = 200_000
COMMANDER_DISCOUNT = TUTOR_DISCOUNT = 0.99
CONTROLLER_DISCOUNT = 0.95
EXPLORATION_DECAY = 0.99995  # of the Commander's chance of a random choice, at each decision
LEAST_EXPLORATION = 0.01


@dataclass(frozen=True)
class Numbers:
    """Lengths are in the maze's units.

    Attributes:
        commander_step_size: Of Q-learning.
        goal_reach: Half the side of the box that stands for the goal.
        offset_limit: Of a subgoal, in x and y.
        offset_noise: The Tutor's, as a deviation.
        width: Of TD3's two hidden layers.
        actor_step_size: Of TD3. Its critics have 0.001.
        stable_change: Of the forward model's squared error on a pair of boxes.
    """

    commander_step_size: float
    goal_reach: float
    offset_limit: float
    offset_noise: float
    width: int
    actor_step_size: float
    stable_change: float


ANT_NUMBERS = Numbers(
    commander_step_size=0.01,
    goal_reach=1.0,
    offset_limit=10.0,
    offset_noise=1.0,
    width=300,
    actor_step_size=1e-4,
    stable_change=0.001,
)
FALL_NUMBERS = replace(ANT_NUMBERS, commander_step_size=0.005)
POINT_NUMBERS = Numbers(
    commander_step_size=0.01,
    goal_reach=0.5,
    offset_limit=1.5,
    offset_noise=0.5,
    width=64,
    actor_step_size=1e-3,
    stable_change=0.01,
)
ANT_TUNING = replace(ANT, pretraining_steps=0, episodes_at_once=1, max_steps=5_000_000)
POINT_TUNING = replace(POINT, pretraining_steps=0, episodes_at_once=1)
CAM_TURN = ("qw", "qx", "qy")
# The authors' first boxes, as cuts of a box, an axis and a coordinate, if not by halving.
FIRST_CUTS = {
    "ant_fall": ((0, 1, 16.0), (0, 0, 4.0), (1, 0, 4.0)),
    "two_paths": ((0, 0, 3.0), (0, 1, 3.0), (1, 1, 3.0)),  # those of their 6 by 6 maze
    "u_maze": ((0, 0, 1.0),),
    "four_rooms": ((0, 0, 1.0),),
}
