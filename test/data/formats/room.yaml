robot_state:
  multi_dof_joint_state:
    transforms: [{translation: [0, 0, 0.1], rotation: [0, 0, 0, 1]}]
world:
  collision_objects:
  - id: shelf
    header: {frame_id: world}
    pose: {position: {x: 0.8, y: 0, z: 0}, orientation: {x: 0, y: 0, z: 0, w: 1}}
    primitives: [{type: 1, dimensions: [0.1, 0.2, 0.3]}]
    primitive_poses: [{position: [0, 0, 0.2], orientation: [0, 0, 0, 1]}]
    meshes: [{vertices: [[0, 0, 1], [0.1, 0, 1], [0, 0.1, 1]], triangles: [[0, 1, 2]]}]
