"""The tuned PPO network, and any learner's actor as a `Policy`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy

from hrl_abstraction.learning.policy import Policy, PolicyCard

_GAIN_RATE = 20.0  # the shared gains learn this many times faster than other weights
_LOG_ROOT_TAU = 0.5 * math.log(math.tau)


class JointGainPolicy(ActorCriticPolicy):
    """An MLP, plus one gain per joint-wise input (speed, slope) that all joints share.

    The gains start at 0. Every joint's experience trains the same few numbers, so a rough
    controller appears within a few updates, and the MLP learns what is particular.

    Args:
        joint_inputs: Where each joint-wise part is in an observation.
    """

    def __init__(self, *spaces: Any, joint_inputs: Sequence[slice], **options: Any) -> None:
        self._joint_inputs = joint_inputs
        super().__init__(*spaces, **options)

    def shortcut(self) -> torch.Tensor:
        """The gains as an (observations, joints) matrix."""
        return self._gain_places @ self.gains

    # The next three do what SB3's do for a diagonal Gaussian, in a third of the tensor calls.
    def forward(self, obs: torch.Tensor, deterministic: bool = False) -> Any:
        means = self._means(obs)
        noise = torch.zeros_like(means) if deterministic else torch.randn_like(means)
        return means + noise * self.log_std.exp(), self.predict_values(obs), self._log_prob(noise)

    def evaluate_actions(self, obs: Any, actions: torch.Tensor) -> Any:
        noise = (actions - self._means(obs)) / self.log_std.exp()
        entropy = (self.log_std + 0.5 + _LOG_ROOT_TAU).sum().expand(len(actions))
        return self.predict_values(obs), self._log_prob(noise), entropy

    def predict_values(self, obs: Any) -> torch.Tensor:
        return self.value_net(self.mlp_extractor.value_net(obs))

    def get_distribution(self, obs: Any) -> Any:
        return self.action_dist.proba_distribution(self._means(obs), self.log_std)

    def _means(self, obs: torch.Tensor) -> torch.Tensor:
        return self.action_net(self.mlp_extractor.policy_net(obs)).addmm(obs, self.shortcut())

    def _log_prob(self, noise: torch.Tensor) -> torch.Tensor:
        return -0.5 * noise.square().sum(dim=1) - (self.log_std + _LOG_ROOT_TAU).sum()

    def _build(self, lr_schedule: Any) -> None:
        assert self.action_space.shape is not None
        joints = self.action_space.shape[0]
        self.gains = torch.nn.Parameter(torch.zeros(len(self._joint_inputs)))
        self._gain_places = torch.zeros(self.features_dim, joints, len(self._joint_inputs))
        for index, columns in enumerate(self._joint_inputs):
            self._gain_places[columns, :, index] = _GAIN_RATE * torch.eye(joints)
        super()._build(lr_schedule)


def snapshot(learner: BaseAlgorithm, card: PolicyCard) -> Policy:
    """A copy of the learner's present actor, without its exploration noise."""
    network: Any = learner.policy
    if card.algo == "sac":
        modules = [*network.actor.latent_pi, network.actor.mu]
    else:
        modules = [*network.mlp_extractor.policy_net, network.action_net]
    layers = tuple(
        (module.weight.detach().numpy().T.copy(), module.bias.detach().numpy().copy())
        for module in modules
        if isinstance(module, torch.nn.Linear)
    )
    if isinstance(network, JointGainPolicy):
        return Policy(card, layers, network.shortcut().detach().numpy())
    shape = (len(card.observation_names), len(card.joint_names))
    return Policy(card, layers, np.zeros(shape, np.float32))
