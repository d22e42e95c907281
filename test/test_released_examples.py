"""The examples and command lines in the docs of release 0.1.0, copied from there, still work."""

import importlib
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from hrl_abstraction.cli.main import main

ROOT = Path(__file__).parents[1]

MY_SCENARIO = """
robot: reacher3
start: [0, 0, 0]
target: [-0.1, 0.2]
tolerance: 0.03
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [0.18, 0.14], radius: 0.02, height: 0.04}
- {shape: box, position: [0.05, -0.2], size: [0.1, 0.03, 0.04]}
"""

GYMNASIUM = """
import gymnasium

env = gymnasium.make("hrl_abstraction.envs:hrl/Reacher3-v0", scenario="mine.yaml", guidance="rhv")
observation, info = env.reset(seed=0)
"""

GUIDED_ENV = """
import gymnasium
import numpy as np

from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.envs.guidance import Guidance, GuidedEnv

centres = np.linspace(-1.1, 0.5, 9)[:, None]  # nine stretches of the valley
steps_left = np.arange(8.0, -1, -1)
value_map = ValueMap(("x",), centres, np.full((9, 1), 0.2), 0.9**steps_left, steps_left)
env = GuidedEnv(gymnasium.make("MountainCar-v0"), Guidance("rs", value_map), lambda seen: seen[:1])
env.reset(seed=0)
print(env.step(2)[-1])  # task_reward and guidance_reward
"""

CROW_FLIES = """
from pathlib import Path

import numpy as np

from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.experiments.reach.train import train_task
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.simulator import Simulator


class CrowFlies:
    def solve(self, scenario):
        line = np.linspace(-0.4, 0.4, 41)
        centres = np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2)
        costs = np.linalg.norm(centres - scenario.target, axis=1)
        return ValueMap(("x", "y"), centres, np.full(centres.shape, 0.02), 0.1**costs, costs)


scenario = load_scenario("reacher3_table1_env1")
settings = TrainSettings(guidance="rhv", stop="first-success").resolved(scenario.robot)
task = ReachTask(scenario, Simulator(scenario), "rhv", CrowFlies().solve(scenario))
print(train_task(task, settings, Path("runs/crow"), resume=False)[1]["steps_to_success"])
"""

LAKES = """
from functools import partial

import gymnasium

from hrl_abstraction.learning.hierarchy import Level, learn_hierarchy
from hrl_abstraction.learning.tabular import QLearning, Ramp


def lake(name, steps, phi=None, **options):
    learner = partial(
        QLearning,
        discount=0.98,
        learning_rate=Ramp(0.5, 0.02, steps),
        exploration=Ramp(1.0, 0.1, steps / 2),
    )
    make_env = partial(gymnasium.make, "FrozenLake-v1", **options)
    return Level(name, make_env, learner, discount=0.98, steps=steps, phi=phi, tests=10)


chain = [lake("dry", 10_000, is_slippery=False), lake("icy", 50_000, phi=lambda cell: cell)]
ground = learn_hierarchy(chain, seed=0)[-1]
print(ground.scores[-1], ground.policy.best_action(0))
"""

# With the options that the docs give in tables and in prose put into whole lines.
COMMANDS = """
hrl benchmark mazes
hrl benchmark optimiser
hrl benchmark paper --cluster tcp://127.0.0.1:8786 --wait 60 --workers 2
hrl benchmark paper --seeds 10 --out runs/paper --resume
hrl benchmark paper --seeds 3
hrl benchmark paper --seeds 3 --out runs/paper
hrl benchmark quick
hrl benchmark quick --out runs/quick
hrl benchmark rooms
hrl benchmark speed
hrl benchmark table1
hrl benchmark traps
hrl compare arms/ur5_reach.yaml
hrl compare marrtino5_poles1 --run marrtino5
hrl compare reacher3_trap03
hrl compare reacher3_trap03 --run runs/trap03
hrl evaluate RUN --scenario FILE
hrl evaluate reacher3 --scenario mine.yaml
hrl evaluate reacher3 --scenario reacher3_trap01 --random-layouts 100
hrl evaluate reacher3 --scenario reacher3_trap07
hrl export RUN --out policy.onnx
hrl export reacher3 --out reacher3.onnx
hrl hardware benchmark
hrl hardware check arm.yaml
hrl hardware check arm.yaml --move
hrl hardware clear
hrl hardware emulate arm.yaml
hrl hardware emulate emulated_effort
hrl hardware stop
hrl hierarchy my_flat.yaml
hrl hierarchy office
hrl hierarchy rooms8
hrl hierarchy rooms8 --learner delayed-q --shaping return-invariant --seed 1
hrl hierarchy rooms8 --learner q-learning --shaping potential --plan rooms --plan grid
hrl hierarchy rooms8 --shaping none --max-steps 1000 --resume --out RUN
hrl launch compare.launch.xml
hrl launch reacher.launch.xml hardware:=arm.yaml run:=RUN at_start:=true
hrl launch reacher.launch.xml hardware:=emulated_effort run:=runs/first
hrl launch reacher.launch.xml mode:=optimize
hrl launch reacher.launch.xml scenario:=mine.yaml mode:=run
hrl launch reacher.launch.xml scenario:=mine.yaml polish_steps:=0
hrl optimize NAME_reach.yaml --guess cold --weights paper --solver ipopt
hrl optimize NAME_reach.yaml --margin 0.01 --max-speed 1 --time-limit 60 --solver fatrop
hrl optimize reacher3_trap03
hrl optimize reacher3_trap03 --max-mean-error 0.12
hrl plan reacher3_trap03 --out runs/plan
hrl robot import arm.xacro --tip LINK --hold JOINT=0.1 --package NAME=FOLDER --arg A=B --out a.yaml
hrl robot import ur5_robot.urdf --tip tool0 --out arms/ur5.yaml
hrl star ant_maze --out runs/ant
hrl star four_rooms --method gara
hrl star u_maze
hrl star u_maze --boxes 1 --no-refinement --commander learned --controller RUN --max-steps 1000
hrl train NAME_reach.yaml --polish-steps 0
hrl train arms/ur5_reach.yaml
hrl train marrtino5_poles1 --random-layouts 150 --max-steps 1000000
hrl train mine.yaml --abstraction joint-graph --preset tuned --algo sac --stop first-success
hrl train mine.yaml --abstraction learned --polish-steps 0 --out runs/blind
hrl train mine.yaml --abstraction tip-grid --guidance rhv --preset paper --cell-size 0.05
hrl train mine.yaml --guidance distance --resume --out RUN
hrl train reacher3_trap01 --polish-steps 0 --out runs/first
hrl train reacher3_trap01 --random-layouts 200 --max-steps 1500000
hrl train reacher3_trap03
hrl train reacher3_trap03 --out runs/trap03
hrl train second.yaml --reuse runs/blind --polish-steps 0
""".strip().splitlines()

