robot: marrtino6
start: [0, 0, 0, 0, 0, 0]
target: [0.25, 0.1, 0.2]
tolerance: 0.04
orientation: {axis: [0, 0, 1], along: [1, 0, 0], tolerance: 0.5}
control_period: 0.02
duration: 3.0
floor: true
holding: {shape: cylinder, radius: 0.01, height: 0.04, position: [0, 0, 0.02], mass: 0.05}
mismatch: {payload: 0.1, mass_scale: 1.1, friction: 0.01, delay: 0.02, noise: 0.001}
obstacles:
- {name: lid, shape: box, position: [-0.4, 0, 0.3], size: [0.1, 0.1, 0.02], rpy: [0, 0.6, 0]}
- {shape: mesh, file: bar.stl, scale: 0.5, position: [0, -0.3], quaternion_xyzw: [0, 0, 1, 1]}
- {shape: points, file: scan.xyz, radius: 0.005}
