robot: marrtino_current
start: [0, 0, 0, 0, 0]
target: [0.267, -0.083, 0.102]
tolerance: 0.04
control_period: 0.02
duration: 4.0
obstacles:
- shape: cylinder
  position: [0.147, -0.034]
  radius: 0.02
  height: 0.5
- shape: cylinder
  position: [0.175, 0.16]
  radius: 0.02
  height: 0.5
