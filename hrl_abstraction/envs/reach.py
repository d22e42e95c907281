"""The reaching task for N arms at once: observation and reward, above any plant."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hrl_abstraction.abstraction.routes.margin import MARGIN
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.actions import Actions, clipped, commander
from hrl_abstraction.control.compensation import compensated
from hrl_abstraction.control.observation import Observer, read_map
from hrl_abstraction.envs.guidance import PROGRESS_WEIGHT, Step, rule_named
from hrl_abstraction.stopwatch import Stopwatch
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.plant import ArmState, Plant
from hrl_abstraction.world.scenario import Scenario

_BEST_SPEED = 3.0  # in cruise speeds: where `progress` would pay most, with nothing in the way


@dataclass(frozen=True)
class RewardWeights:
    """The reward per step. The defaults are the paper's, with guidance added as it is.

    Attributes:
        within_tolerance: Paid while the goal is met.
        contact: Charged on a step with a contact.
        guidance: Multiplies the guidance F.
        progress: Within the guidance `progress`, paid per unit of cost gained.
        haste: Within that guidance, multiplies the price on speed.
        error: Charged per metre of the goal's error.
        effort: Charged on the summed squared efforts, each as a fraction of its limit.
        speed: Charged on the summed squared speeds, each as a fraction of the cruise speed.
        nearness: Charged in full at a contact, and not at all from half the planner's margin on.
            It reads the scene, so it is only for methods that know the scene.
    """

    within_tolerance: float = 1.0
    contact: float = 1.0
    guidance: float = 1.0
    progress: float = PROGRESS_WEIGHT
    haste: float = 1.0
    error: float = 0.0
    effort: float = 0.0
    speed: float = 0.0
    nearness: float = 0.0


class ReachTask:
    """Nothing ends an episode but its length, so all arms start and finish together.

    `scenario`, `plant`, `value_map`, `observer` and `actions` may be replaced between episodes.
    """

    def __init__(
        self,
        scenario: Scenario,
        plant: Plant,
        guidance: str = "none",
        value_map: ValueMap | None = None,
        discount: float = 0.99,
    ) -> None:
        scenario.check_has_one_goal("an environment")
        self.scenario, self.plant, self.value_map = scenario, plant, value_map
        self.rule, self.discount, self.weights = rule_named(guidance), discount, RewardWeights()
        self.observer = Observer(scenario.robot, self.rule.sees_slope)
        self.actions: Actions = "own"
        self.stopwatch = Stopwatch()
        self.steps_taken = 0

    @property
    def is_over(self) -> bool:
        return self.steps_taken >= self.scenario.steps

    @property
    def errors(self) -> Floats:
        """Each arm's metres from its goal."""
        return np.sqrt(np.vecdot(self.offsets, self.offsets))

    def reset(self, starts: Floats, goals: Sequence[Goal] = ()) -> Floats:
        """Begin an episode from (arms, joints) poses, and return the observations.

        Args:
            goals: The scenario's own, moved elsewhere for each arm. No map can serve them all.
        """
        goals = goals or [self.scenario.goal]
        self._targets = np.array([goal.point for goal in goals], float)
        self.desired: Floats = np.array([goal.aim.target for goal in goals])
        with self.stopwatch.timing("physics"):
            self.steps_taken, state = 0, self.plant.reset(starts)
            command = commander(self.actions, self.scenario, self.value_map)
            self._control = compensated(self.scenario, lambda *arms: command(self._chosen, *arms))
        return self._observe(state)

    def step(self, actions: Floats) -> tuple[Floats, Floats, Floats]:
        """Act for a control period; returns observations, the task's reward and the guidance."""
        with self.stopwatch.timing("physics"):
            self._chosen: Floats = clipped(actions)
            state = self.plant.step(self._control(self.state.positions, self.state.velocities))
        with self.stopwatch.timing("observation"):
            self.steps_taken += 1
            before, observations = self._potential, self._observe(state)
            speeds = np.square(observations[:, self.observer.columns("speed")]).sum(axis=1)
            return observations, self._reward(speeds), self._guidance(before, speeds)

    def _observe(self, state: ArmState) -> Floats:
        self.state, reading, goal = state, None, self.scenario.goal
        self.achieved = goal.achieved(self.scenario.robot, state.positions)
        self.offsets = self.achieved - self.desired
        self.is_met = goal.misses_by(self.offsets) < 1
        if self.rule.potential or self.observer.sees_slope:
            assert self.value_map is not None
            reading = read_map(self.scenario, self.value_map, state.positions)
        read = self.rule.potential
        self._potential = read(reading) if read and reading else -self.errors
        return self.observer(self._targets, state.positions, state.velocities, reading)

    def _reward(self, squared_speeds: Floats) -> Floats:
        scenario, state, weights = self.scenario, self.state, self.weights
        reward = (
            weights.within_tolerance * self.is_met
            - weights.contact * state.contacts
            - (weights.error and weights.error * self.errors)
            - weights.effort * np.square(state.efforts / scenario.robot.effort_limit).sum(axis=1)
            - weights.speed * squared_speeds
        )
        if weights.nearness:
            room = scenario.collider.clearances(state.positions)[:, 1] / (MARGIN / 2)
            reward -= weights.nearness * np.square(1 - room.clip(0, 1))
        return reward

    def _guidance(self, before: Floats, squared_speeds: Floats) -> Floats:
        stride = self.scenario.robot.profile.cruise_speed * self.scenario.control_period
        haste = self.weights.haste * stride * squared_speeds / (2 * _BEST_SPEED)
        step = Step(before, self._potential, self.discount, self.weights.progress, haste)
        return self.weights.guidance * self.rule.reward(step)
