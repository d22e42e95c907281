<!-- The bridge alone, for a controller of your own. -->
<launch>
  <arg name="scenario" default="" description="A shipped name or a path; by default the hardware profile's, or in simulation reacher3_trap01"/>
  <arg name="hardware" default="sim" description="sim, or a hardware profile"/>
  <arg name="mode" default="" description="train for lock-step, the default in simulation; run for real time"/>
  <arg name="at_start" default="false" description="Confirms that an arm without feedback is in the start pose"/>
  <arg name="camera" default="none" description="The PointCloud2 topic of a depth camera; or sim, for a simulated one through which alone the scenario's obstacles are known"/>
  <arg name="camera_pose" default="" description="Of the clouds' frame: x y z, then roll pitch yaw or a quaternion's x y z w; by default from TF, and for sim over the arm's shoulder"/>
  <arg name="camera_mount" default="world" description="What camera_pose is relative to: world, or tip"/>
  <arg name="viewer" default="false" description="Show the simulated arm in a MuJoCo window"/>
  <arg name="namespace" default="hrl" description="Experiments in different namespaces run side by side"/>
  <arg name="params_file" default="$(find-pkg-share hrl_abstraction)/config/nodes.yaml" description="Further parameters"/>

  <node pkg="hrl_abstraction" exec="bridge" name="bridge" namespace="$(var namespace)" output="screen" on_exit="shutdown">
    <param from="$(var params_file)"/>
    <param name="scenario" value="$(var scenario)" type="str"/>
    <param name="mode" value="$(var mode)" type="str"/>
    <param name="hardware" value="$(var hardware)" type="str"/>
    <param name="at_start" value="$(var at_start)" type="str"/>
    <param name="viewer" value="$(var viewer)" type="str"/>
    <param name="camera" value="$(var camera)" type="str"/>
    <param name="camera_pose" value="$(var camera_pose)" type="str"/>
    <param name="camera_mount" value="$(var camera_mount)" type="str"/>
  </node>

  <node pkg="hrl_abstraction" exec="camera" name="camera" namespace="$(var namespace)" output="screen" on_exit="shutdown" unless="$(equals $(var camera) none)">
    <param from="$(var params_file)"/>
    <param name="scenario" value="$(var scenario)" type="str"/>
    <param name="mode" value="$(var mode)" type="str"/>
    <param name="hardware" value="$(var hardware)" type="str"/>
    <param name="camera" value="$(var camera)" type="str"/>
    <param name="camera_pose" value="$(var camera_pose)" type="str"/>
    <param name="camera_mount" value="$(var camera_mount)" type="str"/>
  </node>
</launch>
