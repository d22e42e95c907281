"""The gradient steps of DQN, TD3 and SAC. The tests hold them to Stable-Baselines3's own."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from stable_baselines3 import DQN, SAC, TD3
from stable_baselines3.sac.policies import LOG_STD_MAX, LOG_STD_MIN

from hrl_abstraction.mazes.star.adam import Adam
from hrl_abstraction.mazes.star.networks import Array, Network


@dataclass(frozen=True)
class Batch:
    """Transitions, a row each. `ended` marks those after which nothing more is earned."""

    seen: Array
    actions: Array
    rewards: Array
    seen_next: Array
    ended: Array


class Dqn:
    """Q-learning with Huber's loss, and a target network that the caller brings up to date.

    No state is taken to be worth more than the `ceiling`, so that values cannot feed on themselves.
    """

    def __init__(self, learner: DQN, ceiling: float = np.inf) -> None:
        self.learner, self._ceiling = learner, ceiling
        self.values = Network(learner.q_net.q_net)
        self.target_values = Network(learner.q_net_target.q_net)
        self._adam = Adam(learner.policy.optimizer)

    def act(self, seen: Array) -> Array:
        """The best action for each row."""
        return self.values(seen).argmax(axis=1)

    def explore(self, seen: Array, chance: float, rng: np.random.Generator) -> Array:
        """With that chance, any action in place of the best."""
        values = self.values(seen)
        anything = rng.integers(values.shape[1], size=len(seen))
        return np.where(rng.random(len(seen)) < chance, anything, values.argmax(axis=1))

    def update(self, batch: Batch) -> None:
        """One gradient step."""
        best = self.target_values(batch.seen_next).max(axis=1).clip(max=self._ceiling)
        onward = self.learner.gamma * ~batch.ended * best
        values, taken = self.values(batch.seen), (np.arange(len(onward)), batch.actions)
        slopes = np.zeros_like(values)
        slopes[taken] = (values[taken] - batch.rewards - onward).clip(-1, 1) / len(onward)
        self.values.set_gradients(slopes)
        self._adam.step()

    def move_target(self, share: float = 1.0) -> None:
        """Bring the target network up to date, or that share of the way."""
        self.target_values.follow(self.values, share)


class _TwinCritics:
    def __init__(self, learner: SAC | TD3, largest_error: float = np.inf) -> None:
        self._learner, self._largest_error = learner, largest_error
        self.critics = [Network(critic.children()) for critic in learner.critic.q_networks]
        self._targets = [Network(critic.children()) for critic in learner.critic_target.q_networks]
        self._adam = Adam(learner.critic.optimizer)

    def update(self, batch: Batch, next_actions: Array, bonus: Array | float = 0.0) -> None:
        ahead = np.hstack([batch.seen_next, next_actions], dtype=np.float32)
        onward = np.minimum(*(target(ahead)[:, 0] for target in self._targets)) + bonus
        wanted = (batch.rewards + self._learner.gamma * ~batch.ended * onward)[:, None]
        taken = np.hstack([batch.seen, batch.actions], dtype=np.float32)
        for critic in self.critics:
            errors = (critic(taken) - wanted).clip(-self._largest_error, self._largest_error)
            critic.set_gradients(errors / len(errors))
        self._adam.step()

    def ascent(self, seen: Array, actions: Array, critics: int) -> Array:
        """How the least value among the first so many critics rises with each action."""
        inputs = np.hstack([seen, actions], dtype=np.float32)
        least = np.argmin([critic(inputs) for critic in self.critics[:critics]], axis=0)
        slopes = [self.critics[index].input_slopes(least == index) for index in range(critics)]
        return np.sum(slopes, axis=0)[:, seen.shape[1] :]

    def move_targets(self) -> None:
        for target, critic in zip(self._targets, self.critics, strict=True):
            target.follow(critic, self._learner.tau)


class Td3:
    """Actions lie within ± `limits`, and the target's noise is in their units.

    A finite `largest_error` gives the critics Huber's loss. The actor is charged `action_cost`
    times the square of its action, exactly and not through the critics.
    """

    def __init__(
        self,
        learner: TD3,
        limits: Array | float = 1.0,
        largest_error: float = np.inf,
        action_cost: float = 0.0,
    ) -> None:
        self.learner, self.limits, self._action_cost = learner, limits, action_cost
        self._actor, self._target = Network(learner.actor.mu), Network(learner.actor_target.mu)
        self._critics = _TwinCritics(learner, largest_error)
        self._adam = Adam(learner.actor.optimizer)

    def act(self, seen: Array) -> Array:
        """The action for each row, without noise."""
        return self.limits * np.tanh(self._actor(seen))

    def update(self, batch: Batch, actor_too: bool = True) -> None:
        """One gradient step of the critics, and perhaps of the actor and the targets."""
        learner, limits = self.learner, self.limits
        noise = learner.target_policy_noise * torch.randn(batch.actions.shape).numpy()
        noise = noise.clip(-learner.target_noise_clip, learner.target_noise_clip)
        next_actions = limits * np.tanh(self._target(batch.seen_next)) + noise
        self._critics.update(batch, next_actions.clip(-limits, limits))
        if actor_too:
            actions = self.act(batch.seen)
            ascent = self._critics.ascent(batch.seen, actions, critics=1)
            ascent -= 2 * self._action_cost * actions
            self._actor.set_gradients(ascent * (actions**2 / limits - limits) / len(actions))
            self._adam.step()
            self._critics.move_targets()
            self._target.follow(self._actor, learner.tau)


class Sac:
    """With the weight of entropy learned."""

    def __init__(self, learner: SAC) -> None:
        self.learner = learner
        self._trunk = Network(learner.actor.latent_pi, is_trunk=True)
        self._mean = Network([learner.actor.mu])
        self._log_spread = Network([learner.actor.log_std])
        self._critics = _TwinCritics(learner)
        assert learner.log_ent_coef is not None and learner.ent_coef_optimizer is not None
        self._log_weight = learner.log_ent_coef.detach().numpy()
        self._weight_gradient = np.zeros(1, np.float32)
        learner.log_ent_coef.grad = torch.from_numpy(self._weight_gradient)
        self._adams = Adam(learner.actor.optimizer), Adam(learner.ent_coef_optimizer)

    def act(self, seen: Array) -> Array:
        """The action for each row, without noise."""
        return np.tanh(self._mean(self._trunk(seen)))

    def sample(self, seen: Array) -> tuple[Array, Array, Array]:
        """Actions, their log densities, and the noise that they had before being squashed."""
        features = self._trunk(seen)
        log_spread = self._log_spread(features).clip(LOG_STD_MIN, LOG_STD_MAX)
        unit_noise = torch.randn(log_spread.shape).numpy()
        noise = np.exp(log_spread) * unit_noise
        actions = np.tanh(self._mean(features) + noise)
        surprise = unit_noise**2 / 2 + log_spread + np.log(1 + 1e-6 - actions**2)
        return actions, -(surprise + math.log(2 * math.pi) / 2).sum(axis=1), noise

    def update(self, batch: Batch) -> None:
        """One gradient step of the critics, the actor and the weight of entropy."""
        weight = np.exp(self._log_weight)
        next_actions, log_densities, _ = self.sample(batch.seen_next)
        self._critics.update(batch, next_actions, bonus=-weight * log_densities)

        actions, log_densities, noise = self.sample(batch.seen)
        ascent = self._critics.ascent(batch.seen, actions, critics=2)
        of_mean = (2 * weight * actions - ascent * (1 - actions**2)) / len(actions)
        of_log_spread = of_mean * noise - weight / len(actions)
        self._mean.set_gradients(of_mean)
        self._log_spread.set_gradients(of_log_spread)
        self._trunk.set_gradients(
            self._mean.input_slopes(of_mean) + self._log_spread.input_slopes(of_log_spread)
        )
        self._weight_gradient[0] = -log_densities.mean() - self.learner.target_entropy
        for adam in self._adams:
            adam.step()
        self._critics.move_targets()


def set_step_size(learner: SAC | TD3, actor: float, critic: float) -> None:
    """Of Adam."""
    learner.actor.optimizer.param_groups[0]["lr"] = actor
    learner.critic.optimizer.param_groups[0]["lr"] = critic
