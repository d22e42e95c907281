"""A task file: a map, a start and a goal, and optionally an automaton and learning settings."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import pydantic
from pydantic import Field

from hrl_abstraction.abstraction.mdp import GoalMdp, steps_to_goal
from hrl_abstraction.envs.automaton import KEYWORDS, Automaton
from hrl_abstraction.errors import suggest
from hrl_abstraction.files import locate
from hrl_abstraction.rooms.floor_plan import FloorPlan
from hrl_abstraction.rooms.grid import INTERACT, Motion, grid_motion, room_motion
from hrl_abstraction.schema import Schema

TASKS = "config/tasks"
MAX_STATES = 50_000  # free cells times stages
MAX_REGIONS = 100
MAX_STAGES = 50
MAX_CHANCES = 6
MAX_EPISODE_STEPS = 100_000

Probability = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(gt=0, le=1)]
Steps = Annotated[int, pydantic.BeforeValidator(lambda text: _number(text)), Field(ge=1)]
EpisodeLimit = Annotated[Steps, Field(le=MAX_EPISODE_STEPS)]
LevelName = Literal["rooms", "grid", "drive"]


class LevelSettings(Schema):
    """How one level is learned. Whatever is left out follows from the map.

    Attributes:
        steps: Its part of the budget, when there is a level below it.
        episode_limit: Steps, when there is a level below it.
        discount: Per step.
        learning_rate: At the first and the last step.
        exploration: The probability of a random action, at first and in the end.
        exploration_share: The part of the level's steps over which exploration falls.
    """

    steps: Steps | None = None
    episode_limit: EpisodeLimit | None = None
    discount: Annotated[float, Field(gt=0, le=0.9999)] | None = None
    learning_rate: tuple[Rate, Rate] | None = None
    exploration: tuple[Probability, Probability] | None = None
    exploration_share: Rate | None = None


class Task(Schema):
    """What to do, and where.

    Attributes:
        map: `#` is wall, and a letter is a cell of that region.
        start: Column and row, from 0 at the top left.
        goal: The region to reach or, with an automaton, the stage that completes the task.
        max_steps: The budget, all levels together.
        episode_limit: Steps on the ground level.
        graph: The rooms level's doors, such as `a-b`. By default, the regions that touch.
        automaton: `{stage: {condition: next stage}}`, with the starting stage first.
        chances: The probability of each of the automaton's chance events.
        ground: The lowest level.
        rooms: Settings of the top level. Unless they give it `steps`, it is planned.
        grid: Settings of the level of cells.
        drive: Settings of the level of continuous pose and speed.
    """

    map: str = ""  # without its '|', YAML takes rows that begin with a wall for comments
    start: tuple[int, int]
    goal: str
    max_steps: Steps | None = None
    episode_limit: EpisodeLimit | None = None
    graph: tuple[str, ...] | None = None
    automaton: dict[str, dict[str, str] | None] = Field(default={}, max_length=MAX_STAGES)
    chances: dict[str, Probability] = Field(default={}, max_length=MAX_CHANCES)
    ground: Literal["grid", "drive"] = "grid"
    rooms: LevelSettings = Field(default_factory=LevelSettings)
    grid: LevelSettings = Field(default_factory=LevelSettings)
    drive: LevelSettings = Field(default_factory=LevelSettings)

    @classmethod
    def load(cls, name: str | Path) -> Self:
        """Read a shipped task by its name, or any other by its path."""
        return cls.read(locate(name, TASKS))

    @cached_property
    def plan(self) -> FloorPlan:
        """The map, parsed."""
        try:
            return FloorPlan.parse(self.map)
        except ValueError as error:
            raise ValueError(f"map: {error}") from None

    @cached_property
    def stages(self) -> Automaton:
        """The automaton. Reaching a region is one of two stages."""
        regions = self.plan.regions
        if not self.automaton:
            if self.goal not in regions:
                raise ValueError(f"goal: the map has no '{self.goal}'; {suggest('', regions)}")
            return Automaton.parse({"seek": {self.goal: "done"}}, "done", regions)
        rules = {stage: rules or {} for stage, rules in self.automaton.items()}
        targets = dict.fromkeys(target for stage in rules.values() for target in stage.values())
        if self.goal not in targets:
            raise ValueError(f"goal: no rule leads to '{self.goal}'; {suggest(self.goal, targets)}")
        try:
            return Automaton.parse(rules, self.goal, [*regions, INTERACT], self.chances)
        except ValueError as error:
            raise ValueError(f"automaton: {error}") from None

    @cached_property
    def doors(self) -> set[tuple[str, str]]:
        """The pairs of regions that the rooms level takes to be joined."""
        if self.graph is None:
            return self.plan.doors()
        doors = set()
        for text in self.graph:
            first, _, second = (part.strip() for part in text.partition("-"))
            if not {first, second} <= set(self.plan.regions):
                letters = ", ".join(self.plan.regions)
                raise ValueError(f"graph: '{text}' is no door; join two of {letters} with '-'")
            doors.add((first, second))
        return doors

    @cached_property
    def shortest_way(self) -> float:
        """The fewest steps on the grid in which the task can be completed."""
        return self._shortest_way("grid")

    def model(self, level: LevelName, discount: float) -> tuple[GoalMdp, int]:
        """The exact model of `rooms` or of `grid`, and its start state."""
        motion: Motion
        if level == "rooms":
            motion = room_motion(self.plan.regions, self.doors, interact=bool(self.automaton))
            place = self.plan.regions.index(self.plan.region_at[self.start])
        else:
            motion, place = grid_motion(self.plan), self.plan.cell_index[self.start]
        return motion.with_task(self.stages, discount), place * len(self.stages.stages)

    def _shortest_way(self, level: LevelName) -> float:
        mdp, start = self.model(level, discount=1.0)
        return float(steps_to_goal(mdp)[start])

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        self._check_size()
        self._check_names()
        self._check_start()
        if np.isinf(self.shortest_way):
            cure = "check the rules and the walls" if self.automaton else "open a way in the walls"
            raise ValueError(f"goal: '{self.goal}' is unreachable from the start; {cure}")
        if np.isinf(self._shortest_way("rooms")):
            raise ValueError("graph: has no way from the start to the goal; add the missing doors")
        if self.episode_limit is not None and self.episode_limit < self.shortest_way:
            raise ValueError(
                f"episode_limit: the goal is at least {self.shortest_way:.0f} steps away; "
                "raise the limit or leave it out"
            )
        return self

    def _check_size(self) -> None:
        cells, regions = len(self.plan.region_at), len(self.plan.regions)
        if regions > MAX_REGIONS:
            raise ValueError(f"map: has {regions} regions; merge them into {MAX_REGIONS} at most")
        most = MAX_STATES // len(self.stages.stages)
        if cells > most:
            raise ValueError(f"map: has {cells:,} free cells; draw it with {most:,} at most")

    def _check_names(self) -> None:
        for name in self.chances:
            if not self.automaton:
                raise ValueError("chances: only an automaton can use them; add one or remove them")
            if name in (*self.plan.regions, INTERACT, *KEYWORDS):
                raise ValueError(f"chances: '{name}' already has a meaning; choose another name")
        lowest: LevelSettings = getattr(self, self.ground)
        if lowest.steps or lowest.episode_limit:
            raise ValueError(
                f"{self.ground}: is the ground level; give its steps and episode limit as "
                "max_steps and episode_limit at the top of the file"
            )
        if self.ground == "grid" and self.drive.model_dump(exclude_none=True):
            raise ValueError("drive: is not a level of this task; add 'ground: drive'")

    def _check_start(self) -> None:
        (column, row), (columns, rows) = self.start, self.plan.size
        cure = "give a free cell as [column, row], from 0 at the top left"
        if not (0 <= column < columns and 0 <= row < rows):
            raise ValueError(f"start: [{column}, {row}] is off the {columns} x {rows} map; {cure}")
        if self.start not in self.plan.region_at:
            raise ValueError(f"start: [{column}, {row}] is in a wall; {cure}")
        at_goal = not self.automaton and self.plan.region_at[self.start] == self.goal
        if at_goal or self.stages.accepting == 0:
            raise ValueError(
                f"goal: the task starts in '{self.goal}'; change the start or the goal"
            )


def _number(given: Any) -> Any:
    """Let a count be written as 3e5, which pydantic reads only as a float."""
    try:
        return float(given) if isinstance(given, str) else given
    except ValueError:
        return given
