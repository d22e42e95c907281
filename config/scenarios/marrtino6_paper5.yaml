# Our layout, in place of the paper's unpublished TO3b.
robot: marrtino6
start: [0, 0, 0, 0, 0, 0]
target: [-0.27, 0.1, 0.12]
tolerance: 0.05
control_period: 0.02
duration: 3.0
obstacles:
- {shape: cylinder, position: [-0.17, 0.06], radius: 0.02, height: 0.5}
- {shape: cylinder, position: [-0.2, -0.1], radius: 0.02, height: 0.5}
- {shape: cylinder, position: [-0.12, 0.2], radius: 0.02, height: 0.5}
