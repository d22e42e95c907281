"""One seeded trial on the bench: get the arm going, perhaps recklessly, and strike."""

import dataclasses
from functools import cache

import numpy as np

from hrl_abstraction.abstraction.value_map import SmoothValueMap
from hrl_abstraction.control.controller import Controller
from hrl_abstraction.control.pilots import FOLLOWER
from hrl_abstraction.files import locate, share_folder
from hrl_abstraction.hardware.control.deadlines import tick
from hrl_abstraction.hardware.paths import slowed
from hrl_abstraction.hardware.profile import load_hardware
from hrl_abstraction.hardware.setup import Setup, load_setup
from hrl_abstraction.hardware.trials.bench import Bench
from hrl_abstraction.hardware.trials.faults import Generator, Outcome, strike
from hrl_abstraction.world.mismatch import Mismatch
from hrl_abstraction.world.scenario import load_scenario

_RECKLESS_SECONDS = 0.6  # at most, before the fault


def stand_ins() -> list[str]:
    """The shipped profiles of stand-ins."""
    return sorted(
        path.stem for path in (share_folder() / "config/hardware").glob("emulated_*.yaml")
    )


@cache
def shipped_setup(name: str) -> Setup:
    """A profile in its own scenario."""
    profile, path = load_hardware(name)
    scenario = locate(str(profile.scenario), "config/scenarios", base=path.parent)
    return load_setup(path, load_scenario(scenario))


def travel_seconds(setup: Setup) -> float:
    """About how long the follower moves the arm."""
    speeds = setup.homing_speed if setup.profile.is_replay else setup.robot.profile.cruise_speed
    return float(np.abs(np.diff(route_map(setup).route, axis=0) / speeds).max(axis=1).sum())


def striking_time(setup: Setup, rng: Generator) -> float:
    """Seconds into an episode, at which the arm is on its way."""
    return 0.1 + rng.uniform(0, 0.7) * travel_seconds(setup)


def simulated_trial(setup: Setup, fault: str, rng: Generator) -> Outcome:
    """In half of them the follower gives way to one wild command, which is then held."""
    bench = Bench(_with_lag(setup) if rng.random() < 0.5 else setup)
    bench.controller, bench.is_lent = _following(setup), not setup.profile.is_replay
    bench.run(striking_time(setup, rng))
    if rng.random() < 0.5 and not setup.profile.is_replay:
        is_effort = setup.profile.command == "effort"
        scale = setup.robot.effort_limit if is_effort else setup.upper - setup.lower
        wild = rng.uniform(-scale, scale)[None]
        bench.controller, bench.is_lent = lambda positions, velocities: wild, False
        bench.run(rng.uniform(0, _RECKLESS_SECONDS))
    touched_before = bench.arm.has_touched
    outcome = strike(bench, fault, rng)
    return dataclasses.replace(outcome, contact="before the fault") if touched_before else outcome


def _with_lag(setup: Setup) -> Setup:
    """ros2_control acts on a command a tick later than its stand-in does."""
    lagging = dataclasses.replace(setup.scenario, mismatch=Mismatch(delay=tick(setup)))
    return setup if setup.profile.is_replay else dataclasses.replace(setup, scenario=lagging)


def _following(setup: Setup) -> Controller:
    if not setup.profile.is_replay:
        return FOLLOWER.controller(setup.scenario, route_map(setup))
    poses = slowed(route_map(setup).route, setup.homing_speed, setup.period)
    remaining = iter(poses)
    return lambda positions, velocities: next(remaining, poses[-1])[None]


@cache
def route_map(setup: Setup) -> SmoothValueMap:
    """What the follower follows."""
    value_map = FOLLOWER.value_map(setup.scenario)
    assert isinstance(value_map, SmoothValueMap)
    return value_map
