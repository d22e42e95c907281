import numpy as np
import pytest
from gliders import GliderCam, GliderFall, gliding_agent

from hrl_abstraction.abstraction.partition import Cut
from hrl_abstraction.errors import InputError
from hrl_abstraction.mazes.figures import plot_plan, plot_sides
from hrl_abstraction.mazes.presets import new_agent
from hrl_abstraction.mazes.settings import StarSettings
from hrl_abstraction.mazes.star.episodes import Orders
from hrl_abstraction.mazes.star.paper.refinement import refine


def paper_agent(maze):
    settings = StarSettings(maze=maze, preset="paper")
    return new_agent(settings, settings.read_layout())


@pytest.mark.parametrize("task", [GliderFall, GliderCam])
def test_a_gliding_robot_finds_the_way_in_three_and_five_dimensions_and_keeps_it(task):
    agent, rng = gliding_agent(task(), seed=1), np.random.default_rng(1)
    assert not agent.test(2, rng).succeeded.any()
    rates = []
    while len(rates) < 15 and max(rates[:-1], default=0) < 0.9:
        for _ in range(4):
            agent.train(8, 500, rng)
        rates.append((episodes := agent.test(16, rng)).succeeded.mean())
    assert min(rates[-2:]) > 0.9
    cut_axes = {agent.maze.axes[cut.axis] for cut in agent.commander.partition.cuts}
    assert cut_axes - {"yaw"} == {"x", "y", "z"} & set(agent.maze.axes)
    assert len(plot_sides(agent).axes) == 2 * (len(agent.maze.axes) - 2)
    assert len(plot_plan(agent, episodes).axes) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "Paper", "cuts": "halving"}, "cuts: the preset paper has its own"),
        ({"preset": "paper", "boxes": 101}, "boxes: .* at most 100"),
        ({"commander": "none", "boxes": 4}, "commander: none has one box"),
        ({"maze": "ant_fal"}, "did you mean 'ant_fall'"),
    ],
)
def test_options_that_do_not_go_together_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        StarSettings.parse({"maze": "u_maze"} | options, "options").read_layout()


@pytest.mark.parametrize("task", ["ant_fall", "ant_maze_cam"])
def test_the_published_levels_all_learn_from_the_first_episode(task):
    agent = paper_agent(task)
    actors = [learner.actor.mu[0].weight for learner in agent.learners().values()]
    before = [weights.clone() for weights in actors]
    assert agent.train(1, 30, np.random.default_rng(0)) == 30
    assert all((now != then).any() for now, then in zip(actors, before, strict=True))
    assert agent.commander.values.min() < 0


def test_relabelling_finds_the_offset_that_explains_the_actions():
    agent, rng = paper_agent("ant_maze"), np.random.default_rng(0)
    states = rng.normal(size=(20, 11, 30))
    subgoals = states[:, -1, :2]
    actions = [agent.controller.act(states[:, step], subgoals, None) for step in range(10)]
    rows = {"states": states, "actions": np.stack(actions, axis=1), "ran": np.ones((20, 10), bool)}
    offsets = agent.tutor.relabel(rows | {"offset": rng.normal(size=(20, 2))}, rng)
    assert offsets == pytest.approx(subgoals - states[:, 0, :2])


def test_published_cuts_part_what_reaches_from_what_does_not_and_mask_the_choices():
    agent, rng = paper_agent("u_maze"), np.random.default_rng(0)
    commander, starts = agent.commander, rng.uniform((0, 0), (1, 3), (1000, 2))
    orders = Orders.none_yet(starts, np.tile(agent.maze.goal, (1000, 1)), training=False)
    orders.choice, orders.target = commander.choose(orders, None)
    passes = starts[:, 1] > 1.5
    commander.record(orders, np.where(passes[:, None], (2.2, 1.5), starts), passes, ~passes)
    for _ in range(10):
        agent.model.fit(commander.moves.columns, rng.integers(1000, size=(100, 64)))
    refine(commander, agent.model, new_moves=1, period=6, stable_change=0.1, rng=rng)
    below, above = commander.partition.locate(np.array([[0.5, 0.5], [0.5, 2.5]]))
    assert commander.options(above, goal_box=1).tolist() == [1]
    assert commander.forbidden[below, 1] and not commander.reaches[below].any()
    assert {above, 1} <= set(commander.options(below, goal_box=1))  # only edges mask a choice
    assert commander.reachability_cuts == len(commander.partition) - 2 > 0


def test_the_published_commander_expects_nothing_after_the_time_limit():
    agent = paper_agent("ant_maze")
    agent.commander.values[:] = -1000
    agent.train(1, 10, np.random.default_rng(0))  # a third of a move
    (value,) = agent.commander.values[agent.commander.values != -1000]
    distance = np.linalg.norm(agent.maze.goals[0] - agent.maze.states[0, :2])
    assert value == pytest.approx(0.99 * -1000 + 0.01 * -distance, abs=0.02)


def test_the_parts_of_a_box_inherit_its_published_values():
    commander = paper_agent("ant_maze").commander
    commander.values[:] = np.random.default_rng(0).normal(size=(4, 4, 4))
    before = commander.values.copy()
    commander.adopt(commander.partition.split([Cut(0, 0, 1.0)]))
    assert commander.values[4, 1, 2] == before[0, 1, 2]
    assert commander.values[1, 2, 4] == before[1, 2, 0]


def test_a_cut_does_not_lure_the_published_commander_from_part_to_part():
    commander = paper_agent("ant_maze").commander
    commander.values[0, :, 1:] = -70, -80, -90  # every reward is negative, and the table began at 0
    commander.adopt(commander.partition.split([Cut(0, 0, 1.0)]))
    starts = np.array([[0.0, 0.0], [2.0, 0.0]])
    orders = Orders.none_yet(starts, np.tile([0.0, 16.0], (2, 1)), training=False)
    assert commander.choose(orders, None)[0].tolist() == [1, 1]
