"""The plant: what takes commands and answers with joint states, for N arms at once."""

from dataclasses import dataclass
from typing import Protocol

from hrl_abstraction.arrays import Bools, Floats


@dataclass(frozen=True)
class ArmState:
    """N arms at the end of a control step. Arrays are (arms, joints), in SI units.

    Attributes:
        efforts: What acted during the step.
        contacts: (arms,) whether the arm touched anything, or a joint stop, during the step.
        noiseless: From a simulator with noisy sensors, what truly happened. Only scores read it.
    """

    positions: Floats
    velocities: Floats
    efforts: Floats
    contacts: Bools
    noiseless: "ArmState | None" = None


class Plant(Protocol):
    """MuJoCo in this process, or the ROS link with a simulator or a real arm behind it."""

    def reset(self, starts: Floats) -> ArmState:
        """Begin an episode with an arm at rest at each of the (arms, joints) poses."""

    def step(self, commands: Floats) -> ArmState:
        """Hold (arms, joints) efforts, or a servo arm's goal positions, for one control period."""

    def hold(self) -> None:
        """Say that no command is coming for a while. Call it before any slow work.

        A real arm brakes and waits for the next `step`; unwarned, it takes silence for a fault.
        """
