"""The Gymnasium environments and guidance."""

import dataclasses

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_env_for_sb3

from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.envs.guidance import Guidance, GuidedEnv
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.world.goals.joints import JointGoal
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.simulator import Simulator


def episode(env, seed=0):
    env.reset(seed=seed)
    env.action_space.seed(seed)
    infos, is_over = [], False
    while not is_over:
        *_, is_over, info = env.step(0.2 * env.action_space.sample())
        infos.append(info)
    return infos


@pytest.mark.parametrize("name", ["Ball", "Reacher3", "Marrtino5", "Marrtino6"])
def test_the_checkers_accept_it(name):
    env = gymnasium.make(f"hrl_abstraction.envs:hrl/{name}-v0", guidance="rhv", start_noise=0.05)
    check_env(env.unwrapped, skip_render_check=True)
    check_env_for_sb3(env)


@pytest.mark.parametrize("seed", range(3))
def test_reward_shaping_telescopes(seed):
    env = gymnasium.make("hrl_abstraction.envs:hrl/Reacher3-v0", guidance="rs", discount=0.9)
    task = env.unwrapped.task
    extras = np.array([info["guidance_reward"] for info in episode(env, seed)])
    ends = task.scenario.tips(np.vstack([task.scenario.start, task.state.positions]))
    first, last = task.value_map.value(ends)
    assert extras @ 0.9 ** np.arange(100) == pytest.approx(0.9**100 * last - first)


def test_the_reward_is_the_papers():
    env = gymnasium.make("hrl_abstraction.envs:hrl/Reacher3-v0", guidance="distance")
    infos = [info for seed in range(3) for info in episode(env, seed)]
    assert len(infos) == 300
    assert any(info["contact"] for info in infos)
    for info in infos:
        assert info["task_reward"] == (info["error"] < 0.03) - info["contact"]
        assert info["guidance_reward"] == -info["error"]


def test_the_reward_asks_the_goal_and_not_only_where_the_tip_is():
    scenario, elbow_up = load_scenario("reacher3_trap01"), np.array([0.5, 1.0, 0.0])
    goal = JointGoal.of(scenario.robot, elbow_up, 0.05)
    scenario = dataclasses.replace(scenario, goal=goal, obstacles=())
    bearing = np.arctan2(goal.point[1], goal.point[0])
    poses = np.array([elbow_up, [2 * bearing - 0.5, -1.0, 0.0]])  # its mirror image
    np.testing.assert_allclose(*scenario.tips(poses), atol=1e-6)
    task = ReachTask(scenario, Simulator(scenario), "distance")
    task.reset(poses)
    _, reward, guidance = task.step(np.zeros((2, 3)))
    assert reward.tolist() == [1, 0]
    assert guidance[1] < -0.1 < guidance[0]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("rs", 0.5 * 0.9 - 0.81), ("rhv", 0.9), ("rhd", -1), ("progress", 5 - 0.1)],
)
def test_guidance_wraps_someone_elses_environment(name, expected):
    cells = np.arange(3.0)
    corridor = ValueMap(("column",), cells[:, None], np.ones((3, 1)), 0.9 ** (2 - cells), 2 - cells)
    lake = gymnasium.make("FrozenLake-v1", desc=["SFG"], is_slippery=False)
    env = GuidedEnv(lake, Guidance(name, corridor, discount=0.5), lambda cell: [cell])
    env.reset(seed=0)
    _, reward, *_, info = env.step(2)
    assert (reward, info["task_reward"]) == (pytest.approx(expected), 0)
