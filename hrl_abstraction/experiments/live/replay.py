"""An episode's goal and obstacles as parts that come, move and go, for the 3-D views."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.experiments.live.episode import Episode, read_episode
from hrl_abstraction.experiments.live.journal import JOURNAL, episode_folder
from hrl_abstraction.experiments.view import parts
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import SAVED_SCENARIO, Scenario, load_scenario
from hrl_abstraction.world.trajectory import TRAJECTORY_FILE, Trajectory, read_trajectory

_MOST_DRAWN = 200_000  # points and corners, in all the shapes that obstacles take in turn


@dataclass
class _Appearance:
    """One shape of one obstacle, with its (3, 4) pose at each row from `since` on."""

    obstacle: Obstacle
    name: str
    shape: Floats
    since: int
    poses: list[Floats] = field(default_factory=list)

    def part(self) -> parts.Part:
        return parts.Part(self.name, "obstacle", self.shape, track=_track(self.since, self.poses))


def load_replay(name: str) -> tuple[Scenario, Trajectory | parts.Replay | None]:
    """A scenario; or that of a run or an episode, with its motion. A live run's is its first."""
    folder = Path(name).expanduser().resolve()
    for place in (folder, episode_folder(folder, 1)):
        if not (place / JOURNAL).is_file():
            continue
        if episode := read_episode(place, load_scenario(place.parents[1] / SAVED_SCENARIO)):
            return episode.scenes[-1][1], replay_of(episode)
    scenario, table = load_scenario(name), folder / TRAJECTORY_FILE
    return scenario, read_trajectory(table, scenario) if table.is_file() else None


def replay_of(episode: Episode) -> parts.Replay:
    """Where shapes keep changing, as a camera's cloud does, some are shown for longer."""
    rows, drawn = len(episode.times), 0
    shown: dict[Hashable, _Appearance] = {}
    appearances, goal_poses = [], []
    for scene, stretch in episode.stretches():
        count, alike = stretch.stop - stretch.start, Counter[Hashable]()
        goal_poses += [np.column_stack([np.eye(3), scene.target_point])] * count
        before, shown = shown, {}
        for index, obstacle in enumerate(scene.obstacles):
            alike[kind := (obstacle.name, obstacle.shape)] += 1
            seen = before.get(key := (kind, alike[kind]))
            has_room = drawn < _MOST_DRAWN * (1 + stretch.start / rows) / 2
            if not seen or (has_room and seen.obstacle.solid != obstacle.solid):
                shape = parts.shape_of(obstacle.solid.pieces(), _MOST_DRAWN // 10)
                seen = _Appearance(obstacle, obstacle.called(index), shape, stretch.start)
                appearances.append(seen)
                drawn += shape.size // 3
            is_same = seen.poses and obstacle is seen.obstacle
            pose = seen.poses[-1] if is_same else _pose_of(obstacle)
            seen.poses += [pose] * count
            if not is_same and obstacle.solid == seen.obstacle.solid:
                seen.obstacle = obstacle
            shown[key] = seen
    last, result = episode.scenes[-1][1], episode.score
    ball = parts.goal_parts(last)[0].shape - last.target_point
    things = [parts.Part("goal", "goal", ball, track=_track(0, goal_poses))]
    things += [each.part() for each in appearances]
    scene = episode.scene_at(result.row)
    mishap = parts.mishap_of(scene, episode.trajectory, result) if result.failure else None
    return parts.Replay(episode.trajectory, things, result.failure, mishap)


def _pose_of(obstacle: Obstacle) -> Floats:
    return np.column_stack([obstacle.rotation, obstacle.centre])


def _track(since: int, poses: list[Floats]) -> parts.Track:
    table = np.array(poses)
    moving = np.flatnonzero((table != table[-1]).any(axis=(1, 2))).max(initial=-1)
    return parts.Track(since, since + len(poses), table[: moving + 2])
