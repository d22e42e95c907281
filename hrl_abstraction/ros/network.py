"""Keep the nodes off the network unless their user chooses otherwise: a topic can move an arm."""

from collections.abc import Mapping

from hrl_abstraction.errors import InputError
from hrl_abstraction.files import share_folder

_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_PROFILES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")  # 3.x, and 2.x
_PEERS = ("ROS_DISCOVERY_SERVER", "ROS_STATIC_PEERS")
_CHOICES = (
    f"set HRL_OPEN_DISCOVERY=1 to use the network, or {_RANGE}=LOCALHOST to look for nodes on this "
    "host only, though listening on every interface"
)


def network_settings(environment: Mapping[str, str], middleware: str) -> dict[str, str]:
    """The variables to set before ROS starts. Raises InputError if loopback cannot be kept to."""
    chosen = environment.get(_RANGE)
    if environment.get("HRL_OPEN_DISCOVERY") == "1":
        return {_RANGE: chosen or "SUBNET"}
    is_from_sourcing = chosen == "SUBNET" and "ROS_DISTRO" in environment
    if chosen and not is_from_sourcing:
        return {}
    if "fastrtps" not in middleware:
        raise InputError(
            f"RMW_IMPLEMENTATION: {middleware} cannot be bound to loopback; use rmw_fastrtps_cpp, "
            f"or {_CHOICES}"
        )
    for name in filter(environment.get, (*_PROFILES, *_PEERS)):
        raise InputError(f"{name}: may reach beyond this host; unset it, or {_CHOICES}")
    # LOCALHOST, by either name, would add a transport that listens everywhere.
    settings = {_RANGE: "SYSTEM_DEFAULT", "ROS_LOCALHOST_ONLY": "0", "SKIP_DEFAULT_XML_FILE": "1"}
    return settings | dict.fromkeys(_PROFILES, str(share_folder() / "config/loopback.xml"))
