"""An arm's kinematics and dynamics in a graph, all links at once, on 4 x 4 matrices.

A frame T moves as dT/dt = V T, where V sums the twist W of each axis that carries it, times that
axis's speed. With J the second moments of its mass in the world, a body takes the wrench
(dV/dt + V V - gravity) J, and an axis bears the part along its W of all that it carries.
"""

from typing import Any

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.exported.tensors import Tensor, joined
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot

_TURN, _SLIDE = np.zeros((2, 4, 4))  # the twists about and along a frame's own z
_TURN[1, 0], _TURN[0, 1], _SLIDE[2, 3] = 1, -1, 1
_ORIGIN = np.outer([1, 1, 1, 0], [0, 0, 0, 1])  # picks a frame's


class Arm:
    """Poses, speeds and efforts are (joints,) tensors."""

    def __init__(self, robot: Robot) -> None:
        kinematics = kinematics_of(robot)
        self.robot, self._chain = robot, kinematics.chain
        bodies, self.motors, gravity = kinematics.dynamics
        self._parents = np.append(0, bodies["parent"])
        self._placements, slides = _matrices(bodies["placement"]), bodies["slides"][:, None, None]
        self._turns, self._slides = ~slides * _TURN, slides * _SLIDE
        self._gravity = _ORIGIN * np.append(gravity, 0)[:, None]
        self._moments = np.array([_second_moments(body) for body in bodies])
        self._carries = np.eye(len(bodies))  # [i, j]: whether axis i moves body j
        for body, parent in enumerate(bodies["parent"]):
            self._carries[:, body] += self._carries[:, parent - 1] if parent else 0

    def tip(self, pose: Tensor) -> Tensor:
        """Its x, y and z."""
        return self._frames(pose)[self._chain.tip_frame, :3] @ np.append(self._chain.tip[3], 1)

    def inverse_dynamics(self, pose: Tensor, speeds: Any = None, pushes: Any = None) -> Tensor:
        """The efforts for these accelerations. None stands for zeros."""
        (twists, moments), motors = self._in_world(pose), self.motors
        motion, efforts = -self._gravity, motors["stiffness"] * pose
        if speeds is not None:
            own = twists * self._of_axes(speeds)
            whole = _summed(self._carries.T, own)
            motion = motion + _summed(self._carries.T, whole @ own - own @ whole) + whole @ whole
            efforts = efforts + motors["damping"] * speeds
        if pushes is not None:
            motion = motion + _summed(self._carries.T, twists * self._of_axes(pushes))
            efforts = efforts + motors["armature"] * pushes
        loads = (twists * _summed(self._carries, motion @ moments)).reshape(-1, 16).sum()
        return efforts + self.robot.coupling.matrix @ loads

    def inertia(self, pose: Tensor) -> Tensor:
        """The (joints, joints) mass matrix."""
        (twists, moments), coupling = self._in_world(pose), self.robot.coupling.matrix
        momenta = (twists @ _summed(self._carries, moments)).reshape(-1, 16)
        halved = self._carries - np.eye(len(self._carries)) / 2
        upper = halved * (twists.reshape(-1, 16) @ momenta.transpose(1, 0))
        rigid = coupling @ (upper + upper.transpose(1, 0)) @ coupling.T
        return rigid + np.diag(self.motors["armature"])

    def within_effort(self, efforts: Tensor) -> Tensor:
        return efforts.clip(-self.robot.effort_limit, self.robot.effort_limit)

    def sag(self, pose: Tensor) -> Tensor:
        """As `drive.sag`."""
        assert self.robot.profile.servo is not None
        return self.inverse_dynamics(pose) / np.array(self.robot.profile.servo.gain)

    def efforts_within_limits(
        self, pose: Tensor, speeds: Tensor, wanted: Tensor, period: float, midway: bool = False
    ) -> Tensor:
        """As `drive.efforts_within_limits`."""
        later = speeds + wanted * period
        too_fast = (abs(later) / self.motors["top_speed"]).max().at_least(1)
        eased = wanted - later * (1 - 1 / too_fast) / period
        eased = eased / (abs(eased) * (1 / self.motors["top_acceleration"])).max().at_least(1)
        if midway:
            later = speeds + eased * (period / 2)
            pose, speeds = pose + (speeds + later) * (period / 4), later
        return self.within_effort(self.inverse_dynamics(pose, speeds, eased))

    def _of_axes(self, values: Tensor) -> Tensor:
        return (values @ self.robot.coupling.matrix).reshape(-1, 1, 1)

    def _frames(self, pose: Tensor) -> Tensor:
        """(1 + axes, 4, 4), the world's first. Each round doubles the links that are joined."""
        moves: Any = self._of_axes(pose)
        placed, turns = self._placements, self._turns
        turned = np.sin(moves) * (placed @ turns) + (1 - np.cos(moves)) * (placed @ turns @ turns)
        frames = joined(np.eye(4)[None], placed + turned + moves * (placed @ self._slides))
        bases = self._parents
        while bases.any():
            frames, bases = frames.take(bases) @ frames, bases[bases]
        return frames

    def _in_world(self, pose: Tensor) -> tuple[Tensor, Tensor]:
        """Each axis's twist, and its body's second moments."""
        frames = self._frames(pose)[1:]
        flipped = frames.transpose(0, 2, 1)
        turns = frames @ self._turns @ flipped @ (np.eye(4) - frames * _ORIGIN)
        return turns + frames @ self._slides, frames @ self._moments @ flipped


def inverse(matrix: Tensor, size: int) -> Tensor:
    """Of a positive definite matrix, by Gauss-Jordan elimination: ONNX has no such operator."""
    rows = joined(matrix, np.eye(size), axis=1)
    for index, unit in enumerate(np.eye(size)):
        pivot_row = rows[index]
        rows = rows - (rows[:, index : index + 1] - unit[:, None]) * (pivot_row / pivot_row[index])
    return rows[:, size:]


def _summed(weights: Floats, matrices: Tensor) -> Tensor:
    return (weights @ matrices.reshape(-1, 16)).reshape(-1, 4, 4)


def _matrices(frames: Floats) -> Floats:
    return np.concatenate([frames.mT, np.tile([0, 0, 0, 1], (len(frames), 1, 1))], axis=1)


def _second_moments(body: np.void) -> Floats:
    """The integral of x x' over its mass, for x = (x, y, z, 1)."""
    spread = np.trace(body["inertia"]) / 2 * np.eye(3) - body["inertia"]
    return np.block([[spread, body["moment"][:, None]], [body["moment"], body["mass"]]])
