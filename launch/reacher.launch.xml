<!-- The planner, the bridge and the learner: train a policy, or run or adapt a saved one. With mode:=optimize, the bridge and the optimiser. -->
<launch>
  <arg name="scenario" default="" description="A shipped name or a path; by default the hardware profile's, or in simulation the run's own or reacher3_trap01"/>
  <arg name="mode" default="" description="train, run, optimize or adapt; by default train in simulation, and run on hardware or with run:=">
    <choice value=""/>
    <choice value="train"/>
    <choice value="run"/>
    <choice value="optimize"/>
    <choice value="adapt"/>
  </arg>
  <arg name="run" default="" description="The run folder whose policy to run, or with mode:=train to train further; or follower; by default the one shipped for the robot"/>
  <arg name="hardware" default="sim" description="sim, or a hardware profile"/>
  <arg name="at_start" default="false" description="Confirms that an arm without feedback is in the start pose"/>
  <arg name="seed" default="" description="As for hrl train"/>
  <arg name="out" default="" description="The run folder; by default a new one in runs/"/>
  <arg name="resume" default="false" description="Continue the training in out"/>
  <arg name="abstraction" default="" description="As for hrl train"/>
  <arg name="reuse" default="" description="As for hrl train"/>
  <arg name="guidance" default="" description="As for hrl train"/>
  <arg name="cell_size" default="" description="As for hrl train"/>
  <arg name="algo" default="" description="As for hrl train"/>
  <arg name="observes" default="" description="As for hrl train"/>
  <arg name="actions" default="" description="As for hrl train"/>
  <arg name="actor" default="" description="As for hrl train"/>
  <arg name="credit" default="" description="As for hrl train"/>
  <arg name="preset" default="" description="As for hrl train"/>
  <arg name="stop" default="" description="As for hrl train"/>
  <arg name="max_steps" default="" description="As for hrl train"/>
  <arg name="polish_steps" default="" description="As for hrl train"/>
  <arg name="random_layouts" default="" description="Refused, since a bridge serves one scene at a time; use hrl train"/>
  <arg name="seconds" default="" description="As for hrl adapt"/>
  <arg name="weights" default="" description="As for hrl optimize"/>
  <arg name="max_mean_error" default="" description="As for hrl optimize"/>
  <arg name="guess" default="" description="As for hrl optimize"/>
  <arg name="margin" default="" description="As for hrl optimize, but by default 3% of the reach"/>
  <arg name="max_speed" default="" description="As for hrl optimize; on hardware by default the cruise speed, within the profile's limits"/>
  <arg name="solver" default="" description="As for hrl optimize"/>
  <arg name="time_limit" default="" description="As for hrl optimize"/>
  <arg name="keep_running" default="" description="Follow new targets and obstacles after the first episode; by default true in mode run, false in mode optimize"/>
  <arg name="bag" default="" description="Also write the episodes of a live run as an MCAP bag"/>
  <arg name="camera" default="none" description="The PointCloud2 topic of a depth camera; or sim, for a simulated one through which alone the scenario's obstacles are known"/>
  <arg name="camera_pose" default="" description="Of the clouds' frame: x y z, then roll pitch yaw or a quaternion's x y z w; by default from TF, and for sim over the arm's shoulder"/>
  <arg name="camera_mount" default="world" description="What camera_pose is relative to: world, or tip"/>
  <arg name="viewer" default="false" description="Show the simulated arm in a MuJoCo window"/>
  <arg name="namespace" default="hrl" description="Experiments in different namespaces run side by side"/>
  <arg name="params_file" default="$(find-pkg-share hrl_abstraction)/config/nodes.yaml" description="Further parameters"/>

  <node pkg="hrl_abstraction" exec="planner" name="planner" namespace="$(var namespace)" output="screen" on_exit="shutdown" unless="$(equals $(var mode) optimize)">
    <param from="$(var params_file)"/>
    <param name="scenario" value="$(var scenario)" type="str"/>
    <param name="mode" value="$(var mode)" type="str"/>
    <param name="run" value="$(var run)" type="str"/>
    <param name="hardware" value="$(var hardware)" type="str"/>
    <param name="out" value="$(var out)" type="str"/>
    <param name="resume" value="$(var resume)" type="str"/>
    <param name="abstraction" value="$(var abstraction)" type="str"/>
    <param name="reuse" value="$(var reuse)" type="str"/>
    <param name="guidance" value="$(var guidance)" type="str"/>
    <param name="cell_size" value="$(var cell_size)" type="str"/>
    <param name="algo" value="$(var algo)" type="str"/>
    <param name="observes" value="$(var observes)" type="str"/>
    <param name="actions" value="$(var actions)" type="str"/>
    <param name="actor" value="$(var actor)" type="str"/>
    <param name="credit" value="$(var credit)" type="str"/>
    <param name="preset" value="$(var preset)" type="str"/>
    <param name="stop" value="$(var stop)" type="str"/>
    <param name="max_steps" value="$(var max_steps)" type="str"/>
    <param name="polish_steps" value="$(var polish_steps)" type="str"/>
    <param name="random_layouts" value="$(var random_layouts)" type="str"/>
    <param name="seed" value="$(var seed)" type="str"/>
    <param name="camera" value="$(var camera)" type="str"/>
  </node>

  <node pkg="hrl_abstraction" exec="bridge" name="bridge" namespace="$(var namespace)" output="screen" on_exit="shutdown">
    <param from="$(var params_file)"/>
    <param name="scenario" value="$(var scenario)" type="str"/>
    <param name="mode" value="$(var mode)" type="str"/>
    <param name="run" value="$(var run)" type="str"/>
    <param name="hardware" value="$(var hardware)" type="str"/>
    <param name="at_start" value="$(var at_start)" type="str"/>
    <param name="autopilot" value="true" type="str"/>
    <param name="viewer" value="$(var viewer)" type="str"/>
    <param name="camera" value="$(var camera)" type="str"/>
    <param name="camera_pose" value="$(var camera_pose)" type="str"/>
    <param name="camera_mount" value="$(var camera_mount)" type="str"/>
  </node>

  <node pkg="hrl_abstraction" exec="learner" name="learner" namespace="$(var namespace)" output="screen" on_exit="shutdown" unless="$(equals $(var mode) optimize)">
    <param from="$(var params_file)"/>
    <param name="scenario" value="$(var scenario)" type="str"/>
    <param name="mode" value="$(var mode)" type="str"/>
    <param name="run" value="$(var run)" type="str"/>
    <param name="hardware" value="$(var hardware)" type="str"/>
    <param name="seed" value="$(var seed)" type="str"/>
    <param name="out" value="$(var out)" type="str"/>
    <param name="resume" value="$(var resume)" type="str"/>
    <param name="abstraction" value="$(var abstraction)" type="str"/>
    <param name="reuse" value="$(var reuse)" type="str"/>
    <param name="guidance" value="$(var guidance)" type="str"/>
    <param name="cell_size" value="$(var cell_size)" type="str"/>
    <param name="algo" value="$(var algo)" type="str"/>
    <param name="observes" value="$(var observes)" type="str"/>
    <param name="actions" value="$(var actions)" type="str"/>
    <param name="actor" value="$(var actor)" type="str"/>
    <param name="credit" value="$(var credit)" type="str"/>
    <param name="preset" value="$(var preset)" type="str"/>
    <param name="stop" value="$(var stop)" type="str"/>
    <param name="max_steps" value="$(var max_steps)" type="str"/>
    <param name="polish_steps" value="$(var polish_steps)" type="str"/>
    <param name="random_layouts" value="$(var random_layouts)" type="str"/>
    <param name="seconds" value="$(var seconds)" type="str"/>
    <param name="keep_running" value="$(var keep_running)" type="str"/>
    <param name="bag" value="$(var bag)" type="str"/>
    <param name="autopilot" value="true" type="str"/>
    <param name="camera" value="$(var camera)" type="str"/>
  </node>

  <node pkg="hrl_abstraction" exec="optimizer" name="optimizer" namespace="$(var namespace)" output="screen" on_exit="shutdown" if="$(equals $(var mode) optimize)">
    <param from="$(var params_file)"/>
    <param name="scenario" value="$(var scenario)" type="str"/>
    <param name="run" value="$(var run)" type="str"/>
    <param name="hardware" value="$(var hardware)" type="str"/>
    <param name="out" value="$(var out)" type="str"/>
    <param name="weights" value="$(var weights)" type="str"/>
    <param name="max_mean_error" value="$(var max_mean_error)" type="str"/>
    <param name="guess" value="$(var guess)" type="str"/>
    <param name="margin" value="$(var margin)" type="str"/>
    <param name="max_speed" value="$(var max_speed)" type="str"/>
    <param name="solver" value="$(var solver)" type="str"/>
    <param name="time_limit" value="$(var time_limit)" type="str"/>
    <param name="keep_running" value="$(var keep_running)" type="str"/>
    <param name="bag" value="$(var bag)" type="str"/>
  </node>

  <node pkg="hrl_abstraction" exec="camera" name="camera" namespace="$(var namespace)" output="screen" on_exit="shutdown" unless="$(equals $(var camera) none)">
    <param from="$(var params_file)"/>
    <param name="scenario" value="$(var scenario)" type="str"/>
    <param name="mode" value="$(var mode)" type="str"/>
    <param name="run" value="$(var run)" type="str"/>
    <param name="hardware" value="$(var hardware)" type="str"/>
    <param name="camera" value="$(var camera)" type="str"/>
    <param name="camera_pose" value="$(var camera_pose)" type="str"/>
    <param name="camera_mount" value="$(var camera_mount)" type="str"/>
  </node>
</launch>
