# Made by `hrl scene cage --goal pose --seed 0`.
robot: arm7
start: [0.0, -0.22, 0.0, 1.83, 0.0, 1.53, 0.0]
target: [0.6271, -0.0453, 0.2928]
tolerance: 0.005
orientation:
  quaternion_xyzw: [-0.1655, -0.9862, 0.0, 0.0]
  tolerance: 0.05
control_period: 0.02
duration: 6.0
obstacles:
- name: bottom
  shape: box
  position: [0.6399, -0.0462, 0.1329]
  size: [0.4051, 0.5216, 0.2658]
  yaw: 0.0066
- name: roof
  shape: box
  position: [0.6399, -0.0462, 0.7984]
  size: [0.4051, 0.5216, 0.0179]
  yaw: 0.0066
- name: left wall
  shape: box
  position: [0.6381, 0.2236, 0.5187]
  size: [0.4051, 0.0179, 0.5415]
  yaw: 0.0066
- name: right wall
  shape: box
  position: [0.6416, -0.316, 0.5187]
  size: [0.4051, 0.0179, 0.5415]
  yaw: 0.0066
- name: back wall
  shape: box
  position: [0.8514, -0.0448, 0.5187]
  size: [0.0179, 0.5216, 0.5415]
  yaw: 0.0066
- name: can
  shape: cylinder
  position: [0.6271, -0.0453, 0.2928]
  radius: 0.0269
  height: 0.1256
  rpy: [0.0, 1.5708, -0.3325]
- name: bottom bar
  shape: cylinder
  position: [0.4373, -0.0475, 0.3575]
  radius: 0.009
  height: 0.5216
  rpy: [1.5708, 0.0, 0.0066]
- name: lower bar
  shape: cylinder
  position: [0.4373, -0.0475, 0.4491]
  radius: 0.009
  height: 0.5216
  rpy: [1.5708, 0.0, 0.0066]
- name: upper bar
  shape: cylinder
  position: [0.4373, -0.0475, 0.6997]
  radius: 0.009
  height: 0.5216
  rpy: [1.5708, 0.0, 0.0066]
