"""The driver's side of recording: a journal, and a process that makes results from it."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Self

from diagnostic_msgs.msg import DiagnosticArray

from hrl_abstraction.experiments.live.journal import Journal, Moment
from hrl_abstraction.ros.feedback import ENDS, FEEDBACK
from hrl_abstraction.ros.messages import stamp_of
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.ros.scene import Scene
from hrl_abstraction.world.plant import ArmState

_PATIENCE = 15.0  # s for the last results, after which they are left to finish by themselves


class Recorder:
    """A period pays only for its line of the journal. Use it as a context manager.

    Args:
        about: The `driver` and what it `knows`, for reports.
        bag: Also write an MCAP bag.
        first: The first episode's number.
        ring: In a rehearsal, where the stand-in keeps its true motion.
    """

    def __init__(
        self,
        node: HrlNode,
        scene: Scene,
        run: Path,
        about: dict[str, str],
        bag: bool = False,
        first: int = 1,
        ring: Path | None = None,
    ) -> None:
        self._scene, self._is_awaited = scene, True
        self._journal = Journal(
            run,
            scene.scenario,
            about | {"scenario": scene.scenario.name},
            self._wake_archivist,
            first,
        )
        command = [sys.executable, "-m", "hrl_abstraction.ros.archivist", str(run), str(first)]
        command.append(str(ring or ""))
        # In a session of its own it outlives whatever ends this process, and then finishes.
        self._archivist = subprocess.Popen(
            command + ["bag"] * bag, stdin=subprocess.PIPE, bufsize=0, start_new_session=True
        )
        assert self._archivist.stdin is not None
        self._pipe = self._archivist.stdin
        os.set_blocking(self._pipe.fileno(), False)
        node.listen(DiagnosticArray, "feedback", self._hear_feedback, FEEDBACK.depth)

    def add(self, arm: ArmState) -> None:
        """Call it with each state."""
        scene = self._scene
        moment = Moment(arm, scene.order.number, scene.goal_line, scene.lines, self._is_awaited)
        self._journal.add(moment)

    def note_drive(self) -> None:
        """Call it as the arm gets its first command."""
        self._journal.note(driven=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._journal.close("the run's end")
        finally:
            self._pipe.close()
            try:
                self._archivist.wait(_PATIENCE)
            except subprocess.TimeoutExpired:
                print(
                    f"process {self._archivist.pid} is still writing the last results", flush=True
                )

    def _wake_archivist(self) -> None:
        with suppress(BrokenPipeError):  # the journals stay, for `hrl episodes`
            self._pipe.write(b".")

    def _hear_feedback(self, message: DiagnosticArray) -> None:
        for status in message.status:
            values = {"cause": ""} | {each.key: each.value for each in status.values}
            values.pop("goal", None)
            self._journal.note(stamp=stamp_of(message), state=status.message, **values)
            if stamp_of(message) == self._scene.order.stamp and status.message != "refused":
                self._is_awaited = status.message not in ENDS
