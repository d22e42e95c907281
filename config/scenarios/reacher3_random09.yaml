robot: reacher3
start: [0, 0, 0]
target: [-0.107, 0.157]
tolerance: 0.03
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [0.151, 0.184], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [0.185, -0.045], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [0.025, -0.156], radius: 0.02, height: 0.04}
- {shape: cylinder, position: [-0.08, 0.199], radius: 0.02, height: 0.04}
