"""A report's 3-D view. `page.js` draws it with WebGL, from data in the page itself."""

import base64
import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from importlib import resources
from typing import Any

import numpy as np

from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach.carried import Stretches, displacements, stretches_of
from hrl_abstraction.experiments.view import parts
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.trajectory import Trajectory, score

_STILL = 1e-3  # rad from its last pose, within which the rest of a motion is left out
_STATES = "Each cube is an abstract state, a whole pose, at its tip. Darker ones are worth more. "
_NEAR = 0.3  # m
_HELP = "Drag to turn, drag with Shift to move, and scroll with Ctrl to zoom."


def motion_view(
    scenario: Scenario, trajectories: Mapping[str, Trajectory], route: Floats | None = None
) -> report.Block:
    """The named motions side by side. If one has failed, it opens at that moment."""
    motions, mishap, caption = {}, None, ""
    for name, each in trajectories.items():
        moving = np.abs(each.positions - each.positions[-1]) > _STILL * scenario.robot.radian
        last = np.flatnonzero(moving.any(axis=1) | bool(scenario.movers)).max(initial=0) + 1
        if not mishap and (result := score(scenario, each)).failure:
            mishap = parts.mishap_of(scenario, each, result)
            caption = f"The {name} failed: {result.failure}. "
            last = max(last, mishap.row)
        motions[name] = each.positions[: last + 1]
    first = stretches_of(scenario, lead := next(iter(trajectories.values())))
    things = _things(scenario, displacements(scenario, first), max(map(len, motions.values())))
    extra = _timed(scenario, mishap) | {"nearest": _nearest_pass(scenario, lead)}
    return _view(scenario, things, motions, route, extra, caption)


def replay_view(scenario: Scenario, replay: parts.Replay) -> report.Block:
    """A motion with the scene as it changed."""
    motions = {"motion": replay.trajectory.positions}
    caption = f"It failed: {replay.failure}. " if replay.failure else ""
    return _view(scenario, replay.things, motions, None, _timed(scenario, replay.mishap), caption)


def route_view(
    scenario: Scenario, route: Stretches, value_map: ValueMap | None = None
) -> report.Block:
    """The arm at each of a route's poses, and the states of its map."""
    poses = np.vstack([poses for _, poses in route])
    things = _things(scenario, displacements(scenario, route, is_timed=False), len(poses))
    states = parts.state_parts(scenario, value_map) if value_map else []
    return _view(scenario, states + things, {"route": poses}, poses, {}, _STATES * bool(states))


def _nearest_pass(scenario: Scenario, trajectory: Trajectory) -> int | None:
    """The row at which something that moves is nearest to the arm. Later it may be out of sight."""
    movers = scenario.in_time(trajectory.positions, trajectory.times)[1:]
    gaps = [mover.clearances(poses, _NEAR)[:, 1] for mover, poses in movers]
    return int(np.min(gaps, axis=0).argmin()) if gaps else None


def _things(scenario: Scenario, moves: Mapping[int, Floats], rows: int) -> list[parts.Part]:
    obstacles = parts.obstacle_parts(scenario)
    for index, poses in moves.items():
        obstacles[index] = replace(obstacles[index], track=parts.Track(0, rows, poses[:rows]))
    return [*parts.goal_parts(scenario), *sorted(obstacles, key=lambda it: it.role)]  # clear last


def _timed(scenario: Scenario, mishap: parts.Mishap | None) -> dict[str, Any]:
    return {"period": scenario.control_period, "mishap": mishap and asdict(mishap)}


def _view(
    scenario: Scenario,
    things: list[parts.Part],
    motions: Mapping[str, Floats],
    route: Floats | None,
    extra: Mapping[str, Any],
    caption: str,
) -> report.Block:
    kinematics = kinematics_of(scenario.robot)
    frames = {name: kinematics.frames(poses) for name, poses in motions.items()}
    swept = np.vstack([scenario.target_point, *(f[..., 3].reshape(-1, 3) for f in frames.values())])
    data = {
        "colours": parts.COLOURS,
        "parts": [_part_data(part) for part in (*parts.arm_parts(scenario), *things)],
        "motions": [
            {"name": name, "colour": colour, "rows": len(each), "frames": _packed(each.mT)}
            for (name, each), colour in zip(frames.items(), report.COLOURS, strict=False)
        ],
        "goalLines": _packed(parts.goal_lines(scenario)),
        "route": _packed(np.empty(0) if route is None else kinematics.tips(route)),
        "middle": ((swept.min(axis=0) + swept.max(axis=0)) / 2).tolist(),
        "size": max(float(np.ptp(swept, axis=0).max()), kinematics.reach / 2),
        "bearing": float(np.arctan2(scenario.target[1], scenario.target[0])),
        "hasFloor": scenario.robot.profile.floor,
        **extra,
    }
    legend = "Obstacles are red, and the goal is green."
    legend += " The route is the black line." * (route is not None)
    legend += " What the arm carries is purple." * bool(scenario.task)
    return report.scripted(
        resources.files(__package__).joinpath("page.js").read_text("utf-8"),
        json.dumps(data),
        f"{caption}{legend} {_HELP}",
    )


def _part_data(part: parts.Part) -> dict[str, Any]:
    track = part.track and vars(part.track) | {"poses": _packed(part.track.poses.mT)}
    packed = {"shape": _packed(part.shape), "isCloud": part.shape.ndim == 2, "track": track}
    return vars(part) | packed


def _packed(numbers: Floats) -> str:
    return base64.b64encode(np.asarray(numbers, "<f4").tobytes()).decode()
