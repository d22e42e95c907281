"""The reaching task for N arms at once: observation and reward, above any plant."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hrl_abstraction.abstraction.margin import MARGIN
from hrl_abstraction.abstraction.value_map import TIP_COORDINATES, ValueMap
from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.control.observation import Observer
from hrl_abstraction.envs.guidance import PROGRESS_WEIGHT, Guidance, GuidanceName
from hrl_abstraction.errors import InputError
from hrl_abstraction.stopwatch import Stopwatch
from hrl_abstraction.world.drive import action_commands
from hrl_abstraction.world.plant import ArmState, Plant
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.trajectory import Trajectory, trajectories_of

Controller = Callable[[Floats], Floats]
"""Takes (arms, n) observations to (arms, joints) actions in [-1, 1]."""

_BEST_SPEED = 3.0  # in cruise speeds: where `progress` would pay most, with nothing in the way


@dataclass(frozen=True)
class RewardWeights:
    """The reward per step. The defaults are the paper's, with guidance added as it is.

    Attributes:
        within_tolerance: Paid while the tip is at the target.
        contact: Charged on a step with a contact.
        guidance: Multiplies the guidance F.
        progress: Within the guidance `progress`, paid per unit of cost gained.
        error: Charged per metre from the tip to the target.
        effort: Charged on the summed squared efforts, each as a fraction of its limit.
        speed: Charged on the summed squared speeds, each as a fraction of the cruise speed.
        nearness: Charged in full at a contact, and not at all from half the planner's margin on.
            It reads the scene, so it is only for methods that know the scene.
    """

    within_tolerance: float = 1.0
    contact: float = 1.0
    guidance: float = 1.0
    progress: float = PROGRESS_WEIGHT
    error: float = 0.0
    effort: float = 0.0
    speed: float = 0.0
    nearness: float = 0.0


class ReachTask:
    """Nothing ends an episode but its length, so all arms start and finish together.

    `scenario`, `plant` and `value_map` may be replaced between episodes. `on_step` is told the
    poses, tips and contacts after each step that is learned from.
    """

    def __init__(
        self,
        scenario: Scenario,
        plant: Plant,
        guidance: GuidanceName = "none",
        value_map: ValueMap | None = None,
        discount: float = 0.99,
    ) -> None:
        self.scenario, self.plant, self.value_map = scenario, plant, value_map
        self.guidance, self.discount, self.weights = guidance, discount, RewardWeights()
        self.observer = Observer(scenario.robot, sees_slope=guidance == "progress")
        self.stopwatch = Stopwatch()
        self.steps_taken = 0
        self.on_step: Callable[[Floats, Floats, Bools], None] | None = None

    @property
    def is_over(self) -> bool:
        return self.steps_taken >= self.scenario.steps

    def reset(self, starts: Floats) -> Floats:
        """Begin an episode from (arms, joints) poses, and return the observations."""
        caller = self.stopwatch.switch("physics")
        self.steps_taken, state = 0, self.plant.reset(starts)
        self.stopwatch.switch(caller)
        return self.observe(state)

    def step(self, actions: Floats) -> tuple[Floats, Floats, Floats]:
        """Act for a control period; returns observations, the task's reward and the guidance."""
        robot, weights, before = self.scenario.robot, self.weights, self._potential
        caller = self.stopwatch.switch("physics")
        state = self.plant.step(action_commands(robot, actions, self.state))
        self.stopwatch.switch("observation")
        self.steps_taken += 1
        observations = self.observe(state)
        if self.on_step:
            self.on_step(state.positions, self._tips, state.contacts)
        reward = (
            weights.within_tolerance * (self.errors < self.scenario.tolerance)
            - weights.contact * state.contacts
            - weights.error * self.errors
            - weights.effort * np.square(state.efforts / robot.effort_limit).sum(axis=1)
            - weights.speed * np.square(observations[:, self.observer.columns("speed")]).sum(axis=1)
        )
        if weights.nearness:
            room = self.scenario.collider.clearances(state.positions)[:, 1] / (MARGIN / 2)
            reward -= weights.nearness * np.square(1 - room.clip(0, 1))
        guidance = weights.guidance * self._guidance_reward(before, observations)
        self.stopwatch.switch(caller)
        return observations, reward, guidance

    def observe(self, state: ArmState) -> Floats:
        """Take a state as the present one, and return its observations."""
        tips = self._tips = self.scenario.tips(state.positions)
        offsets = tips - self.scenario.target
        self.state, self.errors = state, np.sqrt(np.square(offsets).sum(axis=1))
        self._potential: Floats = np.zeros(len(tips))
        slopes = np.zeros((len(tips), 2 * state.positions.shape[1]))
        if self.guidance == "progress":
            assert self.value_map is not None
            costs, slope = self.value_map.descent(self._points(state, tips))
            self._potential = -costs
            if self.value_map.coordinates == self.scenario.robot.joint_names:
                ahead = state.positions - slope * self.value_map.extents[0]
                slopes = np.hstack([slope, self.value_map.descent(ahead)[1] - slope])
        elif guide := self._guide():
            self._potential = guide.potential(self._points(state, tips))
        return self.observer(state, offsets, slopes, -self._potential)

    def play(self, controller: Controller, starts: Floats) -> list[Trajectory]:
        """One whole episode from each start, without reward."""
        robot, states = self.scenario.robot, [self.plant.reset(starts)]
        for _ in range(self.scenario.steps):
            actions = controller(self.observe(states[-1]))
            states.append(self.plant.step(action_commands(robot, actions, states[-1])))
        return trajectories_of(self.scenario, states)

    def _guidance_reward(self, before: Floats, observations: Floats) -> Floats:
        guide = self._guide()
        if guide is None:
            return -self.errors if self.guidance == "distance" else np.zeros_like(self.errors)
        reward = guide.reward(before, self._potential)
        if self.guidance == "progress":
            speeds = observations[:, self.observer.columns("speed")]
            cruising = self.scenario.robot.profile.cruise_speed * self.scenario.control_period
            price = self.weights.progress * cruising / (2 * _BEST_SPEED)
            return reward - price * np.square(speeds).sum(axis=1)
        return reward

    def _guide(self) -> Guidance | None:
        if self.guidance == "none" or self.guidance == "distance":
            return None
        assert self.value_map is not None
        return Guidance(self.guidance, self.value_map, self.discount, self.weights.progress)

    def _points(self, state: ArmState, tips: Floats) -> Floats:
        """Where the arms are in the value map's coordinates."""
        assert self.value_map is not None
        coordinates, joints = self.value_map.coordinates, self.scenario.robot.joint_names
        if coordinates == joints:
            return state.positions
        names = joints + TIP_COORDINATES[: tips.shape[1]]
        if not set(coordinates) <= set(names):
            raise InputError(f"value map: its coordinates {coordinates} must be among {names}")
        return np.hstack([state.positions, tips])[:, [names.index(name) for name in coordinates]]
