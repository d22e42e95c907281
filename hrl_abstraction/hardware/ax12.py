"""The Dynamixel AX-12A's control table and units, from the maker's e-Manual."""

import math

MODEL = 12
TOP_COUNT = 1023
RADIANS_PER_COUNT = math.radians(300) / TOP_COUNT
SPEED_UNIT = 0.111 * math.tau / 60  # rad/s; a moving speed of 0 means no limit

# Addresses. All but the torque switch hold two bytes, the low one first.
MODEL_NUMBER = 0
ANGLE_LIMITS = 6  # clockwise, then counter-clockwise; both 0 make it a wheel
TORQUE_ENABLE = 24
GOAL_POSITION = 30
MOVING_SPEED = 32
TORQUE_LIMIT = 34  # an alarm sets it to 0, and a power cycle restores it
PRESENT_POSITION = 36
TABLE_SIZE = 50

# Bits of a status packet's error byte.
ALARMS = {
    1: "its supply voltage is out of range",
    4: "it is overheated",
    32: "it is overloaded",
}
