# Imported from toy.urdf.xacro.
# held still: left_joint at 0, right_joint at 0
# continuous, so limited to a turn each way: column_joint
# always close, so their contacts are ignored: column with floor
urdf: toy_model/robot.urdf
tip: tool
armature: [0.1, 0.1, 0.1]
stiffness: [0.0]
capsules: false
floor: true
ignored_contacts:
- [column, floor]
physics_step: 0.005
cruise_speed: 2.5
max_acceleration: 25.0
