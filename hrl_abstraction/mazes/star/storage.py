"""An agent on disk: a numbered folder of safetensors files, which appears whole or not at all."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch

from hrl_abstraction.abstraction.partition import Cut
from hrl_abstraction.errors import InputError
from hrl_abstraction.files import new_folder
from hrl_abstraction.learning.checkpoint import restore_learner, save_learner
from hrl_abstraction.mazes.abstraction.box_values import BoxValues
from hrl_abstraction.mazes.star.agent import Agent
from hrl_abstraction.mazes.star.memory import Columns, Memory

_CHECKPOINTS = "checkpoint-" + 7 * "[0-9]"
_CONTROLLER = "controller.safetensors"
_TUTOR = "tutor.safetensors"
_ARRAYS = "experience.safetensors"


def latest_checkpoint(run: Path) -> Path | None:
    """The newest checkpoint in a run folder."""
    return max(run.glob(_CHECKPOINTS), default=None)


def save_agent(run: Path, number: int, agent: Agent, notes: dict[str, Any]) -> None:
    """Replace the run's checkpoint with one of a higher number. The notes are JSON data."""
    if (final := run / f"checkpoint-{number:07d}").exists():
        return
    groups = {name: memory.columns for name, memory in _memories(agent).items()}
    groups["model"] = {name: weights.numpy() for name, weights in agent.model.state_dict().items()}
    if agent.commander.values is not None:
        groups["values"] = {"table": agent.commander.values.table}
    arrays = {
        f"{group}/{name}": np.ascontiguousarray(array)
        for group, members in groups.items()
        for name, array in members.items()
    }
    notes = notes | {"cuts": agent.commander.partition.cuts}
    with new_folder(final) as partial:
        save_learner(partial / _CONTROLLER, agent.controller.learner, notes)
        if agent.tutor:
            save_learner(partial / _TUTOR, agent.tutor.learner, {})
        (partial / _ARRAYS).write_bytes(safetensors.numpy.save(arrays))
    drop_older_checkpoints(run)


def drop_older_checkpoints(run: Path) -> None:
    """Leave only the newest."""
    for folder in sorted(run.glob(_CHECKPOINTS))[:-1]:
        shutil.rmtree(folder)


def restore_agent(checkpoint: Path, agent: Agent) -> dict[str, Any]:
    """Load a checkpoint into a new agent with the same settings, and return its notes."""
    notes = restore_learner(checkpoint / _CONTROLLER, agent.controller.learner)
    if agent.tutor:
        restore_learner(checkpoint / _TUTOR, agent.tutor.learner)
    commander = agent.commander
    try:
        arrays = safetensors.numpy.load_file(checkpoint / _ARRAYS)
        for name, memory in _memories(agent).items():
            memory.add(**_group(arrays, name))
        weights = _group(arrays, "model")
        agent.model.load_state_dict({name: torch.tensor(weights[name]) for name in weights})
        later_cuts = notes["cuts"][len(commander.partition.cuts) :]
        commander.adopt(commander.partition.split(Cut(*cut) for cut in later_cuts))
        if commander.values is not None:
            commander.values = BoxValues(commander.graph, arrays["values/table"])
    except (OSError, LookupError, ValueError, RuntimeError, safetensors.SafetensorError) as error:
        raise InputError(f"{checkpoint}: damaged ({error}); start a new run") from None
    return notes


def borrow_controller(run: Path, agent: Agent) -> None:
    """Give the agent another run's pre-trained Controller, and its count of steps."""
    cure = "give --controller a run of `hrl star` with the same robot that got past pre-training"
    checkpoint = latest_checkpoint(run)
    if checkpoint is None:
        raise InputError(f"{run}: holds no checkpoint; {cure}")
    try:
        restore_learner(checkpoint / _CONTROLLER, agent.controller.learner)
    except InputError:
        raise InputError(f"{checkpoint}: holds no Controller for this robot; {cure}") from None
    if agent.controller.steps_to_go > 0:
        raise InputError(f"{checkpoint}: its Controller is not fully trained; {cure}")


def _memories(agent: Agent) -> dict[str, Memory]:
    memories = {"moves": agent.commander.moves}
    if agent.controller.steps_to_go > 0:
        memories["controller"] = agent.controller.memory
    if agent.tutor:
        memories["tutor"] = agent.tutor.memory
    return memories


def _group(arrays: Columns, group: str) -> Columns:
    prefix = f"{group}/"
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
