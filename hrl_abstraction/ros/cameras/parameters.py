"""The camera's share of an experiment's parameters."""

import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from hrl_abstraction.cameras.poses import Placement
from hrl_abstraction.cameras.settings import CameraSettings
from hrl_abstraction.errors import InputError
from hrl_abstraction.options import Options

SIMULATED_TOPIC = "points"
_FIELDS = CameraSettings.model_fields


class CameraParameters(Options):
    """`camera` is `none`, `sim` or a topic. docs/cameras.md explains them all."""

    camera: str = "none"
    camera_pose: str | None = None
    camera_mount: Literal["world", "tip"] = "world"
    camera_timeout: float = Field(default=0.5, gt=0, le=10)
    camera_width: int = Field(default=640, ge=40, le=1280)
    camera_spacing: float = _FIELDS["spacing"]  # type: ignore[assignment]
    camera_padding: float = _FIELDS["padding"]  # type: ignore[assignment]
    camera_noise: float = _FIELDS["noise"]  # type: ignore[assignment]

    @property
    def has_camera(self) -> bool:
        return self.camera != "none"

    @property
    def simulates_camera(self) -> bool:
        return self.camera == "sim"

    @property
    def camera_topic(self) -> str:
        return SIMULATED_TOPIC if self.simulates_camera else self.camera

    @property
    def camera_placement(self) -> Placement | None:
        return Placement.of_text(self.camera_pose, "camera_pose") if self.camera_pose else None

    @property
    def camera_settings(self) -> CameraSettings:
        return CameraSettings(**{name: getattr(self, f"camera_{name}") for name in _FIELDS})

    @field_validator("camera")
    @classmethod
    def _check_topic(cls, name: str) -> str:
        if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII):
            raise ValueError(f"is '{name:.60}'; give sim, or one topic such as /camera/points")
        return name.lower() if name.lower() in ("none", "sim") else name

    @model_validator(mode="after")
    def _check_pose(self) -> Self:
        placement = self.camera_placement
        if placement and not self.has_camera:
            raise InputError("camera: missing, though it has a pose; give sim, or its topic")
        if self.camera_mount == "tip" and not (placement and placement.is_turned):
            raise InputError("camera_pose: on the tip it needs a position and a turn; give both")
        return self
