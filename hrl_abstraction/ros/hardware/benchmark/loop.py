"""Time a policy's loop at 100 Hz, from the arm's end of the wire."""

import dataclasses
import gc
from contextlib import closing
from pathlib import Path

import numpy as np

from hrl_abstraction.control.pilots import load_pilot
from hrl_abstraction.ros.hardware.benchmark.flight import Flight
from hrl_abstraction.ros.hardware.benchmark.rig import Rig
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.world.scenario import Scenario, load_scenario


def fast_scenario() -> Scenario:
    """The one that is timed."""
    return dataclasses.replace(load_scenario("reacher3_trap01"), control_period=0.01, duration=1.0)


def time_loop(
    node: HrlNode, folder: Path, run: Path, seconds: float, autopilot: bool = True
) -> dict[str, float]:
    """From each state that the policy answers, until the last command before the next state."""
    scenario, times = fast_scenario(), list[float]()
    value_map = load_pilot(run).value_map(scenario)
    assert value_map is not None
    with closing(Rig(node, folder, "emulated_effort", scenario, homing_speed=2)) as rig:
        flight, answers = (
            Flight(rig, value_map, run=run, autopilot=autopilot),
            rig.stand_in.answer_seconds,
        )
        gc.freeze()  # sweeping torch's objects would stall the stand-in
        while len(times) * rig.setup.period < seconds:
            flight.take_off()
            first = len(answers)
            rig.wait_for(lambda: rig.remote.status != "following", "an episode's end")
            times += answers[first:-1]
    # A state that got no answer before the next one counts as a whole period.
    median, p99 = 1000 * np.percentile(np.minimum(times, rig.setup.period), [50, 99])
    return {"loop_states": len(times), "loop_median_ms": float(median), "loop_p99_ms": float(p99)}
