urdf: plain.urdf
tip: tip
armature: [0.02, 0.01]
stiffness: 0.1
capsules: false
ignored_contacts: [[base, fore]]
physics_step: 0.005
cruise_speed: 1.5
max_acceleration: 10
servo: {gain: 60, max_step: 0.06, resolution: 0.0015, delay: 0.01}
