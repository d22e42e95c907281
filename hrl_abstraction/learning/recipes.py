"""The learners' settings. They depend on the robot, and never on the layout."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.utils import LinearSchedule

from hrl_abstraction.envs.guidance import PROGRESS_WEIGHT
from hrl_abstraction.envs.reach import RewardWeights
from hrl_abstraction.learning.networks import JointGainPolicy
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.learning.vec_env import ArmsVecEnv
from hrl_abstraction.world.scenario import Scenario

_BRISK_STRIDE = 0.06  # rad per step
# An actor that is blind to these can only follow the map.
_PLACE = ("position", "sin", "cos", "offset", "cost")


@dataclass(frozen=True)
class Recipe:
    """How to learn for one phase of training.

    Attributes:
        start_noise: Radians by which each joint's start is moved in training.
        test_interval: Steps between tests; each comes at the nearest end of an episode.
        rollout: PPO's steps per update, over all arms.
        log_std: Where the tuned PPO's exploration starts.
        persistence: The correlation of that exploration from one step to the next.
        patience: Steps without improvement, after which the learner starts afresh.
        contact_growth: Multiplies the charge for contact after each test that arrives but fails.
            At the paper's -1 a step, brushing through an obstacle pays better than going round.
        dwell: Seconds that episodes go on after the tested policy arrives; None for all of them.
        slack: Seconds that episodes go on after the map's route could be done; None likewise.
        unseen: The parts of an observation that the tuned PPO's actor ignores.
        options: The rest of the SB3 learner's arguments.
    """

    arms: int
    discount: float
    start_noise: float = 0.05
    test_interval: int = 2048
    rollout: int = 2048
    log_std: float = -1.2
    persistence: float = 0.0
    patience: float = math.inf
    contact_growth: float = 1.0
    dwell: float | None = None
    slack: float | None = None
    unseen: tuple[str, ...] = ()
    weights: RewardWeights = field(default_factory=RewardWeights)
    options: dict[str, Any] = field(default_factory=dict)


def reaching_recipe(settings: TrainSettings, scenario: Scenario) -> Recipe:
    """Learn to get there."""
    is_planar = len(scenario.target) == 2
    if settings.preset == "paper":
        discount = 0.9 if is_planar else 0.99
        return Recipe(1, discount, start_noise=0.0, options={"learning_rate": 1e-3})
    if settings.algo == "sac":
        options: dict[str, Any] = {
            "learning_rate": 2e-3,
            "learning_starts": 500,
            "gradient_steps": 4,
        }
        options |= {"ent_coef": "auto_0.1", "policy_kwargs": {"net_arch": [64, 64]}}
        return Recipe(20, 0.9, options=options)
    if settings.guidance == "progress":
        # The slope says what to do next, so credit is short-sighted, and updates small and many.
        options = {
            "learning_rate": 2e-3,
            "clip_range": 0.4,
            "batch_size": 200,
            "n_epochs": 2,
            "gae_lambda": 0.7,
        }
        # A slow arm is paid more per radian, or its steps would be lost in the critic's errors.
        stride = scenario.robot.profile.cruise_speed * scenario.control_period
        weights = RewardWeights(progress=PROGRESS_WEIGHT * max(1.0, _BRISK_STRIDE / stride))
        recipe = Recipe(
            20,
            0.9,
            rollout=200,
            patience=30_000,
            contact_growth=1.5,
            weights=weights,
            options=options,
        )
        if settings.abstraction != "learned":
            return recipe
        # Few arms and short episodes give many maps. Contacts are the map's to avoid, and a
        # policy that feared them would not try its routes.
        weights = replace(weights, contact=0.2)
        return replace(
            recipe, arms=10, slack=0.2, contact_growth=1.0, unseen=_PLACE, weights=weights
        )
    # Here the greedy way often ends with a link caught on an obstacle. So credit is far-sighted,
    # and exploration keeps its direction long enough to try another way. The small charge for
    # speed teaches damping first, without which the arm only bounces about.
    options = {
        "learning_rate": 2e-3,
        "clip_range": 0.4,
        "batch_size": 250,
        "n_epochs": 3,
        "gae_lambda": 0.98,
    }
    recipe = Recipe(20, 0.98, rollout=1000, contact_growth=1.5, options=options)
    if is_planar:
        weights = RewardWeights(guidance=3.0, speed=0.01)
        return replace(recipe, log_std=-1.3, persistence=0.9, patience=40_000, weights=weights)
    weights = RewardWeights(guidance=3.0, speed=0.04, contact=2.0)  # bold moves only hit the floor
    return replace(recipe, log_std=-1.8, persistence=0.8, patience=80_000, weights=weights)


def polishing_recipe(settings: TrainSettings) -> Recipe:
    """Learn to get there well: near the target early, with little effort."""
    return Recipe(
        arms=64,
        discount=0.98,
        test_interval=12_800,
        rollout=3200,
        log_std=-2.3,
        dwell=0.5,
        unseen=_PLACE if settings.abstraction == "learned" else (),  # it is for new targets too
        weights=RewardWeights(within_tolerance=0.05, guidance=0.1, error=1.0, effort=2.0),
        options={
            "learning_rate": LinearSchedule(2e-3, 1e-4, 1.0),
            "batch_size": 800,
            "n_epochs": 4,
            "gae_lambda": 0.9,
        },
    )


def for_any_scene(recipe: Recipe) -> Recipe:
    """The same phase on changing layouts, where a policy cannot learn which corners to cut."""
    recipe = replace(recipe, patience=math.inf, contact_growth=1.0, slack=0.4, unseen=_PLACE)
    if recipe.dwell is None:
        return recipe
    return replace(
        recipe,
        arms=32,
        rollout=6400,  # so that an update spans several layouts
        test_interval=50_000,
        log_std=-2.6,
        dwell=None,
        weights=replace(recipe.weights, within_tolerance=0.1, contact=2.0, nearness=2.0),
    )


class _ArmsInStepBuffer(RolloutBuffer):
    """Arms in step face the same moment of the episode, so each is judged against the others.

    That takes out of the advantages what the critic has not learned yet.
    """

    def compute_returns_and_advantage(self, *arguments: Any, **options: Any) -> None:
        super().compute_returns_and_advantage(*arguments, **options)
        if self.n_envs > 1:
            self.advantages -= self.advantages.mean(axis=1, keepdims=True)


def make_learner(
    settings: TrainSettings, recipe: Recipe, env: ArmsVecEnv, seed: int
) -> BaseAlgorithm:
    """A learner with fresh weights."""
    shared = {"env": env, "gamma": recipe.discount, "seed": seed, "device": "cpu", **recipe.options}
    if settings.algo == "sac":
        return SAC("MlpPolicy", **shared)
    if settings.preset == "paper":
        return PPO("MlpPolicy", **shared)
    observer = env.task.observer
    parts = ("speed", "slope", "turn") if observer.sees_slope else ("speed",)
    network = {
        "gained_inputs": np.array([np.r_[observer.columns(part)] for part in parts]),
        "unseen_inputs": [
            i for i, name in enumerate(observer.names) if name.split("_")[0] in recipe.unseen
        ],
        "persistence": recipe.persistence,
        "log_std_init": recipe.log_std,
        "optimizer_kwargs": {"eps": 1e-5, "fused": True},
    }
    n_steps = recipe.rollout // env.num_envs
    return PPO(
        JointGainPolicy,
        n_steps=n_steps,
        policy_kwargs=network,
        rollout_buffer_class=_ArmsInStepBuffer,
        **shared,
    )
