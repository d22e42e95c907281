"""Find the finished runs that another version of the code left in a sweep.

A job's name changes with the code, so after an upgrade such a run is recognised by what it holds:
the job's command, options and layout. Runs of `retarget` and `physics` do not hold their layout,
and so are repeated.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.run_folder import read_settings, read_summary
from hrl_abstraction.files import write_atomically
from hrl_abstraction.sweeps.jobs import Job, pack_layout, resolve_options, unpacked
from hrl_abstraction.sweeps.names import run_stem
from hrl_abstraction.sweeps.suite import Suite
from hrl_abstraction.world.scenario import SAVED_SCENARIO

ORIGIN = "job.json"


def origin_of(job: Job) -> bytes:
    """What a run's own files do not say: the command and the code that made it."""
    return json.dumps({"command": job.command, "code": job.code}).encode()


def add_origins(runs: Path, suite: Suite) -> None:
    """Give the runs of release 0.1.0 their origin, from the suite that their sweep last ran."""
    for table in suite.tables:
        for method in table.methods:
            origin = json.dumps({"command": table.method(method)[0], "code": None})
            for layout in table.layouts:
                for folder in runs.glob(f"{run_stem(table.name, Path(layout).stem, method)}*"):
                    if not (folder / ORIGIN).exists():
                        write_atomically(folder / ORIGIN, origin)


def finished_runs(runs: Path, jobs: Sequence[Job]) -> dict[str, Path]:
    """By job name, its own run if that is there, or else the newest from another version."""
    by_stem = defaultdict(list)
    for folder in sorted(runs.glob("*/[!.]*"), key=lambda folder: -folder.stat().st_mtime):
        if _is_whole(folder):
            by_stem[folder.relative_to(runs).as_posix().rpartition("-")[0]].append(folder)
    found = {}
    for job in jobs:
        alike = by_stem[job.name.rpartition("-")[0]]
        if runs / job.name in alike:
            found[job.name] = runs / job.name
        elif earlier := next((folder for folder in alike if _stands_for(job, folder)), None):
            found[job.name] = earlier
    return found


def _is_whole(folder: Path) -> bool:
    try:
        return bool(read_summary(folder) and read_settings(folder))
    except InputError:
        return False


def _stands_for(job: Job, folder: Path) -> bool:
    try:
        origin, recorded = json.loads((folder / ORIGIN).read_bytes()), read_settings(folder)
        return (
            origin["code"] != job.code  # or else only other settings explain its other name
            and origin["command"] == job.command
            and _has_options(job, recorded)
            and _has_layout(job, folder, recorded)
        )
    except (OSError, ValueError, KeyError, InputError):  # what cannot be checked is run again
        return False


def _has_options(job: Job, recorded: Mapping[str, Any]) -> bool:
    wanted = dict(job.options)
    if job.command == "star":  # whose runs record these two as resolved
        wanted["boxes"] = wanted["boxes"] or recorded["tuning"]["starting_boxes"]
        wanted["max_steps"] = wanted["max_steps"] or recorded["tuning"]["max_steps"]
    known = {key: value for key, value in job.options.items() if key in recorded}
    if any(recorded[key] != wanted[key] for key in known):
        return False
    if job.command == "plan":  # which records only the options that it uses
        return True
    # An option that the other version lacked must be at its default.
    return resolve_options(job.command, job.path, job.files, known, job.name) == job.options


def _has_layout(job: Job, folder: Path, recorded: Mapping[str, Any]) -> bool:
    if job.command == "hierarchy":
        from hrl_abstraction.rooms.task import Task

        with unpacked(job.files):
            return Task.load(job.path) == Task.parse(recorded["definition"], job.name)
    if job.command == "star":
        from hrl_abstraction.mazes.point_maze import Layout

        if not job.files:  # the ant's tasks have no file
            return recorded["layout"] is None
        with unpacked(job.files):
            return Layout.load(job.path) == Layout.parse(recorded["layout"], job.name)
    names = (name.partition("/")[2] for name in job.files)
    stored = tuple((name, (folder / name).read_bytes()) for name in names)
    return _as_packed_now(stored) == list(job.files.values())


@cache
def _as_packed_now(files: tuple[tuple[str, bytes], ...]) -> list[bytes]:
    """A saved scenario's files as this version writes them."""
    with unpacked(dict(files)):
        return list(pack_layout("train", SAVED_SCENARIO, Path.cwd())[1].values())
