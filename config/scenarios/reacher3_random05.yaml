robot: reacher3
start: [0, 0, 0]
target: [0.113, 0.239]
tolerance: 0.03
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [0.141, 0.126], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [-0.013, -0.188], radius: 0.02, height: 0.04}
