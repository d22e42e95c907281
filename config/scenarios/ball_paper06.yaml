# Our layout, in place of the paper's unpublished FTbO1b.
robot: ball
start: [-0.25, -0.2]
target: [-0.3, 0.3]
tolerance: 0.05
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [-0.28, 0.17], radius: 0.05, height: 0.1}
