"""A MuJoCo window that shows an arm. It only watches: nothing done in it moves the arm."""

import os
import sys
import time
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.outlines import coarsened, core_corners
from hrl_abstraction.world.scenario import Scenario

_FRAME_SECONDS = 1 / 30
_GEOM = mujoco.mjtGeom
_MOST_DOTS = 3000
_GREEN, _RED = np.array([[0.2, 0.6, 0.3, 0.5], [0.8, 0.3, 0.25, 1]])


class Window:
    """Open until closed, by `close` or by the user."""

    def __init__(self, model: mujoco.MjModel) -> None:
        if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
            raise InputError("viewer: there is no display; leave out viewer:=true")
        from mujoco import viewer  # loads OpenGL

        self._model, self._data, self._shown_at = model, mujoco.MjData(model), 0.0
        self._drawn: Scenario | None = None
        self._viewer = viewer.launch_passive(
            model, self._data, show_left_ui=False, show_right_ui=False
        )

    def show(self, pose: Floats, scenario: Scenario, loose: Sequence[Obstacle] = ()) -> None:
        """Draw the arm, its goal and obstacles that the model lacks, at most 30 times a second."""
        if time.monotonic() < self._shown_at + _FRAME_SECONDS or not self._viewer.is_running():
            return
        self._shown_at = time.monotonic()
        with self._viewer.lock():
            self._data.qpos[:] = scenario.robot.coupling.positions(pose)
            mujoco.mj_forward(self._model, self._data)
            if scenario is not self._drawn:
                self._drawn = scenario
                draw_extras(self._viewer.user_scn, scenario, loose)
        self._viewer.sync(state_only=True)

    def close(self) -> None:
        self._viewer.close()


def draw_extras(
    extras: mujoco.MjvScene, scenario: Scenario, loose: Sequence[Obstacle] = ()
) -> None:
    """Draw what the model lacks: the goal, and as dots the corners of meshes and clouds."""
    point, length = scenario.target_point, kinematics_of(scenario.robot).reach / 5
    extras.ngeom = 0
    _add_ball(extras, point, scenario.tolerance, _GREEN)
    for way in scenario.goal.directions()[1]:
        arrow = _add_ball(extras, point, 0, _GREEN)
        mujoco.mjv_connector(arrow, _GEOM.mjGEOM_ARROW, length / 30, point, point + length * way)
    left_out = [
        each.pieces for each in scenario.obstacles if len(each.pieces.kinds) > 1 or each in loose
    ]
    for pieces in left_out:
        for dot in coarsened(core_corners(pieces), _MOST_DOTS // len(left_out)):
            _add_ball(extras, dot, max(pieces.radii[0], length / 30), _RED)


def _add_ball(extras: mujoco.MjvScene, centre: Floats, radius: float, rgba: Floats) -> Any:
    geom, upright = extras.geoms[extras.ngeom], np.eye(3).ravel()
    mujoco.mjv_initGeom(geom, _GEOM.mjGEOM_SPHERE, np.full(3, radius), centre, upright, rgba)
    extras.ngeom += 1
    return geom
