"""A scenario: a robot, where it starts, what it must reach, and what is in the way."""

import math
import os
from dataclasses import dataclass, fields, replace
from functools import cached_property, reduce
from operator import or_
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, SerializeAsAny

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.errors import InputError, naming
from hrl_abstraction.files import locate, shipped_names, write_atomically
from hrl_abstraction.schema import SchemaWithPart
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.faults import goal_fault, off_limits, start_fault
from hrl_abstraction.world.fit import FIT_FILE, Fit, load_fit
from hrl_abstraction.world.goal import Goal, GoalKeys
from hrl_abstraction.world.goals import GOALS, kind_of
from hrl_abstraction.world.goals.position import PositionKeys
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.mismatch import Mismatch
from hrl_abstraction.world.moveit import read_scene
from hrl_abstraction.world.movers import Mover
from hrl_abstraction.world.obstacles import MAX_OBSTACLES, Holding, Obstacle
from hrl_abstraction.world.robot import HELD, Robot, load_robot, with_floor
from hrl_abstraction.world.shape import MAX_ELEMENTS, ShapeFile
from hrl_abstraction.world.slips import check_goal_units, check_units
from hrl_abstraction.world.steps import (
    MAX_TASK_STEPS,
    Step,
    StepKeys,
    check_order,
    task_of,
    with_steps,
)

MAX_SCENE_ELEMENTS = 2 * MAX_ELEMENTS
MIN_STEPS, MAX_STEPS = 10, 10_000  # per episode; success is judged on the last tenth
SAVED_SCENARIO = "scenario.yaml"


class ScenarioFile(SchemaWithPart):
    """The contents of a scenario's YAML file, in metres, radians and seconds."""

    PART, KINDS = "goal", GOALS

    robot: str
    start: tuple[float, ...]
    goal: SerializeAsAny[GoalKeys] | None = None
    steps: tuple[StepKeys, ...] | None = Field(default=None, max_length=MAX_TASK_STEPS)
    """In place of the goal."""
    control_period: float = Field(ge=1e-3, le=1)
    duration: float = Field(gt=0, le=10_000)
    floor: bool | None = None
    """Overrides the profile's."""
    holding: Holding | None = None
    mismatch: Mismatch | None = None
    model: str | None = None
    """A run of `hrl adapt`, whose fitted dynamics every method then knows."""
    scene: str | None = None
    """A MoveIt file, whose objects are added to `obstacles`."""
    obstacles: tuple[Obstacle, ...] = Field(default=(), max_length=MAX_OBSTACLES)

    @classmethod
    def _kind_of(cls, own_keys: dict[str, Any], part_keys: dict[str, Any]) -> type[GoalKeys]:
        return kind_of(part_keys)

    @classmethod
    def _regroup(cls, keys: dict[str, Any], folder: Path | None) -> dict[str, Any]:
        return with_steps(keys) if "steps" in keys else super()._regroup(keys, folder)


