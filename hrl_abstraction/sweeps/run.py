"""Run a suite's unfinished jobs, keep each result as it comes, and report on all of them."""

import contextlib
import os
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field, PositiveInt

from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.run_folder import (
    SETTINGS,
    claim_run_folder,
    read_settings,
    write_summary,
)
from hrl_abstraction.files import Files, new_folder, write_atomically, write_files
from hrl_abstraction.interrupts import deferred_interrupts
from hrl_abstraction.options import Options, Seed
from hrl_abstraction.progress_bar import progress_bar
from hrl_abstraction.sweeps import earlier, figures, workers
from hrl_abstraction.sweeps.jobs import Job
from hrl_abstraction.sweeps.suite import Suite, load_suite
from hrl_abstraction.sweeps.tables import Results, Run, cells_csv, runs_csv

RUNS = "runs"
UNFINISHED = "unfinished"


class SweepSettings(Options):
    """The options of `hrl benchmark`."""

    suite: str
    """A shipped name such as quick, or a YAML file."""
    seeds: PositiveInt | None = None
    """How many, from --seed on."""
    workers: PositiveInt | None = None
    """By default one per core."""
    cluster: str | None = Field(default=None, title="ADDRESS")
    """A Dask scheduler to run on instead."""
    wait: float = Field(default=3600.0, gt=0, title="SECONDS")
    """How long a cluster may have no worker."""
    seed: Seed = 0


def run_suite(
    settings: SweepSettings, out: Path | None = None, resume: bool = False
) -> tuple[Path, dict[str, Any]]:
    """The sweep succeeds if every run finished, whether or not each learned its task."""
    suite, jobs = load_suite(settings.suite, settings.seeds, settings.seed)
    title, recorded = Path(settings.suite).stem, {"suite": suite.model_dump(mode="json")}
    last_suite = _last_suite(out) if out and resume else None
    with claim_run_folder(out, f"benchmark-{title}", recorded, resume, ("suite",)) as folder:
        began, crashes = time.perf_counter(), {}
        if last_suite:
            earlier.add_origins(folder / RUNS, last_suite)
        finished = earlier.finished_runs(folder / RUNS, jobs)
        pending = [job for job in jobs if job.name not in finished]
        if settings.cluster:
            outcomes = workers.run_on_cluster(pending, settings.cluster, settings.wait)
        else:
            pending = [_with_workplace(job, folder) for job in pending]
            outcomes = workers.run_locally(pending, settings.workers or _cores())
        bar = progress_bar(title, len(jobs), len(jobs) - len(pending), unit="run")
        with deferred_interrupts(), contextlib.closing(outcomes), bar:
            for job, outcome in outcomes:
                if outcome.crash:
                    crashes[job.name] = outcome.crash
                    bar.write(f"{job.name} crashed: {outcome.crash.strip().splitlines()[-1]}")
                else:
                    finished[job.name] = folder / RUNS / job.name
                    origin = {earlier.ORIGIN: earlier.origin_of(job)}
                    _keep(finished[job.name], {**outcome.files, **origin})
                    if job.workplace:
                        shutil.rmtree(job.workplace)
                bar.update()
        if len(finished) == len(jobs):
            shutil.rmtree(folder / UNFINISHED, ignore_errors=True)
        runs = [Run(job, finished[job.name]) for job in jobs if job.name in finished]
        summary = {
            "success": len(runs) == len(jobs),
            "runs": len(runs),
            "solved": sum(run.summary["success"] for run in runs),
            "crashed": len(crashes),
            "left_for_resume": len(jobs) - len(runs),
            "from_other_versions": sum(run.name != run.job.name for run in runs) or None,
            "seconds": time.perf_counter() - began,
            "crashes": crashes,
        }
        write_atomically(folder / "runs.csv", runs_csv(runs))
        write_summary(folder, summary)
        _write_report(folder, title, suite, runs, summary)  # last, as Ctrl-C may leave no time
    return folder, summary


def _last_suite(out: Path) -> Suite | None:
    stored = read_settings(out).get("suite") if (out / SETTINGS).exists() else None
    return Suite.parse(stored, str(out / SETTINGS)) if stored else None


def _with_workplace(job: Job, sweep: Path) -> Job:
    workplace = sweep.resolve() / UNFINISHED / job.name
    return replace(job, workplace=workplace) if job.command == "star" else job


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _keep(folder: Path, files: Files) -> None:
    shutil.rmtree(folder, ignore_errors=True)  # what is there has lost its summary or settings
    with new_folder(folder) as partial:
        write_files(partial, files)


def _write_report(
    folder: Path, title: str, suite: Suite, runs: Sequence[Run], summary: Mapping[str, Any]
) -> None:
    blocks, latex = [report.paragraph(report.summary_line(summary))], []
    if summary["crashes"]:
        blocks += [report.heading("Crashes"), report.paragraph("These are in no table below.")]
        blocks.append(report.facts(summary["crashes"]))
    if older := [[run.name] for run in runs if run.name != run.job.name]:
        note = (
            "Other versions of the code or its libraries made these, with the same options and "
            "layouts. They are in the tables below. To repeat one, delete its folder and resume."
        )
        blocks += [report.heading("Runs from other versions"), report.paragraph(note)]
        blocks.append(report.table(["folder"], older))
    all_results = [
        Results(t, [run for run in runs if run.job.table == t.name]) for t in suite.tables
    ]
    for results in (results for results in all_results if results.runs):
        blocks.append(report.heading(results.table.name))
        for sheet in results.sheets():
            blocks += [report.paragraph(sheet.title), report.table(sheet.header, sheet.rows)]
            latex.append(sheet.latex())
        if results.cells:
            blocks.append(
                report.picture(figures.curves_figure(results), "Over all layouts and seeds.")
            )
        if layouts := figures.layouts_figure(results):
            blocks.append(report.picture(layouts, "The layouts, from above."))
    if rooms := [run.folder for run in runs if run.job.command == "hierarchy"]:
        from hrl_abstraction.rooms.figures import comparison_blocks

        blocks += [report.heading("The paper's figures"), *comparison_blocks(rooms, folder)]
    write_atomically(folder / "results.csv", cells_csv(all_results))
    write_atomically(folder / "tables.tex", "\n".join(latex))
    report.write_report(folder / report.REPORT, f"Benchmark: {title}", blocks)
