"""The MuJoCo arm behind the stand-ins. It knows only the device's order, units and signs."""

from collections import deque
from collections.abc import Callable, Sequence

import mujoco
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.world.grasping import first_leg
from hrl_abstraction.world.mismatch import PAYLOAD, Encoders, Mismatch, can_carry
from hrl_abstraction.world.models import mujoco_spec
from hrl_abstraction.world.robot import HELD


class EmulatedArm:
    """Applies its last command for ever, as a forward controller or a servo does.

    It differs from the model by the scenario's `mismatch`, of which its driver knows nothing.

    Attributes:
        command: Efforts or goal positions in the model's order and units.
        exerted: All that the motors exerted in the last step of the physics, in the model's order.
        has_touched: Whether it has ever been in contact.
        on_step: Called after each step of the physics.
    """

    def __init__(self, setup: Setup, step: float) -> None:
        scenario = first_leg(setup.scenario) if setup.scenario.task else setup.scenario
        self._setup, robot, graspable = setup, scenario.robot.nominal, setup.scenario.graspable
        self._mismatch = mismatch = scenario.mismatch or Mismatch()
        fixed = [each for each in scenario.obstacles if each not in graspable]
        spec = can_carry(mujoco_spec(robot, fixed), robot)
        for body in spec.bodies:
            body.gravcomp = bool(setup.profile.driver_adds_gravity)
        self.model = spec.compile()
        self._substeps = int(np.ceil(step / robot.profile.physics_step - 1e-9))
        self.model.opt.timestep = step / self._substeps
        self.data, fields = mujoco.MjData(self.model), mismatch.applied(robot, self.model)
        self.model.body_gravcomp *= self.model.body_mass / np.maximum(fields["body_mass"], 1e-300)
        for name, values in fields.items():
            getattr(self.model, name)[:] = values
        mujoco.mj_setConst(self.model, self.data)
        self._late = round(mismatch.delay / self.model.opt.timestep)
        self._on_the_way: deque[Floats] = deque()
        self._encoders = Encoders(mismatch.noise * robot.radian, step, np.random.default_rng(0))
        self.has_touched, self._is_parked = False, True
        self.on_step: Callable[[], object] = lambda: None
        self.exerted: Floats = np.zeros(robot.joint_count)
        self._mean_exerted: Floats = np.zeros(robot.joint_count)
        self.data.qpos[:] = robot.coupling.positions(setup.scenario.start)
        self.command = setup.scenario.start * (setup.profile.command == "position")
        self._errors: Sequence[Floats] = [np.zeros(robot.joint_count)] * 2

    @property
    def readings(self) -> Floats:
        return self._setup.readings_at(self.motion[0] + self._errors[0])

    @property
    def speed_readings(self) -> Floats:
        return self._setup.in_device_order(self._setup.scale * (self.motion[1] + self._errors[1]))

    @property
    def effort_readings(self) -> Floats:
        """All that the motors exerted in the last step, with any weight that the driver adds."""
        return self._setup.in_device_order(np.sign(self._setup.scale) * self._mean_exerted)

    def take(self, values: Floats) -> None:
        """Accept a command in the device's terms. The first one releases the arm's brakes."""
        setup, self._is_parked = self._setup, False
        if setup.profile.command == "effort":
            self.command = values[setup.slots] * np.sign(setup.scale)
        else:
            self.command = setup.positions_from(values)

    def carry(self, mass: float) -> None:
        """Have so many kilograms at the tip, in place of whatever it held."""
        model = self.model
        if self._setup.robot.holding:
            model.body(HELD).mass[:] = 0
            is_held = model.geom_bodyid == model.body(HELD).id
            model.geom_contype[is_held] = model.geom_conaffinity[is_held] = 0
        model.body(PAYLOAD).mass[:] = self._mismatch.payload + mass
        mujoco.mj_setConst(model, mujoco.MjData(model))

    def step(self) -> None:
        if self._is_parked:
            return
        self._mean_exerted = np.zeros_like(self.exerted)
        for _ in range(self._substeps):
            self._on_the_way.append(self.command)
            if len(self._on_the_way) > self._late:  # the brakes hold until the first arrives
                self.data.ctrl[:] = self._on_the_way.popleft()
                speeds = self.motion[1]
                mujoco.mj_step(self.model, self.data)
                self.exerted = self._exerted_since(speeds)
                self._mean_exerted += self.exerted / self._substeps
                self.has_touched |= self.data.ncon > 0
                self.on_step()
        self._errors = self._encoders.read(*np.zeros_like(self._errors))

    @property
    def motion(self) -> tuple[Floats, Floats]:
        """Its true positions and speeds, in the model's order and units."""
        driven = self._setup.robot.coupling.driven
        return self.data.qpos[driven], self.data.qvel[driven]

    def _exerted_since(self, speeds: Floats) -> Floats:
        """MuJoCo damps by the speed at a step's end, and reports a force from before it."""
        robot, data = self._setup.robot, self.data
        efforts = data.actuator_force + robot.coupling.efforts(data.qfrc_gravcomp)
        if servo := robot.profile.servo:
            later, is_free = self.motion[1], np.abs(data.actuator_force) < robot.effort_limit
            efforts -= is_free * (later - speeds) * servo.damping + later * robot.back_emf
        return efforts
