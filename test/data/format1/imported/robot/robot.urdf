<robot name="toy">
  <link name="world">
    <inertial>
      <origin xyz="0 0 0" />
      <mass value="1e-09" />
      <inertia ixx="1e-10" ixy="0" ixz="0" iyy="1e-10" iyz="0" izz="1e-10" />
    </inertial>
  </link>
  <link name="column">
    <collision>
      <geometry>
        <mesh filename="mesh0.stl" />
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 0 0.1" />
      <mass value="0.5" />
      <inertia ixx="0.002" ixy="0" ixz="0" iyy="0.002" iyz="0" izz="0.0002" />
    </inertial>
  </link>
  <link name="upper">
    <collision>
      <geometry>
        <mesh filename="mesh1.stl" />
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 0 0.1" />
      <mass value="0.5" />
      <inertia ixx="0.002" ixy="0" ixz="0" iyy="0.002" iyz="0" izz="0.0002" />
    </inertial>
  </link>
  <link name="fore">
    <collision>
      <geometry>
        <mesh filename="mesh2.stl" />
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 0 0.1" />
      <mass value="0.5" />
      <inertia ixx="0.002" ixy="0" ixz="0" iyy="0.002" iyz="0" izz="0.0002" />
    </inertial>
  </link>
  <link name="flange">
    <inertial>
      <origin xyz="0 0 0" />
      <mass value="1e-09" />
      <inertia ixx="1e-10" ixy="0" ixz="0" iyy="1e-10" iyz="0" izz="1e-10" />
    </inertial>
  </link>
  <link name="tool">
    <inertial>
      <origin xyz="0 0 0" />
      <mass value="1e-09" />
      <inertia ixx="1e-10" ixy="0" ixz="0" iyy="1e-10" iyz="0" izz="1e-10" />
    </inertial>
  </link>
  <link name="left">
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.01 0.01 0.02" />
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 0 0" />
      <mass value="1e-09" />
      <inertia ixx="1e-10" ixy="0" ixz="0" iyy="1e-10" iyz="0" izz="1e-10" />
    </inertial>
  </link>
  <link name="right">
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.01 0.01 0.02" />
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 0 0" />
      <mass value="1e-09" />
      <inertia ixx="1e-10" ixy="0" ixz="0" iyy="1e-10" iyz="0" izz="1e-10" />
    </inertial>
  </link>
  <joint name="column_joint" type="revolute">
    <parent link="world" />
    <child link="column" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-6.28318530718" upper="6.28318530718" effort="20" velocity="4" />
    <dynamics damping="0" />
  </joint>
  <joint name="upper_joint" type="revolute">
    <parent link="column" />
    <child link="upper" />
    <origin xyz="0 0 0.2" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-1.5" upper="1.5" effort="20" velocity="4" />
    <dynamics damping="0" />
  </joint>
  <joint name="fore_joint" type="revolute">
    <parent link="upper" />
    <child link="fore" />
    <origin xyz="0 0 0.2" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="0.2" upper="2.2" effort="20" velocity="4" />
    <dynamics damping="0" />
  </joint>
  <joint name="flange_joint" type="fixed">
    <parent link="fore" />
    <child link="flange" />
    <origin xyz="0 0 0.2" rpy="0 0 0" />
  </joint>
  <joint name="tool_joint" type="fixed">
    <parent link="flange" />
    <child link="tool" />
    <origin xyz="0 0 0.03" rpy="0 0 0" />
  </joint>
  <joint name="left_joint" type="fixed">
    <parent link="flange" />
    <child link="left" />
    <origin xyz="0 0 0" rpy="0 0 0" />
  </joint>
  <joint name="right_joint" type="fixed">
    <parent link="flange" />
    <child link="right" />
    <origin xyz="0 0 0" rpy="0 0 0" />
  </joint>
</robot>