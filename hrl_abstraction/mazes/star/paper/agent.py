"""The published agent: every level learns from the first episode on."""

from stable_baselines3.common.base_class import BaseAlgorithm

from hrl_abstraction.abstraction.partition import Partition
from hrl_abstraction.arrays import Floats
from hrl_abstraction.mazes.maze import Maze
from hrl_abstraction.mazes.star.agent import Agent, Rng
from hrl_abstraction.mazes.star.episodes import Episodes, Leg
from hrl_abstraction.mazes.star.forward_model import ForwardModel
from hrl_abstraction.mazes.star.memory import Memory
from hrl_abstraction.mazes.star.networks import Array
from hrl_abstraction.mazes.star.paper.commander import Commander
from hrl_abstraction.mazes.star.paper.controller import Controller
from hrl_abstraction.mazes.star.paper.numbers import Numbers
from hrl_abstraction.mazes.star.paper.refinement import refine
from hrl_abstraction.mazes.star.paper.tutor import Tutor
from hrl_abstraction.mazes.star.tuning import Tuning


class PaperAgent(Agent):
    """The networks are updated when an episode has ended."""

    commander: Commander

    def __init__(
        self,
        maze: Maze,
        tuning: Tuning,
        numbers: Numbers,
        partition: Partition,
        tutor: bool,
        refining: bool,
    ) -> None:
        self.maze, self.tuning, self.numbers, self._refining = maze, tuning, numbers, refining
        self.commander = Commander(maze, partition, tuning, numbers)
        self.controller = Controller(maze, numbers)
        self.model = ForwardModel(maze.bounds, tuning.move_length, published=True)
        self.tutor = Tutor(maze, self.controller, numbers, tuning.tutor_period) if tutor else None
        self._levels: dict[str, Controller | Tutor] = {"controller": self.controller}
        self._levels |= {"tutor": self.tutor} if self.tutor else {}

    def learners(self) -> dict[str, BaseAlgorithm]:
        return {name: level.learner for name, level in self._levels.items()}

    def memories(self) -> dict[str, Memory]:
        return {name: level.memory for name, level in self._levels.items()}

    def train(self, episodes: int, steps: int, rng: Rng) -> int:
        batch = self._explore(episodes, steps, rng)
        taken = int(batch.lengths.sum())
        for level in self._levels.values():
            level.learn(taken, rng)
        if self._refining:
            period, change = self.tuning.commander_period, self.numbers.stable_change
            refine(self.commander, self.model, len(batch.movers), period, change, rng)
        return taken

    def _propose(self, batch: Episodes, targets: Floats, rng: Rng | None) -> tuple[Floats, Floats]:
        states = self.maze.states
        places = self.maze.place(states)
        offsets = self.tutor.act(states, targets, rng) if self.tutor else targets.mean(1) - places
        return places + offsets, offsets

    def _act(self, subgoals: Floats, rng: Rng | None) -> Array:
        return self.controller.act(self.maze.states, subgoals, rng)

    def _remember(self, leg: Leg, targets: Floats, proposals: Floats) -> None:
        self.controller.remember(leg)
        if self.tutor:
            self.tutor.remember(leg, targets, proposals)
