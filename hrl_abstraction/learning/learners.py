"""Stable-Baselines3's networks, buffers and updates, for a loop that takes the steps itself."""

from typing import Any, Protocol

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.vec_env import DummyVecEnv

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.observation import Observer
from hrl_abstraction.envs.reach_env import spaces_of
from hrl_abstraction.learning.networks import JointGainPolicy
from hrl_abstraction.learning.recipes import Recipe
from hrl_abstraction.learning.settings import TrainSettings


class Learner(Protocol):
    """Arrays have a row for each arm. `model.num_timesteps` is the caller's to keep."""

    model: Any

    def act(self, observations: Floats) -> Floats:
        """Actions, with exploration."""

    def remember(self, rewards: Floats, observations: Floats, is_last: bool) -> bool:
        """Take in what came of them, and say whether an update is due.

        An episode's last step is no end of the world: it is only cut off.
        """

    def update(self) -> None:
        """Learn from what was remembered."""


class PpoLearner:
    """Fills a rollout, across episodes if need be, and learns from it once."""

    def __init__(self, model: PPO, compares_arms: bool) -> None:
        self.model, self._compares_arms = model, compares_arms
        self._were_first = np.ones(model.n_envs, bool)

    @torch.no_grad()
    def act(self, observations: Floats) -> Floats:
        actions, values, log_probs = self.model.policy(torch.as_tensor(observations))
        self._chosen = observations, actions.numpy(), values, log_probs
        return actions.numpy()

    def remember(self, rewards: Floats, observations: Floats, is_last: bool) -> bool:
        before, actions, values, log_probs = self._chosen
        if is_last:
            rewards = rewards + self.model.gamma * self._values(observations).numpy().ravel()
        self.model.rollout_buffer.add(before, actions, rewards, self._were_first, values, log_probs)
        self._latest, self._were_first = observations, np.full(len(rewards), is_last)
        return self.model.rollout_buffer.full

    def update(self) -> None:
        rollout = self.model.rollout_buffer
        rollout.compute_returns_and_advantage(self._values(self._latest), self._were_first)
        if self._compares_arms:
            # Arms in step face the same moment of the episode, so each is judged against the
            # others. That takes out of the advantages what the critic has not learned yet.
            rollout.advantages -= rollout.advantages.mean(axis=1, keepdims=True)
        self.model.train()
        rollout.reset()

    @torch.no_grad()
    def _values(self, observations: Floats) -> torch.Tensor:
        return self.model.policy.predict_values(torch.as_tensor(observations))


class SacLearner:
    """Acts at random until `learning_starts`, and then learns after every step."""

    def __init__(self, model: SAC) -> None:
        self.model = model

    def act(self, observations: Floats) -> Floats:
        if self.model.num_timesteps < self.model.learning_starts:
            actions = np.array([self.model.action_space.sample() for _ in observations])
        else:
            actions = self.model.predict(observations)[0]
        self._chosen = observations, actions
        return actions

    def remember(self, rewards: Floats, observations: Floats, is_last: bool) -> bool:
        (before, actions), arms = self._chosen, len(rewards)
        assert self.model.replay_buffer is not None
        self.model.replay_buffer.add(
            before, observations, actions, rewards, np.zeros(arms), [{}] * arms
        )
        return self.model.num_timesteps > self.model.learning_starts

    def update(self) -> None:
        self.model.train(self.model.gradient_steps, self.model.batch_size)


def new_learner(settings: TrainSettings, recipe: Recipe, observer: Observer, seed: int) -> Learner:
    """A learner with fresh weights."""
    arms = DummyVecEnv([lambda: _Spaces(observer)] * recipe.arms)
    shared: dict[str, Any] = {"env": arms, "gamma": recipe.discount, "seed": seed, "device": "cpu"}
    shared |= {"learning_rate": recipe.learning_rate, **recipe.options}
    if settings.algo == "sac":
        return SacLearner(SAC("MlpPolicy", **shared))
    if settings.preset == "paper":
        return PpoLearner(PPO("MlpPolicy", **shared), compares_arms=False)
    parts = ("speed", "slope", "turn") if observer.sees_slope else ("speed",)
    network = {
        "gained_inputs": np.array([np.r_[observer.columns(part)] for part in parts]),
        "unseen_inputs": [
            i for i, name in enumerate(observer.names) if name.split("_")[0] in recipe.unseen
        ],
        "persistence": recipe.persistence,
        "only_gains": recipe.only_gains,
        "log_std_init": recipe.log_std,
        "optimizer_kwargs": {"eps": 1e-5, "fused": True},
    }
    n_steps = recipe.rollout // recipe.arms
    model = PPO(JointGainPolicy, n_steps=n_steps, policy_kwargs=network, **shared)
    return PpoLearner(model, compares_arms=recipe.arms > 1)


class _Spaces(gymnasium.Env[Floats, Floats]):
    """Stable-Baselines3 takes the sizes of its networks from an environment."""

    def __init__(self, observer: Observer) -> None:
        self.observation_space, self.action_space = spaces_of(observer)
