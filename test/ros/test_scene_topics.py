"""Goals and obstacles between real nodes: what the bridge latches is what the others have."""

import dataclasses
import uuid

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from hrl_abstraction.world.goals import kind_of
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import load_scenario

rclpy = pytest.importorskip("rclpy", reason="no ROS 2 is installed")

from builtin_interfaces.msg import Duration  # noqa: E402
from geometry_msgs.msg import Point, PointStamped, Pose, PoseStamped, Quaternion, Vector3  # noqa: E402
from sensor_msgs.msg import JointState  # noqa: E402
from std_msgs.msg import Header  # noqa: E402
from visualization_msgs.msg import Marker, MarkerArray  # noqa: E402

from hrl_abstraction.ros.geometry import xyz  # noqa: E402
from hrl_abstraction.ros.marker_scene import MarkerScene  # noqa: E402
from hrl_abstraction.ros.messages import LATCHED  # noqa: E402
from hrl_abstraction.ros.runtime import HrlNode  # noqa: E402
from hrl_abstraction.ros.scene import Scene  # noqa: E402
from hrl_abstraction.ros.scene_keeper import SceneKeeper  # noqa: E402

POINT = {"target": (0.2, 0.1, 0.3), "tolerance": 0.003}
GOALS = {
    "position": POINT,
    "pose": POINT | {"orientation": {"rpy": (0.3, 1.2, -2.0), "tolerance": 0.07}},
    "axis": POINT | {"orientation": {"axis": (0, 0, 1), "along": (1, 2, 0), "tolerance": 0.07}},
    "joints": {"target_joints": (0.1, 0.2, 0.3, 0.4, 0.5, 0.6), "tolerance": 0.02},
}
LID = Obstacle(name="lid", shape="box", position=(1, 0, 1), size=(0.3, 0.2, 0.1), rpy=(0, 0.6, 1))
ON_ITS_SIDE = Pose(position=Point(x=0.3, z=0.1), orientation=Quaternion(x=1.0, w=1.0))


def aiming_at(keys, *obstacles):
    scenario = load_scenario("marrtino6_paper1")
    goal = kind_of(keys).parse(keys, "test").goal(scenario.robot)
    return dataclasses.replace(scenario, goal=goal, obstacles=obstacles)


class Graph:
    """Nodes of this process, in a namespace of their own."""

    def __init__(self):
        self.nodes = []
        self.user = self.new_node()

    def new_node(self):
        self.nodes.append(HrlNode(f"node{len(self.nodes)}"))
        return self.nodes[-1]

    def wait(self, condition):
        def is_done():
            for node in self.nodes:
                node.spin_once(0)
            return condition()

        self.user.wait_for(is_done, 60, "it did not happen")

    def send(self, topic, message):
        publisher = self.user.create_publisher(type(message), topic, 10)
        self.wait(publisher.get_subscription_count)
        publisher.publish(message)

    def latched(self, topic):
        heard = []
        self.user.create_subscription(MarkerArray, topic, heard.append, LATCHED)
        self.wait(lambda: heard)
        return heard[0].markers[1:]


@pytest.fixture
def graph():
    rclpy.init(args=["--ros-args", "-r", f"__ns:=/t{uuid.uuid4().hex[:8]}"])
    yield (graph := Graph())
    for node in graph.nodes:
        node.destroy_node()
    rclpy.shutdown()


def late_listener(graph, as_read, bridge):
    """One whose own scene is out of date, so that it must take the bridge's from the topics."""
    with_files = (each for each in as_read.obstacles if each.solid.files())
    moved = (each.model_copy(update={"position": (9, 9, 9)}) for each in with_files)
    scene = Scene(graph.new_node(), aiming_at(POINT | {"target": (9, 9, 9)}, *moved))
    graph.wait(lambda: scene.id == bridge.id)
    return scene.scenario


@pytest.mark.parametrize("keys", GOALS.values(), ids=GOALS)
def test_a_latched_goal_arrives_whole(keys, graph):
    scenario = aiming_at(keys, LID)
    heard = late_listener(graph, scenario, SceneKeeper(graph.new_node(), scenario))
    poses = np.random.default_rng(0).uniform(-1, 1, (20, 6))
    np.testing.assert_allclose(
        heard.goal.misses(heard.robot, poses), scenario.goal.misses(heard.robot, poses)
    )


