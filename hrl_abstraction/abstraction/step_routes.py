"""Maps for a scenario's steps, each of which ends at a pose that leaves a way to the next."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hrl_abstraction.abstraction.goal_poses import goal_poses
from hrl_abstraction.abstraction.joint_graph import JointGraph, NoRouteError
from hrl_abstraction.abstraction.routes.finding import LEAST_ROOM
from hrl_abstraction.abstraction.value_map import SmoothValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.goals.joints import JointGoal
from hrl_abstraction.world.grasping import SKIN, check_within_reach, drop_of, first_leg, next_leg
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.scenario import Scenario

_HASTY, _THOROUGH = JointGraph(max_poses=20_000), JointGraph()
_OTHER_ENDS, _FEW_ENDS = 40, 4  # poses at a step's goal, tried after the planner's own choice
_MOST_DEAD_ENDS = 120  # over all steps
_DISTINCT = 0.3  # rad between two of those poses
_EXACT = 1e-3  # rad
_HARMLESS_DROP = 0.02  # m
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Leg:
    """The way to one step: a scenario with that goal and what is then held, and its map."""

    scenario: Scenario
    value_map: SmoothValueMap

    @property
    def end(self) -> Floats:
        return np.asarray(self.value_map.route[-1])


def plan_task(scenario: Scenario) -> list[Leg]:
    """The legs from the start. An object that is let go in mid-air gets a warning."""
    legs = plan_steps(scenario, 0, first_leg(scenario))
    for index, (step, leg) in enumerate(zip(scenario.task, legs, strict=True)):
        if step.release and len(step.goal.point) == 3:
            after = next_leg(scenario, index, leg.scenario, leg.end)
            if (drop := drop_of(after)) is None or drop > _HARMLESS_DROP:
                _log.warning(
                    f"{leg.scenario.source}: release: '{after.obstacles[-1].name}' is let go "
                    f"{f'{drop:.3f} m above anything' if drop else 'over nothing'}; it is taken "
                    "to stay there, and a real one would fall"
                )
    return legs


def plan_steps(scenario: Scenario, index: int, leg: Scenario, is_hasty: bool = False) -> list[Leg]:
    """The legs to all steps from this index on, or the InputError of the furthest that failed.

    Args:
        leg: The scene and the arm's pose before that step.
        is_hasty: Give up without the long search that comes last.
    """
    search = _Search(scenario)
    for planner in (_HASTY,) if is_hasty else (_HASTY, _THOROUGH):
        if legs := search.legs(index, leg, planner):
            return legs
    raise search.faults[max(search.faults)]


def ending_at(leg: Scenario, pose: Floats) -> Scenario:
    """The leg, with just this pose as its goal."""
    return leg.in_same_scene(goal=JointGoal.of(leg.robot, pose, _EXACT))


class _Search:
    """Depth first. How an object is grasped decides where it fits, and an elbow may be trapped.

    Attributes:
        faults: By step, the first reason why there was no way to it.
    """

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._dead_ends, self._has_timed_out = scenario, 0, False
        self.faults: dict[int, InputError] = {}

    def legs(self, index: int, leg: Scenario, planner: JointGraph) -> list[Leg]:
        """From this step to the last, or none."""
        try:
            own = Leg(leg, planner.solve(leg))
        except NoRouteError as error:
            self._note(index, error)
            return []
        if (rest := self._rest(index, leg, own.end, planner)) is not None:
            return [own, *rest]
        is_grip_fixed = len(leg.goal.directions()[0]) == 3
        for count, end in enumerate(_other_ends(leg, own.end) if planner is _HASTY else ()):
            # With the tip's pose given, another elbow opens other ways, but seldom frees a goal.
            is_futile = is_grip_fixed and count >= _FEW_ENDS and not self._has_timed_out
            if is_futile or self._dead_ends >= _MOST_DEAD_ENDS:
                break
            try:
                value_map = planner.solve(ending_at(leg, end))
            except NoRouteError:
                self._dead_ends += 1
                continue
            other = Leg(leg, value_map)
            if (rest := self._rest(index, leg, other.end, planner)) is not None:
                return [other, *rest]
        return []

    def _rest(
        self, index: int, leg: Scenario, end: Floats, planner: JointGraph
    ) -> list[Leg] | None:
        """The legs after a step that is done at this pose, or None."""
        try:
            check_within_reach(leg, self._scenario.task[index], end)
            after = next_leg(self._scenario, index, leg, end)
            _check_load(leg, after)
        except InputError as error:
            self._note(index, error)
            return None
        if index + 1 == len(self._scenario.task):
            return []
        return self.legs(index + 1, after, planner) or None

    def _note(self, index: int, error: InputError) -> None:
        self.faults.setdefault(index, error)
        self._dead_ends += 1
        self._has_timed_out |= isinstance(error, NoRouteError) and error.cause == "time-out"


def _other_ends(leg: Scenario, tried: Floats) -> Iterator[Floats]:
    """Free poses well within a leg's goal and unlike each other, the roomiest first."""
    poses = np.concatenate(list(goal_poses(leg)))
    poses = poses[leg.goal.misses(leg.robot, poses) < 0.8]
    rooms = leg.collider.clearance(poses)
    is_free = rooms > LEAST_ROOM
    poses = poses[is_free][np.argsort(-rooms[is_free], kind="stable")]
    for _ in range(_OTHER_ENDS):
        poses = poses[np.linalg.norm((poses - tried) / leg.robot.radian, axis=1) > _DISTINCT]
        if not len(poses):
            return
        yield (tried := poses[0])


def _check_load(leg: Scenario, after: Scenario) -> None:
    """Raise an InputError if what has just been grasped cannot be carried off."""
    robot, rest = after.robot, np.zeros((1, after.robot.joint_count))
    if (held := robot.holding) and robot is not leg.robot:
        if contact := after.collider.contact_at(after.start, LEAST_ROOM):
            raise InputError(
                f"{leg.source}: grasp: {contact}, and is stuck in it; place them so that they "
                f"overlap by under {1000 * SKIN:g} mm"
            )
        efforts = kinematics_of(robot).inverse_dynamics(after.start[None], rest, rest)[0]
        for joint in np.flatnonzero(np.abs(efforts) > robot.effort_limit):
            raise InputError(
                f"{leg.source}: grasp: '{held.name}' weighs {held.mass:.3g} kg, which is too much "
                f"for {robot.joint_names[joint]} there; give the obstacle its mass, in kilograms"
            )
