<!-- The bridge alone, for a controller of your own. -->
<launch>
  <arg name="scenario" default="" description="A shipped name or a path; by default the hardware profile's, or in simulation reacher3_trap01"/>
  <arg name="hardware" default="sim" description="sim, or a hardware profile"/>
  <arg name="mode" default="" description="train for lock-step, the default in simulation; run for real time"/>
  <arg name="at_start" default="false" description="Confirms that an arm without feedback is in the start pose"/>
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
  </node>
</launch>
