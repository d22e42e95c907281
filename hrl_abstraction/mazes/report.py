"""The report of a run of STAR or GARA."""

from collections.abc import Mapping
from pathlib import Path

from hrl_abstraction.experiments import report
from hrl_abstraction.mazes.figures import plot_growth, plot_plan, plot_sides, plot_success
from hrl_abstraction.mazes.settings import StarSettings
from hrl_abstraction.mazes.star.agent import Agent
from hrl_abstraction.mazes.star.episodes import Episodes
from hrl_abstraction.mazes.star.training import Progress

_KNOWLEDGE = (
    "The agent knew the maze's outer bounds and its goal, and observed its own state. The walls "
    "are drawn here, but it never saw them. Reachability bounds hold for its learned model, not "
    "for the robot."
)


def write_star_report(
    folder: Path,
    settings: StarSettings,
    summary: Mapping[str, object],
    agent: Agent,
    progress: Progress,
    episodes: Episodes,
) -> None:
    """Write report.html for a finished run and its final test."""
    sides = []
    if len(agent.maze.axes) > 2:
        caption = (
            "The last boxes on each further axis, and where moves ended. The other pictures look "
            "along these axes, so boxes overlap in them."
        )
        sides.append(report.picture(plot_sides(agent), caption))
    blocks = [
        report.facts(summary),
        report.paragraph(_KNOWLEDGE),
        report.heading("The partition"),
        report.picture(
            plot_growth(agent, progress),
            "The boxes as training went on. The dot is the start and the star is the goal.",
        ),
        *sides,
        report.heading("Choices and the plan"),
        report.picture(
            plot_plan(agent, episodes),
            "Left: how often the Commander chose each box in training; a choice of a box that "
            "was split later is shared among its parts by volume. Middle: the edges that mostly "
            "worked (green) or mostly failed (red), and the route of a test (blue). Right: some "
            "of the final test's successes (blue) and failures (red).",
        ),
        report.heading("Success"),
        report.picture(
            plot_success(agent, progress, float(episodes.succeeded.mean())),
            "Checks without exploration, and the final test on fresh episodes.",
        ),
        report.heading("Settings"),
        report.facts(settings.model_dump()),
    ]
    title = f"{settings.method.upper()} on {Path(settings.maze).stem}"
    report.write_report(folder / report.REPORT, title, blocks)
