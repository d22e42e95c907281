"""An exported controller does what the original does, with nothing of this package."""

import ast
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from reference_arms import random_arm

import hrl_abstraction as hrl
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.cli.main import main
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.exported.arm import Arm, inverse
from hrl_abstraction.control.exported.models import controller_model
from hrl_abstraction.control.exported.tensors import Graph
from hrl_abstraction.control.identification.unknowns import Unknowns
from hrl_abstraction.control.pilots import FOLLOWER, pilot_and_scenario
from hrl_abstraction.experiments.reach import export
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.mismatch import Mismatch
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import score

STORED = Path(__file__).parents[1] / "data/format1"
PAGE = (Path(__file__).parents[2] / "docs/deployment.md").read_text()
IN_PYTHON, IN_ANOTHER_RUNTIME = re.findall(r"```python\n(.*?)```", PAGE, re.S)
ARMS = {
    "efforts": (STORED / "trained", None),
    "added to the follower": ("reacher3", "reacher3_trap01"),
    "imported": (STORED / "imported", None),
    "servo": (STORED / "servo", None),
    "follower": ("follower", "arm7_cage"),
    "servo follower": ("follower", "marrtino_servo_poles"),
}


def example(path):
    exec(IN_ANOTHER_RUNTIME, variables := {})
    return variables["Controller"](path)


def fitted(scenario, **changes):
    """With friction, a delay and heavier rotors, which the simulated arm then has too."""
    robot, unknowns = scenario.robot, Unknowns(scenario.robot)
    fit = unknowns.as_fit(np.zeros(len(unknowns.least)), 0.02)
    own = {"friction": tuple(0.015 * robot.effort_limit), "armature": tuple(1.2 * robot.armature)}
    return scenario.with_fit(fit.model_copy(update=own | changes))


def both_motions(pilot, scenario, folder):
    """With the page's class in the loop, and with the controller itself."""
    done = hrl.export(pilot, scenario, out=folder / "policy.onnx")
    exported = example(done.path)
    assert done.difference < 1e-3
    assert exported.about["drive"] == scenario.robot.drive
    controllers = lambda p, v: exported(p[0], v[0])[None], pilot.controller(scenario)
    return [play(scenario, Simulator(scenario), each)[0] for each in controllers]


def test_the_examples_need_what_they_say():
    nodes = list(ast.walk(ast.parse(IN_ANOTHER_RUNTIME)))
    imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    assert {node.names[0].name for node in imports} == {"json", "numpy", "onnxruntime"}
    exec(IN_PYTHON, variables := {})
    assert variables["efforts"].any()


@pytest.mark.parametrize("kind", ARMS)
def test_the_example_drives_an_arm_to_its_goal(kind, tmp_path):
    pilot, scenario = pilot_and_scenario(*ARMS[kind])
    exported, original = both_motions(pilot, scenario, tmp_path)
    assert score(scenario, exported).failure is None
    slack = 0.011 if "servo" in kind else 1e-4  # two counts
    np.testing.assert_allclose(exported.positions, original.positions, atol=slack)
    onnx.checker.check_model(tmp_path / "policy.onnx", full_check=True)


@pytest.mark.parametrize("kind", ["efforts", "imported", "servo follower"])
def test_the_example_drives_an_adapted_arm_to_its_goal(kind, tmp_path):
    pilot, scenario = pilot_and_scenario(*ARMS[kind])
    scenario = fitted(scenario)
    exported, original = both_motions(pilot, scenario, tmp_path)
    assert score(scenario, exported).failure is None
    slack = 0.02 if "servo" in kind else 2e-3
    np.testing.assert_allclose(exported.positions, original.positions, atol=slack)


def test_the_observer_is_exported_with_its_memory(tmp_path):
    pilot, scenario = pilot_and_scenario("observer", "reacher3_trap01")
    scenario = replace(scenario, mismatch=Mismatch(mass_scale=1.3, friction=0.01, delay=0.02))
    exported, original = both_motions(pilot, scenario, tmp_path)
    np.testing.assert_allclose(exported.positions, original.positions, atol=2e-3)


def tip_boxes(sides):
    rng = np.random.default_rng(0)
    centres, costs = rng.uniform(-0.3, 0.3, (50, 2)), rng.uniform(0, 3, 50)
    return ValueMap(("y", "x"), centres, np.broadcast_to(sides(rng), (50, 2)), 0.7**costs, costs)


