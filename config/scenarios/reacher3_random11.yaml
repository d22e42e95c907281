robot: reacher3
start: [0, 0, 0]
target: [0.095, 0.25]
tolerance: 0.03
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [0.137, 0.14], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [0.043, 0.217], radius: 0.02, height: 0.04}
