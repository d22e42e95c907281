import math
from dataclasses import replace

import numpy as np
import pytest

from hrl_abstraction.abstraction.catalogue import plan
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.pilots import FOLLOWER, load_pilot
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.reach.throws import with_throw
from hrl_abstraction.world.goals.position import PositionGoal
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import score


@pytest.fixture(scope="module")
def cage():
    return replace(load_scenario("arm7_cage"), duration=4.0)


def run(scenario, controller, before_step=lambda step: None):
    """The motion, and the state after each step."""
    states = []

    def watched(positions, velocities):
        before_step(len(states))
        command = controller(positions, velocities)
        states.append(controller.status.state)
        return command

    return play(scenario, Simulator(scenario), watched)[0], states


def top_acceleration(motion):
    return np.abs(np.diff(motion.velocities, axis=0)).max() / motion.period


@pytest.mark.parametrize(
    ("name", "layout"), [("follower", "arm7_cage"), ("marrtino5", "marrtino5_poles2")]
)
def test_it_gives_way_to_balls_that_hit_an_arm_that_does_not_look(name, layout):
    pilot, scenario, hits = load_pilot(name), replace(load_scenario(layout), duration=3.0), 0
    for seed in range(3):
        thrown = with_throw(scenario, pilot, 0.3, seed)
        [motion] = play(thrown, Simulator(thrown), pilot.controller(thrown))
        assert score(thrown, motion).failure is None
        hits += "touches 'ball'" in str(score(thrown, run(thrown, pilot.controller(scenario))[0]))
    assert hits >= 2


def test_it_steps_aside_after_it_has_arrived_and_then_returns(cage):
    pose, velocity = cage.start, np.array([0, 0.4, 0])
    [tip] = cage.tips(pose[None])
    ball = Obstacle(shape="sphere", radius=0.05, position=tip - 1.5 * velocity, velocity=velocity)
    scenario = replace(cage, goal=cage.goal.moved_to(cage.robot, pose), obstacles=(ball,))
    controller = FOLLOWER.controller(scenario)
    motion, states = run(
        scenario, controller, lambda k: controller.set_obstacles(scenario.obstacles_at(k * 0.02))
    )
    assert score(scenario, motion).failure is None
    assert list(dict.fromkeys(states)) == ["reached", "giving way", "moving"]
    assert scenario.goal.errors(cage.robot, motion.positions).max() > 0.05


def test_it_follows_a_noisy_target_that_moves_without_stopping(cage):
    def place(seconds):
        turn = 1.25 * seconds
        return first.point + 0.08 * np.array([0 * turn, np.sin(turn), np.cos(turn) - 1]).T

    def send(step):
        if step % 5 in (0, 2, 4):  # 30 Hz
            point = place(step * 0.02) + rng.normal(0, 0.002, 3)
            controller.set_goal(first.at(cage.robot, point))

    first, rng = cage.goal.moved_to(cage.robot, cage.start), np.random.default_rng(0)
    controller = FOLLOWER.controller(scenario := replace(cage, goal=first))
    motion, _ = run(scenario, controller, send)
    tips = cage.tips(motion.positions)[25:]
    assert np.linalg.norm(tips - place(motion.times[25:]), axis=1).max() < 0.015
    assert np.linalg.norm(np.diff(tips, axis=0), axis=1).min() > 0.03 * motion.period


def test_a_scene_that_only_jitters_costs_no_time_and_no_smoothness(cage):
    def send(step):
        controller.set_obstacles([each.moved(rng.normal(0, 0.001, 3)) for each in cage.obstacles])
        controller.set_goal(cage.goal.at(cage.robot, cage.target + rng.normal(0, 0.001, 3)))

    scenario, rng = replace(cage, duration=2.0), np.random.default_rng(0)
    calm, controller = run(scenario, FOLLOWER.controller(cage))[0], FOLLOWER.controller(cage)
    noisy = run(scenario, controller, send)[0]
    assert score(scenario, noisy).time_to_target <= score(scenario, calm).time_to_target + 0.1
    assert top_acceleration(noisy) < 1.2 * top_acceleration(calm)


