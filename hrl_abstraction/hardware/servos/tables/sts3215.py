"""The Feetech STS3215, of the SO-100 and SO-101."""

import math

from hrl_abstraction.hardware.servos.tables import Register, ax12

MODELS = {777: "STS3215"}
TOP_COUNT = 4095
RADIANS_PER_COUNT = math.tau / 4096

MODEL = Register(3, 2)
LEAST, MOST = Register(9, 2), Register(11, 2)
PHASE = Register(18)
HOMING_OFFSET = Register(31, 2, sign_bit=11)  # the servo applies it to goals and readings itself
MODE = Register(33)  # 0 for positions
TORQUE = Register(40)
ACCELERATION = Register(41)  # 0 is the most
GOAL = Register(42, 2, sign_bit=15)
GOAL_TIME = Register(44, 2)
GOAL_SPEED = Register(46, 2, sign_bit=15)
TORQUE_LIMIT = Register(48, 2)
POSITION = Register(56, 2, sign_bit=15)
SETTINGS = LEAST, MOST, PHASE, HOMING_OFFSET, MODE, TORQUE_LIMIT

FINE_SPEEDS = 4  # a bit of PHASE
ALARMS = ax12.ALARMS | {2: "its encoder has failed", 8: "it draws too much current"}


def speed_unit(table: bytearray) -> float:
    """Of a servo's GOAL_SPEED, in rad/s."""
    return RADIANS_PER_COUNT * (1 if PHASE.get(table) & FINE_SPEEDS else 50)
