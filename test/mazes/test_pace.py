import numpy as np
import pytest
from gliders import GliderMaze, gliding_agent

from hrl_abstraction.mazes.star.storage import latest_checkpoint, restore_agent, save_agent


class Drawbridge(GliderMaze):
    """It takes 20 steps to come down, from when a robot passes x = 2. Full pace gets there in 15.

    A robot that passes x = 4 sooner is overturned, with the chance `risk`.
    """

    goal, episode_steps = np.array([11.0, 0.0]), 120

    def __init__(self, risk):
        super().__init__()
        self.risk = risk

    def reset(self, episodes, rng, test=False):
        super().reset(episodes, rng, test=True)
        self.is_unlucky = rng.random(episodes) < self.risk

    def step(self, actions, running):
        super().step(actions, running & ~self.fallen(self.states))

    def change(self, states):
        self.changed += (states[:, 0] > 2) | (self.changed > 0)
        states[self.is_unlucky & (states[:, 0] > 4) & (self.changed < 20), 3:7] = 0, 1, 0, 0


def trained(risk, batches, rng):
    agent = gliding_agent(Drawbridge(risk), seed=0, boxes=1, cuts=None)
    for _ in range(batches):
        agent.train(8, 120, rng)
    return agent


def test_it_learns_to_wait_where_haste_costs_the_episode():
    rng = np.random.default_rng(0)
    assert trained(0.6, 0, rng).test(200, rng).succeeded.mean() == pytest.approx(0.4, abs=0.1)
    assert trained(0.6, 80, rng).test(200, rng).succeeded.mean() > 0.75


def test_it_loses_no_time_where_nothing_is_at_stake():
    rng = np.random.default_rng(0)
    before, after = (trained(0, n, rng).test(50, rng).steps_to_goal.mean() for n in (0, 20))
    assert after == pytest.approx(before, rel=0.05)


def test_it_learns_nothing_from_a_route_that_never_works():
    agent = gliding_agent(Drawbridge(0), seed=0, boxes=1, cuts=None)
    agent.maze.goal = np.array([0.0, 16.0])  # behind the wall
    agent.train(8, 120, np.random.default_rng(0))
    assert len(agent.pace.memory) == 0 < len(agent.tutor.memory)


@pytest.mark.parametrize("had_a_pace", [True, False])
def test_a_restored_agent_goes_on_alike_even_if_it_is_older_than_the_pace(had_a_pace, tmp_path):
    agent, restored = (trained(0.6, 0, None) for _ in range(2))
    if not had_a_pace:
        agent.pace = None
    agent.train(8, 120, np.random.default_rng(0))
    save_agent(tmp_path, 1, agent, {})
    restore_agent(latest_checkpoint(tmp_path), restored)
    assert (len(restored.pace.memory) > 0) == had_a_pace
    ours, theirs = (each.test(8, np.random.default_rng(1)).positions for each in (agent, restored))
    np.testing.assert_allclose(ours, theirs, atol=1e-9)
