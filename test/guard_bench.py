"""A guard on a MuJoCo arm, in simulated time, so that no test depends on the computer's speed."""

import dataclasses
import math

import numpy as np
import yaml

from hrl_abstraction.hardware.device import Reading
from hrl_abstraction.hardware.emulated_arm import EmulatedArm
from hrl_abstraction.hardware.guard import Guard
from hrl_abstraction.hardware.profile import load_hardware
from hrl_abstraction.hardware.setup import load_setup
from hrl_abstraction.world.scenario import load_scenario

STEP = 0.005  # s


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


class Bench:
    """It is the guard's device too."""

    due = math.inf

    def __init__(self, profile, scenario):
        self.setup = load_setup(profile, scenario)
        self.arm = EmulatedArm(self.setup, STEP)
        self.steps, self.written, self.poses, self.top_speed = 0, [], [], 0.0
        self.is_cut, self.is_relaxed, self.misreading = False, False, 0.0
        self.lag, self._readings = 0, {}  # steps by which readings come late
        self.guard = Guard(self.setup, self, lambda: self.steps * STEP)
        self.guard.update()

    @property
    def pose(self):
        return self.arm.data.qpos.copy()

    @property
    def speed(self):
        return np.abs(self.arm.data.qvel).max()

    def run(self, seconds, controller=None):
        """The controller, if any, answers each state with a command."""
        for _ in range(round(seconds / STEP)):
            if (state := self.turn()) and controller:
                self.guard.command(np.array(controller(state), float))

    def turn(self):
        self.arm.step()
        self.poses.append(self.pose)
        self.steps, self.top_speed = self.steps + 1, max(self.top_speed, self.speed)
        return self.guard.update()

    def read(self):
        now = Reading(self.steps * STEP, self.pose + self.misreading, self.arm.data.qvel.copy())
        self._readings[self.steps] = now
        if self.is_cut or self.steps % round(self.setup.period / STEP):
            return None
        return self._readings[self.steps - self.lag]

    def write(self, command):
        self.written.append(command)
        self.arm.take(self.setup.device_command(command))

    def relax(self):
        self.is_relaxed = True
