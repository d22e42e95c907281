<?xml version="1.0"?>
<!-- The links of marrtino5, turned by Dynamixel AX-12A servos: 1.5 N m at stall, 59 rpm unloaded.
     No real arm was measured for it. Before driving yours, copy it and put in your own links. -->
<robot name="marrtino_servo">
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
    <limit lower="-1.5707963267948966" upper="1.5707963267948966" effort="1.5" velocity="6.18"/>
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
    <limit lower="-1.5707963267948966" upper="1.5707963267948966" effort="1.5" velocity="6.18"/>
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
    <limit lower="-1.5707963267948966" upper="1.5707963267948966" effort="1.5" velocity="6.18"/>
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
    <limit lower="-1.5707963267948966" upper="1.5707963267948966" effort="1.5" velocity="6.18"/>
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
    <limit lower="-1.5707963267948966" upper="1.5707963267948966" effort="1.5" velocity="6.18"/>
  </joint>
  <link name="link4">
    <inertial>
      <origin xyz="0 0 0.0866666667"/>
      <mass value="0.0753982237"/>
      <inertia ixx="0.000135695859" iyy="0.000135695859" izz="7.41415866e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.06"/>
      <geometry><cylinder radius="0.01" length="0.12"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.06"/>
      <geometry><cylinder radius="0.01" length="0.12"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.12"/>
      <geometry><sphere radius="0.02"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.12"/>
      <geometry><sphere radius="0.02"/></geometry>
    </collision>
  </link>

  <joint name="tip_mount" type="fixed">
    <parent link="link4"/>
    <child link="tip"/>
    <origin xyz="0 0 0.12"/>
  </joint>
  <link name="tip"/>
</robot>
