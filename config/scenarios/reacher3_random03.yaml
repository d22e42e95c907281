robot: reacher3
start: [0, 0, 0]
target: [-0.07, 0.176]
tolerance: 0.03
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [0.119, 0.161], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [-0.183, -0.127], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [0.119, 0.209], radius: 0.02, height: 0.04}
