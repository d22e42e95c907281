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
from hrl_abstraction.mazes.star.agent import Agent
from hrl_abstraction.mazes.star.memory import Columns, Memory

_CHECKPOINTS = "checkpoint-" + 7 * "[0-9]"
_CONTROLLER = "controller"  # the learner whose file holds the notes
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
    groups["values"] = agent.commander.tables()
    arrays = {
        f"{group}/{name}": np.ascontiguousarray(array)
        for group, members in groups.items()
        for name, array in members.items()
    }
    notes = notes | {"cuts": agent.commander.partition.cuts, "learners": list(agent.learners())}
    with new_folder(final) as partial:
        for name, learner in agent.learners().items():
            save_learner(_file(partial, name), learner, notes if name == _CONTROLLER else {})
        (partial / _ARRAYS).write_bytes(safetensors.numpy.save(arrays))
    drop_older_checkpoints(run)


def drop_older_checkpoints(run: Path) -> None:
    """Leave only the newest."""
    for folder in sorted(run.glob(_CHECKPOINTS))[:-1]:
        shutil.rmtree(folder)


def restore_agent(checkpoint: Path, agent: Agent) -> dict[str, Any]:
    """Load a checkpoint into a new agent with the same settings, and return its notes."""
    learners, commander = agent.learners(), agent.commander
    notes = restore_learner(_file(checkpoint, _CONTROLLER), learners.pop(_CONTROLLER))
    for name, learner in learners.items():
        # A run that names no learners is older than the pace, which is a full one until trained.
        if name in notes.get("learners", ["tutor"]):
            restore_learner(_file(checkpoint, name), learner)
    try:
        arrays = safetensors.numpy.load_file(checkpoint / _ARRAYS)
        for name, memory in _memories(agent).items():
            memory.add(**_group(arrays, name))
        weights = _group(arrays, "model")
        agent.model.load_state_dict({name: torch.tensor(weights[name]) for name in weights})
        later_cuts = notes["cuts"][len(commander.partition.cuts) :]
        commander.adopt(commander.partition.split(Cut(*cut) for cut in later_cuts))
        commander.restore(_group(arrays, "values"))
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
        restore_learner(_file(checkpoint, _CONTROLLER), agent.learners()[_CONTROLLER])
    except InputError:
        raise InputError(f"{checkpoint}: holds no Controller for this robot; {cure}") from None
    if agent.is_practising:
        raise InputError(f"{checkpoint}: its Controller is not fully trained; {cure}")


def _memories(agent: Agent) -> dict[str, Memory]:
    return {"moves": agent.commander.moves} | agent.memories()


def _file(checkpoint: Path, learner: str) -> Path:
    return checkpoint / f"{learner}.safetensors"


def _group(arrays: Columns, group: str) -> Columns:
    prefix = f"{group}/"
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
