"""Turn a task into its chain of levels: rooms, grid, and perhaps continuous driving."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
from gymnasium.wrappers import TimeLimit
from pydantic import Field

from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.envs.automaton import AutomatonProduct
from hrl_abstraction.errors import InputError
from hrl_abstraction.files import shipped_names
from hrl_abstraction.learning.counting import CountedModel
from hrl_abstraction.learning.hierarchy import Env, Level, PlannedLevel
from hrl_abstraction.learning.tabular import DelayedQLearning, QLearning, Ramp
from hrl_abstraction.options import Options, Seed
from hrl_abstraction.rooms.drive import DriveEnv, nearest_cell
from hrl_abstraction.rooms.finite import FiniteEnv
from hrl_abstraction.rooms.task import LevelName, Steps, Task

# Shaping amounts to starting from Q = Phi, which a network forgets within a few thousand steps.
# With a horizon this short the biased learner keeps relying on Phi for what lies beyond.
BIASED_NETWORK_DISCOUNT = 0.9
RETURN_STEPS = 3  # an unshaped network has only the final reward to carry back
WATCHING_CAUTION = 0.25

TableLearner = Literal["q-learning", "delayed-q"]


class HierarchySettings(Options):
    """The options of `hrl hierarchy`: one run of Algorithm 1."""

    task: str = Field(description=f"{', '.join(shipped_names('config/tasks'))}, or a YAML file.")
    learner: TableLearner = "q-learning"
    """The grid's learner. Rooms use Q-learning, and continuous driving uses Dueling DQN."""
    shaping: Literal["potential", "return-invariant", "none"] = "potential"
    """How a level guides the next; none learns the ground alone, with the whole budget."""
    plan: tuple[Literal["rooms", "grid"], ...] = ()
    """An upper level to solve from its model instead of learning it; may be repeated."""
    max_steps: Steps | None = None
    """The budget of all levels together; by default the task's."""
    seed: Seed = 0


@dataclass(frozen=True)
class Recipe:
    """A `LevelSettings` with nothing left out. A level with no steps is planned."""

    steps: int
    episode_limit: int
    discount: float
    learning_rate: tuple[float, float]
    exploration: tuple[float, float]
    exploration_share: float


