"""What both 3-D views draw: the links' and obstacles' real shapes, and where a motion failed."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.experiments.reach.carried import at_each_goal, carried_indices, unladen
from hrl_abstraction.geometry.pieces import Pieces, box
from hrl_abstraction.world import outlines
from hrl_abstraction.world.body import THE_FLOOR, body_of
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.trajectory import BOUNCE, Score, Trajectory, step_to

COLOURS = {"arm": "#1f6fb2", "obstacle": "#b5483d", "goal": "#2e9e4f", "culprit": "#ffc400"}
COLOURS["carried"] = "#8450a8"
_VALUES = ("#e3c000", "#8fbf3f", "#2fa8a0", "#2a6fc0", "#16226e")  # from the lowest
_MOST_DRAWN = 100_000  # triangles or points, over all obstacles
_LEAST_BALL = 0.01  # of the reach, so that a fine tolerance still shows


@dataclass(frozen=True, eq=False)
class Track:
    """Where a part is from the row `since`, until it goes at the row `until`.

    Attributes:
        poses: (n, 3, 4) one for each row. It stays at the last.
    """

    since: int
    until: int
    poses: Floats

    def at(self, row: int) -> Floats | None:
        is_there = self.since <= row < self.until
        return self.poses[min(row - self.since, len(self.poses) - 1)] if is_there else None


@dataclass(frozen=True, eq=False)
class Part:
    """Something to draw.

    Attributes:
        name: As messages call it.
        shape: (n, 3, 3) triangles, or the (n, 3) points of a cloud.
        frame: The frame of the chain that it is given in; 0 is the world's.
        colour: In place of its role's.
        track: For a goal or an obstacle that moves, the frame that it is given in.
    """

    name: str
    role: Literal["arm", "obstacle", "carried", "goal", "state"]
    shape: Floats
    frame: int = 0
    colour: str | None = None
    track: Track | None = None


@dataclass(frozen=True)
class Mishap:
    """The row of a trajectory at which it failed, and the names of the two parts that touched."""

    row: int
    culprits: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Replay:
    """A motion among things that come, move and go.

    Attributes:
        things: The goal and the obstacles.
    """

    trajectory: Trajectory
    things: list[Part]
    failure: str | None
    mishap: Mishap | None


def arm_parts(scenario: Scenario) -> list[Part]:
    """The collision shapes of the links, and of what the arm holds."""
    body = body_of(unladen(scenario).robot)
    return [
        Part(name, "arm", outlines.triangles_of(piece), int(frame))
        for name, piece, frame in zip(body.names, _singly(body.pieces), body.frames, strict=True)
        if name != THE_FLOOR
    ]


def obstacle_parts(scenario: Scenario) -> list[Part]:
    """One for each obstacle. Large meshes and clouds are thinned."""
    scenario, carried = unladen(scenario), carried_indices(scenario)
    most = _MOST_DRAWN // max(1, sum(len(each.pieces.kinds) > 1 for each in scenario.obstacles))
    return [
        Part(
            each.called(index),
            "carried" if index in carried else "obstacle",
            shape_of(each.pieces, most),
        )
        for index, each in enumerate(scenario.obstacles)
    ]


def goal_parts(scenario: Scenario) -> list[Part]:
    """A ball of the tolerance round the target, or round each step's."""
    return [_goal_part(aimed) for aimed in at_each_goal(scenario)]


def _goal_part(scenario: Scenario) -> Part:
    radius = max(scenario.tolerance, _LEAST_BALL * kinematics_of(scenario.robot).reach)
    ball = outlines.triangles_of(box(np.zeros(3), radius))
    return Part("goal", "goal", ball + scenario.target_point)


def state_parts(scenario: Scenario, value_map: ValueMap) -> list[Part]:
    """A small cube at the tip of each state of a map over the joints, coloured by its value."""
    kinematics = kinematics_of(scenario.robot)
    cube = outlines.triangles_of(box(np.full(3, _LEAST_BALL * kinematics.reach / 2)))
    cubes = kinematics.tips(value_map.centres[value_map.values.argsort()])[:, None, None] + cube
    return [
        Part("states", "state", band.reshape(-1, 3, 3), colour=colour)
        for band, colour in zip(np.array_split(cubes, len(_VALUES)), _VALUES, strict=True)
    ]


def goal_lines(scenario: Scenario) -> Floats:
    """(n, 2, 3) a line from the target for each axis of the tip that is given."""
    ends = np.array([0, 0.1 * kinematics_of(scenario.robot).reach])[:, None]
    return np.concatenate(
        [it.target_point + ends * it.goal.directions()[1][:, None] for it in at_each_goal(scenario)]
    )


def mishap_of(scenario: Scenario, trajectory: Trajectory, result: Score) -> Mishap:
    """Of a motion that has failed."""
    touched = [
        (gap["metres"], collider.solid_name(gap["piece"]), collider.solid_name(gap["other"]))
        for collider, step in step_to(scenario, trajectory, result.row)
        for gap in collider.gaps(np.linspace(step[0], step[1], 9), BOUNCE)
    ]
    is_contact = touched and str(result.failure).startswith("contact")
    return Mishap(result.row, min(touched)[1:] if is_contact else ())


def shape_of(pieces: Pieces, most: int) -> Floats:
    """As a `Part` has it, with at most so many triangles or points."""
    is_cloud = len(pieces.kinds) > 1 and outlines.are_spheres(pieces)
    shape = outlines.core_corners(pieces) if is_cloud else outlines.triangles_of(pieces)
    return outlines.coarsened(shape, most)


def _singly(pieces: Pieces) -> list[Pieces]:
    rows = (column[:, None] for column in pieces[:-1])
    corners = np.split(pieces.corners, pieces.counts.cumsum()[:-1])
    return list(map(Pieces._make, zip(*rows, corners, strict=True)))
