"""The MuJoCo plant."""

import math
from dataclasses import dataclass

import mujoco
import numpy as np
from mujoco.batch import Batch

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.models import mujoco_spec
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.scenario import Scenario


@dataclass(frozen=True)
class Dynamics:
    """How the simulated arms differ from the model: one number for all, or one for each arm.

    Attributes:
        mass_scale: Multiplies every mass and inertia, the armature too.
        payload: Kilograms added at the tip.
        friction: Dry friction in each joint, as a fraction of its effort limit.
        delay: Seconds until a command takes effect.
    """

    mass_scale: float | Floats = 1.0
    payload: float | Floats = 0.0
    friction: float | Floats = 0.0
    delay: float | Floats = 0.0


class Simulator:
    """Any number of arms in one scenario, stepped together. Each arm's motion is its own."""

    def __init__(self, scenario: Scenario, dynamics: Dynamics | None = None) -> None:
        self.scenario, self._dynamics = scenario, dynamics
        self._servo = scenario.robot.profile.servo
        period = scenario.control_period
        self._substeps = math.ceil(period / scenario.robot.profile.physics_step - 1e-9)
        self.model = mujoco_spec(scenario.robot, scenario.obstacles).compile()
        self.model.opt.timestep = period / self._substeps
        self._batches: dict[int, Batch] = {}
        self._in_effect: tuple[np.ndarray, ...] = ()

    def reset(self, starts: Floats, velocities: Floats | float = 0.0) -> ArmState:
        arms = len(starts)
        if arms not in self._batches:
            self._batches[arms] = self._new_batch(arms)
        self._batch = self._batches[arms]
        self._batch.reset(stage=mujoco.mjtStage.mjSTAGE_NONE)
        self._positions, self._velocities = self._batch.qpos, self._batch.qvel
        self._positions[:], self._velocities[:] = starts, velocities
        self._prepare_delay(starts if self._servo else np.zeros_like(starts))
        contacts = self.scenario.collider.touches(starts[:, None])
        return ArmState(self._quantised(starts), self._velocities.copy(), 0.0 * starts, contacts)

    def step(self, commands: Floats) -> ArmState:
        before = self._positions.copy()
        self._sent: Floats = np.concatenate([self._quantised(commands)[None], self._sent[:-1]])
        recorded = self._batch.rollout(
            self._substeps, self._sent[self._in_effect], record=("qpos", "actuator_force")
        )
        path = np.concatenate([before[:, None], recorded["qpos"]], axis=1)
        positions = self._quantised(self._positions)
        if self._servo:  # it measures no speed, so users difference its positions
            velocities = (positions - self._quantised(before)) / self.scenario.control_period
        else:
            velocities = self._velocities.copy()
        efforts = recorded["actuator_force"].sum(axis=1) / self._substeps
        return ArmState(positions, velocities, efforts, self.scenario.collider.touches(path))

    def hold(self) -> None:
        """Simulated time waits by itself."""

    def _quantised(self, values: Floats) -> Floats:
        if self._servo:
            return np.round(values / self._servo.resolution) * self._servo.resolution
        return values.copy()

    def _prepare_delay(self, idle_commands: Floats) -> None:
        """Keep the last few commands, and index the one in effect for each arm and substep."""
        arms = len(idle_commands)
        delay = np.full(arms, self._dynamics.delay if self._dynamics else 0.0)
        late = np.round(
            (delay + (self._servo.delay if self._servo else 0)) / self.model.opt.timestep
        )
        age = -((np.arange(self._substeps) - late[:, None].astype(int)) // self._substeps)
        self._sent = np.tile(idle_commands, (age.max() + 1, 1, 1))
        self._in_effect = (age, np.arange(arms)[:, None])

    def _new_batch(self, arms: int) -> Batch:
        batch = Batch(self.model, arms, nthread=1)
        if dynamics := self._dynamics:
            robot, scale = self.scenario.robot, np.full(arms, dynamics.mass_scale)[:, None]
            batch.expand("dof_armature")[:] *= scale
            batch.expand("body_inertia")[:] *= scale[..., None]
            masses = batch.expand("body_mass")
            masses *= scale
            tip = self.model.body(robot.profile.tip).id
            masses[:, tip] += dynamics.payload
            if not self.model.body_mass[tip]:  # its centre of mass is then left anywhere
                batch.expand("body_ipos")[:, tip] = 0
            friction = np.full(arms, dynamics.friction)[:, None] * robot.effort_limit
            batch.expand("dof_frictionloss")[:] = friction
            batch.set_const()
        return batch
