"""Single steps in processor time, each beside the one that it should keep up with."""

import time
from collections.abc import Callable
from statistics import median

import gymnasium
import mujoco
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.pilots import FOLLOWER, Pilot
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.interface.arms import plan
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import Trajectory

ARMS = 48  # as many as polishing steps together
_ROUNDS = 5
_ENV = "hrl_abstraction.envs:hrl/Reach-v0"

Step = Callable[[int], object]
"""Takes the step with this number."""


def time_steps(scenario: Scenario, policy: Pilot) -> dict[str, float]:
    """Seconds for one arm's step: the median of several episodes, taken by each kind in turn."""
    simulator, value_map = Simulator(scenario), plan(scenario)
    [motion] = play(scenario, simulator, FOLLOWER.controller(scenario, value_map))
    shape = scenario.steps, ARMS, scenario.robot.joint_count
    actions = np.random.default_rng(0).normal(0, 0.1, shape)
    task = ReachTask(scenario, simulator, "progress", value_map)
    single = gymnasium.make(_ENV, scenario=scenario, guidance="progress")
    vector = gymnasium.make_vec(_ENV, ARMS, scenario=scenario, guidance="progress")

    def controlling(pilot: Pilot) -> Step:
        controller = pilot.controller(scenario, value_map)
        return lambda row: controller(motion.positions[row], motion.velocities[row])

    def stepping(reset: Callable[[], object], step: Callable[..., object], rows: Floats) -> Step:
        reset()
        return lambda row: step(rows[row])

    starts = np.tile(scenario.start, (ARMS, 1))
    episodes: dict[str, tuple[int, Callable[[], Step]]] = {
        "policy's step": (1, lambda: controlling(policy)),
        "follower's step": (1, lambda: controlling(FOLLOWER)),
        "MuJoCo's step": (1, lambda: _bare_physics(scenario, simulator.model, motion)),
        "environment's step": (1, lambda: stepping(single.reset, single.step, actions[:, 0])),
        "vector environment's step": (ARMS, lambda: stepping(vector.reset, vector.step, actions)),
        "trainer's stepping": (
            ARMS,
            lambda: stepping(lambda: task.reset(starts), task.step, actions),
        ),
    }
    seconds: dict[str, list[float]] = {name: [] for name in episodes}
    for _ in range(_ROUNDS):
        for name, (arms, begin) in episodes.items():
            step, began = begin(), time.process_time()
            for row in range(scenario.steps):
                step(row)
            seconds[name].append((time.process_time() - began) / scenario.steps / arms)
    return {name: median(each) for name, each in seconds.items()}


def _bare_physics(scenario: Scenario, model: mujoco.MjModel, motion: Trajectory) -> Step:
    """`mj_step` for one control period, from each state of a motion and with its command."""
    data, robot = mujoco.MjData(model), scenario.robot
    poses, speeds = (
        robot.coupling.positions(motion.positions),
        robot.coupling.speeds(motion.velocities),
    )
    commands, substeps = (
        motion.positions if robot.profile.servo else motion.efforts,
        scenario.substeps,
    )

    def step(row: int) -> None:
        data.qpos, data.qvel, data.ctrl = poses[row], speeds[row], commands[row]
        mujoco.mj_step(model, data, substeps)

    return step