@dataclass(frozen=True, eq=False)
class Scenario:
    """Read one with `load_scenario` or build one with `make_scenario`. `changed` varies it.

    Attributes:
        source: Where it came from, for messages.
        robot: As it is in this scene; `robot.bare` is as its files have it.
        mismatch: For simulated plants alone. A method is given the scenario `as_known`.
        task: Its file's `steps`, if it has any. `goal` is then the first one's.
    """

    name: str
    source: str
    robot: Robot
    start: Floats
    goal: Goal
    control_period: float
    duration: float
    obstacles: tuple[Obstacle, ...]
    mismatch: Mismatch | None = None
    task: tuple[Step, ...] = ()

    def __repr__(self) -> str:
        goal = self.goal.as_keys().model_dump(exclude_none=True)
        return f"<Scenario {self.name}: {self.robot.name}, {len(self.obstacles)} obstacles, {goal}>"

    def __getstate__(self) -> dict[str, Any]:
        """A copy for another process builds its own colliders."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def as_known(self, fit: Fit | None = None) -> "Scenario":
        """What a method may know: no mismatch and no velocity. Its simulator is the method's model.

        Args:
            fit: The method's own, for a scenario that names no `model`.
        """
        if fit and not self.robot.fit:
            return self.as_known().with_fit(fit)
        if self.movers:
            return replace(self, obstacles=self.obstacles_at(0.0), mismatch=None)
        return self.in_same_scene(mismatch=None) if self.mismatch else self

    def in_same_scene(self, **changes: Any) -> "Scenario":
        """As `dataclasses.replace`, for anything but the robot and the obstacles."""
        changed = replace(self, **changes)
        vars(changed)["collider"] = self.collider  # a cloud's takes seconds to build
        return changed

    def changed(self, **keys: Any) -> "Scenario":
        """A checked copy with other values for keys that `make_scenario` takes. None drops one."""
        from hrl_abstraction.world.building import changed  # which imports this file

        return changed(self, **keys)

    def with_fit(self, fit: Fit | None) -> "Scenario":
        """The scenario with these dynamics in its robot, or with None as it is."""
        if fit is None:
            return self
        from hrl_abstraction.world.importer.fitted import with_fit  # trimesh is slow to import

        with naming(self.source):
            return replace(self, robot=with_fit(self.robot, fit))

    @property
    def target(self) -> Floats:
        """Where the tip ends: x and y for a robot whose tip stays at one height, else with z."""
        return self.goal.point

    @property
    def tolerance(self) -> float:
        return self.goal.tolerance

    @property
    def steps(self) -> int:
        """Control steps in an episode."""
        return round(self.duration / self.control_period)

    @property
    def uses_gripper(self) -> bool:
        return any(step.uses_gripper for step in self.task)

    @property
    def handled_names(self) -> set[str]:
        """Of all that is in the hand at some time of its steps."""
        held = self.robot.holding if self.task else None
        names = {held.name or HELD} if held else set()
        return names | {step.grasp for step in self.task if step.grasp}

    @property
    def graspable(self) -> list[Obstacle]:
        """The obstacles that a step grasps."""
        names = self.handled_names
        return [each for each in self.obstacles if each.name in names]

    @property
    def substeps(self) -> int:
        """Physics steps in a control step."""
        return math.ceil(self.control_period / self.robot.profile.physics_step - 1e-9)

    @cached_property
    def collider(self) -> Collider:
        """Of the obstacles that stand still."""
        return Collider(self.robot, self.obstacles)

    @cached_property
    def movers(self) -> list[tuple[Mover, Floats]]:
        """For each obstacle that moves, its collider and its velocity."""
        return [
            (Mover(self.robot, each, each.called(index)), each.drift)
            for index, each in enumerate(self.obstacles)
            if each.velocity
        ]

    def obstacles_at(self, seconds: float) -> tuple[Obstacle, ...]:
        """What is seen at that time of an episode."""
        return tuple(each.at(seconds) for each in self.obstacles)

    def in_time(self, poses: Floats, seconds: Floats) -> list[tuple[Collider, Floats]]:
        """Each collider, with (..., n, joints) poses at their (n,) times as it takes them."""
        moving = [(it, it.shifted(poses, np.outer(seconds, drift))) for it, drift in self.movers]
        return [(self.collider, poses), *moving]

    def touches(self, paths: Floats, seconds: Floats) -> Bools:
        """`Collider.touches` for all obstacles, given the time at each corner."""
        return reduce(or_, (it.touches(each) for it, each in self.in_time(paths, seconds)))

    @property
    def target_point(self) -> Floats:
        """The target in 3-D, at the tip's height if it has none of its own."""
        return np.array([*self.target, kinematics_of(self.robot).workspace[0, 2]][:3])

    def tips(self, poses: Floats) -> Floats:
        """The tip at each pose, in as many coordinates as the target has."""
        return kinematics_of(self.robot).tips(poses)[:, : len(self.target)]

    def moved_starts(self, count: int, radians: float, rng: np.random.Generator) -> Floats:
        """Poses with each joint within `radians` of the start, none of them in contact."""
        starts = np.tile(self.start, (count, 1))
        pending = np.arange(count)
        for _ in range(20):
            moves = rng.uniform(-radians, radians, (len(pending), len(self.start)))
            poses = self.start + moves * self.robot.radian
            free = ~self.touches(poses[:, None], np.zeros(1))
            starts[pending[free]] = poses[free]
            pending = pending[~free]
            if not len(pending):
                break
        return starts

    def as_file(self) -> ScenarioFile:
        """What a YAML file for it holds."""
        robot, floor = self.robot, self.robot.profile.floor
        steps = [step.as_keys() for step in self.task]
        return ScenarioFile(
            robot=robot.name if robot.is_shipped else f"robot/{robot.name}.yaml",
            start=self.start.tolist(),
            **({"steps": steps} if steps else self.goal.as_keys().model_dump()),
            control_period=self.control_period,
            duration=self.duration,
            floor=None if floor == robot.bare.profile.floor else floor,
            holding=robot.holding,
            mismatch=self.mismatch,
            model=FIT_FILE if robot.fit else None,
            obstacles=self.obstacles,
        )

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write scenario.yaml and the files that it names, but for a shipped robot's."""
        (folder := Path(folder).expanduser()).mkdir(parents=True, exist_ok=True)
        if not self.robot.is_shipped:
            self.robot.bare.save(folder / "robot")
        self.save_shapes(folder)
        if self.robot.fit:
            write_atomically(folder / FIT_FILE, self.robot.fit.to_yaml())
        write_atomically(folder / SAVED_SCENARIO, self.as_file().to_yaml())

    def save_shapes(self, folder: Path) -> None:
        """Write its meshes and clouds. A file is named by its content, so it is written once."""
        for file in _shape_files(self):
            if not (path := folder / file.saved_name).exists():
                path.parent.mkdir(exist_ok=True)
                write_atomically(path, file.content())

    def check(self) -> None:
        """Raise an InputError for what no method could solve."""
        goals = {f"steps[{index}].": step.goal for index, step in enumerate(self.task)}
        for field, find_fault in (
            ("duration", lambda: _duration_fault(self)),
            ("obstacles", lambda: _size_fault(self)),
            ("start", lambda: start_fault(self.as_known().collider, self.start)),
        ):
            if fault := find_fault():
                raise InputError(f"{self.source}: {field}: {fault}")
        with naming(self.source):
            check_order(self.task, self.robot.holding, self.obstacles)
        for place, goal in (goals or {"": self.goal}).items():
            # What is at a step's goal may be grasped there, or gone by then. Planning tells.
            collider = Collider(self.robot, ()) if self.task else self.collider
            if fault := goal_fault(collider, goal):
                raise InputError(f"{self.source}: {place}{goal.as_keys().known_keys()[0]}: {fault}")

    def check_has_one_goal(self, command: str) -> None:
        """Raise an InputError if it has steps, for a command that would do only the first."""
        if self.task:
            raise InputError(
                f"{self.source}: steps: {command} takes one goal; give it a scenario with one, "
                "and run these steps with `hrl evaluate`, mode:=run or a `StepController`"
            )

    def check_is_one_reach(self, command: str) -> None:
        """As `check_has_one_goal`, for a command that also takes the scene to stand still."""
        self.check_has_one_goal(command)
        for index, obstacle in enumerate(self.obstacles):
            if obstacle.velocity:
                raise InputError(
                    f"{self.source}: obstacles[{index}].velocity: {command} needs a scene that "
                    "stands still; leave it out here, and give this file to `hrl evaluate`"
                )

    def check_goal_is_position(self, method: str) -> None:
        """Raise an InputError for any other goal, for a method that sees only where the tip is."""
        for key in self.goal.as_keys().known_keys():
            if key not in PositionKeys.known_keys():
                raise InputError(
                    f"{self.source}: {key}: {method} takes only a position, as target; "
                    "give that alone, or use joint-graph"
                )


