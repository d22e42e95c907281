"""A guard on a MuJoCo arm, in simulated time, so that no test depends on the computer's speed."""

import dataclasses

import numpy as np
import yaml

from hrl_abstraction.hardware.profile import load_hardware
from hrl_abstraction.hardware.setup import load_setup
from hrl_abstraction.hardware.trials import bench
from hrl_abstraction.hardware.trials.faults import Trouble
from hrl_abstraction.world.scenario import load_scenario


def write_profile(folder, shipped, each_joint=None, **changes):
    """A copy of a shipped hardware profile with other fields, and other ones in every joint."""
    fields = load_hardware(shipped)[0].model_dump(mode="json", exclude_none=True)
    fields["joints"] = [joint | (each_joint or {}) for joint in fields["joints"]]
    path = folder / "hardware.yaml"
    path.write_text(yaml.safe_dump(fields | changes))
    return path


def upright_scenario():
    """An effort arm that gravity pulls down: the servo arm's links, without its servos."""
    scenario = load_scenario("marrtino_servo_poles")
    profile = scenario.robot.profile.model_copy(update={"servo": None})
    robot = dataclasses.replace(scenario.robot, profile=profile, damping=np.full(5, 0.01))
    start = np.array([0.8, 0.5, 0.3, 0.2, 0.0])
    return dataclasses.replace(
        scenario, robot=robot, start=start, control_period=0.01, obstacles=()
    )


def upright_profile(folder, max_speed=2, **changes):
    joints = [
        {"joint": name, "name": name, "sign": -1, "offset": 1}
        | {"max_speed": max_speed, "max_effort": 1.5}
        for name in reversed(upright_scenario().robot.joint_names)
    ]
    return write_profile(folder, "emulated_effort", joints=joints, **changes)


class Bench(bench.Bench):
    """The benchmark's, with a record of the arm's motion."""

    def __init__(self, profile, scenario):
        super().__init__(load_setup(profile, scenario))
        self.poses, self.top_speed = [], 0.0

    @property
    def pose(self):
        return self.arm.motion[0]

    @property
    def speed(self):
        return np.abs(self.arm.motion[1]).max()

    def run(self, seconds, controller=None):
        """The controller, if any, answers each of the (1, joints) states with a command."""
        self.controller = controller and (lambda *state: np.array([controller(*state)], float))
        super().run(seconds)

    def turn(self):
        state = super().turn()
        self.poses.append(self.pose)
        self.top_speed = max(self.top_speed, self.speed)
        return state

    def disturb(self, **trouble):
        self.trouble = Trouble(np.random.default_rng(0), **trouble)
