"""Write generated scenes as scenario files."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import Field

from hrl_abstraction.errors import InputError, naming
from hrl_abstraction.options import OneOf, Options, Seed
from hrl_abstraction.world.robot import load_robot
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.scenes.furniture import KINDS
from hrl_abstraction.world.scenes.generator import GOALS, generate_scene
from hrl_abstraction.world.scenes.tasks import TASK_KIND, generate_task

_KINDS: dict[str, Callable[..., Scenario]] = {kind: partial(generate_scene, kind) for kind in KINDS}
_KINDS[TASK_KIND] = generate_task


class SceneOptions(Options):
    """What `hrl scene` takes besides `--out`."""

    kind: Annotated[str, OneOf(_KINDS)] = Field(description=f"One of: {', '.join(_KINDS)}.")
    robot: str = Field(default="arm7", title="NAME|PROFILE")
    """A shipped arm, or the profile of your own."""
    goal: Annotated[str, OneOf(GOALS)] = "pose"
    """The kind of goal."""
    seed: Seed = 0
    count: int = Field(default=1, ge=1, le=10_000)
    """How many scenes, each with the next seed."""


def write_scenes(options: SceneOptions, out: Path) -> list[Path]:
    """Write one scene to a YAML file, or each to KIND_SEED.yaml in a folder. Never overwrites."""
    seeds = range(options.seed, options.seed + options.count)
    is_file = out.suffix.lower() in (".yaml", ".yml")
    if is_file and options.count > 1:
        raise InputError(f"--out: {out} is one file; name a folder for {options.count} scenes")
    paths = [out] if is_file else [out / f"{options.kind}_{seed:03}.yaml" for seed in seeds]
    for taken in filter(os.path.lexists, paths):
        raise InputError(f"{taken}: already exists; remove it, or choose another --out or --seed")
    with naming("robot"):
        robot, folder = load_robot(options.robot), paths[0].parent
    name = robot.name if robot.is_shipped else os.path.relpath(robot.path, folder.resolve())
    scenes = [_KINDS[options.kind](robot, options.goal, seed) for seed in seeds]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, seed, scene in zip(paths, seeds, scenes, strict=True):
            origin = f"# Made by `hrl scene {options.kind} --goal {options.goal} --seed {seed}`.\n"
            with path.open("x", encoding="utf-8") as file:
                file.write(origin + scene.as_file().model_copy(update={"robot": name}).to_yaml())
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}; choose another --out") from None
    return paths
