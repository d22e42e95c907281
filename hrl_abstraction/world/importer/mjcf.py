"""An MJCF file, compiled by MuJoCo, as a URDF's elements.

What a URDF has no words for is added: a <hull> of corners, a <loop> between two links, an SRDF's
<disable_collisions>, and the `armature` and `stiffness` of a joint's <dynamics>.
"""

from pathlib import Path
from xml.etree.ElementTree import Element

import mujoco
import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.importer.elements import add, rpy_of
from hrl_abstraction.world.importer.notes import Notes

_GEOM, _JOINT, _EQUALITY = mujoco.mjtGeom, mujoco.mjtJoint, mujoco.mjtEq


def read_mjcf(path: Path, notes: Notes) -> Element:
    """Each body and each named site is a link, in its own frame."""
    try:
        model = mujoco.MjModel.from_xml_path(str(path))
    except (ValueError, mujoco.FatalError) as error:
        raise InputError(f"MuJoCo: {' '.join(str(error).split())}; correct it") from None
    turns = model.body_quat, model.geom_quat, model.site_quat
    if not all(np.isfinite(each).all() for each in turns):
        raise InputError("a file that it includes has a NaN or an infinity; correct it")
    robot = Element("robot", name=path.stem)
    for body in range(model.nbody):
        _add_link(robot, model, body, notes)
        if body:
            _add_joints(robot, model, body, notes)
    taken = {link.get("name") for link in robot.findall("link")}
    for site in map(model.site, range(model.nsite)):
        if site.name and site.name not in taken:
            add(robot, "link", name=site.name)
            _join(robot, _link(model, site.bodyid[0]), site.name, site.pos, site.quat)
    for signature in model.exclude_signature:
        first, second = (_link(model, body) for body in divmod(signature, 1 << 16))
        add(robot, "disable_collisions", link1=first, link2=second)
    for index in np.flatnonzero(model.eq_active0).tolist():
        _add_equality(robot, model, index, notes)
    tendons = np.flatnonzero(model.tendon_limited | (model.tendon_stiffness > 0))
    notes.add("tendons are left out", *(model.tendon(i).name or f"number {i}" for i in tendons))
    if not np.allclose(model.opt.gravity, [0, 0, -9.81], atol=0.05):
        notes.say(f"gravity is 9.81 m/s^2 along -z, and not {model.opt.gravity.tolist()}")
    return robot


def _link(model: mujoco.MjModel, body: int) -> str:
    return model.body(body).name or f"body{body}"


def _joint(model: mujoco.MjModel, joint: int) -> str:
    return model.joint(joint).name or f"joint{joint}"


def _add_origin(element: Element, place: Floats, quaternion_wxyz: Floats) -> None:
    turn = Rotation.from_quat(quaternion_wxyz, scalar_first=True)
    add(element, "origin", xyz=place, rpy=rpy_of(turn))


def _add_link(robot: Element, model: mujoco.MjModel, body: int, notes: Notes) -> None:
    link = add(robot, "link", name=_link(model, body))
    if model.body_mass[body]:
        inertial, (ixx, iyy, izz) = add(link, "inertial"), model.body_inertia[body]
        _add_origin(inertial, model.body_ipos[body], model.body_iquat[body])
        add(inertial, "mass", value=model.body_mass[body])
        add(inertial, "inertia", ixx=ixx, iyy=iyy, izz=izz)
    if model.body_mocapid[body] >= 0:  # a marker for the mouse to drag
        return
    paired = {*model.pair_geom1, *model.pair_geom2}
    for geom in np.flatnonzero(model.geom_bodyid == body).tolist():
        collides = model.geom_contype[geom] or model.geom_conaffinity[geom] or geom in paired
        if model.geom_type[geom] == _GEOM.mjGEOM_PLANE:
            notes.add("the floor at z = 0 stands in for a plane on", _link(model, body))
        elif collides or body:
            shape = add(link, "collision" if collides else "visual")
            _add_origin(shape, model.geom_pos[geom], model.geom_quat[geom])
            _add_geometry(add(shape, "geometry"), model, geom)


def _add_geometry(geometry: Element, model: mujoco.MjModel, geom: int) -> None:
    size, kind = model.geom_size[geom], _GEOM(model.geom_type[geom])
    tag = kind.name.removeprefix("mjGEOM_").lower()
    match tag:
        case "box":
            add(geometry, tag, size=2 * size)
        case "sphere":
            add(geometry, tag, radius=size[0])
        case "cylinder" | "capsule":
            add(geometry, tag, radius=size[0], length=2 * size[1])
        case "ellipsoid":
            add(geometry, "hull", name=tag, corners=trimesh.creation.icosphere().vertices * size)
        case "mesh":
            mesh = model.mesh(model.geom_dataid[geom])
            corners = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
            add(geometry, "hull", name=mesh.name, corners=corners)
        case _:
            body = _link(model, model.geom_bodyid[geom])
            raise InputError(f"body {body}: has a geom of type {tag}; give a mesh or a primitive")


