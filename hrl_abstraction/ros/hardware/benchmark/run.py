"""Train a policy for each stand-in, time the loop, try each fault, and report."""

import dataclasses
import gc
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach.train import run_training
from hrl_abstraction.experiments.run_folder import claim_run_folder, write_summary
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.ros.hardware.benchmark.faults import STOP_TARGET, Faults, Outcome
from hrl_abstraction.ros.hardware.benchmark.rig import Rig
from hrl_abstraction.ros.runtime import tool_node
from hrl_abstraction.world.scenario import Scenario, load_scenario

LOOP_TARGET = 0.005  # s from state to command, at the 99th percentile


def run_benchmark(trials: int, seconds: float, out: Path | None) -> int:
    """Returns exit status 0 if every figure meets its target."""
    fast = dataclasses.replace(load_scenario("reacher3_trap01"), control_period=0.01, duration=1.0)
    servo = dataclasses.replace(load_scenario("marrtino_servo_poles"), duration=2.5)
    recorded = {"trials": trials, "seconds": seconds}
    with claim_run_folder(out, "hardware-benchmark", recorded) as folder:
        effort_run, servo_run = (
            _train(s, folder / f"policy_{s.robot.name}") for s in (fast, servo)
        )
        gc.freeze()  # sweeping torch's objects would stall the stand-ins
        with tool_node("hrl_benchmark") as node:
            node.spin_quickly()
            with closing(
                Rig(node, folder / "effort", "emulated_effort", fast, homing_speed=2)
            ) as rig:
                faults = Faults(rig, effort_run)
                loop = _time_loop(rig, seconds)
                print(report.summary_line(loop), flush=True)
                rows = list(
                    _try(trials, faults.kill_learner, faults.kill_bridge, faults.cut_states)
                )
            with closing(
                Rig(node, folder / "bus", "emulated_dynamixel", servo, homing_speed=1.5)
            ) as rig:
                faults = Faults(rig, servo_run)
                rows += _try(trials, faults.corrupt_bus_briefly, faults.corrupt_bus_for_good)
        is_quick = loop["loop_p99_ms"] < 1000 * LOOP_TARGET
        success = is_quick and all(row["in_time"] == trials and not row["touched"] for row in rows)
        summary = {"success": success, **loop, "faults": rows}
        write_summary(folder, summary)
        blocks = [report.facts(loop), report.table(list(rows[0]), [list(r.values()) for r in rows])]
        report.write_report(folder / report.REPORT, "The guard on emulated hardware", blocks)
    return report.announce(folder, summary)


def _train(scenario: Scenario, folder: Path) -> Path:
    return run_training(scenario, TrainSettings(polish_steps=0), folder, quiet=True)[0]


def _time_loop(rig: Rig, seconds: float) -> dict[str, Any]:
    """Only states that the policy answers count; a held arm's are answered by the bridge alone.

    The guard answers by itself after 5 ms, so a time under that is always the policy's.
    """
    answers, times = rig.stand_in.answer_seconds, list[float]()
    while len(times) * rig.setup.period < seconds:
        rig.await_guard("following")
        first = len(answers)
        rig.wait_for(lambda: rig.remote.status != "following", "an episode's end")
        times += answers[first:-1]
    # A state that got no answer before the next one counts as a whole period.
    median, p99 = 1000 * np.percentile(np.minimum(times, rig.setup.period), [50, 99])
    return {"loop_states": len(times), "loop_median_ms": float(median), "loop_p99_ms": float(p99)}


def _try(trials: int, *faults: Callable[[], Outcome]) -> Iterator[dict[str, Any]]:
    for fault in faults:
        outcomes = [fault() for _ in range(trials)]
        seconds = [outcome.seconds for outcome in outcomes]
        row = {
            "fault": fault.__name__.replace("_", " "),
            "trials": trials,
            "in_time": sum(each <= STOP_TARGET for each in seconds),
            "worst_seconds": max(seconds) if np.isfinite(seconds).all() else None,
            "latched": sum(outcome.latched for outcome in outcomes),
            "touched": sum(outcome.touched for outcome in outcomes),
            "least_speed": min(outcome.speed for outcome in outcomes),
            "most_speed": max(outcome.speed for outcome in outcomes),
            "most_speed_left": max(outcome.speed_left for outcome in outcomes),
            "longest_stall": max(outcome.stall for outcome in outcomes),
        }
        print(report.summary_line(row), flush=True)
        yield row
