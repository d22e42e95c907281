"""The tuned PPO network, and any learner's actor as a `Policy`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy

from hrl_abstraction.arrays import Ints
from hrl_abstraction.control.observation import Observer
from hrl_abstraction.control.policy import Policy, PolicyCard
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.world.drive import action_scale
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
        persistence: The correlation of an arm's exploration noise from one step to the next.
            An arm's inertia averages away noise that has none.
        only_gains: Leave out each joint's own action, so that the arm rests only at the goal.
    """

    def __init__(
        self,
        *spaces: Any,
        gained_inputs: Ints,
        unseen_inputs: Sequence[int],
        persistence: float,
        only_gains: bool,
        **options: Any,
    ) -> None:
        self.gained_inputs = torch.as_tensor(gained_inputs)
        self._unseen_inputs = list(unseen_inputs)
        self._persistence, self._noise = persistence, torch.empty(0)
        super().__init__(*spaces, **options)
        for weights in self.action_net.parameters() if only_gains else ():
            torch.nn.init.zeros_(weights.requires_grad_(False))

    def gain_bias(self) -> torch.Tensor:
        """The gains' constant parts."""
        return _GAIN_RATE * self.gain_net.bias

    # The next three do what SB3's do for a diagonal Gaussian, in a third of the tensor calls.
    def forward(self, obs: torch.Tensor, deterministic: bool = False) -> Any:
        means = self._means(obs)
        noise = torch.zeros_like(means) if deterministic else self._next_noise(means)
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
        hidden = self.mlp_extractor.policy_net(obs)
        gains = torch.nn.functional.linear(hidden, self.gain_net.weight, self.gain_bias())
        return self.action_net(hidden) + (gains[..., None] * obs[:, self.gained_inputs]).sum(dim=1)

    def _next_noise(self, means: torch.Tensor) -> torch.Tensor:
        kept = self._persistence
        earlier = self._noise if len(self._noise) else torch.randn_like(means)
        self._noise = kept * earlier + math.sqrt(1 - kept**2) * torch.randn_like(means)
        return self._noise

    def _log_prob(self, noise: torch.Tensor) -> torch.Tensor:
        return -0.5 * noise.square().sum(dim=1) - (self.log_std + _LOG_ROOT_TAU).sum()

    def _build(self, lr_schedule: Any) -> None:
        super()._build(lr_schedule)
        self.gain_net = torch.nn.Linear(self.mlp_extractor.latent_dim_pi, len(self.gained_inputs))
        for weights in self.gain_net.parameters():
            torch.nn.init.zeros_(weights)
        self.optimizer.param_groups[0]["params"] += self.gain_net.parameters()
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
    robot, observer = scenario.robot, Observer(scenario.robot, settings.rule.sees_slope)
    return PolicyCard(
        robot=robot.name,
        model_hash=robot.model_hash,
        joint_names=robot.joint_names,
        drive=robot.drive,
        control_period=scenario.control_period,
        observation_names=observer.names,
        observation_scaling={name: tuple(scale) for name, scale in observer.scaling().items()},
        action_scale=action_scale(robot).tolist(),
        **settings.model_dump(include={"guidance", "abstraction", "cell_size", "algo"}),
    )


def snapshot(learner: BaseAlgorithm, card: PolicyCard) -> Policy:
    """A copy of the learner's present actor, without its exploration noise."""
    network: Any = learner.policy
    if card.algo == "sac":
        modules = [*network.actor.latent_pi, network.actor.mu]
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
    return Policy(card, arrays, gained_inputs)
