"""Which arm a profile reaches: the real one's topics or port, or a stand-in's in their place."""

import hashlib
import os
from pathlib import Path

import filelock
import platformdirs

from hrl_abstraction.hardware.profile import GripperProfile, HardwareProfile

_STAND_INS = "/emulated"  # the namespace of their topics


def wired(profile: HardwareProfile, path: Path) -> HardwareProfile:
    """The profile with the addresses to use. A rehearsal's have none of the real arm's left."""
    port = profile.port and os.path.abspath(path.parent / Path(profile.port).expanduser())
    if not profile.emulated:
        return profile.model_copy(update={"port": port})
    joints = tuple(
        joint.model_copy(update={"topic": joint.topic and _STAND_INS + joint.topic})
        for joint in profile.joints
    )
    addresses = {
        "port": port and str(_kept(port, ".port")),
        "states_topic": _STAND_INS + profile.states_topic,
        "commands_topic": _STAND_INS + profile.commands_topic,
    }
    gripper = profile.gripper and _rehearsed(profile.gripper)
    return profile.model_copy(update=addresses | {"joints": joints, "gripper": gripper})


def _rehearsed(gripper: GripperProfile) -> GripperProfile:
    """A stand-in serves no action, so it takes a forward controller's commands in place of one."""
    topics = {key: getattr(gripper, key) for key in ("topic", "states_topic")}
    changes = {key: topic and _STAND_INS + topic for key, topic in topics.items()}
    is_action = gripper.interface.endswith("gripper_command")
    return gripper.model_copy(update=changes | ({"interface": "ros2_control"} if is_action else {}))


def wire_of(profile: HardwareProfile) -> str:
    """What tells a `wired` profile's arm from any other on this computer."""
    if profile.bus.has_port:
        return str(profile.port)
    topic = min(profile.addresses) if profile.is_replay else profile.commands_topic
    return f"{topic} in domain {int(os.environ.get('ROS_DOMAIN_ID') or 0)}"


def file_for(profile: HardwareProfile, suffix: str) -> Path:
    """Where something is kept about an arm, whichever profile or namespace is used to reach it."""
    return _kept(wire_of(profile), suffix)


def writer_lock(profile: HardwareProfile) -> filelock.BaseFileLock:
    """Held by the one guard that may drive an arm."""
    return filelock.FileLock(file_for(profile, ".writer"), timeout=0)


def stand_in_lock(profile: HardwareProfile) -> filelock.BaseFileLock:
    """Held by the stand-in for as long as it runs."""
    return filelock.FileLock(file_for(profile, ".stand-in"), timeout=0)


def _kept(wire: str, suffix: str) -> Path:
    folder = platformdirs.user_state_path("hrl_abstraction", ensure_exists=True)
    return folder / (hashlib.sha256(wire.encode()).hexdigest()[:16] + suffix)
