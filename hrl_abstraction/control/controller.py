"""The one interface of a policy, the follower and a tracker, and the one way to run them."""

from collections.abc import Callable, Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.plant import ArmState, Plant
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.trajectory import Trajectory, trajectories_of

Controller = Callable[[Floats, Floats], Floats]
"""From positions and velocities to what the plant takes: efforts, or a servo arm's goals.

All three are (arms, joints), or (joints,) for one arm. Make a controller for one episode of a
scenario, and call it once in each control period.
"""


@runtime_checkable
class Watchful(Protocol):
    """A controller that can be shown where the obstacles are."""

    def set_obstacles(self, obstacles: Sequence[Obstacle]) -> None: ...


def play(
    scenario: Scenario,
    plant: Plant,
    controller: Controller,
    first: ArmState | None = None,
    gives_up: Callable[[ArmState], bool] = lambda state: False,
) -> list[Trajectory]:
    """One episode, as each arm's trajectory.

    Args:
        first: The state that the plant is in. By default, one arm is reset to the start pose.
        gives_up: Asked after each step whether to end there.
    """
    states = [first or plant.reset(scenario.start[None])]
    for step in range(scenario.steps):
        if scenario.movers and isinstance(controller, Watchful):
            controller.set_obstacles(scenario.obstacles_at(step * scenario.control_period))
        states.append(plant.step(controller(states[-1].positions, states[-1].velocities)))
        if gives_up(states[-1]):
            break
    plant.hold()
    return trajectories_of(scenario, states)


def arm_rows(robot: Robot, positions: Floats, velocities: Floats) -> tuple[Floats, Floats]:
    """A controller's inputs as (arms, joints) copies. Kernels check no size, so this does."""
    poses = np.array(positions, float, order="C", ndmin=2)
    speeds = np.array(velocities, float, order="C", ndmin=2)
    if poses.shape != speeds.shape or poses.shape[1:] != robot.radian.shape:
        raise InputError(
            f"positions and velocities: have the shapes {np.shape(positions)} and "
            f"{np.shape(velocities)}; give each a number for {', '.join(robot.joint_names)}"
        )
    return poses, speeds


def arms_at(positions: Floats, velocities: Floats) -> ArmState:
    """What a controller was given, with a row for each arm even if there is only one."""
    poses, speeds = (np.array(each, float, ndmin=2) for each in (positions, velocities))
    return ArmState(poses, speeds, np.zeros_like(poses), np.zeros(len(poses), bool))
