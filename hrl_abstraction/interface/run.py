"""A run folder as an object."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.report import REPORT, summary_line
from hrl_abstraction.experiments.run_folder import SETTINGS, SUMMARY, read_settings, read_summary

if TYPE_CHECKING:  # each takes a second to import, and a summary needs none
    from hrl_abstraction.abstraction.value_map import ValueMap
    from hrl_abstraction.control.pilots import Pilot
    from hrl_abstraction.control.policy import Policy
    from hrl_abstraction.world.scenario import Scenario
    from hrl_abstraction.world.trajectory import Trajectory


@dataclass(frozen=True, eq=False, repr=False)
class Run(os.PathLike[str]):
    """What a command left. It serves wherever the path of its folder does.

    Each part is read when first asked for. One that this kind of run lacks raises an InputError.

    Attributes:
        summary: The figures of summary.json. Those that do not apply are left out.
    """

    folder: Path
    summary: Mapping[str, Any]

    @property
    def success(self) -> bool:
        return bool(self.summary.get("success"))

    @property
    def failure(self) -> str | None:
        """Why it did not succeed, in words."""
        return self.summary.get("failure")

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that decided the result, with the defaults filled in."""
        return read_settings(self.folder)

    @cached_property
    def scenario(self) -> "Scenario":
        from hrl_abstraction.world.scenario import SAVED_SCENARIO, load_scenario

        return load_scenario(self._file(SAVED_SCENARIO))

    @cached_property
    def trajectory(self) -> "Trajectory":
        """The motion that was scored."""
        from hrl_abstraction.world.trajectory import TRAJECTORY_FILE, read_trajectory

        return read_trajectory(self._file(TRAJECTORY_FILE), self.scenario)

    @cached_property
    def value_map(self) -> "ValueMap":
        from hrl_abstraction.abstraction.value_map import VALUE_MAP_FILE, load_value_map

        return load_value_map(self._file(VALUE_MAP_FILE))

    @cached_property
    def policy(self) -> "Policy | Pilot":
        """What was trained or adapted."""
        from hrl_abstraction.interface.arms import load_policy

        return load_policy(self.folder)

    @property
    def report(self) -> Path:
        """A page that opens offline."""
        return self._file(REPORT)

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"<Run {self.folder}: {summary_line(self.summary)}>"

    def _repr_html_(self) -> str | None:
        """A notebook shows the report, in a frame from which it cannot reach the notebook."""
        if not (self.folder / REPORT).is_file():
            return None
        page = escape(self.report.read_text("utf-8", "replace"))
        return (
            f'<iframe sandbox="allow-scripts" width="100%" height="720" srcdoc="{page}"></iframe>'
        )

    def _file(self, name: str) -> Path:
        if not (self.folder / name).is_file():
            cause = self.failure or "this run wrote none"
            raise InputError(f"{self.folder / name}: missing ({cause})")
        return self.folder / name


def load_run(folder: str | os.PathLike[str]) -> Run:
    """Open a finished run of any command. Nothing in it is executed."""
    path = Path(folder).expanduser()
    if (path / SETTINGS).is_file() and not (path / SUMMARY).exists():
        raise InputError(f"{path}: has no {SUMMARY}, so it never finished; resume or repeat it")
    return Run(path.absolute(), {k: v for k, v in read_summary(path).items() if k != "format"})
