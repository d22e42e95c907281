"""Where the robot is, and what efforts move it, for many poses in one call."""

from functools import cached_property, lru_cache

import mujoco
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.geometry.chain import (
    AXIS,
    JOINT,
    MAX_JOINTS,
    POSE_SIZE,
    Chain,
    frames_at,
    tip_states_at,
)
from hrl_abstraction.geometry.inverse import Aim, reach_for
from hrl_abstraction.world.dynamics.bodies import BODY, MOTOR, Dynamics, add_mass
from hrl_abstraction.world.dynamics.newton_euler import efforts_of_motions
from hrl_abstraction.world.models import mujoco_spec
from hrl_abstraction.world.robot import Robot

_OFF = mujoco.mjtDisableBit
_FREE = int(_OFF.mjDSBL_CONTACT) | int(_OFF.mjDSBL_LIMIT) | int(_OFF.mjDSBL_FRICTIONLOSS)
_LIMIT_SHARE = 0.97  # of a limit that is asked for at most, as the model is not exact


class Kinematics:
    """The nominal model of a robot alone. Poses are (n, joints) arrays.

    Attributes:
        at_zero: MuJoCo's data at the zero pose, from which the kernel's tables are read.
        body_frames: The number of the chain's frame that each of `model`'s bodies moves with.
    """

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self.model = model = mujoco_spec(robot).compile()
        model.opt.disableflags |= _FREE
        self.at_zero = mujoco.MjData(model)
        self.at_zero.qpos[:] = robot.coupling.offsets
        mujoco.mj_kinematics(model, self.at_zero)
        self.body_frames = model.body_jntadr[model.body_weldid] + 1
        self.chain = self._chain()

    def frames(self, poses: Floats) -> Floats:
        """(n, axes + 2, 3, 4) poses: the world's, each movable joint's along its z, the tip's."""
        frames = np.empty((len(poses), len(self.chain.axes) + 2, 4, 3))
        frames_at(self.chain, self.rows(poses), frames)
        return frames.mT

    def tips(self, poses: Floats) -> Floats:
        """(n, 3) positions of the tip."""
        return self.frames(poses)[:, -1, :, 3]

    def skeleton(self, poses: Floats) -> Floats:
        """(n, points, 3): the position of every joint on the way to the tip, then the tip's."""
        return self.frames(poses)[..., 3][:, [*self.to_tip, -1]]

    @cached_property
    def to_tip(self) -> list[int]:
        """The frames that carry the tip, base first."""
        frames = [self.chain.tip_frame]
        while frames[0]:
            frames.insert(0, int(self.chain.axes["parent"][frames[0] - 1]))
        return frames[1:]

    def tip_states(self, poses: Floats) -> Floats:
        """(n, 12 + joints): the tip's (3, 4) pose row by row, then the joints."""
        return self.tip_jacobians(poses)[0]

    def tip_jacobians(self, poses: Floats) -> tuple[Floats, Floats]:
        """The tip states, and their (n, 12 + joints, joints) derivatives."""
        joints = self.robot.joint_count
        states = np.empty((len(poses), POSE_SIZE + joints))
        slopes = np.empty((len(poses), joints, POSE_SIZE + joints))
        tip_states_at(self.chain, self.rows(poses), states, slopes)
        return states, slopes.mT

    def reach_for(self, aim: Aim, guesses: Floats, slacks: Floats | None = None) -> Floats:
        """Each guess, moved within the limits until it meets the aim or gets no nearer."""
        poses = self.rows(guesses).copy()
        slacks = np.array(() if slacks is None else slacks, float).reshape(-1, len(aim.target))
        reach_for(self.chain, aim, slacks, poses)
        return poses

    def rows(self, poses: Floats) -> Floats:
        """Poses as the kernel takes them. It checks no index, so their width is checked here."""
        rows = np.ascontiguousarray(poses, float)
        if rows.shape[1:] != (self.robot.joint_count,):
            raise ValueError(f"poses are {rows.shape}, not (n, {self.robot.joint_count})")
        return rows if rows.flags.writeable else rows.copy()

    def states(self, poses: Floats, *rates: Floats | float) -> Floats:
        """(n, joints) poses and any of their rates, as kernels take them: stacked, and as wide."""
        states = np.empty((1 + len(rates), len(poses), len(self.chain.joints)))
        for index, each in enumerate((poses, *rates)):
            states[index] = each
        return states

    def inverse_dynamics(
        self, poses: Floats, speeds: Floats | float, accelerations: Floats | float
    ) -> Floats:
        """The efforts that give these accelerations, against gravity, damping and springs."""
        states = self.states(poses, speeds, accelerations)
        return efforts_of_motions(self.dynamics, states[0], states[1:2], states[2:])[0]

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
        return self.robot.coupling.matrix**2 @ self.model.dof_M0

    @property
    def levers(self) -> Floats:
        """For each joint, the farthest that the tip moves per unit of its motion, roughly."""
        poses = random_poses(self.robot, 200, np.random.default_rng(0))
        return np.linalg.norm(self.tip_jacobians(poses)[1][:, 3:POSE_SIZE:4], axis=1).max(axis=0)

    @cached_property
    def dynamics(self) -> Dynamics:
        """The tables that inverse dynamics are computed from."""
        robot, model, data = self.robot, self.model, self.at_zero
        bodies, motors = np.zeros(model.njnt, BODY), np.zeros(robot.joint_count, MOTOR)
        bodies[list(AXIS.names or ())] = self.chain.axes
        frames = self.frames(np.zeros((1, robot.joint_count)))[0]
        for part in np.flatnonzero(self.body_frames):
            frame = self.body_frames[part]
            into, origin = frames[frame, :, :3].T, frames[frame, :, 3]
            axes = into @ data.ximat[part].reshape(3, 3)
            centre, inertia = into @ (data.xipos[part] - origin), axes * model.body_inertia[part]
            add_mass(bodies[frame - 1], model.body_mass[part], centre, inertia @ axes.T)
        motors["armature"], motors["damping"] = robot.armature, robot.damping
        motors["stiffness"], motors["top_effort"] = robot.stiffness, robot.effort_limit
        motors["top_speed"] = _LIMIT_SHARE * robot.speed_limit
        most = robot.profile.acceleration_limit or np.inf
        motors["top_acceleration"] = _LIMIT_SHARE * most * robot.radian
        return Dynamics(bodies, motors, model.opt.gravity.copy())

    def _chain(self) -> Chain:
        robot, model, data = self.robot, self.model, self.at_zero
        coupling, parents = robot.coupling, self.body_frames[model.body_parentid[model.jnt_bodyid]]
        has_free_branch = not model.neq and (parents != np.arange(model.njnt)).any()
        if model.njnt > MAX_JOINTS or has_free_branch:
            raise InputError(
                f"{robot.path}: urdf: its movable joints must be one chain of at most "
                f"{MAX_JOINTS}; `hrl robot import` holds the others still"
            )
        frames = np.tile(np.eye(4), (model.njnt + 1, 1, 1))
        slides = model.jnt_type == mujoco.mjtJoint.mjJNT_SLIDE
        anchors = data.xanchor + (slides * coupling.offsets)[:, None] * data.xaxis
        for frame, axis, anchor in zip(frames[1:], data.xaxis, anchors, strict=True):
            across = np.cross(np.eye(3)[np.abs(axis).argmin()], axis)
            across /= np.linalg.norm(across)
            frame[:3] = np.column_stack([across, np.cross(axis, across), axis, anchor])
        joints, axes = np.zeros(robot.joint_count, JOINT), np.zeros(model.njnt, AXIS)
        axes["placement"] = np.linalg.solve(frames[parents], frames[1:])[:, :3].mT
        axes["parent"], axes["slides"] = parents, slides
        axes["joint"], axes["multiplier"] = coupling.drivers, coupling.multipliers
        joints["lower"], joints["upper"], joints["radian"] = robot.lower, robot.upper, robot.radian
        joints["wraps"] = True
        joints["wraps"][axes["joint"][axes["slides"] | (axes["multiplier"] % 1 != 0)]] = False
        site, tip = data.site("tip"), np.eye(4)
        tip[:3] = np.column_stack([site.xmat.reshape(3, 3), site.xpos])
        tip_frame = int(self.body_frames[model.site("tip").bodyid[0]])
        tip = np.linalg.solve(frames[tip_frame], tip)
        return Chain(joints, axes, tip[:3].T.copy(), tip_frame)


@lru_cache(maxsize=8)
def kinematics_of(robot: Robot) -> Kinematics:
    """The robot's kinematics, built once."""
    return Kinematics(robot)


def random_poses(robot: Robot, count: int, rng: np.random.Generator) -> Floats:
    """Poses drawn evenly from within the joint limits."""
    return rng.uniform(robot.lower, robot.upper, (count, robot.joint_count))
