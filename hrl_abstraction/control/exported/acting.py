"""A policy in a graph: what it observes, its network, and what its actions ask of the arm."""

from typing import Any

import numpy as np

from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.control.actions import Actions, action_scale, meaning_of
from hrl_abstraction.control.exported.arm import Arm, inverse
from hrl_abstraction.control.exported.following import follow
from hrl_abstraction.control.exported.maps import descent
from hrl_abstraction.control.exported.tensors import Tensor, joined
from hrl_abstraction.control.follower import Follower
from hrl_abstraction.control.observation import Observer, map_columns
from hrl_abstraction.control.policy import Policy
from hrl_abstraction.world.scenario import Scenario


def act(
    policy: Policy, scenario: Scenario, value_map: ValueMap | None, pose: Tensor, speeds: Tensor
) -> Tensor:
    """As the policy's controller for that scenario and map."""
    actions = policy.card.actions
    seen = _observe(scenario, value_map if policy.card.sees_slope else None, pose, speeds)
    wanted = network(policy, seen[None])[0] * action_scale(actions, scenario.robot)
    if actions == "follower":
        return follow(Follower(scenario, value_map), pose, speeds, wanted)
    return _command(actions, scenario, pose, speeds, wanted)


def network(policy: Policy, observations: Any) -> Any:
    """The policy's own code runs on tensors as it does on arrays."""
    return policy(observations)


def _observe(
    scenario: Scenario, value_map: ValueMap | None, pose: Tensor, speeds: Tensor
) -> Tensor:
    robot = scenario.robot
    scales = {name: np.array(each) for name, each in Observer(robot, True).scaling().items()}
    tip, angles = Arm(robot).tip(pose)[: len(scenario.target)], pose / robot.radian
    parts = [(pose - scales["position_middle"]) / scales["position_half_range"]]
    parts += [np.sin(angles), np.cos(angles), speeds / scales["speed"]]
    parts += [(tip - scenario.target) / scales["offset"]]
    if value_map is None:
        return joined(*parts)
    if value_map.coordinates == robot.joint_names:
        cost, slope = descent(value_map, pose)
        parts += [slope, descent(value_map, pose - slope * value_map.extents[0])[1] - slope]
    else:
        cost, _ = descent(value_map, joined(pose, tip).take(map_columns(scenario, value_map)))
        parts += [np.zeros(2 * robot.joint_count)]
    return joined(*parts, np.tanh(cost / scales["cost"]))


def _command(
    actions: Actions, scenario: Scenario, pose: Tensor, speeds: Tensor, wanted: Tensor
) -> Tensor:
    robot = scenario.robot
    arm, meaning = Arm(robot), meaning_of(actions, robot)
    if meaning == "steps":
        return (pose + wanted + arm.sag(pose)).clip(robot.lower, robot.upper)
    if meaning == "accelerations":
        return arm.efforts_within_limits(pose, speeds, wanted, scenario.control_period)
    if robot.fit:
        nominal = Arm(robot.nominal)
        ease = inverse(nominal.inertia(pose), robot.joint_count)
        meant = ease @ (wanted - nominal.inverse_dynamics(pose, speeds))
        return arm.within_effort(arm.inverse_dynamics(pose, speeds, meant))
    return wanted
