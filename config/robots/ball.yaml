urdf: ../../urdf/ball.urdf
tip: tip
floor: false
