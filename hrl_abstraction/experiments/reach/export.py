"""`hrl export`: an ONNX file, written only once it is seen to do what the original does."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.compensation import Compensated
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.exported.compensating import memory_of
from hrl_abstraction.control.exported.models import controller_model, network_model
from hrl_abstraction.control.pilots import Pilot
from hrl_abstraction.errors import HrlError, InputError
from hrl_abstraction.files import write_atomically
from hrl_abstraction.world.robot import load_robot
from hrl_abstraction.world.scenario import Scenario, load_scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import score

_ACTION_TOLERANCE, _COMMAND_TOLERANCE = 1e-4, 0.01
_ODD_STEPS = 2  # on which rounding may find the arm on the other side of a cell's edge
_MOST_COMPARED = 500  # steps


@dataclass(frozen=True)
class Export:
    """What was written.

    Attributes:
        difference: The largest from the original: of a command, as a share of its joint's effort
            limit or of a servo's `max_step`; or of a network's action.
        failure: Why the controller fails on the scenario's simulated arm, if it does.
    """

    path: Path
    difference: float
    failure: str | None = None


def export_controller(pilot: Pilot, scenario: Scenario, path: Path) -> Export:
    """Write what `pilot.controller(scenario)` does, and compare the two over an episode."""
    _check_is_free(path)
    scenario.check_is_one_reach("an export")
    if (fit := scenario.robot.fit or pilot.fit) and fit.doubt:
        raise InputError(f"{pilot}: its fit may not drive a real arm, as {fit.doubt}")
    model, original = controller_model(pilot, scenario, pilot.value_map(scenario))
    content, robot = model.SerializeToString(), scenario.robot
    differences: list[float] = []
    session, servo = _session(content), robot.profile.servo
    scale = servo.max_step * robot.radian if servo else robot.effort_limit

    def compared(positions: Floats, velocities: Floats) -> Floats:
        inputs = {"positions": positions[0], "velocities": velocities[0]}
        if isinstance(original, Compensated):
            inputs["memory"] = memory_of(original)
        commands = original(positions, velocities)
        if len(differences) < _MOST_COMPARED:
            singles = {name: each.astype(np.float32) for name, each in inputs.items()}
            [exported] = session.run(["command"], singles)
            differences.append(np.abs((exported - commands[0]) / scale).max())
        return commands

    [motion] = play(scenario, Simulator(scenario), compared)
    largest = float(np.max(differences))
    if np.isnan(largest) or np.sort(differences)[-1 - _ODD_STEPS] > _COMMAND_TOLERANCE:
        raise HrlError(
            f"{path}: not written, as its commands differ from the controller's by {largest:.2g} "
            "of their range; use `policy.controller`"
        )
    _write(path, content)
    return Export(path, largest, score(scenario, motion).failure)


def export_network(pilot: Pilot, path: Path) -> Export:
    """Write a policy's network alone, and compare the two on 1,000 random observations."""
    _check_is_free(path)
    if not (policy := pilot.policy):
        raise InputError(f"--network: {pilot} has none; leave it out")
    own = pilot.own_scenario
    robot = load_scenario(own).robot if own else load_robot(policy.card.robot)
    content = network_model(policy, robot).SerializeToString()
    inputs = policy.card.observation_names
    observations = np.random.default_rng(0).uniform(-1, 1, (1000, len(inputs))).astype(np.float32)
    [actions] = _session(content).run(None, {"observation": observations})
    if not (difference := float(np.abs(actions - policy(observations)).max())) < _ACTION_TOLERANCE:
        raise HrlError(f"{path}: not written, as its actions differ by {difference:.2g}")
    _write(path, content)
    return Export(path, difference)


def _session(content: bytes) -> Any:
    # Its official builds report to their maker, unless they find this when they are loaded.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])


def _check_is_free(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path}: already exists; remove it, or choose another --out")


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; choose another --out") from None
