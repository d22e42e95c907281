# Parameters that the launch files have no argument for. Pass your copy as params_file:=FILE.
/**:
  ros__parameters:
    startup_timeout: 60.0  # s to wait for another node, or for a value map
    step_timeout: 10.0  # s to wait for the next joint state
    command_timeout: 0.1  # s without a command, after which the simulated arm is held
