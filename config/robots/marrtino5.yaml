urdf: ../../urdf/marrtino5.urdf
tip: tip
armature: 1.0
capsules: true
