"""`hrl evaluate --throw`: a ball is aimed at the moving hand, and the arm must still arrive."""

from dataclasses import replace

import numpy as np

from hrl_abstraction.control.controller import play
from hrl_abstraction.control.pilots import Pilot
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Simulator

_RADIUS = 0.05  # m
_CLEAR = 0.02  # m from the arm, at which the ball starts at least
_DIRECTIONS = 200


def with_throw(scenario: Scenario, pilot: Pilot, speed: float, seed: int) -> Scenario:
    """With a ball, from a random side, that meets the tip halfway through its undisturbed motion.

    The ball passes through the furniture, and may go on through the goal or the arm's base.
    """
    robot, kinematics = scenario.robot, kinematics_of(scenario.robot)
    [motion] = play(
        scenario,
        Simulator(scenario),
        pilot.controller(scenario),
        gives_up=lambda arm: bool(scenario.goal.is_met(robot, arm.positions)[0]),
    )
    halfway = (len(motion.positions) - 1) // 2
    [aim] = kinematics.tips(motion.positions[halfway, None])
    rng = np.random.default_rng([seed, *scenario.name.encode()])  # so each problem has its own
    ways = rng.normal(size=(_DIRECTIONS, 3)) * (np.arange(3) < kinematics.tip_axes)
    for velocity in speed * ways / np.linalg.norm(ways, axis=1, keepdims=True):
        ball = Obstacle(
            name="ball",
            shape="sphere",
            radius=_RADIUS,
            position=(aim - velocity * motion.times[halfway]).round(6).tolist(),
            velocity=velocity.round(6).tolist(),
        )
        thrown = replace(scenario, obstacles=(*scenario.obstacles, ball))
        mover, start = thrown.in_time(scenario.start[None], np.zeros(1))[-1]
        if mover.clearance(start)[0] > _CLEAR:
            return thrown
    raise InputError(f"--throw: at {speed:g} m/s the ball would start on the arm; throw it faster")
