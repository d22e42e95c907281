"""The parameters that all nodes of an experiment share, so that they agree on what it is."""

from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PositiveFloat, field_validator, model_validator

from hrl_abstraction.abstraction.catalogue import ABSTRACTIONS
from hrl_abstraction.control.pilots import FOLLOWER, Pilot, load_pilot
from hrl_abstraction.control.policy import load_policy
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.reach.outcome import claim
from hrl_abstraction.experiments.reach.train import training_settings
from hrl_abstraction.experiments.run_folder import read_settings
from hrl_abstraction.extras import require
from hrl_abstraction.files import locate
from hrl_abstraction.hardware.profile import load_hardware
from hrl_abstraction.hardware.setup import Setup, load_setup
from hrl_abstraction.learning.settings import PARTS, TrainSettings
from hrl_abstraction.ros.cameras.parameters import CameraParameters
from hrl_abstraction.world.fit import fit_of_run
from hrl_abstraction.world.scenario import Scenario, load_scenario

DEFAULT_SCENARIO = "reacher3_trap01"
_NETWORK_SETTINGS = ("abstraction", "guidance", "cell_size", "algo", "preset", *PARTS)


class Experiment(TrainSettings, CameraParameters):
    """The arguments of `reacher.launch.xml`, and the contents of config/nodes.yaml."""

    scenario: str | None = None
    mode: Literal["train", "run", "optimize", "adapt"] | None = None
    run: str | None = None
    seconds: PositiveFloat | None = None
    hardware: str = "sim"
    out: Path | None = None
    resume: bool = False
    keep_running: bool = True
    bag: bool = False
    viewer: bool = False
    at_start: bool = False
    autopilot: bool = False
    startup_timeout: PositiveFloat = 60.0
    step_timeout: PositiveFloat = 10.0
    command_timeout: float = Field(default=0.1, gt=0, le=1)

    @field_validator("bag")
    @classmethod
    def _check_writer(cls, is_wanted: bool) -> bool:
        if is_wanted:
            require("rosbags")
        return is_wanted

    @property
    def is_simulated(self) -> bool:
        return self.hardware.lower() == "sim"

    @property
    def resolved_mode(self) -> str:
        """A real arm, or a named policy, is trained only when that is asked for."""
        trains = self.is_simulated and not self.run and not self.has_camera
        return self.mode or ("train" if trains else "run")

    @property
    def has_autopilot(self) -> bool:
        """Whether the pilot runs in a real arm's bridge."""
        return self.autopilot and not self.is_simulated and self.resolved_mode == "run"

    @property
    def resumed(self) -> Path | None:
        return self.out if self.resume else None

    @property
    def warm_start(self) -> Path | None:
        """The run whose weights `mode:=train` begins with."""
        return Path(self.run).expanduser() if self.run and not self.resume else None

    def load_scenario(self) -> Scenario:
        """As the nodes know it: without the obstacles that a simulated camera must find."""
        world = self.load_world()
        if self.has_camera:
            world.check_has_one_goal("a run with a camera")
        if self.resolved_mode != "run":
            world.check_has_one_goal(f"mode:={self.resolved_mode}")
        return replace(world, obstacles=()) if self.simulates_camera else world

    def load_world(self) -> Scenario:
        """The scenario named; or else a real arm's profile's, the policy's own, or the default.

        On a real arm it has the run's fit, for the guard and the optimiser too.
        """
        if not self.is_simulated:  # where a policy was trained says nothing of where the arm stands
            scenario = load_scenario(self.scenario or self._profiles_scenario())
            fit = fit_of_run(Path(self.run).expanduser()) if self.run else None
            return scenario.with_fit(scenario.robot.fit or fit)
        if self.scenario:
            return load_scenario(self.scenario)
        own = load_pilot(self.run).own_scenario if self.run else None
        return load_scenario(own or DEFAULT_SCENARIO)

    def pilot_name(self, scenario: Scenario) -> str:
        """The one named, or else the policy shipped for the robot, or to adapt, the follower."""
        return self.run or (FOLLOWER.kind if self.mode == "adapt" else scenario.robot.name)

    def load_pilot(self) -> tuple[Pilot, Scenario]:
        """The pilot, and its scenario."""
        scenario = self.load_scenario()
        pilot = load_pilot(self.pilot_name(scenario))
        pilot.check_fits(scenario)
        return pilot, scenario

    def claim_folder(self, kind: str, scenario: Scenario) -> AbstractContextManager[Path]:
        """The run folder of `mode:=run`."""
        recorded = {"policy": self.pilot_name(scenario), "hardware": self.hardware}
        return claim(self.out, f"{kind}-{scenario.name}", scenario, recorded)

    def load_setup(self, scenario: Scenario) -> Setup:
        """The hardware profile, checked against the scenario and the mode."""
        _refuse_touching(self.abstraction)
        setup = load_setup(self.hardware, scenario)
        if setup.profile.is_replay and self.resolved_mode != "run":
            raise InputError(f"mode: {setup.path.name}'s arm reports nothing; only run can replay")
        if setup.profile.is_replay and self.has_camera:
            raise InputError(
                f"camera: {setup.path.name}'s arm reports nothing, so it cannot be told from an "
                "obstacle; leave the camera out"
            )
        return setup

    def training(self, scenario: Scenario) -> TrainSettings:
        """The resolved settings for `mode:=train`."""
        typed = self.model_dump(exclude_unset=True)
        if self.warm_start:
            load_policy(self.warm_start).check_fits(scenario)
            earlier = read_settings(self.warm_start)
            typed |= {key: earlier.get(key) for key in _NETWORK_SETTINGS}
        if not self.is_simulated:
            typed.setdefault("stop", "first-success")
        settings = training_settings(typed, self.resumed)
        if settings.random_layouts:
            raise InputError(
                "random_layouts: a bridge serves one scene at a time; use `hrl train "
                "--random-layouts`, and run its policy here with run:=FOLDER"
            )
        if not self.is_simulated and (settings.stop, settings.algo) != ("first-success", "ppo"):
            raise InputError(
                "mode: a real arm has one start, and cannot wait for an update at every step; "
                "train it with stop:=first-success and algo:=ppo"
            )
        settings = settings.resolved(scenario.robot)
        if not self.is_simulated:
            _refuse_touching(settings.abstraction)
        return settings

    def trains_one_arm(self, settings: TrainSettings) -> bool:
        """On the one-arm topics, which cannot move the start as the robustness test does."""
        is_papers = (settings.preset, settings.stop) == ("paper", "first-success")
        return is_papers or not self.is_simulated

    @model_validator(mode="after")
    def _check_camera(self) -> Self:
        if self.has_camera and self.resolved_mode != "run":
            raise ValueError(f"camera: mode {self.mode} needs a scene that is known; use mode:=run")
        if self.simulates_camera and not self.is_simulated:
            raise ValueError("camera: sim sees only a simulated arm; give the camera's topic")
        return self

    def _profiles_scenario(self) -> Path:
        profile, path = load_hardware(self.hardware)
        if not profile.scenario:
            raise InputError(
                f"{path}: scenario: missing, and the guard knows no other obstacles; name the one "
                "that describes this arm's surroundings, here or as an argument"
            )
        return locate(profile.scenario, "config/scenarios", base=path.parent)


def _refuse_touching(abstraction: str | None) -> None:
    if abstraction and ABSTRACTIONS[abstraction].explorer:
        raise InputError(
            f"abstraction: {abstraction} finds obstacles by touching them, which a real arm must "
            "not; train with it in simulation, and run that policy here with run:=FOLDER"
        )
