# Parameters that the launch files have no argument for. Pass your copy as params_file:=FILE.
/**:
  ros__parameters:
    startup_timeout: 60.0  # s to wait for another node, or for a value map
    step_timeout: 10.0  # s to wait for the next joint state
    command_timeout: 0.1  # s without a command, after which the simulated arm is held
    camera_timeout: 0.5  # s without a usable cloud, after which the arm is held
    camera_spacing: 0.01  # m between the points that are kept
    camera_padding: 0.02  # m round the arm, within which a point is taken for the arm
    camera_noise: 0.002  # m, the standard deviation of a depth of 1 m
    camera_width: 640  # pixels of the simulated camera
