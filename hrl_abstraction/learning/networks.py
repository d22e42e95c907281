"""The tuned PPO network, and any learner's actor as a `Policy`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy

from hrl_abstraction.arrays import Ints
from hrl_abstraction.control.actions import action_scale
from hrl_abstraction.control.policy import Policy, PolicyCard
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.world.scenario import Scenario

_GAIN_RATE = 20.0  # the gains' constant parts learn this many times faster than other weights
_LOG_ROOT_TAU = 0.5 * math.log(math.tau)


class JointGainPolicy(ActorCriticPolicy):
    """An MLP that gives each joint an action, and all joints a gain on each joint-wise input.

    The gains (on speed and slope) start at 0. Every joint's experience trains the same few
    numbers, so a rough controller appears within a few updates; the MLP learns to schedule them.

    Args:
        gained_inputs: (gains, joints) the observation that each gain multiplies for each joint.
        unseen_inputs: Observations that the actor does not use, though the critic does.
        actor: `gains` or `network` holds the other at 0.
        gain_boost: Multiplies the learning rate of the gains' constant parts, once more.
    """

    def __init__(
        self,
        *spaces: Any,
        gained_inputs: Ints,
        unseen_inputs: Sequence[int],
        actor: str,
        gain_boost: float,
        **options: Any,
    ) -> None:
        self.gained_inputs = torch.as_tensor(gained_inputs)
        self._unseen_inputs = list(unseen_inputs)
        super().__init__(*spaces, **options)
        self.optimizer.register_step_pre_hook(lambda *_: self._boost_gains(gain_boost))
        left_out = {"gains": self.action_net, "network": self.gain_net}.get(actor)
        for weights in left_out.parameters() if left_out else ():
            torch.nn.init.zeros_(weights.requires_grad_(False))

    def gain_bias(self) -> torch.Tensor:
        """The gains' constant parts."""
        return _GAIN_RATE * self.gain_net.bias

    # The next two do what SB3's do for a diagonal Gaussian, in a third of the tensor calls.
    def evaluate_actions(self, obs: Any, actions: torch.Tensor) -> Any:
        noise, spread = (actions - self._means(obs)) / self.log_std.exp(), self.log_std.sum()
        log_prob = -0.5 * noise.square().sum(dim=1) - (spread + _LOG_ROOT_TAU * actions.shape[1])
        entropy = spread + (0.5 + _LOG_ROOT_TAU) * actions.shape[1]
        return self.predict_values(obs), log_prob, entropy

    def predict_values(self, obs: Any) -> torch.Tensor:
        return self.value_net(self.mlp_extractor.value_net(obs))

    def get_distribution(self, obs: Any) -> Any:
        return self.action_dist.proba_distribution(self._means(obs), self.log_std)

    def forward(self, obs: Any, deterministic: bool = False) -> Any:
        distribution = self.get_distribution(obs)
        actions = distribution.get_actions(deterministic)
        return actions, self.predict_values(obs), distribution.log_prob(actions)

    def _means(self, obs: torch.Tensor) -> torch.Tensor:
        hidden = self.mlp_extractor.policy_net(obs)
        gains = torch.nn.functional.linear(hidden, self.gain_net.weight, self.gain_bias())
        return self.action_net(hidden) + (gains[..., None] * obs[:, self.gained_inputs]).sum(dim=1)

    def _boost_gains(self, boost: float) -> None:
        rest, gains = self.optimizer.param_groups  # to which SB3 gives one rate
        gains["lr"] = boost * rest["lr"]

    def _build(self, lr_schedule: Any) -> None:
        super()._build(lr_schedule)
        self.gain_net = torch.nn.Linear(self.mlp_extractor.latent_dim_pi, len(self.gained_inputs))
        for weights in self.gain_net.parameters():
            torch.nn.init.zeros_(weights)
        self.optimizer.param_groups[0]["params"].append(self.gain_net.weight)
        self.optimizer.add_param_group({"params": [self.gain_net.bias]})
        if self._unseen_inputs:  # their weights start at 0 and get no gradient
            seen, first_layer = torch.ones(self.features_dim), self.mlp_extractor.policy_net[0]
            seen[self._unseen_inputs] = 0
            weights = first_layer.get_parameter("weight")
            weights.data *= seen
            weights.register_hook(seen.mul)
            is_gained = seen[self.gained_inputs[:, 0]]
            self.gain_net.bias.register_hook(is_gained.mul)
            self.gain_net.weight.register_hook(is_gained[:, None].mul)


def card_for(scenario: Scenario, settings: TrainSettings) -> PolicyCard:
    """The card of a policy trained with these resolved settings."""
    robot, observer = scenario.robot, settings.observer(scenario.robot)
    assert settings.actions is not None
    return PolicyCard(
        robot=robot.name,
        model_hash=robot.model_hash,
        joint_names=robot.joint_names,
        drive=robot.drive,
        control_period=scenario.control_period,
        observation_names=observer.names,
        observation_scaling={name: tuple(scale) for name, scale in observer.scaling().items()},
        action_scale=action_scale(settings.actions, robot).tolist(),
        **settings.model_dump(include={"guidance", "abstraction", "cell_size", "algo", "actions"}),
    )


def snapshot(learner: BaseAlgorithm, card: PolicyCard) -> Policy:
    """A copy of the learner's present actor, without its exploration noise."""
    network: Any = learner.policy
    if card.algo == "sac":
        modules = [*getattr(network.actor, "latent_pi", ()), *network.actor.mu.modules()]
    else:
        modules = [*network.mlp_extractor.policy_net, network.action_net]
    layers: list[Any] = [(m.weight, m.bias) for m in modules if isinstance(m, torch.nn.Linear)]
    gained_inputs = np.empty((0, len(card.joint_names)), dtype=np.int64)
    if isinstance(network, JointGainPolicy):
        gained_inputs, (matrix, bias) = network.gained_inputs.numpy(), layers.pop()
        layers.append(
            (torch.cat([matrix, network.gain_net.weight]), torch.cat([bias, network.gain_bias()]))
        )
    arrays = tuple((m.detach().numpy().T.copy(), b.detach().numpy().copy()) for m, b in layers)
    if (is_relu := network.activation_fn is torch.nn.ReLU) != card.is_relu:
        card = card.model_copy(update={"activation": "relu" if is_relu else "tanh"})
    return Policy(card, arrays, gained_inputs)
