"""Listen to a running experiment, and print as JSON how soon its nodes answer. For `hrl timing`."""

import json
import sys
import time
from statistics import median
from typing import Any

from sensor_msgs.msg import JointState, PointCloud2

from hrl_abstraction.abstraction.joint_graph import JointGraph
from hrl_abstraction.ros import messages
from hrl_abstraction.ros.goal_topics import topic_for
from hrl_abstraction.ros.runtime import HrlNode, tool_node
from hrl_abstraction.world.scenario import Scenario, load_scenario

_COMMANDS, _GOALS = 50, 5
_PATIENCE, _PAUSE = 60.0, 0.3  # s


def answer_seconds(node: HrlNode) -> float:
    """From hearing a state to hearing the next command."""
    heard: list[float] = []
    delays: list[float] = []

    def hear_command(_: bytes) -> None:
        delays.extend(time.perf_counter() - state for state in heard[-1:])

    node.listen(JointState, "joint_states", lambda _: heard.append(time.perf_counter()), 1, True)
    node.listen(JointState, "joint_commands", hear_command, 1, True)
    node.wait_for(lambda: len(delays) >= _COMMANDS, _PATIENCE, "too few commands came")
    return median(delays)


def planning_seconds(node: HrlNode, scenario: Scenario) -> float:
    """From sending a goal to hearing a map for another scene. The goals lie along the route."""
    route, topic, scenes = JointGraph().route(scenario).poses, topic_for(scenario.goal), []

    def hear_map(message: Any) -> None:
        if message.width and (scene := messages.table_of(message)["scene"][0]) not in scenes:
            scenes.append(scene)

    node.listen(PointCloud2, "value_map", hear_map, messages.LATCHED)
    goals: Any = node.create_publisher(topic.message_type, topic.name, 1)
    node.wait_for(lambda: scenes and goals.get_subscription_count(), _PATIENCE, "no map came")
    delays = []
    for pose in [route[len(route) * n // (2 * _GOALS)] for n in range(_GOALS)]:
        node.spin_until(lambda: False, _PAUSE)
        moved = scenario.in_same_scene(goal=scenario.goal.moved_to(scenario.robot, pose))
        known, began = len(scenes), time.perf_counter()
        goals.publish(topic.message_of(moved, 0))
        node.wait_for(lambda known=known: len(scenes) > known, _PATIENCE, "no new map came")  # type: ignore[misc]
        delays.append(time.perf_counter() - began)
    return median(delays)


def main(scenario: str, namespace: str) -> None:
    """The nodes run the follower on this scenario, in this namespace."""
    with tool_node("latency", ["latency", "--ros-args", "-r", f"__ns:=/{namespace}"]) as node:
        seconds = {"follower's step": answer_seconds(node)}
        print(json.dumps(seconds | {"plan": planning_seconds(node, load_scenario(scenario))}))


if __name__ == "__main__":
    main(*sys.argv[1:])
