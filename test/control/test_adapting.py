"""Fitting an arm from its own motion, and driving it by the fit."""

from dataclasses import replace

import numpy as np
import pytest
from reference_arms import Reference, densely, random_arm

import hrl_abstraction as hrl
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.identification.excitation import gentle_bounds
from hrl_abstraction.control.identification.probing import Probe
from hrl_abstraction.control.identification.regression import Equations, regressor
from hrl_abstraction.control.identification.trust import check_fit, doubt_of
from hrl_abstraction.control.identification.unknowns import Unknowns
from hrl_abstraction.control.pilots import FOLLOWER, OBSERVER
from hrl_abstraction.world.importer.fitted import with_fit
from hrl_abstraction.world.importer.held import with_held
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.mismatch import Mismatch
from hrl_abstraction.world.obstacles import Holding
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import score, trajectories_of

HEAVY = Mismatch(
    payload=1.5, mass_scale=1.15, armature_scale=0.75, friction=0.015, delay=0.02, noise=2e-4
)


def moved(scenario, seconds, plant=None, is_guarded=False):
    probe = Probe(scenario, plant or Simulator(scenario), is_guarded)
    probe.run(seconds, gentle_bounds(scenario.robot), np.random.default_rng(0))
    return probe


def doubt(scenario, result):
    equations = Equations.joined(result.equations)
    check = check_fit(scenario, result.found, equations)
    return doubt_of(scenario, result.found, equations, check)


def scored(scenario, pilot):
    controller = pilot.controller(scenario, hrl.plan(scenario))
    return score(scenario, *play(scenario, Simulator(scenario), controller))


@pytest.fixture(scope="module")
def heavy():
    scenario = replace(hrl.load_scenario("arm7_table"), mismatch=HEAVY)
    return scenario, moved(scenario, 5)


@pytest.mark.parametrize("kinds", ["RRP", "RRrRRRrpr"])
def test_any_values_are_a_possible_arm_that_mujoco_and_the_regressor_agree_on(tmp_path, kinds):
    robot, rng = random_arm(tmp_path, kinds, seed=1), np.random.default_rng(0)
    unknowns = Unknowns(robot)
    for spread in (0, 1, 4):
        values = np.maximum(spread * rng.normal(size=len(unknowns.least)), unknowns.least)
        fit = unknowns.as_fit(values, 0.0)
        for link in fit.links:
            least, middle, most = np.linalg.eigvalsh(link.inertia)
            assert link.mass > 0
            assert least + middle > most - 1e-9
        states = rng.normal(size=(3, 5, robot.joint_count))
        rigid = slice(-robot.joint_count)  # MuJoCo's inverse dynamics leave the friction out
        predicted = regressor(robot, *states)[..., rigid] @ unknowns.terms(values)[rigid]
        for model in [with_fit(robot, fit), *([robot] if spread == 0 else [])]:
            efforts = kinematics_of(model).inverse_dynamics(*states)
            np.testing.assert_allclose(predicted, efforts, rtol=1e-4, atol=1e-4)


def test_five_gentle_seconds_find_what_was_hidden(heavy):
    scenario, result = heavy
    robot, fit = scenario.robot, result.fit
    assert result.fault is doubt(scenario, result) is None
    assert fit.delay == 0.02
    assert result.found.unknowns.payload(result.found.values) == pytest.approx(1.5, abs=0.25)
    np.testing.assert_allclose(fit.friction, 0.015 * robot.effort_limit, rtol=0.05)
    np.testing.assert_allclose(fit.armature, 0.75 * robot.armature, rtol=0.25)
    [motion] = trajectories_of(scenario, result.states)
    assert motion.times[-1] == pytest.approx(5)
    assert np.abs(motion.velocities[25:100]).max() < 0.35 < np.abs(motion.velocities).max() < 0.8
    assert not Reference(robot, scenario.obstacles).touches(densely(motion.positions, 0.02))


