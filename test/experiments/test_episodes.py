"""A live run's journals: where episodes are cut, and how each is scored in a scene that changed."""

import dataclasses
import json

import numpy as np
import pytest

import hrl_abstraction as hrl
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.live.episode import read_episode
from hrl_abstraction.experiments.live.journal import JOURNAL, Journal, Moment, episode_folder
from hrl_abstraction.experiments.live.replay import load_replay
from hrl_abstraction.experiments.live.results import episode_folders, finish_episodes
from hrl_abstraction.experiments.reach.outcome import claim
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.scene_lines import ObstacleLines, goal_line
from hrl_abstraction.world.shapes.points import CloudFile

OPEN = dataclasses.replace(hrl.load_scenario("reacher3_trap01"), obstacles=())
POSE = np.array([0.5, 0.0, 0.0])  # straight, so its tip is at the whole reach


def ball(x, y):
    return Obstacle(name="ball", shape="sphere", position=(x, y, 0.01), radius=0.02)


class Script:
    """An arm that is put wherever the test says."""

    def __init__(self, run):
        with claim(run, "", OPEN, {}):
            self.journal = Journal(run, OPEN, {"driver": "script", "knows": "nothing"})
        self.run, self.codec, self.order, self.goal = run, ObstacleLines(()), 0, OPEN.goal
        self.aim_at(POSE)

    def aim_at(self, pose):
        self.order, self.goal = self.order + 1, OPEN.goal.moved_to(OPEN.robot, pose)

    def stay(self, rows, pose=POSE, obstacles=(), touches=False):
        arm = ArmState(pose[None], 0 * pose[None], 0 * pose[None], np.array([touches]))
        for _ in range(rows):
            lines = self.codec.write(obstacles)
            self.journal.add(Moment(arm, self.order, goal_line(self.goal), lines))

    def episodes(self):
        return [read_episode(folder, OPEN) for folder in episode_folders(self.run)]


@pytest.fixture
def script(tmp_path):
    script = Script(tmp_path / "run")
    script.stay(OPEN.steps + 1)
    return script


def test_each_goal_is_an_episode_a_stream_is_one_and_a_rest_is_none(script):
    script.stay(500)
    for turn in (0.6, 0.7):
        script.aim_at(pose := np.array([turn, 0, 0]))
        script.stay(40, pose)
    script.stay(500, pose)
    for turn in np.linspace(0.7, 1, 2000):
        script.aim_at(pose := np.array([turn, 0, 0]))
        script.stay(1, pose)
    episodes = script.episodes()
    assert [each.ended for each in episodes] == [
        "its duration", "a new goal", "rest", "its length", None,
    ]  # fmt: skip
    assert sum(len(each.times) - 1 for each in episodes[3:]) == 2000
    assert [each.score.failure for each in episodes] == [None] * 5
    assert episodes[3].score.mean_error < 1e-12  # from the goal of each moment


def test_an_episode_is_judged_among_the_obstacles_of_each_moment(script):
    tip = OPEN.tips(POSE[None])[0]
    away = np.array([-1.0, 0, 0])
    script.stay(10, POSE, [ball(*(1.2 * tip))])
    script.aim_at(away)
    script.stay(1, POSE, [ball(*(1.2 * tip))])
    script.stay(100, away, [ball(*tip)])  # where the arm was, but is no longer
    script.stay(5, away, [ball(*OPEN.tips(away[None])[0])], touches=True)
    _, near, left, hit = script.episodes()
    assert left.score.success
    gap = Collider(OPEN.robot, [ball(*(1.2 * tip))], horizon=1.0).clearances(POSE[None])[0, 1]
    assert near.clearance() == left.clearance() == pytest.approx(gap, abs=1e-4)
    assert "touches 'ball'" in hit.score.failure
    replay = load_replay(str(left.folder))[1]
    places = [replay.things[1].track.at(row)[:2, 3] for row in (1, 2, 50)]
    np.testing.assert_allclose(places, [1.2 * tip, tip, tip])


def test_what_a_kill_leaves_is_finished_later(script):
    cloud = Obstacle(shape="points", file=CloudFile(np.eye(3)), radius=0.01)
    script.stay(20, POSE, [cloud])
    folder = episode_folder(script.run, 2)
    with (folder / JOURNAL).open("a") as journal:
        journal.write('{"time":1,"arm":[[0.5,')
    (episode_folder(script.run, 1) / JOURNAL).unlink()  # whose animation is slow to draw
    (line,) = finish_episodes(script.run)
    assert "success: yes" in line
    assert "episode_length: 20" in line
    assert json.loads((folder / "summary.json").read_text())["ended"] == "a kill"
    run = hrl.load_run(folder)
    assert (run.scenario.obstacles[0].solid, len(run.trajectory.times)) == (cloud.solid, 21)
    assert "<script" in run.report.read_text()


def test_a_damaged_journal_is_named(script):
    path = episode_folder(script.run, 1) / JOURNAL
    path.write_text(path.read_text().replace("[0.5,0.0,0.0]", "[0.5,0.0]"))
    with pytest.raises(InputError, match=r"journal\.jsonl: not a journal of this run"):
        script.episodes()
