# Our layout, in place of the paper's unpublished FTO2d.
robot: reacher3
start: [0, 0, 0]
target: [-0.075, 0.175]
tolerance: 0.05
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [0.22, 0.14], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [-0.15, -0.05], radius: 0.02, height: 0.04}
