"""A job carries its input files, and brings back its run folder: workers need no shared disk."""

import contextlib
import hashlib
import json
import tempfile
import threading
import traceback
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

import hrl_abstraction
from hrl_abstraction.errors import HrlError, InputError
from hrl_abstraction.experiments.reach.plan import run_plan
from hrl_abstraction.experiments.reach.retarget import run_second_target
from hrl_abstraction.experiments.reach.speed import run_bare_physics, run_over_ros
from hrl_abstraction.experiments.reach.train import run_training
from hrl_abstraction.experiments.run_folder import library_versions
from hrl_abstraction.extras import require
from hrl_abstraction.files import Files, locate, read_files, write_files
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.mazes.tasks import ANT_TASKS
from hrl_abstraction.schema import read_yaml
from hrl_abstraction.sweeps.names import run_stem
from hrl_abstraction.trajopt.settings import OptimizeSettings
from hrl_abstraction.world.scenario import SAVED_SCENARIO, load_scenario

Command = Literal[
    "train", "retarget", "launch", "plan", "physics", "optimize", "compare", "hierarchy", "star"
]
_DECIDING_CODE = (
    "geometry",
    "world",
    "abstraction",
    "control",
    "envs",
    "learning",
    "trajopt",
    "rooms",
    "mazes",
)
_ONE_AT_A_TIME = threading.Lock()  # learners seed global generators, and jobs change directory


@cache
def code_digest() -> str:
    """Changes with the code and the libraries that results depend on."""
    package = Path(hrl_abstraction.__file__).parent
    digest = hashlib.sha256(json.dumps(library_versions() | {"python": None}).encode())
    for file in sorted(f for folder in _DECIDING_CODE for f in (package / folder).rglob("*.py")):
        digest.update(file.read_bytes())
    return digest.hexdigest()


@dataclass(frozen=True)
class Job:
    """One run. `path` names its layout among `files`.

    A run of `star` can take hours. Given a `workplace` that outlasts its worker, it resumes there.
    """

    table: str
    layout: str
    method: str
    seed: int
    command: Command
    options: dict[str, Any]
    path: str
    files: Files
    draws_report: bool
    code: str = field(default_factory=code_digest)
    workplace: Path | None = None

    @cached_property
    def name(self) -> str:
        """Its folder. The end is a hash of all that decides the result, the code included."""
        digest = hashlib.sha256(json.dumps([self.command, self.options, self.code]).encode())
        for content in self.files.values():
            digest.update(content)
        stem = run_stem(self.table, self.layout, self.method)
        return f"{stem}{self.seed}-{digest.hexdigest()[:8]}"


@dataclass(frozen=True)
class Outcome:
    """A finished run's files, or why it crashed."""

    files: Files = field(default_factory=dict)
    crash: str | None = None


def pack_layout(command: Command, layout: str, base: Path) -> tuple[str, Files]:
    """The files that a layout consists of, and the path among them to give the command."""
    if command == "star" and layout.lower() in ANT_TASKS:
        return layout, {}
    if command in ("hierarchy", "star"):
        path = locate(layout, "config/mazes" if command == "star" else "config/tasks", base=base)
        read_yaml(path)  # which refuses one that is too large
        return path.name, {path.name: path.read_bytes()}
    scenario = load_scenario(locate(layout, "config/scenarios", base=base))
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, scenario.name)).mkdir()
        scenario.save(folder)
        return f"{scenario.name}/{SAVED_SCENARIO}", read_files(Path(scratch))


def resolve_options(
    command: Command, path: str, files: Files, given: Mapping[str, Any], source: str
) -> dict[str, Any]:
    """Check a method's options on a layout, and return them as plain data."""
    if "seed" in given:
        raise InputError(f"{source}: seed: the suite sets it; use seeds")
    with unpacked(files):
        return _settings(command, path, given, source).model_dump(mode="json", exclude={"seed"})


def run_job(job: Job) -> Outcome:
    """Run a job in this process. Whatever goes wrong is returned as a crash."""
    try:
        if job.code != code_digest():
            raise HrlError(
                "this worker has other versions of the code or libraries; install the same"
            )
        with unpacked(job.files), tempfile.TemporaryDirectory() as scratch:
            out = job.workplace or Path(scratch)
            _run(job, out)
            return Outcome(read_files(out))
    except HrlError as error:
        return Outcome(crash=str(error))
    except Exception:
        return Outcome(crash=traceback.format_exc())


@contextlib.contextmanager
def unpacked(files: Files) -> Iterator[None]:
    """Work in a temporary folder that holds these files."""
    with _ONE_AT_A_TIME, tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        write_files(Path(), files)
        yield


def _settings(command: Command, path: str, options: Mapping[str, Any], source: str) -> Any:
    if command == "hierarchy":
        from hrl_abstraction.rooms.chain import HierarchySettings
        from hrl_abstraction.rooms.task import Task

        Task.load(path)
        return HierarchySettings.parse({**options, "task": path}, source)
    if command == "star":
        from hrl_abstraction.mazes.settings import StarSettings

        settings = StarSettings.parse({**options, "maze": path}, source)
        settings.read_layout()
        return settings
    if command in ("optimize", "compare"):
        require("casadi")
    if command == "optimize":  # which involves no chance
        return OptimizeSettings.parse({k: v for k, v in options.items() if k != "seed"}, source)
    return TrainSettings.parse(dict(options), source).resolved(load_scenario(path).robot)


def _run(job: Job, out: Path) -> None:
    settings = _settings(job.command, job.path, job.options | {"seed": job.seed}, job.name)
    match job.command:
        case "train":
            run_training(load_scenario(job.path), settings, out, quiet=True, draws=job.draws_report)
        case "retarget":
            run_second_target(load_scenario(job.path), settings, out)
        case "launch":
            run_over_ros(job.path, settings, out)
        case "plan":
            run_plan(load_scenario(job.path), settings, out)
        case "optimize":
            from hrl_abstraction.experiments.reach.optimize import run_optimization

            run_optimization(load_scenario(job.path), settings, out, job.draws_report)
        case "compare":
            from hrl_abstraction.experiments.reach.compare import CompareSettings, run_comparison

            comparing = CompareSettings.among(dict(settings))
            run_comparison(load_scenario(job.path), comparing, out, quiet=True)
        case "physics":
            run_bare_physics(load_scenario(job.path), out)
        case "hierarchy":
            from hrl_abstraction.rooms.run import run_hierarchy

            run_hierarchy(settings, out)
        case "star":
            from hrl_abstraction.mazes.run import run_star

            run_star(settings, out, resume=True)
