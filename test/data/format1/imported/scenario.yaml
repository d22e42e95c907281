robot: robot/toy.yaml
start: [0.0, 0.0, 0.7]
target: [0.346, 0.1, 0.323]
tolerance: 0.025
control_period: 0.02
duration: 2.0
obstacles:
- shape: sphere
  position: [0.282, 0.04, 0.472]
  radius: 0.042
  yaw: 0.0
