"""The Dynamixel X series."""

import math

from hrl_abstraction.hardware.servos.tables import Register

# By model number: its name, and the amperes in a count of current, or 0 with no current mode.
_MODELS = {
    1190: ("XL330-M077", 0.001),
    1200: ("XL330-M288", 0.001),
    1210: ("XC330-T181", 0.001),
    1220: ("XC330-T288", 0.001),
    1230: ("XC330-M181", 0.001),
    1240: ("XC330-M288", 0.001),
    1060: ("XL430-W250", 0.0),
    1090: ("2XL430-W250", 0.0),
    1070: ("XC430-W150", 0.0),
    1080: ("XC430-W240", 0.0),
    1160: ("2XC430-W250", 0.0),
    1030: ("XM430-W210", 0.00269),
    1020: ("XM430-W350", 0.00269),
    1010: ("XH430-W210", 0.00269),
    1000: ("XH430-W350", 0.00269),
    1130: ("XM540-W150", 0.00269),
    1120: ("XM540-W270", 0.00269),
    1110: ("XH540-W150", 0.00269),
    1100: ("XH540-W270", 0.00269),
}
MODELS = {number: name for number, (name, _) in _MODELS.items()}
TOP_COUNT = 4095
RADIANS_PER_COUNT = math.tau / 4096
SPEED_UNIT = 0.229 * math.tau / 60  # rad/s
WATCHDOG_UNIT = 0.02  # s

MODEL = Register(0, 2)
DRIVE_MODE = Register(10)
MODE = Register(11)  # a change sets GOAL_CURRENT to its limit
HOMING_OFFSET, MOST_OFFSET = Register(20, 4, is_signed=True), 1024
CURRENT_LIMIT = Register(38, 2)
SPEED_LIMIT = Register(44, 4)
MOST, LEAST = Register(48, 4), Register(52, 4)
TORQUE = Register(64)  # while it is on, nothing under this address can be written
HARDWARE_ERROR = Register(70)
WATCHDOG = Register(98, is_signed=True)  # any packet feeds it, a read too
GOAL_PWM = Register(100, 2, is_signed=True)  # bounds the output in every mode; 885 is all
GOAL_CURRENT = Register(102, 2, is_signed=True)
ACCELERATION = Register(108, 4)  # 0 means no limit
GOAL_SPEED = Register(112, 4)  # likewise
GOAL = Register(116, 4, is_signed=True)
SPEED = Register(128, 4, is_signed=True)
POSITION = Register(132, 4, is_signed=True)
SETTINGS = DRIVE_MODE, MODE, HOMING_OFFSET, CURRENT_LIMIT, SPEED_LIMIT, MOST, LEAST

# Values of MODE. The last is by position, with GOAL_CURRENT as the most that it may take.
MODES = BY_CURRENT, BY_POSITION, BY_CAPPED_POSITION = 0, 3, 5
REVERSED, TIMED = 1, 4  # bits of DRIVE_MODE; when timed, GOAL_SPEED is a duration
TRIPPED = -1  # WATCHDOG after a silence. Goals are refused until 0 is written to it.
ALERT = 128  # a bit of an answer's error byte, for one of these in HARDWARE_ERROR:
ALARMS = {
    1: "its supply voltage is out of range",
    4: "it is overheated",
    8: "its encoder has failed",
    16: "it has an electrical fault",
    32: "it is overloaded",
}


def current_unit(table: bytearray) -> float:
    """Of a servo's currents, in amperes; 0 if it has no current mode."""
    return _MODELS[MODEL.get(table)][1]
