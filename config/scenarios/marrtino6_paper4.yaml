# Our layout, in place of the paper's unpublished TO3a.
robot: marrtino6
start: [0, 0, 0, 0, 0, 0]
target: [0.2, 0.22, 0.1]
tolerance: 0.05
control_period: 0.02
duration: 3.0
obstacles:
- {shape: cylinder, position: [0.12, 0.12], radius: 0.02, height: 0.5}
- {shape: cylinder, position: [0.22, 0.02], radius: 0.02, height: 0.5}
- {shape: cylinder, position: [0.0, 0.2], radius: 0.02, height: 0.5}
