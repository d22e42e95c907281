# A 7-joint arm with an open two-finger hand. The figures are those that `hrl robot import` chooses.
urdf: ../../urdf/arm7.urdf
tip: tip
armature: [0.45, 0.45, 0.3, 0.3, 0.1, 0.1, 0.05]
physics_step: 0.005
cruise_speed: 1.5
max_acceleration: 15.0
