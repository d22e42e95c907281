"""The two kinds of file: a whole controller for one scenario, and a policy's network alone."""

import json
from functools import partial
from typing import Any

import onnx

from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.control.actions import meaning_of
from hrl_abstraction.control.compensation import Compensated
from hrl_abstraction.control.controller import Controller
from hrl_abstraction.control.exported.acting import act, network
from hrl_abstraction.control.exported.compensating import Inner, compensate, memory_of
from hrl_abstraction.control.exported.following import follow
from hrl_abstraction.control.exported.tensors import Graph
from hrl_abstraction.control.follower import Follower
from hrl_abstraction.control.pilots import Pilot
from hrl_abstraction.control.policy import Policy
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

_MOST_PREDICTED = 120  # physics steps in a call, each of which is some 300 nodes


def controller_model(
    pilot: Pilot, scenario: Scenario, value_map: ValueMap | None
) -> tuple[onnx.ModelProto, Controller]:
    """A graph from `positions` and `velocities` to `command`, and the controller that it is."""
    known, graph, shape = scenario.as_known(pilot.fit), Graph(), [scenario.robot.joint_count]
    steering = pilot.method.steer(known, value_map)
    inner: Inner
    if pilot.policy:
        inner = partial(act, pilot.policy, known, value_map)
    else:
        assert isinstance(steering, Follower)
        inner = partial(follow, steering)
    state = graph.input("positions", shape), graph.input("velocities", shape)
    # Some runtimes' minimum drops a NaN, which would turn a damaged reading into a full effort.
    damage = (0 * (state[0] + state[1])).sum()
    if isinstance(whole := pilot.method.compensate(known, steering), Compensated):
        _check_size(whole, scenario)
        size = memory_of(whole).shape
        command, memory = compensate(whole, inner, *state, graph.input("memory", size))
        graph.output("command", shape, command + damage)
        graph.output("next_memory", size, memory)
    else:
        graph.output("command", shape, inner(*state) + damage)
    return graph.model({"controller": json.dumps(_description(pilot, scenario))}), whole


def network_model(policy: Policy, robot: Robot) -> onnx.ModelProto:
    """A graph from `observation` to `action`, with the policy's card as its metadata."""
    card, graph = policy.card, Graph()
    actions = network(policy, graph.input("observation", ["arms", len(card.observation_names)]))
    graph.output("action", ["arms", len(card.joint_names)], actions)
    meaning, fields = meaning_of(card.actions, robot), card.model_dump()
    # Programs multiply by `action_scale` for efforts. They must find none where that is wrong.
    if meaning != "efforts":
        fields[f"{meaning}_scale"] = fields.pop("action_scale")
    adds = " added to the follower's" * (card.actions == "follower")
    return graph.model({"card": json.dumps(fields), "action": meaning + adds})


def _check_size(outer: Compensated, scenario: Scenario) -> None:
    if (steps := 2 * outer.substeps + outer.late) > _MOST_PREDICTED:
        raise InputError(
            f"{scenario.source}: control_period: two of it and the arm's delay are {steps} physics "
            f"steps, and a graph predicts {_MOST_PREDICTED} at most; shorten it, or lengthen the "
            "profile's physics_step"
        )


def _description(pilot: Pilot, scenario: Scenario) -> dict[str, Any]:
    robot = scenario.robot
    return {
        "method": pilot.name,
        "robot": robot.name,
        "model_hash": robot.model_hash,
        "joint_names": robot.joint_names,
        "drive": robot.drive,
        "control_period": scenario.control_period,
        "scenario": scenario.name,
        "start": scenario.start.tolist(),
        "goal": scenario.goal.as_keys().model_dump(exclude_none=True),
        "duration": scenario.duration,
    }