@pytest.mark.parametrize(
    ("kind", "sides"),
    [
        *((kind, None) for kind in ARMS),
        ("efforts", lambda rng: [0.1, 0.03]),
        ("efforts", lambda rng: rng.uniform(0.02, 0.2, (50, 2))),
    ],
)
def test_it_agrees_far_from_the_route_and_on_any_map(kind, sides):
    pilot, scenario = pilot_and_scenario(*ARMS[kind])
    robot, route, rng = scenario.robot, pilot.value_map(scenario).route, np.random.default_rng(0)
    value_map = tip_boxes(sides) if sides else pilot.value_map(scenario)
    model, original = controller_model(pilot, scenario, value_map)
    exported = example(model.SerializeToString())
    for spread in np.geomspace(0.01, 1, 30):
        pose = rng.choice(route) + rng.normal(0, spread * robot.radian)
        speeds = rng.normal(0, spread * robot.speed_limit)
        gap = exported(pose, speeds) - original(pose, speeds)
        assert np.abs(gap / (1 if robot.profile.servo else robot.effort_limit)).max() < 1e-4
    assert np.isnan(exported(pose, np.append(speeds[1:], np.nan))).all()
    assert np.isnan(exported(np.append(pose[1:], np.nan), speeds)).all()


@pytest.mark.parametrize("kinds", ["P", "RRP", "RRrRRRrpr"])
def test_its_dynamics_are_the_kernels_on_any_arm(kinds, tmp_path):
    robot, graph = random_arm(tmp_path, kinds, seed=2), Graph()
    arm, joints, kinematics = Arm(robot), robot.joint_count, kinematics_of(robot)
    state = graph.input("state", [3, joints])
    efforts = arm.inverse_dynamics(state[0], state[1], state[2])
    rest = efforts - arm.inverse_dynamics(state[0], state[1])
    graph.output("tip", [3], arm.tip(state[0]))
    graph.output("efforts", [joints], efforts)
    graph.output("pushes", [joints], inverse(arm.inertia(state[0]), joints) @ rest)
    given = np.random.default_rng(0).normal(size=(3, joints))
    session = onnxruntime.InferenceSession(graph.model({}).SerializeToString())
    tip, efforts, pushes = session.run(None, {"state": given.astype("f4")})
    np.testing.assert_allclose(tip, kinematics.tips(given[:1])[0], atol=1e-5)
    np.testing.assert_allclose(efforts, kinematics.inverse_dynamics(*given[:, None])[0], atol=1e-3)
    np.testing.assert_allclose(pushes, given[2], atol=1e-2)


def test_what_a_graph_cannot_do_is_refused(tmp_path):
    scenario, out = hrl.load_scenario("reacher3_trap01"), tmp_path / "policy.onnx"
    moving = scenario.obstacles[0].model_copy(update={"velocity": (0.01, 0.0, 0.0)})
    for changed, message in [
        (replace(scenario, obstacles=(moving,)), "velocity: an export needs a scene that stands"),
        (fitted(scenario, doubt="a joint hardly moved"), "as a joint hardly moved"),
        (fitted(scenario, delay=5.0), "a graph predicts 120 at most"),
    ]:
        with pytest.raises(hrl.InputError, match=message):
            export.export_controller(FOLLOWER, changed, out)
    assert not out.exists()


def test_a_graph_that_differs_from_its_controller_is_not_written(tmp_path):
    pilot, scenario = pilot_and_scenario(*ARMS["efforts"])
    planned = pilot.value_map(scenario)

    class Steeper(type(planned)):
        def descent(self, points):
            cost, slope = super().descent(points)
            return cost, 2 * slope

    own = Steeper(*(getattr(planned, name) for name in planned.__dataclass_fields__))
    pilot = replace(pilot, method=replace(pilot.method, plan=lambda scenario: own))
    with pytest.raises(hrl.HrlError, match="not written, as its commands differ"):
        hrl.export(pilot, scenario, out=tmp_path / "policy.onnx")
    assert not any(tmp_path.iterdir())


def test_the_command_says_what_it_wrote(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    replace(hrl.load_scenario("reacher3_trap01"), duration=0.2).save("short")
    for line, status, words in [
        ("reacher3 --scenario reacher3_trap01", 0, "every 0.02 s for reacher3's efforts"),
        ("reacher3 --scenario reacher3_trap01", 2, "policy.onnx: already exists"),
        ("reacher3 --scenario short --out short.onnx", 1, "In simulation it fails"),
        ("reacher3 --out network.onnx", 0, "the network alone"),
        ("follower --out follower.onnx", 2, "name one with --scenario"),
        ("follower --network --out follower.onnx", 2, "follower has none"),
    ]:
        assert main(["export", *line.split()]) == status
        assert words in "".join(capsys.readouterr())
