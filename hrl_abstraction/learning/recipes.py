"""The learners' settings. They depend on the robot, and never on the layout."""

from dataclasses import dataclass, field
from typing import Any

from stable_baselines3 import PPO, SAC
from stable_baselines3.common.base_class import BaseAlgorithm

from hrl_abstraction.envs.reach import RewardWeights
from hrl_abstraction.learning.networks import JointGainPolicy
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.learning.vec_env import ArmsVecEnv
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot


@dataclass(frozen=True)
class Recipe:
    """How to learn for one phase of training.

    Attributes:
        start_noise: Radians by which each joint's start is moved in training.
        test_interval: Steps between tests; each comes at the nearest end of an episode.
        rollout: PPO's steps per update, over all arms.
        log_std: Where the tuned PPO's exploration starts.
        options: The rest of the SB3 learner's arguments.
    """

    arms: int
    discount: float
    start_noise: float = 0.05
    test_interval: int = 2048
    rollout: int = 2048
    log_std: float = -1.2
    weights: RewardWeights = field(default_factory=RewardWeights)
    options: dict[str, Any] = field(default_factory=dict)


def reaching_recipe(settings: TrainSettings, robot: Robot) -> Recipe:
    """Learn to get there."""
    if settings.preset == "paper":
        discount = 0.9 if kinematics_of(robot).tip_axes == 2 else 0.99
        return Recipe(1, discount, start_noise=0.0, options={"learning_rate": 1e-3})
    if settings.algo == "sac":
        options = {"learning_rate": 2e-3, "learning_starts": 500, "gradient_steps": 4}
        options |= {"ent_coef": "auto_0.1", "policy_kwargs": {"net_arch": [64, 64]}}
        return Recipe(20, 0.9, options=options)
    options = {"learning_rate": 2e-3, "batch_size": 500, "n_epochs": 4, "gae_lambda": 0.9}
    return Recipe(20, 0.9, rollout=500, options=options)


def polishing_recipe() -> Recipe:
    """Learn to get there well: near the target early, with little effort."""
    return Recipe(
        arms=64,
        discount=0.98,
        test_interval=12_800,
        rollout=3200,
        log_std=-2.3,
        weights=RewardWeights(within_tolerance=0.05, guidance=0.1, error=1.0, effort=2.0),
        options={"learning_rate": 1e-3, "batch_size": 800, "n_epochs": 5, "gae_lambda": 0.9},
    )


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
    parts = ("speed", "slope") if observer.sees_slope else ("speed",)
    network = {
        "joint_inputs": [observer.columns(part) for part in parts],
        "log_std_init": recipe.log_std,
        "optimizer_kwargs": {"eps": 1e-5, "fused": True},
    }
    n_steps = recipe.rollout // env.num_envs
    return PPO(JointGainPolicy, n_steps=n_steps, policy_kwargs=network, **shared)
