"""What every reaching run leaves in its folder: a trajectory, a summary and a report."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hrl_abstraction.abstraction.catalogue import ABSTRACTIONS
from hrl_abstraction.abstraction.value_map import SmoothValueMap, ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.actions import meaning_of
from hrl_abstraction.control.observation import tips_of_states
from hrl_abstraction.control.pilots import Pilot
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.run_folder import (
    SETTINGS,
    claim_run_folder,
    is_finished,
    read_settings,
    write_summary,
)
from hrl_abstraction.experiments.view.page import motion_view
from hrl_abstraction.world.grasping import drop_of
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.trajectory import (
    TRAJECTORY_FILE,
    Score,
    Trajectory,
    least_clearance,
    legs_of,
    score,
)

_UNITS = {"mean_error": " (m)", "clearance": " (m)", "time_to_target": " (s)"}
_UNITS |= {"payload": " (kg)", "delay": " (s)"}


def prior_knowledge(pilot: Pilot, robot: Robot) -> str:
    """What a pilot was told beforehand."""
    knows = f"what {pilot.abstraction} is told" if pilot.abstraction else "the target"
    if pilot.abstraction in ABSTRACTIONS.loaded:  # a stored run has no plug-in imported for this
        knows = ABSTRACTIONS[pilot.abstraction].knows
    if fit := robot.fit or pilot.fit:
        doubt = f", which are in doubt: {fit.doubt}" if fit.doubt else ""
        return f"{knows}; the dynamics that were fitted to the arm's motion{doubt}"
    uses_model = meaning_of(pilot.actions, robot) != "efforts"
    return knows + "; the arm's nominal dynamics" * uses_model


def scenario_settings(scenario: Scenario) -> dict[str, Any]:
    """The scenario as a run's settings record it."""
    fields = scenario.as_file().model_dump(mode="json", exclude_none=True)
    return fields | {"model_hash": scenario.robot.model_hash}


@contextmanager
def claim(
    out: Path | None,
    name: str,
    scenario: Scenario,
    settings: Mapping[str, Any],
    resume: bool = False,
) -> Iterator[Path]:
    """Hold a run folder that has the scenario in it. A resumed run may change only its budgets."""
    recorded, budgets = {**settings, **scenario_settings(scenario)}, ("max_steps", "polish_steps")
    is_stored = resume and out and (out / SETTINGS).exists()
    newer_options = (
        settings.keys() - {"algorithm", *read_settings(out)} if out and is_stored else ()
    )
    with claim_run_folder(out, name, recorded, resume, (*budgets, *newer_options)) as folder:
        if not is_finished(folder):
            scenario.save(folder)
        yield folder


def record_motion(
    folder: Path, scenario: Scenario, trajectory: Trajectory, figures: Mapping[str, Any]
) -> dict[str, Any]:
    """Write trajectory.csv, and summary.json with its score and the caller's own figures."""
    clearance = least_clearance(scenario, trajectory)
    summary = summary_of(score(scenario, trajectory), clearance, trajectory)
    summary |= {**_task_figures(scenario, trajectory), **figures}
    trajectory.write_csv(folder / TRAJECTORY_FILE)
    write_summary(folder, summary)
    return summary


def summary_of(result: Score, clearance: float | None, trajectory: Trajectory) -> dict[str, Any]:
    """The figures that every motion has."""
    return {
        "success": result.success,
        "failure": result.failure,
        "mean_error": result.mean_error,
        "energy": result.energy,
        "time_to_target": result.time_to_target,
        "clearance": clearance,
        "episode_length": len(trajectory.positions) - 1,
    }


def _task_figures(scenario: Scenario, trajectory: Trajectory) -> dict[str, Any]:
    if not scenario.task:
        return {}
    steps: list[dict[str, Any]] = [{"does": step.deed} for step in scenario.task]
    legs = [leg for leg, _ in legs_of(scenario, trajectory)]
    for index, row in enumerate(trajectory.done_at):
        steps[index]["time"] = round(float(trajectory.times[row]), 9)
        if scenario.task[index].release:
            steps[index]["object"] = legs[index + 1].obstacles[-1].model_dump(exclude_none=True)
            steps[index]["drop"] = drop_of(legs[index + 1])
    return {"steps_done": len(trajectory.done_at), "steps": steps}


def summary_blocks(summary: Mapping[str, Any]) -> list[report.Block]:
    """The summary's plain figures as a table."""
    plain = {key: value for key, value in summary.items() if not isinstance(value, dict | list)}
    labelled = {key.replace("_", " ") + _UNITS.get(key, ""): value for key, value in plain.items()}
    steps = [
        (index, step["does"], step.get("time"), step.get("drop"))
        for index, step in enumerate(summary.get("steps", ()) if "steps_done" in summary else ())
    ]
    header = "step", "does", "done at (s)", "left above a surface (m)"
    return [report.facts(labelled), *([report.table(header, steps)] if steps else [])]


def episode_blocks(
    scenario: Scenario, value_map: ValueMap | None, pilot: Pilot, trajectory: Trajectory
) -> list[report.Block]:
    """What a pilot knew, how it moved, and the map."""
    return [
        report.paragraph(f"Known beforehand: {prior_knowledge(pilot, scenario.robot)}."),
        *motion_blocks(scenario, {pilot.kind: trajectory}, route_of(scenario, value_map)),
        *value_map_blocks(scenario, value_map),
    ]


def route_of(scenario: Scenario, value_map: ValueMap | None) -> Floats | None:
    """The poses that a map leads through, if it has any."""
    is_of_joints = value_map and value_map.coordinates == scenario.robot.joint_names
    return value_map.route if is_of_joints and isinstance(value_map, SmoothValueMap) else None


def motion_blocks(
    scenario: Scenario, trajectories: Mapping[str, Trajectory], route: Floats | None = None
) -> list[report.Block]:
    """The motion, the paths over the scene and the efforts, of one or more trajectories."""
    from hrl_abstraction.experiments.reach import plots, scene  # Matplotlib is slow to import

    paths = {name: trajectory.positions for name, trajectory in trajectories.items()}
    left = [legs_of(scenario, each)[-1][0] for each in trajectories.values()]
    if len(scenario.target) == 2:
        legend = "Slowed down. Obstacles are red, the target is green and the start pose is grey."
        moving = report.image(scene.animation(scenario, trajectories), "image/gif", legend)
    else:
        moving = motion_view(scenario, trajectories, route)
    return [
        report.heading("Motion"),
        moving,
        report.picture(
            scene.paths_figure(scenario, paths, left), "The tip's path, and the last pose."
        ),
        report.picture(plots.efforts_figure(scenario, trajectories), "The effort at each joint."),
    ]


def value_map_blocks(scenario: Scenario, value_map: ValueMap | None) -> Sequence[report.Block]:
    """The value map's section, if there is a map over the joints or over the tip."""
    if value_map is None or (tips := tips_of_states(scenario, value_map)) is None:
        return []
    from hrl_abstraction.experiments.reach import plots

    figure, caption = plots.value_map_figure(scenario, value_map, tips)
    return [report.heading("Value map"), report.picture(figure, caption)]
