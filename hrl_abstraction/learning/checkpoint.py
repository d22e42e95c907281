"""Save and restore a Stable-Baselines3 learner without pickle, so that loading runs no code."""

import json
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from stable_baselines3.common.base_class import BaseAlgorithm

from hrl_abstraction.errors import InputError
from hrl_abstraction.files import write_atomically


def save_learner(path: Path, learner: BaseAlgorithm, notes: dict[str, Any]) -> None:
    """Write weights, optimiser state, the step count and the caller's JSON notes as one file."""
    tensors = {name: tensor.detach().clone() for name, tensor in _weights(learner).items()}
    for name, optimizer in _optimizers(learner).items():
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {
                f"{name}/{index}/{k}": torch.asarray(v, copy=True) for k, v in state.items()
            }
    metadata = {"notes": json.dumps({"steps": learner.num_timesteps, **notes})}
    write_atomically(path, safetensors.torch.save(tensors, metadata))


def restore_learner(
    path: Path, learner: BaseAlgorithm, explores_afresh: bool = False
) -> dict[str, Any]:
    """Load a checkpoint into a learner built with the same settings, and return its notes."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            notes: dict[str, Any] = json.loads(file.metadata()["notes"])
        tensors = safetensors.torch.load_file(path)
        with torch.no_grad():
            for name, tensor in _weights(learner).items():
                if not (explores_afresh and name == "log_std"):
                    tensor.copy_(tensors[name])
    except (OSError, KeyError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
        raise InputError(f"{path}: not this run's checkpoint ({error}); start a new run") from None
    for name, optimizer in _optimizers(learner).items():
        saved = optimizer.state_dict()
        for key, value in tensors.items():
            if key.startswith(f"{name}/"):
                _, index, field = key.split("/")
                saved["state"].setdefault(int(index), {})[field] = value
        optimizer.load_state_dict(saved)
    learner.num_timesteps = notes["steps"]
    return notes


def _weights(learner: BaseAlgorithm) -> dict[str, torch.Tensor]:
    loose = {name: value for name, value in vars(learner).items() if torch.is_tensor(value)}
    return learner.policy.state_dict() | loose  # SAC keeps its entropy weight outside the policy


def _optimizers(learner: BaseAlgorithm) -> dict[str, torch.optim.Optimizer]:
    owners: list[tuple[str, object]] = [("learner", learner), *learner.policy.named_modules()]
    return {
        f"{owner_name}.{name}": value
        for owner_name, owner in owners
        for name, value in vars(owner).items()
        if isinstance(value, torch.optim.Optimizer)
    }
