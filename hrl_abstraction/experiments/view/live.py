"""`hrl view`: a scene in the browser, in which the goal and the obstacles can be dragged."""

import itertools
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import viser
from matplotlib.colors import to_rgb
from scipy.spatial.transform import Rotation

from hrl_abstraction.abstraction.joint_graph import JointGraph
from hrl_abstraction.abstraction.step_routes import plan_steps
from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import HrlError, telling_disk_faults
from hrl_abstraction.experiments.reach.carried import (
    Stretches,
    at_each_goal,
    displacements,
    stretches_of,
    unladen,
)
from hrl_abstraction.experiments.view import parts
from hrl_abstraction.files import new_folder
from hrl_abstraction.world.grasping import first_leg
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.steps import Step
from hrl_abstraction.world.trajectory import Trajectory, score

_GOAL = "the goal"
_PLANNER = JointGraph(max_poses=30_000)  # which gives up while the user is still dragging


class LiveView:
    """Serves on loopback until `server.stop`. It shows a motion until the scene is changed.

    Every word that it shows is in a plain text field, since viser's Markdown can run code.
    """

    def __init__(
        self, scenario: Scenario, motion: Trajectory | parts.Replay | None, port: int
    ) -> None:
        self.server = server = viser.ViserServer("127.0.0.1", port, "hrl view", verbose=False)
        self._scenario, self._kinematics = scenario, kinematics_of(scenario.robot)
        self._lock = threading.RLock()  # viser calls back from a pool of threads
        self._culprits: tuple[str, ...] = ()
        reach, gui = self._kinematics.reach, server.gui
        gui.configure_theme(show_share_button=False, show_logo=False, control_width="large")
        server.initial_camera.look_at = scenario.target_point
        beside = np.arctan2(scenario.target[1], scenario.target[0]) - 2
        server.initial_camera.position = 1.3 * reach * np.array([np.cos(beside), np.sin(beside), 1])
        server.scene.configure_default_lights(cast_shadow=False)
        server.scene.configure_environment_map(None)
        server.scene.add_light_ambient("/light", intensity=1.6)
        if scenario.robot.profile.floor:
            server.scene.add_grid("/floor", 3 * reach, 3 * reach)
        arm = parts.arm_parts(scenario)
        self._links = [(part, self._draw(f"/link{i}", part)) for i, part in enumerate(arm)]
        self._obstacles = parts.obstacle_parts(scenario)
        self._names = [f"steps[{i}]" for i in range(len(scenario.task))] or [_GOAL]
        self._goal_count = len(self._names)
        self._names += [f"{i}: {each.called(i)}" for i, each in enumerate(scenario.obstacles)]
        goals = enumerate(parts.goal_parts(scenario))
        self._things = [self._draw(f"/goal{i}", part) for i, part in goals]
        self._things += [self._draw(f"/thing{i}", part) for i, part in enumerate(self._obstacles)]
        self._replayed: list[tuple[parts.Part, Any]] = []
        self._homes = self._places()
        self._status: Any = gui.add_text("Status", "", multiline=True, disabled=True)
        self._moment: Any = gui.add_slider("Along", 0, 1, 1, 0)
        self._moment.on_update(lambda _: self._pose_arm())
        self._choice = gui.add_dropdown("Drag", self._names)
        self._choice.on_update(lambda _: self._choose())
        self._place: Any = gui.add_vector3("Place (m)", self._homes[0], step=0.001)
        self._place.on_update(self._type)
        self._handle = server.scene.add_transform_controls(
            "/handle", reach / 4, disable_rotations=True, depth_test=False
        )
        self._handle.on_update(lambda _: self._move())
        gui.add_button("Save as a new scenario").on_click(lambda _: self._save())
        self._choose()
        self._show_motion(motion) if motion else self._plan()

    def _draw(self, name: str, part: parts.Part) -> Any:
        scene, colour, points = self.server.scene, _colour(part.role), part.shape.reshape(-1, 3)
        if part.shape.ndim == 2:
            return scene.add_point_cloud(
                name, points, colour, point_size=self._kinematics.reach / 200
            )
        faces, opacity = np.arange(len(points)).reshape(-1, 3), {"obstacle": 0.4}.get(part.role)
        return scene.add_mesh_simple(
            name, points, faces, color=colour, opacity=opacity, flat_shading=True, side="double"
        )

    def _draw_lines(self, name: str, lines: Floats, role: str) -> None:
        self.server.scene.add_line_segments(name, lines, _colour(role))

    def _places(self) -> Floats:
        goals = [aimed.target_point for aimed in at_each_goal(self._scenario)]
        return np.array([*goals, *(each.centre for each in unladen(self._scenario).obstacles)])

    def _choose(self) -> None:
        with self._lock:
            place = self._places()[self._names.index(self._choice.value)]
            self._handle.position = self._place.value = tuple(place)

    def _type(self, event: viser.GuiEvent[Any]) -> None:
        if event.client:  # or else it is the echo of a drag
            self._handle.position = self._place.value
            self._move()

    def _move(self) -> None:
        """To where the handle is by now, so that a slow plan leaves no queue of old places."""
        with self._lock:
            place = self._place.value = tuple(self._handle.position)
            scenario, index = self._scenario, self._names.index(self._choice.value)
            if np.abs(self._places()[index] - place).max() < 5e-5:
                return
            if (number := index - self._goal_count) >= 0:
                obstacles = list(scenario.obstacles)
                moved = {"position": tuple(np.round(place, 4).tolist())}
                obstacles[number] = obstacles[number].model_copy(update=moved)
                self._scenario = replace(scenario, obstacles=tuple(obstacles))
            else:
                point = np.round(place[: len(scenario.target)], 4)
                self._scenario = _with_goal_at(scenario, index, point)
            self._things[index].position = self._places()[index] - self._homes[index]
            self._plan()

    def _plan(self) -> None:
        self._mark(())
        self._stand_in([])
        try:
            began, route = time.perf_counter(), _route(self._scenario)
            self._show(route, f"A route, found in {1000 * (time.perf_counter() - began):.0f} ms")
        except HrlError as error:
            fault = str(error).removeprefix(f"{self._scenario.source}: ")
            self._show(
                [(unladen(self._scenario), self._scenario.start[None])], f"No route. {fault}"
            )

    def _show_motion(self, motion: Trajectory | parts.Replay) -> None:
        if isinstance(motion, parts.Replay):
            self._stand_in(motion.things)
            failure, mishap, motion = motion.failure, motion.mishap, motion.trajectory
        else:
            failure = (result := score(self._scenario, motion)).failure
            mishap = parts.mishap_of(self._scenario, motion, result) if failure else None
        status = f"The run failed: {failure}" if failure else "The run's motion"
        self._show(stretches_of(self._scenario, motion), status, is_timed=True)
        if mishap:
            self._mark(mishap.culprits)
            self._moment.value = mishap.row

    def _stand_in(self, things: list[parts.Part]) -> None:
        """Show these in place of the scenario's goal and obstacles, or with none those again."""
        for _, drawn in self._replayed:
            drawn.remove()
        self._replayed = [(it, self._draw(f"/replayed{i}", it)) for i, it in enumerate(things)]
        for drawn in self._things:
            drawn.visible = not things

    def _show(self, stretches: Stretches, status: str, is_timed: bool = False) -> None:
        poses = np.vstack([poses for _, poses in stretches])
        self._moves = displacements(self._scenario, stretches, is_timed)
        self._frames, self._status.value = self._kinematics.frames(poses), status
        tips = self._frames[:, -1, :, 3]
        self._draw_lines("/way", np.stack([tips[:-1], tips[1:]], axis=1), "arm")
        self._draw_lines("/axes", parts.goal_lines(self._scenario), "goal")
        self._moment.max = self._moment.value = max(len(poses) - 1, 1)
        self._pose_arm()

    def _mark(self, culprits: tuple[str, ...]) -> None:
        for part, drawn in (
            *self._links,
            *self._replayed,
            *zip(self._obstacles, self._things[self._goal_count :], strict=True),
        ):
            if part.name in (*culprits, *self._culprits):
                colour = _colour("culprit" if part.name in culprits else part.role)
                setattr(drawn, "colors" if part.shape.ndim == 2 else "color", colour)
        self._culprits = culprits

    def _pose_arm(self) -> None:
        with self._lock, self.server.atomic():
            frames = self._frames[row := min(self._moment.value, len(self._frames) - 1)]
            turns = Rotation.from_matrix(frames[..., :3]).as_quat(scalar_first=True)
            for part, drawn in self._links:
                drawn.wxyz, drawn.position = turns[part.frame], frames[part.frame, :, 3]
            for number, moves in self._moves.items():
                drawn = self._things[index := self._goal_count + number]
                drawn.wxyz = Rotation.from_matrix(moves[row, :, :3]).as_quat(scalar_first=True)
                drawn.position = moves[row] @ [*(self._places() - self._homes)[index], 1]
            for part, drawn in self._replayed:
                pose = part.track.at(row) if part.track else None
                drawn.visible = pose is not None
                if pose is not None:
                    drawn.wxyz = Rotation.from_matrix(pose[:, :3]).as_quat(scalar_first=True)
                    drawn.position = pose[:, 3]

    def _save(self) -> None:
        """Into a folder of its own, with its robot and meshes, so that nothing is replaced."""
        with self._lock:
            names = (Path(f"{self._scenario.name}-{number}") for number in itertools.count(2))
            folder = next(name for name in names if not name.exists())
            try:
                self._scenario.check()
                with telling_disk_faults(), new_folder(folder) as empty:
                    self._scenario.save(empty)
                self._status.value = f"Saved {folder.resolve() / 'scenario.yaml'}"
            except HrlError as error:
                self._status.value = f"Not saved. {error}"


def _route(scenario: Scenario) -> Stretches:
    if not scenario.task:
        return [(scenario, _PLANNER.route(scenario).poses)]
    legs = plan_steps(scenario, 0, first_leg(scenario), is_hasty=True)
    return [(leg.scenario, leg.value_map.route) for leg in legs]


def _with_goal_at(scenario: Scenario, index: int, point: Floats) -> Scenario:
    """Its goal, or that of the step with this index, moved to a point."""
    task = list(scenario.task or [Step(scenario.goal)])
    task[index] = replace(task[index], goal=task[index].goal.at(scenario.robot, point))
    return replace(scenario, goal=task[0].goal, task=tuple(task) if scenario.task else ())


def _colour(role: str) -> tuple[int, int, int]:
    red, green, blue = (round(255 * share) for share in to_rgb(parts.COLOURS[role]))
    return red, green, blue