def recipes(task: Task, settings: HierarchySettings) -> dict[LevelName, Recipe]:
    """How each level of this run is solved, the most abstract first."""
    if task.ground in settings.plan:
        raise InputError(f"--plan grid: {settings.task} has no level below the grid; leave it out")
    if settings.shaping == "none" and settings.plan:
        raise InputError("--plan: with --shaping none there is no level to plan; leave one out")
    ground = default_recipe(task, task.ground)
    budget = settings.max_steps or ground.steps
    names: tuple[LevelName, ...] = ("rooms", "grid") if task.ground == "drive" else ("rooms",)
    upper = {}
    for name in () if settings.shaping == "none" else names:
        recipe = default_recipe(task, name)
        steps = 0 if name in settings.plan else min(recipe.steps, budget // 3)
        upper[name] = replace(recipe, steps=steps)
    left = budget - sum(recipe.steps for recipe in upper.values())
    return {**upper, task.ground: replace(ground, steps=left)}


def default_recipe(task: Task, level: LevelName) -> Recipe:
    """What the task file says of a level, and for the rest, settings in proportion to the map."""
    stages = len(task.stages.stages) - 1  # nothing is learned in the accepting one
    states = len(task.plan.region_at) * stages
    # The start is then worth about 0.6, however far the goal is.
    discount = min(1 - 0.5 / max(task.shortest_way, 25), 0.9999)
    limit = math.ceil(4 * task.shortest_way + 4 * math.sqrt(states))
    match level:
        case "rooms":
            recipe = Recipe(0, max(30, 3 * len(task.plan.regions)), 0.9, (0.1, 0.02), (1, 0), 1)
        case "grid":
            steps = max(50_000, 1_000 * states)
            recipe = Recipe(steps, limit, discount, (0.5, 0.02), (0.5, 0.1), 0.5)
        case "drive":
            steps = max(250_000, 500 * states)
            recipe = Recipe(steps, 2 * limit, (1 + discount) / 2, (2e-3, 2e-4), (1, 0.1), 0.07)
    given = getattr(task, level).model_dump()
    if level == task.ground:
        given |= {"steps": task.max_steps, "episode_limit": task.episode_limit}
    return replace(recipe, **{key: value for key, value in given.items() if value is not None})


def build_chain(task: Task, settings: HierarchySettings) -> list[Level | PlannedLevel]:
    """The levels to hand to `learn_hierarchy`."""
    guided = settings.shaping != "none"
    chain: list[Level | PlannedLevel] = []
    for name, recipe in recipes(task, settings).items():
        if name == "drive":
            chain.append(_drive_level(task, recipe, guided))
        elif recipe.steps == 0:
            chain.append(PlannedLevel(name, task.model(name, recipe.discount)[0]))
        elif name == "rooms":
            chain.append(_table_level(task, name, recipe))
        else:
            chain.append(_grid_level(task, recipe, guided, settings.learner))
    return chain


def grid_to_rooms(task: Task) -> Ints:
    """The map phi from the grid's states to the rooms': the cell's region, and the same stage."""
    stages = len(task.stages.stages)
    regions = np.searchsorted(task.plan.regions, list(task.plan.region_at.values()))
    return (regions[:, None] * stages + np.arange(stages)).ravel()


def _table_level(task: Task, name: LevelName, recipe: Recipe) -> Level:
    mdp, start = task.model(name, recipe.discount)

    def make_env() -> Env:
        return TimeLimit(FiniteEnv(mdp, start), recipe.episode_limit)

    learner = partial(QLearning, **_schedules(recipe))
    return Level(name, make_env, learner, recipe.discount, recipe.steps)


def _grid_level(task: Task, recipe: Recipe, guided: bool, learner: TableLearner) -> Level:
    level = _table_level(task, "grid", recipe)
    acting = watching = level.make_learner
    if learner == "delayed-q":
        acting = partial(DelayedQLearning, discount=recipe.discount)
        watching = partial(acting, optimistic=False)
    if not guided:
        return replace(level, make_learner=acting)
    if task.ground == "drive":
        watching = partial(CountedModel, discount=recipe.discount)
        level = replace(level, tests=_costly_tests(recipe))
    phi = grid_to_rooms(task).tolist().__getitem__
    return replace(level, make_learner=watching, make_biased_learner=acting, phi=phi)


def _drive_level(task: Task, recipe: Recipe, guided: bool) -> Level:
    from hrl_abstraction.learning.dueling import DuelingDqn  # torch takes seconds to import

    stages, cell_index = len(task.stages.stages), task.plan.cell_index

    def make_env() -> Env:
        robot = DriveEnv(task.plan, task.start)
        return TimeLimit(AutomatonProduct(robot, task.stages, robot.events), recipe.episode_limit)

    def to_grid(observation: Floats) -> int:
        return cell_index[nearest_cell(observation)] * stages + int(observation[-stages:].argmax())

    learner = partial(DuelingDqn, stages=stages, **_schedules(recipe))
    return Level(
        "drive",
        make_env,
        partial(learner, return_steps=RETURN_STEPS, caution=WATCHING_CAUTION if guided else 0.0),
        recipe.discount,
        recipe.steps,
        phi=to_grid if guided else None,
        make_biased_learner=partial(learner, discount=BIASED_NETWORK_DISCOUNT),
        tests=_costly_tests(recipe),
    )


def _costly_tests(recipe: Recipe) -> int:
    """Few enough not to outlast the learning, where a test runs a network or solves a model."""
    return min(40, math.ceil(recipe.steps / 4_000))


def _schedules(recipe: Recipe) -> dict[str, Any]:
    return {
        "discount": recipe.discount,
        "learning_rate": Ramp(*recipe.learning_rate, recipe.steps),
        "exploration": Ramp(*recipe.exploration, recipe.exploration_share * recipe.steps),
    }
