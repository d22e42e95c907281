"""Stable-Baselines3's networks, buffers and updates, for a loop that takes the steps itself."""

import math
from typing import Any, Protocol

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.noise import VectorizedActionNoise
from stable_baselines3.common.utils import should_collect_more_steps
from stable_baselines3.common.vec_env import DummyVecEnv

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.observation import Observer
from hrl_abstraction.control.policy import PolicyCard
from hrl_abstraction.envs.arms import spaces_of
from hrl_abstraction.learning.networks import JointGainPolicy, card_for, snapshot
from hrl_abstraction.learning.recipes import Recipe
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.world.scenario import Scenario


class Learner(Protocol):
    """Arrays have a row for each arm. `model.num_timesteps` is the caller's to keep."""

    model: Any

    def act(self, observations: Floats, rng: np.random.Generator) -> Floats:
        """Actions, with exploration."""

    def remember(self, rewards: Floats, observations: Floats, is_last: bool) -> bool:
        """Take in what came of them, and say whether an update is due.

        An episode's last step is no end of the world: it is only cut off.
        """

    def update(self) -> None:
        """Learn from what was remembered."""


class PpoLearner:
    """Fills a rollout, across episodes if need be, and learns from it once.

    It acts on NumPy, as a saved policy does. PyTorch is slow on few rows, so it gets the whole
    rollout at once.
    """

    def __init__(self, model: PPO, card: PolicyCard, recipe: Recipe) -> None:
        self.model, self._card, self._recipe = model, card, recipe
        self._were_first, self._noise = True, np.empty(0)
        self._cut_off: dict[int, Floats] = {}  # the observations after an episode's last step

    def act(self, observations: Floats, rng: np.random.Generator) -> Floats:
        rollout = self.model.rollout_buffer
        if rollout.pos == 0:
            self._actor = snapshot(self.model, self._card)
            self._spread = self.model.policy.log_std.detach().exp().numpy()
        actions = self._actor.means(observations) + self._spread * self._next_noise(rng)
        rollout.observations[rollout.pos], rollout.actions[rollout.pos] = observations, actions
        return actions

    def remember(self, rewards: Floats, observations: Floats, is_last: bool) -> bool:
        rollout = self.model.rollout_buffer
        rollout.rewards[rollout.pos], rollout.episode_starts[rollout.pos] = (
            rewards,
            self._were_first,
        )
        if is_last:
            self._cut_off[rollout.pos] = observations
        rollout.pos += 1
        self._latest, self._were_first = observations, is_last
        rollout.full = rollout.pos == rollout.buffer_size
        return rollout.full

    def update(self) -> None:
        self._appraise()
        self.model.train()
        self.model.rollout_buffer.reset()
        self._cut_off.clear()

    def _next_noise(self, rng: np.random.Generator) -> Floats:
        kept, fresh = self._recipe.persistence, rng.standard_normal(self._shape)
        if self._recipe.mirrors:
            fresh[1::2] = -fresh[:-1:2]
        earlier = self._noise if len(self._noise) else rng.standard_normal(self._shape)
        self._noise = kept * earlier + math.sqrt(1 - kept**2) * fresh
        return self._noise

    @property
    def _shape(self) -> tuple[int, int]:
        return self.model.n_envs, len(self._card.joint_names)

    @torch.no_grad()
    def _appraise(self) -> None:
        """Fill in the rollout's values, probabilities and advantages."""
        rollout, network = self.model.rollout_buffer, self.model.policy
        taken = (torch.as_tensor(a).flatten(0, 1) for a in (rollout.observations, rollout.actions))
        values, log_probs, _ = network.evaluate_actions(*taken)
        rollout.values.flat[:], rollout.log_probs.flat[:] = (
            values.numpy().ravel(),
            log_probs.numpy(),
        )
        for step, observations in self._cut_off.items():
            later = network.predict_values(torch.as_tensor(observations))
            rollout.rewards[step] += self.model.gamma * later.numpy().ravel()
        latest = network.predict_values(torch.as_tensor(self._latest))
        rollout.compute_returns_and_advantage(latest, np.full(len(latest), self._were_first))
        if self._recipe.compares_arms and self.model.n_envs > 1:
            # Arms in step face the same moment of the episode, so each is judged against the
            # others. That takes out of the advantages what the critic has not learned yet.
            rollout.advantages -= rollout.advantages.mean(axis=1, keepdims=True)


