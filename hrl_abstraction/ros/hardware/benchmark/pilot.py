"""A process that runs a policy's episode again and again, as the learner node runs it once."""

import sys
from contextlib import suppress

from hrl_abstraction.control.controller import play
from hrl_abstraction.errors import HrlError, InterruptError
from hrl_abstraction.ros.link import ArmLink
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.runtime import HrlNode, tool_node


def _fly(node: HrlNode) -> None:
    experiment = node.read_parameters(Experiment)
    pilot, scenario = experiment.load_pilot()
    link, value_map = ArmLink(node, scenario, experiment), pilot.value_map(scenario)
    while True:
        try:
            play(scenario, link, pilot.controller(scenario, value_map))
        except HrlError as error:
            if "stopped" not in str(error):  # which the benchmark clears
                raise
            node.spin_until(lambda: False, 0.1)


if __name__ == "__main__":
    # With a heartbeat, its death would end the bridge too, and each trial would need a new one.
    with suppress(InterruptError), tool_node("pilot", sys.argv) as node:
        _fly(node)
