urdf: ../../urdf/marrtino6.urdf
tip: tip
armature: 1.0
capsules: true
