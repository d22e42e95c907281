"""Where the robot is, and what efforts move it, for many poses in one call."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

import mujoco
import numpy as np
from mujoco.batch import Batch

from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.world.models import mujoco_spec
from hrl_abstraction.world.robot import Robot

CHUNK = 512  # poses per MuJoCo call
_STAGE = mujoco.mjtStage
_IDS = np.arange(CHUNK, dtype=np.int32)


def load_chunks(batch: Batch, poses: Floats) -> Iterator[tuple[Ints, slice]]:
    """Write any number of poses into a batch, a chunk at a time: yields its ids and their rows."""
    positions = batch.bind("qpos")
    for first in range(0, len(poses), CHUNK):
        count = min(CHUNK, len(poses) - first)
        positions[:count] = poses[first : first + count]
        yield _IDS[:count], slice(first, first + count)


class Kinematics:
    """The nominal model of a robot alone. Poses are (n, joints) arrays. Not thread-safe."""

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self.model = mujoco_spec(robot).compile()
        self.model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONSTRAINT)
        self._batch = Batch(self.model, CHUNK, nthread=1)
        self._tips = self._batch.bind("site_xpos")[:, self.model.site("tip").id]

    def tips(self, poses: Floats) -> Floats:
        """(n, 3) positions of the tip."""
        tips = np.empty((len(poses), 3))
        for ids, rows in load_chunks(self._batch, poses):
            self._batch.forward(ids, _STAGE.mjSTAGE_POS)
            tips[rows] = self._tips[: len(ids)]
        return tips

    def tip_states(self, poses: Floats) -> Floats:
        """(n, 12 + joints): the tip's (3, 4) pose row by row, then the joints."""
        places, turns = self._compute(poses, 0.0, "site_xpos", "site_xmat")
        frames = np.concatenate([turns.reshape(-1, 3, 3), places.reshape(-1, 3, 1)], axis=2)
        return np.hstack([frames.reshape(-1, 12), poses])

    def tip_jacobians(self, poses: Floats) -> tuple[Floats, Floats]:
        """The tips, and their (n, 3, joints) derivatives."""
        tips, body = self.tips(poses), self.model.body(self.robot.profile.tip).id
        jacobians = np.empty((len(poses), 3, self.model.nv))
        for ids, rows in load_chunks(self._batch, poses):
            jacobians[rows] = self._batch.jac(body, tips[rows], ids)[0]
        return tips, jacobians

    def geom_frames(self, poses: Floats) -> tuple[Floats, Floats]:
        """The (n, geoms, 3) positions and (n, geoms, 3, 3) rotations of `model`'s geoms."""
        positions, rotations = self._compute(poses, 0.0, "geom_xpos", "geom_xmat")
        return positions, rotations.reshape(*positions.shape, 3)

    def skeleton(self, poses: Floats) -> Floats:
        """(n, joints + 1, 3): every joint's position, then the tip's."""
        anchors, sites = self._compute(poses, 0.0, "xanchor", "site_xpos")
        return np.concatenate([anchors, sites], axis=1)

    def inverse_dynamics(self, poses: Floats, speeds: Floats, accelerations: Floats) -> Floats:
        """The efforts that give these accelerations, against gravity, damping and springs."""
        packed, bias, passive = self._compute(poses, speeds, "M", "qfrc_bias", "qfrc_passive")
        rows, columns = np.repeat(range(self.model.nv), self.model.M_rownnz), self.model.M_colind
        inertia = np.zeros((len(poses), self.model.nv, self.model.nv))
        inertia[:, rows, columns] = inertia[:, columns, rows] = packed
        return np.einsum("nij,nj->ni", inertia, accelerations) + bias - passive

    def reach_for(self, target: Floats, poses: Floats, steps: int = 15) -> tuple[Floats, Floats]:
        """Move each pose within the limits to bring the tip near a target; gives the misses too."""
        robot, axes = self.robot, target.shape[-1]
        room = np.minimum(0.05 * robot.radian, (robot.upper - robot.lower) / 4)
        for step in range(steps):
            tips, jacobians = self.tip_jacobians(poses)
            jacobians = jacobians[:, :axes] * robot.radian
            damping = (0.2 * 0.75**step * self.reach) ** 2 * np.eye(axes)  # long steps, then exact
            pull = np.linalg.solve(
                jacobians @ jacobians.mT + damping, (target - tips[:, :axes])[..., None]
            )
            moves = np.clip((jacobians.mT @ pull)[..., 0], -0.7, 0.7) * robot.radian
            poses = np.clip(poses + moves, robot.lower + room, robot.upper - room)
        return poses, np.linalg.norm(self.tips(poses)[:, :axes] - target, axis=1)

    @cached_property
    def workspace(self) -> Floats:
        """(2, 3) corners of a box round the tips of many poses."""
        tips = self.tips(random_poses(self.robot, 2000, np.random.default_rng(0)))
        return np.array([tips.min(axis=0), tips.max(axis=0)])

    @cached_property
    def reach(self) -> float:
        """About how far the tip gets from the middle of its workspace, in metres."""
        return float(np.ptp(self.workspace, axis=0).max() / 2)

    @cached_property
    def tip_axes(self) -> int:
        """2 if the tip stays at one height, else 3."""
        return 2 if np.ptp(self.workspace[:, 2]) < 1e-9 else 3

    @property
    def joint_inertias(self) -> Floats:
        """What each joint moves at the zero pose, armature included, in kg m^2 or kg."""
        return self.model.dof_M0

    @cached_property
    def levers(self) -> Floats:
        """For each joint, a bound on how far any point of the robot moves per unit of motion."""
        model = self.model
        slides = model.jnt_type == mujoco.mjtJoint.mjJNT_SLIDE
        radius, travel = np.zeros(model.nbody), np.zeros(model.nbody)
        extents = np.linalg.norm(model.geom_pos, axis=1) + model.geom_rbound
        np.maximum.at(radius, model.geom_bodyid, extents)
        travel[model.jnt_bodyid] = slides * np.abs(model.jnt_range).max(axis=1)
        for body in range(model.nbody - 1, 0, -1):
            outermost = np.linalg.norm(model.body_pos[body]) + travel[body] + radius[body]
            parent = model.body_parentid[body]
            radius[parent] = max(radius[parent], outermost)
        return np.where(slides, 1.0, radius[model.jnt_bodyid])

    def _compute(self, poses: Floats, speeds: Floats | float, *fields: str) -> list[Floats]:
        batch = self._field_batch
        bound = [batch.bind(field) for field in fields]
        results = [np.empty((len(poses), *field.shape[1:])) for field in bound]
        for ids, rows in load_chunks(batch, poses):
            batch.qvel[: len(ids)] = np.broadcast_to(speeds, poses.shape)[rows]
            batch.forward(ids, _STAGE.mjSTAGE_VEL)
            for result, field in zip(results, bound, strict=True):
                result[rows] = field[: len(ids)]
        return results

    @cached_property
    def _field_batch(self) -> Batch:
        """Apart from the tips' batch, since every bound field is copied on every call."""
        return Batch(self.model, CHUNK, nthread=1)


@lru_cache(maxsize=8)
def kinematics_of(robot: Robot) -> Kinematics:
    """The robot's kinematics, built once."""
    return Kinematics(robot)


def random_poses(robot: Robot, count: int, rng: np.random.Generator) -> Floats:
    """Poses drawn evenly from within the joint limits."""
    return rng.uniform(robot.lower, robot.upper, (count, robot.joint_count))
