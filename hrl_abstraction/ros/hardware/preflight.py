"""Say what is wrong with a driver's topic, before anything is sent on it."""

from typing import Any

from rclpy.qos import QoSCompatibility, QoSProfile, qos_check_compatible

from hrl_abstraction.hardware.device import DeviceError
from hrl_abstraction.ros.runtime import HrlNode

PATIENCE = 10.0  # s for a driver to be discovered
COMMANDS = QoSProfile(depth=1)


def await_subscriber(node: HrlNode, publisher: Any, where: str) -> None:
    """Wait until a driver listens to a publisher. `where` names the profile and its field."""
    if node.spin_until(publisher.get_subscription_count, PATIENCE):
        return
    topic = publisher.topic_name
    for peer in node.get_subscriptions_info_by_topic(topic):
        check_type(peer, publisher.msg_type, f"{where}: {topic}")
        verdict, reason = qos_check_compatible(publisher.qos_profile, peer.qos_profile)
        if verdict == QoSCompatibility.ERROR:
            raise DeviceError(
                f"{where}: QoS mismatch with {peer.node_name} on {topic} "
                f"({reason.removeprefix('ERROR: ').strip(';')}); have it subscribe as volatile, "
                "with no deadline"
            )
    raise DeviceError(f"{where}: nothing subscribes to {topic}; start and activate its controller")


def check_type(peer: Any, kind: type, where: str) -> None:
    """Raise unless the other end of a topic has this message type."""
    if not peer.topic_type.endswith(f"/{kind.__name__}"):
        raise DeviceError(f"{where} carries {peer.topic_type}; name a topic of {kind.__name__}")
