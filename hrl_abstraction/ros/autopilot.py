"""On a real arm the pilot runs in the bridge, which saves two messages in each period.

The learner holds a dead man's switch: it answers each state with `true` on `autopilot`.
"""

from std_msgs.msg import Bool

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.controller import Controller
from hrl_abstraction.ros.link import ArmLink
from hrl_abstraction.ros.live_pilot import LivePilot
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.world.scenario import Scenario


class _SwitchLink(ArmLink):
    """A step lets the bridge's pilot go on, whatever its command."""

    def __init__(self, node: HrlNode, scenario: Scenario, experiment: Experiment) -> None:
        self._switch = node.create_publisher(Bool, "autopilot", 1)
        super().__init__(node, scenario, experiment)
        patience = experiment.startup_timeout
        node.wait_for(self._switch.get_subscription_count, patience, "no bridge has an autopilot")

    def _send(self, command: Floats | None) -> None:
        self._switch.publish(Bool(data=command is not None))


def link_for(
    node: HrlNode, scenario: Scenario, experiment: Experiment, live: LivePilot
) -> tuple[ArmLink, Controller]:
    """The link to the bridge's arm, and what to play on it so that this pilot drives the arm."""
    if not experiment.has_autopilot:
        return ArmLink(node, scenario, experiment), live
    return _SwitchLink(node, scenario, experiment), lambda positions, _velocities: positions
