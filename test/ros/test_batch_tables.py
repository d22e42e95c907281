"""The batch topics' bytes, against rclpy's own conversion."""

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="no ROS 2 is installed")

from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import PointCloud2, PointField

from hrl_abstraction.errors import InputError
from hrl_abstraction.ros import messages
from hrl_abstraction.ros.batch_tables import Table


def test_rclpy_reads_what_is_written():
    table, rng = Table(["a", "bc"]), np.random.default_rng(0)
    for stamp, rows in enumerate([np.zeros((3, 2)), *rng.normal(size=(2, 3, 2)), np.ones((1, 2))]):
        cloud = deserialize_message(table.write(rows, 10**9 * stamp + 7), PointCloud2)
        assert (messages.stamp_of(cloud), cloud.width) == (10**9 * stamp + 7, len(rows))
        np.testing.assert_array_equal(np.transpose([*messages.table_of(cloud).values()]), rows)


def test_any_layout_that_rclpy_writes_is_read_by_name():
    table, rows = Table(["a", "b"]), np.array([[1.0, 2], [3, 4]])
    for names, kind in [("ab", "64"), ("ba", "64"), ("bxa", "32"), ("ab", "64")]:
        for scale in (0, 1):  # the second has the layout of the first
            columns = {name: scale * rows[:, int(name == "b")] for name in names}
            cloud = messages.table_message(columns, scale, getattr(PointField, f"FLOAT{kind}"))
            found, stamp = table.read(serialize_message(cloud))
            assert (found.tolist(), stamp) == ((scale * rows).tolist(), scale)
    for columns, complaint in [({"a": [1]}, "no field 'b'"), ({"a": [1], "b": [np.nan]}, "NaN")]:
        with pytest.raises(InputError, match=complaint):
            table.read(serialize_message(messages.table_message(columns, 0)))
