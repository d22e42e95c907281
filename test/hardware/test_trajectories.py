"""The trajectories that are sent, and the stand-in for the controller that runs them."""

import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline

from hrl_abstraction.hardware.emulated_arm import EmulatedArm
from hrl_abstraction.hardware.setup import load_setup
from hrl_abstraction.hardware.trajectories import EmulatedTrajectories, Points, Ramps
from hrl_abstraction.world.drive import sag
from hrl_abstraction.world.scenario import load_scenario

SETUP = load_setup("emulated_trajectory", load_scenario("marrtino_servo_poles"))
TICK, ZERO, REACHING = 0.01, np.zeros(5), np.array([-1.2, 0.7, 0.5, 0.0, 0.0])


def run(controller, seconds):
    for _ in range(round(seconds / TICK)):
        controller.step()


def test_points_with_velocities_are_joined_by_cubics():
    times, (positions, speeds) = np.array([0, 0.3, 1]), np.random.default_rng(0).random((2, 3, 5))
    for time in np.linspace(0, 1, 11):
        expected = CubicHermiteSpline(times, positions, speeds)(time)
        np.testing.assert_allclose(Points(times, positions, speeds).at(time), expected)


@pytest.mark.parametrize(
    ("times", "last_speed", "lateness"),
    [([0.1, 0.1], 0, 0), ([0.1, 0.2], 1e-6, 0), ([0.1, 0.2], 0, 0.3)],
    ids=["times not rising", "not at rest", "ends in the past"],
)
def test_a_refused_trajectory_leaves_the_old_one_to_run_to_its_end(times, last_speed, lateness):
    controller = EmulatedTrajectories(arm := EmulatedArm(SETUP, TICK), TICK)
    assert controller.take(Points(np.array([1.0]), SETUP.readings_at(REACHING)[None]))
    run(controller, 0.5)
    np.testing.assert_allclose(arm.command, REACHING / 2)
    refused = Points(np.array(times), np.zeros((2, 5)), np.full((2, 5), last_speed))
    assert not controller.take(refused, lateness)
    run(controller, 1)
    np.testing.assert_allclose(arm.command, REACHING)


@pytest.mark.parametrize(("first", "is_held"), [(0, True), (1, False)])
def test_a_soft_arm_keeps_its_load_only_since_a_ramp_has_a_first_point(first, is_held):
    controller, ramps = EmulatedTrajectories(arm := EmulatedArm(SETUP, TICK), TICK), Ramps(SETUP)
    goal = REACHING + sag(SETUP.robot, REACHING[None])[0]
    for step in range(60):
        points = ramps.to(goal, arm.data.qpos.copy(), step * SETUP.period)
        assert controller.take(Points(points.times[first:], points.positions[first:]))
        run(controller, SETUP.period)
    assert (np.abs(arm.data.qpos - REACHING).max() < 0.002) == is_held


def test_ramps_join_up_keep_to_the_speed_limit_and_last_a_period():
    ramps, rng, now = Ramps(SETUP), np.random.default_rng(0), 0.0
    last = ramps.to(ZERO, ZERO, now)
    assert last.times.tolist() == [0, SETUP.period]
    for pause in rng.uniform(0, 2 * SETUP.period, 50):
        points = ramps.to(rng.uniform(-0.2, 0.2, 5), ZERO, now := now + pause)
        np.testing.assert_allclose(points.positions[0], last.at(pause), atol=1e-12)
        assert np.ptp(points.positions, axis=0).max() / points.times[1] <= 3 + 1e-9
        last = points


def test_an_arm_that_was_moved_meanwhile_does_not_leap_back():
    ramps = Ramps(SETUP)
    ramps.to(ZERO, ZERO, 0.0)
    points = ramps.to(ZERO, REACHING, 10.0)
    np.testing.assert_allclose(SETUP.positions_from(points.positions[0]), REACHING, atol=0.07)
    assert points.times[1] > 1.2 / 3 - 1e-9