def test_it_turns_back_at_full_speed_without_a_jerk(cage):
    home = replace(cage, goal=cage.goal.moved_to(cage.robot, cage.start), duration=2.0)
    controller = FOLLOWER.controller(cage)
    motion, _ = run(home, controller, lambda step: step == 15 and controller.set_goal(home.goal))
    assert np.abs(motion.velocities[15]).max() > cage.robot.profile.cruise_speed
    assert score(home, motion).failure is None
    assert top_acceleration(motion) < 1.5 * cage.robot.profile.max_acceleration


def test_it_waits_at_a_blocked_goal_says_why_and_goes_on_when_that_is_free():
    def send(step):
        if step in (3, 60):
            causes.append(controller.status.cause)
            controller.set_obstacles([*scenario.obstacles, *[lid] * (step == 3)])

    scenario, causes = load_scenario("marrtino5_poles1"), []
    lid = Obstacle(name="lid", shape="sphere", radius=0.06, position=scenario.target)
    controller = FOLLOWER.controller(scenario)
    motion, states = run(scenario, controller, send)
    assert list(dict.fromkeys(states)) == ["moving", "blocked", "reached"]
    assert causes[1].startswith("target: is blocked")
    assert np.abs(motion.velocities[40:60]).max() < 0.01
    assert score(scenario, motion).failure is None


def test_a_held_arm_stays_still_until_it_is_released(cage):
    controller = FOLLOWER.controller(cage)
    orders = {10: lambda: controller.hold("a test"), 60: controller.release}
    motion, states = run(cage, controller, lambda step: orders.get(step, int)())
    assert set(states[10:60]) == {"held"}
    assert np.ptp(motion.positions[35:61], axis=0).max() < 1e-3
    assert score(cage, motion).failure is None


@pytest.mark.parametrize("on_trust", [False, True])
def test_with_a_planner_elsewhere_it_waits_for_a_map(cage, on_trust):
    controller, value_map = FOLLOWER.controller(cage, plans=False), plan(cage)
    motion, states = run(
        cage, controller, lambda k: k == 20 and controller.offer(value_map, on_trust)
    )
    assert states[:21] == ["planning"] * 20 + ["moving"]
    assert np.abs(motion.positions[:21] - cage.start).max() < 1e-3
    assert score(cage, motion).failure is None


def test_a_changing_scene_refuses_what_it_cannot_use(cage):
    controller = FOLLOWER.controller(cage)
    with pytest.raises(InputError, match="make_goal"):
        controller.set_goal([0.5, 0, 0.3])
    with pytest.raises(InputError, match="each an `Obstacle`"):
        controller.set_obstacles([{"shape": "sphere"}])
    with pytest.raises(InputError, match="seconds: is nan"):
        controller.set_obstacles([], math.nan)
    controller.set_obstacles([])
    with pytest.raises(InputError, match="a controller for each arm"):
        controller(np.zeros((2, 7)), np.zeros((2, 7)))
    with pytest.raises(InputError, match="NaN"):
        controller(cage.start, np.full(7, np.nan))


def test_lap_after_lap_no_spare_joint_drifts_to_its_stop(cage):
    def send(step):
        turn = step * math.tau / 50
        point = first.point + 0.05 * np.array([1 - np.cos(turn), np.sin(turn), 0])
        controller.set_goal(PositionGoal(point, 0.005))

    first = PositionGoal(cage.tips(cage.start[None])[0], 0.005)
    controller = FOLLOWER.controller(scenario := replace(cage, goal=first, duration=14.0))
    laps = run(scenario, controller, send)[0].positions[::50]
    drifts = np.linalg.norm(np.diff(laps, axis=0), axis=1)
    assert drifts[-1] < drifts[1] / 2
