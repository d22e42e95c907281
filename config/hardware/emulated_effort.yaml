# reacher3 behind an emulated forward controller: `hrl hardware emulate emulated_effort`.
scenario: reacher3_trap01
emulated: true  # so its topics are under /emulated, where no real driver is
interface: ros2_control
command: effort
rate: 100
states_topic: /joint_states
commands_topic: /arm_controller/commands
driver_adds_gravity: false
reports_efforts: true
safe_action: zero_effort  # the arm is level, so it does not fall
if_bridge_dies: watchdog
homing_speed: 1.0
margin: 0.002
joints:
- {joint: joint0, name: joint0, sign: 1, offset: 0, max_speed: 12, max_effort: 200}
- {joint: joint1, name: joint1, sign: 1, offset: 0, max_speed: 12, max_effort: 200}
- {joint: joint2, name: joint2, sign: 1, offset: 0, max_speed: 12, max_effort: 200}
