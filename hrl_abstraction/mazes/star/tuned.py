"""Our variant: the Controller learns first and is frozen, and the levels above it learn after."""

import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm

from hrl_abstraction.arrays import Floats
from hrl_abstraction.mazes.maze import Maze
from hrl_abstraction.mazes.star.agent import Agent, Rng
from hrl_abstraction.mazes.star.commander import Commander
from hrl_abstraction.mazes.star.controller import Controller
from hrl_abstraction.mazes.star.episodes import Episodes, Leg
from hrl_abstraction.mazes.star.forward_model import ForwardModel
from hrl_abstraction.mazes.star.memory import Memory
from hrl_abstraction.mazes.star.networks import Array
from hrl_abstraction.mazes.star.pace import Pace
from hrl_abstraction.mazes.star.refinement import Refiner
from hrl_abstraction.mazes.star.tuning import Cuts, Tuning
from hrl_abstraction.mazes.star.tutor import Tutor


class TunedAgent(Agent):
    """With no `cuts`, the partition stays as it is."""

    def __init__(
        self, maze: Maze, tuning: Tuning, commander: Commander, tutor: bool, cuts: Cuts | None
    ) -> None:
        self.maze, self.tuning, self.commander = maze, tuning, commander
        self.controller = Controller(maze, tuning)
        self.model = ForwardModel(maze.bounds, tuning.move_length)
        self.tutor = Tutor(maze.bounds, tuning) if tutor else None
        self.pace = Pace(maze, tuning) if tutor and maze.can_fall else None
        self._refiner = cuts and Refiner(maze, self.model, tuning, cuts)
        self._steered = maze.steered

    @property
    def pretrained_steps(self) -> int:
        return self.controller.learner.num_timesteps

    def learners(self) -> dict[str, BaseAlgorithm]:
        levels = {"controller": self.controller, "tutor": self.tutor, "pace": self.pace}
        return {name: level.learner for name, level in levels.items() if level}

    def memories(self) -> dict[str, Memory]:
        practising = self.controller if self.is_practising else None
        levels = {"controller": practising, "tutor": self.tutor, "pace": self.pace}
        return {name: level.memory for name, level in levels.items() if level}

    def train(self, episodes: int, steps: int, rng: Rng) -> int:
        if self.is_practising:
            self.controller.practise(episodes, steps, rng)
            return episodes * steps
        batch = self._explore(episodes, steps, rng)
        self.commander.rehearse()
        if self.tutor:
            self.tutor.learn(int(batch.lengths.sum()) // self.tuning.tutor_period, rng)
        if self.pace:
            self.pace.learn(batch, rng)
        self._refine(batch, rng)
        return int(batch.lengths.sum())

    def _refine(self, batch: Episodes, rng: Rng) -> None:
        """Only where a cautious robot missed its goal, so that what works is left alone.

        If they all did, nothing works yet, and the way may lie where only the explorers go.
        """
        commander = self.commander
        missed = ~batch.succeeded & batch.cautious if batch.shows_a_route else ~batch.succeeded
        rows = len(commander.moves) - len(batch.movers) + np.flatnonzero(missed[batch.movers])
        if self._refiner and len(rows):
            found = self._refiner.refine(commander.partition, commander.moves.columns, rows, rng)
            commander.reachability_cuts += found.reachability_cuts
            if len(found.partition) > len(commander.partition):
                commander.adopt(found.partition)

    def _propose(self, batch: Episodes, targets: Floats, rng: Rng | None) -> tuple[Floats, Floats]:
        aims = targets.mean(axis=1)
        subgoals = aims[:, self._steered]
        if self.tutor is None:
            return subgoals, subgoals
        places = self.maze.place(self.maze.states)
        actions = self.tutor.act(places, aims, rng)
        subgoals[:, :2] = self.tutor.subgoals(places[:, :2], aims[:, :2], actions)
        if self.pace:
            subgoals[:, :2] = self.pace.restrain(subgoals[:, :2], aims, batch, rng)
        return subgoals, actions

    def _act(self, subgoals: Floats, rng: Rng | None) -> Array:
        return self.controller.act(self.maze.states, subgoals)

    def _remember(self, leg: Leg, targets: Floats, proposals: Floats) -> None:
        if self.tutor:
            kept = ~leg.ended & ~self.maze.fallen(leg.states[-1])
            before, after = self.maze.place(leg.states[[0, -1]])[:, kept]
            aims = targets[kept].mean(axis=1)
            self.tutor.memory.add(before=before, after=after, aim=aims, action=proposals[kept])
