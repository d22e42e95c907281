<!-- An arm with what MJCF has and URDF lacks. The tests write bar.stl. -->
<mujoco>
  <default><joint armature="0.03" damping="0.2"/></default>
  <asset><mesh name="bar" file="bar.stl"/></asset>
  <worldbody>
    <geom type="plane" size="1 1 1"/>
    <body name="upper" pos="0 0 0.6" euler="10 0 20">
      <joint name="yaw" axis="0 0 1" range="-90 90" ref="15"/>
      <joint name="pitch" axis="0 1 0" pos="-0.05 0 0.01" range="-40 40"/>
      <geom type="capsule" fromto="0 0 0 0.3 0 0" size="0.02"/>
      <body pos="0.35 0 0" euler="0 30 0">
        <joint name="reach" type="slide" axis="1 0 0" range="0 0.2" ref="0.05" stiffness="4"/>
        <geom type="mesh" mesh="bar" pos="0.1 0 0"/>
        <site name="tip" pos="0.2 0.01 0" euler="0 0 45"/>
        <body name="left" pos="0.2 0.03 0">
          <joint name="grip" type="slide" axis="0 1 0" range="0.01 0.02"/>
          <geom type="ellipsoid" size="0.02 0.005 0.01"/>
        </body>
        <body name="right" pos="0.2 -0.03 0">
          <joint name="other" type="slide" axis="0 1 0" range="-0.04 0"/>
          <geom type="box" size="0.02 0.005 0.01"/>
        </body>
      </body>
    </body>
  </worldbody>
  <contact><exclude body1="upper" body2="left"/></contact>
  <equality><joint joint1="other" joint2="grip" polycoef="0 -2 0 0 0"/></equality>
  <actuator>
    <motor joint="yaw" gear="20" ctrlrange="-1 1"/>
    <position joint="pitch" kp="100" ctrlrange="-0.5 0.5" forcerange="-30 30"/>
    <motor joint="reach" ctrlrange="-50 50"/>
  </actuator>
</mujoco>
