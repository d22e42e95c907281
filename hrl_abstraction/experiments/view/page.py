"""A report's 3-D view. `page.js` draws it with WebGL, from data in the page itself."""

import base64
import json
from collections.abc import Mapping, Sequence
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
_HELP = "Drag to turn, drag with Shift to move, and scroll with Ctrl to zoom."


def motion_view(
    scenario: Scenario, trajectories: Mapping[str, Trajectory], route: Floats | None = None
) -> report.Block:
    """The named motions side by side. If one has failed, it opens at that moment."""
    motions, mishap, caption = {}, None, ""
    for name, each in trajectories.items():
        moving = np.abs(each.positions - each.positions[-1]) > _STILL * scenario.robot.radian
        last = np.flatnonzero(moving.any(axis=1)).max(initial=0) + 1
        if not mishap and (failure := score(scenario, each).failure):
            mishap, caption = parts.mishap_of(scenario, each), f"The {name} failed: {failure}. "
            last = max(last, mishap.row)
        motions[name] = stretches_of(scenario, each), last + 1
    extra = {"period": scenario.control_period, "mishap": mishap and asdict(mishap)}
    return _view(scenario, motions, route, extra, caption)


def route_view(
    scenario: Scenario, route: Stretches, value_map: ValueMap | None = None
) -> report.Block:
    """The arm at each of a route's poses, and the states of its map."""
    poses = np.vstack([poses for _, poses in route])
    states = parts.state_parts(scenario, value_map) if value_map else []
    caption = _STATES * bool(states)
    return _view(scenario, {"route": (route, len(poses))}, poses, {}, caption, states)


def _view(
    scenario: Scenario,
    motions: Mapping[str, tuple[Stretches, int]],
    route: Floats | None,
    extra: Mapping[str, Any],
    caption: str,
    marks: Sequence[parts.Part] = (),
) -> report.Block:
    kinematics = kinematics_of(scenario.robot)
    frames, joints, obstacles = {}, [scenario.target_point], parts.obstacle_parts(scenario)
    for name, (stretches, rows) in motions.items():
        arm = kinematics.frames(np.vstack([poses for _, poses in stretches]))
        moves = displacements(scenario, stretches)
        columns = [*arm[:, :-1].swapaxes(0, 1), *moves.values(), arm[:, -1]]  # the tip stays last
        frames[name] = np.stack(columns, axis=1)[:rows]
        joints.append(arm[:rows, :, :, 3].reshape(-1, 3))
        for frame, index in enumerate(moves, arm.shape[1] - 1):
            obstacles[index] = replace(obstacles[index], frame=frame)
    swept, obstacles = (
        np.vstack(joints),
        sorted(obstacles, key=lambda part: part.role),
    )  # clear last
    drawn = [*parts.arm_parts(scenario), *parts.goal_parts(scenario), *marks, *obstacles]
    data = {
        "colours": parts.COLOURS,
        "parts": [
            vars(part) | {"shape": _packed(part.shape), "isCloud": part.shape.ndim == 2}
            for part in drawn
        ],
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
    legend = "Obstacles are red, the goal is green, and the route is the black line."
    legend += " What the arm carries is purple." * bool(scenario.task)
    return report.scripted(
        resources.files(__package__).joinpath("page.js").read_text("utf-8"),
        json.dumps(data),
        f"{caption}{legend} {_HELP}",
    )


def _packed(numbers: Floats) -> str:
    return base64.b64encode(np.asarray(numbers, "<f4").tobytes()).decode()
