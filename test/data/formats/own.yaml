robot: profile.yaml
start: [0, 0]
target_joints: [1, 0.5]
tolerance: 0.04
control_period: 0.02
duration: 3.0
