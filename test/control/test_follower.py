"""The follower on a 7-joint arm in furniture."""

from dataclasses import replace

import numpy as np
import pytest
from reference_arms import Reference, densely

import hrl_abstraction as hrl
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.follower import Follower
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
