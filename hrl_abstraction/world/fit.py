"""model.yaml: an arm's dynamics as `hrl adapt` measured them."""

from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field, NonNegativeFloat, model_validator

from hrl_abstraction.errors import InputError
from hrl_abstraction.schema import Schema

FIT_FILE = "model.yaml"
_ROUNDING = 1e-9  # kg m^2

Vector = tuple[float, float, float]


class Link(Schema):
    """All that moves as one with a joint, but an object that is held. In its child's frame."""

    joint: str
    mass: NonNegativeFloat
    centre: Vector
    inertia: tuple[Vector, Vector, Vector]
    """About the centre of mass."""

    @model_validator(mode="after")
    def _check_inertia(self) -> Self:
        least, middle, most = np.linalg.eigvalsh(self.inertia)
        if least + middle < most - _ROUNDING:
            raise ValueError("no body has this inertia; run `hrl adapt` again")
        return self


class Fit(Schema):
    """The file's contents, in SI units. Armature, damping and friction are per driven joint."""

    format: int = Field(default=1, ge=1, le=1)
    robot: str
    model_hash: str
    doubt: str | None = None
    """Why it is not to be trusted, if it is not."""
    delay: float = Field(ge=0, le=10)
    """Seconds until a command takes effect, a servo's own delay included."""
    armature: tuple[NonNegativeFloat, ...]
    damping: tuple[NonNegativeFloat, ...]
    friction: tuple[NonNegativeFloat, ...]
    links: tuple[Link, ...]


def load_fit(path: Path) -> Fit:
    """Read the file, or a run folder's."""
    if path.is_dir() and not (path / FIT_FILE).is_file():
        raise InputError(f"{path}: has no {FIT_FILE}; name a run of `hrl adapt`")
    return Fit.read(path / FIT_FILE if path.is_dir() else path)


def fit_of_run(folder: Path) -> Fit | None:
    """The fit that a run was made with, if any."""
    return load_fit(folder) if (folder / FIT_FILE).is_file() else None
