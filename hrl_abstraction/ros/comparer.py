"""The comparer node: runs a policy, the follower and the optimiser in turn on the bridge's arm."""

import sys

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import HrlError
from hrl_abstraction.experiments.reach.compare import CompareSettings, run_comparison
from hrl_abstraction.experiments.report import announce
from hrl_abstraction.ros.link import ArmLink
from hrl_abstraction.ros.optimizer import OptimizerParameters
from hrl_abstraction.ros.runtime import HrlNode, run_node
from hrl_abstraction.ros.scene import Scene
from hrl_abstraction.world.plant import ArmState


class _FixedScene(ArmLink):
    """The link, for as long as the scene is the one that every method planned for."""

    def __init__(self, node: HrlNode, scene: Scene, parameters: OptimizerParameters) -> None:
        super().__init__(node, scene.scenario, parameters)
        self._scene, self._first = scene, scene.id

    def reset(self, starts: Floats) -> ArmState:
        self._check()
        state = super().reset(starts)
        return self.fresh_state() if self._is_real else state

    def step(self, commands: Floats) -> ArmState:
        self._check()
        return super().step(commands)

    def _check(self) -> None:
        if self._scene.id != self._first:
            raise HrlError("the target or the obstacles changed; a comparison needs one scene")


def _work(node: HrlNode) -> int:
    parameters = node.read_parameters(OptimizerParameters)
    scenario, is_real_time = parameters.load_scenario(), not parameters.is_simulated
    optimizing = parameters.optimizing(scenario, is_real_time)
    settings = CompareSettings.among(dict(parameters) | dict(optimizing))
    plant = _FixedScene(node, Scene(node, scenario), parameters)
    return announce(*run_comparison(scenario, settings, parameters.out, plant))


def main() -> int:
    """Run the node."""
    return run_node("comparer", _work)


if __name__ == "__main__":
    sys.exit(main())
