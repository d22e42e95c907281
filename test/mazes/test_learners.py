"""The gradient steps in NumPy, against Stable-Baselines3's with autograd."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from gymnasium import spaces
from stable_baselines3 import DQN, SAC, TD3
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.type_aliases import ReplayBufferSamples

from hrl_abstraction.mazes.star.learners import Batch, Dqn, Sac, Td3
from hrl_abstraction.mazes.star.memory import Memory
from hrl_abstraction.mazes.star.networks import build_learner

ROWS, INPUTS, UPDATES = 32, 5, 6


@pytest.mark.parametrize(("algorithm", "method"), [(DQN, Dqn), (TD3, Td3), (SAC, Sac)])
def test_updates_change_every_weight_as_the_librarys_do(algorithm, method, monkeypatch):
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    space = spaces.Discrete(4) if algorithm is DQN else spaces.Box(-1.0, 1.0, (3,))
    actions = rng.integers(4, size=ROWS) if algorithm is DQN else rng.uniform(-1, 1, (ROWS, 3))
    seen, seen_next = rng.normal(size=(2, ROWS, INPUTS))
    batch = Batch(seen, actions, rng.normal(size=ROWS), seen_next, rng.random(ROWS) < 0.3)
    # The two draw their noise in another order, so every draw is the same.
    noise = torch.randn(ROWS, 3)
    monkeypatch.setattr(torch, "randn", lambda shape: noise)
    monkeypatch.setattr(torch.Tensor, "normal_", lambda self, mean=0, std=1: std * noise)
    ours, theirs = (
        build_learner(algorithm, INPUTS, space, (16, 8), learning_rate=0.01, tau=0.1)
        for _ in range(2)
    )
    theirs.policy.load_state_dict(ours.policy.state_dict())

    fast = method(ours)
    for update in range(UPDATES):
        fast.update(batch, *([update % 2 == 1] if algorithm is TD3 else []))
    columns = (seen, actions, seen_next, batch.ended, batch.rewards)
    sample = ReplayBufferSamples(*(torch.tensor(c.reshape(ROWS, -1)).float() for c in columns))
    theirs.replay_buffer = SimpleNamespace(sample=lambda size, env: sample)
    theirs.set_logger(Logger(None, []))
    theirs.train(gradient_steps=UPDATES, batch_size=ROWS)

    for name, weights in theirs.policy.state_dict().items():
        np.testing.assert_allclose(ours.policy.state_dict()[name], weights, atol=2e-4, err_msg=name)
    if algorithm is SAC:
        assert ours.log_ent_coef.item() == pytest.approx(theirs.log_ent_coef.item(), abs=1e-5)


@pytest.mark.parametrize(("ceiling", "is_bounded"), [(0.0, True), (np.inf, False)])
def test_a_ceiling_stops_values_from_feeding_on_themselves(ceiling, is_bounded):
    """Tsitsiklis and Van Roy's case: a state leads to one whose features are twice as large."""
    torch.manual_seed(0)
    learner = build_learner(DQN, 1, spaces.Discrete(1), (), gamma=0.95, learning_rate=0.01)
    torch.nn.init.ones_(learner.q_net.q_net[0].weight)
    method, seen = Dqn(learner, ceiling), np.full((1, 1), 5.0)
    for _ in range(500):
        method.move_target()
        method.update(Batch(seen, np.zeros(1, int), -np.ones(1), 2 * seen, np.zeros(1, bool)))
    assert (method.values(seen).item() < 0) == is_bounded


def test_a_memory_holds_its_newest_rows():
    memory = Memory(capacity=10)
    for first in range(0, 90, 3):
        memory.add(number=np.arange(first, first + 3))
        assert memory.columns["number"].tolist() == list(range(first + 3))[-10:]
    assert set(memory.sample(200, np.random.default_rng(0))["number"]) == set(range(80, 90))
