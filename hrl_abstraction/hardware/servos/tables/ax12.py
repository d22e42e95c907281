"""The Dynamixel AX-12A."""

import math

from hrl_abstraction.hardware.servos.tables import Register

MODELS = {12: "AX-12A"}
TOP_COUNT = 1023
RADIANS_PER_COUNT = math.radians(300) / TOP_COUNT
SPEED_UNIT = 0.111 * math.tau / 60  # rad/s; a speed of 0 means no limit

MODEL = Register(0, 2)
LEAST, MOST = Register(6, 2), Register(8, 2)  # of its goals; both 0 make it a wheel
TORQUE = Register(24)
GOAL = Register(30, 2)
GOAL_SPEED = Register(32, 2)
TORQUE_LIMIT = Register(34, 2)  # an alarm sets it to 0, and a power cycle restores it
POSITION = Register(36, 2)
SETTINGS = LEAST, MOST, TORQUE_LIMIT  # those that the preflight reads

# Bits of an answer's error byte.
ALARMS = {1: "its supply voltage is out of range", 4: "it is overheated", 32: "it is overloaded"}
