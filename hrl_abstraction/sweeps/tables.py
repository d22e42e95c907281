"""A sweep's results as tables, for its report and as CSV and LaTeX."""

import csv
import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hrl_abstraction.experiments.report import readable
from hrl_abstraction.sweeps.jobs import Job
from hrl_abstraction.sweeps.scores import (
    Cell,
    published_mean,
    published_rows,
    score_interval,
)
from hrl_abstraction.sweeps.suite import Table

_LEARNS = ("train", "retarget", "launch", "hierarchy", "star")
_ACTIVITIES = ("planning", "physics", "observation", "inference", "updates", "tests", "other")
_FIGURES = ("seconds", "training_seconds", "mean_error", "energy", "energy_ratio", "clearance")
_RUN_COLUMNS = ("success", "steps_to_success", "env_steps", "seconds", "mean_error", "energy")


@dataclass(frozen=True)
class Run:
    """A finished job."""

    job: Job
    folder: Path
    summary: dict[str, Any]
    budget: int

    @property
    def name(self) -> str:
        """Its folder among the sweep's runs: the job's name, unless another version made it."""
        return "/".join(self.folder.parts[-2:])

    @property
    def steps_to_success(self) -> float:
        """NaN for a run that did not succeed."""
        return float(
            self.summary.get("steps_to_success", np.nan) if self.summary["success"] else np.nan
        )

    @property
    def seconds_to_success(self) -> float:
        """A run that did not succeed counts with all the time that it took."""
        return float(self.summary.get("seconds_to_success", self.summary["seconds"]))


@dataclass(frozen=True)
class Sheet:
    """A table to print."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def latex(self) -> str:
        """A `tabular`, which needs the booktabs package."""
        lines = [
            " & ".join(readable(cell) for cell in row).replace("_", r"\_").replace("%", r"\%")
            + r" \\"
            for row in (self.header, *self.rows)
        ]
        begin = rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}"
        body = [r"\toprule", lines[0], r"\midrule", *lines[1:], r"\bottomrule"]
        return "\n".join([f"% {self.title}", begin, *body, r"\end{tabular}", ""])


@dataclass(frozen=True)
class Results:
    """The finished runs of one table of a suite."""

    table: Table
    runs: Sequence[Run]

    @cached_property
    def by_method(self) -> dict[str, list[Run]]:
        grouped = {m: [run for run in self.runs if run.job.method == m] for m in self.table.methods}
        return {method: runs for method, runs in grouped.items() if runs}

    @cached_property
    def cells(self) -> dict[tuple[str, str], Cell]:
        """By layout and method."""
        grouped: dict[tuple[str, str], list[Run]] = {}
        for run in self.runs:
            if run.job.command in _LEARNS:
                grouped.setdefault((run.job.layout, run.job.method), []).append(run)
        return {
            key: Cell(np.array([run.steps_to_success for run in runs]), max(r.budget for r in runs))
            for key, runs in grouped.items()
        }

    def sheets(self) -> list[Sheet]:
        """The paper's two tables, the means with their intervals, and where the time went."""
        if not self.cells:
            return self._motions()
        sheets = [
            self._by_layout("success rate, mean (deviation) of thousands of steps", _as_in_paper),
            self._by_layout("overall score", lambda cell: f"{cell.score:.3f}"),
            self._means(),
            self._speed(),
        ]
        return sheets + ([self._published()] if self.table.published else [])

    def _by_layout(self, title: str, show: Callable[[Cell], str]) -> Sheet:
        layouts = dict.fromkeys(layout for layout, _ in self.cells)
        methods = [m for m in self.by_method if self._cells_of(m)]
        rows = [
            [
                layout,
                *(
                    show(self.cells[layout, m]) if (layout, m) in self.cells else None
                    for m in methods
                ),
            ]
            for layout in layouts
        ]
        return Sheet(f"{self.table.name}: {title}", ["layout", *methods], rows)

    def _means(self) -> Sheet:
        rows = []
        for method in filter(self._cells_of, self.by_method):
            cells = self._cells_of(method)
            pooled = Cell(np.concatenate([cell.steps for cell in cells]), cells[0].budget)
            median = np.median(np.nan_to_num(pooled.steps, nan=np.inf))
            row: list[object] = [
                method,
                f"{len(pooled.solved)} of {len(pooled.steps)}",
                _with_interval(pooled.success_rate, pooled.success_interval()),
                round(median) if np.isfinite(median) else None,
                _with_interval(
                    float(np.mean([cell.score for cell in cells])), score_interval(cells)
                ),
            ]
            columns = ("success_rate", "overall_score") if self.table.published else ()
            rows.append([*row, *(published_mean(self.table.published, method, c) for c in columns)])
        header = ["method", "solved", "success rate", "median steps", "mean overall score"]
        header += ["paper's rate", "paper's score"] if self.table.published else []
        return Sheet(f"{self.table.name}: means, with 95% intervals over seeds", header, rows)

    def _speed(self) -> Sheet:
        rows = []
        for method, runs in self.by_method.items():
            seconds = sum(run.summary["seconds"] for run in runs)
            spent = [run.summary.get("seconds_in", {}) for run in runs]
            learning = seconds - sum(split.get("planning", 0) for split in spent)
            rate = sum(run.summary.get("env_steps", 0) for run in runs) / learning
            shares = [sum(split.get(name, 0) for split in spent) / seconds for name in _ACTIVITIES]
            to_success = float(np.median([run.seconds_to_success for run in runs]))
            has_split = [f"{share:.0%}" if any(shares) else None for share in shares]
            rows.append(
                [method, to_success if self._cells_of(method) else None, round(rate), *has_split]
            )
        header = ["method", "median s to success", "steps a second", *_ACTIVITIES]
        return Sheet(f"{self.table.name}: speed", header, rows)

    def _motions(self) -> list[Sheet]:
        """For runs that do not learn: their own figures, by layout and over all layouts."""
        found = [(run.job.layout, *each) for run in self.runs for each in _contestants(run)]
        shown = [key for key in _FIGURES if any(key in figures for _, _, figures in found)]

        def row(chosen: Sequence[Mapping[str, Any]]) -> list[object]:
            solved = [figures for figures in chosen if figures["success"]]
            columns = ([f[key] for f in solved if f.get(key) is not None] for key in shown)
            medians = [float(np.median(column)) if column else None for column in columns]
            return [f"{len(solved)} of {len(chosen)}", *medians]

        methods = dict.fromkeys(method for _, method, _ in found)
        pairs = dict.fromkeys(each[:2] for each in found)
        overall = [[m, *row([f for _, method, f in found if method == m])] for m in methods]
        each = [[*pair, *row([f for *key, f in found if tuple(key) == pair])] for pair in pairs]
        title, header = (
            f"{self.table.name}: medians of the solved runs",
            ["method", "solved", *shown],
        )
        return [
            Sheet(title, header, overall),
            Sheet(f"{title}, by layout", ["layout", *header], each),
        ]

    def _published(self) -> Sheet:
        by_layout: dict[str, list[str]] = {}
        for row in published_rows():
            if row["robot"] == self.table.published:
                mean, deviation = (float(row[key]) / 1000 for key in ("mean_steps", "deviation"))
                rate, score = float(row["success_rate"]), row["overall_score"]
                text = f"{rate:.2f}, {mean:.1f} ({deviation:.1f}), {score}"
                by_layout.setdefault(row["layout"], []).append(text)
        title = f"{self.table.name} as published, on the authors' layouts: rate, steps, score"
        rows = [[layout, *texts] for layout, texts in by_layout.items()]
        return Sheet(title, ["layout", "distance", "rs", "rhv", "rhd"], rows)

    def _cells_of(self, method: str) -> list[Cell]:
        return [cell for (_, name), cell in self.cells.items() if name == method]


