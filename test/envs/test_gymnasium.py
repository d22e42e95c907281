"""What users of Gymnasium expect: one id, new goals, pictures, vectors, and goals for HER."""

import pickle
import re
import warnings
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from stable_baselines3.common.env_checker import check_env as check_env_for_sb3

import hrl_abstraction as hrl
from hrl_abstraction.envs.vector import ReachVectorEnv
from hrl_abstraction.world.mismatch import Mismatch
from hrl_abstraction.world.trajectory import score, trajectories_of

REACH, GOALS = "hrl_abstraction.envs:hrl/Reach-v0", "hrl_abstraction.envs:hrl/GoalReach-v0"
ROOT = Path(__file__).parents[2]
SMALL = {"render_mode": "rgb_array", "width": 96, "height": 64}


def short(name="reacher3_trap01", **changes):
    return replace(hrl.load_scenario(name), duration=0.2, **changes)


def to_the_end(env, action):
    while not (result := env.step(action))[3]:
        pass
    return result


@pytest.mark.parametrize(
    ("name", "scenario", "options"),
    [
        (REACH, "reacher3_trap01", {"vary": "layout", "guidance": "progress"}),
        (REACH, "arm7_shelf", {"vary": "goal"}),
        (REACH, "marrtino_servo_poles", {"actions": "follower", "start_noise": 0.05}),
        (
            REACH,
            ROOT / "test/data/format1/arms/toy_reach.yaml",
            {"vary": "goal", "guidance": "rhd"},
        ),
        (GOALS, "reacher3_trap01", {}),
        (GOALS, "arm7_cage", {"guidance": "distance"}),
    ],
)
def test_both_checkers_accept_it_without_a_warning(name, scenario, options):
    env = gymnasium.make(name, scenario=scenario, **options, **SMALL)
    with warnings.catch_warnings(action="error"):
        check_env(env.unwrapped)
        check_env_for_sb3(env, skip_render_check=False)


@pytest.mark.parametrize(("scenario", "vary"), [("arm7_table", "goal"), ("ball_paper03", "layout")])
def test_each_reset_gives_a_new_problem_that_can_be_solved(scenario, vary):
    env = gymnasium.make(REACH, scenario=scenario, vary=vary, actions="follower")
    task, met = env.unwrapped.task, []
    for seed in (0, 1, 2, 0):
        assert not env.reset(seed=seed)[1]["is_success"]
        assert to_the_end(env, 0 * env.action_space.high)[-1]["is_success"]
        met.append((tuple(task.scenario.target), task.scenario.obstacles))
    targets, scenes = map(set, zip(*met, strict=True))
    assert (len(targets), len(scenes), met[3]) == (3, 3 if vary == "layout" else 1, met[0])


def test_a_new_layouts_obstacles_are_the_simulators():
    env = gymnasium.make(REACH, vary="layout")
    env.reset(seed=0)
    task = env.unwrapped.task
    assert task.plant.scenario.obstacles == task.scenario.obstacles
    assert task.scenario.obstacles != hrl.load_scenario("reacher3_trap01").obstacles
    assert "cost" in task.observer.names  # or nothing would show where they are


def test_a_goal_that_varies_is_observed_whole():
    scenario = hrl.load_scenario("arm7_shelf")
    env = gymnasium.make(REACH, scenario=scenario.changed(obstacles=[]), vary="goal")
    aims = [{"orientation": {"rpy": [3.14, 0, yaw], "tolerance": 0.1}} for yaw in (0, 0.5)]
    first, second = (env.reset(options=aim | {"target": [0.4, 0, 0.3]})[0] for aim in aims)
    assert np.abs(first - second).max() > 0.05


