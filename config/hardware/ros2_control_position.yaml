# A template for an arm behind a ros2_control forward controller with interface_name: position.
# Copy it, replace every FILL_IN, and follow the checklist in docs/hardware.md.
scenario: FILL_IN  # a model of your arm, imported with --servo, and everything within its reach
interface: ros2_control
command: position
rate: FILL_IN  # Hz, the controller manager's update_rate
states_topic: /joint_states
commands_topic: /arm_controller/commands
safe_action: keep_goal
homing_speed: 0.3  # rad/s
margin: 0.005  # m kept from obstacles and the floor
# One for each joint of the robot, in the order of the controller's `joints` parameter.
# The driver reads offset + sign x the model's position. Limits are in SI units.
joints:
- joint: FILL_IN  # its name in the URDF
  name: FILL_IN  # its name in /joint_states
  sign: FILL_IN
  offset: FILL_IN
  lower: FILL_IN
  upper: FILL_IN
  max_speed: FILL_IN
