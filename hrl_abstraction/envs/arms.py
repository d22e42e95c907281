"""The arms behind a Gymnasium environment, whether it has one or many. Arrays have a row each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.actions import meaning_of
from hrl_abstraction.control.observation import Observer
from hrl_abstraction.envs.team import Team
from hrl_abstraction.envs.variety import AnyScenario, EnvOptions, Layout, Variety
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot

if TYPE_CHECKING:
    from hrl_abstraction.envs.pictures import Painter

Info = dict[str, np.ndarray]
Changes = Mapping[str, Any] | None


class Arms:
    """They start and finish together, in one team for each scene or map.

    Args:
        variants: How many goals or layouts a reset draws, if they vary.
    """

    def __init__(
        self, scenario: AnyScenario, options: EnvOptions, count: int = 1, variants: int = 1
    ) -> None:
        self.options, self._variety = options, Variety(scenario, options)
        self.scenario, self._count, self._variants = self._variety.own.scenario, count, variants
        meaning_of(options.actions, self.scenario.robot)  # so that a wrong one is refused now
        self.observer = Observer(self.scenario.robot, options.sees_map)
        self._teams = [Team(self._variety.own, options, self.observer)]
        self.teams, self._ends = self._teams[:1], np.empty(0, int)
        self._painters: dict[Robot, Painter] = {}
        # An observation has the tip's offset. If more of a goal changes, it must show that too.
        has_more = len(self.scenario.goal.aim.target) > len(self.scenario.target)
        self._shows_offsets = bool(options.vary) and has_more and not options.sees_map

    @property
    def spaces(self) -> tuple[gymnasium.Space[Any], gymnasium.Space[Any]]:
        """One arm's observation and action space."""
        offsets = self._shows_offsets * len(self.scenario.goal.aim.target)
        return unbounded(len(self.observer.names) + offsets), spaces_of(self.observer)[1]

    @property
    def is_over(self) -> bool:
        return self.teams[0].task.is_over

    def reset(self, rng: np.random.Generator, changes: Changes) -> tuple[Any, Info]:
        """Begin an episode, in what `changes` asks for or else in what is drawn."""
        layouts, goals, variety = [self._variety.own], [], self._variety
        if changes:
            layouts = [self.asked_for(changes)]
        elif self.options.vary:
            layouts = [variety.drawn(rng) for _ in range(self._variants)]
        owners = np.arange(self._count) * len(layouts) // self._count
        if self.options.vary == "goal" and not self.options.planner:  # then one team will do
            goals = [layouts[owner].scenario.goal for owner in owners]
            layouts, owners = layouts[:1], 0 * owners
        for layout in layouts[len(self._teams) :]:
            self._teams.append(Team(layout, self.options, self.observer))
        self.teams, sizes = self._teams[: len(layouts)], np.bincount(owners)
        self._ends = sizes.cumsum()
        return self._joined(
            [
                team.reset(layout, size, goals, rng)
                for team, layout, size in zip(self.teams, layouts, sizes, strict=True)
            ]
        )

    def step(self, actions: Floats) -> tuple[Any, Floats, Info]:
        """Returns the observations, the rewards and what else is known."""
        if not len(self._ends):
            raise gymnasium.error.ResetNeeded("call `reset` before `step`")
        shape = self._count, self.scenario.robot.joint_count
        if actions.shape != shape or not np.isfinite(actions).all():
            raise InputError(f"action: give {shape[1]} finite numbers for each arm, not {actions}")
        if len(self.teams) > 1:
            shares = np.split(actions, self._ends[:-1])
            seen, info = self._joined(list(map(Team.step, self.teams, shares)))
        else:
            seen, info = self.teams[0].step(actions)
            seen = self.observations(self.teams[0], seen)
        return seen, info["task_reward"] + info["guidance_reward"], info

    def pictures(self) -> list[np.ndarray]:
        """A (height, width, 3) image of each arm, if there is a `render_mode`."""
        if not len(self._ends):
            raise gymnasium.error.ResetNeeded("call `reset` before `render`")
        return [self._painter().picture(*arm) for team in self.teams for arm in team.sights()]

    def asked_for(self, changes: Mapping[str, Any]) -> Layout:
        """What a reset's options name."""
        return self._variety.asked_for(changes)

    def observations(self, team: Team, seen: Floats) -> Floats:
        """What a team's arms observe, given what a policy of this package would."""
        if not self._shows_offsets:
            return seen
        offsets = team.task.offsets / kinematics_of(team.robot).reach
        return np.concatenate([seen, offsets], axis=1, dtype=np.float32)

    def _joined(self, results: Sequence[tuple[Floats, Info]]) -> tuple[Any, Info]:
        seen = list(map(self.observations, self.teams, (seen for seen, _ in results)))
        infos = [info for _, info in results]
        return np.vstack(seen), {key: np.hstack([info[key] for info in infos]) for key in infos[0]}

    def _painter(self) -> "Painter":
        from hrl_abstraction.envs.pictures import Painter  # few need its kernels

        robot, options = self.teams[0].robot, self.options
        if robot not in self._painters:  # a reset may have asked for another floor
            like = replace(self.scenario, robot=robot)
            self._painters = {robot: Painter(like, options.width, options.height, options.camera)}
        return self._painters[robot]


def unbounded(size: int) -> gymnasium.spaces.Box:
    """Gymnasium's checker objects to infinite bounds."""
    largest = float(np.finfo(np.float32).max)
    return gymnasium.spaces.Box(-largest, largest, (size,), np.float32)


def spaces_of(observer: Observer) -> tuple[gymnasium.Space[Any], gymnasium.Space[Any]]:
    """One arm's observation and action space."""
    actions = gymnasium.spaces.Box(-1.0, 1.0, (observer.robot.joint_count,), np.float32)
    return unbounded(len(observer.names)), actions
