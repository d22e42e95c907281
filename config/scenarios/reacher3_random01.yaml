robot: reacher3
start: [0, 0, 0]
target: [-0.057, 0.278]
tolerance: 0.03
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [0.038, 0.228], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [0.206, 0.114], radius: 0.02, height: 0.04}
