"""What a user chooses about training an arm."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from hrl_abstraction.abstraction.catalogue import AbstractionName
from hrl_abstraction.envs.guidance import GuidanceName, default_abstraction
from hrl_abstraction.errors import InputError
from hrl_abstraction.schema import Schema
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot

POLISH_STEPS = 300_000


class TrainSettings(Schema):
    """The options of `hrl train`. `resolved` fills in those left as None."""

    abstraction: AbstractionName | None = None
    guidance: GuidanceName | None = None
    cell_size: PositiveFloat | None = None
    algo: Literal["ppo", "sac"] = "ppo"
    preset: Literal["tuned", "paper"] = "tuned"
    stop: Literal["robust", "first-success"] = "robust"
    max_steps: PositiveInt | None = None
    polish_steps: NonNegativeInt | None = None
    random_layouts: int | None = Field(default=None, ge=1, le=2000)
    reuse: str | None = None
    """A run in the same scene, whose learned map and policy to begin with."""
    seed: int = Field(default=0, ge=0, lt=2**31)

    def resolved(self, robot: Robot) -> Self:
        """These settings with every default made explicit."""
        chosen = self.abstraction or ("learned" if self.reuse else None)
        is_papers = chosen == "tip-grid" or (self.preset == "paper" and not chosen)
        guidance = self.guidance or ("rhv" if is_papers else "progress")
        usual = default_abstraction(guidance)
        abstraction = usual and (chosen or usual)
        if self.cell_size and abstraction != "tip-grid":
            raise InputError("--cell-size: only the tip grid has cells; add --abstraction tip-grid")
        if self.reuse and abstraction != "learned":
            raise InputError("--reuse: only a learned map is reused; give --abstraction learned")
        if self.random_layouts and abstraction != "joint-graph":
            raise InputError("--random-layouts: needs --abstraction joint-graph")
        polishes = (guidance, self.algo, self.preset) == ("progress", "ppo", "tuned")
        polishes = polishes and self.stop == "robust"
        if (self.polish_steps or self.random_layouts) and not polishes:
            option = "--random-layouts" if self.random_layouts else "--polish-steps"
            raise InputError(f"{option}: needs the default guidance, algo, preset and stop")
        budget = 500_000 if kinematics_of(robot).tip_axes == 2 else 1_000_000  # the paper's
        budget = self.max_steps or budget
        usual_polish = budget if self.random_layouts else POLISH_STEPS * polishes
        polish_steps = usual_polish if self.polish_steps is None else self.polish_steps
        return self.model_copy(
            update={
                "abstraction": abstraction,
                "guidance": guidance,
                "max_steps": budget,
                "polish_steps": polish_steps,
            }
        )
