"""A sweep's results as tables, for its report and as CSV and LaTeX."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from hrl_abstraction.experiments.report import readable
from hrl_abstraction.experiments.run_folder import read_settings, read_summary
from hrl_abstraction.sweeps.jobs import Job
from hrl_abstraction.sweeps.names import in_csv, in_latex
from hrl_abstraction.sweeps.scores import Cell, published_mean, published_rows, score_interval
from hrl_abstraction.sweeps.suite import Table

_LEARNS = ("train", "retarget", "launch", "hierarchy", "star")
_ACTIVITIES = ("planning", "physics", "observation", "inference", "updates", "tests", "other")
_FIGURES = ("seconds", "training_seconds", "mean_error", "energy", "energy_ratio", "clearance")
_RUN_COLUMNS = (
    "success",
    "steps_to_success",
    "env_steps",
    "seconds",
    "mean_error",
    "energy",
    "robot_seconds_to_success",
    "robot_seconds",
)


@dataclass(frozen=True)
class Run:
    """A finished job."""

    job: Job
    folder: Path

    @cached_property
    def summary(self) -> dict[str, Any]:
        return read_summary(self.folder)

    @property
    def budget(self) -> int:
        return read_settings(self.folder).get("max_steps") or self.summary.get("env_steps", 1)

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
    def robot_seconds_to_success(self) -> float:
        """Infinite for a run that did not succeed, and NaN for one that has no such count."""
        has_failed = not self.summary["success"]
        return np.inf if has_failed else self.summary.get("robot_seconds_to_success", np.nan)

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
            " & ".join(in_latex(readable(cell)) for cell in row) + r" \\"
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
        grouped = _grouped(self.runs, "method")
        return {method: grouped[method] for method in self.table.methods if method in grouped}

    @cached_property
    def cells(self) -> dict[str, dict[str, Cell]]:
        """By method and then layout, for the methods that learn."""
        return {
            method: {layout: _cell(own) for layout, own in _grouped(runs, "layout").items()}
            for method, runs in self.by_method.items()
            if runs[0].job.command in _LEARNS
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
        if all("success_rate_at_last_step" in run.summary for run in self.runs):
            sheets.insert(0, self._last_agents())
        return sheets + ([self._published()] if self.table.published else [])

    def _by_layout(self, title: str, show: Callable[[Cell], str]) -> Sheet:
        rows = [
            [layout, *(show(own[layout]) if layout in own else None for own in self.cells.values())]
            for layout in _grouped(self.runs, "layout")
        ]
        return Sheet(f"{self.table.name}: {title}", ["layout", *self.cells], rows)

    def _last_agents(self) -> Sheet:
        """For runs of `star`, whose published figures are shares of test episodes."""
        keys = (
            "success_rate",
            "success_rate_at_last_step",
            "counted_steps",
            "regions",
            "reachability_cuts",
        )
        rows = [
            [layout, method, len(own), *(fmean(run.summary[key] for run in own) for key in keys)]
            for layout, runs in _grouped(self.runs, "layout").items()
            for method, own in _grouped(runs, "method").items()
        ]
        header = ["layout", "method", "seeds", "at any step", "at the last", "steps counted"]
        title = f"{self.table.name}: success of the last agent, and other means over seeds"
        return Sheet(title, [*header, "boxes", "cuts by reachability"], rows)

    def _means(self) -> Sheet:
        rows = []
        for method, by_layout in self.cells.items():
            cells, pooled = list(by_layout.values()), _cell(self.by_method[method])
            median = np.median(np.nan_to_num(pooled.steps, nan=np.inf))
            moved = np.median([run.robot_seconds_to_success for run in self.by_method[method]])
            row: list[object] = [
                method,
                f"{len(pooled.solved)} of {len(pooled.steps)}",
                _with_interval(pooled.success_rate, pooled.success_interval()),
                round(moved) if np.isfinite(moved) else None,
                round(median) if np.isfinite(median) else None,
                _with_interval(
                    float(np.mean([cell.score for cell in cells])), score_interval(cells)
                ),
            ]
            columns = ("success_rate", "overall_score") if self.table.published else ()
            rows.append([*row, *(published_mean(self.table.published, method, c) for c in columns)])
        header = ["method", "solved", "success rate", "median robot seconds", "median steps"]
        header += ["mean overall score"]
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
                [method, to_success if method in self.cells else None, round(rate), *has_split]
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


def _grouped(runs: Sequence[Run], by: str) -> dict[str, list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[getattr(run.job, by)].append(run)
    return groups


def _cell(runs: Sequence[Run]) -> Cell:
    return Cell(np.array([run.steps_to_success for run in runs]), max(run.budget for run in runs))


def _contestants(run: Run) -> list[tuple[str, Mapping[str, Any]]]:
    """A run's method and figures; for a comparison, those of each method in it."""
    if run.job.command != "compare":
        return [(run.job.method, run.summary)]
    methods = run.summary["methods"]
    policy = methods["policy"] | {"energy_ratio": run.summary.get("energy_ratio")}
    return [(f"{run.job.method}: {name}", f) for name, f in (methods | {"policy": policy}).items()]


def runs_csv(runs: Sequence[Run]) -> str:
    """A row per finished run."""
    labels = ("table", "layout", "method", "seed")
    rows = [[*attrgetter(*labels)(r.job), *map(r.summary.get, _RUN_COLUMNS), r.name] for r in runs]
    return _csv([*labels, *_RUN_COLUMNS, "folder"], rows)


def cells_csv(all_results: Sequence[Results]) -> str:
    """A row per layout and method."""
    rows = [
        [results.table.name, layout, method, len(cell.steps), *_figures_of(cell)]
        for results in all_results
        for layout in _grouped(results.runs, "layout")
        for method, cells in results.cells.items()
        if (cell := cells.get(layout))
    ]
    rates = ("success_rate", "success_low", "success_high")
    scores = ("mean_steps", "deviation", "overall_score", "score_low", "score_high")
    return _csv(["table", "layout", "method", "runs", *rates, *scores], rows)


def _figures_of(cell: Cell) -> list[float | None]:
    rates = cell.success_rate, *cell.success_interval()
    return [*rates, cell.mean_steps, cell.deviation, cell.score, *score_interval([cell])]


def _csv(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(in_csv, row) for row in (header, *rows))
    return text.getvalue()


def _as_in_paper(cell: Cell) -> str:
    if cell.mean_steps is None or cell.deviation is None:
        return "0.00"
    return f"{cell.success_rate:.2f}, {cell.mean_steps / 1000:.1f} ({cell.deviation / 1000:.1f})"


def _with_interval(value: float, interval: tuple[float, float]) -> str:
    return f"{value:.3f} ({interval[0]:.3f} to {interval[1]:.3f})"
