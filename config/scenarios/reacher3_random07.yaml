robot: reacher3
start: [0, 0, 0]
target: [-0.011, -0.268]
tolerance: 0.03
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [0.104, -0.166], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [-0.205, -0.055], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [0.214, 0.168], radius: 0.02, height: 0.04}
