# marrtino_servo on an emulated AX-12A bus: `hrl hardware emulate emulated_dynamixel`.
scenario: marrtino_servo_poles
emulated: true  # so the stand-in's pseudo-terminal is opened in place of the port
interface: dynamixel
command: position
rate: 20
unit: counts
port: /dev/ttyUSB0
safe_action: keep_goal
homing_speed: 0.6
joints:
- {joint: joint0, id: 1, sign: 1, offset: 512, max_speed: 3, max_effort: 1.5}
- {joint: joint1, id: 2, sign: -1, offset: 512, max_speed: 3, max_effort: 1.5}
- {joint: joint2, id: 3, sign: 1, offset: 480, max_speed: 3, max_effort: 1.5}
- {joint: joint3, id: 4, sign: -1, offset: 530, max_speed: 3, max_effort: 1.5}
- {joint: joint4, id: 5, sign: 1, offset: 512, max_speed: 3, max_effort: 1.5}
