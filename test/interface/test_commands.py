"""The functions that leave a run, as a user's program calls them."""

import os
import random
import signal
import subprocess
import sys
import threading
import typing
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from stable_baselines3 import A2C, DQN, PPO, TD3
from stable_baselines3.common.noise import NormalActionNoise

import hrl_abstraction as hrl
from hrl_abstraction.cli.main import main
from hrl_abstraction.experiments.reach.adapt import AdaptSettings
from hrl_abstraction.experiments.reach.evaluate import EvaluateSettings
from hrl_abstraction.interface import keywords
from hrl_abstraction.learning.learners import new_learner
from hrl_abstraction.learning.networks import card_for, snapshot
from hrl_abstraction.learning.recipes import phases
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.trajopt.settings import OptimizeSettings
from hrl_abstraction.world.kinematics import kinematics_of, random_poses

TRAP = hrl.load_scenario("reacher3_trap01")
RELU = {"activation_fn": torch.nn.ReLU}
QUICK = {"stop": "first-success", "quiet": True, "report": False}


@pytest.fixture(autouse=True)
def _work_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def weights(run):
    return np.concatenate([matrix.ravel() for matrix, _ in run.policy.layers])


def test_importing_loads_no_library_and_a_summary_no_slow_one():
    run = hrl.evaluate("follower", TRAP, report=False)
    code = f"""
import sys, hrl_abstraction as hrl
assert not {{"numpy", "pydantic"}} & sys.modules.keys()
assert hrl.load_run({os.fspath(run)!r}).success
assert not {{"numba", "matplotlib", "torch"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True)
    assert all(getattr(hrl, name).__doc__ for name in hrl.__all__)


@pytest.mark.parametrize(
    ("declared", "settings"),
    [
        (keywords.TrainKeywords, TrainSettings),
        (keywords.OptimizeKeywords, OptimizeSettings),
        (keywords.EvaluateKeywords, EvaluateSettings),
        (keywords.AdaptKeywords, AdaptSettings),
    ],
)
def test_the_keywords_are_the_commands_options(declared, settings):
    hints, fields = typing.get_type_hints(declared), settings.model_fields
    assert hints.keys() - {"out", "cancel"} == fields.keys() - {"run", "scenario"}
    for name in hints.keys() & fields.keys():
        assert "Literal" not in str(hints[name]) or hints[name] == fields[name].annotation


def test_a_run_is_the_command_s_and_serves_as_a_policy():
    run = hrl.train(TRAP, seed=3, out="python", **QUICK)
    assert main(["train", TRAP.source, "--seed=3", "--stop=first-success", "--out=command"]) == 0
    stored = hrl.load_run("command")
    np.testing.assert_array_equal(weights(run), weights(stored))
    assert (run.success, run.failure, run.settings["seed"]) == (True, None, 3)
    assert "<iframe" in stored._repr_html_()
    with pytest.raises(hrl.InputError, match=r"report\.html: missing"):
        _ = run.report
    for policy in (run, run.policy):
        again = hrl.evaluate(policy, report=False)
        np.testing.assert_array_equal(again.trajectory.positions, run.trajectory.positions)
    silent = replace(run.policy, layers=tuple((0 * a, 0 * b) for a, b in run.policy.layers))
    assert "not at the target" in hrl.evaluate(silent, report=False).failure


def test_the_follower_is_had_as_a_policy_is():
    follower = hrl.load_policy("follower")
    run = hrl.evaluate(follower, TRAP.changed(duration=3), report=False)
    first = follower.controller(TRAP, hrl.plan(TRAP))(TRAP.start, np.zeros(3))
    np.testing.assert_allclose(run.trajectory.efforts[0], first)
    assert (run.success, run.scenario.duration) == (True, 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hrl.train(TRAP, max_step=5), "train: unknown key 'max_step'; did you mean"),
        (lambda: hrl.train(replace(TRAP, duration=0.01)), "duration: is 0 control periods"),
        (lambda: hrl.optimize(TRAP, margin=-1), "optimize: margin: should be greater than 0"),
        (lambda: hrl.evaluate("follower"), "has no scenario of its own"),
        (lambda: hrl.plan(TRAP, cell_size=0.1), "joint-graph has no cells"),
        (lambda: hrl.load_run("."), "is this a run folder"),
        (lambda: hrl.train(TRAP, algorithm="td3"), "give a Stable-Baselines3 class"),
        (lambda: hrl.train(TRAP, algorithm=DQN), "DQN has its own _on_step"),
        (lambda: hrl.train(TRAP, algorithm=TD3, preset="paper"), "algorithm takes its place"),
        (lambda: hrl.train(TRAP, algorithm_options={"epochs": 1}), "unexpected keyword.*epochs"),
        (lambda: hrl.train(TRAP, algorithm_options={"use_sde": True}), "use_sde: "),
        (
            lambda: hrl.train(
                TRAP, algorithm_options={"policy_kwargs": {"activation_fn": torch.nn.ELU}}
            ),
            "cannot be stored as a policy",
        ),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(call, message):
    with pytest.raises(hrl.InputError, match=message):
        call()
    assert not os.listdir()


def test_own_arguments_take_the_place_of_the_preset_s():
    asked = []
    options = {"policy_kwargs": {"net_arch": [24]}, "learning_rate": lambda x: asked.append(x) or 0}
    run = hrl.train(TRAP, max_steps=200, algorithm_options=options, **QUICK)
    hidden, last = run.policy.layers
    assert hidden[0].shape[1] == 24
    assert not last[1].any()  # at a rate of 0
    assert (max(asked), min(asked)) == (1, 0)


@pytest.mark.parametrize(
    ("parent", "options", "updates"),
    [
        (A2C, {"n_envs": 2}, 120 // (5 * 2)),
        (PPO, {"n_steps": 60, "batch_size": 60, "policy_kwargs": RELU}, 2),
        (
            TD3,
            {
                "learning_starts": 20,
                "train_freq": 10,
                "buffer_size": 1000,
                "policy_kwargs": {"net_arch": [16]},
                "action_noise": NormalActionNoise(np.zeros(3), np.ones(3)),
            },
            10,
        ),
    ],
)
def test_an_own_algorithm_learns_and_leaves_a_run_like_any(parent, options, updates):
    seen = []

    class Mine(parent):
        def train(self, *arguments):
            super().train(*arguments)
            seen.append((self.gamma, getattr(self, "actor", self.policy).optimizer))

    given = {"algorithm": Mine, "algorithm_options": options | {"gamma": 0.5}, "out": "run"}
    run = hrl.train(TRAP, max_steps=120, **given, **QUICK)
    gamma, optimizer = seen[-1]
    assert (len(seen), gamma) == (updates, 0.5)
    assert optimizer.param_groups[0]["lr"] == {A2C: 7e-4, PPO: 3e-4, TD3: 1e-3}[parent]
    assert run.settings["algorithm"].startswith("Mine(")
    assert hrl.evaluate("run", report=False).summary["energy"] == run.summary["energy"]
    with pytest.raises(hrl.InputError, match=r"algorithm was .Mine"):
        hrl.train(TRAP, resume=True, out="run", report=False)
    hrl.train(TRAP, resume=True, max_steps=240, **given, **QUICK)
    assert len(seen) > updates


def test_the_tuned_network_s_forward_has_its_gains():
    settings = TrainSettings().resolved(TRAP.robot)
    model = new_learner(settings, phases(settings, TRAP, False)[0], TRAP, 0).model
    torch.nn.init.ones_(model.policy.gain_net.bias)
    seen = torch.ones(1, *model.observation_space.shape)
    wanted = snapshot(model, card_for(TRAP, settings)).means(seen.numpy())
    np.testing.assert_allclose(model.policy(seen, True)[0].detach(), wanted, rtol=1e-5)


def test_threads_get_what_one_gets_and_leave_the_program_s_chance_alone():
    def draws():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()  # noqa: NPY002

    before = draws()
    alone = weights(hrl.train(TRAP, **QUICK))
    with ThreadPoolExecutor(2) as pool:
        for run in pool.map(lambda _: hrl.train(TRAP, **QUICK), range(2)):
            np.testing.assert_array_equal(weights(run), alone)
    assert draws() == before


def test_threads_share_a_scenario():
    shelf = hrl.load_scenario("arm7_shelf")

    def work(seed):
        poses = random_poses(shelf.robot, 1500, np.random.default_rng(seed))
        efforts = kinematics_of(shelf.robot).inverse_dynamics(poses, poses, poses)
        return efforts, shelf.collider.clearances(poses), hrl.plan(shelf).route

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_equal(list(pool.map(work, range(8))), list(map(work, range(8))))


def test_ctrl_c_saves_and_is_raised_and_stops_no_later_call():
    def interrupt(remaining):
        if remaining < 1 and not sent:
            sent.append(signal.raise_signal(signal.SIGINT))
        return 1e-3

    sent, given = [], {"algorithm_options": {"learning_rate": interrupt}, "out": "run", **QUICK}
    with pytest.raises(KeyboardInterrupt) as caught:
        hrl.train(TRAP, **given)
    assert "can be resumed" in str(caught.value.__context__)
    assert hrl.train(TRAP, resume=True, **given).success


def test_another_thread_can_cancel():
    (cancel := threading.Event()).set()
    for call in (hrl.train, hrl.optimize):
        with ThreadPoolExecutor(1) as pool, pytest.raises(hrl.InterruptError):
            pool.submit(call, TRAP, cancel=cancel).result()
