joint_limits:
  shoulder: {has_velocity_limits: true, max_velocity: 1.5, has_effort_limits: true, max_effort: 12}
  elbow:
    has_position_limits: true
    min_position: -0.7
    max_position: 1.2
    has_acceleration_limits: true
    max_acceleration: 2.25
