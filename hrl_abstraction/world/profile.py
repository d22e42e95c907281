"""A robot's profile: what its URDF cannot say."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, NonNegativeFloat, PlainSerializer, PositiveFloat

from hrl_abstraction.schema import Schema


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _as_given(values: tuple[float, ...]) -> float | tuple[float, ...]:
    return values if len(values) != 1 else values[0]  # a model's hash goes by it


PerJoint = Annotated[tuple[NonNegativeFloat, ...], BeforeValidator(_as_list)]
"""One number for every joint, or a list with one for each."""


class Servo(Schema):
    """Position servos, whose stall torque and top speed are the URDF's effort and velocity."""

    gain: Annotated[
        tuple[PositiveFloat, ...], BeforeValidator(_as_list), PlainSerializer(_as_given)
    ]
    """N m per radian of position error: one number, or one for each joint."""
    damping: PerJoint = (0.0,)
    """N m that it takes off for each rad/s, within its stall torque; given likewise."""
    max_step: PositiveFloat
    """The farthest, in radians, that a policy may put a goal from the measured position."""
    resolution: PositiveFloat
    """Radians per count, of goals and of measurements."""
    delay: float = Field(default=0.0, ge=0, le=1)
    """Seconds until a goal takes effect."""


class Profile(Schema):
    """The contents of a robot's YAML file."""

    urdf: str
    """Path of the URDF, from this file. Its movable joints are driven, or mimic those that are."""
    tip: str
    """The link whose origin must reach the target."""
    armature: PerJoint = (0.0,)
    """Reflected rotor inertia, in kg m^2."""
    stiffness: PerJoint = (0.0,)
    """A spring towards position 0, in N m / rad."""
    capsules: bool = False
    """Round the ends of collision cylinders, since URDF has no capsule."""
    floor: bool = True
    """Whether the plane z = 0 can be touched."""
    ignored_contacts: tuple[tuple[str, str], ...] = ()
    """Pairs of links (or `floor`) whose touching does not count, besides neighbours."""
    physics_step: float = Field(default=0.01, ge=1e-4, le=0.1)
    """The longest simulation step, in seconds."""
    cruise_speed: PositiveFloat = 5.0
    """A brisk joint speed, in rad/s: it scales observations, and the follower aims for it."""
    max_acceleration: PositiveFloat | None = None
    """In rad/s^2. If given, an action is a fraction of this, which the model turns into efforts."""
    acceleration_limit: PositiveFloat | None = None
    """In rad/s^2: what no controller asks for, its corrections included."""
    servo: Servo | None = None
    """If given, the robot takes positions instead of efforts."""
