robot: ball
start: [-0.25, -0.2]
target: [0.25, 0.2]
tolerance: 0.05
control_period: 0.02
duration: 2.0
obstacles:
- shape: cylinder
  position: [0.0, 0.0]
  radius: 0.05
  height: 0.1
  yaw: 0.0
