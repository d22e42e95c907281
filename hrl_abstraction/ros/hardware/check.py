"""`hrl hardware check`: read the arm, and then move one joint at a time, slowly and not far."""

import os
import select
import sys
import time
from contextlib import suppress

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import HrlError, InterruptError
from hrl_abstraction.hardware.guard import Guard, Mode
from hrl_abstraction.hardware.paths import has_room
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.hardware.weighing import loads, weigh
from hrl_abstraction.interrupts import stop_requested
from hrl_abstraction.ros.hardware.connect import connect
from hrl_abstraction.ros.hardware.joint_topics import start_pose_text
from hrl_abstraction.ros.hardware.remote import clearing
from hrl_abstraction.ros.hardware.turn import turn
from hrl_abstraction.ros.runtime import HrlNode, tool_node
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.plant import ArmState

NUDGE = 0.15  # rad
_ANSWER_SECONDS = 600.0
_DIRECTIONS = (
    ("towards -x", "towards +x"),
    ("towards -y", "towards +y"),
    ("down", "up"),
)


class _JointCheck:
    """The guard keeps running while the user thinks."""

    def __init__(self, node: HrlNode, setup: Setup, guard: Guard) -> None:
        self._node, self._setup, self._guard = node, setup, guard

    @property
    def pose(self) -> Floats:
        assert self._guard.arm is not None
        return self._guard.arm.positions

    def agrees(self, question: str) -> bool:
        """Anything but a yes is a no, and so is the end of the input."""
        print(f"{question} [y/N] ", end="", flush=True)
        answer, deadline = b"", time.monotonic() + _ANSWER_SECONDS
        while time.monotonic() < deadline and not answer.endswith(b"\n"):
            self._turn()
            if select.select([sys.stdin], [], [], 0)[0]:
                answer += os.read(sys.stdin.fileno(), 1) or b"\n"
        return answer.strip().lower() in (b"y", b"yes")

    def try_gravity(self) -> str | None:
        """Returns what is wrong with `driver_adds_gravity`, or why it was left untried."""
        setup, home = self._setup, self.pose
        where, said = f"{setup.path}: driver_adds_gravity", setup.profile.driver_adds_gravity
        if said is None or setup.profile.is_by_current or (weights := loads(setup, home)) is None:
            return None
        joint = int(weights.argmax())
        if not weights.any() or (away := self._nudged(home, joint)) is None:
            return (
                f"{where}: cannot be tried in this pose; have the arm reach out, with room to move"
            )
        name = setup.robot.joint_names[joint]
        if not self.agrees(f"{name}: weigh the arm on it? It may rise or sink a little."):
            return f"{where}: not tried"
        if self._has_left(home):
            return self.try_gravity()
        if weigh(setup, self._guard, np.array([home, away]), self._turn) == said:
            return None
        # Once the check ends, the safe action and the watchdog go by the profile again.
        with suppress(HrlError):  # switching it off stops its states
            self.agrees("the profile is wrong about gravity; is the arm supported or switched off?")
        found = "adds none; give false" if said else "holds the arm's weight itself; give true"
        return f"{where}: is {str(said).lower()}, and the driver {found}"

    def try_joint(self, joint: int) -> str | None:
        """Move it out and back. Returns what is wrong or left untried, if anything."""
        setup, home = self._setup, self.pose
        name, slot = setup.robot.joint_names[joint], setup.slots[joint]
        away = self._nudged(home, joint)
        if away is None:
            return f"{name}: no room to move, by the model; check the offsets, or change the pose"
        expected = _expected_motion(setup, home, away, joint)
        if not self.agrees(f"{name}: move it by {away[joint] - home[joint]:+.2f}, {expected}?"):
            return f"{name}: not tried"
        if self._has_left(home):
            return self.try_joint(joint)
        self._move(np.array([home, away]))
        is_right = self.agrees(f"{name}: did that joint alone move, {expected}?")
        self._move(np.array([away, home]))
        cure = "flip its sign if it went the other way, or correct which joint it names"
        return None if is_right else f"{setup.path}: joints[{slot}]: {name} moved wrongly; {cure}"

    def _has_left(self, pose: Floats) -> bool:
        """An arm that is not yet driven can sink, or be lifted, while a question waits."""
        has_left = (np.abs(self.pose - pose) > NUDGE / 3 * self._setup.robot.radian).any()
        if has_left:
            print("the arm has moved meanwhile; hold it still")
        return bool(has_left)

    def _nudged(self, pose: Floats, joint: int) -> Floats | None:
        setup = self._setup
        for direction in (1, -1):
            away = pose + direction * NUDGE * setup.robot.radian * np.eye(len(pose))[joint]
            is_inside = ((setup.lower <= away) & (away <= setup.upper)).all()
            if is_inside and has_room(setup.scenario.collider, np.array([pose, away]), 0.02):
                return away
        return None

    def _move(self, path: Floats) -> None:
        self._guard.move_along(path)
        while self._guard.mode != Mode.HOLDING:
            self._turn()

    def _turn(self) -> ArmState | None:
        state = turn(self._node, self._guard)
        if stop_requested.is_set():
            raise InterruptError("interrupted")
        if self._guard.mode == Mode.STOPPED:
            raise HrlError(f"the arm is stopped: {self._guard.reason}; {clearing(self._setup)}")
        return state


