# marrtino_current on emulated Dynamixel X servos: `hrl hardware emulate emulated_dynamixel_current`.
scenario: marrtino_current_poles
emulated: true  # so the stand-in's pseudo-terminal is opened in place of the port
interface: dynamixel_x
command: effort
rate: 50
unit: counts
port: /dev/ttyUSB2
driver_adds_gravity: false
safe_action: gravity_effort
if_bridge_dies: watchdog
homing_speed: 0.6
joints:
- {joint: joint0, id: 11, sign: 1, offset: 2048, max_speed: 3, max_effort: 1.5, torque_constant: 0.8}
- {joint: joint1, id: 12, sign: -1, offset: 2048, max_speed: 3, max_effort: 1.5, torque_constant: 0.8}
- {joint: joint2, id: 13, sign: 1, offset: 1900, max_speed: 3, max_effort: 1.5, torque_constant: 0.8}
- {joint: joint3, id: 14, sign: -1, offset: 2200, max_speed: 3, max_effort: 1.5, torque_constant: 0.8}
- {joint: joint4, id: 15, sign: 1, offset: 2048, max_speed: 3, max_effort: 1.5, torque_constant: 0.8}
