# marrtino_servo behind an emulated trajectory controller: `hrl hardware emulate emulated_trajectory`.
scenario: marrtino_servo_poles
emulated: true  # so its topics are under /emulated, where no real driver is
interface: joint_trajectory
command: position
rate: 100
states_topic: /joint_states
commands_topic: /joint_trajectory_controller/joint_trajectory
reports_efforts: true
safe_action: keep_goal
homing_speed: 0.6
joints:
- {joint: joint4, name: joint4, sign: 1, offset: 0, max_speed: 3}
- {joint: joint3, name: joint3, sign: 1, offset: 0, max_speed: 3}
- {joint: joint2, name: joint2, sign: -1, offset: 0.5, max_speed: 3}
- {joint: joint1, name: joint1, sign: 1, offset: 0, max_speed: 3}
- {joint: joint0, name: joint0, sign: 1, offset: 0, max_speed: 3}
