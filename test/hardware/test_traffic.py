"""The guard in scenes that are streamed at 30 Hz with noise, judged by the true ones."""

import dataclasses
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from guard_bench import Bench

from hrl_abstraction.control.pilots import FOLLOWER
from hrl_abstraction.errors import InputError
from hrl_abstraction.hardware.guard import Mode
from hrl_abstraction.hardware.homing import Homing
from hrl_abstraction.hardware.trials.simulated import shipped_setup
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import load_scenario

OPEN = dataclasses.replace(load_scenario("reacher3_trap01"), obstacles=())


def ball(meets, seconds, velocity, radius=0.02):
    position = np.array(meets) - seconds * np.array(velocity)
    keys = {"position": position.tolist(), "velocity": list(velocity), "radius": radius}
    return Obstacle(name="ball", shape="sphere", **keys)


def stream(bench, obstacles, seconds, noise=0.001, listener=None, seed=0):
    """Returns whether the arm truly touched anything."""
    rng, poses, times, due = np.random.default_rng(seed), [], [], 0.0
    began = bench.clock()
    while (now := bench.clock() - began) < seconds:
        if now >= due:
            due += 1 / 30
            seen = [each.at(now).moved(rng.normal(0, noise, 3)) for each in obstacles]
            bench.show(*seen)
            if listener:
                listener.set_obstacles(seen, now)
        poses.append(bench.pose)
        times.append(now)
        bench.turn()
    truth = dataclasses.replace(bench.setup.scenario, obstacles=tuple(obstacles))
    return bool(truth.touches(np.array(poses)[None], np.array(times))[0])


@pytest.mark.parametrize("foresees", [True, False])
def test_the_arm_is_kept_from_where_a_ball_is_about_to_be(foresees):
    bench, falling = Bench("emulated_effort", OPEN), ball((0.2, 0.2, 0.015), 0.58, (0, 0, -0.6))
    if not foresees:
        bench.show = lambda *seen: setattr(
            bench.guard, "collider", dataclasses.replace(OPEN, obstacles=seen).collider
        )
    bench.controller = lambda *_: np.array([[60.0 * (0.4 < bench.clock() < 0.8), 0, 0]])
    assert stream(bench, [falling], 1.0) != foresees


@pytest.mark.parametrize("aside", [0.015, -0.034], ids=["crossing its way", "from a near miss"])
def test_an_arm_is_free_to_get_away_from_a_ball(aside):
    ahead = ball((0.25, aside, 0.015), 0.7, (0, 0, -0.3))
    benches = [Bench("emulated_effort", OPEN) for _ in range(2)]
    for bench, obstacles in zip(benches, ([ahead], []), strict=True):
        bench.controller = lambda *_, it=bench: np.array([[10.0 * (it.clock() > 0.35), 0, 0]])
        assert not stream(bench, obstacles, 0.7, noise=0.0002)
    assert benches[0].pose[0] == benches[1].pose[0] > 0.3


@pytest.mark.parametrize("name", ["emulated_falling", "emulated_trajectory"])
def test_the_follower_gives_way_under_the_guard_and_returns(name):
    scenario = shipped_setup(name).scenario
    bench, follower = Bench(name, scenario), FOLLOWER.controller(scenario)
    bench.run(2.5, lambda *state: follower(*state)[0])
    hand = kinematics_of(scenario.robot).tips(bench.pose[None])[0]
    thrown, there = ball(hand, 1.5, (0.1, 0.28, 0), 0.03), len(bench.poses)
    touched = stream(bench, [*scenario.obstacles, thrown], 4.0, listener=follower)
    assert (touched, bench.guard.mode) == (False, Mode.FOLLOWING), bench.guard.reason
    is_met = scenario.goal.is_met(scenario.robot, np.array(bench.poses[there:]))
    assert (is_met[0], is_met.all(), is_met[-1]) == (True, False, True)


def test_noise_latches_no_stop_and_a_true_contact_does():
    bench, near = Bench("emulated_effort", OPEN), ball((0.25, 0.036, 0.015), 0, (0, 0, 0))
    contacts, turn = [], bench.turn
    bench.turn = lambda: (state := turn()) and contacts.append(state.contacts[0])
    bench.controller = lambda *_: np.zeros((1, 3))
    assert not stream(bench, [near], 3.0, noise=0.004)
    assert (any(contacts), bench.guard.mode) == (True, Mode.FOLLOWING)
    assert stream(bench, [ball((0.25, 0.036, 0.015), 0, (0, -0.1, 0))], 0.5)
    assert "touches 'ball'" in bench.guard.reason


def test_homing_goes_round_what_comes_into_its_way_in_a_stream():
    away, pole = np.array([1.5, 0, 0]), ball((0.25, 0.17, 0.015), 0, (0, 0, 0))
    bench = Bench("emulated_effort", dataclasses.replace(OPEN, start=away))
    with ThreadPoolExecutor(1) as worker:
        homing = Homing(bench.setup, bench.guard, worker)
        for step in range(200):
            scene = dataclasses.replace(OPEN, obstacles=(pole.at(0),) * (step > 5))
            assert not stream(bench, scene.obstacles, 0.03, seed=step)
            if homing.advance(scene):
                break
            worker.submit(int).result()  # so that no search takes simulated time
    np.testing.assert_allclose(bench.pose, OPEN.start, atol=0.02)


def test_a_slow_move_that_the_guard_holds_back_waits_and_does_not_blame_the_arm():
    bench = Bench("emulated_effort", OPEN)
    bench.show(ball((0.25, 0.17, 0.015), 0, (0, 0, 0)).at(0))
    bench.guard.move_along(np.array([OPEN.start, [1.5, 0, 0]]))
    bench.run(2.0)
    assert (bench.guard.mode, bench.guard.seconds_held_back > 1) == (Mode.HOMING, True)
    bench.run(3.5)
    assert "the scene leaves a slow move no room" in bench.guard.reason


def test_a_velocity_in_a_real_arms_scenario_is_refused():
    moving = dataclasses.replace(OPEN, obstacles=(ball((0, 0.3, 0), 1, (0, 0.1, 0)),))
    with pytest.raises(InputError, match=r"obstacles\[0\].velocity: only the simulator"):
        Bench("emulated_effort", moving)
