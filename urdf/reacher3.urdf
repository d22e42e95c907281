<?xml version="1.0"?>
<!-- The planar arm of Cipollone et al. (2025), from the dimensions of their published model.
     The model has no speed limit; URDF needs one, and 100 rad/s is beyond what the arm reaches. -->
<robot name="reacher3">
  <link name="world">
    <visual>
      <origin xyz="0 0 0.0125"/>
      <geometry><cylinder radius="0.011" length="0.025"/></geometry>
    </visual>
  </link>

  <joint name="joint0" type="revolute">
    <parent link="world"/>
    <child link="link0"/>
    <origin xyz="0 0 0.015"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.14" upper="3.14" effort="200" velocity="100"/>
    <dynamics damping="1"/>
  </joint>
  <link name="link0">
    <inertial>
      <origin xyz="0.05 0 0"/>
      <mass value="3.56047167e-05"/>
      <inertia ixx="1.73834793e-09" iyy="3.91756604e-08" izz="3.91756604e-08" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.05 0 0" rpy="0 1.5707963267949 0"/>
      <geometry><cylinder radius="0.01" length="0.1"/></geometry>
    </visual>
    <collision>
      <origin xyz="0.05 0 0" rpy="0 1.5707963267949 0"/>
      <geometry><cylinder radius="0.01" length="0.1"/></geometry>
    </collision>
  </link>

  <joint name="joint1" type="revolute">
    <parent link="link0"/>
    <child link="link1"/>
    <origin xyz="0.1 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.8" upper="1.8" effort="200" velocity="100"/>
    <dynamics damping="1"/>
  </joint>
  <link name="link1">
    <inertial>
      <origin xyz="0.05 0 0"/>
      <mass value="3.56047167e-05"/>
      <inertia ixx="1.73834793e-09" iyy="3.91756604e-08" izz="3.91756604e-08" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.05 0 0" rpy="0 1.5707963267949 0"/>
      <geometry><cylinder radius="0.01" length="0.1"/></geometry>
    </visual>
    <collision>
      <origin xyz="0.05 0 0" rpy="0 1.5707963267949 0"/>
      <geometry><cylinder radius="0.01" length="0.1"/></geometry>
    </collision>
  </link>

  <joint name="joint2" type="revolute">
    <parent link="link1"/>
    <child link="link2"/>
    <origin xyz="0.1 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.8" upper="1.8" effort="200" velocity="100"/>
    <dynamics damping="1"/>
  </joint>
  <link name="link2">
    <inertial>
      <origin xyz="0.0563157895 0 0"/>
      <mass value="3.97935069e-05"/>
      <inertia ixx="1.90589954e-09" iyy="5.28355257e-08" izz="5.28355257e-08" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.05 0 0" rpy="0 1.5707963267949 0"/>
      <geometry><cylinder radius="0.01" length="0.1"/></geometry>
    </visual>
    <collision>
      <origin xyz="0.05 0 0" rpy="0 1.5707963267949 0"/>
      <geometry><cylinder radius="0.01" length="0.1"/></geometry>
    </collision>
    <visual>
      <origin xyz="0.11 0 0"/>
      <geometry><sphere radius="0.01"/></geometry>
    </visual>
    <collision>
      <origin xyz="0.11 0 0"/>
      <geometry><sphere radius="0.01"/></geometry>
    </collision>
  </link>

  <joint name="tip_mount" type="fixed">
    <parent link="link2"/>
    <child link="tip"/>
    <origin xyz="0.11 0 0"/>
  </joint>
  <link name="tip">
    <inertial>
      <mass value="0"/>
      <inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
</robot>
