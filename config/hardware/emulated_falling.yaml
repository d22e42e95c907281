# arm7, which falls without effort, behind a 200 Hz driver: `hrl hardware emulate emulated_falling`.
scenario: arm7_table
emulated: true  # so its topics are under /emulated, where no real driver is
interface: ros2_control
command: effort
rate: 200
states_topic: /arm7/joint_states
commands_topic: /arm7/effort_controller/commands
driver_adds_gravity: false
reports_efforts: true
safe_action: gravity_effort
if_bridge_dies: watchdog
homing_speed: 0.6
margin: 0.001
joints:
- {joint: joint1, name: joint1, sign: 1, offset: 0, max_speed: 2.2, max_effort: 90}
- {joint: joint2, name: joint2, sign: 1, offset: 0, max_speed: 2.2, max_effort: 90}
- {joint: joint3, name: joint3, sign: 1, offset: 0, max_speed: 2.4, max_effort: 60}
- {joint: joint4, name: joint4, sign: 1, offset: 0, max_speed: 2.4, max_effort: 60}
- {joint: joint5, name: joint5, sign: 1, offset: 0, max_speed: 2.8, max_effort: 20}
- {joint: joint6, name: joint6, sign: 1, offset: 0, max_speed: 2.8, max_effort: 20}
- {joint: joint7, name: joint7, sign: 1, offset: 0, max_speed: 3, max_effort: 10}
