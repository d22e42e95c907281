"""`hrl camera`: run a pilot on the exact scene, and on what a simulated camera shows of it."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from hrl_abstraction.arrays import Floats
from hrl_abstraction.cameras.poses import Placement, simulated_pose
from hrl_abstraction.cameras.seen import SeenScene
from hrl_abstraction.cameras.settings import CameraSettings
from hrl_abstraction.cameras.simulated import RATE, SimulatedCamera
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.live import LiveController
from hrl_abstraction.control.pilots import Pilot, pilot_and_scenario
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.run_folder import claim_run_folder, write_summary
from hrl_abstraction.options import Seed
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import score

_LOG = logging.getLogger(__name__)


class CameraTrial(CameraSettings):
    """The options of `hrl camera`."""

    run: str = "follower"
    """A run folder, a shipped policy's robot, or follower."""
    pose: str | None = Field(default=None, title="'X Y Z'")
    """Where the camera stands, looking at the target, or with roll, pitch and yaw or a quaternion
    its optical frame. By default it looks over the arm's shoulder."""
    seed: Seed = 0


class Seeing:
    """A controller that knows no obstacle but by a camera, whose clouds each come a cloud late.

    Attributes:
        seconds: For each cloud, the processor time from it to the last command before the next.
            That is all the seeing, planning and steering, and nothing of the simulation.
    """

    def __init__(self, pilot: Pilot, world: Scenario, pose: Floats, trial: CameraTrial) -> None:
        self._pilot, self._world, self._pose = pilot, world, pose
        self._camera = SimulatedCamera(noise=trial.noise, seed=trial.seed)
        self.seen, self.seconds, self._steps = SeenScene(world.robot, trial), list[float](), 0
        self._taken = self._cloud(world.start), world.start
        self._live: LiveController | None = None

    def __call__(self, positions: Floats, velocities: Floats) -> Floats:
        waiting = None
        if self._steps * self._world.control_period * RATE >= len(self.seconds):
            waiting, self._taken = self._taken, (self._cloud(positions), positions)
            self.seconds.append(0.0)
        began, self._steps = time.process_time(), self._steps + 1
        if waiting:
            obstacles = self.seen.see(waiting[0], self._pose, waiting[1])
            self._live = self._live or self._pilot.controller(self.scenario)
            self._live.set_obstacles(obstacles)
        assert self._live is not None
        command = self._live(positions, velocities)
        self.seconds[-1] += time.process_time() - began
        return command

    @property
    def scenario(self) -> Scenario:
        """As far as it has been seen."""
        return replace(self._world, obstacles=self.seen.obstacles)

    def _cloud(self, joints: Floats) -> Floats:
        obstacles = self._world.obstacles_at(self._steps * self._world.control_period)
        return self._camera.cloud(self._world.robot, obstacles, self._pose, joints)


def run_trials(
    names: Sequence[str], trial: CameraTrial, out: Path | None = None
) -> tuple[Path, dict[str, Any]]:
    """Each scenario gets a folder with both trajectories, and in `seen` what was seen of it."""
    loaded = [pilot_and_scenario(trial.run, name) for name in names]
    if len({scenario.name for _, scenario in loaded}) < len(loaded):
        raise InputError("scenarios: two have the same name; rename one, or run them in turn")
    for _, scenario in loaded:
        scenario.check_has_one_goal("`hrl camera`")
    placement = Placement.of_text(trial.pose, "pose") if trial.pose else None
    recorded = {"scenarios": list(names), **trial.model_dump()}
    with claim_run_folder(out, "camera", recorded) as folder:
        problems, seconds = {}, list[float]()
        for pilot, scenario in loaded:
            seeing = Seeing(pilot, scenario, simulated_pose(scenario, placement), trial)
            (own := folder / scenario.name).joinpath("seen").mkdir(parents=True)
            problems[scenario.name] = failures = {
                "exact": _failure(scenario, pilot, None, own / "exact.csv"),
                "camera": _failure(scenario, pilot, seeing, own / "camera.csv"),
            }
            seeing.scenario.save(own / "seen")
            seconds += seeing.seconds
            verdicts = (f"{kind}: {failure or 'solved'}" for kind, failure in failures.items())
            _LOG.info("%s: %s", scenario.name, "; ".join(verdicts))
        solved = {
            kind: sum(not each[kind] for each in problems.values()) for kind in ("exact", "camera")
        }
        summary = {
            "success": solved["camera"] == len(problems),
            "problems": len(problems),
            "solved_exact": solved["exact"],
            "solved_camera": solved["camera"],
            "median_seconds_per_cloud": float(np.median(seconds)),
            "p99_seconds_per_cloud": float(np.percentile(seconds, 99)),
            "share_of_a_core": float(np.mean(seconds) * RATE),
            "failures": {name: each for name, each in problems.items() if any(each.values())},
        }
        write_summary(folder, summary)
    return folder, summary


def _failure(scenario: Scenario, pilot: Pilot, seeing: Seeing | None, path: Path) -> str | None:
    """Why an episode among the true obstacles does not succeed."""
    try:
        [trajectory] = play(scenario, Simulator(scenario), seeing or pilot.controller(scenario))
    except InputError as error:
        return str(error).removeprefix(f"{scenario.source}: ")
    trajectory.write_csv(path)
    return score(scenario, trajectory).failure
