"""The follower on a 7-joint arm in furniture."""

from dataclasses import replace

import numpy as np
import pytest
from reference_arms import Reference, densely
from scipy.interpolate import CubicSpline

import hrl_abstraction as hrl
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.follower import Follower
from hrl_abstraction.control.kernels.curve import curve_through
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.scenes.furniture import KINDS
from hrl_abstraction.world.scenes.generator import GOALS, generate_scene
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import score


def follow(scenario):
    """The motion, and the commands as they were before the plant could clip them."""
    follower, commands = Follower(scenario, hrl.plan(scenario)), []

    def recorded(positions, velocities):
        commands.append(follower(positions, velocities))
        return commands[-1]

    [motion] = play(scenario, Simulator(scenario), recorded)
    assert score(scenario, motion).failure is None
    return motion, np.vstack(commands)


@pytest.mark.parametrize(("kind", "goal"), list(zip(KINDS, reversed(GOALS), strict=True)))
def test_it_gets_there_within_the_limits_and_without_a_stop(kind, goal):
    scenario = generate_scene(kind, "arm7", goal)
    robot, (motion, commands) = scenario.robot, follow(scenario)
    assert score(scenario, motion).time_to_target < 2.0
    assert (np.abs(motion.velocities) <= robot.speed_limit).all()
    assert (np.abs(commands) <= robot.effort_limit).all()
    assert not Reference(robot, scenario.obstacles).touches(densely(motion.positions, 0.005))
    to_ends = np.linalg.norm(motion.positions[:, None] - motion.positions[[0, -1]], axis=2)
    on_the_way = motion.velocities[to_ends.min(axis=1) > 0.1]
    assert np.linalg.norm(on_the_way, axis=1).min() > 0.3 * robot.profile.cruise_speed


def test_a_slow_arm_is_taken_up_to_its_speed_limit_and_no_further():
    scenario = hrl.load_scenario("arm7_shelf")
    slow = replace(scenario.robot, speed_limit=np.full(7, 0.6))
    motion, _ = follow(replace(scenario, robot=slow))
    assert 0.5 < np.abs(motion.velocities).max() <= 0.6


def test_a_weak_arm_slows_down_rather_than_run_out_of_effort():
    """Its first joint, which bears no weight, has a third of what it would like to use."""
    scenario = hrl.load_scenario("arm7_shelf")
    limits = scenario.robot.effort_limit.copy()
    limits[0] = np.abs(follow(scenario)[1][:, 0]).max() / 3
    _, commands = follow(replace(scenario, robot=replace(scenario.robot, effort_limit=limits)))
    assert (np.abs(commands) <= limits).all()
    # The feedback may use up its reserve for a moment, but the timing must not count on more.
    assert (np.abs(commands) > 0.99 * limits).sum() <= 2


def test_it_finds_its_way_from_starts_that_it_did_not_plan_for():
    scenario = hrl.load_scenario("arm7_cage")
    plant, starts = Simulator(scenario), scenario.moved_starts(8, 0.1, np.random.default_rng(0))
    motions = play(scenario, plant, Follower(scenario, hrl.plan(scenario)), plant.reset(starts))
    assert [score(scenario, motion).failure for motion in motions] == 8 * [None]


@pytest.mark.parametrize("count", [2, 3, 40])
def test_its_curve_is_the_natural_spline(count):
    knots = np.random.default_rng(count).normal(0, 0.1, (count, 4)).cumsum(axis=0)
    curve, places = curve_through(knots)
    breaks = np.append(0, np.linalg.norm(np.diff(knots, axis=0), axis=1).cumsum())
    spline = CubicSpline(breaks, knots, bc_type="natural")
    alongs = np.linspace(0, breaks[-1], places.shape[1])
    assert curve.step == pytest.approx(alongs[1])
    np.testing.assert_allclose(places, [spline(alongs, order) for order in range(3)], atol=1e-9)


def test_its_forecast_is_where_the_arm_then_goes():
    scenario = hrl.load_scenario("arm7_shelf")
    motion, _ = follow(scenario)
    follower = Follower(scenario, hrl.plan(scenario))
    seconds, poses, _ = follower.forecast(motion.positions[10], motion.velocities[10])
    went = [np.interp(motion.times[10] + seconds, motion.times, row) for row in motion.positions.T]
    assert np.ptp(poses, axis=0).max() > 1
    assert np.abs(np.transpose(went) - poses).max() < 0.1


@pytest.mark.parametrize("name", ["reacher3_trap01", "marrtino_servo_poles"])
def test_a_damaged_reading_gives_no_command_that_looks_sound(name):
    scenario = hrl.load_scenario(name)
    follower, rest = Follower(scenario, hrl.plan(scenario)), 0 * scenario.start
    assert np.isnan(follower(scenario.start + np.nan, rest)).all()
    assert np.isnan(follower(scenario.start, rest + np.nan)).all()
    with pytest.raises(InputError, match="give each a number for"):
        follower(scenario.start[1:], rest[1:])
