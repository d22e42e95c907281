"""The MuJoCo arm behind the stand-ins. It knows only the device's order, units and signs."""

import mujoco
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.world.models import mujoco_spec


class EmulatedArm:
    """Applies its last command for ever, as a forward controller or a servo does.

    Attributes:
        command: Efforts or goal positions in the model's order and units.
        has_touched: Whether it has ever been in contact.
    """

    def __init__(self, setup: Setup, step: float) -> None:
        self._setup, robot = setup, setup.robot
        spec = mujoco_spec(robot, setup.scenario.obstacles)
        for body in spec.bodies:
            body.gravcomp = bool(setup.profile.driver_adds_gravity)
        self.model = spec.compile()
        self._substeps = int(np.ceil(step / robot.profile.physics_step - 1e-9))
        self.model.opt.timestep = step / self._substeps
        self.data = mujoco.MjData(self.model)
        self.has_touched, self._is_parked = False, True
        self.data.qpos[:] = setup.scenario.start
        self.command = setup.scenario.start * (setup.profile.command == "position")

    @property
    def readings(self) -> Floats:
        return self._setup.readings_at(self.data.qpos)

    @property
    def speed_readings(self) -> Floats:
        return self._setup.in_device_order(self._setup.scale * self.data.qvel)

    def take(self, values: Floats) -> None:
        """Accept a command in the device's terms. The first one releases the arm's brakes."""
        setup, self._is_parked = self._setup, False
        if setup.profile.command == "effort":
            self.command = values[setup.slots] * np.sign(setup.scale)
        else:
            self.command = setup.positions_from(values)

    def step(self) -> None:
        if self._is_parked:
            return
        self.data.ctrl[:] = self.command
        for _ in range(self._substeps):
            mujoco.mj_step(self.model, self.data)
            self.has_touched |= self.data.ncon > 0
