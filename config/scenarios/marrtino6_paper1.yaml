# Our layout, in place of the paper's unpublished TO1a.
robot: marrtino6
start: [0, 0, 0, 0, 0, 0]
target: [0.28, 0.1, 0.1]
tolerance: 0.05
control_period: 0.02
duration: 3.0
obstacles:
- {shape: cylinder, position: [0.17, 0.05], radius: 0.02, height: 0.5}
