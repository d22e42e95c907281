"""Begin a new run from another run's weights, as when a simulated policy trains on a real arm."""

import json
from pathlib import Path

import safetensors
import safetensors.numpy

from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.reach import outcome
from hrl_abstraction.experiments.run_folder import claim_run_folder
from hrl_abstraction.files import write_atomically
from hrl_abstraction.learning.progress import Progress
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.world.scenario import Scenario


def warm_start(run: Path, scenario: Scenario, settings: TrainSettings, out: Path | None) -> Path:
    """A new run folder to resume, with the weights of `run` and a step count of 0."""
    from hrl_abstraction.learning.trainer import CHECKPOINT  # torch takes seconds to import

    try:
        tensors = safetensors.numpy.load_file(run / CHECKPOINT)
    except (OSError, safetensors.SafetensorError):
        raise InputError(f"run: {run} has no {CHECKPOINT}; name a folder of `hrl train`") from None
    notes = json.dumps({"steps": 0, "progress": Progress().to_json()})
    recorded = settings.model_dump() | outcome.scenario_settings(scenario)
    with claim_run_folder(out, scenario.name, recorded) as folder:
        write_atomically(folder / CHECKPOINT, safetensors.numpy.save(tensors, {"notes": notes}))
    return folder
