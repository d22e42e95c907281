"""The ant's tasks for a robot that glides, so that the upper levels can be tested in seconds."""

import numpy as np

from hrl_abstraction.mazes.abstraction.reachability import halved
from hrl_abstraction.mazes.ant import yaw
from hrl_abstraction.mazes.ant_fall import AntFall
from hrl_abstraction.mazes.ant_maze import AntMaze, AntMazeCam
from hrl_abstraction.mazes.star.commander import Commander
from hrl_abstraction.mazes.star.controller import shorten
from hrl_abstraction.mazes.star.training import seed_networks
from hrl_abstraction.mazes.star.tuned import TunedAgent
from hrl_abstraction.mazes.star.tuning import ANT

SPEED, TURN, RADIUS = 0.13, 0.1, 0.7


def within(points, low, high):
    return ((points > np.subtract(low, RADIUS)) & (points < np.add(high, RADIUS))).all(axis=1)


class Glider:
    """An action is a step in x, y and perhaps heading. Walls let it slide along slowly."""

    def reset(self, episodes, rng, test=False):
        super().reset(episodes, rng, test)
        self.rng, self.changed = rng, np.zeros(episodes)

    def step(self, actions, running):
        states, noise = self.states.copy(), self.rng.normal(0, 0.03, (len(running), 3))
        moves = shorten(actions[:, :2], SPEED) + noise[:, :2]
        moves[self.is_solid(states, states[:, :2] + moves)] *= 0.4
        for along in np.eye(2):
            free = ~self.is_solid(states, states[:, :2] + moves * along)
            states[free, :2] += moves[free] * along
        heading = yaw(states) + actions[:, 2:].sum(axis=1).clip(-TURN, TURN) + noise[:, 2]
        states[:, [3, 6]] = np.column_stack([np.cos(heading / 2), np.sin(heading / 2)])
        states[:, 4:6] = 2 * noise[:, :2]
        self.change(states)
        self.states = np.where(running[:, None], states, self.states)

    def is_solid(self, states, points):
        low, high = self.bounds[:, :2]
        return ~within(points, low + 2 * RADIUS, high - 2 * RADIUS) | self.is_built(states, points)

    def change(self, states):
        pass


class GliderMaze(Glider, AntMaze):
    def is_built(self, states, points):
        return within(points, (-4, 4), (12, 12))


class GliderCam(Glider, AntMazeCam):
    def is_built(self, states, points):
        return within(points, (-4, 4), (12, 12)) | (
            within(points, (12, 4), (20, 12)) > self.changed
        )

    def change(self, states):
        self.changed[(states[:, 0] >= 16) & (np.abs(yaw(states) + 0.5) <= 0.5)] = 1


class GliderFall(Glider, AntFall):
    """`changed` is how far the block has been pushed."""

    def is_built(self, states, points):
        x, y = points.T
        beside_block = within(points, (4, 4), (12, 12)) & (y > self.changed + 4 - RADIUS + 0.3)
        in_chasm = (np.abs(y - 16) > 4) | ((x > 4) & (self.changed >= 8))
        return np.where(states[:, 2] < 2, in_chasm, beside_block & (self.changed < 8))

    def change(self, states):
        x, y, z = states[:, :3].T
        pushing = (x > 4 - RADIUS) & (z > 4)
        self.changed = np.maximum(self.changed, pushing * (y - 4 + RADIUS))
        falls = (np.abs(y - 16) < 4) & ((x < 4) | (self.changed < 8))
        states[:, 2] = np.where(falls | (z < 4), np.maximum(z - 0.4, 0.55), 4.55)


def gliding_agent(maze, seed, boxes=4, tutor=True, cuts="both"):
    seed_networks(seed)
    commander = Commander(maze, halved(maze.bounds, boxes, maze.steered), ANT)
    agent = TunedAgent(maze, ANT, commander, tutor, cuts)
    agent.controller.act = lambda states, subgoals: subgoals - maze.place(states)[:, maze.steered]
    agent.controller.learner.num_timesteps = ANT.pretraining_steps
    return agent
