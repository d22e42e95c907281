"""Build a robot's MuJoCo and Pinocchio models from the same URDF and profile."""

from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np
from scipy.spatial.transform import RigidTransform, Rotation

from hrl_abstraction.geometry.pieces import Pieces
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.outlines import as_primitive, core_corners, swollen
from hrl_abstraction.world.quantities import quaternion_of
from hrl_abstraction.world.robot import HELD, Robot

SCENE = "hrl/scene"  # the body that holds the floor and the obstacles
FLOOR = "hrl/floor"
_GEOM = mujoco.mjtGeom
_THINNEST = 1e-4  # m; MuJoCo refuses a mesh that has no volume


def mujoco_spec(robot: Robot, obstacles: Sequence[Obstacle] = ()) -> mujoco.MjSpec:
    """The robot among obstacles, with a site `tip` and an actuator per joint, ready to compile."""
    spec = mujoco.MjSpec.from_string(robot.urdf, assets=robot.meshes)
    spec.compiler.fusestatic = False  # the tip is often a massless link
    spec.option.timestep = robot.profile.physics_step
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.body(robot.profile.tip).add_site(name="tip")
    for geom in spec.geoms:
        is_held = robot.holding and geom.parent.name == HELD
        if robot.profile.capsules and geom.type == _GEOM.mjGEOM_CYLINDER and not is_held:
            geom.type = _GEOM.mjGEOM_CAPSULE
    for index in range(robot.joint_count):
        _drive_joint(spec, robot, index)
    _couple_joints(spec, robot)
    if robot.fit:  # its friction takes the place of any in the URDF
        frictions = dict(zip(robot.joint_names, robot.friction, strict=True))
        for joint in spec.joints:
            joint.frictionloss = frictions.get(joint.name, 0.0)
    _ignore_mount(spec)
    _add_scene(spec, robot, obstacles)
    return spec


def pinocchio_model(robot: Robot) -> Any:
    """The `pinocchio.Model`. Its algorithms include armature, but not damping or springs.

    A mimic joint is free in it, and a tree's joints may come in another order than MuJoCo's.
    """
    import pinocchio  # slow to import, and only fitting an arm needs it

    model = pinocchio.buildModelFromXML(robot.urdf)
    order = [robot.coupling.names.index(name) for name in model.names[1:]]
    model.armature[:] = robot.coupling.shared(robot.armature)[order]
    model.damping[:] = robot.coupling.shared(robot.damping)[order]
    return model


def fixed_frames(robot: Robot) -> dict[str, RigidTransform]:
    """By name, the transform to the world from each link that no joint moves."""
    model = mujoco_spec(robot).compile()
    mujoco.mj_kinematics(model, data := mujoco.MjData(model))
    bodies = (data.body(index) for index in np.flatnonzero(model.body_weldid == 0))
    return {
        body.name: RigidTransform.from_components(
            body.xpos, Rotation.from_quat(body.xquat, scalar_first=True)
        )
        for body in bodies
        if body.name not in (SCENE, FLOOR)
    }


def _drive_joint(spec: mujoco.MjSpec, robot: Robot, index: int) -> None:
    joint = spec.joint(robot.joint_names[index])
    joint.stiffness[0] = robot.stiffness[index]
    limit = robot.effort_limit[index]
    actuator = spec.add_actuator(
        target=joint.name,
        trntype=mujoco.mjtTrn.mjTRN_JOINT,
        forcelimited=True,
        forcerange=[-limit, limit],
    )
    if servo := robot.profile.servo:
        kp, kv = (np.full(robot.joint_count, each)[index] for each in (servo.gain, servo.damping))
        actuator.set_to_position(kp=kp, kv=kv)


def _couple_joints(spec: mujoco.MjSpec, robot: Robot) -> None:
    """Tie mimic joints to their leaders as hard as MuJoCo can. Only the leaders have stops."""
    coupling = robot.coupling
    armature, damping = coupling.shared(robot.armature), coupling.shared(robot.damping)
    for index, joint in enumerate(map(spec.joint, coupling.names)):
        joint.armature, joint.damping[0] = armature[index], damping[index]
        if index not in coupling.driven:
            joint.limited = mujoco.mjtLimited.mjLIMITED_FALSE
    for equality in spec.equalities:
        equality.solref[0], equality.solimp[:2] = 2 * robot.profile.physics_step, mujoco.mjMAXIMP


def _ignore_mount(spec: mujoco.MjSpec) -> None:
    """MuJoCo ignores contact between neighbouring links, except where one is fixed to the world."""
    mount, first_link = [], []
    pending = [(spec.worldbody, 0)]
    while pending:
        body, joints_above = pending.pop()
        if joints_above == 0:
            mount.append(body.name)
        elif joints_above == 1:
            first_link.append(body.name)
        pending += [(child, joints_above + len(child.joints)) for child in body.bodies]
    for fixed in mount:
        for moving in first_link:
            spec.add_exclude(bodyname1=fixed, bodyname2=moving)


def _add_scene(spec: mujoco.MjSpec, robot: Robot, obstacles: Sequence[Obstacle]) -> None:
    scene = spec.worldbody.add_body(name=SCENE)
    floor = scene.add_body(name=FLOOR)
    if robot.profile.floor:
        floor.add_geom(type=_GEOM.mjGEOM_PLANE, size=[1, 1, 1], rgba=[0.8, 0.8, 0.8, 1])
    for obstacle in obstacles:
        if not obstacle.velocity:
            _add_solid(spec, obstacle.pieces)
    excluded = {frozenset((pair.bodyname1, pair.bodyname2)) for pair in spec.excludes}
    for pair in robot.profile.ignored_contacts:
        first, second = (FLOOR if name == "floor" else name for name in pair)
        if frozenset((first, second)) not in excluded:
            excluded.add(frozenset((first, second)))
            spec.add_exclude(bodyname1=first, bodyname2=second)


def _add_solid(spec: mujoco.MjSpec, pieces: Pieces) -> None:
    """MuJoCo only pushes back, so what would slow it is left out: clouds, and hollow meshes."""
    geom: dict[str, Any]
    if primitive := as_primitive(pieces):
        kind, pose, size = primitive
        geom = {
            "type": getattr(_GEOM, f"mjGEOM_{kind.upper()}"),
            "size": (size[[0, 2, 1]] if kind == "cylinder" else size) / 2,
            "pos": pose[:, 3],
            "quat": np.roll(quaternion_of(pose[:, :3]), 1),  # its w comes first
        }
    elif len(pieces.kinds) == 1 and (pieces.halves + pieces.radii).min() > _THINNEST:
        corners = swollen(core_corners(pieces), pieces.radii[0])
        mesh = spec.add_mesh(name=f"{SCENE}/{len(spec.meshes)}", uservert=corners.ravel())
        geom = {"type": _GEOM.mjGEOM_MESH, "meshname": mesh.name}
    else:
        return
    spec.body(SCENE).add_geom(**geom, rgba=[0.8, 0.3, 0.25, 1])
