"""The guard against careless controllers and failing arms."""

import dataclasses
import types

import numpy as np
import pytest
from guard_bench import Bench, upright_profile, upright_scenario, write_profile

from hrl_abstraction.errors import HrlError
from hrl_abstraction.hardware.guard import Mode
from hrl_abstraction.hardware.paths import slowed, way_home
from hrl_abstraction.hardware.weighing import loads, weigh
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.drive import efforts_for
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import load_scenario

LEVEL, SERVO = load_scenario("reacher3_trap01"), load_scenario("marrtino_servo_poles")
OPEN = dataclasses.replace(LEVEL, obstacles=(), control_period=0.01)


@pytest.fixture
def moving():
    """An effort arm at 100 Hz that has got up to speed."""
    bench = Bench("emulated_effort", OPEN)
    bench.run(0.1, lambda *_: [50, 20, -20])
    assert bench.speed > 4
    return bench


def upright(folder, **changes):
    scenario = upright_scenario()
    bench = Bench(upright_profile(folder, **changes), scenario)
    bench.guard.move_along(np.array([scenario.start, scenario.start + 0.1]))
    bench.run(1.0)
    assert bench.guard.mode == Mode.HOLDING
    return bench


def distances(robot, obstacle, poses):
    floorless = dataclasses.replace(
        robot, profile=robot.profile.model_copy(update={"floor": False})
    )
    return Collider(floorless, [obstacle]).clearances(np.array(poses), 1.0)[:, 1]


def test_nothing_is_sent_before_the_first_command():
    bench = Bench("emulated_dynamixel", SERVO)
    bench.run(0.5)
    bench.guard.stop("asked for")
    bench.run(0.5)
    assert bench.guard.clear()
    bench.run(0.5)
    assert (bench.written, bench.guard.mode) == ([], Mode.IDLE)


def test_a_far_goal_is_approached_without_a_jump_and_within_the_limits(tmp_path):
    profile = write_profile(tmp_path, "emulated_dynamixel", {"max_speed": 1.0, "lower": -0.9})
    bench = Bench(profile, dataclasses.replace(SERVO, obstacles=()))
    bench.run(2.0, lambda *_: [-5, 0, 0, 0, 0])
    assert np.abs(np.diff([SERVO.start, *bench.written], axis=0)).max() <= 1.0 * 0.05 + 1e-9
    assert -0.9 < bench.pose[0] < -0.85


def test_effort_speed_and_position_are_clamped(tmp_path):
    bench = Bench(write_profile(tmp_path, "emulated_effort", {"max_speed": 3, "upper": 1.0}), OPEN)
    bench.run(1.5, lambda *_: [1e6, 0, 0])
    assert np.abs(bench.written).max() <= 200
    assert 2.5 < bench.top_speed < 3.05
    assert 0.95 < bench.pose[0] < 1.0
    assert bench.guard.mode == Mode.FOLLOWING


@pytest.mark.parametrize(
    ("profile", "scenario", "scale"),
    [("emulated_effort", LEVEL, 200), ("emulated_dynamixel", SERVO, 2)],
    ids=["effort", "servo"],
)
def test_a_reckless_controller_touches_nothing(profile, scenario, scale):
    bench, rng = Bench(profile, scenario), np.random.default_rng(0)
    for _ in range(5):
        command = rng.uniform(-scale, scale, len(scenario.start))
        bench.run(1.0, lambda *_, command=command: command)
    assert bench.guard.helm.counts["braked"] > 0
    assert bench.guard.mode == Mode.FOLLOWING
    assert bench.top_speed > 2
    assert not bench.arm.has_touched


def test_a_wide_margin_is_kept_although_the_base_is_nearer_to_the_floor(tmp_path):
    ball = Obstacle(shape="sphere", position=(0.33, 0, 0.42), radius=0.03)
    scenario = dataclasses.replace(SERVO, obstacles=(ball,))
    bench = Bench(write_profile(tmp_path, "emulated_dynamixel", margin=0.12), scenario)
    bench.run(2.0, lambda *_: [0, 0.8, 0, 0, 0])
    assert 0.11 < distances(scenario.robot, ball, bench.poses).min() < 0.15


