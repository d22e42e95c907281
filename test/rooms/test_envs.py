import math
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from hrl_abstraction.abstraction.mdp import value_iteration
from hrl_abstraction.abstraction.quality import expected_length
from hrl_abstraction.envs.automaton import Automaton, AutomatonProduct
from hrl_abstraction.rooms import drive, grid
from hrl_abstraction.rooms.drive import DRIVE_ACTIONS, DriveEnv, nearest_cell
from hrl_abstraction.rooms.finite import FiniteEnv
from hrl_abstraction.rooms.floor_plan import FloorPlan
from hrl_abstraction.rooms.task import Task

pytestmark = pytest.mark.filterwarnings("ignore:.*Not able to test alternative render modes")


def best_length(task):
    mdp, start = task.model("grid", 0.999)
    return expected_length(mdp, mdp.action_values(value_iteration(mdp)).argmax(axis=1), start, 500)


@pytest.mark.parametrize(
    ("name", "cells", "shortest", "mean_length", "start_value"),
    [("rooms4", 68, 11, 11.48, 0.809), ("rooms8", 144, 26, 27.21, 0.589)],
)
def test_the_grids_have_the_figures_of_the_authors_maps(
    name, cells, shortest, mean_length, start_value
):
    task = Task.load(name)
    mdp, start = task.model("grid", 0.98)
    assert (len(task.plan.region_at), task.shortest_way) == (cells, shortest)
    assert best_length(task) == pytest.approx(mean_length, abs=0.01)
    assert value_iteration(mdp)[start] == pytest.approx(start_value, abs=0.001)


@pytest.mark.parametrize(
    ("name", "doors_to_go"),
    [
        ("rooms8", {"B": 1, "p": 2, "o": 2, "y": 3, "r": 4, "g": 5, "b": 6}),
        ("rooms8_faulty_b", {"B": 1, "p": 1, "o": 2, "y": 2, "r": 3, "g": 4, "b": 5}),
        ("rooms8_faulty_c", {"B": 1, "p": 1, "o": 2, "y": 2, "r": 3, "g": 3, "b": 2}),
    ],
)
def test_room_values_follow_the_closed_form(name, doors_to_go):
    task = Task.load(name)
    seeking = value_iteration(task.model("rooms", 0.9)[0])[::2]
    last_door = 0.9 / (1 - 0.1 * 0.9)
    for region, doors in doors_to_go.items():
        expected = last_door * (0.9 * last_door) ** (doors - 1)
        assert seeking[task.plan.regions.index(region)] == pytest.approx(expected)


def test_the_office_takes_26_75_steps_without_slips(monkeypatch):
    monkeypatch.setattr(grid, "GRID_SLIP", 0.0)
    assert best_length(Task.load("office")) == pytest.approx(26.75)


def test_the_product_wrapper_samples_the_exact_product_model():
    plan = FloorPlan.parse("aab")
    rules = {"seek": {"b and lit": "press"}, "press": {"interact": "done", "not lit": "seek"}}
    automaton = Automaton.parse(rules, "done", ["b", "interact"], {"lit": 0.3})
    motion = grid.grid_motion(plan)
    model = motion.with_task(automaton, 0.9)

    def events(action, cell):
        return [motion.regions[cell], motion.actions[action]]

    no_task = grid.GoalMdp(tuple(motion.moves), np.zeros(3, bool), 0.9)
    env = AutomatonProduct(FiniteEnv(no_task, 0), automaton, events)
    state, _ = env.reset(seed=0)
    seen = Counter()
    for action in np.random.default_rng(0).integers(6, size=40_000).tolist():
        reached, reward, ended, _, _ = env.step(action)
        assert reward == ended == model.goals[reached]
        seen[action, state, reached] += 1
        state = env.reset()[0] if ended else reached
    counts = np.zeros((6, 9, 9))
    counts[tuple(np.transpose(list(seen)))] = list(seen.values())
    expected = counts.sum(axis=2, keepdims=True) * [moves.toarray() for moves in model.transitions]
    assert not counts[expected == 0].any()
    assert (np.abs(counts - expected) <= 5 * np.sqrt(expected) + 1).all()


def test_an_automaton_gives_any_environment_a_task():
    rules = {"out": {"far": "back"}, "back": {"home": "done"}}
    automaton = Automaton.parse(rules, "done", ["far", "home"])
    lake = gymnasium.make("FrozenLake-v1", is_slippery=False)
    env = AutomatonProduct(lake, automaton, lambda _, cell: {0: ["home"], 2: ["far"]}.get(cell, []))
    env.reset(seed=0)
    left, right = 0, 2
    steps = [env.step(action)[:3] for action in (left, right, right, left, left)]
    assert steps == [(0, 0, False), (3, 0, False), (7, 0, False), (4, 0, False), (2, 1, True)]


def test_the_environments_pass_gymnasiums_checks():
    task = Task.load("office")
    robot = DriveEnv(task.plan, task.start)
    check_env(FiniteEnv(*task.model("grid", 0.98)))
    check_env(robot)
    with pytest.warns(UserWarning, match="different from the unwrapped"):
        check_env(AutomatonProduct(robot, task.stages, robot.events))


def test_the_robot_accelerates_turns_and_stops_at_a_wall(monkeypatch):
    monkeypatch.setattr(drive, "DRIVE_SLIP", 0.0)
    env = DriveEnv(FloorPlan.parse("aaa\n" * 4), (1, 3))
    env.reset(seed=0)

    def do(*names):
        return [env.step(DRIVE_ACTIONS.index(name))[0] for name in names][-1]

    assert do(*["faster"] * 4) == pytest.approx([1, 1.2, 0, 1, 0, 0.6], abs=1e-6)
    cos, sin = math.cos(math.radians(50)), math.sin(math.radians(50))
    assert do("turn right")[:4] == pytest.approx([1 + 0.6 * cos, 1.2 - 0.6 * sin, cos, sin])
    stopped = do(*["wait"] * 5)
    assert nearest_cell(stopped) == (2, 0)
    assert stopped[2:] == pytest.approx([cos, sin, 0, 0])


def test_the_robot_cannot_squeeze_between_walls_that_meet_at_a_corner():
    env = DriveEnv(FloorPlan.parse("a#\n#b"), (0, 0))
    env.reset(seed=0)
    actions = np.random.default_rng(0).integers(4, size=5_000).tolist()
    assert {nearest_cell(env.step(action)[0]) for action in actions} == {(0, 0)}
