<?xml version="1.0"?>
<!-- marrtino5 with its last link split by a pitch joint. The sixth joint is our design:
     the six-joint arm of Cipollone et al. (2025) is unpublished. -->
<robot name="marrtino6">
  <link name="world">
    <visual>
      <origin xyz="0 0 0.045"/>
      <geometry><cylinder radius="0.011" length="0.09"/></geometry>
    </visual>
  </link>

  <joint name="joint0" type="revolute">
    <parent link="world"/>
    <child link="link0"/>
    <origin xyz="0 0 0.091"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.5707963267948966" upper="1.5707963267948966" effort="200" velocity="100"/>
    <dynamics damping="1"/>
  </joint>
  <link name="link0">
    <inertial>
      <origin xyz="0 0 0.0225"/>
      <mass value="0.0183259571"/>
      <inertia ixx="5.73406109e-06" iyy="5.73406109e-06" izz="8.74409955e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.0225"/>
      <geometry><cylinder radius="0.01" length="0.045"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.0225"/>
      <geometry><cylinder radius="0.01" length="0.045"/></geometry>
    </collision>
  </link>

  <joint name="joint1" type="revolute">
    <parent link="link0"/>
    <child link="link1"/>
    <origin xyz="0 0 0.045"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.5707963267948966" upper="1.5707963267948966" effort="200" velocity="100"/>
    <dynamics damping="1"/>
  </joint>
  <link name="link1">
    <inertial>
      <origin xyz="0 0 0.055"/>
      <mass value="0.0387463094"/>
      <inertia ixx="5.02759544e-05" iyy="5.02759544e-05" izz="1.89542757e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.055"/>
      <geometry><cylinder radius="0.01" length="0.11"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.055"/>
      <geometry><cylinder radius="0.01" length="0.11"/></geometry>
    </collision>
  </link>

  <joint name="joint2" type="revolute">
    <parent link="link1"/>
    <child link="link2"/>
    <origin xyz="0 0 0.11"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.5707963267948966" upper="1.5707963267948966" effort="200" velocity="100"/>
    <dynamics damping="1"/>
  </joint>
  <link name="link2">
    <inertial>
      <origin xyz="0 0 0.055"/>
      <mass value="0.0387463094"/>
      <inertia ixx="5.02759544e-05" iyy="5.02759544e-05" izz="1.89542757e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.055"/>
      <geometry><cylinder radius="0.01" length="0.11"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.055"/>
      <geometry><cylinder radius="0.01" length="0.11"/></geometry>
    </collision>
  </link>

  <joint name="joint3" type="revolute">
    <parent link="link2"/>
    <child link="link3"/>
    <origin xyz="0 0 0.11"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.5707963267948966" upper="1.5707963267948966" effort="200" velocity="100"/>
    <dynamics damping="1"/>
  </joint>
  <link name="link3">
    <inertial>
      <origin xyz="0 0 0.0575"/>
      <mass value="0.0403171057"/>
      <inertia ixx="5.65427773e-05" iyy="5.65427773e-05" izz="1.97396738e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.0575"/>
      <geometry><cylinder radius="0.01" length="0.115"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.0575"/>
      <geometry><cylinder radius="0.01" length="0.115"/></geometry>
    </collision>
  </link>

  <joint name="joint4" type="revolute">
    <parent link="link3"/>
    <child link="link4"/>
    <origin xyz="0 0 0.115"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.5707963267948966" upper="1.5707963267948966" effort="200" velocity="100"/>
    <dynamics damping="1"/>
  </joint>
  <link name="link4">
    <inertial>
      <origin xyz="0 0 0.03"/>
      <mass value="0.0230383461"/>
      <inertia ixx="1.10060463e-05" iyy="1.10060463e-05" izz="1.1100294e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.03"/>
      <geometry><cylinder radius="0.01" length="0.06"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.03"/>
      <geometry><cylinder radius="0.01" length="0.06"/></geometry>
    </collision>
  </link>

  <joint name="joint5" type="revolute">
    <parent link="link4"/>
    <child link="link5"/>
    <origin xyz="0 0 0.06"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.5707963267948966" upper="1.5707963267948966" effort="200" velocity="100"/>
    <dynamics damping="1"/>
  </joint>
  <link name="link5">
    <inertial>
      <origin xyz="0 0 0.0477777778"/>
      <mass value="0.0565486678"/>
      <inertia ixx="2.86548157e-05" iyy="2.86548157e-05" izz="6.47168087e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.03"/>
      <geometry><cylinder radius="0.01" length="0.06"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.03"/>
      <geometry><cylinder radius="0.01" length="0.06"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.06"/>
      <geometry><sphere radius="0.02"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.06"/>
      <geometry><sphere radius="0.02"/></geometry>
    </collision>
  </link>

  <joint name="tip_mount" type="fixed">
    <parent link="link5"/>
    <child link="tip"/>
    <origin xyz="0 0 0.06"/>
  </joint>
  <link name="tip">
    <inertial>
      <mass value="0"/>
      <inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
</robot>
