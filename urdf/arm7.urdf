<?xml version="1.0"?>
<!-- A 7-joint arm of our own design, the size of a research cobot: it reaches 0.93 m from the
     shoulder and weighs 20 kg. The fingers stay open, 88 mm apart, with the tip between them.
     The tip's z points out of the hand, and its y from finger to finger.
     Each link's inertia is that of its shapes at an even density. -->
<robot name="arm7">
  <link name="base">
    <inertial>
      <origin xyz="0 0 0.075"/>
      <mass value="4.0"/>
      <inertia ixx="0.0139" iyy="0.0139" izz="0.0128" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.075"/>
      <geometry><cylinder radius="0.08" length="0.15"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.075"/>
      <geometry><cylinder radius="0.08" length="0.15"/></geometry>
    </collision>
  </link>

  <joint name="joint1" type="revolute">
    <parent link="base"/>
    <child link="link1"/>
    <origin xyz="0 0 0.15"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="90" velocity="2.2"/>
    <dynamics damping="0.1"/>
  </joint>
  <link name="link1">
    <inertial>
      <origin xyz="0 0 0.095"/>
      <mass value="3.5"/>
      <inertia ixx="0.0137" iyy="0.0137" izz="0.0063" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.095"/>
      <geometry><cylinder radius="0.06" length="0.19"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.095"/>
      <geometry><cylinder radius="0.06" length="0.19"/></geometry>
    </collision>
  </link>

  <joint name="joint2" type="revolute">
    <parent link="link1"/>
    <child link="link2"/>
    <origin xyz="0 0 0.19"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.0" upper="2.0" effort="90" velocity="2.2"/>
    <dynamics damping="0.1"/>
  </joint>
  <link name="link2">
    <inertial>
      <origin xyz="0 0 0.0402"/>
      <mass value="3.5"/>
      <inertia ixx="0.0201" iyy="0.0182" izz="0.00902" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.07" length="0.16"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.095"/>
      <geometry><cylinder radius="0.055" length="0.19"/></geometry>
    </visual>
    <collision>
      <origin rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.07" length="0.16"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.095"/>
      <geometry><cylinder radius="0.055" length="0.19"/></geometry>
    </collision>
  </link>

  <joint name="joint3" type="revolute">
    <parent link="link2"/>
    <child link="link3"/>
    <origin xyz="0 0 0.19"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="60" velocity="2.4"/>
    <dynamics damping="0.1"/>
  </joint>
  <link name="link3">
    <inertial>
      <origin xyz="0 0 0.09"/>
      <mass value="2.5"/>
      <inertia ixx="0.00831" iyy="0.00831" izz="0.00313" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.09"/>
      <geometry><cylinder radius="0.05" length="0.18"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.09"/>
      <geometry><cylinder radius="0.05" length="0.18"/></geometry>
    </collision>
  </link>

  <joint name="joint4" type="revolute">
    <parent link="link3"/>
    <child link="link4"/>
    <origin xyz="0 0 0.18"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="2.6" effort="60" velocity="2.4"/>
    <dynamics damping="0.1"/>
  </joint>
  <link name="link4">
    <inertial>
      <origin xyz="0 0 0.036"/>
      <mass value="2.5"/>
      <inertia ixx="0.0108" iyy="0.0101" izz="0.0044" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.06" length="0.13"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.085"/>
      <geometry><cylinder radius="0.045" length="0.17"/></geometry>
    </visual>
    <collision>
      <origin rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.06" length="0.13"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.085"/>
      <geometry><cylinder radius="0.045" length="0.17"/></geometry>
    </collision>
  </link>

  <joint name="joint5" type="revolute">
    <parent link="link4"/>
    <child link="link5"/>
    <origin xyz="0 0 0.17"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="20" velocity="2.8"/>
    <dynamics damping="0.1"/>
  </joint>
  <link name="link5">
    <inertial>
      <origin xyz="0 0 0.09"/>
      <mass value="1.7"/>
      <inertia ixx="0.00527" iyy="0.00527" izz="0.00136" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.09"/>
      <geometry><cylinder radius="0.04" length="0.18"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.09"/>
      <geometry><cylinder radius="0.04" length="0.18"/></geometry>
    </collision>
  </link>

  <joint name="joint6" type="revolute">
    <parent link="link5"/>
    <child link="link6"/>
    <origin xyz="0 0 0.18"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.1" upper="2.1" effort="20" velocity="2.8"/>
    <dynamics damping="0.1"/>
  </joint>
  <link name="link6">
    <inertial>
      <origin xyz="0 0 0.0163"/>
      <mass value="1.2"/>
      <inertia ixx="0.00167" iyy="0.00167" izz="0.00102" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.05"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.0425"/>
      <geometry><cylinder radius="0.035" length="0.085"/></geometry>
    </visual>
    <collision>
      <geometry><sphere radius="0.05"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.0425"/>
      <geometry><cylinder radius="0.035" length="0.085"/></geometry>
    </collision>
  </link>

  <joint name="joint7" type="revolute">
    <parent link="link6"/>
    <child link="link7"/>
    <origin xyz="0 0 0.085"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.0" upper="3.0" effort="10" velocity="3.0"/>
    <dynamics damping="0.1"/>
  </joint>
  <link name="link7">
    <inertial>
      <origin xyz="0 0 0.015"/>
      <mass value="0.4"/>
      <inertia ixx="0.000153" iyy="0.000153" izz="0.000245" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.015"/>
      <geometry><cylinder radius="0.035" length="0.03"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.015"/>
      <geometry><cylinder radius="0.035" length="0.03"/></geometry>
    </collision>
  </link>

  <joint name="hand_mount" type="fixed">
    <parent link="link7"/>
    <child link="hand"/>
    <origin xyz="0 0 0.03"/>
  </joint>
  <link name="hand">
    <inertial>
      <origin xyz="0 0 0.025"/>
      <mass value="0.6"/>
      <inertia ixx="0.0014" iyy="0.00025" izz="0.0014" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.025"/>
      <geometry><box size="0.05 0.16 0.05"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.025"/>
      <geometry><box size="0.05 0.16 0.05"/></geometry>
    </collision>
  </link>

  <joint name="left_finger_mount" type="fixed">
    <parent link="hand"/>
    <child link="left_finger"/>
    <origin xyz="0 0.05 0.05"/>
  </joint>
  <link name="left_finger">
    <inertial>
      <origin xyz="0 0 0.0325"/>
      <mass value="0.03"/>
      <inertia ixx="1.09e-05" iyy="1.16e-05" izz="1.36e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.0325"/>
      <geometry><box size="0.02 0.012 0.065"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.0325"/>
      <geometry><box size="0.02 0.012 0.065"/></geometry>
    </collision>
  </link>

  <joint name="right_finger_mount" type="fixed">
    <parent link="hand"/>
    <child link="right_finger"/>
    <origin xyz="0 -0.05 0.05"/>
  </joint>
  <link name="right_finger">
    <inertial>
      <origin xyz="0 0 0.0325"/>
      <mass value="0.03"/>
      <inertia ixx="1.09e-05" iyy="1.16e-05" izz="1.36e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.0325"/>
      <geometry><box size="0.02 0.012 0.065"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.0325"/>
      <geometry><box size="0.02 0.012 0.065"/></geometry>
    </collision>
  </link>

  <joint name="tip_mount" type="fixed">
    <parent link="hand"/>
    <child link="tip"/>
    <origin xyz="0 0 0.1"/>
  </joint>
  <link name="tip"/>
</robot>
