"""Adapting behind the guard, and the guard on the fitted model, on a simulated clock."""

from dataclasses import replace

import numpy as np
import pytest
from guard_bench import Bench, write_profile

import hrl_abstraction as hrl
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.identification.excitation import Bounds, gentle_bounds
from hrl_abstraction.control.identification.probing import Probe
from hrl_abstraction.control.identification.unknowns import Unknowns
from hrl_abstraction.control.pilots import FOLLOWER
from hrl_abstraction.errors import InputError
from hrl_abstraction.hardware.setup import load_setup
from hrl_abstraction.world.mismatch import Mismatch
from hrl_abstraction.world.trajectory import score


class Guarded(Bench):
    """As a plant."""

    def reset(self, _starts):
        return self.next_state()

    def step(self, commands):
        self.guard.command(commands[0])
        return self.next_state()

    def hold(self):
        self.guard.hold()
        self.run(0.3)

    def next_state(self):
        while not (state := self.turn()):
            assert not self.guard.reason
        return state


@pytest.mark.parametrize(
    ("shipped", "changes", "name", "payload"),
    [
        ("emulated_falling", {"driver_adds_gravity": True, "rate": 200}, "arm7_table", 1.5),
        ("emulated_dynamixel", {}, "marrtino_servo_poles", 0.1),
    ],
)
def test_the_fit_finds_a_payload_and_the_guard_holds_it(tmp_path, shipped, changes, name, payload):
    mismatch = Mismatch(payload=payload, friction=0.015)
    scenario = replace(hrl.load_scenario(name), mismatch=mismatch, duration=2.0)
    profile = write_profile(tmp_path, shipped, **changes)
    bench = Guarded(profile, scenario)
    setup, probe = bench.setup, Probe(scenario, bench, is_guarded=True)
    bounds = gentle_bounds(scenario.robot, Bounds(setup.lower, setup.upper, setup.max_speed))
    probe.run(5, bounds, np.random.default_rng(0))
    assert probe.fault is None
    assert not bench.arm.has_touched
    assert probe.found.unknowns.payload(probe.found.values) == pytest.approx(payload, rel=0.25)

    fitted = scenario.with_fit(probe.fit)
    bench = Guarded(profile, fitted)
    [motion] = play(fitted, bench, FOLLOWER.controller(fitted, hrl.plan(fitted)))
    assert score(fitted, motion).failure is None
    bench.run(0.5)
    assert np.abs(bench.pose - motion.positions[-1]).max() < 0.01


def test_a_fit_in_doubt_drives_no_real_arm():
    scenario = hrl.load_scenario("reacher3_trap01")
    unknowns = Unknowns(scenario.robot)
    fit = unknowns.as_fit(np.zeros(len(unknowns.least)), 0.0)
    doubted = scenario.with_fit(fit.model_copy(update={"doubt": "joint0 hardly moved"}))
    with pytest.raises(InputError, match="may not drive a real arm, as joint0 hardly moved"):
        load_setup("emulated_effort", doubted)
