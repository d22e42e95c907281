"""The MuJoCo plant."""

from collections.abc import Sequence
from dataclasses import replace

import mujoco
import numpy as np
from mujoco.batch import Batch

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.mismatch import Encoders, Mismatch, can_carry
from hrl_abstraction.world.models import mujoco_spec
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.scenario import Scenario


class Simulator:
    """Any number of arms in one scenario, stepped together. Each arm's motion is its own.

    A scenario's mismatch is from the robot's files. Without one, the arms are its best model.

    Args:
        mismatches: From that model, in place of the scenario's: one for all arms, or one for each.
        seed: Of the sensors' noise.
    """

    def __init__(
        self,
        scenario: Scenario,
        mismatches: Sequence[Mismatch] = (),
        seed: int | np.random.Generator = 0,
    ) -> None:
        self.scenario, self._rng = scenario, np.random.default_rng(seed)
        is_stated = scenario.mismatch and not mismatches
        self._mismatches = mismatches or [scenario.mismatch or Mismatch()]
        self._differs = any(each != Mismatch() for each in self._mismatches)
        self._robot = robot = scenario.robot.nominal if is_stated else scenario.robot
        self._servo, self._substeps = robot.profile.servo, scenario.substeps
        self._coupling = robot.coupling
        spec = mujoco_spec(robot, scenario.obstacles)
        self.model = (can_carry(spec, robot) if self._differs else spec).compile()
        self.model.opt.timestep = scenario.control_period / self._substeps
        self._batches: dict[int, Batch] = {}
        self._in_effect: tuple[np.ndarray, ...] = ()

    def reset(
        self, starts: Floats, velocities: Floats | float = 0.0, seconds: float = 0.0
    ) -> ArmState:
        arms = len(starts)
        if arms not in self._batches:
            self._batches[arms] = self._new_batch(arms)
        self._batch = self._batches[arms]
        self._batch.reset(stage=mujoco.mjtStage.mjSTAGE_NONE)
        self._positions = starts.astype(float)
        self._velocities = np.full(starts.shape, velocities, float)
        self._batch.qpos = self._coupling.positions(starts)
        self._batch.qvel = self._coupling.speeds(self._velocities)
        self._prepare_delay(starts)
        noise = np.full(arms, [each.noise for each in self._mismatches])
        deviations, period = np.outer(noise, self._robot.radian), self.scenario.control_period
        self._encoders = Encoders(deviations, period, self._rng) if noise.any() else None
        self._measured = self._quantised(starts)
        self._seconds = seconds + np.linspace(0.0, period, self._substeps + 1)  # of the next path
        contacts = self.scenario.touches(starts[:, None], self._seconds[:1])
        return ArmState(self._measured, self._velocities.copy(), 0.0 * starts, contacts)

    def step(self, commands: Floats) -> ArmState:
        before, driven = self._positions, self._coupling.driven
        self._sent: Floats = np.concatenate([self._quantised(commands)[None], self._sent[:-1]])
        recorded = self._batch.rollout(
            self._substeps, self._sent[self._in_effect], record=("qpos", "actuator_force")
        )
        path = np.concatenate([before[:, None], recorded["qpos"].take(driven, axis=2)], axis=1)
        self._positions, self._velocities = path[:, -1], self._batch.qvel.take(driven, axis=1)
        efforts = recorded["actuator_force"].sum(axis=1) / self._substeps
        exact = self._sensed(self._positions, self._velocities, self._quantised(before))
        state = ArmState(*exact, efforts, self.scenario.touches(path, self._seconds))
        self._seconds += self.scenario.control_period
        if not self._encoders:
            return state
        noisy = self._encoders.read(self._positions, self._velocities)
        self._measured, speeds = self._sensed(*noisy, self._measured)
        return replace(state, positions=self._measured, velocities=speeds, noiseless=state)

    def hold(self) -> None:
        """Simulated time waits by itself."""

    def _sensed(self, positions: Floats, speeds: Floats, before: Floats) -> tuple[Floats, Floats]:
        positions = self._quantised(positions)
        if self._servo:  # it measures no speed, so users difference its positions
            return positions, (positions - before) / self.scenario.control_period
        return positions, speeds.copy()

    def _quantised(self, values: Floats) -> Floats:
        if self._servo:
            return np.round(values / self._servo.resolution) * self._servo.resolution
        return values.copy()

    def _prepare_delay(self, starts: Floats) -> None:
        """Keep the last few commands, and index the one in effect for each arm and substep."""
        arms = len(starts)
        delay = np.full(arms, [each.delay for each in self._mismatches])
        late = np.round((delay + self._robot.delay) / self.model.opt.timestep)
        age = -((np.arange(self._substeps) - late[:, None].astype(int)) // self._substeps)
        holding = starts
        if late.any() and not self._servo:  # an arm at rest was held, and is until a command acts
            bias, passive = self._batch.bind("qfrc_bias"), self._batch.bind("qfrc_passive")
            self._batch.forward(None, mujoco.mjtStage.mjSTAGE_VEL)
            holding = self._coupling.efforts(bias - passive)
        self._sent = np.tile(holding, (age.max() + 1, 1, 1))
        self._in_effect = (age, np.arange(arms)[:, None])

    def _new_batch(self, arms: int) -> Batch:
        batch = Batch(self.model, arms, nthread=1)
        if self._differs:
            fields = [each.applied(self._robot, self.model) for each in self._mismatches]
            for name in fields[0]:
                batch.expand(name)[:] = [each[name] for each in fields]
            batch.set_const()
        return batch
