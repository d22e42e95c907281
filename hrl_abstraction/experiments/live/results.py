"""From journals to what a run folder holds: a scenario, a trajectory, a summary and a report."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path
from typing import Any

import filelock
import numpy as np
from matplotlib.figure import Figure

from hrl_abstraction.abstraction.value_map import VALUE_MAP_FILE, load_value_map
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.live.episode import Episode, read_episode
from hrl_abstraction.experiments.live.journal import EPISODES
from hrl_abstraction.experiments.live.replay import replay_of
from hrl_abstraction.experiments.reach import outcome, plots
from hrl_abstraction.experiments.run_folder import SETTINGS, read_summary, write_summary
from hrl_abstraction.experiments.view.page import replay_view
from hrl_abstraction.files import write_atomically
from hrl_abstraction.world.scenario import SAVED_SCENARIO, Scenario, load_scenario
from hrl_abstraction.world.trajectory import TRAJECTORY_FILE

_MOST_EVENTS = 200  # in a report


def episode_folders(run: Path) -> list[Path]:
    """In their order."""
    return sorted(
        (each for each in (run / EPISODES).glob("*") if each.name.isdecimal()),
        key=lambda each: int(each.name),
    )


def finish_episodes(run: Path) -> Iterator[str]:
    """Write whatever results a run lacks. Yields a line about each episode."""
    if not (folders := episode_folders(run)):
        raise InputError(f"{run}: has no {EPISODES}/; name the folder of a live run over ROS")
    with holding_journals(run):
        scenario = load_scenario(run / SAVED_SCENARIO)
        for folder in folders:
            if not (folder / report.REPORT).is_file():
                if not (episode := read_episode(folder, scenario)):
                    continue
                write_results(episode, scenario)
                write_report(episode)
            yield f"{folder}: {report.summary_line(read_summary(folder))}"


@contextmanager
def holding_journals(run: Path) -> Iterator[None]:
    """Be the only process that makes results from them. A run's own holds them until it ends."""
    try:
        lock = filelock.FileLock(run / ".results.lock").acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(f"{run}: is still being recorded; wait until that has ended") from None
    with lock:
        yield


def write_results(episode: Episode, as_read: Scenario) -> dict[str, Any]:
    """All but the report, which takes much longer. Returns the summary.

    Its scenario.yaml has the pose that it began in, and the goal and obstacles that it ended with.
    """
    folder, trajectory, last = episode.folder, episode.trajectory, episode.scenes[-1][1]
    run, seconds = folder.parents[1], (episode.times[-1] - episode.times[0]) / 1e9
    figures = {
        "seconds": seconds,
        "scenes": len(episode.scenes),
        "ended": episode.ended or "a kill",
    }
    summary = outcome.summary_of(episode.score, episode.clearance(), trajectory) | figures
    _save_scenario(last, folder)
    if episode.is_first and not as_read.movers:
        with suppress(InputError):  # the run's scenario must open
            (ended := last.in_same_scene(start=as_read.start)).check()
            ended.save(run)
    for place in _places(episode):
        trajectory.write_csv(place / TRAJECTORY_FILE)
        write_summary(place, summary)
    return summary


def write_report(episode: Episode) -> None:
    """After `write_results`. The first episode's is also the run's."""
    about, folder, scenario = episode.notes[0], episode.folder, episode.scenes[-1][1]
    motions = {str(about.get("driver")): episode.trajectory}
    summary = read_summary(folder)
    blocks = outcome.summary_blocks({key: summary[key] for key in summary if key != "format"})
    blocks.append(report.paragraph(f"Known beforehand: {about.get('knows')}."))
    if episode.is_first and len(episode.scenes) == 1:
        saved = folder / VALUE_MAP_FILE
        value_map = load_value_map(saved) if saved.is_file() else None
        blocks += outcome.motion_blocks(scenario, motions, outcome.route_of(scenario, value_map))
        blocks += outcome.value_map_blocks(scenario, value_map)
    else:
        blocks += [
            report.heading("Motion"),
            replay_view(scenario, replay_of(episode)),
            report.picture(_error_figure(episode), "The distance to the goal of each moment."),
            report.picture(plots.efforts_figure(scenario, motions), "The effort at each joint."),
        ]
    if events := _events(episode)[:_MOST_EVENTS]:
        blocks += [report.heading("Feedback"), report.table(("time (s)", "state", "cause"), events)]
    title = f"The {about.get('driver')} on {about.get('scenario')}, episode {int(folder.name)}"
    for place in _places(episode):
        report.write_report(place / report.REPORT, title, blocks)


def _places(episode: Episode) -> list[Path]:
    """Its own folder is the last, so that what is there is everywhere."""
    return [episode.folder.parents[1]] * episode.is_first + [episode.folder]


def _save_scenario(scenario: Scenario, folder: Path) -> None:
    """It names the run's copies of the robot and the meshes, which may be large."""
    run, file = folder.parents[1], scenario.as_file()
    scenario.save_shapes(run)
    in_run = {"model": file.model, "robot": not scenario.robot.is_shipped and file.robot}
    file = file.model_copy(update={key: f"../../{name}" for key, name in in_run.items() if name})
    text = re.sub(r"\bfile: (?=scene/)", "file: ../../", file.to_yaml())
    write_atomically(folder / SAVED_SCENARIO, text)
    write_atomically(folder / SETTINGS, (run / SETTINGS).read_bytes())


def _events(episode: Episode) -> list[tuple[float, str, str]]:
    """The changes of state, without those that each message of a stream brings."""
    heard = [note for note in episode.notes if note.get("state") not in (None, "replaced")]
    lasting = [
        note
        for note, following in zip(heard, [*heard[1:], None], strict=False)
        if note["state"] != "planning" or not following or following["row"] > note["row"] + 3
    ]
    return [
        (next(notes)["row"] * episode.trajectory.period, *said)
        for said, notes in groupby(lasting, key=lambda note: (note["state"], note["cause"]))
    ]


def _error_figure(episode: Episode) -> Figure:
    figure = Figure(figsize=(10, 2.4))
    figure.subplots_adjust(0.09, 0.2, 0.99, 0.95)
    axes, times = figure.subplots(), episode.trajectory.times
    axes.plot(times, episode.progress[0], color=report.COLOURS[0])
    for seconds in times[np.flatnonzero(episode.trajectory.contacts)[:1]]:
        axes.axvline(seconds, color="#b5483d", label="contact")
        axes.legend()
    axes.set(xlabel="time (s)", ylabel="distance (m)", ylim=(0, None))
    return figure