LAUNCH_ARGUMENTS = {
    "bridge.launch.xml": """
        scenario hardware mode at_start viewer namespace params_file
    """,
    "compare.launch.xml": """
        scenario run hardware seed out max_steps polish_steps margin max_speed time_limit viewer
        namespace params_file
    """,
    "reacher.launch.xml": """
        scenario mode run hardware at_start seed out resume abstraction reuse guidance cell_size
        algo preset stop max_steps polish_steps random_layouts weights max_mean_error guess
        margin max_speed time_limit keep_running viewer namespace params_file
    """,
}

LIBRARY = {
    "abstraction.catalogue": "plan",
    "abstraction.quality": "assess",
    "abstraction.value_map": "SmoothValueMap",
    "envs.automaton": "Automaton AutomatonProduct",
    "learning.counting": "CountedModel",
    "learning.dueling": "DuelingDqn",
    "learning.hierarchy": "Learner PlannedLevel",
    "learning.tabular": "DelayedQLearning",
    "world.plant": "Plant",
    "world.trajectory": "Trajectory",
}


@pytest.fixture(autouse=True)
def _work_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(example):
    """Run an example, and return its variables."""
    variables = {"__name__": "example"}
    exec(example, variables)
    return variables


def declared_arguments(file):
    """A launch file's arguments, each with its choices if it has any."""
    arguments = ElementTree.parse(ROOT / "launch" / file).findall("arg")
    return {a.get("name"): [choice.get("value") for choice in a] for a in arguments}


def test_the_gymnasium_example_makes_a_guided_arm():
    Path("mine.yaml").write_text(MY_SCENARIO)
    variables = run(GYMNASIUM)
    env = variables["env"]
    assert variables["observation"] in env.observation_space
    assert env.action_space.shape == (3,)
    assert env.step(0 * env.action_space.high)[-1]["guidance_reward"] != 0


def test_guidance_wraps_the_mountain_car(capsys):
    run(GUIDED_ENV)
    assert re.search(r"'task_reward': -1\.0.*'guidance_reward'", capsys.readouterr().out)


def test_an_abstraction_of_ones_own_trains_an_arm(capsys):
    run(CROW_FLIES)
    summary = json.loads(Path("runs/crow/summary.json").read_text())
    assert summary["success"]
    assert int(capsys.readouterr().out) == summary["steps_to_success"]


def test_a_dry_lake_guides_an_icy_one():
    ground = run(LAKES)["ground"]
    assert ground.scores[-1].success_rate >= 0.5  # a random walk has 0.014


@pytest.mark.parametrize("module", LIBRARY)
def test_a_module_that_the_docs_name_is_the_home_of_its_code(module):
    home = importlib.import_module(f"hrl_abstraction.{module}")
    for name in LIBRARY[module].split():
        assert getattr(home, name).__module__ == home.__name__


@pytest.mark.parametrize("line", COMMANDS)
def test_a_command_line_parses(line, capsys):
    # Nothing runs: the parser objects to a surplus option last, when it has accepted the rest.
    with pytest.raises(SystemExit):
        main([*line.split()[1:], "--surplus"])
    assert capsys.readouterr().err.endswith("unrecognized arguments: --surplus\n")


@pytest.mark.parametrize("line", [line for line in COMMANDS if ":=" in line])
def test_a_launch_line_gives_declared_arguments(line):
    _, _, file, *pairs = line.split()
    declared = declared_arguments(file)
    for name, value in (pair.split(":=") for pair in pairs):
        assert not declared[name] or value in declared[name]


@pytest.mark.parametrize("file", LAUNCH_ARGUMENTS)
def test_a_launch_file_declares_the_arguments_that_it_did(file):
    assert set(LAUNCH_ARGUMENTS[file].split()) <= declared_arguments(file).keys()