def _contestants(run: Run) -> list[tuple[str, Mapping[str, Any]]]:
    """A run's method and figures; for a comparison, those of each method in it."""
    if run.job.command != "compare":
        return [(run.job.method, run.summary)]
    methods = run.summary["methods"]
    policy = methods["policy"] | {"energy_ratio": run.summary.get("energy_ratio")}
    return [(f"{run.job.method}: {name}", f) for name, f in (methods | {"policy": policy}).items()]


def runs_csv(runs: Sequence[Run]) -> str:
    """A row per finished run."""
    rows = [
        [
            r.job.table,
            r.job.layout,
            r.job.method,
            r.job.seed,
            *map(r.summary.get, _RUN_COLUMNS),
            r.name,
        ]
        for r in runs
    ]
    return _csv(["table", "layout", "method", "seed", *_RUN_COLUMNS, "folder"], rows)


def cells_csv(all_results: Sequence[Results]) -> str:
    """A row per layout and method."""
    rows = [
        [
            *(
                results.table.name,
                *key,
                len(cell.steps),
                cell.success_rate,
                *cell.success_interval(),
            ),
            *(cell.mean_steps, cell.deviation, cell.score, *score_interval([cell])),
        ]
        for results in all_results
        for key, cell in results.cells.items()
    ]
    header = ["table", "layout", "method", "runs", "success_rate", "success_low", "success_high"]
    return _csv(
        [*header, "mean_steps", "deviation", "overall_score", "score_low", "score_high"], rows
    )


def _csv(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()


def _as_in_paper(cell: Cell) -> str:
    if cell.mean_steps is None or cell.deviation is None:
        return "0.00"
    return f"{cell.success_rate:.2f}, {cell.mean_steps / 1000:.1f} ({cell.deviation / 1000:.1f})"


def _with_interval(value: float, interval: tuple[float, float]) -> str:
    return f"{value:.3f} ({interval[0]:.3f} to {interval[1]:.3f})"
