"""A run folder: claimed by one process at a time, and never overwritten."""

import json
import platform
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import filelock

from hrl_abstraction import __version__
from hrl_abstraction.errors import InputError, telling_disk_faults
from hrl_abstraction.files import write_atomically
from hrl_abstraction.plugins import plugin_versions

FORMAT = 1
SETTINGS = "settings.json"
SUMMARY = "summary.json"
_LOCK = ".lock"
_LIBRARIES = ("numpy", "scipy", "mujoco", "gymnasium", "stable-baselines3", "torch", "casadi")


@contextmanager
def claim_run_folder(
    out: Path | None,
    name: str,
    settings: Mapping[str, Any],
    resume: bool = False,
    may_change: Collection[str] = (),
) -> Iterator[Path]:
    """Hold a folder for one run, with its settings and library versions recorded.

    Args:
        out: The folder, or None for a new `runs/<name>-<time>`.
        name: What is being run.
        settings: Everything that decides the result, as JSON data.
        resume: Continue the run in `out`, which must have the same settings.
        may_change: Settings that a resumed run may alter, such as its budget.
    """
    if resume and out is None:
        raise InputError("--resume needs the run to continue; name its folder with --out")
    try:
        folder = out or _new_folder(name)
        folder.mkdir(parents=True, exist_ok=True)
        _refuse_overwrite(folder, resume)
        lock = filelock.FileLock(folder / _LOCK, timeout=0)
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"{out}: another process is running here; choose another --out") from None
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}; choose another --out") from None
    try:
        _refuse_overwrite(folder, resume)  # again, now that no other run can slip in
        wanted = json.loads(json.dumps(settings))
        if (folder / SETTINGS).exists():
            _refuse_other_settings(folder, wanted, may_change)
        with telling_disk_faults():
            _write_json(folder / SETTINGS, {"settings": wanted, "versions": library_versions()})
            yield folder
    finally:
        lock.release()


def write_summary(folder: Path, summary: Mapping[str, Any]) -> None:
    """Write summary.json, leaving out the figures that do not apply (None)."""
    _write_json(folder / SUMMARY, {k: v for k, v in summary.items() if v is not None})


def read_summary(folder: Path) -> dict[str, Any]:
    """The figures of a finished run."""
    return _read_json(folder / SUMMARY)


def is_finished(folder: Path) -> bool:
    """Whether it has a whole summary, of a run that went to its end."""
    try:
        return not json.loads((folder / SUMMARY).read_bytes()).get("interrupted")
    except (OSError, ValueError, AttributeError):
        return False


def read_settings(folder: Path) -> dict[str, Any]:
    """The settings that a run was started with."""
    return dict(_read_json(folder / SETTINGS).get("settings", {}))


def _new_folder(name: str) -> Path:
    folder = Path("runs") / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    try:
        folder.mkdir(parents=True)
    except FileExistsError:
        folder = Path(tempfile.mkdtemp(prefix=f"{folder.name}-", dir=folder.parent))
    return folder


def _refuse_overwrite(folder: Path, resume: bool) -> None:
    is_run = (folder / SETTINGS).exists()
    if is_run and not resume:
        raise InputError(f"{folder}: already holds a run; choose another --out, or --resume it")
    if not is_run and any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise InputError(f"{folder}: holds other files; choose a new or empty folder for --out")


def _refuse_other_settings(
    folder: Path, wanted: dict[str, Any], may_change: Collection[str]
) -> None:
    stored = read_settings(folder)
    for key in sorted((stored.keys() | wanted.keys()) - set(may_change)):
        if stored.get(key) != wanted.get(key):
            raise InputError(
                f"{folder / SETTINGS}: {key} was {stored.get(key)!r:.80}, and is now "
                f"{wanted.get(key)!r:.80}; resume with the same settings or choose another --out"
            )


def library_versions() -> dict[str, str]:
    """This package's version, and those of what its results depend on."""
    libraries = {}
    for name in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):  # an extra
            libraries[name] = metadata.version(name)
    libraries |= plugin_versions()
    return {"hrl_abstraction": __version__, "python": platform.python_version(), **libraries}


def _write_json(path: Path, fields: Mapping[str, Any]) -> None:
    write_atomically(path, json.dumps({"format": FORMAT, **fields}, indent=2) + "\n")


def _read_json(path: Path) -> dict[str, Any]:
    try:
        fields = dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path}: cannot be read ({error}); is this a run folder?") from None
    if fields.get("format") != FORMAT:
        raise InputError(f"{path}: format {fields.get('format')} is not {FORMAT}; upgrade hrl")
    return fields
