"""The process that scores and draws a live run's episodes, so that the control loop need not.

A byte on its input says that one more episode has ended, and the input's end that the run has.
Scores and the bag come first. Reports are drawn in the time that is left.
"""

import os
import select
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from hrl_abstraction.errors import HrlError, telling_disk_faults
from hrl_abstraction.experiments.live.episode import read_episode, rehearsed
from hrl_abstraction.experiments.live.journal import JOURNAL, episode_folder
from hrl_abstraction.experiments.live.results import holding_journals, write_report, write_results
from hrl_abstraction.experiments.report import announce
from hrl_abstraction.experiments.run_folder import read_summary
from hrl_abstraction.world.scenario import SAVED_SCENARIO, load_scenario

_NICENESS = 5
_DRAWING_SECONDS = 3.0  # after the run's end, within which another report may be begun


def archive(run: Path, first: int, with_bag: bool, ring: Path | None = None) -> None:
    """Follow a run to its end."""
    scenario, ended_at = load_scenario(run / SAVED_SCENARIO), None
    closed = scored = drawn = first - 1
    with ExitStack() as cleanup:
        bag = None
        if with_bag:
            from hrl_abstraction.ros.bag import open_bag

            bag = cleanup.enter_context(open_bag(run, scenario))
        while not ended_at or drawn < closed:
            if not ended_at and select.select([0], [], [], 0 if drawn < closed else None)[0]:
                if news := os.read(0, 4096):
                    closed += len(news)
                    continue
                ended_at = time.monotonic()
                while (episode_folder(run, closed + 1) / JOURNAL).exists():  # left open by a kill
                    closed += 1
            elif scored < closed:
                scored += 1
                if episode := read_episode(episode_folder(run, scored), scenario):
                    if ring and episode.is_first:
                        episode = rehearsed(episode, ring)
                    write_results(episode, scenario)
                    if bag:
                        bag.add(episode)
            elif drawn and ended_at and time.monotonic() > ended_at + _DRAWING_SECONDS:
                print(f"for the reports that are left, run: hrl episodes {run}", flush=True)
                return
            else:
                drawn += 1
                if episode := read_episode(episode_folder(run, drawn), scenario):
                    write_report(episode)
                    if episode.is_first:
                        announce(run, read_summary(run))


def main() -> int:
    """Take the run's folder, its first episode's number, a ring or "", and perhaps `bag`."""
    os.nice(_NICENESS)
    run, first, ring, *options = sys.argv[1:]
    try:
        with telling_disk_faults(), holding_journals(Path(run)):
            archive(Path(run), int(first), "bag" in options, Path(ring) if ring else None)
    except HrlError as error:
        print(f"{error}; the journals are kept, for `hrl episodes {run}`", file=sys.stderr)
        return error.exit_status
    return 0


if __name__ == "__main__":
    sys.exit(main())
