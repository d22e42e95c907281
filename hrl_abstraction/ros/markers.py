"""Obstacles to and from markers, and the markers that show the arm and its goal in RViz."""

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

_TYPES = {"box": Marker.CUBE, "cylinder": Marker.CYLINDER, "sphere": Marker.SPHERE}
_MOST_DRAWN = 20_000  # triangles and points in a message, each of which every node must unpack
_RED, _GREEN, _BLUE = (0.7, 0.3, 0.25), (0.2, 0.6, 0.3), (0.1, 0.45, 0.7)


def obstacles_message(obstacles: Sequence[Obstacle], stamp: int) -> MarkerArray:
    """The whole scene, with each obstacle's name as its `ns`."""
    share = _MOST_DRAWN // max(1, sum(bool(each.solid.files()) for each in obstacles))
    return _replacing_all([_obstacle_marker(each, share) for each in obstacles], stamp)


def obstacles_of(message: MarkerArray, known: Sequence[Obstacle]) -> tuple[Obstacle, ...]:
    """The obstacles of a whole scene. Its meshes and clouds must be among the `known`."""
    added = [marker for marker in message.markers if marker.action == Marker.ADD]
    if len(added) > MAX_OBSTACLES:
        raise InputError(f"it has {len(added):,} markers; send at most {MAX_OBSTACLES:,}")
    shapes = {_label(each): {"shape": each.shape, **dict(each.solid)} for each in known}
    return tuple(_obstacle(marker, shapes) for marker in added)


def goal_message(scenario: Scenario, stamp: int) -> MarkerArray:
    """A ball where the tip must end, and an arrow for each direction that an axis must take."""
    point, size = scenario.target_point, kinematics_of(scenario.robot).reach / 20
    markers = [_marker(Marker.SPHERE, np.full(3, size), _GREEN, pose=pose_message(point))]
    for in_tip, in_world in zip(*scenario.goal.directions(), strict=True):
        ends = point_messages(np.array([point, point + 4 * size * in_world]))
        widths = size * np.array([0.3, 0.6, 0])
        markers.append(_marker(Marker.ARROW, widths, np.abs(in_tip), points=ends))
    return _replacing_all(markers, stamp)


def arm_marker(scenario: Scenario, pose: Floats, stamp: int) -> Marker:
    """The line through the arm's joints to its tip, which RViz draws without TF."""
    kinematics = kinematics_of(scenario.robot)
    line, width = point_messages(kinematics.skeleton(pose[None])), [kinematics.reach / 15, 0, 0]
    return _marker(Marker.LINE_STRIP, width, _BLUE, header=header(stamp), points=line)


def _obstacle_marker(obstacle: Obstacle, most_drawn: int) -> Marker:
    """A mesh or a cloud is only drawn, perhaps coarsely: listeners know it by its `text`."""
    own = obstacle.solid.pieces()
    common = {"ns": obstacle.name or "", "pose": pose_message(obstacle.centre, obstacle.rotation)}
    if not obstacle.solid.files() and (primitive := outlines.as_primitive(own)):
        return _marker(_TYPES[primitive.kind], primitive.size, _RED, **common)
    if outlines.are_spheres(own):
        kind, scale, drawn = Marker.SPHERE_LIST, 2 * own.radii.max(), outlines.core_corners(own)
    else:
        kind, scale, drawn = Marker.TRIANGLE_LIST, 1, outlines.triangles_of(own)
    points = point_messages(outlines.coarsened(drawn, most_drawn))
    return _marker(kind, np.full(3, scale), _RED, points=points, text=_label(obstacle), **common)


def _obstacle(marker: Marker, known_shapes: dict[str, dict[str, Any]]) -> Obstacle:
    source, (x, y, z) = f"marker {marker.id}", xyz(marker.scale)
    primitives: dict[int, dict[str, Any]] = {  # an oval counts as the circle round it
        Marker.CUBE: {"shape": "box", "size": (x, y, z)},
        Marker.CYLINDER: {"shape": "cylinder", "radius": max(x, y) / 2, "height": z},
        Marker.SPHERE: {"shape": "sphere", "radius": max(x, y, z) / 2},
    }
    with naming(source):
        check_frame(marker.header)
        if not (shape := primitives.get(marker.type) or known_shapes.get(marker.text)):
            raise InputError("type: must be CUBE, SPHERE or CYLINDER; put others in the scenario")
    place = {
        "position": xyz(marker.pose.position),
        "quaternion_xyzw": xyzw(marker.pose.orientation),
    }
    return Obstacle.parse({"name": marker.ns or None, **shape, **place}, source)


def _label(obstacle: Obstacle) -> str:
    """Its shape and size, with a digest for any file."""
    return f"{obstacle.shape} {obstacle.solid.model_dump_json()}"


def _marker(kind: int, scale: ArrayLike, colour: ArrayLike, **fields: Any) -> Marker:
    (x, y, z), (r, g, b) = np.array([scale, colour], float).tolist()
    colour_message = ColorRGBA(r=r, g=g, b=b, a=1.0)
    return Marker(type=kind, scale=Vector3(x=x, y=y, z=z), color=colour_message, **fields)


def _replacing_all(markers: list[Marker], stamp: int) -> MarkerArray:
    """It starts by deleting all, so that RViz forgets what was removed."""
    markers = [Marker(action=Marker.DELETEALL), *markers]
    for index, marker in enumerate(markers):
        marker.header, marker.id = header(stamp), index
    return MarkerArray(markers=markers)
