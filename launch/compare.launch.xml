<!-- A policy, the follower and the optimiser, in turn on one bridge: in lock-step if it is simulated. -->
<launch>
  <arg name="scenario" default="" description="A shipped name or a path; by default the run's own, the hardware profile's, or reacher3_trap01"/>
  <arg name="run" default="" description="The policy's run folder or shipped name; by default one is trained first, in simulation"/>
  <arg name="hardware" default="sim" description="sim, or a hardware profile"/>
  <arg name="seed" default="" description="As for hrl train"/>
  <arg name="out" default="" description="The run folder; by default a new one in runs/"/>
  <arg name="max_steps" default="" description="As for hrl train"/>
  <arg name="polish_steps" default="" description="As for hrl train"/>
  <arg name="margin" default="" description="As for hrl optimize; on hardware by default 3% of the reach"/>
  <arg name="max_speed" default="" description="As for hrl optimize; on hardware by default the cruise speed, within the profile's limits"/>
  <arg name="time_limit" default="" description="As for hrl optimize"/>
  <arg name="viewer" default="false" description="Show the simulated arm in a MuJoCo window"/>
  <arg name="namespace" default="hrl" description="Experiments in different namespaces run side by side"/>
  <arg name="params_file" default="$(find-pkg-share hrl_abstraction)/config/nodes.yaml" description="Further parameters"/>

  <node pkg="hrl_abstraction" exec="bridge" name="bridge" namespace="$(var namespace)" output="screen" on_exit="shutdown">
    <param from="$(var params_file)"/>
    <param name="scenario" value="$(var scenario)" type="str"/>
    <param name="mode" value="train" type="str"/>
    <param name="run" value="$(var run)" type="str"/>
    <param name="hardware" value="$(var hardware)" type="str"/>
    <param name="viewer" value="$(var viewer)" type="str"/>
  </node>

  <node pkg="hrl_abstraction" exec="comparer" name="comparer" namespace="$(var namespace)" output="screen" on_exit="shutdown">
    <param from="$(var params_file)"/>
    <param name="scenario" value="$(var scenario)" type="str"/>
    <param name="run" value="$(var run)" type="str"/>
    <param name="hardware" value="$(var hardware)" type="str"/>
    <param name="seed" value="$(var seed)" type="str"/>
    <param name="out" value="$(var out)" type="str"/>
    <param name="max_steps" value="$(var max_steps)" type="str"/>
    <param name="polish_steps" value="$(var polish_steps)" type="str"/>
    <param name="margin" value="$(var margin)" type="str"/>
    <param name="max_speed" value="$(var max_speed)" type="str"/>
    <param name="time_limit" value="$(var time_limit)" type="str"/>
  </node>
</launch>
