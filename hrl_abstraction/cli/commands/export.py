"""`hrl export`."""

import argparse
from pathlib import Path

from hrl_abstraction.cli import options


def register(commands: options.Commands) -> None:
    """Add the command."""
    parser = options.add_command(commands, "export", "write a saved policy as ONNX", _export)
    parser.add_argument("run", metavar="RUN", help="a run folder, or a shipped policy's robot")
    parser.add_argument("--out", type=Path, default=Path("policy.onnx"), metavar="FILE")


def _export(given: argparse.Namespace) -> int:
    from hrl_abstraction.control.policy import load_policy
    from hrl_abstraction.learning.onnx_export import export_onnx

    difference = export_onnx(load_policy(given.run), given.out)
    print(f"{given.out}: its actions are within {difference:.1e} of the policy's")
    return 0