def check_hardware(setup: Setup, move: bool) -> int:
    """Run the preflight check, show the readings and, if asked, try each joint."""
    with tool_node("hrl_check") as node, connect(node, setup) as guard:
        check = _JointCheck(node, setup, guard)
        print("preflight passed")
        if setup.profile.is_replay:
            print(f"this arm reports nothing; its start pose is {start_pose_text(setup)}")
            move = move and check.agrees("is it in that pose?")
            faults = []
        else:
            faults = _show_readings(setup, check.pose)
        if move and not faults and (fault := check.try_gravity()):
            faults = [fault]
        if move and not faults:
            faults = list(filter(None, map(check.try_joint, range(setup.robot.joint_count))))
    if faults:
        raise HrlError("\n".join(faults))
    print("every joint moves as the model says" if move else "nothing was moved")
    return 0


def _show_readings(setup: Setup, pose: Floats) -> list[str]:
    """Returns a fault for each joint that reads outside its limits."""
    faults, readings = [], setup.readings_at(pose)
    for joint, (name, slot) in enumerate(zip(setup.robot.joint_names, setup.slots, strict=True)):
        print(
            f"{name}: reads {readings[slot]:.4g} ({setup.profile.unit}), so is at {pose[joint]:.3f}"
        )
        if not setup.lower[joint] <= pose[joint] <= setup.upper[joint]:
            faults.append(
                f"{setup.path}: joints[{slot}]: {name} is outside its limits; "
                "correct its offset, or move it by hand"
            )
    tip = ", ".join(f"{value:.3f}" for value in setup.scenario.tips(pose[None])[0])
    print(f"the tip should be at ({tip}) m")
    return faults


def _expected_motion(setup: Setup, before: Floats, after: Floats, joint: int) -> str:
    """In words that a user can check by eye, in the frame of the URDF's root."""
    kinematics = kinematics_of(setup.robot)
    shift = np.diff(kinematics.tips(np.array([before, after])), axis=0)[0]
    axis = int(np.abs(shift).argmax())
    if abs(shift[axis]) > 0.005:
        direction = _DIRECTIONS[axis][int(shift[axis] > 0)]
        return f"taking the tip {100 * abs(shift[axis]):.0f} cm {direction}"
    frame = kinematics.frames(before[None])[0, 1 + setup.robot.coupling.driven[joint]]
    spin = frame[:, 2] * (after - before)[joint]
    axis = int(np.abs(spin).argmax())
    sense = "counter-clockwise" if spin[axis] > 0 else "clockwise"
    return f"turning {sense} as seen from {('+x', '+y', 'above')[axis]}"
