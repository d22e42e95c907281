"""A plug-in: an abstraction that ignores obstacles, and a guidance that pays for value gained."""

import numpy as np

from hrl_abstraction import Scenario, ValueMap
from hrl_abstraction.abstraction.catalogue import Abstraction
from hrl_abstraction.envs.guidance import Rule


def crow_flies(scenario: Scenario) -> ValueMap:
    """Squares of 2 cm for the tip of a planar arm, each worth less the farther it is."""
    line = np.linspace(-0.4, 0.4, 41)
    centres = np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2)
    costs = np.linalg.norm(centres - scenario.target, axis=1)
    return ValueMap(("x", "y"), centres, np.full(centres.shape, 0.02), 0.1**costs, costs)


CROW = Abstraction(crow_flies, knows="how far off the target is", guidance="gain")
GAIN = Rule(lambda step: step.after - step.before, lambda here: here.value, abstraction="crow")
