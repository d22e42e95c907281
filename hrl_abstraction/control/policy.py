"""A trained policy: a small network run by NumPy, and a file that holds no code."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import PositiveFloat

from hrl_abstraction.abstraction.catalogue import plan
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.control.actions import Actions, clipped, commander
from hrl_abstraction.control.controller import Controller, arm_rows
from hrl_abstraction.control.live import LiveController, Method
from hrl_abstraction.control.observation import Observer, read_map
from hrl_abstraction.errors import InputError
from hrl_abstraction.files import locate, write_atomically
from hrl_abstraction.schema import Schema
from hrl_abstraction.world.fit import Fit, fit_of_run
from hrl_abstraction.world.scenario import Scenario

POLICY_FILE = "policy.safetensors"


class PolicyCard(Schema):
    """What a policy was trained for, and so what it may be run on."""

    format: Literal[1] = 1
    robot: str
    model_hash: str
    joint_names: tuple[str, ...]
    drive: Literal["effort", "position"]
    control_period: PositiveFloat
    guidance: str
    abstraction: str | None = None
    cell_size: PositiveFloat | None = None
    observation_names: tuple[str, ...]
    observation_scaling: dict[str, tuple[float, ...]]
    action_scale: tuple[float, ...]
    actions: Actions = "own"
    algo: Literal["ppo", "sac"]
    """PPO's network is tanh layers, then clipped; SAC's is ReLU layers, then tanh."""
    activation: Literal["tanh", "relu"] | None = None
    """Of the hidden layers, in place of the `algo`'s."""

    @property
    def is_relu(self) -> bool:
        return self.activation == "relu" if self.activation else self.algo == "sac"

    @property
    def sees_slope(self) -> bool:
        """Whether the policy observes a map. Other guidance was only reward, and needs none."""
        return "cost" in self.observation_names


@dataclass(frozen=True, eq=False)
class Policy:
    """Call it with (arms, n) observations for (arms, joints) actions in [-1, 1], without noise.

    Attributes:
        layers: Each an (inputs, outputs) matrix and a bias. The last gives a term for each joint,
            then the gains, which all joints share.
        gained_inputs: (gains, joints) the observation that each gain multiplies for each joint.
        folder: Where its file was read from.
        fit: The arm's measured dynamics, if its run has them.
    """

    card: PolicyCard
    layers: tuple[tuple[Floats, Floats], ...]
    gained_inputs: Ints
    folder: Path = Path()
    fit: Fit | None = None

    def __call__(self, observations: Floats) -> Floats:
        means = self.means(observations)
        return np.tanh(means) if self.card.algo == "sac" else clipped(means)

    def means(self, observations: Floats) -> Floats:
        """The actions before they are bounded. An export runs this too, on its tensors."""
        is_relu, hidden = self.card.is_relu, observations
        for matrix, bias in self.layers[:-1]:
            hidden = hidden @ matrix + bias
            hidden = np.maximum(hidden, 0) if is_relu else np.tanh(hidden)
        matrix, bias = self.layers[-1]
        outputs, joints = hidden @ matrix + bias, len(self.card.joint_names)
        if not len(self.gained_inputs):
            return outputs
        feedback = outputs[:, None, joints:] @ observations.take(self.gained_inputs, axis=1)
        return outputs[:, :joints] + feedback[:, 0]

    def value_map(self, scenario: Scenario) -> ValueMap | None:
        """The map that it observes: on its run's own scenario, the one that it was tested on."""
        card = self.card
        if not (card.sees_slope and card.abstraction):
            return None
        return plan(scenario, card.abstraction, card.cell_size, reuse=self.folder)

    def controller(self, scenario: Scenario, value_map: ValueMap | None = None) -> LiveController:
        """It as the controller of a scenario's arm. It plans if it needs a map and has none."""
        self.check_fits(scenario)
        return LiveController(self.method, scenario, value_map, fit=self.fit)

    @property
    def method(self) -> Method:
        card = self.card
        return Method(self._steer, self.value_map, card.abstraction if card.sees_slope else None)

    def _steer(self, scenario: Scenario, value_map: ValueMap | None) -> Controller:
        observer = Observer(scenario.robot, self.card.sees_slope)
        seen_map = value_map if observer.sees_slope else None
        command = commander(self.card.actions, scenario, seen_map)
        target = np.array([scenario.target], float)

        def control(positions: Floats, velocities: Floats) -> Floats:
            poses, speeds = arm_rows(scenario.robot, positions, velocities)
            reading = read_map(scenario, seen_map, poses) if seen_map else None
            commands = command(self(observer(target, poses, speeds, reading)), poses, speeds)
            return commands if np.ndim(positions) == 2 else commands[0]

        return control

    def save(self, path: Path) -> None:
        """Write the weights, with the card as JSON in the file's header."""
        arrays: dict[str, np.ndarray] = {"gained_inputs": self.gained_inputs}
        for index, (matrix, bias) in enumerate(self.layers):
            arrays |= {f"matrix{index}": matrix, f"bias{index}": bias}
        arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        write_atomically(
            path, safetensors.numpy.save(arrays, {"card": self.card.model_dump_json()})
        )

    def check_fits(self, scenario: Scenario) -> None:
        """Raise an InputError unless the scenario has the robot and rate it was trained for."""
        card, robot = self.card, scenario.robot
        if card.drive != robot.drive:
            fault = f"robot: {robot.name} takes {robot.drive}s, and the policy gives {card.drive}s"
        elif card.robot != robot.name and card.model_hash != robot.model_hash:
            fault = f"robot: is {robot.name}, and the policy is for {card.robot}"
        elif (card.model_hash, card.joint_names) != (robot.model_hash, robot.joint_names):
            fault = f"robot: {robot.name}'s URDF or profile has changed since the policy's training"
        elif not np.isclose(card.control_period, scenario.control_period):
            fault = f"control_period: must be {card.control_period:g}, as in the policy's training"
        elif card.observation_names != Observer(robot, card.sees_slope).names:
            fault = f"robot: {robot.name} does not give the observations that the policy takes"
        else:
            return
        raise InputError(f"{scenario.source}: {fault}; change that, or train a policy for it")


def load_policy(name: str | Path) -> Policy:
    """Read a run folder's policy, a policy file, or a shipped policy by its robot's name."""
    path = Path(name).expanduser() / POLICY_FILE
    path = path if path.is_file() else locate(name, "config/policies", ".safetensors")
    try:
        with safetensors.safe_open(path, "np") as file:
            fields = json.loads(file.metadata()["card"])
        arrays = safetensors.numpy.load_file(path)
        count = len(arrays) // 2
        layers = tuple((arrays[f"matrix{i}"], arrays[f"bias{i}"]) for i in range(count))
        card = PolicyCard.parse(fields, str(path))
        fit = fit_of_run(path.parent) if path.name == POLICY_FILE else None
        policy = Policy(card, layers, arrays["gained_inputs"], path.parent, fit)
        trial = policy(np.ones((1, len(policy.card.observation_names))))
        is_finite = all(np.isfinite(array).all() for array in arrays.values())
        if trial.shape != (1, len(policy.card.joint_names)) or not is_finite:
            raise ValueError("its weights are damaged")
    except InputError:
        raise
    except (OSError, LookupError, TypeError, ValueError, safetensors.SafetensorError) as error:
        raise InputError(f"{path}: not a policy ({error}); name a run of `hrl train`") from None
    return policy
