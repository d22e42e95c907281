"""A camera's points to and from `PointCloud2`."""

import array

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from sensor_msgs.msg import PointCloud2, PointField

from hrl_abstraction.arrays import Floats
from hrl_abstraction.cameras.settings import check_size
from hrl_abstraction.errors import InputError
from hrl_abstraction.ros.messages import header

_FLOATS = {PointField.FLOAT32: "f4", PointField.FLOAT64: "f8"}


def points_of(cloud: PointCloud2) -> Floats:
    """(height, width, 3), without a copy where the layout allows. Raises an InputError."""
    check_size(cloud.width * cloud.height)
    fields = {field.name.lower(): field for field in cloud.fields}
    if not all(axis in fields and fields[axis].datatype in _FLOATS for axis in "xyz"):
        raise InputError("fields: must have x, y and z, as FLOAT32 or FLOAT64")
    order = ">" if cloud.is_bigendian else "<"
    formats = [np.dtype(order + _FLOATS[fields[axis].datatype]) for axis in "xyz"]
    offsets = [fields[axis].offset for axis in "xyz"]
    spans = sorted((at, at + kind.itemsize) for at, kind in zip(offsets, formats, strict=True))
    if spans[0][1] > spans[1][0] or spans[1][1] > spans[2][0] or spans[2][1] > cloud.point_step:
        raise InputError(f"fields: x, y and z overlap, or pass the point_step {cloud.point_step}")
    row_bytes = cloud.width * cloud.point_step
    row_step = cloud.row_step
    if len(cloud.data) == row_bytes * cloud.height:  # it has no gaps, whatever its driver says
        row_step = row_bytes
    if row_step < row_bytes or len(cloud.data) != row_step * cloud.height:
        raise InputError(
            f"data: {len(cloud.data):,} bytes are not {cloud.height:,} rows of {cloud.row_step:,}, "
            f"each with {cloud.width:,} points of {cloud.point_step:,}; mend the driver's layout"
        )
    if not cloud.width * cloud.height:
        return np.empty((0, 0, 3), np.float32)
    layout = {"names": list("xyz"), "formats": formats, "offsets": offsets, "itemsize": spans[2][1]}
    shape, steps = (cloud.height, cloud.width), (row_step, cloud.point_step)
    records: np.ndarray = np.ndarray(shape, np.dtype(layout), cloud.data, strides=steps)  # type: ignore[call-overload]
    return structured_to_unstructured(records)


def cloud_message(points: Floats, stamp: int, frame: str) -> PointCloud2:
    """Of (height, width, 3) points."""
    height, width, _ = points.shape
    message = PointCloud2(header=header(stamp), height=height, width=width)
    message.header.frame_id, message.point_step, message.row_step = frame, 12, 12 * width
    message.fields = [
        PointField(name=axis, offset=4 * index, datatype=PointField.FLOAT32, count=1)
        for index, axis in enumerate("xyz")
    ]
    message.data = array.array("B", points.astype("<f4", copy=False).tobytes())
    return message
