"""Time the solvers and the first guesses against each other, in one process.

python -m hrl_abstraction.trajopt.benchmark SCENARIO [SCENARIO ...]
"""

import argparse
import statistics

from hrl_abstraction.trajopt.optimizer import Result, optimize
from hrl_abstraction.trajopt.settings import OptimizeSettings
from hrl_abstraction.world.scenario import load_scenario

_VARIANTS = {
    "FATROP, from the route": OptimizeSettings(solver="fatrop"),
    "IPOPT, from the route": OptimizeSettings(solver="ipopt"),
    "FATROP, cold": OptimizeSettings(solver="fatrop", guess="cold"),
}


def main() -> None:
    """Print a Markdown table, with times as ratios to the first row's."""
    parser = argparse.ArgumentParser(description="Time the optimiser's solvers and first guesses.")
    parser.add_argument("scenarios", metavar="SCENARIO", nargs="+")
    results: dict[str, list[Result]] = {name: [] for name in _VARIANTS}
    for scenario in parser.parse_args().scenarios:
        for name, settings in _VARIANTS.items():
            # Loaded afresh, so that no variant finds a model that the one before it built.
            results[name].append(optimize(load_scenario(scenario), settings))
    times = {name: [run.cpu_seconds for run in runs] for name, runs in results.items()}
    first = statistics.median(next(iter(times.values())))
    print("| Variant | Solved | Median CPU s | Longest | Ratio of medians |\n|---|---|---|---|---|")
    for name, runs in results.items():
        solved, median = sum(not run.failure for run in runs), statistics.median(times[name])
        figures = f"{median:.2f} | {max(times[name]):.2f} | {median / first:.2f}"
        print(f"| {name} | {solved} of {len(runs)} | {figures} |")


if __name__ == "__main__":
    main()
