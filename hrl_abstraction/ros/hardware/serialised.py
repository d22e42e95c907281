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

    def take(code: str, count: int) -> tuple:  # type: ignore[type-arg]
        nonlocal at
        size = struct.calcsize(order + code)
        first = at + (_HEADER - at) % size * bool(count)
        at = first + count * size
        return struct.unpack_from(f"{order}{count}{code}", message, first)

    def text() -> str:
        return str(take("s", *take("I", 1))[0][:-1], "utf-8", "replace")

    text()  # the frame
    names = [text() for _ in range(*take("I", 1))]
    return names, [take("d", *take("I", 1)) for _ in range(3)]


def _order(message: bytes) -> str:
    return "<" if message[1] & 1 else ">"
