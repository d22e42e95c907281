"""Inverse dynamics by the recursive Newton-Euler algorithm, each body in its own frame."""

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.chain import next_frame
from hrl_abstraction.geometry.compiled import (
    FLOATS_2D,
    FLOATS_3D,
    Record,
    allocating,
    compiled,
    entry,
    inlined,
)
from hrl_abstraction.geometry.frames import (
    WORLD,
    Vector,
    cross,
    dot,
    frame_of,
    plus,
    times,
    turned,
    turned_into,
    vector_of,
)
from hrl_abstraction.world.dynamics.bodies import DYNAMICS, Dynamics

# A frame's scratch has its place in its parent's in rows 0 to 3, and then these vectors.
_SPIN, _SPIN_RATE, _ACCELERATION, _FORCE, _TORQUE, _ROWS = range(4, 10)


@allocating
def scratch_for(dynamics: Dynamics) -> Floats:
    """Room for every frame. The world's accelerates upwards, which gives all bodies weight."""
    scratch = np.zeros((len(dynamics.bodies) + 1, _ROWS, 3))
    _put(scratch, 0, _ACCELERATION, times(vector_of(dynamics.gravity), -1.0))
    return scratch


@inlined
def _put(scratch: Floats, frame: int, row: int, vector: Vector) -> None:
    scratch[frame, row, 0], scratch[frame, row, 1], scratch[frame, row, 2] = vector


@inlined
def _get(scratch: Floats, frame: int, row: int) -> Vector:
    return scratch[frame, row, 0], scratch[frame, row, 1], scratch[frame, row, 2]


@inlined
def _inertia_times(body: Record, vector: Vector) -> Vector:
    x, y, z = vector_of(body.inertia[0]), vector_of(body.inertia[1]), vector_of(body.inertia[2])
    return dot(x, vector), dot(y, vector), dot(z, vector)


@inlined
def _carried(spin: Vector, spin_rate: Vector, offset: Vector) -> Vector:
    """The acceleration that a turning body gives to a point, beyond that of its origin."""
    return plus(cross(spin_rate, offset), cross(spin, cross(spin, offset)))


@compiled
def place_bodies(dynamics: Dynamics, pose: Floats, scratch: Floats) -> None:
    """Note where each frame is in its parent's."""
    for index in range(len(dynamics.bodies)):
        body = dynamics.bodies[index]
        frame = next_frame(WORLD, body, pose[body.joint])
        for row in range(4):
            _put(scratch, index + 1, row, frame[row])


@inlined
def _move_body(body: Record, own: int, speed: float, push: float, scratch: Floats) -> None:
    """From its parent's motion and its axis's, note its own, and the force that this takes."""
    frame = frame_of(scratch[own])
    spin, spin_rate = _get(scratch, body.parent, _SPIN), _get(scratch, body.parent, _SPIN_RATE)
    linear = plus(_get(scratch, body.parent, _ACCELERATION), _carried(spin, spin_rate, frame[3]))
    spin, spin_rate = turned_into(frame, spin), turned_into(frame, spin_rate)
    linear = turned_into(frame, linear)
    if body.slides:
        linear = plus(linear, (2 * spin[1] * speed, -2 * spin[0] * speed, push))
    else:
        spin_rate = plus(spin_rate, (spin[1] * speed, -spin[0] * speed, push))
        spin = spin[0], spin[1], spin[2] + speed
    moment = vector_of(body.moment)
    turning = plus(_inertia_times(body, spin_rate), cross(spin, _inertia_times(body, spin)))
    _put(scratch, own, _SPIN, spin)
    _put(scratch, own, _SPIN_RATE, spin_rate)
    _put(scratch, own, _ACCELERATION, linear)
    _put(scratch, own, _FORCE, plus(times(linear, body.mass), _carried(spin, spin_rate, moment)))
    _put(scratch, own, _TORQUE, plus(turning, cross(moment, linear)))


@inlined
def _load_parent(body: Record, own: int, scratch: Floats) -> float:
    """Pass all that a body bears on to its parent, and return what its axis takes of that."""
    frame, parent = frame_of(scratch[own]), body.parent
    force, torque = _get(scratch, own, _FORCE), _get(scratch, own, _TORQUE)
    passed = turned(frame, force)
    twist = plus(turned(frame, torque), cross(frame[3], passed))
    _put(scratch, parent, _FORCE, plus(_get(scratch, parent, _FORCE), passed))
    _put(scratch, parent, _TORQUE, plus(_get(scratch, parent, _TORQUE), twist))
    return force[2] if body.slides else torque[2]


@compiled
def fill_efforts(
    dynamics: Dynamics, pose: Floats, speeds: Floats, pushes: Floats, scratch: Floats, out: Floats
) -> None:
    """The efforts for the accelerations `pushes`, once `place_bodies` has been given the pose."""
    bodies = dynamics.bodies
    for joint in range(len(pose)):
        motor = dynamics.motors[joint]
        passive = motor.damping * speeds[joint] + motor.stiffness * pose[joint]
        out[joint] = motor.armature * pushes[joint] + passive
    for index in range(len(bodies)):
        body = bodies[index]
        speed, push = speeds[body.joint] * body.multiplier, pushes[body.joint] * body.multiplier
        _move_body(body, index + 1, speed, push, scratch)
    for index in range(len(bodies) - 1, -1, -1):
        body = bodies[index]
        out[body.joint] += body.multiplier * _load_parent(body, index + 1, scratch)


@entry(DYNAMICS, FLOATS_2D, FLOATS_3D, FLOATS_3D)
def efforts_of_motions(dynamics: Dynamics, poses: Floats, speeds: Floats, pushes: Floats) -> Floats:
    """The (motions, n, joints) efforts of several motions through each of (n, joints) poses."""
    scratch, efforts = scratch_for(dynamics), np.empty(speeds.shape)
    for row in range(len(poses)):
        pose = poses[row]
        place_bodies(dynamics, pose, scratch)
        for k in range(len(speeds)):
            fill_efforts(dynamics, pose, speeds[k, row], pushes[k, row], scratch, efforts[k, row])
    return efforts
