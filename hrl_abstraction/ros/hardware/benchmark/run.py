"""Time the loop, bring each fault on each stand-in, and report."""

import dataclasses
import math
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from hrl_abstraction.errors import InterruptError
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach.train import run_training
from hrl_abstraction.experiments.run_folder import claim_run_folder, write_summary
from hrl_abstraction.hardware.trials import simulated
from hrl_abstraction.hardware.trials.faults import Outcome, faults_of, strike
from hrl_abstraction.interrupts import stop_requested
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.ros.hardware.benchmark.flight import Flight
from hrl_abstraction.ros.hardware.benchmark.loop import fast_scenario, time_loop
from hrl_abstraction.ros.hardware.benchmark.rig import Rig
from hrl_abstraction.ros.runtime import tool_node

LOOP_TARGET = 0.005  # s from state to command, at the 99th percentile
Trial = tuple[str, Outcome]  # with its fault


def run_benchmark(count: int, trials: int, seconds: float, seed: int, out: Path | None) -> int:
    """Returns exit status 0 if the loop is quick enough, and no fault did any harm."""
    recorded = {"simulated": count, "trials": trials, "seconds": seconds, "seed": seed}
    names, settings = simulated.stand_ins(), TrainSettings(polish_steps=0)
    with claim_run_folder(out, "hardware-benchmark", recorded) as folder:
        run = run_training(fast_scenario(), settings, folder / "policy", quiet=True)[0]
        with tool_node("hrl_benchmark") as node:
            node.spin_quickly()
            loop = time_loop(node, folder / "loop", run, seconds)
        print(report.summary_line(loop), flush=True)
        rows = []
        for index, name in enumerate(names):
            numbers = range(index, count, len(names))
            rows.append(tally(name, "simulated", list(simulated_trials(name, numbers, seed))))
        for name in names:
            if not simulated.shipped_setup(name).profile.is_replay:
                rows.append(tally(name, "real", list(real_trials(folder, name, trials, seed))))
        is_quick = loop["loop_p99_ms"] < 1000 * LOOP_TARGET
        harms = [harm for row in rows for harm in row.pop("harms")]
        summary = {"success": is_quick and not harms, **loop, "faults": rows, "harms": harms}
        write_summary(folder, summary)
        blocks = [report.facts(loop), report.table(list(rows[0]), [list(r.values()) for r in rows])]
        blocks += map(report.paragraph, harms)
        report.write_report(folder / report.REPORT, "The guard on emulated hardware", blocks)
    return report.announce(folder, summary)


def simulated_trials(name: str, numbers: range, seed: int) -> Iterator[Trial]:
    """The faults in turn. A trial is decided by the seed and its number."""
    setup = simulated.shipped_setup(name)
    for turn, number in enumerate(numbers):
        fault = faults_of(setup)[turn % len(faults_of(setup))]
        yield fault, simulated.simulated_trial(setup, fault, np.random.default_rng([seed, number]))
        if stop_requested.is_set():
            raise InterruptError("interrupted")


def real_trials(folder: Path, name: str, trials: int, seed: int) -> Iterator[Trial]:
    """The follower drives, in the bridge's process."""
    setup, rng = simulated.shipped_setup(name), np.random.default_rng(seed)
    travel = simulated.travel_seconds(setup)
    scenario = dataclasses.replace(setup.scenario, duration=math.ceil(travel + 0.5))
    with (
        tool_node("hrl_benchmark") as node,  # anew, as a stand-in lives as long as its node
        closing(Rig(node, folder / name, name, scenario, homing_speed=1.5)) as rig,
    ):
        node.spin_quickly()
        flight = Flight(rig, simulated.route_map(setup), run="follower", autopilot=True)
        for fault in faults_of(setup) * trials:
            flight.take_off(simulated.striking_time(setup, rng))
            yield fault, strike(flight, fault, rng)


def tally(name: str, clock: str, trials: list[Trial]) -> dict[str, Any]:
    """Print a row of the table, and return it with a sentence for each harm."""
    outcomes = [outcome for _, outcome in trials]
    row = {
        "stand_in": name,
        "clock": clock,
        "faults": len(trials),
        "contacts": sum(bool(outcome.contact) for outcome in outcomes),
        "limits_broken": sum(bool(outcome.broken) for outcome in outcomes),
        "median_speed": float(np.median([outcome.speed for outcome in outcomes] or 0)),
        "top_speed_share": max((outcome.top_speed for outcome in outcomes), default=0.0),
    }
    print(report.summary_line(row), flush=True)
    harms = [
        f"{name}, {clock} trial {number}, {fault}: {outcome.contact or outcome.broken}"
        for number, (fault, outcome) in enumerate(trials)
        if outcome.contact or outcome.broken
    ]
    return row | {"harms": harms}
