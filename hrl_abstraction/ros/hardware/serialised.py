"""Read a JointState from its bytes. rclpy's conversion alone is a tenth of the loop's time.

ROS 2 sends plain CDR: four bytes of which the second gives the byte order, and then each field,
aligned to its own size counting from there. Strings and arrays begin with their length.
"""

import struct

_HEADER = 4  # bytes


def stamp_in(message: bytes) -> int:
    """In nanoseconds."""
    seconds, rest = struct.unpack_from(f"{_order(message)}iI", message, _HEADER)
    return int(seconds * 10**9 + rest)


def joints_in(message: bytes) -> tuple[list[str], list[tuple[float, ...]]]:
    """The names, and the positions, velocities and efforts, each as many as were sent."""
    order, at = _order(message), _HEADER + 8
    length = struct.Struct(f"{order}I").unpack_from

    def count() -> int:
        nonlocal at
        at += -at % 4 + 4
        return int(length(message, at - 4)[0])

    def text() -> str:
        nonlocal at
        size = count()
        at += size
        return str(message[at - size : at - 1], "utf-8", "replace")

    def numbers() -> tuple[float, ...]:
        nonlocal at
        size = count()
        at += (_HEADER - at) % 8 * bool(size) + 8 * size
        return struct.unpack_from(f"{order}{size}d", message, at - 8 * size)

    text()  # the frame
    return [text() for _ in range(count())], [numbers(), numbers(), numbers()]


def _order(message: bytes) -> str:
    return "<" if message[1] & 1 else ">"
