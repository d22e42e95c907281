"""What `hrl streams` does."""

import math
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from hrl_abstraction.experiments.report import summary_line
from hrl_abstraction.ros.streams.client import live_run
from hrl_abstraction.ros.streams.measures import follow, free_circle, reactions
from hrl_abstraction.world.scenario import load_scenario

_WINDOW_SECONDS = 60.0


def measure_streams(
    name: str, pilot: str, seconds: float, trials: int, out: Path | None
) -> Iterator[str]:
    """Yields a line for each minute of following, and one for the reactions."""
    scenario = load_scenario(name)
    circle = free_circle(scenario)
    with ExitStack() as cleanup:
        out = out or Path(cleanup.enter_context(tempfile.TemporaryDirectory())) / "run"
        client = cleanup.enter_context(live_run(scenario, pilot, out))
        client.send_target(circle.at(0.0))
        client.await_state("reached")
        began, windows = time.monotonic(), math.ceil(seconds / _WINDOW_SECONDS)
        follow(client, circle, 1.0, began)  # the target sets off at full speed, as no arm can
        processes = client.processes()
        for process in processes.values():
            process.cpu_percent()  # each call gives that since the last
        for _ in range(windows):
            figures = follow(client, circle, seconds / windows, began)
            for node, process in processes.items():
                figures[f"{node}_mb"] = round(process.memory_info().rss / 1e6)
                figures[f"{node}_cpu_percent"] = process.cpu_percent()
            yield summary_line({"seconds": round(time.monotonic() - began), **figures})
        if trials:
            client.await_state("reached")
            period = {"control_period_ms": 1000 * scenario.control_period, "trials": trials}
            yield summary_line(period | reactions(client, trials))
