"""`hrl benchmark`."""

import argparse

from hrl_abstraction.cli import options


def register(commands: options.Commands) -> None:
    """Add the command."""
    summary = "run a suite of layouts x methods x seeds, and write one report"
    parser = options.add_command(commands, "benchmark", summary, _benchmark)
    parser.add_argument(
        "suite", metavar="SUITE", help="a shipped name such as quick, or a YAML file"
    )
    parser.add_argument("--seeds", type=options.count, metavar="N", help="how many, from --seed on")
    parser.add_argument("--workers", type=options.count, metavar="N", help="default: one per core")
    parser.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler to run on instead")
    parser.add_argument(
        "--wait", type=options.positive, default=3600.0, metavar="SECONDS",
        help="how long a cluster may have no worker (default: an hour)",
    )  # fmt: skip
    options.add_seed(parser)
    options.add_out(parser, resume="run only what --out still lacks")


def _benchmark(given: argparse.Namespace) -> int:
    from hrl_abstraction.sweeps.run import run_suite

    run = run_suite(
        given.suite,
        given.out,
        given.resume,
        given.seeds,
        given.seed,
        given.workers,
        given.cluster,
        given.wait,
    )
    return options.conclude(*run)
