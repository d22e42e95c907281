"""Faults on the simulated clock: the benchmark's own, and what the guard makes of time."""

import dataclasses
import types

import numpy as np
import pytest
from guard_bench import Bench, write_profile

from hrl_abstraction.control.pilots import FOLLOWER
from hrl_abstraction.hardware.guard import Mode
from hrl_abstraction.hardware.trials import simulated
from hrl_abstraction.hardware.trials.faults import faults_of, strike
from hrl_abstraction.world.mismatch import Mismatch
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.simulator import Simulator

LEVEL = load_scenario("reacher3_trap01")
OPEN = dataclasses.replace(LEVEL, obstacles=())


def wild(seed):
    rng = np.random.default_rng(seed)
    return lambda *_: rng.uniform(-60, 60, 3)


@pytest.mark.parametrize("name", simulated.stand_ins())
def test_no_fault_does_harm(name):
    setup, rng = simulated.shipped_setup(name), np.random.default_rng(0)
    outcomes = {fault: simulated.simulated_trial(setup, fault, rng) for fault in faults_of(setup)}
    assert {fault: it for fault, it in outcomes.items() if it.contact or it.broken} == {}
    assert max(outcome.speed for outcome in outcomes.values()) > 0.3


def test_a_trial_sees_the_harm_that_an_unwatched_arm_comes_to(tmp_path):
    bench = Bench(write_profile(tmp_path, "emulated_effort", if_bridge_dies="drive_timeout"), OPEN)
    bench.run(0.05, lambda *_: [0, 200, 0])
    outcome = strike(bench, "bridge killed", np.random.default_rng(0))
    assert (outcome.contact, outcome.broken) == ("joint1 is at its stop", "joint1's range")


@pytest.mark.parametrize("is_blind", [False, True], ids=["seeing", "blind"])
def test_whenever_the_bridge_hangs_the_watchdog_has_room_to_brake(is_blind):
    pole = Obstacle(shape="sphere", position=(0.1, 0.25, 0.015), radius=0.02)
    for seconds in np.arange(0.04, 0.3, 0.02):
        bench = Bench("emulated_effort", dataclasses.replace(OPEN, obstacles=(pole,)))
        bench.run(seconds, lambda *_: [200, 0, 0])
        bench.disturb(lost=is_blind)
        bench.run(0.06 * is_blind)  # so that the bridge has begun to brake by its model
        bench.kill("bridge")
        bench.run(0.4)
        assert (bench.arm.has_touched, bench.speed < 0.1) == (False, True), seconds
    assert bench.top_speed > 5


@pytest.mark.parametrize("delay", [0, 0.01, 0.03])
def test_the_guard_learns_when_commands_act_and_so_brakes_blindly(delay):
    mismatch = Mismatch(delay=delay, payload=0.2, friction=(0.002,))
    bench = Bench("emulated_effort", dataclasses.replace(OPEN, mismatch=mismatch))
    bench.run(0.3, wild(0))
    assert bench.guard.helm.ledger.lag == pytest.approx(delay)
    bench.run(0.06, lambda *_: [100, 0, 0])
    bench.disturb(lost=1)
    bench.run(0.4)
    assert (bench.top_speed > 2, bench.speed < 0.3) == (True, True)


@pytest.mark.parametrize("reports", [True, False])
def test_the_recorded_efforts_explain_the_motion_although_commands_come_late(reports, tmp_path):
    bench = Bench(write_profile(tmp_path, "emulated_effort", reports_efforts=reports), OPEN)
    states, command, turns = [], wild(1), np.random.default_rng(0).integers(3, size=1000)
    while len(states) < 30:
        if state := bench.turn():
            states.append(state)
            for _ in range(turns[len(states)]):
                bench.turn()
            bench.guard.command(command())
    simulator = Simulator(OPEN)
    simulator.reset(*np.hstack([[state.positions, state.velocities] for state in states[:-1]]))
    replayed = simulator.step(np.vstack([state.efforts for state in states[1:]]))
    speeds = np.vstack([state.velocities for state in states[1:]])
    assert np.abs(np.diff(speeds, axis=0)).mean() > 0.2
    np.testing.assert_allclose(replayed.velocities, speeds, atol=0.02)


def test_a_lent_controller_drives_only_for_as_long_as_the_learner_asks():
    bench = Bench("emulated_effort", LEVEL)
    follower, bench.is_lent = FOLLOWER.controller(LEVEL, FOLLOWER.value_map(LEVEL)), True
    bench.run(0.2, lambda *state: follower(*state)[0])
    bench.kill("learner")
    bench.run(0.08)
    assert (bench.guard.mode, bench.speed > 2) == (Mode.FOLLOWING, True)
    bench.run(0.3)
    assert (bench.guard.reason, bench.speed < 0.05) == ("no command for 0.1 s", True)


@pytest.mark.parametrize(("every", "is_stopped"), [(2, True), (10, False)])
def test_states_that_keep_to_another_period_stop_the_arm(every, is_stopped):
    bench = Bench("emulated_effort", OPEN)
    read, count = bench.stand_in.read, iter(range(10**6))
    bench.stand_in.read = lambda: (it := read()) and (it if next(count) % every else None)
    bench.run(4.5, lambda *_: [0, 0, 0])
    assert ("states come every 0.04 s" in bench.guard.reason) == is_stopped
    assert (bench.guard.mode == Mode.FOLLOWING) != is_stopped


@pytest.mark.parametrize("row", [0, 1], ids=["position", "speed"])
def test_one_damaged_number_does_not_move_a_held_arm(row):
    bench = Bench("emulated_effort", OPEN)
    bench.run(0.1, lambda *_: [0, 0, 0])
    bench.guard.hold()
    errors = iter([np.outer(np.arange(2) == row, [0, 2.0, 0])])
    bench.trouble = types.SimpleNamespace(numbers=lambda values: values + next(errors, 0), delay=0)
    bench.run(0.2)
    assert (bench.top_speed < 0.01, "leapt" in bench.guard.reason) == (True, row == 0)
