"""A scenario's `steps`: goals in turn, at each of which the hand may grasp or release."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from pydantic import SerializeAsAny, model_validator

from hrl_abstraction.errors import InputError, naming, suggest
from hrl_abstraction.schema import SchemaWithPart
from hrl_abstraction.world.goal import Goal, GoalKeys
from hrl_abstraction.world.goals import GOALS, kind_of
from hrl_abstraction.world.obstacles import Holding, Obstacle
from hrl_abstraction.world.robot import HELD, Robot

MAX_TASK_STEPS = 100


class StepKeys(SchemaWithPart):
    """One entry of `steps`."""

    PART, KINDS = "goal", GOALS

    goal: SerializeAsAny[GoalKeys]
    grasp: str | None = None
    """The name of an obstacle, which is held from then on."""
    release: bool | None = None

    @classmethod
    def _kind_of(cls, own_keys: dict[str, Any], part_keys: dict[str, Any]) -> type[GoalKeys]:
        return kind_of(part_keys)

    @model_validator(mode="after")
    def _check_one_deed(self) -> Self:
        if self.grasp is not None and self.release:
            raise ValueError("has both grasp and release; give each a step of its own")
        return self


@dataclass(frozen=True, eq=False)
class Step:
    """The arm comes to rest at `goal`, and then grasps the obstacle of this name, or releases."""

    goal: Goal
    grasp: str | None = None
    release: bool = False

    @property
    def uses_gripper(self) -> bool:
        return self.grasp is not None or self.release

    @property
    def deed(self) -> str:
        """In a word or two."""
        return f"grasp '{self.grasp}'" if self.grasp else "release" if self.release else "reach"

    def as_keys(self) -> StepKeys:
        """How a scenario states it."""
        goal = self.goal.as_keys().model_dump()
        return StepKeys(**goal, grasp=self.grasp, release=self.release or None)


def with_steps(keys: dict[str, Any]) -> dict[str, Any]:
    """A scenario's keys, with its `tolerance` moved into each step that has none of its own."""
    for key in sorted(keys.keys() & set(StepKeys.known_keys()) - {"tolerance"}):
        raise ValueError(f"{key} and steps are both given; move {key} into a step")
    if not isinstance(steps := keys["steps"], list | tuple) or not steps:
        raise ValueError("steps: should be a list of goals, each on a line that starts with '- '")
    if tolerance := (keys := dict(keys)).pop("tolerance", None):
        keys["steps"] = [_with_tolerance(step, tolerance) for step in steps]
    return keys


def _with_tolerance(step: Any, tolerance: Any) -> Any:
    is_lacking = isinstance(step, dict) and "tolerance" not in map(str.lower, map(str, step))
    return step | {"tolerance": tolerance} if is_lacking else step


def task_of(entries: Sequence[StepKeys], robot: Robot) -> tuple[Step, ...]:
    """The steps that a file states."""
    task = []
    for index, entry in enumerate(entries):
        with naming(f"steps[{index}]"):
            task.append(Step(entry.goal.goal(robot), entry.grasp, bool(entry.release)))
    return tuple(task)


def check_order(task: Sequence[Step], holding: Holding | None, scene: Sequence[Obstacle]) -> None:
    """Raise an InputError unless each grasp has an object and a free hand, and each release one."""
    held = (holding.name or HELD) if holding else None
    names = [*filter(None, (held, *(each.name for each in scene)))]
    for index, step in enumerate(task):
        if step.release and held is None:
            raise InputError(
                f"steps[{index}].release: nothing is held; grasp something in an earlier step"
            )
        if step.grasp is not None and (fault := _grasp_fault(step.grasp, held, names, scene)):
            raise InputError(f"steps[{index}].grasp: {fault}")
        held = step.grasp if step.uses_gripper else held


def _grasp_fault(
    name: str, held: str | None, names: list[str], scene: Sequence[Obstacle]
) -> str | None:
    if name not in names:
        cure = suggest(name, dict.fromkeys(names)) if names else "give one a name"
        return f"no obstacle is named '{name:.60}'; {cure}"
    if held is not None:
        return f"'{held}' is still held; release it in an earlier step"
    if (count := names.count(name)) > 1:
        return f"{count} shapes are named '{name}'; give the one to grasp a name of its own"
    if any(each.name == name and each.velocity for each in scene):
        return f"'{name}' moves; only an obstacle with no velocity can be grasped"
    return None
