# Our layout, in place of the paper's unpublished TO2a.
robot: marrtino6
start: [0, 0, 0, 0, 0, 0]
target: [0.25, -0.15, 0.1]
tolerance: 0.05
control_period: 0.02
duration: 3.0
obstacles:
- {shape: cylinder, position: [0.16, -0.1], radius: 0.02, height: 0.5}
- {shape: cylinder, position: [0.18, 0.12], radius: 0.02, height: 0.5}