def test_the_way_home_keeps_a_wide_margin(tmp_path):
    ball = Obstacle(shape="sphere", position=(0.33, 0.2, 0.015), radius=0.02)
    scenario, away = dataclasses.replace(OPEN, obstacles=(ball,)), np.array([1.2, 0, 0])
    setup = Bench(write_profile(tmp_path, "emulated_effort", margin=0.1), scenario).setup
    poses = slowed(way_home(setup, scenario, away), setup.homing_speed, setup.period)
    assert distances(scenario.robot, ball, poses).min() >= 0.1


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (lambda guard: None, "no command for 0.1 s"),
        (lambda guard: guard.command(np.array([0, np.nan, 0])), "NaN"),
        (lambda guard: guard.command(np.ones(3), age=0.11), "0.11 s old"),
        (lambda guard: guard.stop("asked for"), "asked for"),
    ],
    ids=["silence", "NaN", "stale", "stop"],
)
def test_a_fault_latches_a_stop_until_it_is_cleared(moving, fault, reason):
    fault(moving.guard)
    moving.run(0.2)
    assert reason in moving.guard.reason
    assert moving.speed < 0.1
    stopped_at = moving.pose
    moving.run(0.5, lambda *_: [50, 0, 0])
    assert moving.guard.clear()
    moving.run(0.5)
    np.testing.assert_allclose(moving.pose, stopped_at, atol=0.01)
    moving.run(0.1, lambda *_: [50, 0, 0])
    assert moving.speed > 4


def test_a_hold_that_is_asked_for_is_no_fault(moving):
    moving.guard.hold()
    moving.run(1.0)
    assert (moving.guard.mode, moving.speed < 0.01) == (Mode.HOLDING, True)


def test_a_slow_arm_gets_three_periods():
    bench = Bench("emulated_dynamixel", SERVO)
    bench.run(0.1, lambda *_: SERVO.start)
    bench.run(0.14)
    assert bench.guard.mode == Mode.FOLLOWING
    bench.run(0.02)
    assert bench.guard.reason == "no command for 0.15 s"


def test_without_states_the_arm_is_braked_by_the_model_and_cannot_be_cleared(moving):
    moving.disturb(lost=1)
    moving.run(0.11)
    assert "no joint state" in moving.guard.reason
    moving.run(0.1)
    assert moving.speed < 0.05
    assert not moving.written[-1].any()
    assert not moving.guard.clear()
    moving.trouble = None
    moving.run(0.3)
    assert (moving.guard.mode, moving.speed < 0.02) == (Mode.STOPPED, True)


def test_a_leap_in_a_reading_stops_the_arm_and_does_not_drag_it(moving):
    misread = np.array([[0, -1.0, 0], [0, 0, 0]])
    moving.trouble = types.SimpleNamespace(numbers=lambda values: values + misread, delay=0)
    before = moving.pose
    moving.run(1.0)
    assert "joint1 leapt" in moving.guard.reason
    assert abs(moving.pose[1] - before[1]) < 0.1


def test_a_stop_holds_an_arm_that_is_heavier_than_its_model(tmp_path):
    bench = upright(tmp_path)
    bench.arm.model.body_mass[:] *= 1.1
    bench.guard.stop("asked for")
    stopped_at = bench.pose
    bench.run(3.0)
    np.testing.assert_allclose(bench.pose, stopped_at, atol=0.03)


@pytest.mark.parametrize("action", ["zero_effort", "gravity_effort", "drive_timeout"])
def test_without_states_the_safe_action_takes_over(action, tmp_path):
    bench = upright(tmp_path, safe_action=action, if_bridge_dies="drive_timeout")
    bench.run(0.5)
    before = bench.pose
    bench.disturb(lost=1)
    bench.run(0.15)
    count = len(bench.written)
    bench.run(0.2)
    assert (np.abs(bench.pose - before).max() > 0.1) == (action == "zero_effort")
    assert (len(bench.written) == count) == (action == "drive_timeout")


