# A template for a MARRtino arm whose AX-12A servos are on a serial port. Stop the stock driver first.
# Copy it, replace every FILL_IN, and follow the checklist in docs/hardware.md.
scenario: FILL_IN  # a model of your arm, and everything within its reach
interface: dynamixel
command: position
rate: 20  # Hz
unit: counts
port: FILL_IN  # such as /dev/ttyUSB0
baud_rate: 1000000
safe_action: keep_goal  # once the servos stop answering; with torque_off the arm falls
homing_speed: 0.3  # rad/s
margin: 0.005  # m kept from obstacles and the floor
# One for each joint of the robot. `offset` is the count at the model's position 0, and `sign` is 1
# if counts rise with that position. Limits are in SI units.
joints:
- {joint: joint0, id: FILL_IN, sign: FILL_IN, offset: FILL_IN, lower: FILL_IN, upper: FILL_IN, max_speed: 2, max_effort: 1.5}
- {joint: joint1, id: FILL_IN, sign: FILL_IN, offset: FILL_IN, lower: FILL_IN, upper: FILL_IN, max_speed: 2, max_effort: 1.5}
- {joint: joint2, id: FILL_IN, sign: FILL_IN, offset: FILL_IN, lower: FILL_IN, upper: FILL_IN, max_speed: 2, max_effort: 1.5}
- {joint: joint3, id: FILL_IN, sign: FILL_IN, offset: FILL_IN, lower: FILL_IN, upper: FILL_IN, max_speed: 2, max_effort: 1.5}
- {joint: joint4, id: FILL_IN, sign: FILL_IN, offset: FILL_IN, lower: FILL_IN, upper: FILL_IN, max_speed: 2, max_effort: 1.5}