def test_a_reset_takes_a_goal_or_a_scenario_for_one_episode():
    env, own = gymnasium.make(REACH, guidance="progress"), hrl.load_scenario("reacher3_trap01")
    other, task = hrl.load_scenario("reacher3_trap02"), env.unwrapped.task
    for options, target in [
        ({"target": [0.2, 0.02]}, [0.2, 0.02]),
        ({"scenario": "reacher3_trap02"}, other.target),
        (None, own.target),
    ]:
        env.reset(options=options)
        assert np.linalg.norm(task.scenario.tips(task.value_map.route[-1:]) - target) < 0.03


def test_success_is_the_scores():
    scenario = replace(hrl.load_scenario("reacher3_trap01"), mismatch=Mismatch(noise=0.002))
    envs = gymnasium.make_vec(REACH, 24, scenario=scenario, actions="follower", start_noise=0.4)
    envs.reset(seed=0)
    task, rng = envs._arms.teams[0].task, np.random.default_rng(0)
    states, pushes = [task.state], rng.uniform(-1, 1, (24, 3)) * (np.arange(24) % 2)[:, None]
    for _ in range(scenario.steps):
        info = envs.step(pushes)[-1]
        states.append(task.state)
    expected = [score(scenario, each).success for each in trajectories_of(scenario, states)]
    assert info["is_success"].tolist() == expected
    assert 4 < sum(expected) < 22


def test_a_copy_is_a_new_environment_like_it():
    env = gymnasium.make(GOALS, scenario=short(), guidance="distance", **SMALL)
    first = env.reset(seed=0), env.render()
    copy = pickle.loads(pickle.dumps(env))
    assert data_equivalence((copy.reset(seed=0), copy.render()), first)


def test_a_seed_repeats_the_sensors_noise():
    env = gymnasium.make(REACH, scenario=short(mismatch=Mismatch(noise=0.01)))
    seen = [env.reset(seed=seed) and env.step(np.zeros(3))[0].tolist() for seed in (0, 0, 1)]
    assert seen[0] == seen[1] != seen[2]


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize(
    ("name", "options"), [(REACH, {"guidance": "progress"}), (GOALS, {"vary": None})]
)
def test_the_native_vector_is_gymnasiums_own_of_single_ones(name, options, mode):
    options = options | {"scenario": short(), "num_envs": 3}
    native = gymnasium.make_vec(name, autoreset_mode=mode, **options)
    plain = gymnasium.make_vec(
        name, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **options
    )
    assert isinstance(native, ReachVectorEnv)
    assert native.observation_space == plain.observation_space
    assert data_equivalence(native.reset(seed=0), plain.reset(seed=0))
    for actions in np.random.default_rng(0).uniform(-1, 1, (25, 3, 3)):
        assert data_equivalence(native.step(actions), plain.step(actions))


@pytest.mark.parametrize(
    ("options", "goals"),
    [
        ({"vary": "goal", "guidance": "distance"}, 5),
        ({"vary": "goal", "guidance": "progress"}, 5),
        ({"vary": "layout", "variants": 2}, 2),
    ],
)
def test_each_arm_of_a_vector_has_its_own_goal(options, goals):
    envs = RecordEpisodeStatistics(gymnasium.make_vec(REACH, 5, scenario=short(), **options))
    seen, info = envs.reset(seed=[0, 1, 2, 3, 4])
    assert len(set(info["error"])) == goals
    np.testing.assert_allclose(0.3 * np.linalg.norm(seen[:, 12:14], axis=1), info["error"], 0.1)
    pushes = np.zeros((5, 3))
    pushes[3] = 1
    for _ in range(10):
        seen, *_, info = envs.step(pushes)
    assert seen[:, 9:12].any(axis=1).tolist() == [False, False, False, True, False]
    assert info["episode"]["l"].tolist() == [10] * 5


