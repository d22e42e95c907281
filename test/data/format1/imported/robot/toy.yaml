urdf: robot.urdf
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
