# Take a can from a shelf, lay it in a bin, and go back: `hrl evaluate follower --scenario arm7_pick`.
robot: arm7
start: [0.0, -0.22, 0.0, 1.83, 0.0, 1.53, 0.0]
control_period: 0.02
duration: 8.0
tolerance: 0.005
steps:
- target: [0.7, -0.1, 0.49]
  orientation: {rpy: [0, 1.5708, 0], tolerance: 0.05}  # the hand points at the shelf
  grasp: can
- target: [0.1, 0.55, 0.048]
  orientation: {rpy: [0, 3.1416, 1.5708], tolerance: 0.05}  # and here, down
  release: true
- target_joints: [0.0, -0.22, 0.0, 1.83, 0.0, 1.53, 0.0]
obstacles:
- {name: can, shape: cylinder, position: [0.7, -0.1, 0.46], radius: 0.028, height: 0.12, mass: 0.35}
- {name: bottle, shape: cylinder, position: [0.62, 0.05, 0.48], radius: 0.03, height: 0.16}
- {name: shelf, shape: box, position: [0.7, -0.1, 0.39], size: [0.26, 0.6, 0.02]}
- {name: upper shelf, shape: box, position: [0.7, -0.1, 0.65], size: [0.26, 0.6, 0.02]}
- {name: left wall, shape: box, position: [0.7, 0.21], size: [0.26, 0.02, 0.8]}
- {name: right wall, shape: box, position: [0.7, -0.41], size: [0.26, 0.02, 0.8]}
- {name: back wall, shape: box, position: [0.84, -0.1], size: [0.02, 0.64, 0.8]}
- {name: bin bottom, shape: box, position: [0.1, 0.55], size: [0.3, 0.3, 0.02]}
- {name: bin front, shape: box, position: [0.1, 0.39], size: [0.34, 0.02, 0.2]}
- {name: bin back, shape: box, position: [0.1, 0.71], size: [0.34, 0.02, 0.2]}
- {name: bin left, shape: box, position: [-0.06, 0.55], size: [0.02, 0.3, 0.2]}
- {name: bin right, shape: box, position: [0.26, 0.55], size: [0.02, 0.3, 0.2]}
