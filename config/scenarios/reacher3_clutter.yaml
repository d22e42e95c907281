# reacher3_trap01 with ten times the obstacles, to time the planner.
robot: reacher3
start: [0, 0, 0]
target: [-0.076, 0.171]
tolerance: 0.03
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [0.177, 0.125], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [-0.197, -0.077], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [0.205, -0.175], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [0.083, -0.168], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [-0.12, -0.139], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [0.121, -0.288], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.216, -0.171], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.305, -0.086], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [0.052, -0.12], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.021, -0.164], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [0.156, -0.181], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.124, -0.228], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.155, -0.137], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.103, -0.239], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.078, -0.192], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [0.181, 0.206], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.19, -0.03], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.307, 0.027], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.175, -0.084], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.164, -0.11], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.239, 0.194], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [0.036, 0.252], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [0.256, 0.149], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [0.041, -0.173], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.275, 0.089], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.14, 0.096], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [0.207, 0.133], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.08, 0.252], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [0.099, 0.303], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.1, 0.113], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.217, -0.229], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.299, 0.117], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.215, 0.0], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.24, -0.226], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [0.011, -0.229], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.282, -0.053], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.238, 0.141], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [-0.077, -0.307], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [0.207, 0.182], radius: 0.01, height: 0.04}
- {shape: cylinder, position: [0.29, -0.143], radius: 0.01, height: 0.04}
