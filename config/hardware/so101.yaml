# A template for an SO-101 follower that LeRobot has calibrated. Close LeRobot first.
# Copy it, replace every FILL_IN, and follow the checklist in docs/hardware.md.
scenario: FILL_IN  # of so101_new_calib.urdf, imported with --servo sts3215, and all within its reach
interface: feetech
command: position
rate: 50  # Hz, once in each control_period
unit: counts
port: FILL_IN  # such as /dev/ttyACM0
calibration: FILL_IN  # such as ~/.cache/huggingface/lerobot/calibration/robots/so_follower/NAME.json
safe_action: keep_goal  # once the servos stop answering; with torque_off the arm falls
homing_speed: 0.3  # rad/s
margin: 0.005  # m kept from obstacles and the floor
# The calibration gives each joint's id and range, and its zero is the middle of that range. Add an
# `offset`, in counts, where that is not the model's zero.
joints:
- {joint: shoulder_pan, sign: 1, max_speed: 2}
- {joint: shoulder_lift, sign: 1, max_speed: 2}
- {joint: elbow_flex, sign: 1, max_speed: 2}
- {joint: wrist_flex, sign: 1, max_speed: 2}
- {joint: wrist_roll, sign: 1, max_speed: 2}
# For steps that grasp; see docs/pick-and-place.md. Otherwise the gripper is left as it is.
# gripper: {interface: servo, id: 6, open: 2900, closed: 2040}  # counts: put in your own
