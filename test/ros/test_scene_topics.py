"""Goals and obstacles between real nodes: what the bridge latches is what the others have."""
# ruff: noqa: F811

import dataclasses

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from hrl_abstraction.world.goals import kind_of
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.scenario import load_scenario

rclpy = pytest.importorskip("rclpy", reason="no ROS 2 is installed")

from action_msgs.msg import GoalInfo  # noqa: E402
from action_msgs.srv import CancelGoal  # noqa: E402
from builtin_interfaces.msg import Duration  # noqa: E402
from diagnostic_msgs.msg import DiagnosticArray  # noqa: E402
from geometry_msgs.msg import Point, PointStamped, Pose, PoseStamped, Quaternion, Vector3  # noqa: E402
from rclpy.serialization import serialize_message  # noqa: E402
from ros_graph import graph  # noqa: E402, F401
from sensor_msgs.msg import JointState  # noqa: E402
from std_msgs.msg import Header  # noqa: E402
from visualization_msgs.msg import Marker, MarkerArray  # noqa: E402

from hrl_abstraction.ros.feedback import FEEDBACK  # noqa: E402
from hrl_abstraction.ros.geometry import point_messages, xyz  # noqa: E402
from hrl_abstraction.ros.marker_scene import MarkerScene  # noqa: E402
from hrl_abstraction.ros.messages import LATCHED, header, stamp_of  # noqa: E402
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
    views = []
    graph.user.create_subscription(MarkerArray, "target/view", views.append, LATCHED)
    graph.wait(lambda: views and [it.type for it in views[-1].markers[1:]].count(Marker.ARROW) == 3)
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


def serialised(*markers):
    return serialize_message(MarkerArray(markers=markers))


@pytest.mark.parametrize(
    ("messages", "fault"),
    [
        (lambda: [serialised(solid("a", text="x" * 1_000_000))], "bytes, over 1,000,000"),
        (lambda: [serialised(*(solid("a", i, Marker.POINTS) for i in range(2001)))], "2,000 mark"),
        (lambda: [serialised(solid("a"))[:30]], "it is no MarkerArray"),
    ],
    ids=["a large message", "many markers", "a broken message"],
)
def test_what_is_too_much_to_keep_is_a_fault_until_it_is_owned_up_to(messages, fault):
    scene = MarkerScene(())
    scene.apply_serialised([*messages(), serialised(solid("a", action=Marker.DELETEALL))])
    assert fault in scene.fault
    scene.apply_serialised([serialised(solid("lost", action=Marker.DELETEALL), solid("b"))])
    assert (scene.fault, len(scene.obstacles)) == (None, 1)


def test_messages_that_have_waited_leave_what_they_would_have_one_by_one():
    rng = np.random.default_rng(0)
    actions = [Marker.ADD] * 4 + [Marker.DELETE, Marker.DELETEALL]
    for _ in range(20):
        messages = [
            serialised(
                solid(
                    "ab"[rng.integers(2)],
                    int(rng.integers(2)),
                    action=actions[rng.integers(len(actions))],
                    pose=Pose(position=Point(x=float(x))),
                )
            )
            for x in range(10)
        ]
        singly, together = MarkerScene(()), MarkerScene(())
        for message in messages:
            singly.apply_serialised([message])
        together.apply_serialised(messages)
        assert set(together.obstacles) == set(singly.obstacles)


class Answers:
    """A bridge's scene on a clock that the test sets, and its feedback."""

    def __init__(self, graph):
        self.graph, self.now, self.heard = graph, 0.0, []
        self.scenario, node = aiming_at(POINT), graph.new_node()
        node.spin_quickly()
        self.bridge = SceneKeeper(node, self.scenario, clock=lambda: self.now)
        graph.user.create_subscription(DiagnosticArray, "feedback", self.heard.append, FEEDBACK)
        self.targets = graph.user.create_publisher(PointStamped, "target", FEEDBACK)
        graph.wait(lambda: self.targets.get_subscription_count() == 2)

    def send(self, stamp, point):
        message = PointStamped(header=header(stamp), point=point_messages(np.array(point))[0])
        self.targets.publish(message)

    def after(self, seconds, pose, touches=False, stop=""):
        self.now += seconds
        self.bridge.feedback.watch(ArmState(pose[None], 0, 0, np.array([touches])), stop)

    def expect(self, stamp, state):
        def newest():
            return [it.status[0] for it in self.heard if stamp_of(it) == stamp][-1:]

        self.graph.wait(lambda: [it.message for it in newest()] == [state])
        return {each.key: each.value for each in newest()[0].values}


def test_feedback_tells_what_becomes_of_a_goal(graph):
    answers = Answers(graph)
    scenario, driver = answers.scenario, Scene(graph.new_node(), answers.scenario)
    start, end = scenario.start, scenario.start + 0.3
    answers.after(0, start)
    answers.send(7, scenario.tips(end[None])[0])
    distance = np.linalg.norm(np.subtract(*scenario.tips(np.array([start, end]))))
    assert float(answers.expect(7, "planning")["distance"]) == pytest.approx(distance, abs=1e-6)
    graph.wait(lambda: driver.order.stamp == 7)
    driver.report("blocked", "a wall")
    assert answers.expect(7, "blocked")["cause"] == "a wall"
    answers.after(scenario.duration + 0.1, start)
    assert answers.expect(7, "failed")["cause"].endswith("s: a wall")
    answers.after(0.2, end)  # which may be only passing through
    answers.after(0.2, end)
    answers.expect(7, "reached")
    assert [it.status[0].message for it in answers.heard].count("reached") == 1
    answers.after(0.2, end, stop="no command")
    assert answers.expect(7, "failed")["cause"] == "no command"
    answers.after(0.2, end)
    answers.expect(7, "reached")
    answers.after(0.2, end, touches=True)
    answers.after(0.2, end)
    assert "touch" in answers.expect(7, "failed")["cause"]


def test_of_a_burst_of_goals_each_is_answered_once_and_the_last_is_in_force(graph):
    answers = Answers(graph)
    answers.after(0, answers.scenario.start)
    for stamp in range(1, 41):
        answers.send(stamp, [0.2, stamp / 1000, 0.3])
    answers.expect(40, "planning")
    replaced = [stamp_of(it) for it in answers.heard if it.status[0].message == "replaced"]
    assert sorted(replaced) == list(range(40))  # 0 is the scenario's own
    cancel = graph.user.create_client(CancelGoal, "cancel")
    graph.wait(cancel.service_is_ready)
    for stamp, code in ((39, "UNKNOWN_GOAL_ID"), (40, "NONE"), (0, "GOAL_TERMINATED")):
        answer = cancel.call_async(
            CancelGoal.Request(goal_info=GoalInfo(stamp=header(stamp).stamp))
        )
        graph.wait(answer.done)
        assert answer.result().return_code == getattr(CancelGoal.Response, f"ERROR_{code}")
    answers.expect(40, "cancelled")
    answers.send(41, [0.2, 0.04, 0.3])  # the same place
    answers.expect(41, "planning")
