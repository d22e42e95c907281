# marrtino_servo's links, driven by effort as Dynamixel X servos are by current. It falls without.
urdf: ../../urdf/marrtino_servo.urdf
tip: tip
armature: 0.01
capsules: true
physics_step: 0.005
cruise_speed: 1.2
max_acceleration: 10.0
