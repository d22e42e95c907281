"""A process that runs a pilot's episode again and again, as the learner node runs it once."""

import sys
from contextlib import suppress

from hrl_abstraction.control.controller import play
from hrl_abstraction.errors import HrlError, InterruptError
from hrl_abstraction.ros.autopilot import link_for
from hrl_abstraction.ros.live_pilot import LivePilot
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.runtime import HrlNode, tool_node
from hrl_abstraction.ros.scene import Scene


def _fly(node: HrlNode) -> None:
    experiment = node.read_parameters(Experiment)
    pilot, scenario = experiment.load_pilot()
    live = LivePilot(node, pilot, Scene(node, scenario))
    live.await_map(experiment.startup_timeout)
    link, controller = link_for(node, scenario, experiment, live)
    while True:
        try:
            live.restart()
            play(scenario, link, controller)
        except HrlError as error:  # a stop or an obstacle, which the benchmark clears away
            node.spin_until(lambda: False, 0.1)
            if "stopped" not in str(error):
                node.get_logger().fatal(str(error), throttle_duration_sec=10.0)


if __name__ == "__main__":
    # With a heartbeat, its death would end the bridge too, and each trial would need a new one.
    with suppress(InterruptError), tool_node("pilot", sys.argv) as node:
        _fly(node)