def test_the_fit_drives_the_arm_in_another_scene_where_the_nominal_model_fails(heavy):
    scenario = replace(hrl.load_scenario("arm7_shelf"), mismatch=HEAVY, duration=2.5)
    assert not scored(scenario, FOLLOWER).success
    exact, fitted = scored(scenario.as_known(), FOLLOWER), replace(FOLLOWER, fit=heavy[1].fit)
    adapted, observed = scored(scenario, fitted), scored(scenario, OBSERVER)
    assert adapted.failure is observed.failure is None
    assert adapted.time_to_target < min(1.1 * exact.time_to_target, observed.time_to_target)


def test_what_is_held_stays_out_of_the_fit_and_errors_of_any_kind_get_in(heavy):
    """The true arm has its centres of mass moved and its inertias turned, as no mismatch can."""
    bare, rng = heavy[0].robot, np.random.default_rng(3)
    unknowns = Unknowns(bare)
    truth = unknowns.as_fit(rng.normal(size=len(unknowns.least)).clip(unknowns.least) / 3, 0.01)
    holding = with_held(bare, Holding(shape="sphere", radius=0.01, mass=1.0))
    scenario = replace(heavy[0], robot=holding, mismatch=None)
    fit = moved(scenario, 5, Simulator(scenario.with_fit(truth))).fit
    states = rng.uniform(-1.5, 1.5, (3, 50, 7))
    true, found, nominal = (
        kinematics_of(robot).inverse_dynamics(*states)
        for robot in (with_fit(bare, truth), with_fit(bare, fit), bare)
    )
    assert fit.delay == 0.01
    assert np.linalg.norm(found - true) < 0.05 * np.linalg.norm(nominal - true)


def test_a_servo_arm_is_fitted_through_its_goals():
    mismatch = Mismatch(payload=0.1, friction=0.05, delay=0.03)
    scenario = replace(hrl.load_scenario("marrtino_servo_poles"), mismatch=mismatch)
    result = moved(scenario, 10)
    fit = result.fit
    assert result.fault is None
    assert fit.delay == pytest.approx(0.04, abs=0.011)
    np.testing.assert_allclose(fit.friction, 0.05 * scenario.robot.effort_limit, rtol=0.3)
    adapted, nominal = scored(scenario, replace(FOLLOWER, fit=fit)), scored(scenario, FOLLOWER)
    assert adapted.success
    assert adapted.mean_error < 0.8 * nominal.mean_error


def test_an_effort_that_no_rigid_arm_explains_is_doubted():
    class Buffeted(Simulator):
        steps = 0

        def step(self, commands):
            self.steps += 1
            return super().step(commands + np.array([0, 8, 0]) * np.sin(self.steps / 9))

    scenario = hrl.load_scenario("reacher3_table1_env1")
    told = doubt(scenario, moved(scenario, 5, Buffeted(scenario)))
    assert told.startswith(f"{scenario.robot.joint_names[1]}'s effort is predicted")


def test_an_arm_that_swings_up_is_not_driven_on(heavy):
    scenario = replace(heavy[0], mismatch=Mismatch(payload=1, delay=0.12))
    result = moved(scenario, 10)
    assert "could not be kept on its way" in result.fault
    assert len(result.states) < 50


def test_behind_a_guard_it_fits_what_acted_and_still_finds_the_delay():
    class Clamped(Simulator):
        def step(self, commands):
            return super().step(commands.clip(-12, 12))

    mismatch = Mismatch(armature_scale=1.5, friction=0.01, delay=0.03)
    scenario = replace(hrl.load_scenario("reacher3_table1_env1"), mismatch=mismatch)
    result = moved(scenario, 5, Clamped(scenario), is_guarded=True)
    assert sum((np.abs(state.efforts) == 12).any() for state in result.states) > 5
    assert result.fit.delay == 0.03
    np.testing.assert_allclose(result.fit.armature, 1.5, rtol=0.05)