@pytest.mark.parametrize("action", ["zero_effort", "gravity_effort"])
def test_gravity_is_not_added_to_that_of_a_driver(action, tmp_path):
    bench = upright(tmp_path, driver_adds_gravity=True, safe_action=action)
    robot, before, rest = bench.setup.robot, bench.pose, np.zeros((1, 5))
    bench.run(0.5, lambda poses, _: efforts_for(robot, poses, rest, rest)[0])
    bench.guard.stop("asked for")
    bench.run(0.5)
    assert np.abs(bench.written[-1]).max() < 0.01
    bench.disturb(lost=1)
    bench.run(0.5)
    np.testing.assert_allclose(bench.pose, before, atol=0.02)
    assert not bench.written[-1].any()


@pytest.mark.parametrize("friction", [0, 0.1])
@pytest.mark.parametrize("adds", [True, False])
def test_weighing_finds_who_holds_the_arm_and_barely_disturbs_it(adds, friction, tmp_path):
    scenario = upright_scenario()
    bench = Bench(upright_profile(tmp_path, driver_adds_gravity=adds), scenario)
    bench.guard.helm.drivers_share = float(not adds)  # as a wrong profile has it
    bench.arm.model.dof_frictionloss[:] = friction
    nudge = 0.15 * np.eye(5)[loads(bench.setup, scenario.start).argmax()]

    def turn():
        assert bench.guard.mode != Mode.STOPPED, bench.guard.reason
        return bench.turn()

    assert (
        weigh(bench.setup, bench.guard, scenario.start + np.array([0 * nudge, nudge]), turn) == adds
    )
    assert np.abs(bench.poses - scenario.start - nudge / 2).max() < 0.15


@pytest.mark.parametrize("action", ["keep_goal", "torque_off"])
def test_servos_are_switched_off_only_if_the_profile_says_so(action, tmp_path):
    bench = Bench(write_profile(tmp_path, "emulated_dynamixel", safe_action=action), SERVO)
    bench.run(0.2, lambda *_: SERVO.start)
    bench.disturb(lost=1)
    bench.run(0.3)
    torques = bench.stand_in.column(bench.stand_in.MAKE.TORQUE)
    assert (torques == (action == "keep_goal")).all()


def test_homing_goes_slowly_round_an_obstacle():
    away = np.array([1.2, 0.0, 0.0])
    assert LEVEL.collider.touches(np.array([[away, LEVEL.start]]))[0]
    bench = Bench("emulated_effort", dataclasses.replace(LEVEL, start=away))
    bench.guard.move_along(way_home(bench.setup, LEVEL, away))
    bench.run(8.0, lambda *_: [200, 200, 200])  # commands are ignored on the way
    poses = np.array(bench.poses)
    arrival = np.abs(poses - LEVEL.start).max(axis=1).argmin()
    assert np.abs(poses[arrival] - LEVEL.start).max() < 0.011
    assert np.abs(np.diff(poses[:arrival], axis=0)).max() / 0.01 < 1.2 * 1.0
    assert not bench.arm.has_touched


@pytest.mark.parametrize(
    ("profile", "scenario", "idle", "push"),
    [
        ("emulated_effort", OPEN, [5, 0, 0], [50, 0, 0]),
        ("emulated_dynamixel", SERVO, SERVO.start + 0.02, [-1, 0, 0, 0, 0]),
    ],
    ids=["effort", "servo"],
)
def test_an_arm_that_does_not_answer_is_stopped(profile, scenario, idle, push):
    bench = Bench(profile, scenario)
    bench.arm.take = lambda values: None
    bench.run(2.0, lambda *_: idle)  # too little to overcome friction
    assert bench.guard.mode == Mode.FOLLOWING
    bench.run(1.2, lambda *_: push)
    assert "does not answer its commands" in bench.guard.reason


