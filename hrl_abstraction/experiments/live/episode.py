"""An episode read from its journal, and scored in the scene as it was at each moment."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.errors import InputError, naming
from hrl_abstraction.experiments.live.journal import JOURNAL, NEW_GOAL
from hrl_abstraction.hardware.true_motion import save_true_motion, with_true_motion
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.scene_lines import ObstacleLines, goal_line, goal_of
from hrl_abstraction.world.trajectory import (
    Score,
    Trajectory,
    least_clearance,
    score,
    trajectories_of,
)

_JUDGED_SECONDS = 1.0  # for whose last tenth an episode of no set duration must be at its goal


@dataclass(frozen=True, eq=False)
class Episode:
    """What a journal holds.

    Attributes:
        scenes: Each with the first row that it was in force at. Their `start` is the episode's.
        times: Of the rows, in nanoseconds since 1970.
        notes: The journal's other lines, each with the `row` that it came after.
        ended: Why it did. None if its process was killed.
    """

    folder: Path
    trajectory: Trajectory
    scenes: list[tuple[int, Scenario]]
    times: list[int]
    notes: list[dict[str, Any]]
    ended: str | None

    @property
    def is_first(self) -> bool:
        return self.folder.name.lstrip("0") == "1"

    def stretches(self) -> Iterator[tuple[Scenario, slice]]:
        """Each scene with its rows."""
        ends = [*(row for row, _ in self.scenes[1:]), len(self.times)]
        for (row, scene), end in zip(self.scenes, ends, strict=True):
            yield scene, slice(row, end)

    def scene_at(self, row: int) -> Scenario:
        return next(scene for first, scene in reversed(self.scenes) if first <= row)

    @cached_property
    def progress(self) -> tuple[Floats, Bools]:
        """At each row, the error from the goal of that moment, and whether it was met."""
        poses = self.trajectory.positions
        each = [(it.goal, it.robot, poses[rows]) for it, rows in self.stretches()]
        errors = np.concatenate([goal.errors(robot, rows) for goal, robot, rows in each])
        return errors, np.concatenate([goal.is_met(robot, rows) for goal, robot, rows in each])

    @cached_property
    def score(self) -> Score:
        """Where obstacles changed, the contacts are those that the bridge found at the time."""
        contacts, last = self.trajectory.contacts, self.scenes[-1][1]
        missed = np.flatnonzero(~self.progress[1]).max(initial=0)
        scene = self.scene_at(int(contacts.argmax() if contacts.any() else missed))
        if not contacts.any() and any(it.obstacles is not last.obstacles for _, it in self.scenes):
            scene = replace(scene, obstacles=())
        if not self.is_first or self.ended == NEW_GOAL:
            scene = replace(scene, duration=min(self.trajectory.times[-1], _JUDGED_SECONDS))
        return score(scene, self.trajectory, list(self.stretches()))

    def clearance(self) -> float | None:
        """The nearest that a link came to an obstacle or the floor, in metres."""
        nearest, first = None, 0
        for (_, scene), (end, following) in zip(
            self.scenes, [*self.scenes[1:], (len(self.times), None)], strict=True
        ):
            if not following or following.obstacles is not scene.obstacles:
                part = replace(self.trajectory, positions=self.trajectory.positions[first:end])
                found = least_clearance(replace(scene), part, nearest)  # a copy keeps no collider
                nearest, first = nearest if found is None else found, end
        return nearest


def read_episode(folder: Path, scenario: Scenario) -> Episode | None:
    """Given its run's scenario. None if it was cut off before its first step."""
    path, shape = folder / JOURNAL, (3, 1, scenario.robot.joint_count)
    if not path.exists():
        return None
    codec, lines = ObstacleLines(scenario.obstacles, folder.parents[1]), list[str]()
    states: list[ArmState] = []
    scenes, times, notes, ended = [], [], [], None
    try:
        with path.open("rb") as file, naming(str(path)):
            for fields in (dict(json.loads(line)) for line in file if line.endswith(b"\n")):
                if "arm" not in fields:
                    ended = fields.get("ended", ended)
                    notes.append(fields | {"row": max(len(states) - 1, 0)})
                    continue
                arm = np.asarray_chkfinite(fields["arm"], float).reshape(shape)
                changes: dict[str, Any] = {} if states else {"start": arm[0, 0]}
                if "goal" in fields and fields["goal"] != goal_line(scenario.goal):
                    changes["goal"] = goal_of(fields["goal"], scenario.robot)
                if "obstacles" in fields:
                    lines = [lines[it] if isinstance(it, int) else it for it in fields["obstacles"]]
                    changes["obstacles"] = codec.read(lines)
                if changes:
                    scenes.append((len(states), scenario := replace(scenario, **changes)))
                states.append(ArmState(arm[0], arm[1], arm[2], np.array(["contact" in fields])))
                times.append(int(fields["time"]))
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: not a journal of this run ({error}); copy it again") from None
    if len(states) < 2:
        return None
    trajectory = with_true_motion(trajectories_of(scenario, states)[0], folder)
    return Episode(folder, trajectory, scenes, times, notes, ended)


def rehearsed(episode: Episode, ring: Path) -> Episode:
    """With the motion that a stand-in's ring has, which from now on its folder keeps."""
    began = next((note["time"] for note in episode.notes if note.get("driven")), episode.times[0])
    save_true_motion(ring, began, episode.trajectory, episode.folder)
    return replace(episode, trajectory=with_true_motion(episode.trajectory, episode.folder))
