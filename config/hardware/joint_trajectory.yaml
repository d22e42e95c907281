# A template for an arm behind ros2_control's joint_trajectory_controller.
# Copy it, replace every FILL_IN, and follow the checklist in docs/hardware.md.
scenario: FILL_IN  # a model of your arm, imported with --servo, and everything within its reach
interface: joint_trajectory
command: position
rate: FILL_IN  # Hz, the controller manager's update_rate
states_topic: /joint_states
commands_topic: FILL_IN  # such as /joint_trajectory_controller/joint_trajectory
safe_action: keep_goal
homing_speed: 0.3  # rad/s
margin: 0.005  # m kept from obstacles and the floor
# One for each joint of the robot, in any order.
# The driver reads offset + sign x the model's position. Limits are in SI units.
joints:
- joint: FILL_IN  # its name in the URDF
  name: FILL_IN  # its name in /joint_states
  sign: FILL_IN
  offset: FILL_IN
  lower: FILL_IN
  upper: FILL_IN
  max_speed: FILL_IN  # the only speed limit: a pendant's speed slider does not slow these commands