def test_latched_obstacles_of_every_shape_arrive_whole_and_can_be_drawn(graph, tmp_path):
    trimesh.creation.torus(0.3, 0.1, 150, 100).export(tmp_path / "ring.stl")
    np.save(tmp_path / "scan.npy", np.eye(3))
    obstacles = (
        LID,
        Obstacle(shape="cylinder", position=(1, 1), radius=0.1, height=0.5, rpy=(1, 0, 0)),
        Obstacle(name="ring", shape="mesh", file=tmp_path / "ring.stl", scale=2, yaw=1),
        Obstacle(shape="points", file=tmp_path / "scan.npy", radius=0.02, position=(0, 0, 2)),
    )
    scenario = aiming_at(POINT, *obstacles)
    heard = late_listener(graph, scenario, SceneKeeper(graph.new_node(), scenario))
    for found, sent in zip(heard.obstacles, obstacles, strict=True):
        assert (found.name, found.solid) == (sent.name, sent.solid)
        np.testing.assert_allclose(found.pieces.poses, sent.pieces.poses, atol=1e-12)
    _, _, ring, scan = graph.latched("scene")
    assert (ring.type, scan.type) == (Marker.TRIANGLE_LIST, Marker.SPHERE_LIST)
    assert 3000 < len(ring.points) <= 30_000  # of 90,000
    assert max(point.x for point in ring.points) == pytest.approx(0.8, abs=0.03)
    assert [xyz(point) for point in scan.points] == np.eye(3).tolist()
    assert (scan.pose.position.z, scan.scale.x) == (2, 0.04)


def test_a_late_listener_hears_only_the_newest_of_several_kinds_of_goal(graph):
    scenario = aiming_at(POINT)
    bridge = SceneKeeper(graph.new_node(), scenario)
    names, values = scenario.robot.joint_names, GOALS["joints"]["target_joints"]
    graph.send("target_joints", JointState(name=names[::-1], position=values[::-1]))
    graph.wait(lambda: bridge.scenario.tolerance == 0.01)
    np.testing.assert_array_equal(bridge.scenario.goal.joints, values)
    graph.send("target_pose", PoseStamped(pose=ON_ITS_SIDE))
    graph.wait(lambda: bridge.scenario.tolerance == 0.003)
    goal = late_listener(graph, scenario, bridge).goal
    np.testing.assert_allclose(goal.rotation, [[1, 0, 0], [0, 0, -1], [0, 1, 0]], atol=1e-12)
    assert (goal.point.tolist(), goal.angle) == ([0.3, 0, 0.1], 0.05)
    assert [marker.type for marker in graph.latched("target/view")].count(Marker.ARROW) == 3
    graph.wait(lambda: not graph.user.count_publishers("target"))


def test_a_pose_leaves_the_turn_about_the_scenarios_axis_free(graph):
    bridge = SceneKeeper(graph.new_node(), aiming_at(GOALS["axis"]))
    graph.send("target_pose", PoseStamped(pose=ON_ITS_SIDE))
    graph.wait(lambda: bridge.scenario.target[0] == 0.3)
    np.testing.assert_allclose(bridge.scenario.goal.along, [0, -1, 0], atol=1e-12)


def test_a_marker_may_have_any_angle(graph):
    bridge = SceneKeeper(graph.new_node(), aiming_at(POINT))
    marker = Marker(type=Marker.CYLINDER, ns="pipe", pose=ON_ITS_SIDE)
    marker.scale.x, marker.scale.y, marker.scale.z = 0.1, 0.1, 0.6
    graph.send("obstacles", MarkerArray(markers=[marker]))
    graph.wait(lambda: bridge.scenario.obstacles)
    (pipe,) = bridge.scenario.obstacles
    assert (pipe.name, pipe.solid.radius, pipe.solid.height) == ("pipe", 0.05, 0.6)
    np.testing.assert_allclose(
        pipe.rotation, Rotation.from_euler("x", np.pi / 2).as_matrix(), 0, 1e-12
    )


def solid(ns, id=0, type=Marker.CUBE, **fields):
    return Marker(ns=ns, id=id, type=type, **{"scale": Vector3(x=0.1, y=0.2, z=0.3)} | fields)


def test_markers_mean_what_they_do_in_rviz():
    now = [0.0]
    scene = MarkerScene((), lambda: now[0])

    def after(*markers):
        scene.apply(MarkerArray(markers=markers))
        assert not scene.fault
        return " ".join(f"{each.name}:{each.shape}" for each in scene.obstacles)

    assert after(solid("a"), solid("a", 1), solid("b")) == "a:box a:box b:box"
    assert after(solid("a", 1, Marker.SPHERE)) == "a:box a:sphere b:box"
    assert (
        after(solid("a", action=Marker.DELETE), solid("c", action=Marker.DELETE))
        == "a:sphere b:box"
    )
    notes = solid("c", 0, Marker.ARROW), solid("c", 1, Marker.TEXT_VIEW_FACING)
    assert after(*notes, solid("c", 2, Marker.SPHERE_LIST)) == after() == "a:sphere b:box"
    assert after(Marker(ns="a", action=Marker.DELETEALL)) == "b:box"
    brief = {"lifetime": Duration(sec=1, nanosec=500_000_000)}
    assert after(Marker(action=Marker.DELETEALL), solid("d"), solid("e", **brief)) == "d:box e:box"
    now[0] = 1.4
    assert not scene.expire()
    now[0] = 1.6
    assert (scene.expire(), after()) == (True, "d:box")


