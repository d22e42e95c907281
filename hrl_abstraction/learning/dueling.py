"""Dueling DQN (Wang et al., 2016) on Stable-Baselines3, as a learner for the hierarchy."""

import math
import random
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3 import DQN
from stable_baselines3.common.type_aliases import ReplayBufferSamples
from stable_baselines3.common.utils import polyak_update, update_learning_rate
from stable_baselines3.dqn.policies import DQNPolicy
from torch import nn

from hrl_abstraction.arrays import Floats
from hrl_abstraction.learning.checkpoint import restore_learner, save_learner
from hrl_abstraction.learning.tabular import Ramp

WIDTH = 128
WAVES = 64
WAVE_SPREAD = 0.35  # radians per unit of the observation
BATCH = 128
MEMORY_STEPS = 40_000
WARM_UP_STEPS = 1_000
STEPS_PER_UPDATE = Ramp(6, 40, 300_000)  # updates take most of the time, and matter most early
UPDATES_PER_TARGET_COPY = 10
# Two actions of a goal task differ in value by about 0.003, which Adam's steps would drown.
VALUE_SCALE = 30.0


class DuelingNetwork(nn.Module):
    """Q = V + A - mean(A), on random sine waves of the observation, which resolve walls and doors.

    If the observation ends in the one-hot stage of a task, each stage has its own V and A.
    """

    def __init__(self, inputs: int, actions: int, stages: int) -> None:
        super().__init__()
        self._features, self._stages = inputs - stages, stages
        self.waves = nn.Buffer(torch.randn(self._features, WAVES) * WAVE_SPREAD)
        self.phases = nn.Buffer(torch.rand(WAVES) * math.tau)
        self.first = nn.Linear(WAVES + stages, WIDTH)
        self.second = nn.Linear(WIDTH, WIDTH)
        self.heads = nn.Linear(WIDTH, max(stages, 1) * (1 + actions))
        nn.init.zeros_(self.heads.weight)
        nn.init.zeros_(self.heads.bias)
        # Q is linear in (V, A), so one product computes it.
        centring = torch.eye(actions) - 1 / actions
        self.dueling = nn.Buffer(torch.cat([torch.ones(1, actions), centring]))

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        state, stage = observations[:, : self._features], observations[:, self._features :]
        inputs = torch.cat([torch.addmm(self.phases, state, self.waves).sin(), stage], dim=1)
        heads = self.heads(self.second(self.first(inputs).relu()).relu())
        if self._stages:
            heads = heads.view(len(heads), self._stages, -1)[stage > 0]
        return heads @ self.dueling

    def set_training_mode(self, mode: bool) -> None:
        """What Stable-Baselines3 calls `train`."""
        self.train(mode)


class _DuelingPolicy(DQNPolicy):
    def __init__(self, *args: Any, stages: int, **kwargs: Any) -> None:
        self._stages = stages
        super().__init__(*args, **kwargs)

    def make_q_net(self) -> Any:
        sizes = spaces.flatdim(self.observation_space), spaces.flatdim(self.action_space)
        return DuelingNetwork(*sizes, self._stages)


class DuelingDqn:
    """Double Q-learning with a dueling network, for flat `Box` observations and `Discrete` actions.

    Stable-Baselines3's DQN holds the networks, the optimiser and the replay buffer. It is fed one
    transition at a time, so that two learners can share one stream of experience.

    Args:
        stages: How many of the observation's last entries are a one-hot stage.
        return_steps: How many rewards make up a target.
        caution: The weight of conservative Q-learning's penalty (Kumar et al., 2020). A network
            that only watches cannot try the actions it overrates, and needs about 0.25.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        seed: int,
        *,
        discount: float,
        learning_rate: Ramp,
        exploration: Ramp,
        stages: int = 0,
        return_steps: int = 1,
        caution: float = 0.0,
    ) -> None:
        torch.set_num_threads(1)  # a network this small only loses time to more
        torch.set_flush_denormal(True)  # Adam's moments decay to them in the heads of rare stages
        self._dqn = DQN(
            _DuelingPolicy,
            env,
            buffer_size=MEMORY_STEPS,
            gamma=discount,
            n_steps=return_steps,
            policy_kwargs={"stages": stages, "optimizer_kwargs": {"fused": True}},
            seed=seed,
            device="cpu",
        )
        self._learning_rate, self._exploration, self._caution = learning_rate, exploration, caution
        self._actions, self._random = spaces.flatdim(env.action_space), random.Random(seed)
        self._updates, self._next_update = 0, float(WARM_UP_STEPS)

    def act(self, state: Floats) -> int:
        if self._random.random() < self._exploration.at(self._dqn.num_timesteps):
            return self._random.randrange(self._actions)
        # Until the first reward all values are 0, and ties broken at random keep it exploring.
        values = self._action_values(state)
        best = max(values)
        return self._random.choice([action for action, value in enumerate(values) if value == best])

    def update(
        self,
        state: Floats,
        action: int,
        reward: float,
        reached: Floats,
        ended: bool,
        timed_out: bool,
    ) -> None:
        dqn = self._dqn
        assert dqn.replay_buffer is not None
        outcome = (
            np.array([action]),
            np.array([reward * VALUE_SCALE]),
            np.array([ended or timed_out]),
        )
        info = {"TimeLimit.truncated": timed_out and not ended}
        dqn.replay_buffer.add(state, reached, *outcome, [info])
        dqn.num_timesteps += 1
        if dqn.num_timesteps >= self._next_update:
            self._next_update += STEPS_PER_UPDATE.at(dqn.num_timesteps)
            self._descend(self._loss(dqn.replay_buffer.sample(BATCH)))

    def best_action(self, state: Floats) -> int:
        values = self._action_values(state)
        return values.index(max(values))

    def value(self, state: Floats) -> float:
        return max(self._action_values(state)) / VALUE_SCALE

    def save(self, path: Path) -> None:
        """Write a safetensors checkpoint."""
        save_learner(path, self._dqn, {})

    def restore(self, path: Path) -> None:
        """Load what a learner of the same environment saved."""
        restore_learner(path, self._dqn)

    def _action_values(self, state: Floats) -> list[float]:
        with torch.inference_mode():
            return self._dqn.q_net(torch.as_tensor(state[None], dtype=torch.float32)).tolist()[0]

    def _loss(self, batch: ReplayBufferSamples) -> torch.Tensor:
        dqn, reached = self._dqn, batch.next_observations.float()
        with torch.no_grad():
            best = dqn.q_net(reached).argmax(dim=1, keepdim=True)
            future = (1 - batch.dones) * dqn.q_net_target(reached).gather(1, best)
            discounts = dqn.gamma if batch.discounts is None else batch.discounts
        values = dqn.q_net(batch.observations.float())
        taken = values.gather(1, batch.actions.long())
        loss = nn.functional.smooth_l1_loss(taken, batch.rewards + discounts * future)
        if self._caution:
            loss += self._caution * (values.logsumexp(dim=1, keepdim=True) - taken).mean()
        return loss

    def _descend(self, loss: torch.Tensor) -> None:
        dqn, optimizer = self._dqn, self._dqn.policy.optimizer
        update_learning_rate(optimizer, self._learning_rate.at(dqn.num_timesteps))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        self._updates += 1
        if self._updates % UPDATES_PER_TARGET_COPY == 0:
            polyak_update(dqn.q_net.parameters(), dqn.q_net_target.parameters(), tau=1.0)