def _join(robot: Element, parent: str, child: str, place: Floats, quaternion: Floats) -> Element:
    joint = add(robot, "joint", name=f"{child}/mount", type="fixed")
    add(joint, "parent", link=parent)
    add(joint, "child", link=child)
    _add_origin(joint, place, quaternion)
    return joint


def _add_joints(robot: Element, model: mujoco.MjModel, body: int, notes: Notes) -> None:
    """A URDF's joint is at its link's origin, and alone. Any other gets a link of its own."""
    parent, name = _link(model, model.body_parentid[body]), _link(model, body)
    place, turn = model.body_pos[body], Rotation.from_quat(model.body_quat[body], scalar_first=True)
    joints = np.flatnonzero(model.jnt_bodyid == body).tolist()
    for index in joints:
        anchor, axis = model.jnt_pos[index], model.jnt_axis[index]
        is_last = index == joints[-1] and not anchor.any()
        child = name if is_last else f"{name}/{_joint(model, index)}"
        place = place + turn.apply(anchor)
        drawn_at = model.qpos0[model.jnt_qposadr[index]]  # the joint's `ref`
        if model.jnt_type[index] == _JOINT.mjJNT_HINGE:
            turn = turn * Rotation.from_rotvec(-drawn_at * axis)
        elif model.jnt_type[index] == _JOINT.mjJNT_SLIDE:
            place = place - turn.apply(drawn_at * axis)
        joint = _join(robot, parent, child, place, turn.as_quat(scalar_first=True))
        _make_movable(joint, model, index, notes)
        if is_last:
            return
        add(robot, "link", name=child)
        parent, place, turn = child, -anchor, Rotation.identity()
    _join(robot, parent, name, place, turn.as_quat(scalar_first=True))


def _make_movable(joint: Element, model: mujoco.MjModel, index: int, notes: Notes) -> None:
    name, dof = _joint(model, index), model.jnt_dofadr[index]
    kinds = {
        _JOINT.mjJNT_HINGE: "revolute" if model.jnt_limited[index] else "continuous",
        _JOINT.mjJNT_SLIDE: "prismatic",
    }
    joint.attrib |= {"name": name, "type": kinds.get(_JOINT(model.jnt_type[index]), "floating")}
    lower, upper = model.jnt_range[index] if model.jnt_limited[index] else (0.0, 0.0)
    stiffness = model.jnt_stiffness[index]
    if stiffness and model.qpos_spring[model.jnt_qposadr[index]]:
        notes.add("a spring that does not rest at 0 is left out of", name)
        stiffness = 0.0
    add(joint, "axis", xyz=model.jnt_axis[index])
    add(joint, "limit", lower=lower, upper=upper, effort=_effort(model, index))
    add(
        joint,
        "dynamics",
        damping=model.dof_damping[dof],
        friction=model.dof_frictionloss[dof],
        armature=model.dof_armature[dof],
        stiffness=stiffness,
    )


def _effort(model: mujoco.MjModel, joint: int) -> float:
    """What its actuators give together in their weaker direction, or 0 if nothing limits them."""
    on_joints = model.actuator_trntype == mujoco.mjtTrn.mjTRN_JOINT
    efforts = []
    for motor in map(
        model.actuator, np.flatnonzero(on_joints & (model.actuator_trnid[:, 0] == joint))
    ):
        force = np.abs(motor.forcerange).min() if motor.forcelimited[0] else np.inf
        if motor.ctrllimited[0] and motor.biastype[0] == mujoco.mjtBias.mjBIAS_NONE:
            force = min(force, np.abs(motor.ctrlrange * motor.gainprm[0]).min())
        efforts.append(force * abs(motor.gear[0]))
    effort = sum(efforts) or np.inf
    if model.jnt_actfrclimited[joint]:
        effort = min(effort, np.abs(model.jnt_actfrcrange[joint]).min())
    return float(effort) if np.isfinite(effort) else 0.0


def _add_equality(robot: Element, model: mujoco.MjModel, index: int, notes: Notes) -> None:
    name, kind = f"equality {model.eq(index).name or index}", _EQUALITY(model.eq_type[index])
    ends = np.array([model.eq_obj1id[index], model.eq_obj2id[index]])
    if kind == _EQUALITY.mjEQ_JOINT:
        offset, slope, *curve = model.eq_data[index, :5]
        if ends[1] < 0 or any(curve):
            raise InputError(f"{name}: is not a straight line between two joints; remove it")
        follower, leader = (_joint(model, end) for end in ends)
        zeros = model.qpos0[model.jnt_qposadr[ends]]
        joint = next(each for each in robot.findall("joint") if each.get("name") == follower)
        offset += zeros[0] - slope * zeros[1]
        add(joint, "mimic", joint=leader, multiplier=slope, offset=offset)
    elif kind in (_EQUALITY.mjEQ_CONNECT, _EQUALITY.mjEQ_WELD):
        is_sites = model.eq_objtype[index] == mujoco.mjtObj.mjOBJ_SITE
        first, second = bodies = model.site_bodyid[ends] if is_sites else ends
        if (model.body_mocapid[bodies] < 0).all():
            add(robot, "loop", name=name, link1=_link(model, first), link2=_link(model, second))
    else:
        notes.add("constraints on tendons and flexes are left out", name)
