"""The two ends of the speed benchmark: physics with no learner, and training through ROS."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from mujoco.batch import Batch

from hrl_abstraction.errors import HrlError
from hrl_abstraction.experiments.reach.outcome import claim
from hrl_abstraction.experiments.run_folder import SUMMARY, write_summary
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Simulator

_ARMS, _EPISODES = 20, 10


def run_bare_physics(scenario: Scenario, out: Path) -> None:
    """Time `mujoco.batch` alone, with random efforts: no swept check, observation or reward."""
    model, rng = Simulator(scenario).model, np.random.default_rng(0)
    batch, substeps = (
        Batch(model, _ARMS, nthread=1),
        round(scenario.control_period / model.opt.timestep),
    )
    efforts = rng.normal(0, 0.1, (scenario.steps, _ARMS, model.nu)) * scenario.robot.effort_limit
    began = time.perf_counter()
    for _ in range(_EPISODES):
        batch.reset()
        batch.qpos = scenario.robot.coupling.positions(scenario.start)
        for row in efforts:
            batch.ctrl = row
            batch.step(nstep=substeps)
    seconds, steps = time.perf_counter() - began, _ARMS * _EPISODES * scenario.steps
    with claim(out, scenario.name, scenario, {}) as folder:
        figures = {"env_steps": steps, "seconds": seconds, "seconds_in": {"physics": seconds}}
        write_summary(folder, {"success": True, **figures})


def run_over_ros(scenario: str, settings: TrainSettings, out: Path) -> None:
    """Train with the three nodes, in a namespace of this process's own."""
    arguments = settings.model_dump(exclude_none=True)
    arguments |= {"scenario": scenario, "out": out, "namespace": f"benchmark{os.getpid()}"}
    command = [sys.executable, "-m", "hrl_abstraction", "launch", "reacher.launch.xml"]
    command += [f"{name}:={value}" for name, value in arguments.items()]
    launch = subprocess.run(command, capture_output=True, text=True, check=False)
    if not (out / SUMMARY).exists():
        raise HrlError(launch.stderr)
