"""Read MoveIt's scene files as obstacles."""

from pathlib import Path

from hrl_abstraction.errors import InputError
from hrl_abstraction.world.moveit.scene_text import read_scene_text
from hrl_abstraction.world.moveit.scene_yaml import read_scene_yaml
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import Robot


def read_scene(path: Path, robot: Robot) -> list[Obstacle]:
    """An obstacle for each shape, named as its object is, in the frame of the robot's root."""
    match path.suffix.lower():
        case ".scene":
            return read_scene_text(path)
        case ".yaml" | ".yml":
            return read_scene_yaml(path, robot)
    raise InputError(f"{path}: unknown format; give a .scene file, or a PlanningScene as .yaml")
