"""The topic `hardware`: which arm a bridge drives, so that a rehearsal never joins a real one."""

from std_msgs.msg import String

from hrl_abstraction.errors import InputError
from hrl_abstraction.hardware.profile import HardwareProfile
from hrl_abstraction.hardware.wires import wire_of
from hrl_abstraction.ros.messages import LATCHED
from hrl_abstraction.ros.runtime import HrlNode

_TOPIC = "hardware"
_PATIENCE = 10.0  # s


def announce_arm(node: HrlNode, profile: HardwareProfile) -> None:
    """Call it before offering any other topic, so that whoever finds those has found this."""
    node.create_publisher(String, _TOPIC, LATCHED).publish(String(data=wire_of(profile)))


def refuse_other_arm(node: HrlNode, profile: HardwareProfile | None) -> None:
    """Raise if the bridge that was found drives hardware, and not this profile's."""
    if not node.count_publishers(node.resolve_topic_name(_TOPIC)):
        return
    heard: list[String] = []
    node.listen(String, _TOPIC, heard.append, LATCHED)
    node.wait_for(lambda: heard, _PATIENCE, "the bridge did not name its arm")
    if profile is None or heard[0].data != wire_of(profile):
        raise InputError(
            f"namespace: the bridge in {node.get_namespace()} drives another arm, on "
            f"{heard[0].data}; give another with namespace:=NAME"
        )
