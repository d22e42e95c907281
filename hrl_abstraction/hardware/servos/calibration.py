"""The calibration file that LeRobot writes for an arm of Feetech servos."""

from pathlib import Path
from typing import Self

from pydantic import ConfigDict, Field, model_validator

from hrl_abstraction.errors import InputError, suggest
from hrl_abstraction.hardware.profile import HardwareProfile
from hrl_abstraction.hardware.servos.tables import Register, sts3215
from hrl_abstraction.schema import Schema, read_yaml


class Calibration(Schema):
    """One servo's entry. The servo holds the same offset and range, and applies them itself."""

    model_config = ConfigDict(extra="ignore")  # LeRobot's angles ignore `drive_mode` too

    id: int = Field(ge=0, le=253)
    homing_offset: int = Field(ge=-2047, le=2047)
    range_min: int = Field(ge=0)
    range_max: int = Field(le=sts3215.TOP_COUNT)

    @property
    def registers(self) -> dict[Register, int]:
        return {
            sts3215.HOMING_OFFSET: self.homing_offset,
            sts3215.LEAST: self.range_min,
            sts3215.MOST: self.range_max,
        }

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.range_min >= self.range_max:
            raise ValueError("range_max: is not above range_min; run `lerobot-calibrate` again")
        return self


def calibrated(
    profile: HardwareProfile, path: Path
) -> tuple[HardwareProfile, tuple[Calibration, ...]]:
    """The profile with the ids and offsets that it leaves out, and each joint's entry, if any."""
    if not profile.calibration:
        return profile, ()
    file = Path(profile.calibration)
    if not file.is_file():
        raise InputError(
            f"{path}: calibration: there is no {file}; name the file that `lerobot-calibrate` "
            "wrote, under ~/.cache/huggingface/lerobot/calibration/robots"
        )
    if not isinstance(filed := read_yaml(file), dict):
        raise InputError(f"{file}: has no entry for each joint; name a LeRobot calibration file")
    joints, entries = [], []
    for slot, joint in enumerate(profile.joints):
        if (name := joint.name or joint.joint) not in filed:
            cure = f"give what it calls {joint.joint}: {suggest(name, filed)}"
            raise InputError(f"{path}: joints[{slot}].name: {file.name} has no '{name}'; {cure}")
        entries.append(entry := Calibration.parse(filed[name], f"{file}: {name}"))
        middle = (entry.range_min + entry.range_max) / 2  # the zero of LeRobot's angles
        joints.append({"id": entry.id, "offset": middle} | joint.model_dump(exclude_none=True))
    filled = profile.model_dump() | {"joints": joints, "calibration": None}
    return HardwareProfile.parse(filled, str(path)), tuple(entries)
