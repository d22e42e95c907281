robot: reacher3
start: [0, 0, 0]
target: [-0.029, 0.209]
tolerance: 0.03
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [0.096, 0.17], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [-0.124, 0.131], radius: 0.02, height: 0.04}