def load_scenario(name: str | os.PathLike[str]) -> Scenario:
    """Read and check a shipped scenario by name, any by its path, or a run's by its folder."""
    saved = Path(os.path.expanduser(name), SAVED_SCENARIO)
    is_saved = os.path.isfile(saved) and name not in shipped_names("config/scenarios")
    path = saved if is_saved else locate(os.fspath(name), "config/scenarios")
    file = ScenarioFile.read(path)
    with naming(f"{path}: robot"):
        robot = load_robot(file.robot, base=path.parent)
    name = path.resolve().parent.name if path.name == SAVED_SCENARIO else path.stem
    return scenario_of(file, robot, path.parent, name, str(path))


def scenario_of(file: ScenarioFile, robot: Robot, folder: Path, name: str, source: str) -> Scenario:
    """Build and check what a file states, for its robot. Its paths are from `folder`."""
    with naming(f"{source}: scene"):
        added = read_scene(folder / os.path.expanduser(file.scene), robot) if file.scene else []
    with naming(source):
        robot = _in_scene(robot, file)
        task = task_of(file.steps or (), robot)
        goal = file.goal.goal(robot) if file.goal else task[0].goal
        if file.mismatch:
            file.mismatch.check(robot)
    scenario = Scenario(
        name=name,
        source=source,
        robot=robot,
        start=off_limits(robot, np.array(file.start)),
        goal=goal,
        control_period=file.control_period,
        duration=file.duration,
        obstacles=(*file.obstacles, *added),
        mismatch=file.mismatch,
        task=task,
    )
    if not _is_in_run(Path(source)):  # a run must open as it was made
        for index, step in enumerate(task):
            check_goal_units(robot, step.goal, f"{source}: steps[{index}]")
        check_units(scenario.as_known().collider, scenario.start, goal, scenario.source)
    with naming(f"{source}: model"):
        fit = load_fit(folder / os.path.expanduser(file.model)) if file.model else None
    scenario = scenario.with_fit(fit)
    scenario.check()
    return scenario


def _is_in_run(path: Path) -> bool:
    return path.name == SAVED_SCENARIO and path.with_name("settings.json").is_file()


def _in_scene(robot: Robot, file: ScenarioFile) -> Robot:
    if file.floor is not None:
        robot = with_floor(robot, file.floor)
    if file.holding:
        from hrl_abstraction.world.importer.held import with_held  # trimesh is slow to import

        robot = with_held(robot, file.holding)
    return robot


def _shape_files(scenario: Scenario) -> list[ShapeFile]:
    things = (*scenario.obstacles, scenario.robot.holding)
    return [file for thing in things if thing for file in thing.solid.files()]


def _size_fault(scenario: Scenario) -> str | None:
    if len(scenario.obstacles) > MAX_OBSTACLES:
        return f"over {MAX_OBSTACLES:,} with the scene's; leave out those beyond the arm's reach"
    if sum(len(file.elements) for file in _shape_files(scenario)) > MAX_SCENE_ELEMENTS:
        return f"over {MAX_SCENE_ELEMENTS:,} points and triangles in all; thin them out"
    return None


def _duration_fault(scenario: Scenario) -> str | None:
    if MIN_STEPS <= scenario.steps <= MAX_STEPS:
        return None
    return f"is {scenario.steps:,} control periods; make it {MIN_STEPS} to {MAX_STEPS:,}"
