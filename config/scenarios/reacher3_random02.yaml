robot: reacher3
start: [0, 0, 0]
target: [0.122, -0.24]
tolerance: 0.03
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [0.209, -0.193], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [-0.031, 0.228], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [-0.153, -0.02], radius: 0.02, height: 0.04}
