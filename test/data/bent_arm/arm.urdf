<?xml version="1.0"?>
<!-- A sound arm of two joints, which the tests of the import change. -->
<robot name="arm">
  <link name="base"/>
  <link name="upper">
    <inertial>
      <origin xyz="0.2 0 0"/>
      <mass value="1.2"/>
      <inertia ixx="0.001" iyy="0.02" izz="0.02" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.2 0 0"/><geometry><box size="0.3 0.05 0.04"/></geometry></collision>
  </link>
  <link name="fore">
    <inertial>
      <origin xyz="0.1 0 0"/>
      <mass value="0.4"/>
      <inertia ixx="0.0002" iyy="0.002" izz="0.002" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.1 0 0"/><geometry><box size="0.2 0.02 0.02"/></geometry></collision>
  </link>
  <link name="tip"/>
  <joint name="shoulder" type="revolute">
    <parent link="base"/>
    <child link="upper"/>
    <origin xyz="0 0 0.5"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2" upper="2" effort="15" velocity="3"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper"/>
    <child link="fore"/>
    <origin xyz="0.4 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1" upper="1.4" effort="8" velocity="3"/>
  </joint>
  <joint name="mount" type="fixed">
    <parent link="fore"/>
    <child link="tip"/>
    <origin xyz="0.25 0 0"/>
  </joint>
</robot>
