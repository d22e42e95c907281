# marrtino_servo behind a forward position controller: `hrl hardware emulate emulated_position`.
scenario: marrtino_servo_poles
emulated: true  # so its topics are under /emulated, where no real driver is
interface: ros2_control
command: position
rate: 100
states_topic: /servos/joint_states
commands_topic: /servos/position_controller/commands
safe_action: keep_goal
homing_speed: 0.6
joints:
- {joint: joint0, name: joint0, sign: 1, offset: 0, max_speed: 3}
- {joint: joint1, name: joint1, sign: 1, offset: 0, max_speed: 3}
- {joint: joint2, name: joint2, sign: 1, offset: 0, max_speed: 3}
- {joint: joint3, name: joint3, sign: 1, offset: 0, max_speed: 3}
- {joint: joint4, name: joint4, sign: 1, offset: 0, max_speed: 3}
