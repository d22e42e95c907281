"""Teach a robot arm to reach a target in few trials, guided by a coarse model of the task.

import hrl_abstraction as hrl

scenario = hrl.load_scenario("arm7_shelf")
run = hrl.train(scenario, out="runs/shelf")
controller = run.policy.controller(scenario)
efforts = controller(positions, velocities)
"""

import importlib
import threading

TYPE_CHECKING = False  # as in `typing`, which is slow to import
if TYPE_CHECKING:
    from hrl_abstraction.abstraction.value_map import ValueMap as ValueMap
    from hrl_abstraction.cameras.seen import SeenScene as SeenScene
    from hrl_abstraction.cameras.simulated import SimulatedCamera as SimulatedCamera
    from hrl_abstraction.control.policy import Policy as Policy
    from hrl_abstraction.control.steps import StepController as StepController
    from hrl_abstraction.errors import HrlError as HrlError
    from hrl_abstraction.errors import InputError as InputError
    from hrl_abstraction.errors import InterruptError as InterruptError
    from hrl_abstraction.errors import NoRouteError as NoRouteError
    from hrl_abstraction.interface.arms import import_robot as import_robot
    from hrl_abstraction.interface.arms import load_policy as load_policy
    from hrl_abstraction.interface.arms import plan as plan
    from hrl_abstraction.interface.commands import adapt as adapt
    from hrl_abstraction.interface.commands import evaluate as evaluate
    from hrl_abstraction.interface.commands import export as export
    from hrl_abstraction.interface.commands import optimize as optimize
    from hrl_abstraction.interface.commands import train as train
    from hrl_abstraction.interface.run import Run as Run
    from hrl_abstraction.interface.run import load_run as load_run
    from hrl_abstraction.world.building import make_goal as make_goal
    from hrl_abstraction.world.building import make_scenario as make_scenario
    from hrl_abstraction.world.goal import Goal as Goal
    from hrl_abstraction.world.obstacles import Obstacle as Obstacle
    from hrl_abstraction.world.robot import Robot as Robot
    from hrl_abstraction.world.robot import load_robot as load_robot
    from hrl_abstraction.world.scenario import Scenario as Scenario
    from hrl_abstraction.world.scenario import load_scenario as load_scenario
    from hrl_abstraction.world.scenes.generator import generate_scene as generate_scene
    from hrl_abstraction.world.scenes.tasks import generate_task as generate_task
    from hrl_abstraction.world.trajectory import Trajectory as Trajectory

__version__ = "0.1.0"

_NAMES = {
    "abstraction.value_map": ["ValueMap"],
    "cameras.seen": ["SeenScene"],
    "cameras.simulated": ["SimulatedCamera"],
    "control.policy": ["Policy"],
    "control.steps": ["StepController"],
    "errors": ["HrlError", "InputError", "InterruptError", "NoRouteError"],
    "interface.arms": ["import_robot", "load_policy", "plan"],
    "interface.commands": ["adapt", "evaluate", "export", "optimize", "train"],
    "interface.run": ["Run", "load_run"],
    "world.building": ["make_goal", "make_scenario"],
    "world.goal": ["Goal"],
    "world.obstacles": ["Obstacle"],
    "world.robot": ["Robot", "load_robot"],
    "world.scenario": ["Scenario", "load_scenario"],
    "world.scenes.generator": ["generate_scene"],
    "world.scenes.tasks": ["generate_task"],
    "world.trajectory": ["Trajectory"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
_IMPORTING = threading.RLock()  # two threads in one cycle of imports get half-made modules

if not TYPE_CHECKING:  # or any misspelt name would pass
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        """Import each name at its first use, so that importing the package takes no time."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        with _IMPORTING:
            globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__():
        return __all__
