robot: reacher3
start: [0, 0, 0]
target: [0.08, -0.265]
tolerance: 0.03
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [0.164, -0.127], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [0.105, 0.123], radius: 0.02, height: 0.04}
