"""The MuJoCo plant for a scenario with steps."""

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.grasping import check_within_reach, first_leg, handled
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.steps import Step


class GraspingSimulator(Simulator):
    """One arm. Its `scenario` has each object where it now is, and a reset puts them back."""

    def __init__(self, scenario: Scenario, seed: int = 0) -> None:
        self._first = first_leg(scenario)
        super().__init__(self._first, seed=seed)

    def reset(
        self, starts: Floats, velocities: Floats | float = 0.0, seconds: float = 0.0
    ) -> ArmState:
        if self.scenario is not self._first:
            self._rebuild(self._first)
        return super().reset(starts, velocities, seconds)

    def grip(self, step: Step) -> None:
        """Grasp or release where the arm truly is. Raises an InputError for a grasp from afar."""
        if not step.uses_gripper:
            return
        [pose], on_their_way = self._positions, self._sent
        check_within_reach(self.scenario, step, pose)
        self._rebuild(handled(self.scenario, step, pose))
        super().reset(pose[None], self._velocities, self._seconds[0])
        self._sent = on_their_way

    def _rebuild(self, scenario: Scenario) -> None:
        super().__init__(scenario, seed=self._rng)
