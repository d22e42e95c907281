# Made by `hrl scene table --goal pose --seed 0`.
robot: arm7
start: [0.0, -0.22, 0.0, 1.83, 0.0, 1.53, 0.0]
target: [0.4171, -0.4281, 0.4352]
tolerance: 0.005
orientation:
  quaternion_xyzw: [0.6267, 0.3737, -0.5873, 0.3502]
  tolerance: 0.05
control_period: 0.02
duration: 6.0
obstacles:
- name: table
  shape: box
  position: [0.4171, -0.428, 0.3365]
  size: [0.5384, 0.5384, 0.0179]
  yaw: -0.899
- name: can
  shape: cylinder
  position: [0.4171, -0.428, 0.4083]
  radius: 0.0269
  height: 0.1256
  yaw: -0.899
- name: leg 1
  shape: box
  position: [0.7449, -0.4654, 0.1638]
  size: [0.0359, 0.0359, 0.3275]
  yaw: -0.899
- name: leg 2
  shape: box
  position: [0.3797, -0.7558, 0.1638]
  size: [0.0359, 0.0359, 0.3275]
  yaw: -0.899
- name: leg 3
  shape: box
  position: [0.4545, -0.1002, 0.1638]
  size: [0.0359, 0.0359, 0.3275]
  yaw: -0.899
- name: leg 4
  shape: box
  position: [0.0893, -0.3906, 0.1638]
  size: [0.0359, 0.0359, 0.3275]
  yaw: -0.899
- name: bottle 1
  shape: cylinder
  position: [0.3646, -0.2825, 0.4529]
  radius: 0.0269
  height: 0.2149
  yaw: -0.899
- name: carton 1
  shape: box
  position: [0.2447, -0.3738, 0.4321]
  size: [0.0449, 0.0987, 0.1733]
  yaw: -0.8636
- name: bottle 2
  shape: cylinder
  position: [0.2967, -0.5132, 0.4818]
  radius: 0.0269
  height: 0.2728
  yaw: -0.899
- name: carton 2
  shape: box
  position: [0.4111, -0.5978, 0.4208]
  size: [0.0449, 0.0987, 0.1507]
  yaw: -0.2961
- name: bottle 3
  shape: cylinder
  position: [0.5655, -0.5495, 0.4446]
  radius: 0.0269
  height: 0.1982
  yaw: -0.899
- name: carton 3
  shape: box
  position: [0.596, -0.3855, 0.4758]
  size: [0.0449, 0.0987, 0.2606]
  yaw: -2.3041