@pytest.mark.parametrize("kind", [Marker.CUBE_LIST, Marker.SPHERE_LIST, Marker.POINTS])
def test_the_points_of_a_list_are_in_its_poses_frame(kind):
    scene, points = MarkerScene(()), [Point(y=1.0), Point(x=1.0)]
    scene.apply(MarkerArray(markers=[solid("list", 0, kind, pose=ON_ITS_SIDE, points=points)]))
    centres = np.concatenate([each.pieces.poses[:, :, 3] for each in scene.obstacles])
    np.testing.assert_allclose(centres, [[0.3, 0, 1.1], [1.3, 0, 0.1]], atol=1e-9)


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"header": Header(frame_id="camera")}, "frame_id: is 'camera'"),
        ({"type": Marker.MESH_RESOURCE}, "type: must be CUBE"),
        ({"type": Marker.SPHERE, "scale": Vector3(x=1.0, y=np.nan)}, "scale: holds NaN"),
        ({"pose": Pose(position=Point(x=np.nan))}, "position[0]: should be a finite"),
        ({"type": Marker.SPHERE_LIST, "points": [Point(x=np.nan)]}, "points: holds NaN"),
        ({"type": Marker.CUBE_LIST, "points": [Point(x=np.nan)]}, "position[0]: should be a"),
    ],
)
def test_an_unreadable_marker_is_a_fault_for_as_long_as_it_stays(fields, fault):
    scene = MarkerScene(())
    scene.apply(MarkerArray(markers=[solid("odd", 7, **fields)]))
    scene.apply(MarkerArray(markers=[solid("fine")]))
    assert f"marker 7 in 'odd': {fault}" in scene.fault
    scene.apply(MarkerArray(markers=[solid("odd", 7)]))
    assert (scene.fault, len(scene.obstacles)) == (None, 2)


def test_a_late_listener_gets_the_sum_of_all_changes(graph):
    scenario = aiming_at(POINT, LID.model_copy(update={"name": None}))
    bridge = SceneKeeper(graph.new_node(), scenario)
    cloud = solid("scan", 0, Marker.SPHERE_LIST, points=[Point(x=1.0)])
    brief = solid("brief", lifetime=Duration(sec=1))
    for count, marker in enumerate([solid(""), cloud, brief], start=2):
        graph.send("obstacles", MarkerArray(markers=[solid("no", action=Marker.DELETE), marker]))
        graph.wait(lambda count=count: len(bridge.scenario.obstacles) == count)
    graph.wait(lambda: len(bridge.scenario.obstacles) == 3)
    heard = late_listener(graph, scenario, bridge).obstacles
    assert [each.shape for each in heard] == ["box", "box", "points"]


@pytest.mark.parametrize(
    ("topic", "message", "complaint"),
    [
        ("target", PointStamped(point=Point(x=float("nan"))), "target[0]: should be a finite"),
        ("target_pose", PoseStamped(pose=Pose(orientation=Quaternion(w=0.0))), "is no rotation"),
        ("target_joints", JointState(name=["elbow"], position=[0.0]), "has no position for"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_message_is_reported_and_changes_nothing(topic, message, complaint, graph):
    scenario, node = aiming_at(POINT, LID), graph.new_node()
    bridge = SceneKeeper(node, scenario)
    graph.send(topic, message)
    graph.wait(lambda: node.status)
    assert complaint in node.status["last_refusal"]
    assert bridge.scenario is scenario


def test_the_scenes_id_changes_with_every_part_of_it(graph):
    scenarios = [
        *(aiming_at(keys, LID) for keys in GOALS.values()),
        aiming_at(POINT | {"tolerance": 0.004}, LID),
        aiming_at(POINT | {"orientation": {"rpy": (0.3, 1.2, -2.0), "tolerance": 0.08}}, LID),
        aiming_at(POINT, LID.model_copy(update={"rpy": (0.001, 0.6, 1)})),
        aiming_at(POINT),
    ]
    assert len({Scene(graph.user, each).id for each in scenarios}) == len(scenarios)
