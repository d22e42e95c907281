import gymnasium
import mujoco
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from hrl_abstraction.errors import InputError
from hrl_abstraction.mazes import ant_maze, point_maze
from hrl_abstraction.mazes.ant_maze import AntMaze
from hrl_abstraction.mazes.point_maze import Layout, PointMaze

RIGHT, LEFT, UP, DOWN = range(4)
ROOM = {"size": [6, 6], "start": [1, 1], "goal": [5, 5]}


def room(**changes):
    return Layout.parse(ROOM | changes, "room.yaml")


def drive(maze, start, actions):
    maze.states = np.array([[*start, 0.0, 0.0]])
    for action in actions:
        maze.step(np.array([action]), np.array([True]))
    return maze.states[0]


@pytest.mark.filterwarnings("ignore:.*infinity")
@pytest.mark.parametrize(
    "maze", ["u_maze", "four_rooms", "two_paths", "AntMaze", "AntFall", "AntMazeCam"]
)
def test_every_maze_is_a_gymnasium_environment(maze):
    name, options = (maze, {}) if maze.startswith("Ant") else ("PointMaze", {"maze": maze})
    check_env(gymnasium.make(f"hrl/{name}-v0", **options).unwrapped, skip_render_check=True)


@pytest.mark.parametrize(("push", "sign"), [(RIGHT, 1), (LEFT, -1)])
def test_drag_slows_the_other_axis_alike_in_both_directions(push, sign):
    state = drive(PointMaze(room()), (3, 3), [push, push, UP])
    assert state == pytest.approx([3 + sign * (0.1 + 0.2 + 0.15), 3.1, sign * 0.15, 0.1])


def test_a_wall_of_no_thickness_stops_the_point_even_along_the_border():
    maze = PointMaze(room(walls=[[4, 0, 4, 5]]))
    assert drive(maze, (0, 0), [RIGHT] * 12) == pytest.approx([4, 0, 0, 0], abs=1e-5)
    assert drive(maze, (0, 0), [RIGHT] * 12 + [LEFT])[0] == pytest.approx(3.9, abs=1e-5)


def test_no_move_and_no_jitter_passes_through_a_wall():
    walls = [[2, 0, 2, 2], [0, 2, 2, 2.01]]
    maze = PointMaze(room(walls=walls, start=[1.95, 1.95], goal=[0, 0]))
    rng = np.random.default_rng(0)
    maze.reset(200, rng)
    assert len(np.unique(maze.states, axis=0)) == 200
    for _ in range(300):
        assert ((maze.states[:, :2] >= 0) & (maze.states[:, :2] < 2)).all()
        maze.step(rng.choice(4, 200, p=[0.35, 0.15, 0.35, 0.15]), np.ones(200, bool))


def test_only_the_goal_pays_and_episodes_last_300_steps():
    env = point_maze.make_env("u_maze")
    env.reset(seed=0)
    outcomes = [env.step(RIGHT)[1:4] for _ in range(300)]
    assert outcomes == [(0, False, False)] * 299 + [(0, False, True)]
    env.reset()
    env.maze.states[0, :2] = 2.45, 0.49
    assert env.step(RIGHT)[1:3] == (10, True)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"size": [6, 600]}, r"size\[1\]"),
        ({"walls": [[3, 0, 2, 1]]}, r"walls\[0\]: give"),
        ({"walls": [[7, 0, 8, 1]]}, r"walls\[0\]: lies outside"),
        ({"walls": [[0, 0, 1, 1]]}, r"start: touches walls\[0\]"),
        ({"goal": [5, 7]}, "goal: must lie between"),
        ({"walls": [[3, 0, 3, 3], [0, 3, 3, 3]]}, "walls: they shut the goal off"),
        ({"walls": [[3, 0, 6, 3], [0, 3, 3, 6]]}, "walls: they shut the goal off"),
    ],
)
def test_a_faulty_maze_names_the_file_and_the_field(changes, message):
    with pytest.raises(InputError, match=f"room.yaml: {message}"):
        room(**changes)


def test_the_ant_moves_as_gymnasiums_does_with_the_benchmarks_physics():
    path = f"{gymnasium.__path__[0]}/envs/mujoco/assets/ant.xml"
    with open(path) as file:
        text = file.read().replace('timestep="0.01"', 'timestep="0.02"')
    text = text.replace('ctrlrange="-1.0 1.0"', 'ctrlrange="-30 30"').replace('"150"', '"1"')
    text = text.replace('density="5.0"', 'density="5.0" solref=".02 1" solimp=".8 .8 .01"')
    model = mujoco.MjModel.from_xml_string(text)
    data = mujoco.MjData(model)
    env = ant_maze.make_env()
    seen, _ = env.reset(seed=0, options={"test": True})
    data.qpos, data.qvel = seen["observation"][:15], seen["observation"][15:29]
    for action in np.random.default_rng(0).uniform(-1, 1, (10, 8)):
        seen, reward, *_ = env.step(action)
        data.ctrl = 30 * action
        mujoco.mj_step(model, data, 5)
    assert seen["observation"] == pytest.approx([*data.qpos, *data.qvel, 0.01], abs=1e-6)
    assert reward == pytest.approx(-np.hypot(data.qpos[0], data.qpos[1] - 16))


def test_the_ants_walls_are_solid_where_the_benchmark_has_them():
    model = AntMaze().model
    data = mujoco.MjData(model)
    for x in range(-8, 25, 8):
        for y in range(-8, 25, 8):
            data.qpos[:3] = x, y, 2
            mujoco.mj_forward(model, data)
            is_open = (x in (0, 8, 16) and y in (0, 16)) or (x, y) == (16, 8)
            assert (data.ncon == 0) == is_open


def test_the_ant_sees_the_same_wherever_it_stands_and_however_it_is_turned():
    maze = AntMaze()
    maze.reset(1, np.random.default_rng(0))
    w, x, y, z = maze.states[0, 3:7] = maze.states[0, 3:7] / np.linalg.norm(maze.states[0, 3:7])
    turned = maze.states.copy()  # by a quarter, anticlockwise
    turned[0, :2] = 9, 9
    turned[0, 3:7] = np.array([w - z, x - y, y + x, z + w]) / np.sqrt(2)
    turned[0, 15:17] = -maze.states[0, 16], maze.states[0, 15]
    expected = maze.egocentric(maze.states, np.array([[1.0, 0.0]]))
    assert maze.egocentric(turned, np.array([[0.0, 1.0]])) == pytest.approx(expected)
