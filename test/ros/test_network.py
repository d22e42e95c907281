"""Where the nodes listen."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from hrl_abstraction.errors import InputError
from hrl_abstraction.ros.network import network_settings

RANGE, FAST, CYCLONE = "ROS_AUTOMATIC_DISCOVERY_RANGE", "rmw_fastrtps_cpp", "rmw_cyclonedds_cpp"
SOURCED = {RANGE: "SUBNET", "ROS_DISTRO": "jazzy"}
ISOLATED = "unshare --map-root-user --net sh -c 'ip link set lo up && exec \"$@\"' sh"


def test_with_nothing_set_all_sockets_are_on_loopback_and_a_plain_driver_is_found():
    pytest.importorskip("rclpy", reason="no ROS 2 is installed")
    if subprocess.run(f"{ISOLATED} true", shell=True, capture_output=True, check=False).returncode:
        pytest.skip("no network namespace can be made here")
    unset = {k: v for k, v in os.environ.items() if not k.startswith((RANGE, "FAST"))}
    command = [
        *shlex.split(ISOLATED),
        sys.executable,
        Path(__file__).parents[1] / "loopback_probe.py",
    ]
    output = subprocess.check_output(command, env=unset, timeout=120)
    assert set(json.loads(output)) == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("environment", "middleware", "expected"),
    [
        (SOURCED, FAST, "SYSTEM_DEFAULT"),
        ({RANGE: "SUBNET"}, FAST, "SUBNET"),
        ({RANGE: "LOCALHOST"}, CYCLONE, "LOCALHOST"),
        ({"HRL_OPEN_DISCOVERY": "1"}, CYCLONE, "SUBNET"),
    ],
)
def test_a_users_choice_is_kept_and_sourcing_ros_is_none(environment, middleware, expected):
    settled = environment | network_settings(environment, middleware)
    assert settled[RANGE] == expected
    assert settled | network_settings(settled, middleware) == settled  # as a child inherits it


@pytest.mark.parametrize(
    ("environment", "middleware", "message"),
    [
        (SOURCED, CYCLONE, "rmw_cyclonedds_cpp cannot be bound to loopback"),
        ({"FASTDDS_DEFAULT_PROFILES_FILE": "mine.xml"}, FAST, "PROFILES_FILE: may reach beyond"),
        ({"ROS_STATIC_PEERS": "robot"}, FAST, "ROS_STATIC_PEERS: may reach beyond"),
    ],
)
def test_what_cannot_be_kept_to_loopback_needs_a_choice(environment, middleware, message):
    with pytest.raises(InputError, match=message):
        network_settings(environment, middleware)
