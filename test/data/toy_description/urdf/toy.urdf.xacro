<?xml version="1.0"?>
<!-- An arm with the habits of makers' files. The tests write meshes/link.stl, in millimetres. -->
<robot name="toy" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="effort" default="20"/>
  <xacro:macro name="segment" params="name parent height type axis lower upper">
    <link name="${name}">
      <visual>
        <geometry><mesh filename="package://toy_description/meshes/absent.dae"/></geometry>
      </visual>
      <collision>
        <geometry>
          <mesh filename="package://toy_description/meshes/link.stl" scale="0.001 0.001 0.001"/>
        </geometry>
      </collision>
      <inertial>
        <origin xyz="0 0 0.1"/>
        <mass value="0.5"/>
        <inertia ixx="0.002" iyy="0.002" izz="0.0002" ixy="0" ixz="0" iyz="0"/>
      </inertial>
    </link>
    <joint name="${name}_joint" type="${type}">
      <parent link="${parent}"/>
      <child link="${name}"/>
      <origin xyz="0 0 ${height}"/>
      <axis xyz="${axis}"/>
      <limit lower="${lower}" upper="${upper}" effort="$(arg effort)" velocity="4"/>
    </joint>
  </xacro:macro>
  <xacro:macro name="finger" params="name side *mimic">
    <link name="${name}">
      <collision><geometry><box size="0.01 0.01 0.02"/></geometry></collision>
    </link>
    <joint name="${name}_joint" type="prismatic">
      <parent link="flange"/>
      <child link="${name}"/>
      <axis xyz="0 ${side} 0"/>
      <limit lower="0" upper="0.02" effort="5" velocity="0.1"/>
      <xacro:insert_block name="mimic"/>
    </joint>
  </xacro:macro>

  <link name="world"/>
  <xacro:segment name="column" parent="world" height="0" type="continuous" axis="0 0 1" lower="0" upper="0"/>
  <xacro:segment name="upper" parent="column" height="0.2" type="revolute" axis="0 1 0" lower="-1.5" upper="1.5"/>
  <xacro:segment name="fore" parent="upper" height="0.2" type="revolute" axis="0 1 0" lower="0.2" upper="2.2"/>
  <link name="flange"/>
  <joint name="flange_joint" type="fixed">
    <parent link="fore"/>
    <child link="flange"/>
    <origin xyz="0 0 0.2"/>
  </joint>
  <link name="tool"/>
  <joint name="tool_joint" type="fixed">
    <parent link="flange"/>
    <child link="tool"/>
    <origin xyz="0 0 0.03"/>
  </joint>
  <xacro:finger name="left" side="1"><dynamics/></xacro:finger>
  <xacro:finger name="right" side="-1"><mimic joint="left_joint" multiplier="0.5"/></xacro:finger>
</robot>
