"""A MuJoCo window that shows an arm. It only watches: nothing done in it moves the arm."""

import os
import sys
import time

import mujoco
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.scenario import Scenario

_FRAME_SECONDS = 1 / 30


class Window:
    """Open until closed, by `close` or by the user."""

    def __init__(self, model: mujoco.MjModel) -> None:
        if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
            raise InputError("viewer: there is no display; leave out viewer:=true")
        from mujoco import viewer  # loads OpenGL

        self._model, self._data, self._shown_at = model, mujoco.MjData(model), 0.0
        self._viewer = viewer.launch_passive(
            model, self._data, show_left_ui=False, show_right_ui=False
        )

    def show(self, pose: Floats, scenario: Scenario) -> None:
        """Draw the arm and its target, at most 30 times a second."""
        if time.monotonic() < self._shown_at + _FRAME_SECONDS or not self._viewer.is_running():
            return
        self._shown_at, extras = time.monotonic(), self._viewer.user_scn
        with self._viewer.lock():
            self._data.qpos[:] = pose
            mujoco.mj_forward(self._model, self._data)
            size, green = np.full(3, scenario.tolerance), np.array([0.2, 0.6, 0.3, 0.5])
            sphere, upright = mujoco.mjtGeom.mjGEOM_SPHERE, np.eye(3).ravel()
            mujoco.mjv_initGeom(
                extras.geoms[0], sphere, size, scenario.target_point, upright, green
            )
            extras.ngeom = 1
        self._viewer.sync(state_only=True)

    def close(self) -> None:
        self._viewer.close()
