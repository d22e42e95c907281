robot: reacher3
start: [0, 0, 0]
target: [0.061, 0.288]
tolerance: 0.03
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [0.182, 0.133], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [-0.187, -0.112], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [0.16, 0.162], radius: 0.02, height: 0.04}
