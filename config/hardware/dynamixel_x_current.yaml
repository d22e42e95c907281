# A template for an arm of Dynamixel X servos on a serial port, driven by current.
# Copy it, replace every FILL_IN, and follow the checklist in docs/hardware.md.
scenario: FILL_IN  # a model of your arm, and everything within its reach
interface: dynamixel_x
command: effort
rate: 50  # Hz, once in each control_period
unit: counts
port: FILL_IN  # such as /dev/ttyUSB0
baud_rate: FILL_IN  # the servos' own: 57600 from the factory, which is too slow; set them to 1000000
driver_adds_gravity: false
safe_action: gravity_effort  # once the servos stop answering; with zero_effort the arm falls
if_bridge_dies: watchdog  # with drive_timeout, only the servos' own watchdog acts, and the arm may fall
homing_speed: 0.3  # rad/s
margin: 0.005  # m kept from obstacles and the floor
# One for each joint of the robot. `offset` is the count at the model's position 0, often 2048, and
# `sign` is 1 if counts rise with that position. Limits are in SI units.
joints:
- joint: FILL_IN  # its name in the URDF
  id: FILL_IN
  sign: FILL_IN
  offset: FILL_IN
  lower: FILL_IN
  upper: FILL_IN
  max_speed: FILL_IN
  max_effort: FILL_IN
  torque_constant: FILL_IN  # N m per ampere: the data sheet's stall torque over its stall current
