# Made by `hrl scene bin --goal axis --seed 0`.
robot: arm7
start: [0.0, -0.22, 0.0, 1.83, 0.0, 1.53, 0.0]
target: [0.3235, -0.4572, 0.1914]
tolerance: 0.005
orientation:
  axis: [0.0, 0.0, 1.0]
  along: [0.0, 0.0, -1.0]
  tolerance: 0.05
control_period: 0.02
duration: 6.0
obstacles:
- name: bottom
  shape: box
  position: [0.3273, -0.4753, 0.0822]
  size: [0.3798, 0.3406, 0.1644]
  yaw: -0.9862
- name: front wall
  shape: box
  position: [0.2176, -0.3095, 0.2478]
  size: [0.0179, 0.3406, 0.2025]
  yaw: -0.9862
- name: left wall
  shape: box
  position: [0.4768, -0.3764, 0.2478]
  size: [0.3798, 0.0179, 0.2025]
  yaw: -0.9862
- name: right wall
  shape: box
  position: [0.1778, -0.5743, 0.2478]
  size: [0.3798, 0.0179, 0.2025]
  yaw: -0.9862
- name: back wall
  shape: box
  position: [0.4371, -0.6412, 0.2478]
  size: [0.0179, 0.3406, 0.2025]
  yaw: -0.9862
- name: lid
  shape: box
  position: [0.3884, -0.5676, 0.5216]
  size: [0.3798, 0.3406, 0.0179]
  rpy: [0.0, 1.14, -0.9862]
- name: can
  shape: cylinder
  position: [0.3235, -0.4572, 0.1914]
  radius: 0.0269
  height: 0.1256
  rpy: [0.0, 1.5708, 0.1807]
