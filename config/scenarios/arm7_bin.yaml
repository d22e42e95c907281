# Made by `hrl scene bin --goal axis --seed 0`.
robot: arm7
start: [0.0, -0.22, 0.0, 1.83, 0.0, 1.53, 0.0]
target: [0.276, 0.3912, 0.3362]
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
  position: [0.2718, 0.4139, 0.1546]
  size: [0.3853, 0.2997, 0.3093]
  yaw: 0.8933
- name: front wall
  shape: box
  position: [0.1454, 0.2568, 0.4003]
  size: [0.0179, 0.2997, 0.218]
  yaw: 0.8933
- name: left wall
  shape: box
  position: [0.1481, 0.5135, 0.4003]
  size: [0.3853, 0.0179, 0.218]
  yaw: 0.8933
- name: right wall
  shape: box
  position: [0.3956, 0.3144, 0.4003]
  size: [0.3853, 0.0179, 0.218]
  yaw: 0.8933
- name: back wall
  shape: box
  position: [0.3982, 0.571, 0.4003]
  size: [0.0179, 0.2997, 0.218]
  yaw: 0.8933
- name: lid
  shape: box
  position: [0.3333, 0.4903, 0.6771]
  size: [0.3853, 0.2997, 0.0179]
  rpy: [0.0, 1.0573, 0.8933]
- name: can
  shape: cylinder
  position: [0.2761, 0.3912, 0.3362]
  radius: 0.0269
  height: 0.1256
  rpy: [0.0, 1.5708, 1.9285]
