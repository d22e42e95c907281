# marrtino_servo on emulated STS3215 servos: `hrl hardware emulate emulated_feetech`.
scenario: marrtino_servo_poles
emulated: true  # so the stand-in's pseudo-terminal is opened in place of the port
interface: feetech
command: position
rate: 20
unit: counts
port: /dev/ttyACM0
calibration: emulated_feetech.json
safe_action: keep_goal
homing_speed: 0.6
joints:
- {joint: joint0, sign: 1, max_speed: 3}
- {joint: joint1, sign: 1, max_speed: 3}
- {joint: joint2, sign: -1, max_speed: 3}
- {joint: joint3, sign: 1, max_speed: 3}
- {joint: joint4, sign: 1, max_speed: 3}
gripper: {interface: servo, id: 6, open: 3000, closed: 2000}  # for scenario:=marrtino_servo_pick
