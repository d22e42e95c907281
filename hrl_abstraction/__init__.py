"""Teach a robot arm to reach a target in few trials, guided by a coarse model of the task.

import hrl_abstraction as hrl

scenario = hrl.load_scenario("reacher3_trap01")
value_map = hrl.plan(scenario)
controller = hrl.load_policy("reacher3").controller(scenario, value_map)
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hrl_abstraction.abstraction.catalogue import plan
    from hrl_abstraction.control.policy import load_policy
    from hrl_abstraction.world.scenario import load_scenario

__version__ = "0.1.0"
__all__ = ["load_policy", "load_scenario", "plan"]

_HOMES = {
    "load_policy": "control.policy",
    "load_scenario": "world.scenario",
    "plan": "abstraction.catalogue",
}


def __getattr__(name: str) -> Any:
    """Import each function at its first use, so that importing the package takes no time."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]
