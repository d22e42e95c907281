"""A scenario's `mismatch`: how the plant differs from the model. Only simulated plants read it."""

from typing import Annotated

import mujoco
import numpy as np
from pydantic import AfterValidator, Field

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.schema import Schema
from hrl_abstraction.world.profile import PerJoint
from hrl_abstraction.world.robot import HELD, Robot

PAYLOAD = "hrl/payload"
_MOST_SCALE = 10


def _check_scales(scales: tuple[float, ...]) -> tuple[float, ...]:
    if not all(1 / _MOST_SCALE <= scale <= _MOST_SCALE for scale in scales):
        raise ValueError(f"must be from {1 / _MOST_SCALE} to {_MOST_SCALE}; for 20% more write 1.2")
    return scales


def _check_shares(shares: tuple[float, ...]) -> tuple[float, ...]:
    if any(share >= 1 for share in shares):
        raise ValueError("is a share of the effort limit, and must be under 1; for 2% write 0.02")
    return shares


Scales = Annotated[PerJoint, AfterValidator(_check_scales)]


class Mismatch(Schema):
    """By default there is none."""

    payload: float = Field(default=0.0, ge=0)
    """Kilograms at the tip."""
    mass_scale: Scales = (1.0,)
    """Multiplies the mass and inertia of each joint's link, but not of an object that is held."""
    armature_scale: Scales = (1.0,)
    friction: Annotated[PerJoint, AfterValidator(_check_shares)] = (0.0,)
    """Dry friction, as a share of each joint's effort limit."""
    delay: float = Field(default=0.0, ge=0, le=1)
    """Seconds until a command takes effect, to the nearest physics step."""
    noise: float = Field(default=0.0, ge=0, le=0.1)
    """The standard deviation of a measured position, in radians."""

    def check(self, robot: Robot) -> None:
        """Raise an InputError unless it suits the robot."""
        for key, values in self:
            if isinstance(values, tuple) and len(values) not in (1, robot.joint_count):
                cure = f"give 1 or {robot.joint_count}"
                raise InputError(f"mismatch.{key}: has {len(values)} numbers; {cure}")

    def applied(self, robot: Robot, model: mujoco.MjModel) -> dict[str, Floats]:
        """The true values of the fields that it changes, in a model that `can_carry`."""
        coupling = robot.coupling
        joint_scales = np.full(robot.joint_count, self.mass_scale)[coupling.drivers]
        friction = model.dof_frictionloss.copy()
        friction[coupling.driven] += robot.effort_limit * self.friction
        scales = np.append(1.0, joint_scales)[model.body_jntadr[model.body_weldid] + 1]
        if robot.holding:
            scales[model.body(HELD).id] = 1.0
        masses = model.body_mass * scales
        masses[model.body(PAYLOAD).id] = self.payload
        return {
            "body_mass": masses,
            "body_inertia": model.body_inertia * scales[:, None],
            "dof_armature": coupling.shared(robot.armature * self.armature_scale),
            "dof_frictionloss": friction,
        }


def can_carry(spec: mujoco.MjSpec, robot: Robot) -> mujoco.MjSpec:
    """The robot's spec, with a point at its tip that can be given a payload's mass."""
    spec.body(robot.profile.tip).add_body(name=PAYLOAD, explicitinertial=True, ipos=[0, 0, 0])
    return spec


class Encoders:
    """Measure joints with noise. A speed has the noise of two positions, a period apart.

    Args:
        noise: The standard deviations, in the shape of the positions.
    """

    def __init__(self, noise: Floats, period: float, rng: np.random.Generator) -> None:
        self._noise, self._period, self._rng = noise, period, rng
        self._errors = np.zeros_like(noise)

    def read(self, positions: Floats, velocities: Floats) -> tuple[Floats, Floats]:
        before, self._errors = self._errors, self._rng.normal(0.0, self._noise)
        return positions + self._errors, velocities + (self._errors - before) / self._period
