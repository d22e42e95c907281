"""Pictures of a scene, read back pixel by pixel."""

import dataclasses

import numpy as np
import trimesh
from matplotlib.backends.backend_agg import FigureCanvasAgg

from hrl_abstraction.experiments.reach.scene import scene_figure
from hrl_abstraction.world.goals.axis import AxisGoal
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import load_scenario


def colours_from_above(scenario, points):
    """The red, green and blue of the darkest pixel beside each point."""
    figure, ((axes, _), _) = scene_figure(scenario)
    (canvas := FigureCanvasAgg(figure)).draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1, :, :3].astype(int)
    places = axes.transData.transform(points).astype(int)
    patches = (pixels[y - 1 : y + 2, x - 1 : x + 2].reshape(-1, 3) for x, y in places)
    return np.array([patch[patch.sum(axis=1).argmin()] for patch in patches]).T


def test_every_shape_is_drawn_where_it_is_and_a_hole_stays_open(tmp_path):
    trimesh.creation.torus(0.1, 0.03).export(tmp_path / "ring.stl")
    np.save(tmp_path / "scan.npy", [[-0.3, -0.3, 0], [-0.1, -0.3, 0]])
    obstacles = (
        Obstacle(shape="cylinder", position=(0.3, 0.3), radius=0.02, height=0.2, rpy=(1.57, 0, 0)),
        Obstacle(shape="mesh", file=tmp_path / "ring.stl", position=(-0.3, 0.3)),
        Obstacle(shape="points", file=tmp_path / "scan.npy", radius=0.04),
    )
    scenario = dataclasses.replace(load_scenario("marrtino6_paper1"), obstacles=obstacles)
    red, green, _ = colours_from_above(scenario, [(0.3, 0.38), (-0.2, 0.3), (-0.27, -0.3)])
    assert (red > green + 20).all()
    assert (colours_from_above(scenario, [(0.38, 0.3), (-0.3, 0.3), (-0.2, -0.3)]) == 255).all()


def test_an_arrow_shows_which_way_the_tip_must_point():
    goal = AxisGoal(np.array([0.3, 0, 0.2]), 0.005, np.eye(3)[2], np.eye(3)[1], 0.05)
    scenario = dataclasses.replace(load_scenario("marrtino6_paper1"), goal=goal, obstacles=())
    red, green, _ = colours_from_above(scenario, [(0.3, 0.05), (0.3, -0.05)])
    assert (green > red + 20).tolist() == [True, False]
