"""The pilot, the planner's searches and the guard's scene, as the scene changes under them."""
# ruff: noqa: F811

import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="no ROS 2 is installed")

from diagnostic_msgs.msg import DiagnosticArray
from ros_graph import graph  # noqa: F401
from sensor_msgs.msg import PointCloud2
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

import hrl_abstraction as hrl
from hrl_abstraction.abstraction.joint_graph import JointGraph
from hrl_abstraction.control.pilots import FOLLOWER
from hrl_abstraction.hardware.traffic import Traffic
from hrl_abstraction.ros import messages, searches, sim_bridge
from hrl_abstraction.ros.feedback import FEEDBACK
from hrl_abstraction.ros.hardware.guard_scene import GuardScene
from hrl_abstraction.ros.live_pilot import LivePilot
from hrl_abstraction.ros.markers import obstacles_message
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.scene import Scene
from hrl_abstraction.ros.scene_keeper import SceneKeeper
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.simulator import Simulator

TRAP = hrl.load_scenario("reacher3_trap01")


def ball(x, y, **keys):
    return Obstacle(name="ball", shape="sphere", position=(x, y, 0.01), radius=0.02, **keys)


def test_a_users_own_map_is_followed_and_one_that_is_of_no_use_is_refused(graph):
    node, feedback, arm = graph.new_node(), [], Simulator(TRAP)
    bridge = SceneKeeper(node, TRAP)
    pilot, state = LivePilot(node, FOLLOWER, bridge), arm.reset(TRAP.start[None])
    maps = graph.user.create_publisher(PointCloud2, "value_map", messages.LATCHED)
    graph.user.create_subscription(DiagnosticArray, "feedback", feedback.append, FEEDBACK)
    bridge.feedback.watch(state)
    smooth = hrl.plan(TRAP).columns()
    for columns, cause in [
        (hrl.plan(TRAP, "tip-grid").columns(), "needs a route of joints"),
        (smooth | {"joint0": smooth["joint0"] * np.nan}, "joint0 is not finite"),
        ({key.replace("joint0", "elbow"): each for key, each in smooth.items()}, "axis elbow"),
    ]:
        maps.publish(messages.table_message(columns, 0))
        graph.wait(lambda cause=cause: cause in str(node.status.get("last_refusal")))
        state = arm.step(pilot(state.positions, state.velocities))
        graph.wait(lambda cause=cause: feedback and cause in feedback[-1].status[0].values[0].value)
    np.testing.assert_allclose(state.positions[0], TRAP.start, atol=1e-3)
    maps.publish(messages.table_message(smooth, 0))
    graph.wait(lambda: pilot.value_map)
    for _ in range(TRAP.steps):
        state = arm.step(pilot(state.positions, state.velocities))
        assert not state.contacts[0]
    assert TRAP.goal.is_met(TRAP.robot, state.positions)[0]


def test_the_simulator_moves_obstacles_tells_only_their_places_and_compiles_once(
    graph, tmp_path, monkeypatch
):
    monkeypatch.setattr(sim_bridge, "_SETTLING_SECONDS", np.inf)  # however slowly this test runs
    world = replace(TRAP, obstacles=(*TRAP.obstacles, ball(-1, 0, velocity=(0, 0.5))))
    world.save(tmp_path)
    node, scene = graph.new_node(), Scene(graph.new_node(), TRAP)
    sim_bridge.SimBridge(node, Experiment(scenario=str(tmp_path), mode="run"))
    graph.wait(lambda: node.status["simulated_seconds"] > 0.1 and scene.scenario is not TRAP)
    assert scene.scenario.obstacles[-1] == ball(-1, 0)  # until the reset
    reset = graph.user.create_client(Trigger, "reset")
    graph.wait(reset.service_is_ready)
    graph.wait((answer := reset.call_async(Trigger.Request())).done)
    publisher = graph.user.create_publisher(MarkerArray, "obstacles", FEEDBACK)
    for step in range(1, 11):
        shifted = [each.moved(np.array([step / 1e4, 0, 0])) for each in TRAP.obstacles]
        publisher.publish(MarkerArray(markers=obstacles_message(shifted, 0).markers[1:]))
        graph.wait(lambda at=shifted[0].position: scene.scenario.obstacles[0].position == at)
    graph.wait(lambda: scene.scenario.obstacles[-1].position[1] > 0.05)
    seen, seconds = scene.scenario.obstacles[-1], scene.seen_at - int(answer.result().message) / 1e9
    assert seen.velocity is None
    assert seen.position[1] == pytest.approx(0.5 * seconds, abs=0.5 * TRAP.control_period + 1e-9)
    assert node.status["compilations"] == 1
    monkeypatch.setattr(sim_bridge, "_SETTLING_SECONDS", 0.0)
    graph.wait(lambda: node.status["compilations"] == 2)


def test_a_route_that_needs_a_long_search_comes_late_and_is_then_mended(monkeypatch):
    monkeypatch.setattr(searches, "_QUICK", JointGraph(max_poses=1))
    search, deadline = searches.Searches(), time.monotonic() + 60
    assert "no route was found among 1 poses" in search.quick(TRAP, 1).cause
    while not (late := search.late_answer()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert (late.scene, late.cause) == (1, "")
    nudged = replace(TRAP, goal=TRAP.goal.at(TRAP.robot, TRAP.target + 0.003))
    route = search.quick(nudged, 2).value_map.route
    assert nudged.goal.is_met(TRAP.robot, route[-1:])[0]


def test_the_guard_keeps_a_collider_through_a_stream_and_has_none_in_a_fault(graph):
    now, scenario = [0.0], replace(TRAP, obstacles=())
    scene = SceneKeeper(graph.new_node(), scenario, clock=lambda: now[0])
    guard = SimpleNamespace(collider=scenario.collider, traffic=Traffic())
    keeper = GuardScene(guard, scene)
    for step in range(5):
        now[0] = step / 30
        scene.sense("camera", [ball(0.5 - 0.3 * now[0], 0)])
        keeper.update()
        assert guard.collider
        graph.wait(lambda: keeper.update() or guard.traffic.seen_at == now[0])
    np.testing.assert_allclose(guard.traffic.tracks[0].velocity, [-0.3, 0, 0], atol=1e-9)
    scene.sense("camera", [], "it is silent")
    keeper.update()
    assert guard.collider is None
    keeper.close()