class SacLearner:
    """Acts at random until `learning_starts`, and then learns as often as `train_freq` says."""

    def __init__(self, model: SAC) -> None:
        self.model, self._steps, self._episodes = model, 0, 0
        self._noise = model.action_noise and VectorizedActionNoise(model.action_noise, model.n_envs)

    def act(self, observations: Floats, rng: np.random.Generator) -> Floats:
        if self.model.num_timesteps < self.model.learning_starts:
            actions = np.array([self.model.action_space.sample() for _ in observations])
        else:
            actions = self.model.predict(observations)[0]
        if self._noise:
            actions = np.clip(actions + self._noise(), -1, 1)
        self._chosen = observations, actions
        return actions

    def remember(self, rewards: Floats, observations: Floats, is_last: bool) -> bool:
        (before, actions), arms = self._chosen, len(rewards)
        assert self.model.replay_buffer is not None
        ends, infos = np.full(arms, is_last), [{"TimeLimit.truncated": is_last}] * arms
        self.model.replay_buffer.add(before, observations, actions, rewards, ends, infos)
        if is_last and self._noise:
            self._noise.reset()
        if self.model.num_timesteps <= self.model.learning_starts:
            return False
        self._steps, self._episodes = self._steps + 1, self._episodes + is_last
        return not should_collect_more_steps(self.model.train_freq, self._steps, self._episodes)  # type: ignore[arg-type]

    def update(self) -> None:
        wanted, taken = self.model.gradient_steps, self._steps * self.model.n_envs
        self._steps = self._episodes = 0
        self.model.train(wanted if wanted >= 0 else taken, self.model.batch_size)


def new_learner(settings: TrainSettings, recipe: Recipe, scenario: Scenario, seed: int) -> Learner:
    """A learner with fresh weights."""
    card, observer = card_for(scenario, settings), settings.observer(scenario.robot)
    arms = DummyVecEnv([lambda: _Spaces(observer)] * recipe.arms)
    shared: dict[str, Any] = {"env": arms, "gamma": recipe.discount, "seed": seed, "device": "cpu"}
    shared |= {"learning_rate": recipe.learning_rate_at(0), **recipe.options}
    if settings.algo == "sac":
        return SacLearner((recipe.algorithm or SAC)("MlpPolicy", **shared))
    if settings.preset != "tuned":
        return PpoLearner((recipe.algorithm or PPO)("MlpPolicy", **shared), card, recipe)
    parts = ("speed", "slope", "turn") if observer.sees_slope else ("speed",)
    network = {
        "gained_inputs": np.array([np.r_[observer.columns(part)] for part in parts]),
        "unseen_inputs": [
            i for i, name in enumerate(observer.names) if name.split("_")[0] in recipe.unseen
        ],
        "actor": settings.actor,
        "gain_boost": recipe.gain_boost,
        "log_std_init": recipe.log_std,
        "optimizer_kwargs": {"eps": 1e-5, "fused": True},
    }
    shared["policy_kwargs"] = network | shared.get("policy_kwargs", {})
    shared["n_steps"] = recipe.rollout // recipe.arms
    return PpoLearner(PPO(JointGainPolicy, **shared), card, recipe)


class _Spaces(gymnasium.Env[Floats, Floats]):
    """Stable-Baselines3 takes the sizes of its networks from an environment."""

    def __init__(self, observer: Observer) -> None:
        self.observation_space, self.action_space = spaces_of(observer)
