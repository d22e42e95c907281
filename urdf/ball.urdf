<?xml version="1.0"?>
<!-- A 1 kg ball pushed by two forces. Our design: the paper's BallReacher is unpublished. -->
<robot name="ball">
  <link name="world"/>

  <joint name="joint0" type="prismatic">
    <parent link="world"/>
    <child link="carriage"/>
    <origin xyz="0 0 0.025"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.45" upper="0.45" effort="20" velocity="20"/>
    <dynamics damping="1"/>
  </joint>
  <!-- URDF has one joint per link, and a moving link needs some mass. -->
  <link name="carriage">
    <inertial>
      <mass value="1e-6"/>
      <inertia ixx="1e-9" iyy="1e-9" izz="1e-9" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>

  <joint name="joint1" type="prismatic">
    <parent link="carriage"/>
    <child link="tip"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.45" upper="0.45" effort="20" velocity="20"/>
    <dynamics damping="1"/>
  </joint>
  <link name="tip">
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.00025" iyy="0.00025" izz="0.00025" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.025"/></geometry>
    </visual>
    <collision>
      <geometry><sphere radius="0.025"/></geometry>
    </collision>
  </link>
</robot>
