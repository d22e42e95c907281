# Made by `hrl scene shelf --goal pose --seed 0`.
robot: arm7
start: [0.0, -0.22, 0.0, 1.83, 0.0, 1.53, 0.0]
target: [0.3197, 0.7303, 0.4556]
tolerance: 0.005
orientation:
  quaternion_xyzw: [-0.4106, 0.5756, 0.4107, 0.5757]
  tolerance: 0.05
control_period: 0.02
duration: 6.0
obstacles:
- name: shelf
  shape: box
  position: [0.3278, 0.7138, 0.3569]
  size: [0.2036, 0.5971, 0.0179]
  yaw: 1.1708
- name: upper shelf
  shape: box
  position: [0.3278, 0.7138, 0.6386]
  size: [0.2036, 0.5971, 0.0179]
  yaw: 1.1708
- name: top
  shape: box
  position: [0.3278, 0.7138, 0.9024]
  size: [0.2036, 0.5971, 0.0179]
  yaw: 1.1708
- name: left wall
  shape: box
  position: [0.0445, 0.8336, 0.4557]
  size: [0.2036, 0.0179, 0.9114]
  yaw: 1.1708
- name: right wall
  shape: box
  position: [0.6111, 0.594, 0.4557]
  size: [0.2036, 0.0179, 0.9114]
  yaw: 1.1708
- name: back wall
  shape: box
  position: [0.3709, 0.8158, 0.4557]
  size: [0.0179, 0.5971, 0.9114]
  yaw: 1.1708
- name: can
  shape: cylinder
  position: [0.3197, 0.7303, 0.4286]
  radius: 0.0269
  height: 0.1256
  yaw: 1.1708
- name: left can
  shape: cylinder
  position: [0.1871, 0.7452, 0.4286]
  radius: 0.0269
  height: 0.1256
  yaw: 1.1708
- name: right can
  shape: cylinder
  position: [0.4183, 0.6454, 0.4286]
  radius: 0.0269
  height: 0.1256
  yaw: 1.1708
