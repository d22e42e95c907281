# A template for MARRtino's stock ROS 2 driver, which takes degrees and reports nothing.
# Such an arm can only replay a path. Copy this, replace every FILL_IN, and see docs/hardware.md.
scenario: FILL_IN  # a model of your arm, and everything within its reach
interface: joint_topics
command: position
rate: 20  # Hz
unit: degrees
safe_action: keep_goal
homing_speed: 0.3  # rad/s, of the replay too
margin: 0.005  # m kept from obstacles and the floor
# One for each joint of the robot, with a topic such as /right_elbow_controller/command. `offset` is
# the command at the model's position 0. The driver turns at about 0.58 rad/s, so stay under that.
joints:
- {joint: joint0, topic: FILL_IN, sign: FILL_IN, offset: FILL_IN, lower: FILL_IN, upper: FILL_IN, max_speed: 0.5}
- {joint: joint1, topic: FILL_IN, sign: FILL_IN, offset: FILL_IN, lower: FILL_IN, upper: FILL_IN, max_speed: 0.5}
- {joint: joint2, topic: FILL_IN, sign: FILL_IN, offset: FILL_IN, lower: FILL_IN, upper: FILL_IN, max_speed: 0.5}
- {joint: joint3, topic: FILL_IN, sign: FILL_IN, offset: FILL_IN, lower: FILL_IN, upper: FILL_IN, max_speed: 0.5}
- {joint: joint4, topic: FILL_IN, sign: FILL_IN, offset: FILL_IN, lower: FILL_IN, upper: FILL_IN, max_speed: 0.5}
