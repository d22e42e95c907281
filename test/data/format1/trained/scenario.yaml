robot: reacher3
start: [0.0, 0.0, 0.0]
target: [-0.189, 0.077]
tolerance: 0.03
control_period: 0.02
duration: 2.0
obstacles:
- shape: cylinder
  position: [0.143, 0.091]
  radius: 0.02
  height: 0.04
  yaw: 0.0
- shape: cylinder
  position: [-0.081, -0.138]
  radius: 0.02
  height: 0.04
  yaw: 0.0
- shape: cylinder
  position: [0.097, 0.198]
  radius: 0.02
  height: 0.04
  yaw: 0.0
- shape: cylinder
  position: [-0.135, -0.018]
  radius: 0.02
  height: 0.04
  yaw: 0.0
