# Our layout, in place of the paper's unpublished FTbO3a.
robot: ball
start: [-0.25, -0.2]
target: [-0.3, 0.3]
tolerance: 0.05
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [-0.39, 0.1], radius: 0.05, height: 0.1}
- {shape: cylinder, position: [-0.26, 0.1], radius: 0.05, height: 0.1}
- {shape: cylinder, position: [-0.13, 0.1], radius: 0.05, height: 0.1}
