# marrtino_servo on a topic per joint, with no feedback: `hrl hardware emulate emulated_replay`.
scenario: marrtino_servo_poles
emulated: true  # so its topics are under /emulated, where no real driver is
interface: joint_topics
command: position
rate: 20
unit: degrees
safe_action: keep_goal
homing_speed: 0.6
joints:
- {joint: joint0, topic: /joint0/command, sign: 1, offset: 0, max_speed: 3}
- {joint: joint1, topic: /joint1/command, sign: 1, offset: 0, max_speed: 3}
- {joint: joint2, topic: /joint2/command, sign: 1, offset: 0, max_speed: 3}
- {joint: joint3, topic: /joint3/command, sign: 1, offset: 0, max_speed: 3}
- {joint: joint4, topic: /joint4/command, sign: 1, offset: 0, max_speed: 3}
