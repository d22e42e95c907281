"""Replay a policy's simulated path, slowly and open loop, on an arm that reports nothing."""

import time

import numpy as np
from sensor_msgs.msg import JointState

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.pilots import Pilot
from hrl_abstraction.errors import HrlError
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach import outcome
from hrl_abstraction.hardware.paths import has_room, slowed
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.ros import messages
from hrl_abstraction.ros.hardware.identity import refuse_other_arm
from hrl_abstraction.ros.hardware.remote import Remote
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.ros.scene import Scene
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import Trajectory, score

_LABEL = "The arm replayed this path slowly and reported nothing. Every figure is the simulation's."


def replay(node: HrlNode, experiment: Experiment, pilot: Pilot, setup: Setup) -> int:
    """The arm moves only if the simulated episode succeeds, with room to spare."""
    scenario = setup.scenario
    with experiment.claim_folder("replay", scenario) as folder:
        controller = pilot.controller(scenario, pilot.value_map(scenario))
        [trajectory] = play(scenario, Simulator(scenario), controller)
        poses = _replayable(setup, trajectory)
        _stream(node, setup, poses, experiment.startup_timeout)
        figures = {"replay": True, "replay_seconds": len(poses) * setup.period}
        summary = outcome.record_motion(folder, scenario, trajectory, figures)
        blocks = [
            report.paragraph(_LABEL),
            *outcome.summary_blocks(summary),
            *outcome.motion_blocks(scenario, {"simulated": trajectory}),
        ]
        report.write_report(folder / report.REPORT, f"A replay on {scenario.name}", blocks)
    print(_LABEL)
    return report.announce(folder, summary)


def _replayable(setup: Setup, trajectory: Trajectory) -> Floats:
    """The slowed path, if the guard would let all of it through."""
    scenario, margin = setup.scenario, setup.profile.margin
    if failure := score(scenario, trajectory).failure:
        raise HrlError(f"nothing was replayed, since the policy fails in simulation: {failure}")
    poses = slowed(trajectory.positions, setup.homing_speed, setup.period)
    if not has_room(scenario.collider, poses, margin):
        raise HrlError(f"nothing was replayed: the path comes within {margin:g} m of the scene")
    for joint in np.flatnonzero(((poses < setup.lower) | (poses > setup.upper)).any(axis=0)):
        name = scenario.robot.joint_names[joint]
        raise HrlError(f"nothing was replayed: the path takes {name} past its limits")
    return poses


def _stream(node: HrlNode, setup: Setup, poses: Floats, patience: float) -> None:
    bridge, scene = Remote(node, node.get_namespace()), Scene(node, setup.scenario)
    commands, planned_for = node.create_publisher(JointState, "joint_commands", 1), scene.id
    node.wait_for(
        lambda: bridge.status and commands.get_subscription_count(), patience, "no bridge answered"
    )
    refuse_other_arm(node, setup.profile)
    if bridge.status != "idle":
        raise HrlError(f"the arm may have left its start ({bridge.status}); start the bridge again")
    due = time.monotonic()
    for pose in [*poses, *poses[[-1] * 5]]:  # the repeats let a goal that was clamped catch up
        commands.publish(messages.joint_message(setup.robot.joint_names, 0, position=pose))
        due = max(due + setup.period, time.monotonic())
        if node.spin_until(
            lambda: bridge.is_stopped or scene.fault or scene.id != planned_for,
            due - time.monotonic(),
        ):
            why = bridge.status if bridge.is_stopped else "the scene changed"
            raise HrlError(f"the replay was cut short ({why})")
    commands.publish(JointState())
