# A MARRtino arm on AX-12A servos. The resolution is the maker's; the other figures are estimates.
urdf: ../../urdf/marrtino_servo.urdf
tip: tip
armature: 0.004
capsules: true
physics_step: 0.005
cruise_speed: 1.2
servo:
  gain: 9.2  # stall torque at an error of 32 counts, the factory's compliance slope
  max_step: 0.08
  resolution: 0.0051182  # 300 degrees in 1023 counts
  delay: 0.01
