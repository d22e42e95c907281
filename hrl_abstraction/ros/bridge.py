"""The bridge node: the arm, as the other nodes see it."""

import sys
from contextlib import closing

from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.runtime import HrlNode, run_node
from hrl_abstraction.ros.sim_bridge import SimBridge


def _serve(node: HrlNode) -> int:
    experiment = node.read_parameters(Experiment)
    if not experiment.is_simulated:
        from hrl_abstraction.ros.hardware.bridge import (
            serve_hardware,  # compiles the guard's kernel
        )

        return serve_hardware(node, experiment)
    with closing(SimBridge(node, experiment)):
        return node.serve()


def main() -> int:
    """Run the node."""
    return run_node("bridge", _serve)


if __name__ == "__main__":
    sys.exit(main())
