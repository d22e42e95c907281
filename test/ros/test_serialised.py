"""Our reading of a JointState's bytes, against rclpy's writing."""
# ruff: noqa: E402

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

serialization = pytest.importorskip("rclpy.serialization", reason="no ROS 2 is installed")

from sensor_msgs.msg import JointState

from hrl_abstraction.ros import messages
from hrl_abstraction.ros.hardware.serialised import joints_in, stamp_in

WORDS = st.text("abcé_1", max_size=9)
NUMBERS = st.lists(st.floats(allow_nan=False), max_size=4)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 2 * 10**18), WORDS, st.lists(WORDS, max_size=4), NUMBERS, NUMBERS, NUMBERS)
def test_any_joint_state_is_read_whole(stamp, frame, names, positions, speeds, efforts):
    message = JointState(name=names, position=positions, velocity=speeds, effort=efforts)
    message.header.stamp, message.header.frame_id = messages.header(stamp).stamp, frame
    serialised = serialization.serialize_message(message)
    assert stamp_in(serialised) == stamp
    assert joints_in(serialised) == (names, [*map(tuple, (positions, speeds, efforts))])
