robot: reacher3
start: [0, 0, 0]
target: [0.196, 0.075]
tolerance: 0.03
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [0.251, 0.055], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [-0.229, 0.084], radius: 0.02, height: 0.04}
