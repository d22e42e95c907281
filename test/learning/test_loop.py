"""The training loop on a plant that must not be kept waiting, and from another run's weights."""

import numpy as np
import pytest
import safetensors.numpy

from hrl_abstraction.abstraction.catalogue import plan
from hrl_abstraction.control.policy import load_policy
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.reach.train import run_training, train_task
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.simulator import Simulator

SCENARIO = load_scenario("reacher3_trap01")


class WatchedArm(Simulator):
    """Notes the steps of each stretch of driving, up to a `hold`."""

    def __init__(self):
        super().__init__(SCENARIO)
        self.stretches, self.arm_steps = [0], 0

    def step(self, commands):
        self.stretches[-1] += 1
        self.arm_steps += len(commands)
        return super().step(commands)

    def hold(self):
        self.stretches.append(0)


def train(out, plant, max_steps, **course):
    settings = TrainSettings(stop="first-success", max_steps=max_steps).resolved(SCENARIO.robot)
    task = ReachTask(SCENARIO, plant, "progress", plan(SCENARIO))
    return train_task(task, settings, out, quiet=True, draws=False, **course)[1]


def test_an_arm_is_held_for_every_update_and_after_every_episode(tmp_path):
    arm = WatchedArm()
    train(tmp_path, arm, 100)
    rollouts, rest_of_budget, tests = [10, 10], [5], [100, 100]
    assert arm.stretches == [*rollouts, *rest_of_budget, *tests, 0]


def test_robot_seconds_are_all_that_the_plant_moved_before_the_final_episode(tmp_path):
    arm, settings = WatchedArm(), TrainSettings(polish_steps=30_000).resolved(SCENARIO.robot)
    task = ReachTask(SCENARIO, arm, "progress", plan(SCENARIO))
    summary = train_task(task, settings, tmp_path / "polished", quiet=True, draws=False)[1]
    assert summary["robot_seconds"] == pytest.approx(0.02 * arm.arm_steps - SCENARIO.duration)

    arm = WatchedArm()
    first = train(tmp_path / "first", arm, 5000)
    assert first["robot_seconds"] == pytest.approx(0.02 * arm.arm_steps - SCENARIO.duration)
    assert first["robot_seconds"] == summary["robot_seconds_to_success"] <= 20


@pytest.mark.parametrize(
    ("actor", "own_action", "gains"), [("both", 1, 1), ("gains", 0, 1), ("network", 1, 0)]
)
def test_an_actor_has_only_the_parts_that_its_name_says(actor, own_action, gains, tmp_path):
    run_training(SCENARIO, TrainSettings(actor=actor, max_steps=200), tmp_path, draws=False)
    last_layer = np.vstack(load_policy(tmp_path).layers[-1])
    assert (last_layer[:, :3].any(), last_layer[:, 3:].any()) == (own_action, gains)


def test_a_warm_start_takes_the_weights_and_not_the_step_count(tmp_path):
    plant = Simulator(SCENARIO)
    train(tmp_path / "first", plant, 1000)
    summary = train(tmp_path / "second", plant, 20, warm_start=tmp_path / "first")  # no update
    first, second = (
        safetensors.numpy.load_file(tmp_path / name / "checkpoint.safetensors")
        for name in ("first", "second")
    )
    assert summary["env_steps"] == 20
    np.testing.assert_equal(second, first)
    with pytest.raises(InputError, match="has no checkpoint"):
        train(tmp_path / "third", plant, 100, warm_start=tmp_path)
