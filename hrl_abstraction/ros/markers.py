"""Obstacles to and from markers, and the markers that show the arm and its goal in RViz."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import Vector3
from numpy.typing import ArrayLike
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError, naming
from hrl_abstraction.ros.geometry import check_frame, point_messages, pose_message, xyz, xyzw
from hrl_abstraction.ros.messages import header
from hrl_abstraction.world import outlines
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.obstacles import MAX_OBSTACLES, Obstacle
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.shapes.points import CloudFile

Keys = dict[str, Any]
"""Of an obstacle, as a scenario gives them."""

ANNOTATIONS = (Marker.ARROW, Marker.TEXT_VIEW_FACING)  # which are no obstacles
_UNNAMED = "scenario"  # not the default ns, or a user's first marker would replace one of these
_TYPES = {"box": Marker.CUBE, "cylinder": Marker.CYLINDER, "sphere": Marker.SPHERE}
_MOST_DRAWN = 20_000  # triangles and points in a message, each of which every node must unpack
_RED, _GREEN, _BLUE = (0.7, 0.3, 0.25), (0.2, 0.6, 0.3), (0.1, 0.45, 0.7)


def obstacles_message(obstacles: Sequence[Obstacle], stamp: int) -> MarkerArray:
    """The whole scene. An obstacle's name is its `ns`, in which the ids count from 0."""
    share = _MOST_DRAWN // max(1, sum(bool(each.solid.files()) for each in obstacles))
    return _numbered([_obstacle_marker(each, share) for each in obstacles], stamp)


def whole_scene(markers: list[Marker]) -> MarkerArray:
    """It starts by deleting all, so that listeners forget what was removed."""
    # RViz objects to two markers with one ns and id in a message, whatever their actions.
    wipe = Marker(header=header(0), id=-1, action=Marker.DELETEALL)
    return MarkerArray(markers=[wipe, *markers])


def shapes_by_label(obstacles: Sequence[Obstacle]) -> dict[str, Keys]:
    """By the `text` with which their markers refer to them."""
    return {_label(each): {"shape": each.shape, **dict(each.solid)} for each in obstacles}


def obstacles_of(marker: Marker, known: dict[str, Keys]) -> tuple[Obstacle, ...]:
    """What a marker adds, or an InputError. A mesh must be among the `known` shapes."""
    source = f"marker {marker.id} in '{marker.ns}'"
    with naming(source):
        check_frame(marker.header)
        if marker.action != Marker.ADD:
            raise InputError(f"action: is {marker.action}; give ADD, DELETE or DELETEALL")
        if not np.isfinite(xyz(marker.scale)).all():
            raise InputError("scale: holds NaN or infinity; give metres")
        shape = known.get(marker.text) or _shape(marker)
    if shape is None:
        return ()
    keys = shape | {
        "name": None if marker.ns in ("", _UNNAMED) else marker.ns,
        "position": xyz(marker.pose.position),
        "quaternion_xyzw": xyzw(marker.pose.orientation),
    }
    whole = Obstacle.parse(keys, source)
    if marker.type != Marker.CUBE_LIST:
        return (whole,)
    centres = whole.centre + _points(marker) @ whole.rotation.T
    return tuple(Obstacle.parse(keys | {"position": each}, source) for each in centres.tolist())


def goal_message(scenario: Scenario, stamp: int) -> MarkerArray:
    """A ball where the tip must end, and an arrow for each direction that an axis must take."""
    point, size = scenario.target_point, kinematics_of(scenario.robot).reach / 20
    markers = [_marker(Marker.SPHERE, np.full(3, size), _GREEN, pose=pose_message(point))]
    for in_tip, in_world in zip(*scenario.goal.directions(), strict=True):
        ends = point_messages(np.array([point, point + 4 * size * in_world]))
        widths = size * np.array([0.3, 0.6, 0])
        markers.append(_marker(Marker.ARROW, widths, np.abs(in_tip), points=ends))
    return _numbered(markers, stamp)


def arm_marker(scenario: Scenario, pose: Floats, stamp: int) -> Marker:
    """The line through the arm's joints to its tip, which RViz draws without TF."""
    kinematics = kinematics_of(scenario.robot)
    line, width = point_messages(kinematics.skeleton(pose[None])), [kinematics.reach / 15, 0, 0]
    return _marker(Marker.LINE_STRIP, width, _BLUE, header=header(stamp), points=line)


def _obstacle_marker(obstacle: Obstacle, most_drawn: int) -> Marker:
    """A mesh or a cloud is only drawn, perhaps coarsely: listeners know it by its `text`."""
    own = obstacle.solid.pieces()
    common = {
        "ns": obstacle.name or _UNNAMED,
        "pose": pose_message(obstacle.centre, obstacle.rotation),
    }
    if not obstacle.solid.files() and (primitive := outlines.as_primitive(own)):
        return _marker(_TYPES[primitive.kind], primitive.size, _RED, **common)
    if outlines.are_spheres(own):
        kind, scale, drawn = Marker.SPHERE_LIST, 2 * own.radii.max(), outlines.core_corners(own)
    else:
        kind, scale, drawn = Marker.TRIANGLE_LIST, 1, outlines.triangles_of(own)
    points = point_messages(outlines.coarsened(drawn, most_drawn))
    return _marker(kind, np.full(3, scale), _RED, points=points, text=_label(obstacle), **common)


def _shape(marker: Marker) -> Keys | None:
    """An oval counts as the circle round it. None is an empty list."""
    x, y, z = xyz(marker.scale)
    if marker.type in (Marker.CUBE_LIST, Marker.SPHERE_LIST, Marker.POINTS) and not marker.points:
        return None
    match marker.type:
        case Marker.CUBE_LIST if len(marker.points) > MAX_OBSTACLES:
            raise InputError(f"points: over {MAX_OBSTACLES:,} cubes; send a SPHERE_LIST")
        case Marker.CUBE | Marker.CUBE_LIST:
            return {"shape": "box", "size": (x, y, z)}
        case Marker.CYLINDER:
            return {"shape": "cylinder", "radius": max(x, y) / 2, "height": z}
        case Marker.SPHERE:
            return {"shape": "sphere", "radius": max(x, y, z) / 2}
        case Marker.SPHERE_LIST | Marker.POINTS:
            try:
                cloud = CloudFile(_points(marker))
            except ValueError as error:
                raise InputError(f"points: {error}") from None
            across = max(x, y) if marker.type == Marker.POINTS else max(x, y, z)
            return {"shape": "points", "file": cloud, "radius": across / 2}
    raise InputError(
        "type: must be CUBE, SPHERE, CYLINDER, CUBE_LIST, SPHERE_LIST or POINTS; put a mesh in the "
        "scenario, and drawings on another topic"
    )


def _points(marker: Marker) -> Floats:
    return np.array([xyz(point) for point in marker.points])


def _label(obstacle: Obstacle) -> str:
    """Its shape and size, with a digest for any file."""
    return f"{obstacle.shape} {obstacle.solid.model_dump_json()}"


def _marker(kind: int, scale: ArrayLike, colour: ArrayLike, **fields: Any) -> Marker:
    (x, y, z), (r, g, b) = np.array([scale, colour], float).tolist()
    colour_message = ColorRGBA(r=r, g=g, b=b, a=1.0)
    return Marker(type=kind, scale=Vector3(x=x, y=y, z=z), color=colour_message, **fields)


def _numbered(markers: list[Marker], stamp: int) -> MarkerArray:
    counts = Counter[str]()
    for marker in markers:
        marker.header, marker.id = header(stamp), counts[marker.ns]
        counts[marker.ns] += 1
    return whole_scene(markers)