@pytest.mark.parametrize("scenario", ["reacher3_trap01", "arm7_shelf"])
def test_a_step_can_be_paid_again_for_any_goal_without_its_info(scenario):
    envs = gymnasium.make_vec(GOALS, 6, scenario=scenario, guidance="distance")
    envs.reset(seed=0)
    pushes, touched = np.random.default_rng(0).uniform(-1, 1, envs.action_space.shape), False
    for _ in range(60):
        seen, rewards, *_, info = envs.step(pushes)
        achieved, touched = seen["achieved_goal"], touched | info["contact"]
        assert (envs.compute_reward(achieved, seen["desired_goal"], None) == rewards).all()
        np.testing.assert_allclose(info["guidance_reward"], -info["error"], atol=1e-6)
        assert (envs.compute_reward(achieved, achieved, {}) == 1 - info["contact"]).all()
    assert touched.any()


def test_the_manuals_examples_run():
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/gymnasium.md").read_text(), re.S)
    exec("".join(examples).replace("learn(20_000)", "learn(1100)"), variables := {})
    assert variables["observations"].shape[0] == 32
    assert variables["picture"].shape == (480, 480, 3)
    # No arm has met its goal for long, and HER has found goals that they did meet.
    batch = variables["model"].replay_buffer.sample(500)
    assert (batch.rewards > 0).float().mean() > 0.1


def where(picture, channel):
    """The middle of the pixels in which one colour stands out, as (x, y) from the picture's."""
    others = np.delete(picture, channel, axis=2).max(axis=2).astype(int)
    rows, columns = np.nonzero(picture[..., channel] > others + 30)
    return np.array([columns.mean() - 47.5, 31.5 - rows.mean()])


def test_a_picture_shows_the_arm_the_goal_and_the_obstacles_where_they_are():
    pole = {"shape": "sphere", "position": [-0.2, 0, 0], "radius": 0.04, "velocity": [0, 0.5, 0]}
    scenario = hrl.load_scenario("reacher3_trap01").changed(target=[0, -0.2], obstacles=[pole])
    env = gymnasium.make(REACH, scenario=scenario, **SMALL)
    env.reset()
    picture = env.render()
    assert (picture.shape, picture.dtype, env.metadata["render_fps"]) == ((64, 96, 3), "u1", 50)
    obstacle, goal, arm = (where(picture, channel) for channel in range(3))
    pixels = -obstacle[0] / 0.2
    np.testing.assert_allclose([goal / pixels, arm / pixels], [[0, -0.2], [0.15, 0]], atol=0.025)
    for _ in range(20):
        env.step(np.zeros(3))
    np.testing.assert_allclose(where(env.render(), 0) / pixels, [-0.2, 0.2], atol=0.025)


def test_a_vector_has_a_picture_for_each_arm():
    envs = gymnasium.make_vec(GOALS, 2, scenario="marrtino5_poles1", **SMALL)
    envs.reset(seed=0)
    first, second = envs.render()
    assert np.abs(where(first, 1) - where(second, 1)).max() > 2


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: gymnasium.make(REACH, vary="goals"), "vary"),
        (lambda: gymnasium.make(REACH, start_nose=0.1), "start_noise"),
        (lambda: gymnasium.make(GOALS, guidance="progress"), "a map is for one goal"),
        (lambda: gymnasium.make(GOALS).reset(options={"tolerance": 0.1}), "compute_reward has"),
        (lambda: gymnasium.make(REACH).reset(options={"target": [5, 0]}), "target"),
        (lambda: gymnasium.make(REACH).reset(options={"scenario": "arm7_bin"}), "must be reacher3"),
        (
            lambda: gymnasium.make(REACH).reset(
                options={"target_joints": [0.1] * 3, "tolerance": 0.1}
            ),
            "kind of goal",
        ),
        (lambda: gymnasium.make_vec(REACH, 2).reset(options={"reset_mask": [1, 0]}), "together"),
    ],
)
def test_misuse_gets_a_message(misuse, message):
    with pytest.raises(hrl.InputError, match=message):
        misuse()


@pytest.mark.parametrize("action", [[0, 0], [0, np.nan, 0]])
def test_an_action_that_is_none_is_refused(action):
    env = gymnasium.make(REACH).unwrapped
    env.reset()
    with pytest.raises(hrl.InputError, match="give 3 finite numbers"):
        env.step(action)
