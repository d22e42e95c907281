"""Put together the maze and the untrained agent that a run's settings name."""

from pathlib import Path

from hrl_abstraction.abstraction.partition import Cut, Partition
from hrl_abstraction.files import share_folder
from hrl_abstraction.mazes.abstraction.reachability import halved
from hrl_abstraction.mazes.ant_fall import AntFall
from hrl_abstraction.mazes.ant_maze import AntMaze, AntMazeCam
from hrl_abstraction.mazes.maze import Maze
from hrl_abstraction.mazes.point_maze import Layout, PointMaze
from hrl_abstraction.mazes.settings import StarSettings
from hrl_abstraction.mazes.star.agent import Agent
from hrl_abstraction.mazes.star.commander import Commander
from hrl_abstraction.mazes.star.learned_commander import LearnedCommander
from hrl_abstraction.mazes.star.paper import numbers as paper
from hrl_abstraction.mazes.star.paper.agent import PaperAgent
from hrl_abstraction.mazes.star.training import seed_networks
from hrl_abstraction.mazes.star.tuned import TunedAgent
from hrl_abstraction.mazes.star.tuning import ANT, POINT


def new_agent(settings: StarSettings, layout: Layout | None) -> Agent:
    """An untrained agent in its maze."""
    maze, has_tutor = _new_maze(settings, layout), settings.method == "star"
    seed_networks(settings.seed)
    if settings.preset == "paper":
        tuning = paper.POINT_TUNING if layout else paper.ANT_TUNING
        for_ant = paper.FALL_NUMBERS if isinstance(maze, AntFall) else paper.ANT_NUMBERS
        numbers = paper.POINT_NUMBERS if layout else for_ant
        partition = _first_boxes(maze, settings.boxes or tuning.starting_boxes)
        if not settings.boxes and (cuts := _authors_cuts(settings.maze, layout)):
            partition = Partition.whole(maze.bounds).split(cuts)
        return PaperAgent(maze, tuning, numbers, partition, has_tutor, settings.refinement)
    tuning = POINT if layout else ANT
    kind = LearnedCommander if settings.commander == "learned" else Commander
    commander = kind(maze, _first_boxes(maze, settings.boxes or tuning.starting_boxes), tuning)
    cutting = settings.cuts if settings.refinement else None
    return TunedAgent(maze, tuning, commander, has_tutor, cutting)


def _new_maze(settings: StarSettings, layout: Layout | None) -> Maze:
    if layout:
        return PointMaze(layout)
    if settings.maze.lower() == "ant_maze_cam":
        return AntMazeCam(paper.CAM_TURN) if settings.preset == "paper" else AntMazeCam()
    return AntFall() if settings.maze.lower() == "ant_fall" else AntMaze()


def _first_boxes(maze: Maze, count: int) -> Partition:
    """By halving, which ignores the walls."""
    return halved(maze.bounds, count, maze.steered)


def _authors_cuts(maze: str, layout: Layout | None) -> list[Cut]:
    """None for a user's own maze, even if its file has the name of one of theirs."""
    name = Path(maze).stem.lower()
    shipped = share_folder() / "config" / "mazes" / f"{name}.yaml"
    if layout and not (shipped.exists() and layout == Layout.read(shipped)):
        return []
    return [Cut(*cut) for cut in paper.FIRST_CUTS.get(name, ())]
