# Our layout, in place of the paper's unpublished FTO2e.
robot: reacher3
start: [0, 0, 0]
target: [-0.075, 0.175]
tolerance: 0.05
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [0.05, 0.22], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [0.17, -0.13], radius: 0.02, height: 0.04}