def test_an_arm_whose_states_come_late_is_braked_calmly_and_homes_afterwards():
    bench = Bench("emulated_effort", OPEN)
    bench.guard.move_along(np.array([OPEN.start, OPEN.start + 1]))
    bench.run(0.3)
    bench.disturb(delay=0.04)
    bench.run(0.5)
    assert bench.speed < 0.01
    assert np.abs(bench.written[-20:]).max() < 1
    bench.trouble = None
    bench.run(2.0)
    assert bench.guard.mode == Mode.HOLDING, bench.guard.reason


def test_homing_a_blocked_arm_stops_it():
    bench = Bench("emulated_effort", OPEN)
    bench.arm.model.dof_frictionloss[1] = 1e4
    bench.guard.move_along(np.array([OPEN.start, OPEN.start + 1]))
    bench.run(1.0)
    assert "joint1 is 0.2" in bench.guard.reason


@pytest.mark.parametrize(
    ("profile", "scenario", "shove", "reason"),
    [
        ("emulated_effort", LEVEL, [900, 0, 0], "touches obstacles["),
        ("emulated_effort", OPEN, [0, 0, 260], "joint2 is at its stop"),
        ("emulated_dynamixel", SERVO, [0, 1.6, 0, 0, 0], "joint1 is at its stop"),
    ],
    ids=["obstacle", "stop", "servo"],
)
def test_a_contact_stops_the_arm_and_it_backs_out_slowly(profile, scenario, shove, reason):
    bench = Bench(profile, scenario)
    bench.arm.data.qfrc_applied[:] = shove
    for _ in range(2000):
        bench.run(0.005, lambda poses, _: poses[0] * (scenario is SERVO))
        if bench.guard.reason:
            break
    assert reason in bench.guard.reason
    bench.arm.data.qfrc_applied[:] = 0
    bench.run(1.5)
    assert bench.guard.clear()
    bench.guard.move_along(way_home(bench.setup, scenario, bench.pose))
    bench.top_speed = 0
    bench.run(8.0)
    assert bench.guard.mode == Mode.HOLDING, bench.guard.reason
    np.testing.assert_allclose(bench.pose, scenario.start, atol=0.02)
    assert bench.top_speed < 1.5 * bench.setup.homing_speed.max()


def test_an_arm_in_contact_follows_no_command_but_can_go_home():
    ball = Obstacle(shape="sphere", position=(0.17, 0.22, 0.015), radius=0.02)
    scenario = dataclasses.replace(OPEN, obstacles=(ball,))
    bench = Bench("emulated_effort", dataclasses.replace(OPEN, start=np.array([0.85, 0, 0])))
    bench.guard.collider = scenario.collider
    bench.run(0.1)
    assert (bench.guard.mode, bench.written) == (Mode.IDLE, [])
    bench.run(0.1, lambda *_: [-200, 0, 0])
    assert "touches obstacles[0]" in bench.guard.reason
    assert bench.top_speed < 0.1
    assert bench.guard.clear()
    bench.guard.move_along(way_home(bench.setup, scenario, bench.pose))
    bench.run(4.0)
    np.testing.assert_allclose(bench.pose, OPEN.start, atol=0.02)


def test_there_is_no_way_home_into_an_obstacle():
    ball = Obstacle(shape="sphere", position=(0.2, 0, 0.015), radius=0.02)
    scenario = dataclasses.replace(OPEN, obstacles=(ball,))
    with pytest.raises(HrlError, match="contact"):
        way_home(Bench("emulated_effort", OPEN).setup, scenario, np.ones(3))


def test_a_slowed_path_keeps_its_ends_and_its_speed_limits():
    path, limits = np.array([[0.0, 0], [1, 0.2], [1, 0.2], [0.5, -1]]), np.array([0.5, 0.25])
    poses = slowed(path, limits, 0.05)
    np.testing.assert_allclose(poses[[0, -1]], path[[0, -1]])
    assert (np.abs(np.diff(poses, axis=0)) <= limits * 0.05 + 1e-12).all()
