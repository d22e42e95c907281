"""A plant that differs from its model, and methods that are not told how."""

from dataclasses import replace

import numpy as np
import pinocchio
import pytest

from hrl_abstraction.abstraction.catalogue import ABSTRACTIONS, Abstraction, plan
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.pilots import FOLLOWER
from hrl_abstraction.errors import InputError
from hrl_abstraction.hardware.emulated_arm import EmulatedArm
from hrl_abstraction.hardware.setup import load_setup
from hrl_abstraction.world.mismatch import Mismatch
from hrl_abstraction.world.models import pinocchio_model
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.simulator import Simulator


def test_each_arm_has_its_own_mass_friction_and_delay():
    changes = [
        Mismatch(),
        Mismatch(mass_scale=2, armature_scale=2),
        Mismatch(friction=0.25),
        Mismatch(delay=0.01),
        Mismatch(payload=1),
    ]
    simulator = Simulator(load_scenario("reacher3_trap01"), changes)
    simulator.reset(np.zeros((5, 3)))
    speeds = simulator.step(np.tile([100.0, 0, 0], (5, 1))).velocities[:, 0]
    # A 1 kg payload on levers of 0.31, 0.21 and 0.11 m, by the Sherman-Morrison formula.
    with_payload = 1 - 0.31**2 / (1 + 0.31**2 + 0.21**2 + 0.11**2)
    np.testing.assert_allclose(speeds / speeds[0], [1, 0.5, 0.5, 0.5, with_payload], rtol=0.12)
    assert speeds[4] / speeds[0] == pytest.approx(with_payload, rel=0.005)


def test_a_late_arm_is_held_with_its_true_weight_until_the_first_command_acts():
    scales = np.linspace(0.8, 1.4, 7)
    mismatch = Mismatch(payload=1.5, mass_scale=scales.tolist(), delay=0.02)
    scenario = replace(load_scenario("arm7_table"), mismatch=mismatch)
    model = pinocchio_model(scenario.robot)
    for joint, scale in enumerate(scales, start=1):
        model.inertias[joint].mass *= scale
    tip = model.frames[model.getFrameId("tip")].placement.translation
    model.inertias[7] += pinocchio.Inertia(1.5, tip, np.zeros((3, 3)))
    weight = pinocchio.computeGeneralizedGravity(model, model.createData(), scenario.start)
    plant = Simulator(scenario)
    plant.reset(scenario.start[None])
    held, falling = plant.step(np.zeros((1, 7))), plant.step(np.zeros((1, 7)))
    np.testing.assert_allclose(held.efforts[0], weight, atol=1e-6)
    assert np.abs(held.velocities).max() < 1e-9 < 0.1 < np.abs(falling.velocities).max()


def test_a_controller_sees_the_noise_and_the_trajectory_has_none():
    scenario = replace(load_scenario("ball_paper01"), mismatch=Mismatch(noise=0.01))
    seen = []

    def idle(positions, velocities):
        seen.append([positions[0] - scenario.start, velocities[0]])
        return np.zeros_like(positions)

    [motion] = play(scenario, Simulator(scenario), idle)
    assert (motion.positions == scenario.start).all()
    metres = 0.01 * scenario.robot.radian[0]
    expected = [metres, metres * np.sqrt(2) / scenario.control_period]
    np.testing.assert_allclose(np.std(seen, axis=(0, 2)), expected, rtol=0.2)


def test_a_stand_in_moves_as_the_simulator_does():
    mismatch = Mismatch(payload=2, armature_scale=(1, 2, 3), friction=0.02, delay=0.02)
    scenario = replace(load_scenario("reacher3_trap01"), mismatch=mismatch)
    setup, plant = load_setup("emulated_effort", scenario), Simulator(scenario)
    stand_in, efforts = EmulatedArm(setup, scenario.control_period), np.array([20.0, -10, 9])
    plant.reset(scenario.start[None])
    stand_in.take(setup.in_device_order(efforts * np.sign(setup.scale)))
    for _ in range(4):
        stand_in.step()
        state = plant.step(efforts[None])
    assert np.abs(state.velocities).min() > 0.05
    np.testing.assert_allclose(stand_in.data.qvel, state.velocities[0], rtol=1e-3)


def test_neither_a_planner_nor_a_controller_is_handed_it(monkeypatch):
    scenario = replace(load_scenario("ball_paper01"), mismatch=Mismatch(payload=1))
    monkeypatch.setitem(ABSTRACTIONS, "echo", Abstraction(lambda given: given, knows=""))
    assert plan(scenario, "echo").mismatch is None
    handed = []
    method = replace(FOLLOWER.method, steer=lambda given, _: handed.append(given))
    replace(FOLLOWER, method=method).controller(scenario)
    assert [each.mismatch for each in handed] == [None]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("friction: 2", "mismatch.friction: .*for 2% write 0.02"),
        ("mass_scale: 0", "mismatch.mass_scale: must be from 0.1 to 10"),
        ("armature_scale: [1, 1]", "mismatch.armature_scale: has 2 numbers; give 1 or 3"),
        ("delay: 20", "mismatch.delay: "),
        ("paylod: 1", "did you mean 'payload'"),
    ],
)
def test_a_slip_is_named(tmp_path, keys, message):
    text = load_scenario("reacher3_trap01").as_file().to_yaml()
    (tmp_path / "a.yaml").write_text(f"{text}mismatch: {{{keys}}}\n")
    with pytest.raises(InputError, match=f"a.yaml: .*{message}"):
        load_scenario(tmp_path / "a.yaml")
