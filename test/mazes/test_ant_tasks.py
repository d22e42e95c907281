"""Ant Fall and Ant Maze Cam under scripted motions."""

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hrl_abstraction.mazes.ant_fall import AntFall
from hrl_abstraction.mazes.ant_maze import AntMazeCam


def begun(task, ants=1):
    task.reset(ants, np.random.default_rng(0), test=True)
    return task


def tow(task, point, heading=0.0, steps=45):
    """Drag each upright ant towards its point. Its height, and what it hits, are up to physics."""
    ants, half = task.ants, np.broadcast_to(heading, len(task.states)) / 2
    stance = np.array([0, 1, 0, -1, 0, -1, 0, 1])
    lowest = ants.qpos[:, 2].copy()
    for _ in range(steps):
        way = np.subtract(point, ants.qpos[:, :2])
        ants.qpos[:, 3:7] = np.column_stack([np.cos(half), 0 * half, 0 * half, np.sin(half)])
        ants.qpos[:, 7:15], ants.qvel[:, 3:14] = stance, 0
        ants.qvel[:, :2] = 3 * way / np.linalg.norm(way, axis=1, keepdims=True).clip(1)
        ants.qvel[:, 2] = ants.qvel[:, 2].clip(max=0)
        lowest = np.minimum(lowest, ants.qpos[:, 2])
        ants.qpos[:, 2] = ants.qpos[:, 2].clip(max=lowest + 0.2)  # or it would be dragged up walls
        task.observe()
        task.step(np.zeros((len(way), 8)), np.ones(len(way), bool))


def test_the_pushed_block_bridges_the_chasm_and_without_it_the_ant_drops():
    task = begun(AntFall(), ants=2)
    tow(task, [(8, 0), (0, 0)])
    assert task.ants.qpos[:, 15:] == pytest.approx(0, abs=0.02)
    tow(task, [(8, 11.5), (0, 10)], steps=70)
    tow(task, [(8, 10), (0, 10)], steps=20)
    assert task.ants.qpos[0, 15:] == pytest.approx([8, -4], abs=0.05)
    tow(task, [(8, 24), (0, 24)], steps=80)
    tow(task, (0, 26))
    assert task.states[0, 2] == pytest.approx(4.6, abs=0.1) and task.states[1, 2] < 2
    assert task.reached(task.place(task.states), task.goals).tolist() == [True, False]


def test_ant_fall_has_the_benchmarks_heights_start_and_goal():
    task = AntFall()
    data = mujoco.MjData(task.model)
    mujoco.mj_forward(task.model, data)
    ground = {(0, 0): 4, (8, 0): 4, (0, 8): 4, (8, 8): 8, (0, 16): 0, (8, 16): 0, (0, 24): 4}
    for x in range(-8, 17, 8):
        for y in range(-8, 33, 8):
            above, down = np.array([x + 2, y, 10.0]), np.array([0, 0, -1.0])
            depth = mujoco.mj_ray(task.model, data, above, down, None, True, -1, None)
            assert 10 - depth == pytest.approx((ground | {(8, 24): 4}).get((x, y), 8))
    assert task.model.body("block").mass == pytest.approx(0.001)
    assert (task.model.geom_solimp[:, :3] == (0.995, 0.995, 0.01)).all()
    task.reset(50, np.random.default_rng(0))
    assert task.states.shape == (50, 30) and not task.ants.qpos[:, 15:].any()
    assert task.states[:, :3] == pytest.approx(np.tile([0, 0, 4.75], (50, 1)), abs=0.1)
    assert (task.goals == (0, 27, 4.5)).all()


def test_the_passage_opens_for_the_episode_only_where_and_as_the_camera_is_faced():
    task = begun(AntMazeCam(), ants=4)
    task.ants.qpos[:, :2] = [(18, 0), (18, 0), (18, 0), (14, 0)]
    tow(task, task.ants.qpos[:, :2].copy(), heading=np.array([-0.5, 0.3, -1.3, -0.5]), steps=3)
    tow(task, (14, 16), heading=1.5, steps=24)
    assert (task.states[:, 1] > 4).tolist() == [True, False, False, False]
    tow(task, (14, 16), heading=1.5, steps=30)
    assert task.states[0, 1] > 12
    begun(task).ants.qpos[:, :2] = 14, 0
    tow(task, (14, 16), steps=24)
    assert task.states[0, 1] < 4


def test_the_orientation_that_boxes_span_is_the_torsos():
    turns, states = Rotation.random(20, rng=0), np.zeros((20, 30))
    states[:, 3:7] = turns.as_quat(scalar_first=True)
    assert AntMazeCam().place(states)[:, 2:] == pytest.approx(turns.as_euler("xyz"))
    assert (AntMazeCam(("qw", "qx", "qy")).place(states)[:, 2:] == states[:, 3:6]).all()
