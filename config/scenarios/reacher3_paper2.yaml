# Our layout, in place of the paper's unpublished FTO2b. Target and obstacles are from the authors' code.
robot: reacher3
start: [0, 0, 0]
target: [-0.075, 0.175]
tolerance: 0.05
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [-0.12, -0.17], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [0, 0.1], radius: 0.02, height: 0.04}
