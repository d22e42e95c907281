"""Figures 2, 3 and 5 of Cipollone et al. (2025), drawn from finished runs."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from hrl_abstraction.arrays import Floats
from hrl_abstraction.experiments import report
from hrl_abstraction.rooms import claims
from hrl_abstraction.rooms.arms import Arm, Method, read_arms
from hrl_abstraction.rooms.claims import judge_claims, steps_to_converge

_STYLES = {  # label, colour and dashes; the dashes tell lines apart without colour
    claims.ROOMS4: ("Algorithm 1", "tab:green", "-"),
    claims.ROOMS4_PLAIN: ("Q-learning", "tab:blue", "--"),
    claims.ROOMS4_DELAYED: ("Delayed Q-learning", "tab:orange", "-."),
    claims.ROOMS8: ("Algorithm 1", "tab:green", "-"),
    claims.ROOMS8_PLAIN: ("Q-learning", "tab:blue", "--"),
    claims.ROOMS8_DELAYED: ("Delayed Q-learning", "tab:orange", "-."),
    claims.ROOMS8_INVARIANT: ("return-invariant", "tab:purple", "--"),
    claims.FAULTY_B: ("faulty graph (b)", "tab:red", "-."),
    claims.FAULTY_C: ("faulty graph (c)", "black", ":"),
    claims.OFFICE: ("Algorithm 1", "tab:green", "-"),
    claims.OFFICE_PLAIN: ("Dueling DQN", "tab:brown", "-."),
}
_FIGURES = {
    "2a": ("Four rooms", (claims.ROOMS4, claims.ROOMS4_PLAIN, claims.ROOMS4_DELAYED)),
    "2b": ("Eight rooms", (claims.ROOMS8, claims.ROOMS8_PLAIN, claims.ROOMS8_DELAYED)),
    "3a": ("Two kinds of shaping", (claims.ROOMS8, claims.ROOMS8_INVARIANT)),
    "3b": ("Faulty graphs", (claims.ROOMS8, claims.FAULTY_B, claims.FAULTY_C, claims.ROOMS8_PLAIN)),
    "5": ("Office", (claims.OFFICE, claims.OFFICE_PLAIN)),
}
_CAPTION = "Mean and standard deviation over seeds. The steps of upper levels are counted."


def comparison_blocks(folders: Iterable[Path], out: Path) -> list[report.Block]:
    """The paper's claims judged, and its figures, also written as `hierarchy-<figure>.png`.

    A figure shows whichever of its methods are among the runs, and is left out if none is.
    """
    arms = read_arms(folders)
    verdicts = judge_claims(arms)
    blocks = [
        report.table(
            ("Figure", "Claim", "Held", "Measured"),
            [(v.figure, v.claim, v.held, v.evidence) for v in verdicts],
        ),
        report.table(
            (*Method._fields, "seeds", "succeeded", "steps to success", "to converge", "length"),
            [(*method, *_figures_of(arm)) for method, arm in sorted(arms.items())],
        ),
    ]
    for number, (title, methods) in _FIGURES.items():
        if shown := {method: arms[method] for method in methods if method in arms}:
            path = out / f"hierarchy-{number}.png"
            _draw(number, title, shown).savefig(path, dpi=90)
            blocks.append(report.image(path.read_bytes(), "image/png", _CAPTION))
    return blocks


def _figures_of(arm: Arm) -> list[float | None]:
    converged = steps_to_converge(arm) if "optimal_length" in arm.summaries[0] else np.inf
    steps = (float(np.median(arm.figure("steps_to_success"))), converged)
    return [
        len(arm.summaries),
        int(arm.figure("success").sum()),
        *(count if np.isfinite(count) else None for count in steps),
        float(arm.figure("episode_length").mean()),
    ]


def _draw(number: str, title: str, arms: Mapping[Method, Arm]) -> Figure:
    panels = 2 if number in ("3a", "5") else 1
    figure = Figure(figsize=(4.8 * panels, 3.3), layout="constrained")
    figure.suptitle(f"Figure {number}: {title}")
    tests, *beside = figure.subplots(1, panels, squeeze=False, sharex=True)[0]
    for method, arm in arms.items():
        _band(tests, method, arm.test_steps, arm.test_lengths)
        if number == "3a":
            _scatter_returns(beside[0], method, arm)
        if number == "5":
            _band(beside[0], method, *arm.training_lengths())
            beside[0].set(ylabel="training episode length")
    if optimal := next(iter(arms.values())).summaries[0].get("optimal_length"):
        tests.axhline(optimal, color="0.5", linewidth=0.8, label="optimal")
    tests.set(ylabel="test episode length", xlim=(0, None))
    figure.legend(
        *tests.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
    )
    for axes in figure.axes:
        axes.set_xlabel("steps, all levels")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    return figure


def _band(axes: Axes, method: Method, steps: Floats, per_seed: Floats) -> None:
    label, colour, dashes = _STYLES[method]
    mean, spread = per_seed.mean(axis=0), per_seed.std(axis=0)
    axes.plot(steps, mean, color=colour, linestyle=dashes, label=label)
    low, high = np.clip([mean - spread, mean + spread], np.nanmin(per_seed), np.nanmax(per_seed))
    axes.fill_between(steps, low, high, color=colour, alpha=0.15, linewidth=0)


def _scatter_returns(axes: Axes, method: Method, arm: Arm) -> None:
    run = arm.episodes[0]
    axes.scatter(run["env_steps"], run["shaped_return"], 2, _STYLES[method][1], alpha=0.3, lw=0)
    axes.set(ylabel="shaped return, first seed")
