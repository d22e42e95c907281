"""The scene on the topics `target` and `obstacles`, and the arm's markers for RViz."""

import dataclasses
import math
import time
import zlib
from collections.abc import Callable, Sequence

import numpy as np
from geometry_msgs.msg import Point, PointStamped, Pose, Quaternion, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.ros.messages import FRAME, LATCHED, STREAM, header, stamp_of
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.world.goals.position import PositionGoal
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.obstacles import MAX_OBSTACLES, Obstacle
from hrl_abstraction.world.scenario import Scenario

_MARKER_TYPES = {"cylinder": Marker.CYLINDER, "box": Marker.CUBE, "sphere": Marker.SPHERE}


def scene_id(scenario: Scenario) -> int:
    """A checksum of target and obstacles, by which a value map says what it was planned for."""
    numbers = [scenario.target]
    for obstacle in scenario.obstacles:
        turn = obstacle.rotation[0] if obstacle.shape == "box" else np.zeros(3)
        numbers += [
            np.array([_MARKER_TYPES[obstacle.shape]]),
            obstacle.centre,
            obstacle.half_size,
            turn,
        ]
    return zlib.crc32(np.round(np.concatenate(numbers) * 1e7).astype("<i8").tobytes())


class Scene:
    """Keeps `scenario` in step with what anyone publishes, latched or not.

    Args:
        on_change: Called after the target or the obstacles have changed.
        latch: Publish the scene, and each change again, so that late listeners get the newest.
            The bridge does.
    """

    def __init__(
        self,
        node: HrlNode,
        scenario: Scenario,
        on_change: Callable[[], None] = lambda: None,
        latch: bool = False,
    ) -> None:
        self.scenario, self.id = scenario, scene_id(scenario)
        self._on_change, self._latch = on_change, latch
        self._own_stamps: set[int] = set()
        # A latched subscription does not match a plain publisher, so each topic is heard twice.
        for qos in (LATCHED, STREAM):
            node.listen(PointStamped, "target", self._hear_target, qos)
            node.listen(MarkerArray, "obstacles", self._hear_obstacles, qos)
        if latch:
            self._targets = node.create_publisher(PointStamped, "target", LATCHED)
            self._obstacles = node.create_publisher(MarkerArray, "obstacles", LATCHED)
            self._publish_target()
            self._publish_obstacles()

    def _hear_target(self, message: PointStamped) -> None:
        if stamp_of(message) in self._own_stamps:
            return
        _check_frame(message.header.frame_id)
        target = np.array([message.point.x, message.point.y, message.point.z])
        if not (np.abs(target) <= 1000).all():
            raise InputError("point: must be finite, and in metres")
        goal = PositionGoal(target[: len(self.scenario.target)], self.scenario.tolerance)
        changed = dataclasses.replace(self.scenario, goal=goal)
        if self._adopt(changed) and self._latch:
            self._publish_target()

    def _hear_obstacles(self, message: MarkerArray) -> None:
        if message.markers and stamp_of(message.markers[0]) in self._own_stamps:
            return
        added = [marker for marker in message.markers if marker.action == Marker.ADD]
        if len(added) > MAX_OBSTACLES:
            raise InputError(f"it has {len(added):,} markers; send at most {MAX_OBSTACLES:,}")
        changed = dataclasses.replace(self.scenario, obstacles=tuple(map(_obstacle, added)))
        if self._adopt(changed) and self._latch:
            self._publish_obstacles()

    def _adopt(self, scenario: Scenario) -> bool:
        if scene_id(scenario) == self.id:
            return False
        self.scenario, self.id = scenario, scene_id(scenario)
        self._on_change()
        return True

    def _publish_target(self) -> None:
        self._own_stamps.add(stamp := time.time_ns())
        point = _point(self.scenario.target_point)
        self._targets.publish(PointStamped(header=header(stamp), point=point))

    def _publish_obstacles(self) -> None:
        self._own_stamps.add(stamp := time.time_ns())
        self._obstacles.publish(obstacles_message(self.scenario.obstacles, stamp))


def obstacles_message(obstacles: Sequence[Obstacle], stamp: int) -> MarkerArray:
    """The whole scene. It starts by deleting all, so that RViz forgets what was removed."""
    markers = [Marker(header=header(stamp), action=Marker.DELETEALL)]
    for index, obstacle in enumerate(obstacles, start=1):
        turn = Quaternion(z=math.sin((obstacle.yaw or 0) / 2), w=math.cos((obstacle.yaw or 0) / 2))
        x, y, z = (2 * obstacle.half_size).tolist()
        marker = Marker(header=header(stamp), id=index, type=_MARKER_TYPES[obstacle.shape])
        marker.pose = Pose(position=_point(obstacle.centre), orientation=turn)
        marker.scale, marker.color = Vector3(x=x, y=y, z=z), ColorRGBA(r=0.7, g=0.3, b=0.25, a=1.0)
        markers.append(marker)
    return MarkerArray(markers=markers)


def arm_marker(scenario: Scenario, pose: Floats, stamp: int) -> Marker:
    """The line through the arm's joints to its tip, which RViz draws without TF."""
    kinematics = kinematics_of(scenario.robot)
    marker = Marker(header=header(stamp), type=Marker.LINE_STRIP)
    marker.points = [_point(point) for point in kinematics.skeleton(pose[None])[0]]
    marker.scale.x, marker.color = kinematics.reach / 15, ColorRGBA(r=0.1, g=0.45, b=0.7, a=1.0)
    return marker


def _obstacle(marker: Marker) -> Obstacle:
    _check_frame(marker.header.frame_id)
    shape = next((name for name, kind in _MARKER_TYPES.items() if kind == marker.type), None)
    place, turn, scale = marker.pose.position, marker.pose.orientation, marker.scale
    source = f"marker {marker.id}"
    if shape is None:
        raise InputError(f"{source}: type: must be CUBE, SPHERE or CYLINDER")
    if shape != "sphere" and math.hypot(turn.x, turn.y) > 1e-6:
        raise InputError(f"{source}: orientation: obstacles are upright; turn it about z only")
    sizes = {  # an oval counts as the circle round it
        "box": {"size": (scale.x, scale.y, scale.z), "yaw": 2 * math.atan2(turn.z, turn.w)},
        "cylinder": {"radius": max(scale.x, scale.y) / 2, "height": scale.z},
        "sphere": {"radius": max(scale.x, scale.y, scale.z) / 2},
    }
    fields = {"shape": shape, "position": (place.x, place.y, place.z), **sizes[shape]}
    return Obstacle.parse(fields, source)


def _check_frame(frame: str) -> None:
    if frame not in ("", FRAME):
        raise InputError(f"frame_id: is '{frame}'; transform it to '{FRAME}', the URDF's root")


def _point(values: Floats) -> Point:
    x, y, z = values.astype(float).tolist()
    return Point(x=x, y=y, z=z)
