"""Time a policy's loop at 100 Hz, from the arm's end of the wire."""

import dataclasses
from pathlib import Path

import numpy as np

from hrl_abstraction.control.pilots import load_pilot
from hrl_abstraction.ros.hardware.benchmark.flight import Flight
from hrl_abstraction.ros.hardware.benchmark.rig import Rig, quick_rig
from hrl_abstraction.world.scenario import Scenario, load_scenario


def fast_scenario() -> Scenario:
    """The one that is timed."""
    return dataclasses.replace(load_scenario("reacher3_trap01"), control_period=0.01, duration=1.0)


def time_loop(folder: Path, run: Path, seconds: float) -> dict[str, float]:
    """From each state that the policy answers, until the last command before the next state."""
    scenario, times = fast_scenario(), list[float]()
    value_map = load_pilot(run).value_map(scenario)
    assert value_map is not None
    with quick_rig(folder, "emulated_effort", scenario, homing_speed=2) as rig:
        flight, answers = Flight(rig, value_map, run), rig.stand_in.answer_seconds
        while len(times) * rig.setup.period < seconds:
            flight.take_off()
            first = len(answers)
            rig.wait_for(lambda: rig.remote.status != "following", "an episode's end")
            times += answers[first:-1]
    return _figures("loop", times, rig)


def time_echo(folder: Path, seconds: float) -> dict[str, float]:
    """The same for a process that does no work, which leaves the messages and the wake-ups."""
    with quick_rig(folder, "emulated_effort", fast_scenario()) as rig:
        rig.start("hardware.benchmark.echo")
        rig.wait_for(lambda: rig.stand_in.commands_heard > 10, "the echo's start")
        first = len(rig.stand_in.answer_seconds)
        rig.run_until(lambda: False, seconds)
        return _figures("echo", rig.stand_in.answer_seconds[first:-1], rig)


def _figures(name: str, times: list[float], rig: Rig) -> dict[str, float]:
    """A state that got no answer before the next one counts as a whole period."""
    median, p99 = (1000 * np.percentile(np.minimum(times, rig.setup.period), [50, 99])).tolist()
    return {f"{name}_states": len(times), f"{name}_median_ms": median, f"{name}_p99_ms": p99}
