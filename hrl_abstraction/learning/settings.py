"""What a user chooses about training an arm."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt

from hrl_abstraction.abstraction.catalogue import (
    ABSTRACTIONS,
    DEFAULT_ABSTRACTION,
    abstraction_named,
)
from hrl_abstraction.control.actions import Actions, meaning_of
from hrl_abstraction.control.observation import Observer
from hrl_abstraction.envs.guidance import GUIDANCES, Rule, rule_named
from hrl_abstraction.errors import InputError
from hrl_abstraction.options import Metres, OneOf, Options, Seed
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot

POLISH_STEPS = 150_000
PARTS = ("observes", "actions", "actor", "credit")


class TrainSettings(Options):
    """The options of `hrl train`. `resolved` fills in those left as None."""

    abstraction: Annotated[str, OneOf(ABSTRACTIONS)] | None = None
    """The coarse model; by default joint-graph, or the one that the guidance was made for."""
    guidance: Annotated[str, OneOf(GUIDANCES)] | None = None
    """How the map becomes reward; by default progress, or rhv on the tip grid."""
    cell_size: Metres | None = None
    """Of the tip grid; by default the goal cell fits within the tolerance."""
    algo: Literal["ppo", "sac"] = "ppo"
    """The learner."""
    preset: Literal["tuned", "paper", "plain"] = "tuned"
    """The learner's settings; plain and paper are one arm and Stable-Baselines3's defaults."""
    observes: Literal["map", "arm"] | None = None
    """Whether the policy also sees the map's slope; by default it does with progress."""
    actions: Actions | None = None
    """The robot's own kind, another, or what is added to the follower, as for --random-layouts."""
    actor: Literal["both", "gains", "network"] | None = None
    """What tuned PPO learns: gains that all joints share, each joint's own action, or both."""
    credit: Literal["short", "long"] | None = None
    """How far ahead tuned PPO looks; by default short if it observes the map."""
    stop: Literal["robust", "first-success"] = "robust"
    """When the target counts as learned; robust needs 19 of 20 moved starts."""
    max_steps: PositiveInt | None = None
    """The budget; by default 500,000 for planar robots, else 1,000,000."""
    polish_steps: NonNegativeInt | None = None
    """Steps spent on a better motion once the policy is robust; 0 for none."""
    random_layouts: int | None = Field(default=None, ge=1, le=2000)
    """Learn one policy for any scene, on this many random layouts like the scenario."""
    reuse: str | None = Field(default=None, title="RUN")
    """A run in the same scene, whose learned map and policy to begin with."""
    seed: Seed = 0

    @property
    def rule(self) -> Rule:
        """The guidance of resolved settings."""
        assert self.guidance is not None
        return GUIDANCES[self.guidance]

    @property
    def reused_run(self) -> Path | None:
        return Path(self.reuse).expanduser() if self.reuse else None

    @property
    def learns_map(self) -> bool:
        return bool(self.abstraction and ABSTRACTIONS[self.abstraction].explorer)

    def observer(self, robot: Robot) -> Observer:
        """What the policy of resolved settings sees."""
        return Observer(robot, self.observes == "map")

    def resolved(self, robot: Robot) -> Self:
        """These settings with every default made explicit."""
        guidance, abstraction = self._method()
        parts = self._parts(GUIDANCES[guidance], robot)
        polishes = (self.algo, self.preset, self.stop) == ("ppo", "tuned", "robust")
        polishes = polishes and GUIDANCES[guidance].sees_slope and parts["observes"] == "map"
        if (self.polish_steps or self.random_layouts) and not polishes:
            option = "--random-layouts" if self.random_layouts else "--polish-steps"
            raise InputError(f"{option}: needs the default guidance, algo, preset and stop")
        budget = 500_000 if kinematics_of(robot).tip_axes == 2 else 1_000_000  # the paper's
        budget = self.max_steps or budget
        usual_polish = budget if self.random_layouts else POLISH_STEPS * polishes
        polish_steps = usual_polish if self.polish_steps is None else self.polish_steps
        method = {"abstraction": abstraction, "guidance": guidance, **parts}
        return self.model_copy(update=method | {"max_steps": budget, "polish_steps": polish_steps})

    def _parts(self, rule: Rule, robot: Robot) -> dict[str, str]:
        """What the policy sees, learns and does."""
        observes = self.observes or ("map" if rule.sees_slope else "arm")
        actions = self.actions or ("follower" if self.random_layouts else "own")
        if actions == "follower" and (observes != "map" or self.learns_map):
            raise InputError("--actions: follower needs --observes map, and a planned one")
        if (self.actor or self.credit) and (self.algo, self.preset) != ("ppo", "tuned"):
            raise InputError("--actor, --credit: need the default algo and preset")
        parts: dict[str, str] = {"observes": observes, "actions": actions}
        if (self.algo, self.preset) != ("ppo", "tuned"):
            return parts
        # Where a model holds the arm up, an action of the actor's own only keeps it off the goal.
        is_held = actions == "follower" or meaning_of(actions, robot) == "accelerations"
        actor = self.actor or ("gains" if is_held and observes == "map" else "both")
        credit = self.credit or ("short" if observes == "map" else "long")
        return parts | {"actor": actor, "credit": credit}

    def _method(self) -> tuple[str, str | None]:
        """The guidance and the abstraction. Either one implies the other."""
        chosen = self.abstraction or (_taking("reuse")[0] if self.reuse else None)
        usual = chosen or ("tip-grid" if self.preset == "paper" else DEFAULT_ABSTRACTION)
        guidance = self.guidance or abstraction_named(usual).guidance
        made_for = rule_named(guidance).abstraction
        made_for = made_for or (DEFAULT_ABSTRACTION if self.observes == "map" else None)
        abstraction = made_for and (chosen or made_for)
        takes = abstraction_named(abstraction).options if abstraction else ()
        for option, value in self:
            if value and option not in takes and (takers := _taking(option)):
                flag = "--" + option.replace("_", "-")
                raise InputError(f"{flag}: needs --abstraction {' or '.join(takers)}")
        return guidance, abstraction


def _taking(option: str) -> list[str]:
    return [name for name, each in ABSTRACTIONS.loaded.items() if option in each.options]
