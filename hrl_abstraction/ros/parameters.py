"""The parameters that all nodes of an experiment share, so that they agree on what it is."""

from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveFloat

from hrl_abstraction.experiments.reach.evaluate import policy_and_scenario
from hrl_abstraction.experiments.reach.train import training_settings
from hrl_abstraction.learning.policy import Policy
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.world.scenario import Scenario, load_scenario

DEFAULT_SCENARIO = "reacher3_trap01"


class Experiment(TrainSettings):
    """The arguments of `reacher.launch.xml`, and the contents of config/nodes.yaml."""

    scenario: str | None = None
    mode: Literal["train", "run", "optimize"] | None = None
    run: str | None = None
    hardware: str = "sim"
    out: Path | None = None
    resume: bool = False
    keep_running: bool = True
    viewer: bool = False
    startup_timeout: PositiveFloat = 60.0
    step_timeout: PositiveFloat = 10.0
    command_timeout: float = Field(default=0.1, gt=0, le=1)

    @property
    def is_simulated(self) -> bool:
        return self.hardware.lower() == "sim"

    @property
    def resolved_mode(self) -> str:
        """A real arm, or a named policy, is trained only when that is asked for."""
        return self.mode or ("train" if self.is_simulated and not self.run else "run")

    def load_scenario(self) -> Scenario:
        """The scenario named, or else the policy's own, or else the default one."""
        if self.run and not self.scenario:
            return self.load_policy()[1]
        return load_scenario(self.scenario or DEFAULT_SCENARIO)

    def load_policy(self) -> tuple[Policy, Scenario]:
        """The policy named, or else the one shipped for the robot, and its scenario."""
        if self.run:
            return policy_and_scenario(self.run, self.scenario)
        return policy_and_scenario(
            self.load_scenario().robot.name, self.scenario or DEFAULT_SCENARIO
        )

    def training(self, scenario: Scenario) -> TrainSettings:
        """The resolved settings for `mode:=train`."""
        typed = self.model_dump(exclude_unset=True)
        return training_settings(typed, self.out if self.resume else None).resolved(scenario.robot)
