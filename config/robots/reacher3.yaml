urdf: ../../urdf/reacher3.urdf
tip: tip
armature: 1.0
stiffness: 0.01
capsules: true
floor: false
