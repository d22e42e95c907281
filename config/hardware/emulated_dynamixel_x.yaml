# marrtino_servo on emulated Dynamixel X servos: `hrl hardware emulate emulated_dynamixel_x`.
scenario: marrtino_servo_poles
emulated: true  # so the stand-in's pseudo-terminal is opened in place of the port
interface: dynamixel_x
command: position
rate: 20
unit: counts
port: /dev/ttyUSB1
safe_action: keep_goal
homing_speed: 0.6
joints:
- {joint: joint0, id: 11, sign: 1, offset: 2048, max_speed: 3}
- {joint: joint1, id: 12, sign: -1, offset: 2048, max_speed: 3}
- {joint: joint2, id: 13, sign: 1, offset: 1900, max_speed: 3}
- {joint: joint3, id: 14, sign: -1, offset: 2200, max_speed: 3}
- {joint: joint4, id: 15, sign: 1, offset: 2048, max_speed: 3}
