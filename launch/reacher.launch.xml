<!-- The planner, the bridge and the learner: train a policy, or run a saved one. -->
<launch>
  <arg name="scenario" default="" description="A shipped name or a path; by default the run's own, or reacher3_trap01"/>
  <arg name="mode" default="" description="train, run or optimize; by default train in simulation, and run on hardware or with run:="/>
  <arg name="run" default="" description="The run folder whose policy to run; by default the one shipped for the robot"/>
  <arg name="hardware" default="sim" description="sim, or a hardware profile"/>
  <arg name="seed" default="" description="Fixes all chance; by default 0"/>
  <arg name="out" default="" description="The run folder; by default a new one in runs/"/>
  <arg name="resume" default="false" description="Continue the training in out"/>
  <arg name="abstraction" default="" description="As for hrl train"/>
  <arg name="guidance" default="" description="As for hrl train"/>
  <arg name="cell_size" default="" description="As for hrl train"/>
  <arg name="algo" default="" description="As for hrl train"/>
  <arg name="preset" default="" description="As for hrl train"/>
  <arg name="stop" default="" description="As for hrl train"/>
  <arg name="max_steps" default="" description="As for hrl train"/>
  <arg name="polish_steps" default="" description="As for hrl train"/>
  <arg name="keep_running" default="true" description="In mode run, follow new targets and obstacles after the first episode"/>
  <arg name="viewer" default="false" description="Show the simulated arm in a MuJoCo window"/>
  <arg name="namespace" default="hrl" description="Experiments in different namespaces run side by side"/>
  <arg name="params_file" default="$(find-pkg-share hrl_abstraction)/config/nodes.yaml" description="Further parameters"/>

  <node pkg="hrl_abstraction" exec="planner" name="planner" namespace="$(var namespace)" output="screen" on_exit="shutdown">
    <param from="$(var params_file)"/>
    <param name="scenario" value="$(var scenario)" type="str"/>
    <param name="mode" value="$(var mode)" type="str"/>
    <param name="run" value="$(var run)" type="str"/>
    <param name="hardware" value="$(var hardware)" type="str"/>
    <param name="out" value="$(var out)" type="str"/>
    <param name="resume" value="$(var resume)" type="str"/>
    <param name="abstraction" value="$(var abstraction)" type="str"/>
    <param name="guidance" value="$(var guidance)" type="str"/>
    <param name="cell_size" value="$(var cell_size)" type="str"/>
    <param name="preset" value="$(var preset)" type="str"/>
  </node>

  <node pkg="hrl_abstraction" exec="bridge" name="bridge" namespace="$(var namespace)" output="screen" on_exit="shutdown">
    <param from="$(var params_file)"/>
    <param name="scenario" value="$(var scenario)" type="str"/>
    <param name="mode" value="$(var mode)" type="str"/>
    <param name="run" value="$(var run)" type="str"/>
    <param name="hardware" value="$(var hardware)" type="str"/>
    <param name="viewer" value="$(var viewer)" type="str"/>
  </node>

  <node pkg="hrl_abstraction" exec="learner" name="learner" namespace="$(var namespace)" output="screen" on_exit="shutdown">
    <param from="$(var params_file)"/>
    <param name="scenario" value="$(var scenario)" type="str"/>
    <param name="mode" value="$(var mode)" type="str"/>
    <param name="run" value="$(var run)" type="str"/>
    <param name="hardware" value="$(var hardware)" type="str"/>
    <param name="seed" value="$(var seed)" type="str"/>
    <param name="out" value="$(var out)" type="str"/>
    <param name="resume" value="$(var resume)" type="str"/>
    <param name="abstraction" value="$(var abstraction)" type="str"/>
    <param name="guidance" value="$(var guidance)" type="str"/>
    <param name="cell_size" value="$(var cell_size)" type="str"/>
    <param name="algo" value="$(var algo)" type="str"/>
    <param name="preset" value="$(var preset)" type="str"/>
    <param name="stop" value="$(var stop)" type="str"/>
    <param name="max_steps" value="$(var max_steps)" type="str"/>
    <param name="polish_steps" value="$(var polish_steps)" type="str"/>
    <param name="keep_running" value="$(var keep_running)" type="str"/>
  </node>
</launch>
