"""What the window draws beside the model. Opening it needs a display, and is not tested."""

import mujoco
import numpy as np

from hrl_abstraction.world.models import mujoco_spec
from hrl_abstraction.world.window import draw_extras


def test_the_goals_axis_and_a_cloud_are_drawn(load, tmp_path):
    (tmp_path / "scan.xyz").write_text("1 0 0.5\n0 1 0.5\n")
    scenario = load(
        orientation={"axis": [0, 0, 1], "along": [1, 0, 0], "tolerance": 0.5},
        obstacles=[{"shape": "points", "file": "scan.xyz", "radius": 0.01}],
    )
    extras = mujoco.MjvScene(mujoco_spec(scenario.robot).compile(), 100)
    draw_extras(extras, scenario)
    ball, arrow, *dots = extras.geoms[: extras.ngeom]
    np.testing.assert_allclose([ball.pos, arrow.mat[:, 2]], [scenario.target, [1, 0, 0]], 0, 1e-6)
    assert [dot.pos.tolist() for dot in dots] == [[1, 0, 0.5], [0, 1, 0.5]]
