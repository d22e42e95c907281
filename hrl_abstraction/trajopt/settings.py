"""What a user chooses about optimising, and the cost's weights."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from hrl_abstraction.options import Metres, Options
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.scenario import Scenario


class OptimizeSettings(Options):
    """The options of `hrl optimize`."""

    guess: Literal["route", "cold"] = "route"
    """Start the solver from the joint graph's route, or from the arm at rest."""
    weights: Literal["tuned", "paper"] = "tuned"
    """Of the cost."""
    max_mean_error: Metres | None = None
    """Find the least energy within this mean error, whatever the weights are."""
    margin: Metres | None = Field(default=None, le=1000)
    """The gap that the optimiser keeps where there is room; by default 1% of the robot's reach."""
    max_speed: float | None = Field(default=None, gt=0, title="RAD_PER_S")
    """The optimiser's limit for every joint, if lower than the robot's own."""
    solver: Literal["fatrop", "ipopt"] | None = None
    """By default FATROP, which is the faster."""
    time_limit: float = Field(default=120.0, gt=0, le=86_400, title="SECONDS")
    """After which the optimiser gives up."""


@dataclass(frozen=True)
class Weights:
    """The cost per second, and at the end.

    Attributes:
        error: Per metre of the goal's error.
        squared_error: Per square metre of the same.
        energy: On the summed squared efforts, each as a fraction of its limit.
        speed: Per (rad/s)^2, summed over the joints.
        acceleration: Per (rad/s^2)^2, summed over the joints.
        final_squared_error: Per square metre, once.
        hurries: Whether the error counts for more as time goes on, and a miss costs extra once the
            first guess would have arrived.
    """

    error: float = 0.0
    squared_error: float = 0.0
    energy: float = 0.0
    speed: float = 0.0
    acceleration: float = 0.0
    final_squared_error: float = 0.0
    hurries: bool = False


def cost_weights(scenario: Scenario, settings: OptimizeSettings) -> Weights:
    """The tuned weights depend on the robot alone: its reach, cruise speed and acceleration."""
    if settings.max_mean_error:
        return Weights(energy=1.0)
    if settings.weights == "paper":  # the paper's error weight is 0.1 for each step of 0.01 s
        return Weights(squared_error=10.0, speed=1e-5, acceleration=1e-5, final_squared_error=5.0)
    profile = scenario.robot.profile
    error, speed = 1 / kinematics_of(scenario.robot).reach, 0.01 / profile.cruise_speed**2
    if not profile.max_acceleration:
        return Weights(error=error, speed=speed, energy=1.0)
    # Such an arm's energy goes on bearing its weight. To save that, it would loiter off the goal.
    acceleration = 0.1 / profile.max_acceleration**2
    return Weights(error=3 * error, speed=speed, acceleration=acceleration, hurries=True)
