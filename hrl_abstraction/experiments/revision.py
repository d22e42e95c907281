"""Go on with a finished run, whose result only a complete one that is no worse may replace.

The work is done on a copy, `.draft`. Renaming that to `.adopted` is the one step that decides.
Its files then move into the run folder, and if that is cut short the next revision finishes it.
"""

import logging
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from hrl_abstraction.errors import HrlError, InputError
from hrl_abstraction.experiments.run_folder import SETTINGS, SUMMARY, is_finished, read_summary
from hrl_abstraction.files import new_folder, read_files, write_files

Summary = dict[str, Any]
_DRAFT, _ADOPTED = ".draft", ".adopted"
_log = logging.getLogger(__name__)


def latest_state(run: Path) -> Path:
    """The folder whose files a resumed run goes on from."""
    return run / _DRAFT if (run / _DRAFT).exists() else run


def revise(
    run: Path,
    work: Callable[[Path], Summary],
    merit: Callable[[Mapping[str, Any]], tuple[float, ...]],
    result: str = SUMMARY,
) -> Summary:
    """Have `work` fill a claimed run folder, and return the summary that the folder ends up with.

    Args:
        merit: Of a summary; more is better.
        result: The file that shows that there is something to lose.
    """
    _move_into(run / _ADOPTED, run)
    if not (run / result).exists() and not (run / _DRAFT).exists():
        return work(run)
    draft, stored = run / _DRAFT, read_summary(run) if is_finished(run) else None
    if not draft.exists():
        with new_folder(draft) as copy:
            write_files(copy, {k: v for k, v in read_files(run).items() if _is_of_result(k)})
    try:
        summary = work(draft)
    except HrlError as error:
        if isinstance(error, InputError):  # the run may be repaired, and its copy would not be
            shutil.rmtree(draft)
        raise type(error)(str(error).replace(str(draft), str(run))) from None
    if summary.get("interrupted"):
        raise HrlError(f"{run}: stopped, so it keeps what it held; go on with --resume")
    if stored and merit(summary) < merit(stored):
        _log.warning("%s: the new result is worse, so the earlier one is kept", run)
        return stored
    _move_into(draft.rename(run / _ADOPTED), run)
    return summary


def _is_of_result(name: str) -> bool:
    return name != SETTINGS and not name.startswith(".")


def _move_into(source: Path, folder: Path) -> None:
    """The summary goes last, since it vouches for the rest."""
    if not source.exists():
        return
    for entry in sorted(source.iterdir(), key=lambda entry: entry.name == SUMMARY):
        if (folder / entry.name).is_dir():
            _move_into(entry, folder / entry.name)
        else:
            entry.replace(folder / entry.name)
    source.rmdir()
